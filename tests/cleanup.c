/* clblur, clsharpen, clmorph and cldenoise. */
#include "support/rig.h"

#include <math.h>

GST_START_TEST (a_blur_matches_opencv)
{
  g_autoptr (Rig) rig = rig_new ("clblur name=it sigma=2");

  rig_check_photograph (rig, "blur-2", 0, 45);
  rig_set (rig, "it", "sigma", "9");
  rig_check_photograph (rig, "blur-9", 0, 45);

  guint builds = rig_count (rig, "builds");
  rig_set (rig, "it", "sigma", "9.1");
  rig_check_photograph (rig, "blur-9", 0, 45);
  fail_unless_equals_int (rig_count (rig, "builds"), builds);
}
GST_END_TEST

static void
check_unsharp (Rig *rig, const GstVideoInfo *info, gdouble sigma, gdouble amount)
{
  g_autoptr (GstBuffer) input = noise_frame (info, 1);
  g_autoptr (Picture) picture = picture_read (info, input, CHROMA_REPEAT),
                      blurred = picture_blur (picture, sigma);

  FOR_EACH_PIXEL (picture, x, y)
    PIXEL (picture, x, y) = color_mix (PIXEL (picture, x, y), PIXEL (blurred, x, y), -amount);

  g_autoptr (GstBuffer) expected = picture_write (picture, info, CHROMA_REPEAT);
  g_object_set (rig_element (rig, "it"), "sigma", sigma, NULL);
  g_autoptr (GstBuffer) output = rig_process (rig, info, input);
  assert_frames_close (info, output, expected, 1);
}

GST_START_TEST (a_blur_is_within_one_at_any_sigma)
{
  static const gdouble sigmas[] = { 2, 2.1, 3, 3.5, 7, 10, 24, 100 };
  GstVideoInfo yuy2 = video_info ("YUY2", 45, 9, NULL),
               gray = video_info ("GRAY16_LE", 700, 3, NULL);
  g_autoptr (Rig) rig = rig_new ("clblur name=it");

  check_unsharp (rig, &yuy2, 0.9, -1);
  check_unsharp (rig, &gray, 100, -1);
  /* From one pass along each axis to four. */
  for (guint i = 0; i < G_N_ELEMENTS (sigmas); i++) {
    if (!is_in_sweep (i + 1, 3))
      continue;

    GstVideoInfo wide =
        video_info (i % 2 ? "NV12" : "GRAY8", 301 - (gint) i % 2, 37 - (gint) i % 2, NULL);

    check_unsharp (rig, &wide, sigmas[i], -1);
  }
  rig_set (rig, "it", "sigma", "0");
  rig_check_filter (rig, &yuy2, unchanged, 0);
}
GST_END_TEST

/* A wide blur skips pixels. Stripes of about that period would come through as broad bands. */
GST_START_TEST (a_wide_blur_lets_no_stripes_through)
{
  static const gdouble sigmas[] = { 6.2, 3.1, 12.3, 25, 50 };
  GstVideoInfo info = video_info ("GRAY8", 2000, 4, NULL);
  g_autoptr (Picture) stripes = picture_new (info.width, info.height);
  g_autoptr (Rig) rig = rig_new ("clblur name=it");

  /* From left to right they grow finer, down to a period of two pixels. */
  FOR_EACH_PIXEL (stripes, x, y) {
    gdouble level = x * x / (2 * info.width) % 2;

    PIXEL (stripes, x, y) = (Color){ level, level, level, 1 };
  }

  g_autoptr (GstBuffer) input = picture_write (stripes, &info, CHROMA_REPEAT);
  for (guint i = 0; i < G_N_ELEMENTS (sigmas); i++) {
    if (!is_in_sweep (i, 3))
      continue;

    g_autoptr (Picture) blurred = picture_blur (stripes, sigmas[i]);
    g_autoptr (GstBuffer) expected = picture_write (blurred, &info, CHROMA_REPEAT);
    g_object_set (rig_element (rig, "it"), "sigma", sigmas[i], NULL);
    g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
    assert_frames_close (&info, output, expected, 1);
  }
}
GST_END_TEST

GST_START_TEST (transparent_pixels_lend_no_colour_to_a_blur)
{
  g_autoptr (Picture) picture = picture_new (9, 9);
  g_autoptr (Rig) rig = rig_new ("clblur sigma=1");

  PIXEL (picture, 4, 4) = (Color){ 1, 1, 1, 1 };
  g_autoptr (Picture) blurred = rig_filter_picture (rig, "RGBA", picture);
  fail_unless (PIXEL (blurred, 5, 4).r == 1);
  fail_unless (fabs (PIXEL (blurred, 5, 4).a - exp (-0.5) / (2 * G_PI)) < 1. / 255);
}
GST_END_TEST

GST_START_TEST (sharpening_adds_detail_above_the_threshold)
{
  GstVideoInfo info = video_info ("NV12", 22, 10, NULL);
  g_autoptr (Rig) rig = rig_new ("clsharpen name=it amount=0.7");
  g_autoptr (Picture) steps = picture_new (32, 2);

  check_unsharp (rig, &info, 1, 0.7);

  /* A faint step at 8 and a strong one at 24. */
  FOR_EACH_PIXEL (steps, x, y) {
    gdouble level = x < 8 ? 0.2 : x < 24 ? 0.28 : 0.8;

    PIXEL (steps, x, y) = (Color){ level, level, level, 1 };
  }
  rig_set (rig, "it", "threshold", "0.05");
  g_autoptr (Picture) sharp = rig_filter_picture (rig, "NV12", steps);
  fail_unless (PIXEL (sharp, 7, 0).g == PIXEL (sharp, 0, 0).g &&
      PIXEL (sharp, 8, 0).g == PIXEL (sharp, 16, 0).g);
  fail_unless (PIXEL (sharp, 23, 0).g < 0.2 && PIXEL (sharp, 24, 0).g > 0.88);
}
GST_END_TEST

GST_START_TEST (morphology_equals_opencv)
{
  static const gchar *const cases[] = { "erode-1", "dilate-4", "open-1", "close-4", "erode-20",
    "median-1", "median-2", "median-3" };
  g_autoptr (Rig) rig = rig_new ("clmorph name=it");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    if (!is_in_sweep (i, 2))
      continue;

    g_auto (GStrv) parts = g_strsplit (cases[i], "-", 2);

    rig_set (rig, "it", "operation", parts[0]);
    rig_set (rig, "it", "radius", parts[1]);
    rig_check_photograph (rig, cases[i], 0, INFINITY);
  }
  EXPECT_REFUSAL ("clmorph name=it operation=median radius=16", "16", "15");
}
GST_END_TEST

static Color
eroded_in_fields (const Picture *input, gint x, gint y)
{
  Color least = PIXEL (input, x, y);

  for (gint i = 0; i < 15; i++) {
    Color c = picture_at (input, x + i % 5 - 2, y + (i / 5 - 1) * 2);

    least = (Color){ fmin (least.r, c.r), fmin (least.g, c.g), fmin (least.b, c.b), 1 };
  }
  return least;
}

GST_START_TEST (yuv_is_eroded_as_rgb_and_fields_stay_apart)
{
  GstVideoInfo info = video_info ("Y444", 11, 8, "interlace-mode=interleaved");
  g_autoptr (Rig) rig = rig_new ("clmorph radius=2");

  rig_check_filter (rig, &info, eroded_in_fields, 1);
}
GST_END_TEST

GST_START_TEST (a_median_of_floats_picks_one_of_them)
{
  g_autoptr (Rig) rig = rig_new (
      "clfilter pixel=\"c.xyz = c.xyz * 255 - 100\" ! "
      "video/x-raw(memory:CLMemory),format=RGBA_F32LE ! "
      "clmorph operation=median radius=3 ! clfilter pixel=\"c.xyz = (c.xyz + 100) / 255\" ! "
      "video/x-raw(memory:CLMemory),format=RGBx");

  rig_check_photograph (rig, "median-3", 0, INFINITY);
}
GST_END_TEST

static gdouble
gaussian_noise (GRand *dice)
{
  return sqrt (-2 * log (1 - g_rand_double (dice))) * cos (2 * G_PI * g_rand_double (dice)) * 10 /
      255;
}

/* The photograph, with a box of another part of it that moves right, all panned by `pan`. */
static Picture *
scene (const Picture *photograph, gint frame, gint pan)
{
  Picture *picture = picture_new (160, 128);

  FOR_EACH_PIXEL (picture, x, y) {
    gint inside = x - 6 * frame;

    PIXEL (picture, x, y) = inside >= 0 && inside < 40 && y >= 40 && y < 80
        ? PIXEL (photograph, 140 + inside, y - 40)
        : PIXEL (photograph, x + pan * frame, y);
  }
  return picture;
}

/* Returns the mean gain in decibels. *trail is the worst error where the box has just been, in
 * multiples of the noise's variance. */
static gdouble
denoise_clip (const gchar *element, gint pan, gdouble *trail)
{
  g_autoptr (Picture) photograph = picture_load ("coffee");
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);
  g_autoptr (Rig) rig = rig_new ("%s", element);
  gdouble gain = 0;

  *trail = 0;
  for (gint frame = 0; frame < 16; frame++) {
    g_autoptr (Picture) clean = scene (photograph, frame, pan), noisy = picture_new (160, 128);
    gdouble error = 0;

    FOR_EACH_PIXEL (clean, x, y) {
      Color c = PIXEL (clean, x, y);

      c = (Color){ c.r + gaussian_noise (dice), c.g + gaussian_noise (dice),
        c.b + gaussian_noise (dice) };
      PIXEL (noisy, x, y) = (Color){ CLAMP (c.r, 0, 1), CLAMP (c.g, 0, 1), CLAMP (c.b, 0, 1), 1 };
    }

    g_autoptr (Picture) output = rig_filter_picture (rig, "RGBx", noisy);
    gain += (picture_psnr (output, clean, 0) - picture_psnr (noisy, clean, 0)) / 16;
    for (gint i = 0; frame > 0 && i < 6 * 40; i++) {
      gint x = 6 * frame - 1 - i % 6, y = 40 + i / 6;

      error += pow (PIXEL (output, x, y).g - PIXEL (clean, x, y).g, 2) / (6 * 40);
    }
    *trail = fmax (*trail, error / pow (10. / 255, 2));
  }
  GST_INFO ("%s, panning by %d: %.2f dB, trail %.2f", element, pan, gain, *trail);
  return gain;
}

GST_START_TEST (the_denoiser_gains_4_db_and_leaves_no_trail)
{
  gdouble trail, spatial = denoise_clip ("cldenoise temporal=0", 0, &trail);

  for (gint pan = 0; pan < 3; pan++) {
    gdouble gain = denoise_clip ("cldenoise", pan, &trail);

    fail_unless (gain >= (pan ? 4 : spatial + 1), "%.2f dB", gain);
    fail_unless (trail < 0.6, "a trail of %.2f", trail);
  }
}
GST_END_TEST

GST_START_TEST (the_denoiser_forgets_at_a_flush)
{
  GstVideoInfo info = video_info ("NV12", 8, 8, NULL);
  g_autoptr (GstBuffer) dark = flat_frame (&info, (Color){ 0.2, 0.2, 0.2, 1 });
  g_autoptr (GstBuffer) light = flat_frame (&info, (Color){ 0.22, 0.22, 0.22, 1 });
  g_autoptr (Rig) rig = rig_new ("cldenoise");
  g_autoptr (GstBuffer) start = rig_process (rig, &info, dark),
                        mixed = rig_process (rig, &info, light);

  assert_same_bytes (start, dark);
  fail_unless (frames_differ_by (&info, mixed, light) == 2);
  rig_flush (rig);

  g_autoptr (GstBuffer) fresh = rig_process (rig, &info, light);
  assert_same_bytes (fresh, light);
}
GST_END_TEST

/* Every window reaches past the edges here. */
GST_START_TEST (small_frames_of_one_colour_stay_so)
{
  static const gchar *const filters[] = { "clblur sigma=8", "clmorph radius=7",
    "clmorph operation=dilate", "clmorph operation=median", "clmorph operation=median radius=2",
    "cldenoise ! clsharpen" };

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    if (!is_in_sweep (i, 2))
      continue;

    g_autoptr (Rig) rig = rig_new ("%s", filters[i]);

    for (gint side = 1; side < 30; side += 5 * side / 2) {
      GstVideoInfo info = video_info (i % 5 ? "RGBA" : "NV12", side, (side + 1) / 2, NULL);
      g_autoptr (GstBuffer) input = flat_frame (&info, (Color){ 0.2, 0.4, 0.8, 1 }),
                            output = rig_process (rig, &info, input);

      assert_frames_close (&info, output, input, 0);
    }
  }
}
GST_END_TEST

static Suite *
cleanup_suite (void)
{
  Suite *suite = suite_create ("cleanup");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_blur_matches_opencv);
  tcase_add_test (tcase, a_blur_is_within_one_at_any_sigma);
  tcase_add_test (tcase, a_wide_blur_lets_no_stripes_through);
  tcase_add_test (tcase, transparent_pixels_lend_no_colour_to_a_blur);
  tcase_add_test (tcase, sharpening_adds_detail_above_the_threshold);
  tcase_add_test (tcase, morphology_equals_opencv);
  tcase_add_test (tcase, yuv_is_eroded_as_rgb_and_fields_stay_apart);
  tcase_add_test (tcase, a_median_of_floats_picks_one_of_them);
  tcase_add_test (tcase, the_denoiser_gains_4_db_and_leaves_no_trail);
  tcase_add_test (tcase, the_denoiser_forgets_at_a_flush);
  tcase_add_test (tcase, small_frames_of_one_colour_stay_so);
  return suite;
}

GST_CHECK_MAIN (cleanup)
