/* How the plugin fits in with the rest of GStreamer, and shows what it does. */
#include "support/rig.h"

static void
set_filter (GstElement *bin, const gchar *chain)
{
  g_object_set (bin, "filter",
      chain ? gst_parse_bin_from_description_full (
                  chain, TRUE, NULL, GST_PARSE_FLAG_NO_SINGLE_ELEMENT_BINS, NULL)
            : NULL,
      NULL);
}

GST_START_TEST (a_filter_bin_takes_an_element_a_chain_or_nothing)
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clfilterbin name=up ! appsink name=out");
  static const struct {
    const gchar *filter;
    PixelFunc reference;
  } cases[] = { { INVERT, inverted }, { NULL, unchanged },
    { INVERT " ! " INVERT " ! " INVERT, inverted } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    set_filter (rig_element (rig, "up"), cases[i].filter);
    rig_play (rig);
    rig_check_filter (rig, &info, cases[i].reference, 1);
    fail_unless (rig_count (rig, "uploads") > 0);
    gst_element_set_state (rig->pipeline, GST_STATE_NULL);
  }
  set_filter (rig_element (rig, "up"), "videoflip");
  gst_element_set_state (rig->pipeline, GST_STATE_PLAYING);
  rig_expect_message (rig, GST_MESSAGE_ERROR, "up", "memory:CLMemory", NULL);
}
GST_END_TEST

GST_START_TEST (a_filter_bin_is_playbins_video_filter)
{
  const gchar *path = scratch_file ("black.mkv", "");
  g_autoptr (Rig) writer =
      rig_parse ("videotestsrc num-buffers=1 pattern=black ! video/x-raw,format=I420 ! matroskamux "
                 "! filesink location=%s",
          path);

  rig_play (writer);
  rig_finish (writer);
  g_autoptr (Rig) rig =
      rig_parse ("playbin flags=video+native-video uri=file://%s video-sink=appsink", path);
  GstElement *bin = gst_element_factory_make ("clfilterbin", NULL);
  g_autoptr (GstSample) sample = NULL;

  set_filter (bin, INVERT);
  g_object_set (rig->pipeline, "video-filter", bin, NULL);
  gst_element_set_state (rig->pipeline, GST_STATE_PAUSED);
  fail_unless_equals_int (gst_element_get_state (rig->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
      GST_STATE_CHANGE_SUCCESS);
  g_autoptr (GstElement) sink = NULL;
  g_object_get (rig->pipeline, "video-sink", &sink, NULL);
  sample = gst_app_sink_pull_preroll (GST_APP_SINK (sink));
  fail_unless (gst_buffer_memcmp (gst_sample_get_buffer (sample), 0, &(guint8){ 235 }, 1) == 0);
}
GST_END_TEST

GST_START_TEST (gl_frames_are_read_through_a_map)
{
  GstVideoInfo info = video_info ("NV12", 66, 18, NULL);

  /* EGL needs no display for this. */
  g_setenv ("GST_GL_WINDOW", "egl-device", FALSE);
  g_setenv ("GST_GL_PLATFORM", "egl", FALSE);

  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! glupload ! video/x-raw(memory:GLMemory) ! "
                                   "clupload ! " INVERT " ! cldownload ! appsink name=out");
  rig_play (rig);
  for (guint k = 0; k < 3; k++)
    rig_check_filter (rig, &info, inverted, 1);
}
GST_END_TEST

GST_START_TEST (a_trip_to_the_host_and_back_gets_one_warning)
{
  GstVideoInfo info = video_info ("RGBA", 8, 8, NULL);
  g_autoptr (Rig) rig =
      rig_new (INVERT " ! cldownload name=leaves ! videoflip video-direction=horiz ! queue ! "
                      "videoflip video-direction=horiz ! clupload name=returns");

  rig_check_filter (rig, &info, inverted, 0);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "returns", "between leaves and returns", NULL);
  rig_check_filter (rig, &info, inverted, 0);
}
GST_END_TEST

GST_START_TEST (the_device_monitor_lists_a_value_that_opens_the_device)
{
  g_autoptr (GstDeviceMonitor) monitor = gst_device_monitor_new ();

  gst_device_monitor_add_filter (monitor, "Filter/Video/OpenCL", NULL);

  GList *devices = gst_device_monitor_get_devices (monitor);
  fail_unless (devices != NULL);

  g_autoptr (GstElement) upload =
      gst_object_ref_sink (gst_device_create_element (devices->data, NULL));
  g_autofree gchar *name = gst_device_get_display_name (devices->data);
  g_autoptr (GstStructure) stats = NULL;
  fail_unless_equals_int (
      gst_element_set_state (upload, GST_STATE_PAUSED), GST_STATE_CHANGE_SUCCESS);
  g_object_get (upload, "stats", &stats, NULL);
  fail_unless_equals_string (gst_structure_get_string (stats, "device"), name);
  gst_element_set_state (upload, GST_STATE_NULL);
  g_list_free_full (devices, gst_object_unref);
}
GST_END_TEST

GST_START_TEST (the_tracer_names_passes_and_transfers_and_kernels_are_dumped)
{
  static const gchar *const lines[] = {
    "cl-transfer, element=\\(string\\)clupload0, direction=\\(string\\)upload, "
    "bytes=\\(guint64\\)307200, way=\\(string\\)(free|pinned)",
    "cl-pass, elements=\\(string\\)\"?a\\+b\"?, time=\\(guint64\\)[1-9]",
    "cl-pass, elements=\\(string\\)\"?c\\+d\"?, time",
    "cl-transfer, element=\\(string\\)cldownload0, direction=\\(string\\)download, "
    "bytes=\\(guint64\\)307200, way=\\(string\\)(free|pinned)"
  };
  g_autofree gchar *log = NULL, *kernel = NULL;

  g_setenv ("GST_TRACERS", "cl", TRUE);
  g_setenv ("GST_DEBUG", "GST_TRACER:7", TRUE);
  g_setenv ("GST_CL_DUMP_DIR", scratch_folder (), TRUE);
  fail_unless (g_spawn_command_line_sync (
      "gst-launch-1.0 -q videotestsrc num-buffers=1 ! video/x-raw,format=RGBA ! clupload "
      "! clwarp name=a angle=1 ! clbalance name=b hue=1 ! clwarp name=c angle=1 ! "
      "clbalance name=d hue=1 ! cldownload ! fakesink",
      NULL, &log, NULL, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (lines); i++)
    fail_unless (g_regex_match_simple (lines[i], log, 0, 0), "no %s", lines[i]);

  g_autoptr (GDir) folder = g_dir_open (scratch_folder (), 0, NULL);
  g_autofree gchar *path = g_build_filename (scratch_folder (), g_dir_read_name (folder), NULL);
  fail_unless (g_file_get_contents (path, &kernel, NULL, NULL) && strstr (kernel, "gst_cl_warp"));
}
GST_END_TEST

static Suite *
fitting_suite (void)
{
  Suite *suite = suite_create ("fitting");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_filter_bin_takes_an_element_a_chain_or_nothing);
  tcase_add_test (tcase, a_filter_bin_is_playbins_video_filter);
  tcase_add_test (tcase, gl_frames_are_read_through_a_map);
  tcase_add_test (tcase, a_trip_to_the_host_and_back_gets_one_warning);
  tcase_add_test (tcase, the_device_monitor_lists_a_value_that_opens_the_device);
  tcase_add_test (tcase, the_tracer_names_passes_and_transfers_and_kernels_are_dumped);
  return suite;
}

GST_CHECK_MAIN (fitting)
