/* Which frames count as checked, and so what fail-closed shows. The frame is white, with a face. */
#include "support/rig.h"

#include <gst/base/gstbasetransform.h>

#define FRAME(n) gst_util_uint64_scale (n, GST_SECOND, 30)
#define NONE GST_CLOCK_TIME_NONE
#define REDACT " ! clredact name=redact mode=fill fail-closed=true"
#define FACE "[('face', 32., 24., 16., 16.)]"
#define EMPTY "@a(sdddd) []"
#define MIRROR "clfilter name=code pixel=\"c = sample(size.x - pos.x - 0.5, pos.y + 0.5)\""
#define ALL (64 * 48)

static gboolean
push_result (Rig *rig, GstClockTime timestamp, const gchar *boxes)
{
  gboolean taken;

  g_signal_emit_by_name (
      rig_element (rig, "it"), "push-regions", timestamp, g_variant_new_parsed (boxes), &taken);
  return taken;
}

static void
push_frame (Rig *rig, const gchar *source, GstClockTime timestamp, gint scale)
{
  GstVideoInfo info = video_info ("RGBA", 64 * scale, 48 * scale, NULL);
  g_autoptr (GstBuffer) frame = flat_frame (&info, (Color){ 1, 1, 1, 1 });

  rig_push_to (rig, source, &info, frame, timestamp, FRAME (1));
}

/* How many pixels of the next frame are black. */
static gint
count_hidden (Rig *rig)
{
  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  GstVideoInfo info;
  gint count = 0;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));

  g_autoptr (Picture) picture = picture_read (&info, gst_sample_get_buffer (sample), CHROMA_REPEAT);
  FOR_EACH_PIXEL (picture, x, y)
    count += PIXEL (picture, x, y).g < 0.01;
  return count;
}

static gint
process (Rig *rig, GstClockTime timestamp)
{
  push_frame (rig, "in", timestamp, 1);
  return count_hidden (rig);
}

GST_START_TEST (a_result_vouches_only_for_a_frame_that_its_timestamp_names)
{
  g_autoptr (Rig) rig = rig_new ("clregions name=it" REDACT);

  push_result (rig, FRAME (1), FACE);
  fail_unless_equals_int (process (rig, FRAME (1)), 16 * 16);
  fail_unless_equals_int (process (rig, FRAME (1)), ALL);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "timestamp", NULL);
  push_result (rig, NONE, EMPTY);
  for (guint i = 0; i < 3; i++)
    fail_unless_equals_int (process (rig, NONE), ALL);
}
GST_END_TEST

GST_START_TEST (results_without_timestamps_do_not_pile_up)
{
  g_autoptr (Rig) rig = rig_new ("clregions name=it ! clredact mode=fill");

  push_result (rig, NONE, FACE);
  fail_unless_equals_int (process (rig, NONE), 16 * 16);
  push_result (rig, NONE, "[('face', 0., 0., 2., 2.)]");
  fail_unless_equals_int (process (rig, NONE), 4);
  fail_unless_equals_int (process (rig, NONE), 0);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "timestamp", NULL);
}
GST_END_TEST

GST_START_TEST (a_held_result_ends_with_its_size)
{
  g_autoptr (Rig) rig = rig_new ("clregions name=it hold=1000000000" REDACT);

  push_result (rig, 0, FACE);
  fail_unless_equals_int (process (rig, 0), 16 * 16);
  fail_unless_equals_int (process (rig, FRAME (1)), 16 * 16);
  for (guint i = 2; i < 4; i++) {
    push_frame (rig, "in", FRAME (i), 2);
    fail_unless_equals_int (count_hidden (rig), 4 * ALL);
    push_result (rig, FRAME (1), FACE);
  }
  push_result (rig, FRAME (3), FACE);
  push_frame (rig, "in", FRAME (4), 2);
  fail_unless_equals_int (count_hidden (rig), 16 * 16);
}
GST_END_TEST

GST_START_TEST (a_box_that_cannot_be_read_spoils_its_frame)
{
  static const gchar *const boxes[] = { "[('face', nan, 24., 16., 16.)]",
    "[('face', 32., 24., 16., nan)]", "[('face', 48., 24., -16., 16.)]",
    "[('a', 1., 1., 1., 1.), ('face', -inf, 0., inf, 9.)]" };
  g_autoptr (Rig) rig = rig_new ("clregions name=it" REDACT);

  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
    fail_if (push_result (rig, FRAME (i), boxes[i]));
    rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "negative size or a NaN", NULL);
    fail_unless (push_result (rig, FRAME (i), EMPTY));
    fail_unless_equals_int (process (rig, FRAME (i)), ALL);
  }
}
GST_END_TEST

GST_START_TEST (a_filter_keeps_the_mark_or_gives_it_up_with_one_warning)
{
  static const struct {
    const gchar *elements, *warning;
    gint hidden;
  } cases[] = {
    { "clwarp name=code homography=\"<1,0,40,0,1,0,0,0,1>\" off-edge-pixels=wrap", "several places",
        ALL },
    { "clwarp homography=\"<1,0,4,0,1,0,0,0,1>\" off-edge-pixels=clamp", NULL, 18 * 18 },
    { MIRROR, "keeps-geometry", ALL },
    { MIRROR " keeps-geometry=true", NULL, 18 * 18 },
    { "clfilter name=code pixel=\"c = max(c, previous(0, 0))\"", "keeps-geometry", ALL },
    { COPY_KERNEL " name=code", "keeps-geometry", ALL },
    { COPY_KERNEL " keeps-geometry=true", NULL, 16 * 16 },
    { "clfilter result-size=4 source=\"kernel void k (global int *result) { *result = 1; }\"", NULL,
        16 * 16 },
    { "clfilter pixel=\"c.x = 0\"", NULL, 16 * 16 },
    { "clfilter pixel=\"c = at(1, 0)\"", NULL, 18 * 18 },
    { "clflip method=clockwise", NULL, 16 * 16 },
    { "clblur sigma=1", NULL, 22 * 22 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new ("clregions name=it ! %s" REDACT, cases[i].elements);

    for (guint k = 0; k < 2; k++) {
      push_result (rig, FRAME (k), FACE);

      gint hidden = process (rig, FRAME (k));
      fail_unless (hidden == cases[i].hidden, "%s: %d", cases[i].elements, hidden);
    }
    if (cases[i].warning)
      rig_expect_message (rig, GST_MESSAGE_WARNING, "code", cases[i].warning, NULL);
  }
}
GST_END_TEST

GST_START_TEST (a_stock_element_that_may_move_the_picture_drops_the_mark)
{
  static const gchar *const stock[] = { "videoflip video-direction=90r", "videobalance hue=0.5",
    "videoconvert ! video/x-raw,format=BGRx" };

  for (guint i = 0; i < G_N_ELEMENTS (stock); i++) {
    g_autoptr (Rig) rig =
        rig_new ("clregions name=it ! cldownload ! %s ! clupload name=back" REDACT, stock[i]);

    push_result (rig, 0, FACE);
    fail_unless_equals_int (process (rig, 0), i == 0 ? ALL : 16 * 16);
    rig_expect_message (rig, GST_MESSAGE_WARNING, "back", "to the host and back", NULL);
    if (i == 0)
      rig_expect_message (rig, GST_MESSAGE_WARNING, "redact", "may have moved", NULL);
  }
}
GST_END_TEST

GST_START_TEST (every_input_brings_its_regions_and_its_mark)
{
  static const gchar *const mixers[] = { "clmultifilter pixel=\"c = input(1)\"", "clcompositor" };

  for (guint i = 0; i < G_N_ELEMENTS (mixers); i++) {
    g_autoptr (Rig) rig = rig_parse ("%s name=m" REDACT " ! cldownload ! appsink name=out "
                                     "appsrc name=in ! clupload ! m.sink_0 appsrc name=second "
                                     "format=time ! clupload ! clregions name=it ! m.sink_1",
        mixers[i]);

    rig_play (rig);
    push_result (rig, 0, FACE);
    for (guint k = 0; k < 3; k++) {
      push_frame (rig, "in", FRAME (k), 1);
      push_frame (rig, "second", FRAME (k), 1);
    }
    fail_unless_equals_int (count_hidden (rig), 16 * 16);
    fail_unless_equals_int (count_hidden (rig), ALL);
    /* The first input has no detector. */
    rig_expect_message (rig, GST_MESSAGE_WARNING, "redact", "cannot know", NULL);
  }
}
GST_END_TEST

GST_START_TEST (frames_that_nothing_marks_show_with_one_warning)
{
  GstVideoInfo info = video_info ("RGBA", 64, 48, NULL);
  g_autoptr (GstBuffer) frame = flat_frame (&info, (Color){ 1, 1, 1, 1 });
  g_autoptr (Rig) rig = rig_new (COPY_KERNEL " name=code" REDACT " regions=\"<0,0,2,2>\"");

  fail_unless_equals_int (process (rig, 0), 4);
  fail_unless_equals_int (process (rig, 1), 4);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "redact", "cannot know", "clregions", NULL);

  /* A stock detector's region may have been moved. */
  add_region (frame, "face", 32, 24, 16, 16);
  rig_push (rig, &info, frame);
  fail_unless_equals_int (count_hidden (rig), ALL);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "redact", "code: ", "keeps-geometry", NULL);
}
GST_END_TEST

GST_START_TEST (an_application_can_mark_frames_itself)
{
  GstVideoInfo info = video_info ("RGBA", 64, 48, NULL);
  g_autoptr (Rig) rig = rig_new ("clflip method=clockwise" REDACT);
  g_autoptr (GstBuffer) frame = flat_frame (&info, (Color){ 1, 1, 1, 1 });

  gst_buffer_add_custom_meta (frame, "GstCLCheckedMeta");
  rig_push (rig, &info, frame);
  fail_unless_equals_int (count_hidden (rig), 0);
  fail_unless_equals_int (process (rig, FRAME (1)), ALL);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "redact", "may have moved", NULL);
}
GST_END_TEST

GST_START_TEST (a_result_from_before_a_seek_ends_no_wait)
{
  g_autoptr (Rig) rig = rig_new ("clregions name=it wait=1000000000000 ! clredact mode=fill");

  push_result (rig, FRAME (100), EMPTY);
  fail_unless_equals_int (process (rig, FRAME (100)), 0);
  rig_flush (rig);
  push_result (rig, FRAME (101), EMPTY);
  for (guint i = 0; i < 2; i++) {
    push_frame (rig, "in", FRAME (i), 1);
    fail_unless (gst_app_sink_try_pull_sample (rig->out, 100 * GST_MSECOND) == NULL);
    push_result (rig, FRAME (i), FACE);
    fail_unless_equals_int (count_hidden (rig), 16 * 16);
  }

  /* A new one for a later frame still does, and the old one does not serve its timestamp. */
  push_result (rig, FRAME (3), FACE);
  fail_unless_equals_int (process (rig, FRAME (2)), 0);
  push_frame (rig, "in", FRAME (101), 1);
  fail_unless (gst_app_sink_try_pull_sample (rig->out, 100 * GST_MSECOND) == NULL);
}
GST_END_TEST

GST_START_TEST (results_that_no_frame_takes_are_bounded)
{
  g_autoptr (Rig) rig = rig_new ("clregions name=it" REDACT);
  guint n_taken = 0;

  for (guint i = 0; i < 17000; i++)
    n_taken += push_result (rig, FRAME (i), FACE);
  fail_unless_equals_int (n_taken, 16384);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "16384", NULL);
  fail_unless_equals_int (process (rig, 0), 16 * 16);
  fail_unless_equals_int (process (rig, FRAME (16500)), ALL);
}
GST_END_TEST

static Suite *
marks_suite (void)
{
  Suite *suite = suite_create ("marks");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_result_vouches_only_for_a_frame_that_its_timestamp_names);
  tcase_add_test (tcase, results_without_timestamps_do_not_pile_up);
  tcase_add_test (tcase, a_held_result_ends_with_its_size);
  tcase_add_test (tcase, a_box_that_cannot_be_read_spoils_its_frame);
  tcase_add_test (tcase, a_filter_keeps_the_mark_or_gives_it_up_with_one_warning);
  tcase_add_test (tcase, a_stock_element_that_may_move_the_picture_drops_the_mark);
  tcase_add_test (tcase, every_input_brings_its_regions_and_its_mark);
  tcase_add_test (tcase, frames_that_nothing_marks_show_with_one_warning);
  tcase_add_test (tcase, an_application_can_mark_frames_itself);
  tcase_add_test (tcase, a_result_from_before_a_seek_ends_no_wait);
  tcase_add_test (tcase, results_that_no_frame_takes_are_bounded);
  return suite;
}

GST_CHECK_MAIN (marks)
