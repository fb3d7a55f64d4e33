/* Changes and stops while playing. */
#include "support/rig.h"

GST_START_TEST (a_change_that_cannot_run_is_a_warning_and_the_old_setting_goes_on)
{
  static const struct {
    const gchar *middle, *more_caps, *property, *value, *words;
  } changes[] = {
    { "clcrop name=it left=2", NULL, "left", "64", "64" },
    { "clcrop name=it", NULL, "top", "48", "48" },
    { "clcrop name=it ! video/x-raw(memory:CLMemory),width=64", NULL, "left", "2", "do not take" },
    { "clflip name=it ! video/x-raw(memory:CLMemory),width=64", NULL, "method", "1",
        "do not take" },
    { "clflip name=it", "interlace-mode=interleaved", "method", "vertical-flip", "Interlaced" },
    { "clcrop name=it", "interlace-mode=interleaved", "top", "1", "interlaced" },
    { "clwarp name=it", NULL, "homography", "<0,0,0,0,0,0,0,0,0>", "homography" },
    { "cllut name=it", NULL, "location", "missing.cube", "missing.cube" },
    { "clmorph name=it operation=median radius=0", NULL, "radius", "16", "15" },
    { "clredact name=it", NULL, "regions", "<1,2,3>", "regions" },
    { "clfilter name=it", NULL, "pixel", "c = input (1)", "input" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    GstVideoInfo info = video_info ("RGBA", 64, 48, changes[i].more_caps);
    g_autoptr (GstBuffer) input = noise_frame (&info, i);
    g_autoptr (Rig) rig = rig_new ("%s", changes[i].middle);
    g_autoptr (GstBuffer) before = rig_process (rig, &info, input);

    rig_set (rig, "it", changes[i].property, changes[i].value);
    for (guint frame = 0; frame < 3; frame++) {
      g_autoptr (GstBuffer) after = rig_process (rig, &info, input);

      assert_same_bytes (after, before);
    }
    fail_unless (rig_has_complaint (rig), "%s", changes[i].middle);
    rig_expect_message (rig, GST_MESSAGE_WARNING, "it", changes[i].words, NULL);
  }
}
GST_END_TEST

static void
check_size (Rig *rig, gint in_width, gint width, gint height)
{
  GstVideoInfo info = video_info ("RGBA", in_width, 48, NULL), out;
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);

  gst_buffer_unref (rig_convert (rig, &info, input, &out));
  fail_unless (out.width == width && out.height == height, "%dx%d", out.width, out.height);
}

GST_START_TEST (a_refused_setting_holds_up_no_other_and_counts_once_it_can_run)
{
  g_autoptr (Rig) rig = rig_new ("clcrop name=it");

  check_size (rig, 64, 64, 48);
  g_object_set (rig_element (rig, "it"), "left", 64, "top", 8, NULL);
  check_size (rig, 64, 64, 40);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "64", NULL);
  check_size (rig, 100, 36, 40);
}
GST_END_TEST

GST_START_TEST (a_stop_does_not_wait_for_all_iterations)
{
  static const gchar *const codes[] = { "pixel=\"for (int i = 0; i < 40; i++) c = sin (c + i)\"",
    "source=\"kernel void k (global const uchar4 *src, global uchar4 *dst, int width) { "
    "int p = get_global_id (1) * width + get_global_id (0); float c = src[p].x; "
    "for (int i = 0; i < 160; i++) c = sin (c + i); dst[p] = (uchar) fabs (c * 99); }\"" };
  GstVideoInfo info = video_info ("RGBA", 512, 256, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);

  for (guint i = 0; i < G_N_ELEMENTS (codes); i++) {
    g_autoptr (Rig) rig = rig_new ("clfilter iterations=65536 %s", codes[i]);

    rig_push (rig, &info, input);
    while (rig_count (rig, "launches") < 3 && !rig_has_complaint (rig))
      g_usleep (1000);
    gst_element_set_state (rig->pipeline, GST_STATE_READY);
    fail_unless (rig_count (rig, "launches") < 16384, "%u launches", rig_count (rig, "launches"));
  }
}
GST_END_TEST

static Suite *
changes_suite (void)
{
  Suite *suite = suite_create ("changes");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_change_that_cannot_run_is_a_warning_and_the_old_setting_goes_on);
  tcase_add_test (tcase, a_refused_setting_holds_up_no_other_and_counts_once_it_can_run);
  tcase_add_test (tcase, a_stop_does_not_wait_for_all_iterations);
  return suite;
}

GST_CHECK_MAIN (changes)
