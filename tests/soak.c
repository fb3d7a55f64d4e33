/* Streams whose branches, positions and caps keep changing. `./run soak` makes the last test long,
 * through SOAK_FRAMES or SOAK_SECONDS. */
#include "support/rig.h"
#include "support/shim.h"

#define MIRROR "clflip video-direction=horiz"
#define FRAMES_PER_CAPS 500

static guint8
shade_of (guint64 number)
{
  return number * 7 % 251;
}

/* Every pixel of the last row has the frame's shade. */
static void
check_shade (GstSample *sample, guint8 shade)
{
  GstVideoInfo info;
  GstVideoFrame frame;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) &&
      gst_video_frame_map (&frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ));
  for (gint x = 0; x < info.width; x++) {
    if (frame_code (&frame, 0, x, info.height - 1) != shade)
      fail ("frame %" G_GUINT64_FORMAT " is wrong", GST_BUFFER_OFFSET (frame.buffer));
  }
  gst_video_frame_unmap (&frame);
}

static Rig *
start_live (void)
{
  Rig *rig = rig_parse ("appsrc name=in is-live=true ! clupload name=up ! " INVERT
                        " ! tee name=tee allow-not-linked=true "
                        "! queue ! " MIRROR " ! cldownload ! appsink name=out");

  rig_play (rig);
  return rig;
}

static void
push_numbered (Rig *rig, guint64 number)
{
  static const gchar *const formats[] = { "RGBA", "GRAY8", "BGR" };
  guint64 era = number / FRAMES_PER_CAPS;

  if (number % FRAMES_PER_CAPS == 0) {
    GstVideoInfo info =
        video_info (formats[era % 3], 32 + (gint) (era % 7), 16 + (gint) (era % 5), NULL);
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);

    gst_app_src_set_caps (rig->in, caps);
  }

  GstBuffer *buffer = gst_buffer_new_allocate (NULL, 4096, NULL);
  gst_buffer_memset (buffer, 0, 255 - shade_of (number), 4096);
  GST_BUFFER_OFFSET (buffer) = number;
  GST_BUFFER_PTS (buffer) = number * GST_MSECOND;
  gst_app_src_push_buffer (rig->in, buffer);
}

/* Keeps some frames under way, so that branches come and go among them. */
static void
pass_frames (Rig *rig, guint64 *number, guint count)
{
  for (guint64 end = *number + count; *number < end; ++*number) {
    for (guint64 next = *number ? *number + 4 : 0; next <= *number + 4; next++)
      push_numbered (rig, next);

    g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
    if (GST_BUFFER_OFFSET (gst_sample_get_buffer (sample)) != *number)
      fail ("frame %" G_GUINT64_FORMAT " was lost", *number);
    check_shade (sample, shade_of (*number));
  }
}

static GstPadProbeReturn
announce (GstPad *pad, GstPadProbeInfo *info, gpointer done)
{
  g_async_queue_push (done, pad);
  return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn
cut_off (GstPad *pad, GstPadProbeInfo *info, gpointer done)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  gst_pad_unlink (pad, peer);
  return announce (pad, info, done);
}

/* Nothing may pass meanwhile. A pad that tee adds under new caps keeps the old ones, and one that
 * is linked under a buffer can push it ahead of its events. */
static GstPad *
link_to_tee (GstElement *tee, GstElement *branch)
{
  g_autoptr (GstPad) inlet = gst_element_get_static_pad (tee, "sink");
  g_autoptr (GstPad) sink = gst_element_get_static_pad (branch, "sink");

  GST_PAD_STREAM_LOCK (inlet);
  GstPad *pad = gst_element_request_pad_simple (tee, "src_%u");
  fail_unless_equals_int (gst_pad_link (pad, sink), GST_PAD_LINK_OK);
  GST_PAD_STREAM_UNLOCK (inlet);
  return pad;
}

/* Passes twice `count` frames, the first half with a further branch. */
static void
pass_with_branch (Rig *rig, guint64 *number, guint count)
{
  GstElement *branch = gst_parse_bin_from_description (
      "queue ! " INVERT " ! cldownload ! fakesink name=end async=false", TRUE, NULL);
  g_autoptr (GAsyncQueue) done = g_async_queue_new ();
  g_autoptr (GstElement) end = gst_bin_get_by_name (GST_BIN (branch), "end");

  gst_pad_add_probe (GST_BASE_SINK_PAD (end), GST_PAD_PROBE_TYPE_BUFFER, announce, done, NULL);
  gst_bin_add (GST_BIN (rig->pipeline), branch);
  fail_unless (gst_element_sync_state_with_parent (branch));

  g_autoptr (GstPad) pad = link_to_tee (rig_element (rig, "tee"), branch);
  pass_frames (rig, number, count);
  /* A branch that has carried no frame proves nothing, and leaves its program to be built later. */
  g_async_queue_pop (done);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_IDLE, cut_off, done, NULL);
  g_async_queue_pop (done);
  gst_element_release_request_pad (rig_element (rig, "tee"), pad);
  /* The pipeline may still be on its way to PLAYING, and would start the branch again. */
  gst_element_set_locked_state (branch, TRUE);
  gst_element_set_state (branch, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (rig->pipeline), branch);
  pass_frames (rig, number, count);
  rig_assert_no_complaint (rig);
}

GST_START_TEST (a_branch_comes_and_goes_300_times)
{
  g_autoptr (Rig) rig = start_live ();
  guint64 number = 0;
  Usage before = { 0 };

  for (guint i = 0; i < 500; i++) {
    pass_with_branch (rig, &number, 4);
    /* By now every format has had its programs built. */
    if (i == 199)
      before = usage ();
  }
  assert_flat_since (before, 1 << 20);
}
GST_END_TEST

/* It has no capsfilter, which can give a stream error when it is stopped under its first frame. */
static Rig *
start_seekable (void)
{
  Rig *rig = rig_parse ("clsrc pixel=\"c.xyz = index * 7 %% 251 / 255.0\" "
                        "! queue max-size-buffers=2 ! " MIRROR " ! cldownload ! appsink name=out "
                        "max-buffers=2 caps=video/x-raw,width=32,height=16,framerate=100/1");

  rig_play (rig);
  gst_element_get_state (rig->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  gst_sample_unref (rig_pull_from (rig, "out"));
  return rig;
}

static void
seek_and_check (Rig *rig, guint target)
{
  fail_unless (gst_element_seek_simple (
      rig->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (gint64) target * 10 * GST_MSECOND));

  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  check_shade (sample, shade_of (target));
  rig_assert_no_complaint (rig);
}

/* A seek or a stop that did not return would end the test at its time limit. */
GST_START_TEST (seeks_and_stops_return_while_kernels_take_20_ms)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);
  g_autoptr (Rig) rig = start_seekable ();

  shim_hold_us = 20000;
  for (guint i = 0; i < 200; i++) {
    g_usleep (g_rand_int_range (dice, 0, 10000));
    seek_and_check (rig, g_rand_int_range (dice, 0, 100000));
  }
  for (guint i = 0; i < 100; i++) {
    g_usleep (g_rand_int_range (dice, 0, 30000));
    fail_unless_equals_int (
        gst_element_set_state (rig->pipeline, GST_STATE_READY), GST_STATE_CHANGE_SUCCESS);
    rig_play (rig);
  }
}
GST_END_TEST

static void
report (guint64 frames, gdouble seconds)
{
  Usage now = usage ();
  g_autofree gchar *status = NULL;

  g_file_get_contents ("/proc/self/status", &status, NULL, NULL);
  g_print ("%5.0f s %9" G_GUINT64_FORMAT " frames: %7zd KiB of heap, %7" G_GUINT64_FORMAT
           " KiB resident, %d threads, %d descriptors\n",
      seconds, frames, now.heap >> 10, g_ascii_strtoull (strstr (status, "VmRSS:") + 6, NULL, 10),
      now.threads, now.descriptors);
}

GST_START_TEST (nothing_is_lost_or_wrong_and_nothing_grows)
{
  gdouble seconds =
      g_getenv ("SOAK_SECONDS") ? g_ascii_strtod (g_getenv ("SOAK_SECONDS"), NULL) : 0;
  gdouble frames =
      g_getenv ("SOAK_FRAMES") ? g_ascii_strtod (g_getenv ("SOAK_FRAMES"), NULL) : 10000;
  g_autoptr (Rig) live = start_live (), seekable = start_seekable ();
  g_autoptr (GTimer) timer = g_timer_new ();
  Usage before = { 0 };
  guint64 number = 0;

  for (gint tenths = 0; tenths < 10;) {
    pass_with_branch (live, &number, 100);
    seek_and_check (seekable, number % 100000);
    if ((seconds > 0 ? g_timer_elapsed (timer, NULL) / seconds : (gdouble) number / frames) * 10 >=
        tenths + 1) {
      report (number, g_timer_elapsed (timer, NULL));
      before = ++tenths == 3 ? usage () : before;
    }
  }
  assert_flat_since (before, 2 << 20);
}
GST_END_TEST

static Suite *
soak_suite (void)
{
  Suite *suite = suite_create ("soak");
  TCase *tcase = suite_add_case (suite);

  if (g_getenv ("SOAK_FRAMES") || g_getenv ("SOAK_SECONDS"))
    tcase_set_timeout (tcase, 0);
  tcase_add_test (tcase, a_branch_comes_and_goes_300_times);
  tcase_add_test (tcase, seeks_and_stops_return_while_kernels_take_20_ms);
  tcase_add_test (tcase, nothing_is_lost_or_wrong_and_nothing_grows);
  return suite;
}

GST_CHECK_MAIN (soak)
