/* clconvert's resampling: of chroma, of sizes, and with borders. */
#include "support/rig.h"

#include <math.h>

static const Color red = { 1, 0, 0, 1 }, blue = { 0, 0, 1, 1 }, white = { 1, 1, 1, 1 },
                   black = { 0, 0, 0, 1 };

/* Pixels are `odd` where dx * x + dy * y is. */
static GstBuffer *
striped (const GstVideoInfo *info, gint dx, gint dy, Color even, Color odd)
{
  g_autoptr (Picture) picture = picture_new (info->width, info->height);

  FOR_EACH_PIXEL (picture, x, y)
    PIXEL (picture, x, y) = (dx * x + dy * y) % 2 ? odd : even;
  return picture_write (picture, info, CHROMA_REPEAT);
}

/* Takes over both buffers. */
static void
check (Rig *rig, GstVideoInfo in, GstBuffer *input, GstVideoInfo out, GstBuffer *expected,
    guint tolerance)
{
  rig_ask_for (rig, &out);

  g_autoptr (GstBuffer) output = rig_process (rig, &in, input);
  assert_frames_close (&out, output, expected, tolerance);
  gst_buffer_unref (input);
  gst_buffer_unref (expected);
}

GST_START_TEST (chroma_is_filtered_and_placed_by_its_siting)
{
  static const gchar *const sites[] = { "chroma-site=mpeg2", "chroma-site=jpeg",
    "chroma-site=cosited" };
  g_autoptr (Rig) rig = rig_new ("clconvert");

  for (guint i = 0; i < G_N_ELEMENTS (sites); i++) {
    if (!is_in_sweep (i, 2))
      continue;

    for (gint odd = 0; odd < 2; odd++) {
      GstVideoInfo rgba = video_info ("RGBA", 514 + odd, 6 + odd, NULL);
      GstVideoInfo nv12 = video_info ("NV12", 514 + odd, 6 + odd, sites[i]);
      GstBuffer *noise = noise_frame (&nv12, 1), *more_noise = noise_frame (&rgba, 1);
      g_autoptr (Picture) from_nv12 = picture_read (&nv12, noise, CHROMA_SITED);
      g_autoptr (Picture) from_rgba = picture_read (&rgba, more_noise, CHROMA_SITED);

      check (rig, nv12, noise, rgba, picture_write (from_nv12, &rgba, CHROMA_SITED), 1);
      check (rig, rgba, more_noise, nv12, picture_write (from_rgba, &nv12, CHROMA_SITED), 1);
      /* Stripes of one pixel give the mean chroma. */
      if (!odd) {
        check (
            rig, rgba, striped (&rgba, 1, 0, red, blue), nv12, striped (&nv12, 1, 0, red, blue), 1);
        check (
            rig, rgba, striped (&rgba, 0, 1, red, blue), nv12, striped (&nv12, 0, 1, red, blue), 1);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST (a_step_in_chroma_moves_half_a_pixel_with_the_siting)
{
  GstVideoInfo y444 = video_info ("Y444", 16, 2, NULL);
  g_autoptr (Rig) rig = rig_new ("clconvert");
  gdouble edges[2] = { 0 };

  rig_ask_for (rig, &y444);
  for (guint i = 0; i < 2; i++) {
    GstVideoInfo nv12 = video_info ("NV12", 16, 2, i ? "chroma-site=jpeg" : "chroma-site=mpeg2");
    g_autoptr (GstBuffer) input = noise_frame (&nv12, 1);

    gst_buffer_memset (input, nv12.offset[1], 200, 8);
    gst_buffer_memset (input, nv12.offset[1] + 8, 0, 8);

    g_autoptr (GstBuffer) output = rig_process (rig, &nv12, input);
    for (gint x = 0; x < 16; x++)
      edges[i] += code_at (&y444, output, 1, x, 0) / 200.;
  }
  fail_unless (
      fabs (edges[0] - 7.5) < 0.01 && fabs (edges[1] - 8) < 0.01, "%f and %f", edges[0], edges[1]);
}
GST_END_TEST

GST_START_TEST (bilinear_has_two_taps_and_half_pixel_centres)
{
  static const gint sizes[][4] = { { 97, 41, 30, 17 }, { 9, 7, 40, 33 }, { 1, 1, 5, 3 },
    { 8, 8, 1, 1 } };
  g_autoptr (Rig) rig = rig_new ("clconvert add-borders=false");

  for (guint i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    const gint *size = sizes[i / 2];
    GstVideoInfo in = video_info (i % 2 ? "NV12" : "RGB", size[0], size[1], "chroma-site=mpeg2");
    GstVideoInfo out = video_info ("RGB", size[2], size[3], NULL);
    GstBuffer *input = noise_frame (&in, i);
    g_autoptr (Picture) scaled = picture_new (out.width, out.height);
    GstVideoFrame frame;

    fail_unless (gst_video_frame_map (&frame, &in, input, GST_MAP_READ));
    FOR_EACH_PIXEL (scaled, x, y)
      PIXEL (scaled, x, y) = frame_sample (
          &frame, (x + 0.5) * in.width / out.width, (y + 0.5) * in.height / out.height);
    gst_video_frame_unmap (&frame);
    check (rig, in, input, out, picture_write (scaled, &out, CHROMA_SITED), 1);
  }
}
GST_END_TEST

static gdouble
sinc (gdouble x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

/* The weight of input `i` in output `o`, before normalising. */
static gdouble
weight_of (const gchar *method, gint i, gint in, gint o, gint out)
{
  gdouble ratio = (gdouble) in / out, d = fabs (i + 0.5 - (o + 0.5) * ratio) / MAX (ratio, 1);

  if (in > out && (i < 0 || i >= in))
    return 0;
  if (g_str_equal (method, "nearest-neighbour"))
    return i == (2 * o + 1) * in / (2 * out);
  if (g_str_equal (method, "bilinear2"))
    return MAX (0, 1 - d);
  if (g_str_equal (method, "lanczos"))
    return d < 3 ? sinc (d) * sinc (d / 3) : 0;
  if (d >= 2)
    return 0;
  return d < 1 ? (3 * d * d * d - 5 * d * d + 2) / 2 : (-d * d * d + 5 * d * d - 8 * d + 4) / 2;
}

static Color
filtered (const Picture *input, const gchar *method, gint x, gint width, gint y, gint height)
{
  Color sum = { .a = 1 };
  gdouble total = 0;

  for (gint j = -16; j < input->height + 16; j++) {
    gdouble down = weight_of (method, j, input->height, y, height);

    for (gint i = -16; down != 0 && i < input->width + 16; i++) {
      gdouble weight = down * weight_of (method, i, input->width, x, width);
      Color c = picture_at (input, i, j);

      sum = (Color){ sum.r + c.r * weight, sum.g + c.g * weight, sum.b + c.b * weight, 1 };
      total += weight;
    }
  }
  return (Color){ sum.r / total, sum.g / total, sum.b / total, 1 };
}

GST_START_TEST (the_other_methods_follow_their_formulas)
{
  static const gchar *const methods[] = { "nearest-neighbour", "bilinear2", "catrom", "lanczos" };
  static const gint sizes[][2] = { { 11, 8 }, { 50, 31 }, { 20, 12 }, { 30, 5 } };
  g_autoptr (Rig) rig = rig_new ("clconvert name=it add-borders=false");

  for (guint i = 0; i < G_N_ELEMENTS (methods) * G_N_ELEMENTS (sizes); i++) {
    if (!is_in_sweep (i + i / 4, 3))
      continue;

    GstVideoInfo in = video_info (i == 5 ? "Y444" : i == 6 ? "GRAY8" : "RGB", 30, 18, NULL);
    GstVideoInfo out = video_info ("RGB", sizes[i % 4][0], sizes[i % 4][1], NULL);
    GstBuffer *input = noise_frame (&in, i);
    g_autoptr (Picture) picture = picture_read (&in, input, CHROMA_SITED);
    g_autoptr (Picture) scaled = picture_new (out.width, out.height);

    FOR_EACH_PIXEL (scaled, x, y)
      PIXEL (scaled, x, y) = filtered (picture, methods[i / 4], x, out.width, y, out.height);
    rig_set (rig, "it", "method", methods[i / 4]);
    check (rig, in, input, out, picture_write (scaled, &out, CHROMA_SITED), i < 4 ? 0 : 1);
  }
}
GST_END_TEST

/* A GPU copies these without unpacking them. Rows of 524 are aligned as those of a crop can be. */
GST_START_TEST (nearest_pixels_of_four_bytes_are_copied_exactly)
{
  static const gchar *const formats[] = { "RGBA", "xBGR" };
  static const gint sizes[][2] = { { 524, 12 }, { 351, 7 }, { 1000, 30 }, { 1, 4 }, { 6, 3 } };
  g_autoptr (Rig) rig = rig_new ("clconvert method=nearest-neighbour add-borders=false");

  for (guint i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    GstVideoInfo in = video_info (formats[i % 2], 528, 12, NULL);
    GstVideoInfo out = video_info (formats[i % 2], sizes[i / 2][0], sizes[i / 2][1], NULL);
    GstBuffer *input = noise_frame (&in, i);
    g_autoptr (Picture) picture = picture_read (&in, input, CHROMA_SITED);
    g_autoptr (Picture) scaled = picture_new (out.width, out.height);

    FOR_EACH_PIXEL (scaled, x, y)
      PIXEL (scaled, x, y) = picture_at (picture, (2 * x + 1) * in.width / (2 * out.width),
          (2 * y + 1) * in.height / (2 * out.height));
    check (rig, in, input, out, picture_write (scaled, &out, CHROMA_SITED), 0);
  }
}
GST_END_TEST

/* Rows are long enough for a CPU's vectors, and for more than one chunk of them. */
GST_START_TEST (long_rows_of_subsampled_yuv_follow_the_formula)
{
  static const gchar *const formats[] = { "NV12", "YUY2" };
  g_autoptr (Rig) rig = rig_new ("clconvert method=catrom add-borders=false");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    GstVideoInfo in =
        video_info (formats[i], 301, 12, i ? "chroma-site=mpeg2" : "chroma-site=jpeg");
    GstVideoInfo out = video_info ("BGRx", 203, 8, NULL);
    GstBuffer *input = noise_frame (&in, i);
    g_autoptr (Picture) picture = picture_read (&in, input, CHROMA_SITED);
    g_autoptr (Picture) scaled = picture_new (out.width, out.height);

    FOR_EACH_PIXEL (scaled, x, y)
      PIXEL (scaled, x, y) = filtered (picture, "catrom", x, out.width, y, out.height);
    check (rig, in, input, out, picture_write (scaled, &out, CHROMA_SITED), 1);
  }
}
GST_END_TEST

GST_START_TEST (a_fine_checker_shrinks_to_even_grey)
{
  GstVideoInfo in = video_info ("RGB", 1920, 1080, NULL), out = video_info ("RGB", 224, 224, NULL);
  g_autoptr (Rig) rig = rig_new ("clconvert method=bilinear2 add-borders=false");

  check (rig, in, striped (&in, 1, 1, white, black), out,
      flat_frame (&out, color_mix (white, black, 0.5)), 2);
}
GST_END_TEST

GST_START_TEST (white_stays_white_to_the_edge)
{
  g_autoptr (Rig) rig = rig_new ("clconvert add-borders=false");

  for (guint i = 0; i < 4; i++) {
    const gchar *format = i < 2 ? "NV12" : "P010_10LE";
    GstVideoInfo in = video_info (format, 1280, 720, "colorimetry=bt709");
    GstVideoInfo out = video_info (
        format, i % 2 ? 854 : 2560, i % 2 ? 481 : 1440, "colorimetry=bt709,chroma-site=mpeg2");

    check (rig, in, flat_frame (&in, white), out, flat_frame (&out, white), 0);
  }
}
GST_END_TEST

GST_START_TEST (transparent_pixels_do_not_darken_their_neighbours)
{
  static const gchar *const methods[] = { "bilinear", "bilinear2", "catrom" };
  GstVideoInfo in = video_info ("RGBA", 32, 16, NULL), out = video_info ("RGBA", 16, 8, NULL);
  g_autoptr (Rig) rig = rig_new ("clconvert name=it");

  for (guint i = 0; i < G_N_ELEMENTS (methods); i++) {
    if (!is_in_sweep (i, 2))
      continue;

    g_autoptr (GstBuffer) input = striped (&in, 1, 0, white, (Color){ 0 });

    rig_set (rig, "it", "method", methods[i]);
    rig_ask_for (rig, &out);

    g_autoptr (GstBuffer) output = rig_process (rig, &in, input);
    fail_unless_equals_int (code_at (&out, output, 0, 8, 4), 255);
    fail_unless (ABS (code_at (&out, output, 3, 8, 4) - 127.5) < 1);
  }
}
GST_END_TEST

GST_START_TEST (fields_are_scaled_apart)
{
  GstVideoInfo in = video_info ("RGB", 16, 32, "interlace-mode=interleaved");
  GstVideoInfo out = video_info ("RGB", 8, 12, "interlace-mode=interleaved");
  g_autoptr (Rig) rig = rig_new ("clconvert add-borders=false");

  check (rig, in, striped (&in, 0, 1, red, blue), out, striped (&out, 0, 1, red, blue), 0);
}
GST_END_TEST

static void
check_letterbox (Rig *rig, gint width, gint height, gint left, gint top, Color border)
{
  GstVideoInfo in = video_info ("NV12", width, height, NULL),
               out = video_info ("NV12", 64, 64, NULL);
  g_autoptr (Picture) picture = picture_new (64, 64);

  FOR_EACH_PIXEL (picture, x, y)
    PIXEL (picture, x, y) = x < left || x >= 64 - left || y < top || y >= 64 - top ? border : red;
  check (rig, in, flat_frame (&in, red), out, picture_write (picture, &out, CHROMA_REPEAT), 0);
}

GST_START_TEST (borders_follow_the_picture_and_hold_no_old_pixels)
{
  g_autoptr (Rig) rig = rig_new ("clconvert name=it");

  check_letterbox (rig, 160, 120, 0, 8, black);
  check_letterbox (rig, 160, 90, 0, 14, black);
  check_letterbox (rig, 160, 120, 0, 8, black);
  rig_set (rig, "it", "border-color", "0xffff00000000ffff");
  check_letterbox (rig, 60, 120, 16, 0, blue);
}
GST_END_TEST

GST_START_TEST (bilinear_is_within_one_of_opencv)
{
  GstVideoInfo in = video_info ("RGBx", 192, 128, NULL), out;
  g_autoptr (Picture) photograph = picture_load ("coffee"),
                      resized = picture_load ("opencv/resize");
  g_autoptr (Rig) rig = rig_new ("clconvert ! video/x-raw(memory:CLMemory),width=131,height=77");
  g_autoptr (GstBuffer) input = picture_write (photograph, &in, CHROMA_SITED);
  g_autoptr (GstBuffer) output = rig_convert (rig, &in, input, &out);
  g_autoptr (GstBuffer) expected = picture_write (resized, &out, CHROMA_SITED);

  assert_frames_close (&out, output, expected, 1);
}
GST_END_TEST

static Suite *
scale_suite (void)
{
  Suite *suite = suite_create ("scale");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, chroma_is_filtered_and_placed_by_its_siting);
  tcase_add_test (tcase, a_step_in_chroma_moves_half_a_pixel_with_the_siting);
  tcase_add_test (tcase, bilinear_has_two_taps_and_half_pixel_centres);
  tcase_add_test (tcase, the_other_methods_follow_their_formulas);
  tcase_add_test (tcase, nearest_pixels_of_four_bytes_are_copied_exactly);
  tcase_add_test (tcase, long_rows_of_subsampled_yuv_follow_the_formula);
  tcase_add_test (tcase, a_fine_checker_shrinks_to_even_grey);
  tcase_add_test (tcase, white_stays_white_to_the_edge);
  tcase_add_test (tcase, transparent_pixels_do_not_darken_their_neighbours);
  tcase_add_test (tcase, fields_are_scaled_apart);
  tcase_add_test (tcase, borders_follow_the_picture_and_hold_no_old_pixels);
  tcase_add_test (tcase, bilinear_is_within_one_of_opencv);
  return suite;
}

GST_CHECK_MAIN (scale)
