/* Users' code on Bayer mosaics, against integer arithmetic. */
#include "support/samples.h"
#include "support/shim.h"

#include <math.h>

#define PAIR(filter) \
  "clmultifilter name=it " filter " ! cldownload ! appsink name=out " \
  "appsrc name=in ! clupload name=up ! it.sink_0 appsrc name=other format=time ! clupload ! " \
  "it.sink_1"

static guint
color_at (const Samples *frame, gint x, gint y)
{
  return strcspn ("rgb", (gchar[]){ frame->format[(y & 1) * 2 + (x & 1)], '\0' });
}

GST_START_TEST (a_sample_keeps_the_component_of_its_own_color)
{
  static const gchar *const formats[] = { "bggr", "rggb10le", "grbg12le", "gbrg16le" };
  static const gdouble gains[] = { 1.5, 0.75, 0.25 };
  g_autoptr (Rig) rig = rig_new (
      "clfilter source=\"float lift (void) { return bayer_color / 16.f; }\" "
      "pixel=\"c.xyz = c.zxy * (float3) (1.5, 0.75, 0.25) + lift (); if (pos.x < 9) return c;\"");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (Samples) input = samples_noise (formats[i], i),
                        output = samples_process (rig, input);

    FOR_EACH_PIXEL (input, x, y) {
      guint color = color_at (input, x, y);

      assert_code (
          output, x, y, CODE (input, x, y) * gains[color] + color * samples_top (input) / 16.);
    }
  }
}
GST_END_TEST

static gdouble
code_of_same_color (const Samples *frame, gint x, gint y)
{
  while (x < 0 || x >= frame->width)
    x += x < 0 ? 2 : -2;
  while (y < 0 || y >= frame->height)
    y += y < 0 ? 2 : -2;
  return CODE (frame, x, y);
}

GST_START_TEST (neighbours_keep_their_colors_at_the_edges)
{
  g_autoptr (Samples) input = samples_noise ("grbg12le", 1);
  g_autoptr (Rig) near = rig_new ("clfilter pixel=\"c = (at (-3, 2) + at (2, -1)) / 2\""),
                  between = rig_new ("clfilter pixel=\"c = sample (pos.x + 1.f, pos.y - 0.5f)\"");
  g_autoptr (Samples) fetched = samples_process (near, input),
                      sampled = samples_process (between, input);

#define AT(dx, dy) code_of_same_color (input, x + (dx), y + (dy))
  FOR_EACH_PIXEL (input, x, y) {
    assert_code (fetched, x, y, (AT (-3, 2) + AT (2, -1)) / 2);
    assert_code (sampled, x, y, (3 * (AT (0, 0) + AT (0, -2)) + AT (2, 0) + AT (2, -2)) / 8);
  }
#undef AT
}
GST_END_TEST

/* Where a GPU would build them, its stand-ins learn of the mosaic from their numbers. */
GST_START_TEST (a_live_stream_corrects_a_mosaic_with_stand_ins)
{
  static const gdouble gains[] = { 0.5, 1, 0.25 };
  g_autoptr (Samples) input = samples_noise ("gbrg16le", 1);
  g_autoptr (Rig) rig = rig_parse (
      "appsrc name=in is-live=true ! clupload name=up ! clfilter pixel=\"c = at (2, 0) * (float4) "
      "(0.5, 1, 0.25, 1)\" ! cldownload ! appsink name=out");

  FOR_EACH_PIXEL (input, x, y)
    CODE (input, x, y) %= 300;
  rig_play (rig);
  g_free (samples_process (rig, input));
  shim_holds_builds = TRUE;
  rig_set (rig, "up", "significant-bits", "8");

  g_autoptr (Samples) output = samples_process (rig, input);
  shim_holds_builds = FALSE;
  FOR_EACH_PIXEL (input, x, y)
    assert_code (output, x, y,
        MIN (code_of_same_color (input, x + 2, y) * 257, 65535) * gains[color_at (input, x, y)]);
}
GST_END_TEST

GST_START_TEST (iterations_and_the_previous_frame_are_mosaics)
{
  g_autoptr (Samples) input = samples_noise ("rggb", 1);
  g_autoptr (Rig) rig = rig_new ("clfilter iterations=2 pixel=\"c = iteration ? c.yzxw : (float4) "
                                 "(index ? previous (2, 0).z : c.x, 0, c.zw)\"");
  g_autoptr (Samples) first = samples_process (rig, input), second = samples_process (rig, input);

  FOR_EACH_PIXEL (input, x, y) {
    guint color = color_at (input, x, y);

    assert_code (first, x, y, color == 1 ? 0 : CODE (input, x, y));
    assert_code (second, x, y, code_of_same_color (first, color == 0 ? x + 2 : x, y));
  }
}
GST_END_TEST

GST_START_TEST (a_users_own_bayer_color_keeps_its_meaning)
{
  static const gchar *const filters[] = { "pixel=\"c = -0.25f * bayer_color\"",
    "pixel=\"float a, bayer_color = 0.25; c = bayer_color\"",
    "pixel=\"c = bayer_color ()\" source=\"float bayer_color (void) { return 0.25f; }\"",
    "pixel=\"c = bayer_color\" uniforms=u,bayer_color=0.25",
    "pixel=\"c = bayer_color\" build-options=-Dbayer_color=0.25f" };
  g_autoptr (Samples) input = samples_noise ("GRAY8", 1);

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autoptr (Rig) rig = rig_new ("clfilter %s", filters[i]);
    g_autoptr (Samples) output = samples_process (rig, input);

    assert_code (output, 1, 1, 255 / 4.);
  }
}
GST_END_TEST

#define COLOR "((p.x ^ bayer_red.x) & 1) + ((p.y ^ bayer_red.y) & 1)"

GST_START_TEST (kernels_get_the_codes_and_the_place_of_red)
{
  static const gchar *const runs[][2] = {
    { "grbg12le",
        "kernel void k (read_only image2d_t src, write_only image2d_t dst, int2 bayer_red) {" HERE
        "write_imageui (dst, p, read_imageui (src, p) / 2 + (uint) (" COLOR ")); }" },
    { "gbrg",
        "kernel void k (global const uchar *src, global uchar *dst, int dst_stride, int2 bayer_red)"
        "{" HERE "int i = p.y * dst_stride + p.x; dst[i] = src[i] / 2 + " COLOR "; }" },
    { "bggr10le",
        "kernel void k (global const ushort *src, global ushort *dst, int dst_stride, int2 "
        "bayer_red) {" HERE "int i = p.y * dst_stride / 2 + p.x; dst[i] = src[i] / 2 + " COLOR
        "; }" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (runs); i++) {
    g_autoptr (Rig) rig = rig_new ("clfilter source=\"%s\"", runs[i][1]);
    g_autoptr (Samples) input = samples_noise (runs[i][0], i),
                        output = samples_process (rig, input);

    FOR_EACH_PIXEL (input, x, y)
      assert_code (output, x, y, (CODE (input, x, y) >> 1) + color_at (input, x, y));
  }
  EXPECT_REFUSAL ("clfilter name=it source=\"kernel void k (global uchar *dst, int bayer_red) {}\"",
      "bayer_red", "int2");
}
GST_END_TEST

GST_START_TEST (a_kernel_of_another_type_is_told_what_a_mosaic_holds)
{
  g_autoptr (Samples) input = samples_noise ("bggr", 1);
  g_autoptr (Rig) rig = rig_new ("clfilter name=it source=\"kernel void k (global ushort *dst, int "
                                 "dst_stride) {" HERE "dst[p.y * dst_stride + p.x] = 1; }\"");

  samples_push (rig, "in", input);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "mosaic bggr", "uchar", NULL);
  rig_expect_message (rig, GST_MESSAGE_ERROR, "it", "mosaic bggr", "uchar", NULL);
}
GST_END_TEST

GST_START_TEST (a_mosaic_has_no_alpha)
{
  g_autoptr (Samples) input = samples_noise ("bggr", 1);
  g_autoptr (Rig) rig = rig_new ("clfilter name=it pixel=c.w=0");

  g_free (samples_process (rig, input));
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "alpha", "cldebayer", NULL);
}
GST_END_TEST

GST_START_TEST (a_kernel_reads_a_planar_second_input_as_rgba)
{
  GstVideoInfo info = video_info ("GBR", WIDTH, HEIGHT, NULL);
  g_autoptr (GstBuffer) gains = flat_frame (&info, (Color){ 0.2, 0.6, 1, 1 });
  g_autoptr (Samples) input = samples_noise ("rggb", 1);
  g_autoptr (Rig) rig = rig_parse (
      PAIR ("source=\"kernel void k (read_only image2d_t a, read_only image2d_t b, write_only "
            "image2d_t dst) {" HERE "write_imagef (dst, p, (float4) (read_imagef (a, p).x * "
            "read_imagef (b, p).y, 0, 0, 1)); }\""));

  rig_play (rig);
  rig_push_to (rig, "other", &info, gains, 0, GST_SECOND);

  g_autoptr (Samples) output = samples_process (rig, input);
  FOR_EACH_PIXEL (input, x, y)
    assert_code (output, x, y, 0.6 * CODE (input, x, y));
}
GST_END_TEST

/* A lens darkens the corners, and each sample has a dark level of its own. The flat field is a
 * grey frame, and the dark one is a mosaic. Each is uploaded once. */
GST_START_TEST (a_dark_frame_and_a_flat_field_give_the_scene_back)
{
  g_autoptr (Picture) scene = picture_load ("coffee");
  g_autoptr (Samples) truth = samples_new ("rggb12le", scene->width, scene->height),
                      seen = samples_new ("rggb12le", scene->width, scene->height),
                      dark = samples_new ("rggb12le", scene->width, scene->height),
                      flat = samples_new ("GRAY16_BE", scene->width, scene->height);
  g_autoptr (Rig) ideal = rig_new ("cldebayer");
  g_autoptr (Rig) rig = rig_parse (
      "clmultifilter name=it pixel=\"c = (c - input (1)) / input (2)\" ! cldebayer ! cldownload ! "
      "appsink name=out appsrc name=flat format=time ! clupload ! it.sink_2 appsrc name=dark "
      "format=time ! clupload ! it.sink_1 appsrc name=in ! clupload name=up ! it.sink_0");
  GstVideoInfo info = video_info ("RGBA64_LE", scene->width, scene->height, NULL);

  FOR_EACH_PIXEL (scene, x, y) {
    Color c = PIXEL (scene, x, y);
    gdouble light =
        0.9 - 0.2 * (pow (2. * x / scene->width - 1, 2) + pow (2. * y / scene->height - 1, 2));

    CODE (truth, x, y) = lround (4095 * (gdouble[]){ c.r, c.g, c.b }[color_at (truth, x, y)]);
    CODE (dark, x, y) = 200 + (x * 31 + y * 17) % 100;
    CODE (flat, x, y) = lround (65535 * light);
    CODE (seen, x, y) = CODE (dark, x, y) + lround (CODE (truth, x, y) * light);
  }
  samples_push (ideal, "in", truth);

  g_autoptr (GstBuffer) expected = rig_pull (ideal);
  rig_play (rig);

  guint uploads = rig_count (rig, "uploads"), downloads = rig_count (rig, "downloads");
  samples_push (rig, "dark", dark);
  samples_push (rig, "flat", flat);
  gst_app_src_end_of_stream (GST_APP_SRC (rig_element (rig, "dark")));
  gst_app_src_end_of_stream (GST_APP_SRC (rig_element (rig, "flat")));
  for (guint i = 0; i < 3; i++) {
    samples_push (rig, "in", seen);

    /* Half a code over the least light is one of 12 bits, and rounding again adds a half. That is
     * 24 of 16 bits, and the interpolation's weights add up to 2.5 at most. */
    g_autoptr (GstBuffer) output = rig_pull (rig);
    assert_frames_close (&info, output, expected, 60);
  }
  fail_unless_equals_int (rig_count (rig, "uploads") - uploads, 2 + 3);
  fail_unless_equals_int (rig_count (rig, "downloads") - downloads, 3);
}
GST_END_TEST

GST_START_TEST (a_second_mosaic_must_line_up)
{
  g_autoptr (Samples) input = samples_noise ("rggb", 1), shifted = samples_noise ("bggr", 2),
                      small = samples_new ("rggb", 8, 8);
  g_autoptr (Rig) rig = rig_parse (PAIR ("pixel=\"c = input (1)\""));

  rig_play (rig);
  samples_push (rig, "other", shifted);

  g_autoptr (Samples) output = samples_process (rig, input);
  FOR_EACH_PIXEL (input, x, y)
    assert_code (output, x, y, CODE (shifted, x, y));
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "bggr", "line up", NULL);
  samples_push (rig, "other", small);
  samples_push (rig, "in", input);
  rig_expect_message (rig, GST_MESSAGE_ERROR, "it", "8x8", "cldebayer", NULL);
}
GST_END_TEST

GST_START_TEST (a_mosaic_is_not_converted)
{
  g_autoptr (Samples) input = samples_noise ("rggb", 1);
  g_autoptr (Rig) rig = rig_new ("clfilter name=it"),
                  single = rig_new ("clfilter name=it ! clconvert");
  g_autoptr (Rig) multi = rig_new ("clmultifilter name=it format=RGBA");

  g_free (samples_process (rig, input));
  rig_set (rig, "it", "format", "RGBA");
  g_free (samples_process (rig, input));
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "keeps its format", "cldebayer", NULL);
  samples_push (single, "in", input);
  rig_expect_message (single, GST_MESSAGE_ERROR, "it", "Bayer", "cldebayer", NULL);
  samples_push (multi, "in", input);
  rig_expect_message (multi, GST_MESSAGE_WARNING, "it", "Bayer", "cldebayer", NULL);
}
GST_END_TEST

GST_START_TEST (a_source_gives_a_mosaic_only_where_it_must)
{
  static const gchar *const runs[][3] = { { "identity", "clfilter", "x-raw" },
    { "identity", "clmultifilter", "x-raw" }, { "identity", "clfilter ! cldebayer", "x-bayer" },
    { "identity", "clmultifilter ! clfilter ! cldebayer", "x-bayer" },
    { "video/x-bayer,format=gbrg", "clmultifilter ! clfilter", "gbrg" } };

  for (guint i = 0; i < G_N_ELEMENTS (runs); i++) {
    g_autoptr (Rig) rig = rig_parse (
        "videotestsrc num-buffers=1 ! %s ! clupload name=up ! %s ! cldownload ! appsink name=out",
        runs[i][0], runs[i][1]);

    rig_play (rig);
    gst_buffer_unref (rig_pull (rig));

    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig_element (rig, "up")->sinkpads->data);
    g_autofree gchar *text = gst_caps_to_string (caps);
    fail_unless (strstr (text, runs[i][2]) != NULL, "%s: %s", runs[i][1], text);
  }
}
GST_END_TEST

/* A source asks with its own caps, and takes the first of the answer. */
GST_START_TEST (a_camera_that_lists_bayer_first_gives_users_code_pictures)
{
  static const gchar *const runs[][2] = { { "queue ! clfilter", "video/x-raw" },
    { "clmultifilter", "video/x-raw" }, { "identity", "video/x-bayer" },
    { "clfilter ! cldebayer", "video/x-bayer" } };
  g_autoptr (GstCaps) camera =
      gst_caps_from_string ("video/x-bayer,format=grbg; video/x-raw,format=GRAY16_BE");

  for (guint i = 0; i < G_N_ELEMENTS (runs); i++) {
    g_autoptr (Rig) rig = rig_new ("%s", runs[i][0]);
    g_autoptr (GstCaps) offer =
        gst_pad_query_caps (rig_element (rig, "up")->sinkpads->data, camera);

    fail_unless_equals_string (
        gst_structure_get_name (gst_caps_get_structure (offer, 0)), runs[i][1]);
  }
}
GST_END_TEST

static GstPadProbeReturn
drop (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_PAD_PROBE_DROP;
}

GST_START_TEST (a_query_round_a_loop_ends)
{
  g_autoptr (GstElement) filter =
      gst_object_ref_sink (gst_element_factory_make ("clmultifilter", NULL));
  g_autoptr (GstPad) sink = gst_element_request_pad_simple (filter, "sink_0");

  /* GstAggregator's own query for the latency would go round for ever. */
  gst_pad_add_probe (
      sink, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH, drop, NULL, NULL);
  fail_unless_equals_int (
      gst_element_set_state (filter, GST_STATE_PAUSED), GST_STATE_CHANGE_SUCCESS);
  fail_unless_equals_int (
      gst_pad_link_full (filter->srcpads->data, sink, GST_PAD_LINK_CHECK_NOTHING), GST_PAD_LINK_OK);

  g_autoptr (GstCaps) caps = gst_pad_query_caps (sink, NULL);
  fail_if (gst_caps_is_empty (caps));
  gst_element_set_state (filter, GST_STATE_NULL);
}
GST_END_TEST

static Suite *
mosaics_suite (void)
{
  Suite *suite = suite_create ("mosaics");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_sample_keeps_the_component_of_its_own_color);
  tcase_add_test (tcase, neighbours_keep_their_colors_at_the_edges);
  tcase_add_test (tcase, a_live_stream_corrects_a_mosaic_with_stand_ins);
  tcase_add_test (tcase, iterations_and_the_previous_frame_are_mosaics);
  tcase_add_test (tcase, a_users_own_bayer_color_keeps_its_meaning);
  tcase_add_test (tcase, kernels_get_the_codes_and_the_place_of_red);
  tcase_add_test (tcase, a_kernel_of_another_type_is_told_what_a_mosaic_holds);
  tcase_add_test (tcase, a_mosaic_has_no_alpha);
  tcase_add_test (tcase, a_kernel_reads_a_planar_second_input_as_rgba);
  tcase_add_test (tcase, a_dark_frame_and_a_flat_field_give_the_scene_back);
  tcase_add_test (tcase, a_second_mosaic_must_line_up);
  tcase_add_test (tcase, a_mosaic_is_not_converted);
  tcase_add_test (tcase, a_source_gives_a_mosaic_only_where_it_must);
  tcase_add_test (tcase, a_camera_that_lists_bayer_first_gives_users_code_pictures);
  tcase_add_test (tcase, a_query_round_a_loop_ends);
  return suite;
}

GST_CHECK_MAIN (mosaics)
