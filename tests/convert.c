/* clconvert between formats and colour spaces, and the caps that it settles on. */
#include "support/rig.h"

static void
check_conversion (Rig *rig, GstVideoInfo in, GstVideoInfo out, Chroma chroma)
{
  g_autoptr (GstBuffer) input = noise_frame (&in, rig->n_pushed);
  g_autoptr (Picture) picture = picture_read (&in, input, chroma);
  g_autoptr (GstBuffer) expected = picture_write (picture, &out, chroma);

  rig_ask_for (rig, &out);

  g_autoptr (GstBuffer) output = rig_process (rig, &in, input);
  guint difference = frames_differ_by (&out, output, expected);
  fail_unless (difference <= 1, "%s to %s at %dx%d is off by %u", GST_VIDEO_INFO_NAME (&in),
      GST_VIDEO_INFO_NAME (&out), in.width, in.height, difference);
}

GST_START_TEST (every_format_converts_to_and_from_rgba)
{
  static const gint sizes[][2] = { { 1, 1 }, { 3, 3 }, { 259, 7 }, { 260, 6 } };
  g_autoptr (Rig) rig = rig_new ("clconvert");

  for (const gchar *const *format = all_formats (); *format; format++) {
    if (!is_in_sweep (format - all_formats (), 16))
      continue;

    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
      GstVideoInfo rgba = video_info ("RGBA", sizes[i][0], sizes[i][1], NULL);
      GstVideoInfo other = video_info (*format, sizes[i][0], sizes[i][1], NULL);

      if (!video_info_is_sound (&other))
        continue;
      check_conversion (rig, other, rgba, CHROMA_SITED);
      check_conversion (rig, rgba, other, CHROMA_SITED);
    }
  }
}
GST_END_TEST

/* A CPU takes a row in chunks of 128 pixels or pairs, and shortens one if little would be left. */
GST_START_TEST (rows_of_any_length_have_no_seams)
{
  static const gint widths[] = { 63, 65, 129, 192, 193, 257, 258, 383, 384, 385, 545 };
  g_autoptr (Rig) rig = rig_new (INVERT " ! " INVERT " ! clconvert");

  for (guint in_pairs = 0; in_pairs < 2; in_pairs++) {
    for (guint i = 0; i < G_N_ELEMENTS (widths); i++)
      check_conversion (rig, video_info ("BGR", widths[i], 4, NULL),
          in_pairs ? video_info ("NV12", widths[i], 4, "chroma-site=mpeg2")
                   : video_info ("Y444", widths[i], 4, NULL),
          CHROMA_SITED);
  }
}
GST_END_TEST

GST_START_TEST (conversions_within_yuv_keep_what_they_can)
{
  GstVideoInfo nv12 = video_info ("NV12", 35, 9, "colorimetry=bt601");
  GstVideoInfo i420 = video_info ("I420", 35, 9, "colorimetry=bt601");
  g_autoptr (Rig) rig =
      rig_new ("clconvert ! video/x-raw(memory:CLMemory),format=I420 ! clconvert");
  g_autoptr (Rig) direct = rig_new ("clconvert primaries-mode=none");

  rig_ask_for (rig, &nv12);
  rig_check_filter (rig, &nv12, unchanged, 0);
  check_conversion (
      direct, i420, video_info ("P010_10LE", 35, 9, "colorimetry=bt2020-10"), CHROMA_REPEAT);
  /* A change of matrix alone is not passed through. */
  check_conversion (direct, nv12, video_info ("NV12", 35, 9, "colorimetry=bt709"), CHROMA_REPEAT);
  check_conversion (direct, video_info ("NV12", 36, 8, "interlace-mode=interleaved"),
      video_info ("RGBA", 36, 8, "interlace-mode=interleaved"), CHROMA_SITED);
}
GST_END_TEST

GST_START_TEST (the_ends_of_each_range_land_where_the_standards_say)
{
  static const guint8 grey[] = { 0, 16, 128, 235, 255, 0, 0, 0, 128, 128, 128, 128, 128, 128 };
  static const guint limited[] = { 0, 0, 130, 255, 255 },
                     red[2][3] = { { 81, 90, 240 }, { 63, 102, 240 } };
  GstVideoInfo rgba = video_info ("RGBA", 5, 1, NULL);
  g_autoptr (Rig) rig = rig_new ("clconvert");

  for (guint full = 0; full < 2; full++) {
    GstVideoInfo nv12 =
        video_info ("NV12", 5, 1, full ? "colorimetry=1:4:0:0" : "colorimetry=bt601");
    g_autoptr (GstBuffer) input = noise_frame (&nv12, 0);

    gst_buffer_fill (input, 0, grey, 8);
    gst_buffer_fill (input, nv12.offset[1], grey + 8, 6);
    rig_ask_for (rig, &rgba);

    g_autoptr (GstBuffer) output = rig_process (rig, &nv12, input);
    for (gint x = 0; x < 5; x++) {
      for (guint c = 0; c < 4; c++)
        fail_unless_equals_int (code_at (&rgba, output, c, x, 0),
            c == 3     ? 255
                : full ? grey[x]
                       : limited[x]);
    }
  }

  for (guint hd = 0; hd < 2; hd++) {
    GstVideoInfo nv12 = video_info ("NV12", 5, 1, hd ? "colorimetry=bt709" : "colorimetry=bt601");
    g_autoptr (GstBuffer) input = flat_frame (&rgba, (Color){ 1, 0, 0, 1 });

    rig_ask_for (rig, &nv12);

    g_autoptr (GstBuffer) output = rig_process (rig, &rgba, input);
    for (guint c = 0; c < 3; c++)
      fail_unless_equals_int (code_at (&nv12, output, c, 1, 0), red[hd][c]);
  }
}
GST_END_TEST

static void
check_caps (
    const gchar *format, const gchar *more_caps, const gchar *choices, const gchar *expected)
{
  GstVideoInfo info = video_info (format, 1280, 720, more_caps);
  g_autoptr (GstCaps) in = gst_video_info_to_caps (&info), wanted = gst_caps_from_string (expected);
  g_autoptr (Rig) rig = rig_new ("clconvert ! video/x-raw(memory:CLMemory),%s", choices);
  g_autoptr (GstElement) sink = gst_object_ref (GST_ELEMENT (rig->out));
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig_element (rig, "up"), "sink");

  /* Caps alone, so that nothing is built. */
  gst_pad_send_event (pad, gst_event_new_stream_start ("test"));
  fail_unless (gst_pad_send_event (pad, gst_event_new_caps (in)));

  g_autoptr (GstCaps) out = gst_pad_get_current_caps (sink->sinkpads->data);
  g_autofree gchar *text = gst_caps_to_string (out);
  fail_unless (gst_caps_is_subset (out, wanted), "%s is not %s", text, expected);
}

GST_START_TEST (a_free_format_loses_least_and_is_stated)
{
#define ENCODER "format={Y444,Y42B,I420,NV12,Y444_10LE,I420_10LE,GRAY8}"
  check_caps (
      "YUY2", NULL, ENCODER, "video/x-raw,format={I420,NV12},colorimetry=bt709,chroma-site=mpeg2");
  check_caps ("RGBA", NULL, ENCODER, "video/x-raw,format={I420,NV12}");
  check_caps ("NV12", NULL, ENCODER, "video/x-raw,format=NV12");
  check_caps ("P010_10LE", NULL, ENCODER, "video/x-raw,format=I420_10LE");
  check_caps ("P010_10LE", NULL, "format={ARGB64,v210,RGBA}", "video/x-raw,format=RGBA");
  check_caps ("v210", NULL, "format={UYVY,Y41B,Y210,RGB16}", "video/x-raw,format=Y210");
  check_caps ("BGRA", NULL, "format={RGB,ARGB}", "video/x-raw,format=ARGB");
  check_caps ("NV12", "colorimetry=1:4:0:0,chroma-site=jpeg", "format=I420,width=320,height=180",
      "video/x-raw,colorimetry=1:4:0:0,chroma-site=jpeg");
  check_caps ("NV12", NULL, "format=GRAY8", "video/x-raw,colorimetry=1:3:5:1");
}
GST_END_TEST

GST_START_TEST (a_source_that_is_left_free_takes_a_common_format)
{
  g_autoptr (Rig) rig = rig_parse ("videotestsrc ! clupload ! cldownload ! appsink name=out "
                                   "caps=video/x-raw,format={ABGR64_LE,v210,I420}");
  GstVideoInfo info;

  rig_play (rig);

  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  fail_unless_equals_string (GST_VIDEO_INFO_NAME (&info), "I420");
}
GST_END_TEST

static void
negotiate (const gchar *elements, const gchar *in, const gchar *out, GstVideoInfo *result)
{
  g_autoptr (Rig) rig = rig_parse ("videotestsrc num-buffers=1 ! video/x-raw,format=RGBA,%s ! %s ! "
                                   "video/x-raw,%s ! appsink name=out",
      in, elements, out);

  rig_play (rig);

  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  fail_unless (gst_video_info_from_caps (result, gst_sample_get_caps (sample)));
}

GST_START_TEST (sizes_are_negotiated_as_videoconvertscale_does)
{
  static const gchar *const ins[] = { "width=192,height=108",
    "width=72,height=58,pixel-aspect-ratio=16/11" };
  static const gchar *const outs[] = { "format=RGBA", "width=64", "height=50", "width=64,height=64",
    "width=61,pixel-aspect-ratio=1/1", "height=50,pixel-aspect-ratio=1/1", "pixel-aspect-ratio=1/1",
    "width=[1,40],height=[1,40]", "width=[1,40],height=[1,40],pixel-aspect-ratio=1/1",
    "width=[300,400],pixel-aspect-ratio=[1/2,2/1]" };

  for (guint i = 0; i < G_N_ELEMENTS (ins) * G_N_ELEMENTS (outs); i++) {
    GstVideoInfo ours, stock;

    negotiate ("clupload ! clconvert ! cldownload", ins[i % 2], outs[i / 2], &ours);
    negotiate ("videoconvertscale", ins[i % 2], outs[i / 2], &stock);
    fail_unless (ours.width == stock.width && ours.height == stock.height &&
            ours.par_n == stock.par_n && ours.par_d == stock.par_d,
        "%s to %s: %dx%d %d/%d, not %dx%d %d/%d", ins[i % 2], outs[i / 2], ours.width, ours.height,
        ours.par_n, ours.par_d, stock.width, stock.height, stock.par_n, stock.par_d);
  }
}
GST_END_TEST

GST_START_TEST (equal_caps_launch_nothing)
{
  GstVideoInfo info = video_info ("YUY2", 34, 8, NULL);
  g_autoptr (Rig) rig = rig_new ("clconvert ! clcrop ! clbalance ! cllut ! clflip");

  rig_check_filter (rig, &info, unchanged, 0);
  fail_unless_equals_int (rig_count (rig, "launches"), 0);
}
GST_END_TEST

static Suite *
convert_suite (void)
{
  Suite *suite = suite_create ("convert");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, every_format_converts_to_and_from_rgba);
  tcase_add_test (tcase, rows_of_any_length_have_no_seams);
  tcase_add_test (tcase, conversions_within_yuv_keep_what_they_can);
  tcase_add_test (tcase, the_ends_of_each_range_land_where_the_standards_say);
  tcase_add_test (tcase, a_free_format_loses_least_and_is_stated);
  tcase_add_test (tcase, sizes_are_negotiated_as_videoconvertscale_does);
  tcase_add_test (tcase, equal_caps_launch_nothing);
  tcase_add_test (tcase, a_source_that_is_left_free_takes_a_common_format);
  return suite;
}

GST_CHECK_MAIN (convert)
