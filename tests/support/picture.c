/* The reference: pictures in double precision. */
#include "picture.h"

#include <math.h>

#define MAX_TAPS 5

/* A pixel's components as codes, unrounded. */
typedef struct {
  gdouble code[4];
} Codes;

typedef struct {
  gint position[MAX_TAPS];
  gdouble weight[MAX_TAPS];
} Taps;

static void
get_weights (const GstVideoInfo *info, gdouble *kr, gdouble *kb)
{
  GstVideoColorMatrix matrix = info->colorimetry.matrix;

  *kr = matrix == GST_VIDEO_COLOR_MATRIX_BT709  ? 0.2126
      : matrix == GST_VIDEO_COLOR_MATRIX_BT2020 ? 0.2627
                                                : 0.299;
  *kb = matrix == GST_VIDEO_COLOR_MATRIX_BT709  ? 0.0722
      : matrix == GST_VIDEO_COLOR_MATRIX_BT2020 ? 0.0593
                                                : 0.114;
}

/* A component's code is `offset + span * value`. */
static void
get_range (const GstVideoInfo *info, guint c, gdouble *offset, gdouble *span)
{
  gboolean limited = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235 && c < 3;
  gboolean chroma = GST_VIDEO_INFO_IS_YUV (info) && (c == 1 || c == 2);
  gdouble unit = ldexp (1, (gint) info->finfo->depth[0] - 8);

  *offset = (chroma ? 128 : limited ? 16 : 0) * unit;
  *span = limited ? (chroma ? 224 : 219) * unit : top_code (info, c);
}

static Color
decode (const GstVideoInfo *info, Codes codes)
{
  gdouble v[4] = { 0, 0, 0, 1 }, offset, span, kr, kb;

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    get_range (info, c, &offset, &span);
    v[c] = (codes.code[c] - offset) / span;
  }
  if (GST_VIDEO_INFO_IS_RGB (info))
    return (Color){ v[0], v[1], v[2], v[3] };

  get_weights (info, &kr, &kb);
  gdouble r = v[0] + 2 * (1 - kr) * v[2], b = v[0] + 2 * (1 - kb) * v[1];
  return (Color){ r, (v[0] - kr * r - kb * b) / (1 - kr - kb), b, v[3] };
}

static Codes
encode (const GstVideoInfo *info, Color color)
{
  Codes codes = { { color.r, color.g, color.b, color.a } };
  gdouble offset, span, kr, kb;

  if (!GST_VIDEO_INFO_IS_RGB (info)) {
    get_weights (info, &kr, &kb);
    gdouble y = kr * color.r + (1 - kr - kb) * color.g + kb * color.b;
    codes =
        (Codes){ { y, (color.b - y) / (2 * (1 - kb)), (color.r - y) / (2 * (1 - kr)), color.a } };
  }
  for (guint c = 0; c < 4; c++) {
    get_range (info, c, &offset, &span);
    codes.code[c] = offset + span * codes.code[c];
  }
  return codes;
}

typedef struct {
  /* How many pixels share a sample. */
  gint share;
  gboolean sited, cosited, fields;
  gint pixels;
} Axis;

static Axis
axis_of (const GstVideoInfo *info, guint c, gboolean vertical, Chroma chroma)
{
  return (Axis){ .share = 1 << (vertical ? info->finfo->h_sub[c] : info->finfo->w_sub[c]),
    .sited = chroma == CHROMA_SITED || (vertical && chroma == CHROMA_REPEAT_ACROSS),
    .cosited =
        (info->chroma_site &
            (vertical ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED)) != 0,
    .fields = vertical && GST_VIDEO_INFO_IS_INTERLACED (info),
    .pixels = vertical ? info->height : info->width };
}

/* The two samples of one component on either side of a position. */
static Taps
sample_taps (Axis axis, gdouble position)
{
  gint last = (axis.pixels - 1) / axis.share;

  position = (position - (axis.cosited ? 0.5 : axis.share / 2.)) / axis.share;
  position = CLAMP (position, 0, last);

  gint first = (gint) position;
  return (Taps){ { first, MIN (first + 1, last) }, { 1 - (position - first), position - first } };
}

/* The samples that make a pixel. */
static Taps
read_taps (Axis axis, gint pixel)
{
  if (axis.share == 1)
    return (Taps){ { pixel }, { 1 } };
  if (axis.fields)
    return (Taps){ { pixel / (2 * axis.share) * 2 + pixel % 2 }, { 1 } };
  if (!axis.sited)
    return (Taps){ { pixel / axis.share }, { 1 } };
  return sample_taps (axis, pixel + 0.5);
}

/* The pixels that make a sample which four share. The last pixel is repeated. */
static Taps
quarter_taps (Axis axis, gint sample)
{
  gboolean cosited = axis.sited && axis.cosited && !axis.fields;
  Taps taps = { 0 };

  for (gint i = 0; i < 4 + cosited; i++) {
    gint pixel = axis.fields ? sample / 2 * 8 + sample % 2 + 2 * i : 4 * sample + i - 2 * cosited;

    taps.position[i] = CLAMP (pixel, 0, axis.pixels - 1);
    taps.weight[i] = cosited && i % 4 == 0 ? 0.125 : 0.25;
  }
  return taps;
}

/* The pixels that make a sample. The cosited filter is mirrored at the edges. */
static Taps
write_taps (Axis axis, gint sample)
{
  gint last = axis.pixels - 1, even = 2 * sample;

  if (axis.share == 1)
    return (Taps){ { sample }, { 1 } };
  if (axis.share == 4)
    return quarter_taps (axis, sample);
  if (axis.fields)
    return (Taps){ { sample / 2 * 4 + sample % 2, sample / 2 * 4 + sample % 2 + 2 }, { 0.5, 0.5 } };
  if (!axis.sited || !axis.cosited)
    return (Taps){ { even, MIN (even + 1, last) }, { 0.5, 0.5 } };
  return (Taps){ { MIN (ABS (even - 1), last), even, even < last ? even + 1 : MAX (even - 1, 0) },
    { 0.25, 0.5, 0.25 } };
}

#define FOR_EACH_TAP(across, down, i, j) \
  for (guint j = 0; j < MAX_TAPS && (j == 0 || (down).weight[j] > 0); j++) \
    for (guint i = 0; i < MAX_TAPS && (i == 0 || (across).weight[i] > 0); i++)

static gdouble
weigh_codes (const GstVideoFrame *frame, guint c, Taps across, Taps down)
{
  gdouble code = 0;

  FOR_EACH_TAP (across, down, i, j)
    code += across.weight[i] * down.weight[j] *
        frame_code (frame, c, across.position[i], down.position[j]);
  return code;
}

Picture *
picture_new (gint width, gint height)
{
  Picture *picture = g_malloc0 (sizeof (Picture) + sizeof (Color) * width * height);

  picture->width = width;
  picture->height = height;
  return picture;
}

Picture *
picture_read (const GstVideoInfo *info, GstBuffer *buffer, Chroma chroma)
{
  GstVideoFrame frame = map_frame (info, buffer, GST_MAP_READ);
  Picture *picture = picture_new (info->width, info->height);

  FOR_EACH_PIXEL (picture, x, y) {
    Codes codes = { 0 };

    for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++)
      codes.code[c] = weigh_codes (&frame, c, read_taps (axis_of (info, c, FALSE, chroma), x),
          read_taps (axis_of (info, c, TRUE, chroma), y));
    PIXEL (picture, x, y) = decode (info, codes);
  }
  gst_video_frame_unmap (&frame);
  return picture;
}

static gdouble
clamp_code (const GstVideoInfo *info, guint c, gdouble code)
{
  return isnan (code) ? 0 : CLAMP (code, 0, top_code (info, c));
}

GstBuffer *
picture_write (const Picture *picture, const GstVideoInfo *info, Chroma chroma)
{
  GstVideoFrame frame = new_frame (info);

  FOR_EACH_CODE (info, c, x, y) {
    Taps across = write_taps (axis_of (info, c, FALSE, chroma), x);
    Taps down = write_taps (axis_of (info, c, TRUE, chroma), y);
    gdouble code = 0;

    FOR_EACH_TAP (across, down, i, j)
      code += across.weight[i] * down.weight[j] *
          encode (info, PIXEL (picture, across.position[i], down.position[j])).code[c];
    set_code (&frame, c, x, y, lround (clamp_code (info, c, code)));
  }
  return finish_frame (&frame);
}

/* What a stage in a fused pass does: all that its format would, but for rounding and subsampling.
 */
void
picture_settle (Picture *picture, const GstVideoInfo *info)
{
  FOR_EACH_PIXEL (picture, x, y) {
    Codes codes = encode (info, PIXEL (picture, x, y));

    for (guint c = 0; c < 4; c++)
      codes.code[c] = clamp_code (info, c, codes.code[c]);
    PIXEL (picture, x, y) = decode (info, codes);
  }
}

Color
picture_at (const Picture *picture, gint x, gint y)
{
  return PIXEL (picture, CLAMP (x, 0, picture->width - 1), CLAMP (y, 0, picture->height - 1));
}

Color
color_mix (Color a, Color b, gdouble share)
{
  return (Color){ a.r + (b.r - a.r) * share, a.g + (b.g - a.g) * share, a.b + (b.b - a.b) * share,
    a.a + (b.a - a.a) * share };
}

/* Bilinear, with pixel centres at +0.5. */
Color
picture_sample (const Picture *picture, gdouble x, gdouble y)
{
  gint left = (gint) floor (x - 0.5), top = (gint) floor (y - 0.5);
  Color rows[2];

  for (gint j = 0; j < 2; j++)
    rows[j] = color_mix (picture_at (picture, left, top + j),
        picture_at (picture, left + 1, top + j), x - 0.5 - left);
  return color_mix (rows[0], rows[1], y - 0.5 - top);
}

Picture *
picture_filter (const Picture *input, PixelFunc function)
{
  Picture *output = picture_new (input->width, input->height);

  FOR_EACH_PIXEL (output, x, y)
    PIXEL (output, x, y) = function (input, x, y);
  return output;
}

GstBuffer *
frame_filter (const GstVideoInfo *info, GstBuffer *input, PixelFunc function)
{
  g_autoptr (Picture) before = picture_read (info, input, CHROMA_REPEAT);
  g_autoptr (Picture) after = picture_filter (before, function);

  /* There each pixel's chroma is stored before four are averaged. */
  if (info->finfo->w_sub[1] == 2)
    picture_settle (after, info);
  return picture_write (after, info, CHROMA_REPEAT);
}

GstBuffer *
flat_frame (const GstVideoInfo *info, Color color)
{
  g_autoptr (Picture) picture = picture_new (info->width, info->height);

  FOR_EACH_PIXEL (picture, x, y)
    PIXEL (picture, x, y) = color;
  return picture_write (picture, info, CHROMA_REPEAT);
}

/* Bilinear in each component's own grid, with pixel centres at +0.5. */
Color
frame_sample (const GstVideoFrame *frame, gdouble x, gdouble y)
{
  Codes codes = { 0 };

  for (guint c = 0; c < GST_VIDEO_FRAME_N_COMPONENTS (frame); c++)
    codes.code[c] =
        weigh_codes (frame, c, sample_taps (axis_of (&frame->info, c, FALSE, CHROMA_SITED), x),
            sample_taps (axis_of (&frame->info, c, TRUE, CHROMA_SITED), y));
  return decode (&frame->info, codes);
}

/* A PPM file of tests/data. */
Picture *
picture_load (const gchar *name)
{
  g_autofree gchar *path = g_strdup_printf ("%s/data/%s.ppm", g_getenv ("G_TEST_SRCDIR"), name);
  g_autofree gchar *file = NULL;
  gchar *header;
  gsize size;

  g_assert_true (g_file_get_contents (path, &file, &size, NULL));
  for (header = file + strlen ("P6\n"); *header == '#';)
    header = strchr (header, '\n') + 1;

  gint width = (gint) strtol (header, &header, 10), height = (gint) strtol (header, NULL, 10);
  const guint8 *rgb = (const guint8 *) file + size - (gsize) 3 * width * height;
  Picture *picture = picture_new (width, height);
  for (gint i = 0; i < width * height; i++, rgb += 3)
    picture->pixels[i] = (Color){ rgb[0] / 255., rgb[1] / 255., rgb[2] / 255., 1 };
  return picture;
}

/* A Gaussian out to three times sigma, with the edges repeated. It knows nothing of alpha. */
Picture *
picture_blur (const Picture *picture, gdouble sigma)
{
  gint radius = (gint) ceil (3 * sigma);
  g_autofree gdouble *shares = g_new0 (gdouble, 2 * radius + 1);
  Picture *blurred[2];
  gdouble total = 0;

  /* Of a running mean. */
  for (gint k = -radius; k <= radius; k++) {
    gdouble weight = exp (-k * k / (2 * sigma * sigma));

    total += weight;
    shares[k + radius] = weight / total;
  }
  for (gint down = 0; down < 2; down++) {
    Picture *to = blurred[down] = picture_new (picture->width, picture->height);

    FOR_EACH_PIXEL (to, x, y) {
      for (gint k = -radius; k <= radius; k++)
        PIXEL (to, x, y) = color_mix (PIXEL (to, x, y),
            picture_at (down ? blurred[0] : picture, x + k * !down, y + k * down),
            shares[k + radius]);
    }
  }
  g_free (blurred[0]);
  return blurred[1];
}

/* In decibels, over red, green and blue, leaving out `margin` pixels at every edge. */
gdouble
picture_psnr (const Picture *a, const Picture *b, gint margin)
{
  gdouble sum = 0, count = 0;

  FOR_EACH_PIXEL (a, x, y) {
    Color p = PIXEL (a, x, y), q = PIXEL (b, x, y);

    if (MIN (x, y) >= margin && x < a->width - margin && y < a->height - margin) {
      sum += pow (p.r - q.r, 2) + pow (p.g - q.g, 2) + pow (p.b - q.b, 2);
      count += 3;
    }
  }
  return -10 * log10 (sum / count);
}
