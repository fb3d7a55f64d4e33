/* clcompositor. */
#include "support/rig.h"

#define MIXER(properties, caps) \
  "clcompositor name=it " properties " ! cldownload name=up ! video/x-raw" caps \
  " ! appsink name=out"
#define INPUT(name) " appsrc name=" name " format=time ! clupload ! it."
#define COUNTER(source_properties, rate) \
  " clsrc " source_properties " pixel=\"c.xyz = (index + 1) / 255.\" ! " \
  "video/x-raw(memory:CLMemory),width=4,height=4,framerate=" rate " ! it."
#define FRAME (GST_SECOND / 30)

static void
push (Rig *rig, const gchar *source, const GstVideoInfo *info, GstBuffer *buffer)
{
  rig_push_to (
      rig, source, info, buffer, gst_util_uint64_scale (rig->n_pushed, GST_SECOND, 30), FRAME + 1);
}

static Picture *
pull_picture (Rig *rig)
{
  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  return picture_read (&info, gst_sample_get_buffer (sample), CHROMA_REPEAT);
}

static guint
pull_level (Rig *rig, gint x)
{
  g_autoptr (Picture) picture = pull_picture (rig);

  return (guint) (PIXEL (picture, x, 0).g * 255 + 0.5);
}

static GstSample *
mix_noise (const gchar *mixer, gboolean ours, guint least_alpha)
{
  GstVideoInfo info = video_info ("RGBA", 31, 18, NULL);
  g_autoptr (Rig) rig = rig_parse ("%s%s name=it ! %s appsink name=out appsrc name=a format=time ! "
                                   "%s it. appsrc name=b format=time ! %s it.",
      ours ? "cl" : "", mixer, ours ? "cldownload !" : "", ours ? "clupload !" : "",
      ours ? "clupload !" : "");

  rig_play (rig);
  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstBuffer) noise = noise_frame (&info, i);
    g_autoptr (Picture) picture = picture_read (&info, noise, CHROMA_REPEAT);

    FOR_EACH_PIXEL (picture, x, y)
      PIXEL (picture, x, y).a = MAX (PIXEL (picture, x, y).a, least_alpha / 255.);

    g_autoptr (GstBuffer) input = picture_write (picture, &info, CHROMA_REPEAT);
    push (rig, i ? "b" : "a", &info, input);
  }
  return rig_pull_from (rig, "out");
}

static GstSample *
mix_one (const gchar *format, const gchar *before, const gchar *properties)
{
  GstVideoInfo info = video_info (format, 40, 30, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_parse (
      MIXER ("background=black %s", "") " appsrc name=a format=time ! clupload ! %s ! it.sink_0",
      properties, before);

  add_region (input, "gone", 0, 0, 4, 4);
  add_region (input, "cut", 8, 10, 30, 6);
  rig_play (rig);
  push (rig, "a", &info, input);
  return rig_pull_from (rig, "out");
}

GST_START_TEST (a_pads_crop_is_that_of_clcrop_and_cuts_its_regions)
{
  static const gchar *const places[] = { "sink_0::xpos=20 sink_0::ypos=12",
    "sink_0::xpos=20 sink_0::width=50 sink_0::height=20 sink_0::sizing-policy=keep-aspect-ratio" };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (places); i++) {
    const gchar *format = i % 2 ? "NV12" : "RGBA";
    g_autofree gchar *cropped = g_strconcat (places[i / 2],
        " sink_0::crop-left=12 sink_0::crop-right=8 sink_0::crop-top=6 sink_0::crop-bottom=4",
        NULL);
    g_autoptr (GstSample) ours = mix_one (format, "identity", cropped);
    g_autoptr (GstSample) theirs =
        mix_one (format, "clcrop left=12 right=8 top=6 bottom=4", places[i / 2]);
    g_autofree gchar *regions = describe_regions (gst_sample_get_buffer (ours));
    GstVideoInfo info;

    fail_unless (gst_caps_is_equal (gst_sample_get_caps (ours), gst_sample_get_caps (theirs)));
    fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (ours)));
    assert_frames_close (&info, gst_sample_get_buffer (ours), gst_sample_get_buffer (theirs), 0);
    fail_unless_equals_string (regions, i < 2 ? "cut 20,16 20x6;" : "cut 35,4 20x6;");
  }
}
GST_END_TEST

GST_START_TEST (a_pad_that_has_no_size_is_not_drawn)
{
  static const gchar *const cases[] = {
    "compositor zero-size-is-unscaled=false sink_1::width=0 sink_1::xpos=50",
    "compositor sink_1::crop-left=2147483647 sink_1::crop-right=2147483647 sink_1::xpos=50",
    "compositor sink_1::height=0"
  };
  g_autoptr (GstSample) alone = mix_noise ("compositor sink_1::alpha=0", TRUE, 255);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (alone)));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstSample) mixed = mix_noise (cases[i], TRUE, 255);

    fail_unless (gst_caps_is_equal (gst_sample_get_caps (mixed), gst_sample_get_caps (alone)));
    fail_unless_equals_int (
        frames_differ_by (&info, gst_sample_get_buffer (mixed), gst_sample_get_buffer (alone)) > 0,
        i == 2);
  }
}
GST_END_TEST

GST_START_TEST (unscaled_rgba_is_within_two_of_compositor)
{
  /* Over nothing, compositor's 8-bit products lose a faint pixel's colour. */
  static const struct {
    const gchar *mixer;
    guint least_alpha;
  } cases[] = {
    { "compositor sink_1::xpos=7 sink_1::ypos=5", 0 },
    { "compositor background=white sink_0::xpos=-9 sink_0::zorder=3 sink_1::ypos=3 "
      "sink_1::alpha=0.6",
        0 },
    { "compositor background=transparent sink_1::xpos=7 sink_1::operator=source "
      "sink_0::operator=source",
        0 },
    { "compositor background=transparent sink_1::xpos=7", 200 },
    { "compositor sink_0::xpos=3 sink_0::ypos=5 sink_0::alpha=0.7 sink_1::xpos=20 sink_1::ypos=-4",
        0 },
    { "compositor sink_0::xpos=3 sink_1::xpos=3 sink_1::alpha=0.5", 0 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstSample) ours = mix_noise (cases[i].mixer, TRUE, cases[i].least_alpha);
    g_autoptr (GstSample) theirs = mix_noise (cases[i].mixer, FALSE, cases[i].least_alpha);
    GstVideoInfo info, their_info;

    fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (ours)));
    fail_unless (gst_video_info_from_caps (&their_info, gst_sample_get_caps (theirs)));
    fail_unless (info.width == their_info.width && info.height == their_info.height &&
        info.finfo == their_info.finfo);
    guint difference =
        frames_differ_by (&info, gst_sample_get_buffer (ours), gst_sample_get_buffer (theirs));
    fail_unless (difference <= 2, "%s is off by %u", cases[i].mixer, difference);
  }
}
GST_END_TEST

GST_START_TEST (alpha_blends_and_never_darkens)
{
  GstVideoInfo info = video_info ("RGBA", 24, 24, NULL);
  g_autoptr (Picture) strokes = picture_new (24, 24);
  g_autoptr (GstBuffer) grey = flat_frame (&info, (Color){ 64. / 255, 64. / 255, 64. / 255, 1 });
  g_autoptr (GstBuffer) veil = flat_frame (&info, (Color){ 1, 1, 1, 128. / 255 });
  g_autoptr (Rig) rig =
      rig_parse (MIXER ("sink_1::width=10 sink_1::height=10", "") INPUT ("a") INPUT ("b"));

  FOR_EACH_PIXEL (strokes, x, y)
    PIXEL (strokes, x, y) = x % 3 == 0 ? (Color){ 1, 1, 1, 1 } : (Color){ 0 };

  g_autoptr (GstBuffer) text = picture_write (strokes, &info, CHROMA_REPEAT);
  rig_play (rig);
  for (; rig->n_pushed < 2; rig->n_pushed++) {
    push (rig, "a", &info, grey);
    push (rig, "b", &info, rig->n_pushed ? text : veil);
  }
  fail_unless_equals_int (pull_level (rig, 3), 160);

  g_autoptr (Picture) output = pull_picture (rig);
  fail_unless (PIXEL (output, 1, 1).g > 0.9);
  FOR_EACH_PIXEL (output, x, y)
    fail_unless (PIXEL (output, x, y).g >= 64. / 255);
}
GST_END_TEST

GST_START_TEST (the_lowest_picture_draws_the_background_under_itself)
{
  GstVideoInfo info = video_info ("RGBA", 16, 8, NULL);
  g_autoptr (GstBuffer) veil = flat_frame (&info, (Color){ 1, 1, 1, 0.4 });
  /* With no alpha in the output, a transparent background is black. */
  g_autoptr (Rig) rig = rig_parse (MIXER ("background=transparent", ",format=RGBx") INPUT ("a"));

  rig_play (rig);
  push (rig, "a", &info, veil);
  fail_unless_equals_int (pull_level (rig, 9), 102);
  fail_unless_equals_int (rig_count (rig, "launches"), 1);
}
GST_END_TEST

GST_START_TEST (a_picture_exactly_on_another_is_blended_in_its_pass)
{
  GstVideoInfo under = video_info ("BGRx", 16, 8, NULL), over = video_info ("A420", 16, 8, NULL);
  g_autoptr (GstBuffer) dark = flat_frame (&under, (Color){ 0.2, 0.2, 0.2, 1 });
  g_autoptr (GstBuffer) light = flat_frame (&over, (Color){ 1, 1, 1, 1 });
  g_autoptr (Rig) rig =
      rig_parse (MIXER ("sink_1::alpha=0.25", ",format=RGBx") INPUT ("a") INPUT ("b"));

  rig_play (rig);
  push (rig, "a", &under, dark);
  push (rig, "b", &over, light);
  fail_unless_equals_int (pull_level (rig, 9), 102);
  fail_unless_equals_int (rig_count (rig, "launches"), 1);
}
GST_END_TEST

GST_START_TEST (a_tile_moves_over_yuv_and_leaves_the_rest_exact)
{
  GstVideoInfo back = video_info ("NV12", 23, 15, NULL), front = video_info ("BGRx", 6, 4, NULL);
  static const gint corners[][2] = { { 4, 2 }, { 5, 3 }, { 19, 12 }, { -3, -1 }, { 23, 0 },
    { G_MININT, G_MAXINT } };
  g_autoptr (GstBuffer) under = noise_frame (&back, 1), tile = noise_frame (&front, 2);
  g_autoptr (Picture) colors = picture_read (&front, tile, CHROMA_REPEAT);
  g_autoptr (Rig) rig = rig_parse (MIXER ("", ",width=23,height=15") INPUT ("a") INPUT ("b"));
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig_element (rig, "it"), "sink_1");

  gst_buffer_add_video_region_of_interest_meta (tile, "face", 3, 1, 2, 2);
  rig_play (rig);
  for (; rig->n_pushed < G_N_ELEMENTS (corners); rig->n_pushed++) {
    gint left = corners[rig->n_pushed][0], top = corners[rig->n_pushed][1];
    g_autoptr (Picture) picture = picture_read (&back, under, CHROMA_REPEAT);

    FOR_EACH_PIXEL (colors, x, y) {
      if (rig->n_pushed < 4 && left + x >= 0 && left + x < 23 && top + y >= 0 && top + y < 15)
        PIXEL (picture, left + x, top + y) = PIXEL (colors, x, y);
    }
    g_object_set (pad, "xpos", left, "ypos", top, NULL);
    push (rig, "a", &back, under);
    push (rig, "b", &front, tile);

    g_autoptr (GstBuffer) expected = picture_write (picture, &back, CHROMA_REPEAT),
                          output = rig_pull (rig);
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta_id (output, 0);
    /* Unfused, the tile is in the output's format before it is placed. */
    if (is_fused () || rig->n_pushed == 0 || rig->n_pushed >= 4)
      assert_frames_close (&back, output, expected, rig->n_pushed < 4);
    fail_unless_equals_int (
        code_at (&back, output, 0, 4, 3) == code_at (&back, under, 0, 4, 3), rig->n_pushed > 0);
    fail_unless (
        rig->n_pushed < 4 ? (gint) region->x == left + 3 && (gint) region->y == top + 1 : !region);
  }
}
GST_END_TEST

GST_START_TEST (a_tile_keeps_its_shape_if_asked)
{
  GstVideoInfo info = video_info ("RGBA", 8, 4, NULL);
  g_autoptr (GstBuffer) white = flat_frame (&info, (Color){ 1, 1, 1, 1 });
  g_autoptr (Rig) rig = rig_parse (MIXER (
      "background=black sink_0::width=16 sink_0::height=16 sink_0::sizing-policy=keep-aspect-ratio",
      "") INPUT ("a"));

  rig_play (rig);
  push (rig, "a", &info, white);

  g_autoptr (Picture) output = pull_picture (rig);
  fail_unless (output->width == 16 && output->height == 16);
  FOR_EACH_PIXEL (output, x, y)
    fail_unless (PIXEL (output, x, y).g == (y >= 4 && y < 12));
}
GST_END_TEST

GST_START_TEST (sixty_four_opaque_tiles_are_one_launch_each)
{
  GstVideoInfo in = video_info ("I420", 16, 8, NULL), out = video_info ("NV12", 64, 32, NULL);
  g_autoptr (GString) pads = g_string_new (NULL);
  g_autoptr (GString) sources = g_string_new (NULL);
  g_autoptr (Picture) wall = picture_new (64, 32);

  for (guint i = 0; i < 64; i++) {
    g_string_append_printf (pads,
        " sink_%u::xpos=%u sink_%u::ypos=%u sink_%u::width=8 sink_%u::height=4", i, i % 8 * 8, i,
        i / 8 * 4, i, i);
    g_string_append_printf (sources, INPUT ("in%u") "sink_%u", i, i);
  }

  g_autoptr (Rig) rig = rig_parse (MIXER ("%s", ",format=NV12") "%s", pads->str, sources->str);
  rig_play (rig);
  for (gint i = 0; i < 64; i++) {
    g_autofree gchar *name = g_strdup_printf ("in%d", i);
    g_autoptr (GstBuffer) input = noise_frame (&in, i);
    GstVideoFrame frame;

    fail_unless (gst_video_frame_map (&frame, &in, input, GST_MAP_READ));
    for (gint k = 0; k < 32; k++) {
      gint x = k % 8, y = k / 8;

      PIXEL (wall, i % 8 * 8 + x, i / 8 * 4 + y) = frame_sample (&frame, 2 * x + 1, 2 * y + 1);
    }
    gst_video_frame_unmap (&frame);
    push (rig, name, &in, input);
  }

  g_autoptr (GstBuffer) expected = picture_write (wall, &out, CHROMA_SITED),
                        output = rig_pull (rig);
  assert_frames_close (&out, output, expected, 1);
  fail_unless_equals_int (rig_count (rig, "launches"), 64);
  fail_unless_equals_int (rig_count (rig, "downloads"), 1);
}
GST_END_TEST

GST_START_TEST (inputs_of_any_length_and_rate_mix)
{
  g_autoptr (Rig) rig = rig_parse (MIXER ("background=black sink_1::xpos=4 sink_2::xpos=8", "")
          COUNTER ("num-buffers=90", "30/1") COUNTER ("num-buffers=30", "30/1")
              COUNTER ("num-buffers=3", "1/1"));

  rig_play (rig);
  for (gint frame = 0; frame < 90; frame++) {
    g_autoptr (Picture) output = pull_picture (rig);
    const gint levels[] = { frame + 1, frame < 30 ? frame + 1 : 0, frame / 30 + 1 };

    for (gint i = 0; i < 3; i++)
      fail_unless_equals_int ((gint) (PIXEL (output, (gsize) 4 * i, 0).g * 255 + 0.5), levels[i]);
  }
  rig_finish (rig);
  fail_unless (gst_app_sink_is_eos (rig->out));
}
GST_END_TEST

/* Pulls until the level at x is, or is not, black. */
static void
await_tile (Rig *rig, gint x, gboolean shown)
{
  for (guint i = 0; (pull_level (rig, x) > 0) != shown; i++)
    fail_unless (i < 600, "the tile at %d is %s", x, shown ? "missing" : "still there");
}

/* Frames queue up, so caps run ahead of the frame that is mixed. */
GST_START_TEST (an_input_may_change_its_caps_with_any_frame)
{
  static const gchar *const formats[] = { "RGBx", "GRAY8", "RGBx", "RGBx", "BGR", "RGBx" };
  g_autoptr (Rig) rig = rig_parse (MIXER ("", ",format=RGBx,width=8,height=8") INPUT ("a"));

  rig_play (rig);
  for (; rig->n_pushed < G_N_ELEMENTS (formats); rig->n_pushed++) {
    gdouble level = (40 + 20 * rig->n_pushed) / 255.;
    GstVideoInfo info = video_info (formats[rig->n_pushed], 8, 8, NULL);
    g_autoptr (GstBuffer) input = flat_frame (&info, (Color){ level, level, level, 1 });

    push (rig, "a", &info, input);
  }
  gst_app_src_end_of_stream (GST_APP_SRC (rig_element (rig, "a")));
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    fail_unless_equals_int (pull_level (rig, 7), 40 + 20 * i);
}
GST_END_TEST

GST_START_TEST (live_inputs_come_and_go)
{
  g_autoptr (Rig) rig =
      rig_parse (MIXER ("background=black ignore-inactive-pads=true latency=50000000",
          ",width=8") " clsrc is-live=true pixel=\"c = 1\" ! "
                      "video/x-raw(memory:CLMemory),width=4,height=4 ! it.");
  GstElement *mixer = rig_element (rig, "it");
  G_GNUC_UNUSED g_autoptr (GstPad) never_linked = gst_element_request_pad_simple (mixer, "sink_%u");

  rig_play (rig);
  await_tile (rig, 0, TRUE);

  GstElement *camera = gst_parse_bin_from_description (
      "videotestsrc is-live=true pattern=white ! video/x-raw,format=RGBA,width=4,height=4 ! valve "
      "name=cable ! clupload",
      TRUE, NULL);
  g_autoptr (GstPad) pad = gst_element_request_pad_simple (mixer, "sink_%u");
  g_object_set (pad, "xpos", 4, "max-last-buffer-repeat", 200 * GST_MSECOND, NULL);
  rig_add_source (rig, camera);
  fail_unless (gst_element_link_pads (camera, "src", mixer, GST_OBJECT_NAME (pad)));
  gst_element_sync_state_with_parent (camera);
  await_tile (rig, 4, TRUE);

  rig_set (rig, "cable", "drop", "true");
  await_tile (rig, 4, FALSE);
  await_tile (rig, 0, TRUE);
  rig_set (rig, "cable", "drop", "false");
  await_tile (rig, 4, TRUE);

  gst_element_set_state (camera, GST_STATE_NULL);
  gst_element_release_request_pad (mixer, pad);
  await_tile (rig, 4, FALSE);
  await_tile (rig, 0, TRUE);
}
GST_END_TEST

GST_START_TEST (the_background_shows_until_a_live_input_starts)
{
  g_autoptr (Rig) rig =
      rig_parse (MIXER ("background=black ignore-inactive-pads=true latency=50000000",
                     ",width=8,height=4") "%s",
          " videotestsrc name=camera is-live=true pattern=white ! "
          "video/x-raw,format=RGBA,width=4,height=4 "
          "! valve name=cable drop=true drop-mode=forward-sticky-events ! clupload ! it.");
  G_GNUC_UNUSED g_autoptr (GstPad) never_linked =
      gst_element_request_pad_simple (rig_element (rig, "it"), "sink_%u");

  rig_play (rig);
  for (guint i = 0; i < 5; i++)
    fail_unless_equals_int (pull_level (rig, 0), 0);
  rig_set (rig, "cable", "drop", "false");
  await_tile (rig, 0, TRUE);

  /* If the pad that never had a frame kept the stream going, the test would time out. */
  gst_element_send_event (rig_element (rig, "camera"), gst_event_new_eos ());
  for (GstSample *sample; (sample = gst_app_sink_pull_sample (rig->out));)
    gst_sample_unref (sample);
  fail_unless (gst_app_sink_is_eos (rig->out));
}
GST_END_TEST

GST_START_TEST (add_blends_the_colours_and_adds_the_alphas)
{
  GstVideoInfo info = video_info ("RGBA", 8, 8, NULL);
  g_autoptr (GstBuffer) input = flat_frame (&info, (Color){ 1, 0, 0, 0.4 }),
                        expected = flat_frame (&info, (Color){ 1, 0, 0, 0.8 });
  g_autoptr (Rig) rig =
      rig_new ("tee name=t ! queue ! mix.sink_0 t. ! queue ! mix.sink_1 clcompositor name=mix "
               "background=transparent sink_1::operator=add");

  GST_BUFFER_DURATION (input) = GST_SECOND;
  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
  assert_frames_close (&info, output, expected, 1);
}
GST_END_TEST

/* A scaler offers its own output's size first. */
GST_START_TEST (a_still_logo_does_not_make_the_mix_take_a_scalers_size)
{
  g_autoptr (Rig) rig = rig_parse (
      "clcompositor name=mix sink_1::repeat-after-eos=true ! tee name=t ! queue ! appsink name=out "
      "t. ! queue ! clconvert ! video/x-raw(memory:CLMemory),width=16,height=8 ! fakesink "
      "videotestsrc num-buffers=2 ! video/x-raw,width=64,height=32 ! clupload ! mix.sink_0 "
      "videotestsrc num-buffers=1 ! video/x-raw,format=RGBA,width=80,height=32,framerate=0/1 ! "
      "clupload ! mix.sink_1");
  GstVideoInfo info;

  rig_play (rig);

  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  fail_unless_equals_int (info.width, 80);
}
GST_END_TEST

static Suite *
compositor_suite (void)
{
  Suite *suite = suite_create ("compositor");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_pads_crop_is_that_of_clcrop_and_cuts_its_regions);
  tcase_add_test (tcase, a_pad_that_has_no_size_is_not_drawn);
  tcase_add_test (tcase, unscaled_rgba_is_within_two_of_compositor);
  tcase_add_test (tcase, alpha_blends_and_never_darkens);
  tcase_add_test (tcase, the_lowest_picture_draws_the_background_under_itself);
  tcase_add_test (tcase, a_picture_exactly_on_another_is_blended_in_its_pass);
  tcase_add_test (tcase, a_tile_moves_over_yuv_and_leaves_the_rest_exact);
  tcase_add_test (tcase, a_tile_keeps_its_shape_if_asked);
  tcase_add_test (tcase, sixty_four_opaque_tiles_are_one_launch_each);
  tcase_add_test (tcase, inputs_of_any_length_and_rate_mix);
  tcase_add_test (tcase, an_input_may_change_its_caps_with_any_frame);
  tcase_add_test (tcase, live_inputs_come_and_go);
  tcase_add_test (tcase, the_background_shows_until_a_live_input_starts);
  tcase_add_test (tcase, add_blends_the_colours_and_adds_the_alphas);
  tcase_add_test (tcase, a_still_logo_does_not_make_the_mix_take_a_scalers_size);
  return suite;
}

GST_CHECK_MAIN (compositor)
