/* Starting, stopping, renegotiating and outliving pipelines. */
#include "support/rig.h"
#include "support/shim.h"

#include <gst/base/gstbasetransform.h>

static void
run_one_pipeline (void)
{
  g_autoptr (Rig) rig =
      rig_parse ("videotestsrc num-buffers=3 ! video/x-raw,format=RGBA,width=256,height=128 ! "
                 "clupload ! " INVERT " ! " COPY_KERNEL " ! cldownload ! fakesink");

  rig_play (rig);
  rig_finish (rig);
}

GST_START_TEST (two_hundred_pipelines_leak_nothing)
{
  /* This holds the context, so that what is measured is ours and not the driver's own start-up. */
  Rig *holder = rig_new ("identity");

  for (guint i = 0; i < 10; i++)
    run_one_pipeline ();

  Usage before = usage ();
  gint references = shim_references;
  for (guint i = 0; i < 200; i++)
    run_one_pipeline ();
  /* One leaked frame for each pipeline would be 25 MiB. */
  assert_flat_since (before, 2 << 20);
  /* The waiter may not have let go of its last event yet. */
  fail_unless (ABS (shim_references - references) <= 1);
  rig_free (holder);

  for (guint i = 0; i < 5; i++) {
    run_one_pipeline ();
    fail_unless_equals_int (shim_references, 0);
    fail_unless_equals_int (shim_mappings, 0);
  }
  fail_unless (usage ().threads <= before.threads + 3);
}
GST_END_TEST

GST_START_TEST (a_frame_outlives_its_pipeline)
{
  static const gchar *const ends[] = { INVERT, INVERT " ! " COPY_KERNEL, INVERT " ! cldownload" };
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (ends); i++) {
    g_autoptr (GstBuffer) input = noise_frame (&info, i);
    g_autoptr (GstBuffer) expected = frame_filter (&info, input, inverted);
    Rig *rig = rig_parse ("appsrc name=in ! clupload ! %s ! appsink name=out", ends[i]);

    rig_play (rig);
    g_autoptr (GstBuffer) kept = rig_process (rig, &info, input);
    rig_free (rig);
    assert_same_bytes (kept, expected);
  }
  fail_unless_equals_int (shim_references, 0);
}
GST_END_TEST

static void
check_restarts (const gchar *pipeline)
{
  Rig *rig = rig_parse ("%s", pipeline);
  g_autoptr (GstBuffer) first = NULL, unread = NULL;
  guint n_starts = is_exhaustive () ? 100 : 10;

  for (guint i = 0; i < n_starts; i++) {
    rig_play (rig);

    g_autoptr (GstBuffer) frame = rig_pull (rig);
    if (!first)
      first = gst_buffer_ref (frame);
    if (i + 1 < n_starts)
      assert_same_bytes (frame, first);
    else
      unread = gst_buffer_ref (frame);
    gst_element_set_state (rig->pipeline, i % 2 ? GST_STATE_READY : GST_STATE_NULL);
    /* In READY an appsink keeps what it had queued. */
    gst_element_set_state (GST_ELEMENT (rig->out), GST_STATE_NULL);
  }
  rig_free (rig);
  assert_same_bytes (unread, first);
}

/* The last frame of each is first read when its pipeline is gone. */
GST_START_TEST (every_element_restarts_with_the_same_first_frame_and_releases_everything)
{
  g_autoptr (GPtrArray) pipelines = list_element_pipelines ();

  g_ptr_array_add (pipelines,
      g_strdup ("videotestsrc pattern=colors ! clupload ! " COPY_KERNEL
                " ! appsink name=out max-buffers=1"));
  for (guint i = 0; i < pipelines->len; i++) {
    GST_INFO ("%s", (gchar *) pipelines->pdata[i]);
    check_restarts (pipelines->pdata[i]);
    shim_assert_all_released (pipelines->pdata[i]);
  }
}
GST_END_TEST

GST_START_TEST (no_element_leaks_over_many_pipelines)
{
  g_autoptr (GPtrArray) pipelines = list_element_pipelines ();
  G_GNUC_UNUSED g_autoptr (Rig) holder = rig_new ("identity");
  Usage before = { 0 };

  for (guint i = 0; i < 23 * pipelines->len; i++) {
    g_autoptr (Rig) rig = rig_parse ("%s", (gchar *) pipelines->pdata[i % pipelines->len]);

    rig_play (rig);
    g_autoptr (GstBuffer) frame = rig_pull (rig);
    fail_unless_equals_int (gst_buffer_extract (frame, 0, &(guint8){ 0 }, 1), 1);
    if (i == 3 * pipelines->len)
      before = usage ();
  }
  assert_flat_since (before, 1 << 20);
}
GST_END_TEST

/* A stop shuts an element's source pad first. Here a segment and a frame arrive just then. */
GST_START_TEST (a_stop_that_overtakes_a_segment_is_no_error)
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new (INVERT);
  g_autoptr (GstPad) source = gst_element_get_static_pad (GST_ELEMENT (rig->in), "src");
  g_autoptr (GstPad) outlet = gst_element_get_static_pad (rig_element (rig, "up"), "src");
  GstSegment segment;

  gst_buffer_unref (rig_process (rig, &info, input));
  fail_unless (gst_pad_set_active (outlet, FALSE));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (source, gst_event_new_segment (&segment));
  fail_unless_equals_int (gst_pad_push (source, gst_buffer_ref (input)), GST_FLOW_FLUSHING);
}
GST_END_TEST

GST_START_TEST (a_stop_that_overtakes_new_caps_is_no_warning)
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL), next = video_info ("RGBA", 16, 16, NULL);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&next);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new (INVERT);
  g_autoptr (GstPad) source = gst_element_get_static_pad (GST_ELEMENT (rig->in), "src");
  g_autoptr (GstPad) outlet = gst_element_get_static_pad (rig_element (rig, "up"), "src");

  gst_buffer_unref (rig_process (rig, &info, input));
  fail_unless (gst_pad_set_active (outlet, FALSE));
  gst_pad_push_event (source, gst_event_new_caps (caps));
  fail_if (gst_pad_peer_query (source, query));
  fail_unless_equals_int (gst_pad_push (source, noise_frame (&next, 2)), GST_FLOW_FLUSHING);
  rig_assert_no_complaint (rig);
}
GST_END_TEST

/* Upstream stops later, and GStreamer lets its queries through a pad that is shut. */
GST_START_TEST (a_stopped_element_offers_no_pool)
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new (INVERT);
  GstElement *upload = rig_element (rig, "up");

  gst_buffer_unref (rig_process (rig, &info, input));
  gst_element_get_state (rig->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  gst_element_set_state (upload, GST_STATE_READY);
  fail_if (gst_pad_query (GST_BASE_TRANSFORM_SINK_PAD (upload), query));
}
GST_END_TEST

GST_START_TEST (caps_that_downstream_refuses_are_still_a_warning)
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (GstCaps) other = gst_caps_from_string ("video/x-raw,format=GRAY8");
  g_autoptr (Rig) rig =
      rig_parse ("appsrc name=in ! clupload ! cldownload name=it ! appsink name=out");

  rig_play (rig);
  gst_buffer_unref (rig_process (rig, &info, input));
  gst_app_sink_set_caps (rig->out, other);
  gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (rig_element (rig, "it")));
  fail_if (gst_base_transform_reconfigure (GST_BASE_TRANSFORM (rig_element (rig, "it"))));
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "not negotiated", NULL);
}
GST_END_TEST

static Color
swapped (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ c.g, c.b, c.r, c.a };
}

GST_START_TEST (each_frame_matches_its_own_caps)
{
  static const gchar *const kinds[][2] = { { "NV12", "colorimetry=bt601" },
    { "NV12", "colorimetry=bt709" }, { "NV12", "colorimetry=bt709,pixel-aspect-ratio=4/3" },
    { "RGBA", NULL } };
  g_autoptr (Rig) rig = rig_new ("clfilter pixel=\"c.xyz = c.yzx\"");
  Usage before = { 0 };
  guint builds = 0;

  for (guint i = 0; i < 500; i++) {
    const gchar *const *kind = kinds[i % G_N_ELEMENTS (kinds)];
    GstVideoInfo info = video_info (kind[0], 100 + (gint) i / 3, 60 + (gint) i / 3 % 7, kind[1]),
                 got;
    g_autoptr (GstBuffer) input = noise_frame (&info, i);
    g_autoptr (GstBuffer) expected = frame_filter (&info, input, swapped);

    rig_push (rig, &info, input);
    g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
    fail_unless (gst_video_info_from_caps (&got, gst_sample_get_caps (sample)));
    fail_unless (gst_video_info_is_equal (&got, &info));
    assert_frames_close (&info, gst_sample_get_buffer (sample), expected, 1);
    if (i == 2 * G_N_ELEMENTS (kinds)) {
      before = usage ();
      builds = rig_count (rig, "builds");
    }
  }
  fail_unless_equals_int (rig_count (rig, "builds"), builds);
  /* Keeping one frame of each size would be 10 MiB. */
  assert_flat_since (before, 3 << 20);
}
GST_END_TEST

GST_START_TEST (needless_uploads_and_downloads_pass_through)
{
  static const struct {
    const gchar *middle, *format;
    guint transfers;
  } chains[] = { { "clupload name=up ! clupload ! cldownload ! cldownload", "NV12", 1 },
    { "cldownload name=up", "NV12", 0 }, { "cldownload name=up", "Y41B", 0 },
    { "cldownload ! clupload name=up ! cldownload", "NV12", 1 } };

  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    GstVideoInfo info = video_info (chains[i].format, 32, 16, NULL);
    g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! %s ! appsink name=out", chains[i].middle);

    rig_play (rig);
    rig_check_filter (rig, &info, unchanged, 0);
    fail_unless_equals_int (rig_count (rig, "uploads"), chains[i].transfers);
    fail_unless_equals_int (rig_count (rig, "downloads"), chains[i].transfers);
  }
}
GST_END_TEST

GST_START_TEST (a_missing_download_gives_right_frames_or_an_error)
{
  GstVideoInfo info = video_info ("RGBA", 32, 16, NULL);
  g_autoptr (Rig) rig =
      rig_parse ("appsrc name=in ! clupload ! " INVERT " ! videoconvert ! appsink name=out");
  g_autoptr (GError) error = NULL;

  rig_play (rig);
  rig_check_filter (rig, &info, inverted, 0);

  G_GNUC_UNUSED g_autoptr (GstElement) refused = gst_parse_launch (
      "videotestsrc ! clupload ! " INVERT " ! videoconvert ! video/x-raw,format=I420 ! fakesink",
      &error);
  fail_unless (g_error_matches (error, GST_PARSE_ERROR, GST_PARSE_ERROR_LINK));
}
GST_END_TEST

GST_START_TEST (timing_flags_and_metas_come_through_once)
{
  GstVideoInfo info = video_info ("NV12", 32, 16, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new (INVERT " ! " COPY_KERNEL);

  GST_BUFFER_OFFSET (input) = 7;
  GST_BUFFER_DURATION (input) = 123;
  GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_MARKER);
  gst_buffer_add_video_region_of_interest_meta (input, "face", 1, 2, 3, 4);
  rig->n_pushed = 30;

  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (output), GST_SECOND);
  fail_unless_equals_uint64 (GST_BUFFER_OFFSET (output), 7);
  fail_unless_equals_uint64 (GST_BUFFER_DURATION (output), 123);
  fail_unless (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_MARKER));
  fail_unless_equals_int (
      gst_buffer_get_n_meta (output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
}
GST_END_TEST

static Suite *
lifecycle_suite (void)
{
  Suite *suite = suite_create ("lifecycle");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, two_hundred_pipelines_leak_nothing);
  tcase_add_test (tcase, a_frame_outlives_its_pipeline);
  tcase_add_test (tcase, every_element_restarts_with_the_same_first_frame_and_releases_everything);
  tcase_add_test (tcase, no_element_leaks_over_many_pipelines);
  tcase_add_test (tcase, a_stop_that_overtakes_a_segment_is_no_error);
  tcase_add_test (tcase, a_stop_that_overtakes_new_caps_is_no_warning);
  tcase_add_test (tcase, a_stopped_element_offers_no_pool);
  tcase_add_test (tcase, caps_that_downstream_refuses_are_still_a_warning);
  tcase_add_test (tcase, each_frame_matches_its_own_caps);
  tcase_add_test (tcase, needless_uploads_and_downloads_pass_through);
  tcase_add_test (tcase, a_missing_download_gives_right_frames_or_an_error);
  tcase_add_test (tcase, timing_flags_and_metas_come_through_once);
  return suite;
}

GST_CHECK_MAIN (lifecycle)
