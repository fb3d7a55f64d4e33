/* A driver that does the least that OpenCL allows, as late as it allows, or fails. */
#include "support/rig.h"
#include "support/shim.h"

static GstBuffer *
first_frame (const gchar *pipeline)
{
  g_autoptr (Rig) rig = rig_parse ("%s", pipeline);

  rig_play (rig);

  /* A copy, which holds no context. */
  g_autoptr (GstBuffer) frame = rig_pull (rig);
  gpointer bytes;
  gsize size;
  gst_buffer_extract_dup (frame, 0, gst_buffer_get_size (frame), &bytes, &size);
  return gst_buffer_new_wrapped (bytes, size);
}

GST_START_TEST (every_element_works_without_images)
{
  g_autoptr (GPtrArray) pipelines = list_element_pipelines ();

  for (guint i = 0; i < pipelines->len; i++) {
    shim_hides_images = FALSE;
    g_autoptr (GstBuffer) expected = first_frame (pipelines->pdata[i]);

    shim_assert_all_released (pipelines->pdata[i]);
    shim_hides_images = TRUE;
    g_autoptr (GstBuffer) actual = first_frame (pipelines->pdata[i]);
    assert_same_bytes (actual, expected);
    shim_assert_all_released (pipelines->pdata[i]);
  }
  EXPECT_REFUSAL (COPY_KERNEL " name=it", "images");
}
GST_END_TEST

GST_START_TEST (a_kernel_gets_nv12_where_all_images_are_rgba)
{
  GstVideoInfo info = video_info ("NV12", 34, 18, NULL);

  shim_hides_narrow_images = TRUE;

  g_autoptr (Rig) rig = rig_new (COPY_KERNEL " ! " INVERT);
  rig_check_filter (rig, &info, inverted, 1);
}
GST_END_TEST

/* The queues are for kernels, uploads, downloads and pinning. */
GST_START_TEST (frames_are_right_whichever_queue_is_held_back)
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);

  g_unsetenv ("GST_CL_DEVICE_KIND");
  shim_hides_shared_memory = TRUE;
  shim_hold_us = 3000;
  for (shim_held_queue = 0; shim_held_queue < 4; shim_held_queue++) {
    g_autoptr (Rig) rig = rig_new (
        INVERT " ! " COPY_KERNEL " ! queue ! clcompositor sink_0::xpos=0 ! " INVERT " ! " INVERT);
    GstBuffer *inputs[20];

    for (guint i = 0; i < G_N_ELEMENTS (inputs); i++) {
      g_autoptr (Picture) picture = picture_new (32, 16);

      FOR_EACH_PIXEL (picture, x, y)
        PIXEL (picture, x, y) = (Color){ i / 20., x / 32., shim_held_queue / 4., 1 };
      inputs[i] = picture_write (picture, &info, CHROMA_REPEAT);
      GST_BUFFER_DURATION (inputs[i]) = GST_SECOND / 30;
      rig_push (rig, &info, inputs[i]);
    }
    gst_app_src_end_of_stream (rig->in);
    for (guint i = 0; i < G_N_ELEMENTS (inputs); i++) {
      g_autoptr (GstBuffer) input = inputs[i], expected = frame_filter (&info, input, inverted),
                            output = rig_pull (rig);

      assert_same_bytes (output, expected);
    }
  }
  fail_unless_equals_int (shim_mapped_arguments, 0);
}
GST_END_TEST

/* Polls are what a wait costs the host. A busy machine only makes them fewer. */
GST_START_TEST (waiting_for_a_slow_kernel_takes_few_polls)
{
  GstVideoInfo info = video_info ("RGBA", 8, 8, NULL);

  g_unsetenv ("GST_CL_DEVICE_KIND");
  shim_hides_shared_memory = TRUE;

  g_autoptr (Rig) rig = rig_new (INVERT);
  rig_check_filter (rig, &info, inverted, 0);
  shim_hold_us = 300000;
  shim_polls = 0;
  rig_check_filter (rig, &info, inverted, 0);
  fail_unless (shim_polls > 0 && shim_polls < 400, "%d polls", shim_polls);
}
GST_END_TEST

static void
check_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, guint *n_right)
{
  GstMapInfo map;

  /* Such a map has posted its error. */
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return;
  fail_unless (memcmp (map.data + map.size - 4, "\x00\xff\xff\xff", 4) == 0,
      "a wrong frame after %s failed", shim_failed_call);
  gst_buffer_unmap (buffer, &map);
  ++*n_right;
}

/* Returns how many errors our elements posted. With none, all frames must have been right. */
static guint
run_short_pipeline (const gchar *filters)
{
  g_autoptr (Rig) rig =
      rig_parse ("videotestsrc num-buffers=2 pattern=red ! "
                 "video/x-raw,format=RGBA,width=16,height=8 ! clupload ! " INVERT " ! %s"
                 " ! cldownload ! fakesink name=sink signal-handoffs=true",
          filters);
  GstBus *bus = GST_ELEMENT_BUS (rig->pipeline);
  guint n_right = 0, n_errors = 0;

  g_signal_connect (rig_element (rig, "sink"), "handoff", G_CALLBACK (check_frame), &n_right);
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (rig->pipeline), FALSE);
  gst_element_set_state (rig->pipeline, GST_STATE_PLAYING);

  GstMessage *message =
      gst_bus_timed_pop_filtered (bus, 120 * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  fail_unless (message != NULL, "a hang after %s failed", shim_failed_call);
  gst_element_set_state (rig->pipeline, GST_STATE_NULL);
  for (; message; message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR)) {
    g_autoptr (GError) error = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR &&
        g_str_has_prefix (GST_MESSAGE_SRC_NAME (message), "cl")) {
      gst_message_parse_error (message, &error, NULL);
      fail_unless (strstr (error->message, "Out of device memory") ||
              g_str_equal (shim_failed_call, "clGetDeviceInfo"),
          "%s", error->message);
      n_errors++;
    }
    gst_message_unref (message);
  }
  fail_unless (n_errors > 0 || n_right == 2, "frames were lost after %s failed", shim_failed_call);
  return n_errors;
}

/* With `held`, each run finds the context open and its programs built. */
static void
fail_each_call (const gchar *filters, gboolean held)
{
  gint nth = 0, n_fatal = 0;
  Rig *holder = held ? rig_new ("identity") : NULL;

  fail_unless_equals_int (run_short_pipeline (filters), 0);
  do {
    shim_failed_call = NULL;
    shim_calls_to_failure = ++nth;

    guint n_errors = run_short_pipeline (filters);
    fail_unless (n_errors <= 1, "%u errors after %s failed", n_errors, shim_failed_call);
    if (!held)
      shim_assert_all_released (shim_failed_call);
    shim_calls_to_failure = 0;
    n_fatal += (gint) n_errors;
    /* That ends a context's use. */
    if (held && g_strcmp0 (shim_failed_call, "clWaitForEvents") == 0) {
      rig_free (holder);
      holder = rig_new ("identity");
    }
    if (n_errors > 0)
      fail_unless_equals_int (run_short_pipeline (filters), 0);
  } while (shim_failed_call);
  fail_unless (n_fatal > 30, "%d of %d", n_fatal, nth);
  g_clear_pointer (&holder, rig_free);
  shim_assert_all_released (filters);
}

GST_START_TEST (any_call_may_fail)
{
  /* With a warm cache the calls are others than with none. */
  g_setenv (
      "GST_CL_CACHE_DIR", g_getenv ("GST_CL_DEVICE_KIND") ? scratch_folder () : "/dev/null", TRUE);
  fail_each_call (COPY_KERNEL, FALSE);
}
GST_END_TEST

GST_START_TEST (any_call_may_fail_among_passes_that_go_together)
{
  g_setenv ("GST_CL_DEVICE_KIND", "discrete", TRUE);
  fail_each_call ("clblur", TRUE);
}
GST_END_TEST

static Suite *
hostile_suite (void)
{
  Suite *suite = suite_create ("hostile");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, every_element_works_without_images);
  tcase_add_test (tcase, a_kernel_gets_nv12_where_all_images_are_rgba);
  tcase_add_test (tcase, frames_are_right_whichever_queue_is_held_back);
  tcase_add_test (tcase, waiting_for_a_slow_kernel_takes_few_polls);
  tcase_add_test (tcase, any_call_may_fail);
  tcase_add_test (tcase, any_call_may_fail_among_passes_that_go_together);
  return suite;
}

GST_CHECK_MAIN (hostile)
