/* clcrop and clflip beside the stock elements, and metas through all that moves the picture. */
#include "support/rig.h"

#define ON_DEVICE "video/x-raw(memory:CLMemory)"

static void
check_like_stock (Rig *rig, const gchar *stock, GstVideoInfo info)
{
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  GstVideoInfo ours, theirs;
  g_autoptr (GstBuffer) expected = run_stock (stock, &info, input, &theirs);
  g_autoptr (GstBuffer) output = rig_convert (rig, &info, input, &ours);

  fail_unless (
      ours.width == theirs.width && ours.height == theirs.height && ours.par_n == theirs.par_n,
      "%s gives %dx%d, and we %dx%d", stock, theirs.width, theirs.height, ours.width, ours.height);
  assert_frames_close (&ours, output, expected, 0);
}

GST_START_TEST (crop_equals_videocrop_and_changes_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("clcrop name=it left=4 top=2 right=7 bottom=1");

  check_like_stock (
      rig, "videocrop left=4 top=2 right=7 bottom=1", video_info ("NV12", 41, 23, NULL));
  check_like_stock (
      rig, "videocrop left=4 top=2 right=7 bottom=1", video_info ("YUY2", 41, 23, NULL));
  check_like_stock (
      rig, "videocrop left=4 top=2 right=7 bottom=1", video_info ("RGB", 41, 23, NULL));
  rig_set (rig, "it", "left", "13");
  check_like_stock (
      rig, "videocrop left=13 top=2 right=7 bottom=1", video_info ("RGB", 41, 23, NULL));
}
GST_END_TEST

GST_START_TEST (automatic_sides_take_their_cut_from_the_caps)
{
  g_autoptr (Rig) rig =
      rig_new ("clcrop left=-1 right=-1 top=-1 bottom=3 ! " ON_DEVICE ",width=20,height=9");

  check_like_stock (
      rig, "videocrop left=10 right=11 top=11 bottom=3", video_info ("RGB", 41, 23, NULL));
}
GST_END_TEST

GST_START_TEST (a_crop_keeps_the_colours_that_the_height_implied)
{
  g_autoptr (Rig) rig = rig_parse (
      "videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=16,height=720 ! "
      "capssetter replace=true caps=video/x-raw,format=NV12,width=16,height=720,framerate=30/1 ! "
      "clupload ! clcrop bottom=600 ! cldownload ! appsink name=out");
  GstVideoInfo out;

  rig_play (rig);

  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  fail_unless (gst_video_info_from_caps (&out, gst_sample_get_caps (sample)));
  fail_unless_equals_int (out.colorimetry.matrix, GST_VIDEO_COLOR_MATRIX_BT709);
}
GST_END_TEST

GST_START_TEST (a_crop_meta_on_a_device_frame_fuses)
{
  g_autoptr (Rig) rig = rig_new ("videocrop left=3 top=5 ! clcrop left=2 right=1");

  check_like_stock (rig, "videocrop left=5 top=5 right=1", video_info ("RGB", 41, 23, NULL));
  fail_unless_equals_int (rig_count (rig, "downloads"), 1);
  fail_unless_equals_int (rig_count (rig, "launches"), is_fused () ? 1 : 2);
}
GST_END_TEST

GST_START_TEST (flip_equals_videoflip_in_all_eight_orientations)
{
  static const gchar *const directions[] = { "identity", "90r", "180", "90l", "horiz", "vert",
    "ul-lr", "ur-ll" };
  g_autoptr (Rig) rig = rig_new ("clflip name=it");

  for (guint i = 0; i < G_N_ELEMENTS (directions); i++) {
    g_autofree gchar *stock = g_strdup_printf ("videoflip video-direction=%s", directions[i]);

    rig_set (rig, "it", "video-direction", directions[i]);
    check_like_stock (rig, stock, video_info ("I420", 38, 22, NULL));
    check_like_stock (rig, stock, video_info ("RGB", 37, 23, "pixel-aspect-ratio=4/3"));
  }
}
GST_END_TEST

/* A CPU takes pixels of four bytes in blocks, if they are neighbours in the source. The sizes leave
 * some over on each side. */
GST_START_TEST (turned_words_equal_those_of_separate_pixels)
{
  static const struct {
    const gchar *format, *chain;
  } cases[] = {
    { "RGBA", "clflip video-direction=90r" },
    { "xBGR", "clcrop left=3 top=1 ! clflip video-direction=90l ! clcrop left=1 top=2" },
    { "BGRx", "clflip video-direction=ul-lr ! clflip video-direction=90r" },
    { "xRGB", "clflip video-direction=horiz" },
    { "ARGB",
        "clconvert method=nearest-neighbour ! " ON_DEVICE ",width=80,height=90 ! "
        "clflip video-direction=ur-ll" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstVideoInfo info = video_info (cases[i].format, 78, 75, NULL), out, other;
    g_autoptr (Rig) rig = rig_new ("%s", cases[i].chain);
    g_autoptr (Rig) by_pixel = rig_new ("clconvert ! " ON_DEVICE ",format=RGBA64_LE ! %s ! "
                                        "clconvert ! " ON_DEVICE ",format=%s",
        cases[i].chain, cases[i].format);
    g_autoptr (GstBuffer) input = noise_frame (&info, i);

    /* Whatever the source has as padding, the result has 255. */
    gst_buffer_memset (input, (gsize) 40 * info.stride[0], 7, info.stride[0]);

    g_autoptr (GstBuffer) output = rig_convert (rig, &info, input, &out);
    g_autoptr (GstBuffer) expected = rig_convert (by_pixel, &info, input, &other);
    assert_same_bytes (output, expected);
  }
}
GST_END_TEST

/* A GPU copies four such pixels at once, if each row's place in both frames allows. */
GST_START_TEST (copied_words_equal_the_stock_elements_at_any_alignment)
{
  static const gchar *const directions[] = { "identity", "180" },
                            *const formats[] = { "RGBA", "xRGB" };
  /* The width, the cuts on the left and on the right, and the height. */
  static const gint cases[][4] = { { 528, 4, 8, 12 }, { 528, 3, 1, 12 }, { 528, 4, 1, 9 },
    { 526, 4, 2, 6 }, { 8, 4, 0, 5 }, { 8, 6, 1, 5 }, { 8, 4, 0, 4 } };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (formats); i++) {
    g_autoptr (Rig) rig =
        rig_new ("clcrop name=it top=1 ! clflip video-direction=%s", directions[i % 2]);

    for (guint k = 0; k < G_N_ELEMENTS (cases); k++) {
      g_autofree gchar *stock =
          g_strdup_printf ("videocrop top=1 left=%d right=%d ! videoflip video-direction=%s",
              cases[k][1], cases[k][2], directions[i % 2]);

      g_object_set (rig_element (rig, "it"), "left", cases[k][1], "right", cases[k][2], NULL);
      check_like_stock (rig, stock, video_info (formats[i / 2], cases[k][0], cases[k][3], NULL));
    }
  }
}
GST_END_TEST

/* A CPU unpacks four pixels at once for a user's code, also where a crop or a flip comes first. */
GST_START_TEST (pixel_code_gets_the_pixels_that_were_moved)
{
  static const gchar *const directions[] = { "vert", "horiz", "90r" };

  for (guint i = 0; i < G_N_ELEMENTS (directions); i++) {
    g_autoptr (Rig) rig = rig_new (
        "clcrop left=3 top=1 ! clflip video-direction=%s ! " INVERT " ! " INVERT, directions[i]);
    g_autofree gchar *stock =
        g_strdup_printf ("videocrop left=3 top=1 ! videoflip video-direction=%s", directions[i]);

    check_like_stock (rig, stock, video_info (i % 2 ? "BGRA" : "xRGB", 306, 10, NULL));
  }
}
GST_END_TEST

static Color
mirrored (const Picture *input, gint x, gint y)
{
  return PIXEL (input, input->width - 1 - x, y);
}

/* Rows are long enough for a CPU's vectors, which take the pixels in pairs. */
GST_START_TEST (a_mirror_keeps_each_pixel_with_its_chroma)
{
  static const gchar *const formats[] = { "NV12", "YUY2", "UYVY", "P010_10LE" };
  g_autoptr (Rig) rig = rig_new ("clflip video-direction=horiz");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    GstVideoInfo info = video_info (formats[i], 302, 4, NULL);

    rig_check_filter (rig, &info, mirrored, 0);
  }
}
GST_END_TEST

/* The first `n_components` must be the input's own codes, from column `left` on. */
static void
check_cut (Rig *rig, const gchar *format, gint left, guint n_components)
{
  GstVideoInfo in = video_info (format, 308, 4, NULL), out;
  g_autoptr (GstBuffer) input = noise_frame (&in, 1);
  g_autoptr (GstBuffer) output = rig_convert (rig, &in, input, &out);

  for (guint c = 0; c < n_components; c++) {
    gint shift = c > 0 ? left / 2 : left;

    for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (&out, c); x++)
      fail_unless_equals_int (
          code_at (&out, output, c, x, 1), code_at (&in, input, c, x + shift, 1));
  }
}

/* As for a mirror. One crop at an odd column parts the pairs for the whole pass. */
GST_START_TEST (crops_of_long_rows_keep_each_pixel_in_its_place)
{
  static const gchar *const formats[] = { "NV12", "YUY2", "I420" };
  g_autoptr (Rig) even = rig_new ("clcrop left=2 ! clcrop left=4 right=1");
  g_autoptr (Rig) odd = rig_new ("clcrop left=2 ! clcrop left=3");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    check_cut (even, formats[i], 6, 3);
  check_cut (odd, "NV12", 5, 1);
}
GST_END_TEST

/* Fused, chroma is interpolated in the whole picture, and repeated only at that one's edges. */
GST_START_TEST (a_conversion_after_a_move_is_right_up_to_the_edges)
{
  static const gchar *const formats[][2] = { { "NV12", "RGBA" }, { "RGBA", "NV12" } };
  static const struct {
    const gchar *moves;
    gint width, first, direction;
  } cases[] = { { "clcrop left=52", 256, 52, 1 }, { "clflip video-direction=horiz", 308, 307, -1 },
    { "clflip video-direction=horiz ! clcrop left=6 right=45", 257, 301, -1 },
    { "clcrop left=51", 257, 51, 1 } };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (cases); i++) {
    GstVideoInfo in = video_info (formats[i % 2][0], 308, 4, NULL);
    GstVideoInfo out = video_info (formats[i % 2][1], cases[i / 2].width, 4, NULL);
    g_autoptr (Rig) rig =
        rig_new ("%s ! " ON_DEVICE ",width=%d ! clconvert", cases[i / 2].moves, out.width);
    g_autoptr (GstBuffer) input = noise_frame (&in, i);
    g_autoptr (Picture) whole = picture_read (&in, input, CHROMA_SITED),
                        moved = picture_new (out.width, out.height);

    FOR_EACH_PIXEL (moved, x, y)
      PIXEL (moved, x, y) = PIXEL (whole, cases[i / 2].first + cases[i / 2].direction * x, y);
    rig_ask_for (rig, &out);

    g_autoptr (GstBuffer) expected = picture_write (moved, &out, CHROMA_SITED);
    g_autoptr (GstBuffer) output = rig_process (rig, &in, input);
    assert_frames_close (&out, output, expected, 1);
  }
}
GST_END_TEST

GST_START_TEST (flip_takes_the_older_names_and_follows_tags)
{
  GstVideoInfo info = video_info ("RGB", 37, 23, NULL);
  g_autoptr (Rig) rig = rig_new ("clflip name=it method=counterclockwise");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig_element (rig, "it"), "sink");

  fail_unless (GST_IS_VIDEO_DIRECTION (rig_element (rig, "it")));
  check_like_stock (rig, "videoflip video-direction=90l", info);
  rig_set (rig, "it", "method", "automatic");
  check_like_stock (rig, "identity", info);
  gst_pad_send_event (
      pad, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)));
  check_like_stock (rig, "videoflip video-direction=90r", info);

  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (GST_ELEMENT (rig->out)->sinkpads->data, GST_EVENT_TAG, 0);
  GstVideoOrientationMethod left;
  GstTagList *tags;
  gst_event_parse_tag (event, &tags);
  fail_unless (
      gst_video_orientation_from_tag (tags, &left) && left == GST_VIDEO_ORIENTATION_IDENTITY);
}
GST_END_TEST

static void
expect_refusal_of (const gchar *element, const gchar *more_caps, const gchar *words)
{
  GstVideoInfo info = video_info ("RGB", 16, 16, more_caps);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new ("%s name=it", element);

  rig_push (rig, &info, input);
  rig_expect_message (rig, GST_MESSAGE_ERROR, "it", words, NULL);
  rig_expect_message (rig, GST_MESSAGE_ERROR, "in", NULL);
}

GST_START_TEST (what_cannot_be_done_is_refused_by_name)
{
  expect_refusal_of ("clflip video-direction=90r", "interlace-mode=interleaved", "Interlaced");
  expect_refusal_of ("clflip video-direction=vert", "interlace-mode=interleaved", "Interlaced");
  expect_refusal_of ("clcrop top=1", "interlace-mode=interleaved", "interlaced");
  expect_refusal_of ("clcrop left=10 right=9", NULL, "width of 16");
}
GST_END_TEST

static GstBuffer *
check_region (const gchar *chain, guint x, guint y, guint width, guint height)
{
  GstVideoInfo info = video_info ("RGB", 64, 32, NULL), out;
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new ("%s", chain);
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_add_video_region_of_interest_meta (input, "face", 10, 4, 20, 8);

  region->id = 7;
  gst_video_region_of_interest_meta_add_param (region, gst_structure_new_empty ("score"));
  gst_buffer_add_video_time_code_meta_full (input, 30, 1, NULL, 0, 1, 2, 3, 4, 0);
  gst_buffer_add_custom_meta (input, "TestMeta");
  GST_BUFFER_OFFSET (input) = 7;
  GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_MARKER);

  GstBuffer *output = rig_convert (rig, &info, input, &out);
  region = gst_buffer_get_video_region_of_interest_meta_id (output, 7);
  fail_unless_equals_int (
      gst_buffer_get_n_meta (output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), width > 0);
  if (region) {
    fail_unless (region->x == x && region->y == y && region->w == width && region->h == height,
        "%s gives %ux%u at %u, %u", chain, region->w, region->h, region->x, region->y);
    fail_unless (gst_video_region_of_interest_meta_get_param (region, "score") != NULL);
  }
  return output;
}

GST_START_TEST (regions_follow_the_picture_and_other_metas_arrive_once)
{
  gst_meta_register_custom ("TestMeta", (const gchar *[]){ NULL }, NULL, NULL, NULL);

  g_autoptr (GstBuffer) half =
      check_region ("clconvert ! " ON_DEVICE ",width=32,height=16", 5, 2, 10, 4);
  fail_unless_equals_int (gst_buffer_get_n_meta (half, GST_VIDEO_TIME_CODE_META_API_TYPE), 1);
  fail_unless (gst_buffer_get_custom_meta (half, "TestMeta") != NULL);
  fail_unless (
      GST_BUFFER_OFFSET (half) == 7 && GST_BUFFER_FLAG_IS_SET (half, GST_BUFFER_FLAG_MARKER));

  gst_buffer_unref (check_region (
      "clconvert ! " ON_DEVICE ",width=32,height=32,pixel-aspect-ratio=1/1", 5, 10, 10, 4));
  gst_buffer_unref (check_region ("clcrop left=14 top=2", 0, 2, 16, 8));
  gst_buffer_unref (check_region ("videocrop left=14 top=2 ! clcrop", 0, 2, 16, 8));
  gst_buffer_unref (check_region ("clcrop left=30", 0, 0, 0, 0));
  gst_buffer_unref (check_region ("clflip video-direction=horiz", 34, 4, 20, 8));
  gst_buffer_unref (check_region ("clflip video-direction=90r", 20, 10, 8, 20));
}
GST_END_TEST

GST_START_TEST (a_run_of_elements_is_one_launch)
{
  GstVideoInfo in = video_info ("NV12", 64, 32, NULL), out;
  g_autoptr (GstBuffer) input = noise_frame (&in, 1);
  g_autoptr (Rig) rig =
      rig_new ("clconvert ! " ON_DEVICE ",format=RGBA,width=32,height=16 ! clcrop left=3 top=1 ! "
               "clbalance saturation=0 ! cllut location=%s ! clflip video-direction=90r",
          scratch_file ("invert.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n"));
  g_autoptr (Picture) expected = picture_new (15, 29);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, &in, input, GST_MAP_READ));
  FOR_EACH_PIXEL (expected, x, y) {
    Color c = frame_sample (&frame, (y + 3 + 0.5) * 2, (15 - x + 0.5) * 2);
    gdouble grey =
        1 - (0.299 * CLAMP (c.r, 0, 1) + 0.587 * CLAMP (c.g, 0, 1) + 0.114 * CLAMP (c.b, 0, 1));

    PIXEL (expected, x, y) = (Color){ grey, grey, grey, 1 };
  }
  gst_video_frame_unmap (&frame);

  for (guint i = 1; i <= 3; i++) {
    g_autoptr (GstBuffer) output = rig_convert (rig, &in, input, &out);
    g_autoptr (GstBuffer) reference = picture_write (expected, &out, CHROMA_SITED);

    assert_frames_close (&out, output, reference, 1);
    fail_unless_equals_int (rig_count (rig, "launches"), is_fused () ? i : 5 * i);
  }
}
GST_END_TEST

static Suite *
geometry_suite (void)
{
  Suite *suite = suite_create ("geometry");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, crop_equals_videocrop_and_changes_while_playing);
  tcase_add_test (tcase, automatic_sides_take_their_cut_from_the_caps);
  tcase_add_test (tcase, a_crop_keeps_the_colours_that_the_height_implied);
  tcase_add_test (tcase, a_crop_meta_on_a_device_frame_fuses);
  tcase_add_test (tcase, flip_equals_videoflip_in_all_eight_orientations);
  tcase_add_test (tcase, turned_words_equal_those_of_separate_pixels);
  tcase_add_test (tcase, pixel_code_gets_the_pixels_that_were_moved);
  tcase_add_test (tcase, copied_words_equal_the_stock_elements_at_any_alignment);
  tcase_add_test (tcase, a_mirror_keeps_each_pixel_with_its_chroma);
  tcase_add_test (tcase, crops_of_long_rows_keep_each_pixel_in_its_place);
  tcase_add_test (tcase, a_conversion_after_a_move_is_right_up_to_the_edges);
  tcase_add_test (tcase, flip_takes_the_older_names_and_follows_tags);
  tcase_add_test (tcase, what_cannot_be_done_is_refused_by_name);
  tcase_add_test (tcase, regions_follow_the_picture_and_other_metas_arrive_once);
  tcase_add_test (tcase, a_run_of_elements_is_one_launch);
  return suite;
}

GST_CHECK_MAIN (geometry)
