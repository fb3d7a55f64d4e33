/* clregions and clredact. */
#include "support/rig.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define FRAME(n) gst_util_uint64_scale (n, GST_SECOND, 30)
#define FOREVER "1000000000000"

static gboolean
push_regions (Rig *rig, guint frame, const gchar *boxes)
{
  gboolean taken;

  g_signal_emit_by_name (
      rig_element (rig, "it"), "push-regions", FRAME (frame), g_variant_new_parsed (boxes), &taken);
  return taken;
}

static void
expect_next (Rig *rig, const gchar *regions)
{
  g_autoptr (GstBuffer) output = rig_pull (rig);
  g_autofree gchar *found = describe_regions (output);

  fail_unless_equals_string (
      gst_buffer_get_custom_meta (output, "GstCLUncheckedMeta") ? "unchecked" : found, regions);
}

GST_START_TEST (a_result_goes_on_its_frame_and_is_held)
{
  static const gchar *const expected[] = { "unchecked", "face 1,2 4x4;car 0,0 5x16;",
    "face 1,2 4x4;car 0,0 5x16;", "unchecked", "", "" };
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new ("clregions name=it hold=40000000");

  fail_unless (push_regions (rig, 4, "@a(sdddd) []"));
  fail_unless (push_regions (rig, 1, "[('face', 1.5, 2., 3., 4.), ('gone', 50., 0., 3., 3.)]"));
  fail_unless (push_regions (rig, 1, "[('car', -5., -5., 10., 1e30, 0.9)]"));
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++) {
    rig_push (rig, &info, input);
    expect_next (rig, expected[i]);
  }

  /* One that comes late serves the frames after it. */
  fail_unless (push_regions (rig, 5, "[('late', 0., 0., 1., 1.)]"));
  rig_push (rig, &info, input);
  expect_next (rig, "late 0,0 1x1;");
  fail_if (push_regions (rig, 9, "[(1, 2)]"));
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "a(sdddd)", "a(ii)", NULL);
}
GST_END_TEST

GST_START_TEST (a_frame_waits_for_its_result_and_that_is_latency)
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new ("clregions name=it wait=" FOREVER);
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime latency;

  for (guint i = 0; i < 3; i++)
    rig_push (rig, &info, input);
  fail_unless (gst_app_sink_try_pull_sample (rig->out, 100 * GST_MSECOND) == NULL);
  push_regions (rig, 0, "[('a', 0., 0., 1., 1.)]");
  expect_next (rig, "a 0,0 1x1;");
  fail_unless (gst_element_query (rig_element (rig, "it"), query));
  gst_query_parse_latency (query, NULL, &latency, NULL);
  fail_unless_equals_uint64 (latency, 1000 * GST_SECOND);

  rig_set (rig, "it", "wait", "1000000");
  push_regions (rig, 2, "[('b', 0., 0., 1., 1.)]");
  expect_next (rig, "unchecked");
  expect_next (rig, "b 0,0 1x1;");
  rig_push (rig, &info, input);
  expect_next (rig, "unchecked");

  /* Stopping ends a wait. */
  rig_set (rig, "it", "wait", FOREVER);
  rig_push (rig, &info, input);
  fail_unless (gst_app_sink_try_pull_sample (rig->out, 100 * GST_MSECOND) == NULL);
}
GST_END_TEST

/* The widest spread of the first component inside the box. */
static guint
spread_in (const GstVideoInfo *info, GstBuffer *buffer, const gint box[4])
{
  guint least = G_MAXUINT, most = 0;

  for (gint y = box[1]; y < MIN (box[1] + box[3], info->height); y++) {
    for (gint x = box[0]; x < MIN (box[0] + box[2], info->width); x++) {
      least = MIN (least, code_at (info, buffer, 0, x, y));
      most = MAX (most, code_at (info, buffer, 0, x, y));
    }
  }
  return most > least ? most - least : 0;
}

static gboolean
touches (const gint box[4], gint x, gint y, gint width, gint height)
{
  return MAX (box[0], x) < MIN (box[0] + box[2], x + width) &&
      MAX (box[1], y) < MIN (box[1] + box[3], y + height);
}

/* A chroma sample may change if one of its pixels is inside. */
static void
assert_exact_outside (const GstVideoInfo *info, GstBuffer *actual, GstBuffer *input,
    const gint (*boxes)[4], guint n_boxes)
{
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    gint across = 1 << info->finfo->w_sub[c], down = 1 << info->finfo->h_sub[c];

    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++) {
      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (info, c); x++) {
        gboolean inside = FALSE;

        for (guint i = 0; i < n_boxes; i++)
          inside |= touches (boxes[i], x * across, y * down, across, down);
        if (!inside && code_at (info, actual, c, x, y) != code_at (info, input, c, x, y))
          fail ("%s: component %u changed at %d,%d", GST_VIDEO_INFO_NAME (info), c, x, y);
      }
    }
  }
}

GST_START_TEST (regions_are_hidden_and_all_else_is_exact)
{
  static const gchar *const cases[][2] = { { "pixelate", "NV12" }, { "blur", "RGBA" },
    { "fill", "YUY2" } };
  static const gint boxes[][4] = { { 3, 5, 33, 27 }, { 50, 24, 60, 60 }, { 41, 1, 1, 1 },
    { 99, 0, 5, 5 }, { 44, 44, 0, 0 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    if (!is_in_sweep (i, 2))
      continue;

    GstVideoInfo info = video_info (cases[i][1], 75, 49, NULL);
    g_autoptr (Rig) rig = rig_new ("clredact mode=%s labels=face", cases[i][0]);
    g_autoptr (GstBuffer) input = noise_frame (&info, i);

    add_region (input, "car", 0, 0, 75, 49);
    for (guint k = 0; k < G_N_ELEMENTS (boxes); k++)
      add_region (input, "face", boxes[k][0], boxes[k][1], boxes[k][2], boxes[k][3]);

    g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
    assert_exact_outside (&info, output, input, boxes, G_N_ELEMENTS (boxes));
    fail_unless (
        spread_in (&info, output, boxes[0]) < 64 && spread_in (&info, output, boxes[1]) < 64);
  }
}
GST_END_TEST

GST_START_TEST (a_region_of_any_size_becomes_the_means_of_six_cells)
{
  g_autoptr (Rig) rig = rig_new ("clredact");

  for (gint cell = 8; cell <= 16; cell *= 2) {
    GstVideoInfo info = video_info ("RGBA", 6 * cell, 3 * cell, NULL);
    g_autoptr (GstBuffer) input = noise_frame (&info, 1);
    g_autoptr (Picture) picture = picture_read (&info, input, CHROMA_REPEAT),
                        means = picture_new (6, 3);

    FOR_EACH_PIXEL (picture, x, y)
      PIXEL (means, x / cell, y / cell) = color_mix (PIXEL (means, x / cell, y / cell),
          PIXEL (picture, x, y), 1. / (y % cell * cell + x % cell + 1));
    FOR_EACH_PIXEL (picture, x, y)
      PIXEL (picture, x, y) = PIXEL (means, x / cell, y / cell);
    add_region (input, "face", 0, 0, info.width, info.height);

    g_autoptr (GstBuffer) expected = picture_write (picture, &info, CHROMA_REPEAT),
                          output = rig_process (rig, &info, input);
    assert_frames_close (&info, output, expected, 1);
  }
}
GST_END_TEST

GST_START_TEST (none_of_two_thousand_regions_is_skipped)
{
  GstVideoInfo info = video_info ("RGBA", 200, 160, NULL);
  g_autoptr (Rig) rig = rig_new ("clredact");
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);

  for (gint i = 0; i < 2000; i++)
    add_region (input, "face", i % 50 * 4, i / 50 * 4, 3, 3);

  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
  for (gint i = 0; i < 2000; i++)
    fail_unless_equals_int (
        spread_in (&info, output, (const gint[]){ i % 50 * 4, i / 50 * 4, 3, 3 }), 0);
}
GST_END_TEST

/* Takes over the input, and expects exactly the box to be filled. */
static void
check_filled (const gchar *elements, GstBuffer *input, const gint box[4])
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL), out;
  g_autoptr (Rig) rig = rig_new ("%s mode=fill color=0xff0000ff", elements);
  g_autoptr (GstBuffer) output = rig_convert (rig, &info, input, &out);

  for (gint i = 0; i < 32 * 16; i++)
    fail_unless_equals_int (
        code_at (&out, output, 2, i % 32, i / 32), touches (box, i % 32, i / 32, 1, 1) ? 255 : 0);
  gst_buffer_unref (input);
}

static GstBuffer *
red_frame (gboolean with_face)
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);
  GstBuffer *frame = flat_frame (&info, (Color){ 1, 0, 0, 1 });

  if (with_face)
    add_region (frame, "face", 4, 4, 8, 4);
  return frame;
}

GST_START_TEST (margins_fixed_regions_and_unchecked_frames_are_hidden)
{
  check_filled ("clredact margin=0.25", red_frame (TRUE), (const gint[]){ 2, 3, 12, 6 });
  check_filled ("clredact labels=car regions=\"<<20,1,4,5>>\"", red_frame (TRUE),
      (const gint[]){ 20, 1, 4, 5 });
  check_filled ("clregions ! clredact", red_frame (FALSE), (const gint[4]){ 0 });
  check_filled ("clregions ! clcompositor ! clredact fail-closed=true", red_frame (FALSE),
      (const gint[]){ 0, 0, 32, 16 });
  EXPECT_REFUSAL ("clredact name=it regions=\"<1,2,-3,4>\"", "regions", "negative");
  EXPECT_REFUSAL ("clredact name=it regions=\"<1,2,3,wide>\"", "regions", "not a number");
#ifdef HAVE_ANALYTICS
  GstBuffer *detected = red_frame (FALSE);
  gst_analytics_relation_meta_add_od_mtd (gst_buffer_add_analytics_relation_meta (detected),
      g_quark_from_string ("face"), 4, 4, 8, 4, 0.5f, &(GstAnalyticsODMtd){ 0 });
  check_filled ("clflip video-direction=horiz ! clredact labels=face", detected,
      (const gint[]){ 20, 4, 8, 4 });
#endif
}
GST_END_TEST

static Suite *
redact_suite (void)
{
  Suite *suite = suite_create ("redact");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_result_goes_on_its_frame_and_is_held);
  tcase_add_test (tcase, a_frame_waits_for_its_result_and_that_is_latency);
  tcase_add_test (tcase, regions_are_hidden_and_all_else_is_exact);
  tcase_add_test (tcase, a_region_of_any_size_becomes_the_means_of_six_cells);
  tcase_add_test (tcase, none_of_two_thousand_regions_is_skipped);
  tcase_add_test (tcase, margins_fixed_regions_and_unchecked_frames_are_hidden);
  return suite;
}

GST_CHECK_MAIN (redact)
