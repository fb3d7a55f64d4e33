/* clbalance beside the stock elements, and cllut with its file reader. */
#include "support/rig.h"

#include <gst/controller/controller.h>
#include <locale.h>
#include <math.h>

/* Swaps red and blue. */
#define SWAP_ROWS(end) \
  "0 0 0" end "0 0 1" end "0 1 0" end "0 1 1" end "1 0 0" end "1 0 1" end "1 1 0" end "1 1 1"

static void
check_balance (const gchar *properties, const gchar *stock, const gchar *format, guint tolerance)
{
  GstVideoInfo info = video_info (format, 64, 32, NULL), out;
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autofree gchar *theirs = g_strdup_printf ("%s %s", stock, properties);
  g_autoptr (GstBuffer) expected = run_stock (theirs, &info, input, &out);
  g_autoptr (Rig) rig = rig_new ("clbalance %s", properties);
  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);

  assert_frames_close (&info, output, expected, tolerance);
}

GST_START_TEST (balance_is_within_one_of_videobalance_and_gamma)
{
  check_balance ("brightness=0.1 contrast=1.3 hue=0.2 saturation=1.4", "videobalance", "I420", 1);
  check_balance ("brightness=-0.3 contrast=0.4 hue=-0.9 saturation=0.3", "videobalance", "I420", 1);
  check_balance ("gamma=2.2", "gamma", "I420", 1);
  check_balance ("gamma=0.01", "gamma", "I420", 1);
  check_balance ("gamma=10", "gamma", "I420", 1);
}
GST_END_TEST

/* A CPU takes a wide row in runs that overlap, and the last pixel of an odd one by itself. */
GST_START_TEST (balance_reaches_every_sample_of_a_wide_odd_frame)
{
  static const gchar *const formats[] = { "I420", "NV12", "Y42B", "YUY2" };
  GstVideoInfo info = video_info (formats[__i__], 263, 5, NULL), out;
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (GstBuffer) expected = run_stock ("gamma gamma=2.2", &info, input, &out);
  g_autoptr (Rig) rig = rig_new ("clbalance gamma=2.2");
  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);

  assert_frames_close (&info, output, expected, 1);
}
GST_END_TEST

static gdouble brightness;

/* videobalance truncates its way through 8-bit YUV, so for RGB the reference is its formula. */
static Color
brightened_grey (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);
  gdouble grey = 0.299 * c.r + 0.587 * c.g + 0.114 * c.b + brightness * 255 / 219;

  return (Color){ grey, grey, grey, c.a };
}

GST_START_TEST (a_controller_animates_a_number_with_no_build)
{
  GstVideoInfo info = video_info ("RGBA", 32, 8, NULL);
  g_autoptr (Rig) rig = rig_new ("clbalance name=it saturation=0");
  GstObject *balance = GST_OBJECT (rig_element (rig, "it"));
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();
  guint builds = 0;

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 0, -0.2);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp), GST_SECOND / 3, 0.3);
  gst_object_add_control_binding (
      balance, gst_direct_control_binding_new_absolute (balance, "brightness", ramp));
  for (guint i = 0; i < 10; i++) {
    brightness = -0.2 + 0.05 * i;
    rig_check_filter (rig, &info, brightened_grey, 1);
    if (i == 0)
      builds = rig_count (rig, "builds");
  }
  fail_unless_equals_int (rig_count (rig, "builds"), builds);
}
GST_END_TEST

static gdouble strength = 1;

static Color
swapped (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return color_mix (c, (Color){ c.b, c.g, c.r, c.a }, strength);
}

/* Tetrahedral interpolation of a cube that is white only at its far corner. */
static Color
least_component (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);
  gdouble least = MIN (c.r, MIN (c.g, c.b));

  return (Color){ least, least, least, c.a };
}

static Color
folded (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ 1 - fabs (2 * c.r - 1), c.g / 2, MAX (2 * c.b - 1, 0), c.a };
}

static Color
shaped_and_swapped (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ (c.b + 1) / 4, (c.g + 1) / 4, (c.r + 1) / 4, c.a };
}

static void
check_cube (Rig *rig, const gchar *text, PixelFunc reference)
{
  GstVideoInfo info = video_info ("RGBA", 64, 16, NULL);

  rig_set (rig, "it", "location", scratch_file ("a.cube", text));
  rig_check_filter (rig, &info, reference, 1);
}

GST_START_TEST (tables_of_each_kind_are_swapped_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("cllut name=it");

  check_cube (rig, "LUT_3D_SIZE 2\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n1 1 1\n",
      least_component);
  check_cube (rig,
      "LUT_1D_SIZE 3\nDOMAIN_MIN 0 0 .5\nDOMAIN_MAX 1 2 1\n0 0 0\n# here\n1 .5 .5\n0 1 1\n",
      folded);
  check_cube (rig,
      "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE -1 1\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 4\n"
      "0 0 0\n2 2 2\n" SWAP_ROWS ("\n"),
      shaped_and_swapped);
  strength = 0.3;
  rig_set (rig, "it", "strength", "0.3");
  check_cube (rig, "LUT_3D_SIZE 2\n" SWAP_ROWS ("\n"), swapped);

  /* A broken file leaves the last table running. */
  check_cube (rig, "LUT_3D_SIZE 2\n", swapped);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "0 of 8 rows", NULL);
}
GST_END_TEST

GST_START_TEST (files_load_however_they_were_saved)
{
  g_autoptr (Rig) rig = rig_new ("cllut name=it");

  strength = 1;
  /* Where it is installed, this locale writes a comma for the point. */
  setlocale (LC_ALL, "de_DE.UTF-8");
  check_cube (rig,
      "\xEF\xBB\xBFTITLE \"# 1\"\r\n\r\nLUT_3D_SIZE 2\r\n" SWAP_ROWS ("\r\n") "\r\n\r\n", swapped);
  check_cube (rig,
      "title caf\xE9 look\rlut_3d_size\t2 \r\tDomain_Max 1.0 1e0 +1.\r" SWAP_ROWS ("\t# row\r "),
      swapped);
}
GST_END_TEST

GST_START_TEST (a_broken_file_is_refused_with_its_line)
{
  static const gchar *const files[][3] = {
    { "", "line 1", "without LUT_1D_SIZE" },
    { "# big\nLUT_3D_SIZE 257\n", "line 2", "256" },
    { "LUT_1D_SIZE 65537\n", "line 1", "65536" },
    { "0 0 0\n", "line 1", "before" },
    { "LUT_1D_SIZE 2\r\n0 0 0\r\n1 1\r\n", "line 3", "2 numbers" },
    { "LUT_1D_SIZE 2\n0 0 0\n0,5 0,5 0,5\n", "line 3", "point" },
    { "LUT_1D_SIZE 2\n0 0 0\n1 nan 1\n", "line 3", "nan" },
    { "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1\n", "line 4", "more rows" },
    { "LUT_1D_SIZE 2\n0 0 0\nLUT_3D_SIZE 2\n", "line 3", "once" },
    { "LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n0 0 0\n1 1 1\n", "line 2", "above" },
    { "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 1 1\n", "line 2", "above" },
    { "LUT_4D_SIZE 2\n", "line 1", "LUT_4D_SIZE" },
  };
  /* Keeps the device open. */
  G_GNUC_UNUSED g_autoptr (Rig) holder = rig_new ("identity");

  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autofree gchar *element =
        g_strdup_printf ("cllut name=it location=%s", scratch_file ("b.cube", files[i][0]));

    EXPECT_REFUSAL (element, "b.cube", files[i][1], files[i][2]);
  }
}
GST_END_TEST

static Color
squeezed (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ (64 + 876 * c.b) / 1023, (64 + 876 * c.g) / 1023, (64 + 876 * c.r) / 1023, c.a };
}

static Color
stretched (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ (1023 * c.b - 64) / 876, (1023 * c.g - 64) / 876, (1023 * c.r - 64) / 876, c.a };
}

GST_START_TEST (a_table_for_video_range_is_honoured)
{
  g_autoptr (Rig) rig = rig_new ("cllut name=it");

  strength = 1;
  check_cube (rig, "LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE\n" SWAP_ROWS ("\n"), squeezed);
  check_cube (rig,
      "lut_out_video_range \r\nLUT_1D_SIZE 2\nLUT_3D_SIZE 2\n0 0 0\n1 1 1\n" SWAP_ROWS ("\n"),
      stretched);
  check_cube (
      rig, "LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\nLUT_3D_SIZE 2\n" SWAP_ROWS ("\n"), swapped);
}
GST_END_TEST

GST_START_TEST (another_kind_of_table_is_named)
{
  static const gchar *const files[][3] = { { "hald.PNG", "\x89PNG\r\n", "PNG picture" },
    { "look.3dl", "0 64 128 1023\n0 0 0\n", ".3dl table" } };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autofree gchar *element =
        g_strdup_printf ("cllut name=it location=%s", scratch_file (files[i][0], files[i][1]));

    EXPECT_REFUSAL (element, files[i][2], "only .cube");
  }
}
GST_END_TEST

static Suite *
color_suite (void)
{
  Suite *suite = suite_create ("color");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, balance_is_within_one_of_videobalance_and_gamma);
  tcase_add_loop_test (tcase, balance_reaches_every_sample_of_a_wide_odd_frame, 0, 4);
  tcase_add_test (tcase, a_controller_animates_a_number_with_no_build);
  tcase_add_test (tcase, tables_of_each_kind_are_swapped_while_playing);
  tcase_add_test (tcase, files_load_however_they_were_saved);
  tcase_add_test (tcase, a_broken_file_is_refused_with_its_line);
  tcase_add_test (tcase, a_table_for_video_range_is_honoured);
  tcase_add_test (tcase, another_kind_of_table_is_named);
  return suite;
}

GST_CHECK_MAIN (color)
