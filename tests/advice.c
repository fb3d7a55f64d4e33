/* Common mistakes get a message that says what to change. */
#include "support/rig.h"

/* Expects frames, and one warning or none. */
static void
check_warning (
    const gchar *element, const gchar *format, const gchar *words, const gchar *more_words)
{
  GstVideoInfo info = video_info (format, 16, 8, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new ("%s name=it", element);

  for (guint i = 0; i < 2; i++)
    gst_buffer_unref (rig_process (rig, &info, input));
  if (words)
    rig_expect_message (rig, GST_MESSAGE_WARNING, "it", words, more_words, NULL);
}

GST_START_TEST (alpha_with_nowhere_to_go_is_a_warning)
{
  check_warning ("clfilter pixel=\"c.w = 0\"", "I420", "alpha", "format=RGBA");
  check_warning ("clfilter pixel=\"c.xw *= 0.5\"", "RGBx", "alpha", "RGBx");
  check_warning ("clfilter pixel=\"c.w = 0\" format=RGBA", "I420", NULL, NULL);
  check_warning ("clfilter pixel=\"c.x = c.w == 1; c.w = 1.0f\"", "I420", NULL, NULL);
}
GST_END_TEST

GST_START_TEST (an_empty_pixel_file_is_a_warning)
{
  static const gchar *const texts[] = { "", "\xEF\xBB\xBF\r\n// c = 0\r\n" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autofree gchar *element =
        g_strconcat ("clfilter pixel-location=", scratch_file ("a.pixel", texts[i]), NULL);

    check_warning (element, "RGBA", "no statements", NULL);
  }
}
GST_END_TEST

GST_START_TEST (the_compilers_warnings_come_with_their_lines_even_from_the_cache)
{
  g_setenv ("GST_CL_CACHE_DIR", scratch_folder (), TRUE);
  for (guint i = 0; i < 2; i++) {
    check_warning ("clfilter pixel=\"c.w = 1;\nc.xyz = (1, 0, 0)\"", "RGBA", "warning", "pixel:2:");
    check_warning ("clfilter source=\"kernel void k (write_only image2d_t dst) {" HERE
                   "\n\nwrite_imagef (dst, p, (1, 0)); }\"",
        "RGBA", "warning", "source:3:");
  }
}
GST_END_TEST

GST_START_TEST (code_in_the_wrong_property_names_the_right_one)
{
  static const gchar *const cases[][3] = { { "location", "diffuse.pixel", "Set pixel-location" },
    { "pixel-location", "edges.cl", "Set location" },
    { "pixel", "diffuse.pixel", "Set pixel-location" }, { "source", "edges.cl", "Set location" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *element =
        g_strdup_printf ("clfilter name=it %s=%s", cases[i][0], example (cases[i][1]));

    EXPECT_REFUSAL (element, cases[i][2]);
  }
  EXPECT_REFUSAL ("clfilter name=it location=\"c.x = 0\"", "set pixel to it");
  EXPECT_REFUSAL ("clfilter name=it source=\"if (uv.x > 0.5) { c.x = 0; }\"", "Set pixel to it");
}
GST_END_TEST

static void
check_mismatch (const gchar *format, const gchar *wanted, GstMessageType type, const gchar *element,
    const gchar *words, const gchar *remedy)
{
  GstVideoInfo info = video_info (format, 48, 8, "framerate=30/1");
  g_autoptr (GstBuffer) input = gst_buffer_new_allocate (NULL, info.size, NULL);
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clupload name=up ! clbalance ! cldownload "
                                   "name=down ! %s ! appsink name=out",
      wanted);

  rig_play (rig);
  rig_push (rig, &info, input);
  rig_expect_message (rig, type, element, words, remedy, NULL);
  rig_stop_and_forget (rig);
}

GST_START_TEST (caps_that_cannot_be_agreed_say_what_to_add)
{
  check_mismatch ("RGB8P", "video/x-raw", GST_MESSAGE_WARNING, "up", "RGB8P", "videoconvert");
  check_mismatch ("I420", "video/x-raw,format=RGBA", GST_MESSAGE_ERROR, "down", "format I420",
      "clconvert before down");
  check_mismatch (
      "I420", "video/x-raw,width=64", GST_MESSAGE_ERROR, "down", "width 48", "clconvert");
  check_mismatch (
      "I420", "video/x-raw,framerate=25/1", GST_MESSAGE_ERROR, "down", "25/1", "videorate");
}
GST_END_TEST

GST_START_TEST (a_misspelt_element_in_a_bin_is_an_error)
{
  GstVideoInfo info = video_info ("RGBA", 16, 8, NULL);
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clfilterbin chain=\"clbalance ! clfilter "
                                   "pixel=c.xyz=1-c.xyz\" ! appsink name=out");

  rig_play (rig);
  rig_check_filter (rig, &info, inverted, 0);
  EXPECT_REFUSAL ("clfilterbin name=it chain=\"clbalance ! clblurr\"", "no element", "clblurr");
  EXPECT_REFUSAL ("clfilterbin name=it filter=\"clbalance ! clblurr ! clflip\"", "no such element");
}
GST_END_TEST

GST_START_TEST (the_plugin_names_its_origin)
{
  g_autoptr (GstPlugin) plugin = gst_plugin_load_by_name ("opencl");

  fail_if (strstr (gst_plugin_get_origin (plugin), "Unknown"));
}
GST_END_TEST

static Suite *
advice_suite (void)
{
  Suite *suite = suite_create ("advice");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, alpha_with_nowhere_to_go_is_a_warning);
  tcase_add_test (tcase, an_empty_pixel_file_is_a_warning);
  tcase_add_test (tcase, the_compilers_warnings_come_with_their_lines_even_from_the_cache);
  tcase_add_test (tcase, code_in_the_wrong_property_names_the_right_one);
  tcase_add_test (tcase, caps_that_cannot_be_agreed_say_what_to_add);
  tcase_add_test (tcase, the_plugin_names_its_origin);
  tcase_add_test (tcase, a_misspelt_element_in_a_bin_is_an_error);
  return suite;
}

GST_CHECK_MAIN (advice)
