/* cldebayer against the filters in Malvar, He and Cutler's paper, and against bayer2rgb. */
#include "support/rig.h"

#include <math.h>

typedef struct {
  const gchar *pattern;
  guint depth;
  gint width, height;
  guint16 codes[];
} Mosaic;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Mosaic, g_free)

static gchar
color_at (const Mosaic *mosaic, gint x, gint y)
{
  return mosaic->pattern[(y & 1) * 2 + (x & 1)];
}

static Mosaic *
mosaic_of (const Picture *picture, const gchar *pattern, guint depth)
{
  Mosaic *mosaic = g_malloc (sizeof (Mosaic) + sizeof (guint16) * picture->width * picture->height);

  *mosaic = (Mosaic){ pattern, depth, picture->width, picture->height };
  FOR_EACH_PIXEL (picture, x, y) {
    Color c = PIXEL (picture, x, y);
    gchar color = color_at (mosaic, x, y);

    mosaic->codes[y * picture->width + x] = lround ((color == 'r'          ? c.r
                                                            : color == 'g' ? c.g
                                                                           : c.b) *
        ((1 << depth) - 1));
  }
  return mosaic;
}

/* Returns the picture that comes out, and its format in *out. */
static Picture *
develop (Rig *rig, const Mosaic *mosaic, GstVideoInfo *out)
{
  gsize bytes = mosaic->depth > 8 ? 2 : 1, stride = GST_ROUND_UP_4 (mosaic->width) * bytes;
  guint8 *data = g_malloc0 (stride * mosaic->height);
  g_autofree gchar *text = g_strdup_printf (
      "video/x-bayer,format=%s%.0u%s,width=%d,height=%d,framerate=30/1", mosaic->pattern,
      bytes == 2 ? mosaic->depth : 0, bytes == 2 ? "le" : "", mosaic->width, mosaic->height);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  FOR_EACH_PIXEL (mosaic, x, y)
    memcpy (data + y * stride + x * bytes, &mosaic->codes[y * mosaic->width + x], bytes);
  gst_app_src_set_caps (rig->in, caps);
  gst_app_src_push_buffer (rig->in, gst_buffer_new_wrapped (data, stride * mosaic->height));

  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  fail_unless (gst_video_info_from_caps (out, gst_sample_get_caps (sample)));
  return picture_read (out, gst_sample_get_buffer (sample), CHROMA_SITED);
}

static gint
mirror (gint i, gint count)
{
  return i < 0 ? -i : i >= count ? 2 * count - 2 - i : i;
}

/* The weights, in eighths, of the centre and of what is 1 and 2 away along a row, 1 and 2 away
 * along a column, and diagonal. */
typedef gdouble Weights[6];

static gdouble
interpolate (const Mosaic *mosaic, gint x, gint y, gchar color, gboolean malvar)
{
  static const Weights filters[2][4] = {
    { { 0, 2, 0, 2, 0, 0 }, { 0, 4, 0, 0, 0, 0 }, { 0, 0, 0, 4, 0, 0 }, { 0, 0, 0, 0, 0, 2 } },
    { { 4, 2, -1, 2, -1, 0 }, { 5, 4, -1, 0, 0.5, -1 }, { 5, 0, 0.5, 4, -1, -1 },
        { 6, 0, -1.5, 0, -1.5, 2 } },
  };
  static const gint taps[13][3] = { { 0, 0, 0 }, { -1, 0, 1 }, { 1, 0, 1 }, { -2, 0, 2 },
    { 2, 0, 2 }, { 0, -1, 3 }, { 0, 1, 3 }, { 0, -2, 4 }, { 0, 2, 4 }, { -1, -1, 5 }, { 1, -1, 5 },
    { -1, 1, 5 }, { 1, 1, 5 } };
  static const Weights own = { 8 };
  guint kind = color == 'g'                  ? 0
      : color_at (mosaic, x + 1, y) == color ? 1
      : color_at (mosaic, x, y + 1) == color ? 2
                                             : 3;
  const gdouble *weights = color_at (mosaic, x, y) == color ? own : filters[malvar][kind];
  gdouble sum = 0;

  for (guint i = 0; i < G_N_ELEMENTS (taps); i++)
    sum += weights[taps[i][2]] *
        mosaic->codes[mirror (y + taps[i][1], mosaic->height) * mosaic->width +
            mirror (x + taps[i][0], mosaic->width)];
  return sum / 8 / ((1 << mosaic->depth) - 1);
}

static void
assert_pictures_close (
    const GstVideoInfo *info, const Picture *actual, const Picture *expected, guint tolerance)
{
  g_autoptr (GstBuffer) ours = picture_write (actual, info, CHROMA_SITED);
  g_autoptr (GstBuffer) reference = picture_write (expected, info, CHROMA_SITED);

  assert_frames_close (info, ours, reference, tolerance);
}

GST_START_TEST (every_pattern_and_depth_follows_the_filters)
{
  static const struct {
    const gchar *pattern;
    guint depth;
    gboolean malvar;
  } runs[] = { { "bggr", 8, TRUE }, { "rggb", 10, TRUE }, { "grbg", 12, TRUE },
    { "gbrg", 14, TRUE }, { "rggb", 16, FALSE }, { "grbg", 8, FALSE } };
  GstVideoInfo info = video_info ("RGBA64_LE", 141, 35, NULL), out;
  g_autoptr (GstBuffer) noise = noise_frame (&info, 1);
  g_autoptr (Picture) scene = picture_read (&info, noise, CHROMA_SITED);
  g_autoptr (Rig) rig = rig_new ("cldebayer name=it");

  for (guint i = 0; i < G_N_ELEMENTS (runs); i++) {
    g_autoptr (Mosaic) mosaic = mosaic_of (scene, runs[i].pattern, runs[i].depth);
    g_autoptr (Picture) expected = picture_new (scene->width, scene->height);
    gboolean malvar = runs[i].malvar;

    FOR_EACH_PIXEL (expected, x, y)
      PIXEL (expected, x, y) = (Color){ interpolate (mosaic, x, y, 'r', malvar),
        interpolate (mosaic, x, y, 'g', malvar), interpolate (mosaic, x, y, 'b', malvar), 1 };
    if (!malvar)
      rig_set (rig, "it", "method", "bilinear");

    g_autoptr (Picture) actual = develop (rig, mosaic, &out);
    fail_unless_equals_string (
        GST_VIDEO_INFO_NAME (&out), runs[i].depth > 8 ? "RGBA64_LE" : "RGBA");
    assert_pictures_close (&out, actual, expected, 1);
  }
}
GST_END_TEST

GST_START_TEST (levels_gains_matrix_and_gamma_apply_in_that_order)
{
  g_autoptr (Picture) scene = picture_new (8, 8), expected = picture_new (8, 8);
  g_autoptr (Rig) rig =
      rig_new ("cldebayer black-level=256 white-level=2256 red-gain=2 blue-gain=1.5 gamma=2.2 "
               "color-matrix=\"<1.5,-0.5,0, 0,1,0, 0.25,0,0.5>\"");
  GstVideoInfo out;

  /* The light is 0.2, 0.5 and 0.8, and blue clips after its gain. */
  FOR_EACH_PIXEL (scene, x, y) {
    PIXEL (scene, x, y) = (Color){ 656 / 4095., 1256 / 4095., 1856 / 4095. };
    PIXEL (expected, x, y) =
        (Color){ pow (0.35, 1 / 2.2), pow (0.5, 1 / 2.2), pow (0.6, 1 / 2.2), 1 };
  }

  g_autoptr (Mosaic) mosaic = mosaic_of (scene, "gbrg", 12);
  g_autoptr (Picture) actual = develop (rig, mosaic, &out);
  assert_pictures_close (&out, actual, expected, 1);
  EXPECT_REFUSAL ("cldebayer name=it color-matrix=\"<1.0,0.0>\"", "color-matrix", "9");
}
GST_END_TEST

GST_START_TEST (malvar_beats_bayer2rgb_on_a_photograph)
{
  GstVideoInfo out;
  g_autoptr (Picture) photograph = picture_load ("coffee");
  g_autoptr (Mosaic) mosaic = mosaic_of (photograph, "bggr", 8);
  g_autoptr (Rig) rig = rig_new ("cldebayer");
  /* In GStreamer 1.26, bayer2rgb's own buffers are too small. videoconvert gives it a pool. */
  g_autoptr (Rig) stock = rig_parse ("appsrc name=in ! bayer2rgb ! video/x-raw,format=RGBx ! "
                                     "videoconvert ! video/x-raw,format=RGBA ! appsink name=out");

  rig_play (stock);

  g_autoptr (Picture) ours = develop (rig, mosaic, &out), theirs = develop (stock, mosaic, &out);
  GST_INFO ("%.1f dB against %.1f", picture_psnr (ours, photograph, 0),
      picture_psnr (theirs, photograph, 0));
  fail_unless (picture_psnr (ours, photograph, 0) > picture_psnr (theirs, photograph, 0) + 2,
      "%.1f dB against %.1f", picture_psnr (ours, photograph, 0),
      picture_psnr (theirs, photograph, 0));
}
GST_END_TEST

static Suite *
debayer_suite (void)
{
  Suite *suite = suite_create ("debayer");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, every_pattern_and_depth_follows_the_filters);
  tcase_add_test (tcase, levels_gains_matrix_and_gamma_apply_in_that_order);
  tcase_add_test (tcase, malvar_beats_bayer2rgb_on_a_photograph);
  return suite;
}

GST_CHECK_MAIN (debayer)
