/* A live stream does not wait for the compiler. Here the compiler never returns after the first
 * frame, so a stream that waited for it would deliver no other. */
#include "support/rig.h"
#include "support/shim.h"

#define SHIFT "clfilter name=it pixel=\"c = at (0, 0)\""
#define MOST_FRAMES 100000

static Rig *
rig_new_live (const gchar *middle)
{
  Rig *rig = rig_parse (
      "appsrc name=in is-live=true ! clupload name=up ! %s ! cldownload ! appsink name=out",
      middle);

  rig_play (rig);
  return rig;
}

static void
start_and_hold_builds (Rig *rig, const GstVideoInfo *info, GstBuffer *input)
{
  gst_buffer_unref (rig_process (rig, info, input));
  shim_holds_builds = TRUE;
}

static void
check_change (const gchar *middle, const gchar *property, const gchar *value)
{
  GstVideoInfo info = video_info ("NV12", 64, 48, NULL), out;
  g_autoptr (GstBuffer) input = noise_frame (&info, 1), changed = gst_buffer_copy (input);
  g_autoptr (Rig) rig = rig_new_live (middle);

  add_region (changed, "face", 9, 21, 30, 20);
  start_and_hold_builds (rig, &info, input);
  if (property)
    rig_set (rig, "it", property, value);

  g_autoptr (GstBuffer) output = rig_convert (rig, &info, changed, &out);
  shim_holds_builds = FALSE;

  /* This one comes second, or it would have built the kernels for the other. */
  g_autoptr (Rig) patient = rig_new ("%s", middle);
  if (property)
    rig_set (patient, "it", property, value);

  g_autoptr (GstBuffer) expected = rig_process (patient, &info, changed);
  fail_unless (frames_differ_by (&out, output, expected) <= 1, "%s: %s", middle, property);
  fail_unless (out.width != info.width || frames_differ_by (&info, output, input) > 20);
}

GST_START_TEST (the_first_redaction_is_in_its_own_frame)
{
  check_change ("clredact", NULL, NULL);
}
GST_END_TEST

GST_START_TEST (a_new_setting_needs_no_build)
{
  static const gchar *const changes[][3] = { { "clblur name=it sigma=1", "sigma", "5" },
    { "cloverlay name=it", "draw-regions", "true" }, { "clflip name=it", "method", "clockwise" },
    { "clcrop name=it", "left", "3" }, { "clbalance name=it", "gamma", "2" },
    { "clmorph name=it", "operation", "close" }, { "clmorph name=it", "radius", "9" },
    { "clwarp name=it", "angle", "0.3" }, { "clsharpen name=it", "sigma", "4" },
    { "clredact name=it", "mode", "blur" },
    { "clequalize name=it clip-limit=0", "range", "picture" },
    { "clautocolor name=it white-balance=off exposure=off brightness=0.2", "exposure", "auto" },
    { "clstabilize name=it", "zoom", "1.2" }, { "clwarp name=it angle=1", "method", "catrom" },
    { "clwarp name=it angle=1", "off-edge-pixels", "wrap" },
    { "clundistort name=it", "model", "equirectangular" },
    { "clundistort name=it zoom=1.3", "camera-matrix", "<50,2,32,0,50,24,0,0,1>" },
    { "clundistort name=it lens-angle=200", "projection", "cylindrical" } };

  /* The first is not left to chance. */
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    if (i == 0 || is_in_sweep (i, 9))
      check_change (changes[i][0], changes[i][1], changes[i][2]);
  }
}
GST_END_TEST

/* In stream time, because a test source catches up on all the frames that it owes. */
static GstClockTime
deadline_of (Rig *rig)
{
  gst_element_get_state (rig->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  return gst_element_get_current_running_time (rig->pipeline) + 20 * GST_SECOND;
}

/* Pulls until the pixel has that luma. */
static void
await_luma (Rig *rig, const GstVideoInfo *info, gint x, gint y, guint luma)
{
  for (GstClockTime deadline = deadline_of (rig);;) {
    g_autoptr (GstBuffer) frame = rig_pull (rig);

    if (code_at (info, frame, 0, x, y) == luma)
      return;
    fail_unless (GST_BUFFER_PTS (frame) < deadline, "(%d, %d) never became %u", x, y, luma);
  }
}

#define CAMERA(pattern, size) \
  "videotestsrc is-live=true pattern=" pattern " ! video/x-raw,format=NV12," size " ! clupload "

GST_START_TEST (a_tile_moves_and_a_source_joins_with_no_build)
{
  GstVideoInfo info = video_info ("NV12", 64, 48, NULL);
  g_autoptr (Rig) rig = rig_parse ("clcompositor name=mix ! cldownload ! appsink name=out "
                                   "%s ! mix.sink_0 %s ! mix.sink_1",
      CAMERA ("black", "width=64,height=48"), CAMERA ("white", "width=16,height=16"));
  GstElement *mix = rig_element (rig, "mix");
  GstElement *late =
      gst_parse_bin_from_description (CAMERA ("red", "width=20,height=20"), TRUE, NULL);

  rig_play (rig);
  await_luma (rig, &info, 5, 5, 235);
  shim_holds_builds = TRUE;
  gst_child_proxy_set (GST_CHILD_PROXY (mix), "sink_1::xpos", 33, "sink_1::width", 21, NULL);
  await_luma (rig, &info, 53, 5, 235);

  rig_add_source (rig, late);
  fail_unless (gst_element_link (late, mix));
  gst_element_sync_state_with_parent (late);
  await_luma (rig, &info, 5, 5, 81);
  shim_holds_builds = FALSE;
}
GST_END_TEST

/* A GPU builds the fused kernel in the background. A CPU stops for it once the stream is late, as
 * frames of a microsecond always are. */
GST_START_TEST (stand_ins_give_way_to_the_fused_kernel)
{
  GstVideoInfo info = video_info ("NV12", 64, 48, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new_live ("clcrop name=a ! clcrop name=b");
  guint launches = 2;

  GST_BUFFER_DURATION (input) = GST_USECOND;
  gst_buffer_unref (rig_process (rig, &info, input));
  rig_set (rig, "a", "left", "2");
  rig_set (rig, "b", "top", "2");
  for (guint i = 0; launches == 2 && i < MOST_FRAMES; i++) {
    guint before = rig_count (rig, "launches");

    gst_buffer_unref (rig_process (rig, &info, input));
    launches = rig_count (rig, "launches") - before;
    fail_unless (i > 0 || launches == 2);
    g_usleep (1000);
  }
  fail_unless_equals_int (launches, 1);
}
GST_END_TEST

GST_START_TEST (building_ahead_can_be_turned_off)
{
  GstVideoInfo info = video_info ("NV12", 64, 48, NULL);

  g_setenv ("GST_CL_BUILD_AHEAD", "0", TRUE);

  g_autoptr (Rig) rig = rig_new_live ("clcrop ! clredact");
  rig_check_filter (rig, &info, unchanged, 0);
  fail_unless_equals_int (rig_count (rig, "builds"), 0);
}
GST_END_TEST

/* The rest are for a GPU alone. */

GST_START_TEST (the_old_code_runs_until_the_new_is_built)
{
  GstVideoInfo info = video_info ("RGBA", 33, 9, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1),
                        expected = frame_filter (&info, input, inverted);
  g_autoptr (Rig) rig = rig_new_live (SHIFT);
  gboolean is_new = FALSE;

  start_and_hold_builds (rig, &info, input);
  rig_set (rig, "it", "pixel", "c.xyz = 1 - c.xyz");
  for (guint i = 0; i < 5; i++)
    rig_check_filter (rig, &info, unchanged, 0);
  shim_holds_builds = FALSE;
  for (guint i = 0; !is_new && i < MOST_FRAMES; i++) {
    g_autoptr (GstBuffer) output = rig_process (rig, &info, input);

    is_new = frames_differ_by (&info, output, input) > 0;
    assert_same_bytes (output, is_new ? expected : input);
    g_usleep (1000);
  }
  fail_unless (is_new);

  /* Code that does not compile is a warning, as in any stream. */
  rig_set (rig, "it", "pixel", "c = nonsense");
  for (guint i = 0; i < MOST_FRAMES && !rig_has_complaint (rig); i++) {
    rig_check_filter (rig, &info, inverted, 0);
    g_usleep (1000);
  }
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "nonsense", NULL);
}
GST_END_TEST

/* Whether each sample is a byte or a little-endian word, and at most two pixels share chroma. */
static gboolean
is_regular (const gchar *name)
{
  const GstVideoFormatInfo *format =
      gst_video_format_get_info (gst_video_format_from_string (name));

  return !g_regex_match_simple ("BE$|[BR]1[56]$|^r210|^Y410|10[Ax]2", name, 0, 0) &&
      format->w_sub[1] < 2 && format->pixel_stride[0] > 0;
}

static void
check_conversion (Rig *rig, GstVideoInfo in, GstVideoInfo out)
{
  g_autoptr (GstBuffer) input = noise_frame (&in, rig->n_pushed);
  g_autoptr (Picture) picture = picture_read (&in, input, CHROMA_SITED);
  g_autoptr (GstBuffer) expected = picture_write (picture, &out, CHROMA_SITED);

  rig_ask_for (rig, &out);

  g_autoptr (GstBuffer) output = rig_process (rig, &in, input);
  assert_frames_close (&out, output, expected, 1);
}

GST_START_TEST (new_caps_of_any_format_need_no_build)
{
  GstVideoInfo first = video_info ("RGBA", 8, 8, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&first, 1);
  g_autoptr (Rig) rig = rig_new_live ("clconvert");

  start_and_hold_builds (rig, &first, input);
  for (const gchar *const *format = all_formats (); *format; format++) {
    for (gint width = 1; is_regular (*format) && width < 70; width += 33) {
      GstVideoInfo rgba = video_info ("RGBA", width, width % 9, NULL);
      GstVideoInfo other = video_info (*format, width, width % 9, NULL);

      if (!video_info_is_sound (&other))
        continue;
      check_conversion (rig, other, rgba);
      check_conversion (rig, rgba, other);
    }
  }
  check_conversion (rig, video_info ("NV12", 36, 8, "interlace-mode=interleaved"),
      video_info ("RGBA", 36, 8, "interlace-mode=interleaved"));
  shim_holds_builds = FALSE;
}
GST_END_TEST

/* A source with alpha changes the mix's own format. */
GST_START_TEST (nor_do_they_for_a_mix)
{
  g_autoptr (Rig) rig = rig_parse ("%s ! clcompositor name=mix ! cldownload ! appsink name=out",
      CAMERA ("black", "width=64,height=48"));
  GstElement *late = gst_parse_bin_from_description (
      "videotestsrc is-live=true ! video/x-raw,format=BGRA,width=20,height=20 ! clupload", TRUE,
      NULL);
  GstVideoInfo info = { 0 };

  rig_play (rig);
  gst_buffer_unref (rig_pull (rig));
  shim_holds_builds = TRUE;
  rig_add_source (rig, late);
  fail_unless (gst_element_link (late, rig_element (rig, "mix")));
  gst_element_sync_state_with_parent (late);

  GstClockTime deadline = deadline_of (rig);
  for (guint n_new = 0; n_new < 5;) {
    g_autoptr (GstSample) sample = rig_pull_from (rig, "out");

    fail_unless (GST_BUFFER_PTS (gst_sample_get_buffer (sample)) < deadline);
    fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
    n_new += GST_VIDEO_INFO_IS_RGB (&info);
  }
  shim_holds_builds = FALSE;
}
GST_END_TEST

GST_START_TEST (nor_do_they_for_a_kernel_that_takes_images)
{
  static const gchar *const formats[] = { "RGBA", "NV12", "I420", "GRAY16_LE", "BGRx",
    "P010_10LE" };
  GstVideoInfo first = video_info ("RGBA", 8, 8, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&first, 1);
  g_autoptr (Rig) rig = rig_new_live (SHIFT " ! " COPY_KERNEL " ! clflip method=horizontal-flip ! "
                                            "clflip method=horizontal-flip");

  start_and_hold_builds (rig, &first, input);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    GstVideoInfo info = video_info (formats[i], 34, 6, NULL);

    rig_check_filter (rig, &info, unchanged, 0);
  }
  shim_holds_builds = FALSE;
}
GST_END_TEST

GST_START_TEST (another_streams_build_holds_up_no_frame)
{
  GstVideoInfo info = video_info ("RGBA", 33, 9, NULL), other_info = video_info ("RGB", 8, 8, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1), other_input = noise_frame (&other_info, 1);
  g_autoptr (Rig) rig = rig_new_live (SHIFT), other = rig_new (INVERT);

  start_and_hold_builds (rig, &info, input);

  guint builds = rig_count (rig, "builds");
  rig_push (other, &other_info, other_input);
  while (rig_count (rig, "builds") == builds)
    g_usleep (1000);
  for (guint i = 0; i < 5; i++)
    rig_check_filter (rig, &info, unchanged, 0);
  shim_holds_builds = FALSE;
  gst_buffer_unref (rig_pull (other));
}
GST_END_TEST

static Suite *
live_suite (void)
{
  Suite *suite = suite_create ("live");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, the_first_redaction_is_in_its_own_frame);
  tcase_add_test (tcase, a_new_setting_needs_no_build);
  tcase_add_test (tcase, a_tile_moves_and_a_source_joins_with_no_build);
  tcase_add_test (tcase, stand_ins_give_way_to_the_fused_kernel);
  tcase_add_test (tcase, building_ahead_can_be_turned_off);
  if (is_discrete ()) {
    tcase_add_test (tcase, the_old_code_runs_until_the_new_is_built);
    tcase_add_test (tcase, new_caps_of_any_format_need_no_build);
    tcase_add_test (tcase, nor_do_they_for_a_mix);
    tcase_add_test (tcase, nor_do_they_for_a_kernel_that_takes_images);
    tcase_add_test (tcase, another_streams_build_holds_up_no_frame);
  }
  return suite;
}

GST_CHECK_MAIN (live)
