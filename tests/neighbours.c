/* `pixel` code that reads with at(). A CPU keeps the pixels nearby unpacked, a band of rows and a
 * chunk of columns at a time, and computes the others where they are read. */
#include "support/rig.h"

/* Every offset up to 11 pixels occurs, and so both sides of each limit of what is nearby. The code
 * seems to reach two rows. */
#define SCATTER \
  "clfilter source=\"float4 tap (int x, int y) { return at (x % 23 - 11, y % 23 - 11); }\" " \
  "pixel=\"c = mix (at (-1, -2), tap (pos.x + pos.y, pos.x / 23 + 3 * pos.y), 0.5)\""

static Color
scattered (const Picture *input, gint x, gint y)
{
  return color_mix (picture_at (input, x - 1, y - 2),
      picture_at (input, x + (x + y) % 23 - 11, y + (x / 23 + 3 * y) % 23 - 11), 0.5);
}

GST_START_TEST (any_offset_is_right_in_any_layout_and_size)
{
  static const gchar *const formats[] = { "NV12", "YUY2", "RGB", "GRAY8", "BGRA" };
  static const gint sizes[][2] = { { 523, 71 }, { 256, 32 }, { 259, 3 }, { 2, 2 }, { 1, 1 } };
  g_autoptr (Rig) rig = rig_new ("%s", SCATTER);

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (guint s = 0; s < G_N_ELEMENTS (sizes); s++) {
      GstVideoInfo info = video_info (formats[f], sizes[s][0], sizes[s][1], NULL);

      rig_check_filter (rig, &info, scattered, 1);
    }
  }
}
GST_END_TEST

GST_START_TEST (the_rows_of_interlaced_chroma_have_their_neighbours)
{
  g_autoptr (Rig) rig = rig_new ("%s", SCATTER);
  GstVideoInfo info = video_info ("I420", 270, 68, "interlace-mode=interleaved");

  rig_check_filter (rig, &info, scattered, 1);
}
GST_END_TEST

static void
check_conversion (GstVideoInfo in, GstVideoInfo out)
{
  g_autoptr (Rig) rig = rig_new ("%s ! video/x-raw(memory:CLMemory),format=%s ! clconvert", SCATTER,
      GST_VIDEO_INFO_NAME (&in));
  g_autoptr (GstBuffer) input = noise_frame (&in, 1);
  g_autoptr (Picture) before = picture_read (&in, input, CHROMA_SITED);
  g_autoptr (Picture) after = picture_filter (before, scattered);

  picture_settle (after, &in);
  rig_ask_for (rig, &out);

  g_autoptr (GstBuffer) expected = picture_write (after, &out, CHROMA_SITED),
                        output = rig_process (rig, &in, input);
  fail_unless_equals_int (rig_count (rig, "launches"), 1);
  assert_frames_close (&out, output, expected, 1);
}

/* From here on the frames are small, so that no split pays. */
GST_START_TEST (chroma_is_interpolated_and_filtered_around_the_code)
{
  check_conversion (
      video_info ("NV12", 263, 7, "chroma-site=mpeg2"), video_info ("RGBA", 263, 7, NULL));
  check_conversion (
      video_info ("RGB", 263, 7, NULL), video_info ("I420", 263, 7, "chroma-site=cosited"));
}
GST_END_TEST

static Color
mirrored_and_inverted (const Picture *input, gint x, gint y)
{
  return inverted (input, input->width - 1 - x, y);
}

GST_START_TEST (the_neighbours_are_what_earlier_filters_made)
{
  static const gchar *const formats[] = { "RGBA", "NV12" };
  g_autoptr (Rig) rig = rig_new ("clflip video-direction=horiz ! " INVERT " ! %s", SCATTER);

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    GstVideoInfo info = video_info (formats[f], 262, 6, NULL);
    g_autoptr (GstBuffer) input = noise_frame (&info, 1);
    g_autoptr (Picture) before = picture_read (&info, input, CHROMA_REPEAT);
    g_autoptr (Picture) between = picture_filter (before, mirrored_and_inverted);

    picture_settle (between, &info);

    g_autoptr (Picture) after = picture_filter (between, scattered);
    g_autoptr (GstBuffer) expected = picture_write (after, &info, CHROMA_REPEAT),
                          output = rig_process (rig, &info, input);
    fail_unless_equals_int (rig_count (rig, "launches"), f + 1);
    assert_frames_close (&info, output, expected, 1);
  }
}
GST_END_TEST

static Color
mirrored_and_averaged (const Picture *input, gint x, gint y)
{
  gint from = input->width - 1 - x;

  return color_mix (picture_at (input, from + 1, y), picture_at (input, from, y + 1), 0.25);
}

/* The frame between has the input's 8 bits, and loses nothing by that. */
GST_START_TEST (a_cpu_mirrors_a_large_frame_in_a_pass_of_its_own)
{
  static const gchar *const formats[] = { "RGBA", "GRAY8" };

  g_setenv ("GST_CL_DEVICE_KIND", "cpu", TRUE);
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    GstVideoInfo info = video_info (formats[f], 1280, 720, NULL);
    g_autoptr (Rig) rig = rig_new ("clflip video-direction=horiz ! "
                                   "clfilter pixel=\"c = 0.75f * at (-1, 0) + 0.25f * at (0, 1)\"");

    rig_check_filter (rig, &info, mirrored_and_averaged, 1);
    fail_unless_equals_int (rig_count (rig, "launches"), 2);
  }
}
GST_END_TEST

static Suite *
neighbours_suite (void)
{
  Suite *suite = suite_create ("neighbours");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, any_offset_is_right_in_any_layout_and_size);
  tcase_add_test (tcase, the_rows_of_interlaced_chroma_have_their_neighbours);
  tcase_add_test (tcase, chroma_is_interpolated_and_filtered_around_the_code);
  tcase_add_test (tcase, the_neighbours_are_what_earlier_filters_made);
  tcase_add_test (tcase, a_cpu_mirrors_a_large_frame_in_a_pass_of_its_own);
  return suite;
}

GST_CHECK_MAIN (neighbours)
