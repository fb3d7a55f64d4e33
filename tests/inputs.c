/* A user's code with several inputs, and with none. */
#include "support/rig.h"

#define PAD(name, number) " appsrc name=" name " format=time ! clupload ! it.sink_" number
#define MULTI(properties) "clmultifilter name=it " properties " ! cldownload ! appsink name=out"
#define FRAME(n) gst_util_uint64_scale (n, GST_SECOND, 30)

static void
end (Rig *rig, const gchar *source)
{
  gst_app_src_end_of_stream (GST_APP_SRC (rig_element (rig, source)));
}

static void
push_gray (Rig *rig, const gchar *source, guint level, GstClockTime pts, GstClockTime duration)
{
  GstVideoInfo info = video_info ("RGBA", 4, 4, NULL);
  g_autoptr (GstBuffer) frame =
      flat_frame (&info, (Color){ level / 255., level / 255., level / 255., 1 });

  rig_push_to (rig, source, &info, frame, pts, duration);
}

static guint
pull_code (Rig *rig, guint component, GstClockTime pts)
{
  GstVideoInfo info = video_info ("RGBA", 4, 4, NULL);
  g_autoptr (GstBuffer) output = rig_pull (rig);

  if (GST_CLOCK_TIME_IS_VALID (pts))
    fail_unless_equals_uint64 (GST_BUFFER_PTS (output), pts);
  return code_at (&info, output, component, 3, 3);
}

/* The pads are requested out of order, and the mask is stretched from half the size. */
static void
check_matte (const gchar *properties, gboolean smooth)
{
  GstVideoInfo infos[] = { video_info ("RGBx", 12, 8, NULL), video_info ("NV12", 12, 8, NULL),
    video_info ("GRAY8", 6, 4, NULL) };
  g_autoptr (Rig) rig =
      rig_parse (MULTI ("%s") PAD ("c", "10") PAD ("a", "0") PAD ("b", "2"), properties);
  Picture *pictures[3];

  rig_play (rig);
  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) input = noise_frame (&infos[i], i);

    pictures[i] = picture_read (&infos[i], input, CHROMA_SITED);
    rig_push_to (rig, (gchar[]){ (gchar) ('a' + i), 0 }, &infos[i], input, 0, FRAME (1));
  }
  FOR_EACH_PIXEL (pictures[0], x, y) {
    Color mask = smooth ? picture_sample (pictures[2], (x + 0.5) / 2, (y + 0.5) / 2)
                        : PIXEL (pictures[2], x / 2, y / 2);

    PIXEL (pictures[0], x, y) =
        color_mix (PIXEL (pictures[0], x, y), PIXEL (pictures[1], x, y), mask.r);
  }

  g_autoptr (GstBuffer) expected = picture_write (pictures[0], &infos[0], CHROMA_REPEAT);
  g_autoptr (GstBuffer) output = rig_pull (rig);
  assert_frames_close (&infos[0], output, expected, 1);
  for (guint i = 0; i < 3; i++)
    g_free (pictures[i]);
}

GST_START_TEST (inputs_may_differ_in_size_and_format)
{
  g_autofree gchar *kernel = g_strdup_printf ("location=%s", example ("matte.cl"));

  check_matte (kernel, FALSE);
  check_matte ("pixel=\"c = mix(input(0), input(1), input(2).x)\"", TRUE);
  check_matte (
      "pixel=\"int n = size.x / 12; c = mix(c + previous(0, 0), input(n), input(n + 1).x)\"", TRUE);
}
GST_END_TEST

GST_START_TEST (the_first_pad_leads_and_the_others_hold)
{
  g_autoptr (Rig) rig = rig_parse (MULTI ("pixel=\"c.yz = (float2) (input(1).x, input(2).x)\"")
          PAD ("lead", "0") PAD ("slow", "1") PAD ("fast", "2"));
  GstVideoInfo info = video_info ("RGBA", 4, 4, NULL);

  rig_play (rig);
  for (guint i = 0; i < 100; i++) {
    if (i < 40)
      push_gray (rig, "lead", i, FRAME (i), FRAME (1));
    if (i < 3)
      push_gray (rig, "slow", i, FRAME (10 * (guint64) i), GST_CLOCK_TIME_NONE);
    push_gray (rig, "fast", i, FRAME (i) / 2, FRAME (1) / 2);
  }
  end (rig, "lead");
  end (rig, "slow");
  for (guint i = 0; i < 40; i++) {
    g_autoptr (GstBuffer) output = rig_pull (rig);

    fail_unless_equals_uint64 (GST_BUFFER_PTS (output), FRAME (i));
    fail_unless_equals_int (code_at (&info, output, 0, 0, 0), i);
    fail_unless_equals_int (code_at (&info, output, 1, 0, 0), MIN (i / 10, 2));
    fail_unless_equals_int (code_at (&info, output, 2, 0, 0), i + i);
  }
  rig_finish (rig);
}
GST_END_TEST

GST_START_TEST (a_live_filter_does_not_wait_for_a_silent_pad)
{
  g_autoptr (Rig) rig = rig_parse (
      MULTI ("pixel=\"c.x = 0.2 + input(1).x\"") " clsrc is-live=true ! "
                                                 "video/x-raw(memory:CLMemory),width=4,height=4 ! "
                                                 "it.sink_0"
                                                 " appsrc name=late is-live=true min-latency=0 "
                                                 "max-latency=1000000000 format=time ! clupload ! "
                                                 "it.sink_1");

  rig_play (rig);
  for (guint i = 0; i < 3; i++)
    fail_unless_equals_int (pull_code (rig, 0, GST_CLOCK_TIME_NONE), 51);
  push_gray (rig, "late", 100, 0, GST_CLOCK_TIME_NONE);
  for (guint i = 0; pull_code (rig, 0, GST_CLOCK_TIME_NONE) != 151; i++)
    fail_unless (i < 3000);
}
GST_END_TEST

GST_START_TEST (code_that_needs_more_pads_says_so)
{
  g_autoptr (Rig) rig = rig_parse (MULTI ("location=%s") PAD ("a", "0"), example ("matte.cl"));

  rig_play (rig);
  push_gray (rig, "a", 0, 0, FRAME (1));
  rig_expect_message (rig, GST_MESSAGE_ERROR, "it", "\"front\"", "1 input", NULL);
}
GST_END_TEST

GST_START_TEST (a_source_counts_frames_and_seeks_through_a_filter)
{
  g_autoptr (Rig) rig = rig_parse ("clsrc pixel=\"c.xy = (float2) (index, time * 60) / 255\" ! "
                                   "video/x-raw(memory:CLMemory),width=4,height=4 ! " MULTI (
                                       "pixel=\"next_state.x++; c.xz = (float2) (c.x + c.y, "
                                       "next_state.x / 255)\"") " max-buffers=1");

  rig_play (rig);
  for (guint i = 0; i < 4; i++)
    fail_unless_equals_int (pull_code (rig, 0, FRAME (i)), i + i + i);
  fail_unless (gst_element_seek (rig->pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
      GST_SEEK_TYPE_SET, FRAME (50), GST_SEEK_TYPE_SET, FRAME (53)));
  fail_unless_equals_int (pull_code (rig, 2, FRAME (50)), 1);
  fail_unless_equals_int (pull_code (rig, 0, FRAME (51)), 153);
  fail_unless_equals_int (pull_code (rig, 3, FRAME (52)), 255);
  rig_finish (rig);
}
GST_END_TEST

GST_START_TEST (a_live_source_has_a_frame_of_latency)
{
  g_autoptr (Rig) rig = rig_parse (
      "clsrc name=it is-live=true ! cldownload ! video/x-raw,framerate=50/1 ! appsink name=out");
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime latency;
  gboolean live;

  fail_unless_equals_int (
      gst_element_set_state (rig->pipeline, GST_STATE_PAUSED), GST_STATE_CHANGE_NO_PREROLL);
  rig_play (rig);
  gst_buffer_unref (rig_pull (rig));
  fail_unless (gst_element_query (rig_element (rig, "it"), query));
  gst_query_parse_latency (query, &live, &latency, NULL);
  fail_unless (live && latency == GST_SECOND / 50);
}
GST_END_TEST

static GstPadProbeReturn
note_gap (GstPad *pad, GstPadProbeInfo *info, gpointer seen)
{
  GstClockTime timestamp, duration;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP) {
    g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);

    gst_event_parse_gap (info->data, &timestamp, &duration);
    g_string_append_printf (seen, "%s%d+%d ", segment ? "" : "early ",
        (gint) (timestamp / GST_MSECOND), (gint) (duration / GST_MSECOND));
  }
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (the_first_pads_gaps_pass)
{
  g_autoptr (GString) seen = g_string_new (NULL);
  g_autoptr (Rig) rig =
      rig_parse ("clsrc num-buffers=4 pixel=\"c.xyz = index == 2 && pos.x < 32\" ! "
                 "video/x-raw(memory:CLMemory),framerate=10/1 "
                 "! clmotion gate=true hold=0 ! " MULTI ("") " clsrc ! it.sink_1");

  gst_pad_add_probe (
      GST_BASE_SINK_PAD (rig->out), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_gap, seen, NULL);
  rig_play (rig);
  gst_buffer_unref (rig_pull (rig));
  rig_finish (rig);
  fail_unless_equals_string (seen->str, "0+100 100+100 300+100 ");
}
GST_END_TEST

static void
seek (Rig *rig, gdouble rate, GstSeekFlags flags, guint first, gint end)
{
  fail_unless (gst_element_seek (rig->pipeline, rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
      FRAME (first), GST_SEEK_TYPE_SET, end < 0 ? GST_CLOCK_TIME_NONE : FRAME (end)));
}

#define COUNTER \
  "clsrc pixel=\"c.x = index / 255.0\" ! video/x-raw(memory:CLMemory),width=4,height=4"

GST_START_TEST (running_time_goes_on_rising_in_a_segment_loop)
{
  g_autoptr (Rig) rig =
      rig_parse (COUNTER " ! " MULTI ("pixel=\"c.x = input(1).x\"") " " COUNTER " ! it.sink_1");
  GstVideoInfo info = video_info ("RGBA", 4, 4, NULL);

  gst_element_set_state (rig->pipeline, GST_STATE_PAUSED);
  gst_element_get_state (rig->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  seek (rig, 1, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT, 30, 36);
  rig_play (rig);
  for (guint round = 1; round < 3; round++) {
    gst_message_unref (gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (rig->pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_SEGMENT_DONE));
    seek (rig, 1, round < 2 ? GST_SEEK_FLAG_SEGMENT : GST_SEEK_FLAG_NONE, 30, 36);
  }
  for (guint i = 0; i < 18; i++) {
    g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
    GstBuffer *frame = gst_sample_get_buffer (sample);

    fail_unless_equals_uint64 (gst_segment_to_running_time (gst_sample_get_segment (sample),
                                   GST_FORMAT_TIME, GST_BUFFER_PTS (frame)),
        FRAME (i));
    fail_unless_equals_int (code_at (&info, frame, 0, 0, 0), 30 + i % 6);
  }
}
GST_END_TEST

GST_START_TEST (a_source_plays_backwards)
{
  g_autoptr (Rig) rig = rig_parse (COUNTER " ! cldownload ! appsink name=out max-buffers=1");

  rig_play (rig);
  pull_code (rig, 0, 0);
  seek (rig, -1, GST_SEEK_FLAG_FLUSH, 10, 14);
  for (guint i = 13; i >= 10; i--)
    fail_unless_equals_int (pull_code (rig, 0, FRAME (i)), i);
  rig_finish (rig);

  /* With no end given, from where it is. */
  seek (rig, -1, GST_SEEK_FLAG_FLUSH, 8, -1);
  for (guint i = 9; i >= 8; i--)
    fail_unless_equals_int (pull_code (rig, 0, FRAME (i)), i);
  rig_finish (rig);
}
GST_END_TEST

static Suite *
inputs_suite (void)
{
  Suite *suite = suite_create ("inputs");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, inputs_may_differ_in_size_and_format);
  tcase_add_test (tcase, the_first_pad_leads_and_the_others_hold);
  tcase_add_test (tcase, a_live_filter_does_not_wait_for_a_silent_pad);
  tcase_add_test (tcase, code_that_needs_more_pads_says_so);
  tcase_add_test (tcase, a_source_counts_frames_and_seeks_through_a_filter);
  tcase_add_test (tcase, a_live_source_has_a_frame_of_latency);
  tcase_add_test (tcase, the_first_pads_gaps_pass);
  tcase_add_test (tcase, running_time_goes_on_rising_in_a_segment_loop);
  tcase_add_test (tcase, a_source_plays_backwards);
  return suite;
}

GST_CHECK_MAIN (inputs)
