/* Every format, size and colour space through `pixel` code. */
#include "support/rig.h"

/* One program serves both the exact check and the one on values. */
#define SCRAMBLE \
  "clfilter name=it uniforms=\"u,on=0\" " \
  "pixel=\"if (on > 0) c = (float4) (c.z * c.z, 1 - c.x, c.y / 2 + uv.x * uv.y, c.x + c.w / 2)\""

#define POINTER_KERNEL \
  "clfilter result-size=4 source=\"kernel void k (global const uchar *src, int src_stride, " \
  "global int *result) {}\""

static Color
scrambled (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);
  gdouble u = (x + 0.5) / input->width, v = (y + 0.5) / input->height;

  return (Color){ c.b * c.b, 1 - c.r, c.g / 2 + u * v, c.r + c.a / 2 };
}

static void
check_exact_and_right (Rig *rig, GstVideoInfo info)
{
  if (!video_info_is_sound (&info))
    return;
  rig_set (rig, "it", "uniforms", "u,on=0");
  rig_check_filter (rig, &info, unchanged, 0);
  rig_set (rig, "it", "uniforms", "u,on=1");
  rig_check_filter (rig, &info, scrambled, 1);
}

GST_START_TEST (every_format_is_exact_and_right_at_odd_sizes)
{
  static const gint sizes[][2] = { { 1, 1 }, { 3, 3 }, { 2, 5 }, { 10, 2 }, { 323, 11 },
    { 512, 6 } };
  g_autoptr (Rig) rig = rig_new (SCRAMBLE);

  for (const gchar *const *format = all_formats (); *format; format++) {
    if (!is_in_sweep (format - all_formats () + 1, 8))
      continue;

    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
      check_exact_and_right (rig, video_info (*format, sizes[i][0], sizes[i][1], NULL));
  }
}
GST_END_TEST

/* GStreamer's own list, so that a format of a newer version is missed by no sweep. */
static Color
rotated (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ c.a, c.r, c.g, c.b };
}

/* A CPU takes these four pixels at a time, and the rest of a row one by one. */
GST_START_TEST (pixel_code_knows_each_order_of_four_bytes)
{
  static const gchar *const formats[] = { "BGRA", "ARGB", "BGRx", "xRGB", "xBGR" };
  g_autoptr (Rig) rig = rig_new ("clfilter pixel=\"c = c.wxyz\"");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    GstVideoInfo info = video_info (formats[i], 139, 3, NULL);

    rig_check_filter (rig, &info, rotated, 0);
  }
}
GST_END_TEST

GST_START_TEST (every_format_goes_in_and_out_unchanged)
{
  g_autoptr (Rig) rig = rig_new ("clconvert");

  fail_unless (g_strv_length ((gchar **) all_formats ()) >= 104);
  for (const gchar *const *format = all_formats (); *format; format++) {
    GstVideoInfo info = video_info (*format, 26, 5, NULL);

    rig_check_filter (rig, &info, unchanged, 0);
  }
}
GST_END_TEST

/* The window starts inside a unit of each. */
GST_START_TEST (irregular_formats_can_be_cropped_mixed_and_given_to_kernels)
{
  static const gchar *const formats[] = { "v210", "Y41B", "NV12_10LE32", "RGB16", "P010_10BE",
    "Y410" };
  static const gchar *const middles[] = { "identity", "clcompositor", COPY_KERNEL, POINTER_KERNEL };

  for (guint i = 0; i < G_N_ELEMENTS (formats) * G_N_ELEMENTS (middles); i++) {
    const gchar *format = formats[i / G_N_ELEMENTS (middles)];
    GstVideoInfo whole = video_info (format, 48, 12, NULL), info = video_info (format, 28, 8, NULL);
    g_autoptr (Picture) picture = picture_new (48, 12), window = picture_new (28, 8);

    if (!is_in_sweep (i + i / G_N_ELEMENTS (middles), 4))
      continue;
    /* Chroma changes only down the picture, so that interpolating it across changes nothing. */
    FOR_EACH_PIXEL (picture, x, y)
      PIXEL (picture, x, y) =
          (Color){ 0.2 + x * 0.01, 0.3 + x * 0.01, 0.1 + x * 0.01 + (y >> 1) * 0.05, 1 };
    FOR_EACH_PIXEL (window, x, y)
      PIXEL (window, x, y) = PIXEL (picture, x + 8, y + 2);

    g_autoptr (GstBuffer) input = picture_write (picture, &whole, CHROMA_REPEAT);
    g_autoptr (GstBuffer) expected = picture_write (window, &info, CHROMA_REPEAT);
    g_autoptr (Rig) rig = rig_new ("%s", middles[i % G_N_ELEMENTS (middles)]);
    gst_buffer_add_video_meta_full (input, 0, GST_VIDEO_INFO_FORMAT (&whole), 48, 12,
        GST_VIDEO_INFO_N_PLANES (&whole), whole.offset, whole.stride);

    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (input);
    *crop = (GstVideoCropMeta){ crop->meta, 8, 2, 28, 8 };
    GST_BUFFER_DURATION (input) = GST_SECOND / 30;

    g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
    assert_frames_close (&info, output, expected, 0);
  }
}
GST_END_TEST

GST_START_TEST (a_width_that_gstreamer_has_no_room_for_is_refused)
{
  g_autoptr (Rig) rig = rig_new ("identity");
  GstVideoInfo info = video_info ("NV12_10LE32", 9, 2, NULL);
  g_autoptr (GstBuffer) input = gst_buffer_new_allocate (NULL, info.size, NULL);

  rig_push (rig, &info, input);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "up", "width of 9", "NV12_10LE32", NULL);
  rig_stop_and_forget (rig);
}
GST_END_TEST

/* Each field of six rows has two of chroma, and GStreamer's P010 has three in all. */
GST_START_TEST (a_height_that_leaves_a_field_no_room_is_refused)
{
  g_autoptr (Rig) rig = rig_new ("identity");
  GstVideoInfo info = video_info ("P010_10LE", 8, 6, "interlace-mode=interleaved");
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);

  rig_push (rig, &info, input);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "up", "height of 6", "P010_10LE", NULL);
  rig_stop_and_forget (rig);
}
GST_END_TEST

GST_START_TEST (in_a_mixed_stream_only_an_interlaced_frame_lacks_that_room)
{
  static const gchar *const ways[][3] = { { "NV12", "P010_10LE", "down" },
    { "AV12", "NV12", "up" } };

  for (guint i = 0; i < G_N_ELEMENTS (ways); i++) {
    g_autoptr (Rig) rig = rig_parse (
        "appsrc name=in format=time ! clupload name=up ! clconvert ! cldownload name=down ! "
        "video/x-raw,format=%s ! appsink name=out sync=false",
        ways[i][1]);
    GstVideoInfo info = video_info (ways[i][0], 8, 6, "interlace-mode=mixed");
    g_autoptr (GstBuffer) input = noise_frame (&info, 1), flagged = gst_buffer_copy (input);

    rig_play (rig);
    gst_buffer_unref (rig_process (rig, &info, input));
    GST_BUFFER_FLAG_SET (flagged, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    rig_push (rig, &info, flagged);
    rig_expect_message (rig, GST_MESSAGE_ERROR, ways[i][2], "height of 6", NULL);
    rig_stop_and_forget (rig);
  }
}
GST_END_TEST

GST_START_TEST (large_odd_frames_are_exact_to_the_last_chroma_sample)
{
  static const gchar *const formats[] = { "NV12", "I420", "RGB", "RGBA" };
  static const gint sizes[][2] = { { 321, 241 }, { 1848, 1173 }, { 16384, 3 }, { 3, 16384 } };
  g_autoptr (Rig) rig = rig_new (SCRAMBLE);

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
      GstVideoInfo info = video_info (formats[f], sizes[i][0], sizes[i][1], NULL);

      rig_check_filter (rig, &info, unchanged, 0);
    }
  }
}
GST_END_TEST

GST_START_TEST (range_and_matrix_come_from_the_caps)
{
  g_autoptr (Rig) rig = rig_new (SCRAMBLE);

  check_exact_and_right (rig, video_info ("NV12", 34, 18, "colorimetry=bt709"));
  /* Full-range BT.601, as in JPEG. */
  check_exact_and_right (rig, video_info ("NV12", 34, 18, "colorimetry=1:4:0:0"));
  check_exact_and_right (rig, video_info ("P010_10LE", 34, 18, "colorimetry=bt2020-10"));
  /* Limited-range RGB. */
  check_exact_and_right (rig, video_info ("RGBA", 34, 18, "colorimetry=2:1:7:1"));
}
GST_END_TEST

GST_START_TEST (interlaced_chroma_stays_in_its_field)
{
  g_autoptr (Rig) rig = rig_new (SCRAMBLE);
  GstVideoInfo ragged = video_info ("I420", 17, 6, "interlace-mode=interleaved");

  check_exact_and_right (rig, video_info ("I420", 34, 24, "interlace-mode=interleaved"));
  rig_set (rig, "it", "uniforms", "u,on=0");
  rig_check_filter (rig, &ragged, unchanged, 0);
}
GST_END_TEST

static Color
extremes (const Picture *input, gint x, gint y)
{
  return (Color){ 0, 1, 0, 1 };
}

GST_START_TEST (nan_is_stored_as_zero_and_infinity_is_clamped)
{
  g_autoptr (Rig) rig = rig_new ("clfilter uniforms=\"u,zero=0\" "
                                 "pixel=\"c = (float4) (zero / zero, 1 / zero, -1 / zero, 7)\"");
  GstVideoInfo info = video_info ("RGBA", 19, 3, NULL);

  rig_check_filter (rig, &info, extremes, 0);
}
GST_END_TEST

static Suite *
formats_suite (void)
{
  Suite *suite = suite_create ("formats");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, every_format_is_exact_and_right_at_odd_sizes);
  tcase_add_test (tcase, pixel_code_knows_each_order_of_four_bytes);
  tcase_add_test (tcase, large_odd_frames_are_exact_to_the_last_chroma_sample);
  tcase_add_test (tcase, range_and_matrix_come_from_the_caps);
  tcase_add_test (tcase, interlaced_chroma_stays_in_its_field);
  tcase_add_test (tcase, nan_is_stored_as_zero_and_infinity_is_clamped);
  tcase_add_test (tcase, every_format_goes_in_and_out_unchanged);
  tcase_add_test (tcase, irregular_formats_can_be_cropped_mixed_and_given_to_kernels);
  tcase_add_test (tcase, a_width_that_gstreamer_has_no_room_for_is_refused);
  tcase_add_test (tcase, a_height_that_leaves_a_field_no_room_is_refused);
  tcase_add_test (tcase, in_a_mixed_stream_only_an_interlaced_frame_lacks_that_room);
  return suite;
}

GST_CHECK_MAIN (formats)
