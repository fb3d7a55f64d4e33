/* The format table, and the description of a frame that caps give. */
#include "gstclformat.h"

#include <string.h>

#define RGB GST_CL_MODEL_RGB
#define YUV GST_CL_MODEL_YUV
#define GRAY GST_CL_MODEL_GRAY
#define BITS_8 GST_CL_SAMPLE_U8, 8, 0
#define BITS_16 GST_CL_SAMPLE_U16, 16, 0
#define LOW_10 GST_CL_SAMPLE_U16, 10, 0
#define HIGH_10 GST_CL_SAMPLE_U16, 10, 6
#define FLOAT_16 GST_CL_SAMPLE_F16, 0, 0
#define FLOAT_32 GST_CL_SAMPLE_F32, 0, 0
#define FULL 0, 0
#define SUB_422 1, 0
#define SUB_420 1, 1
#define BAYER_ROW(name, type, depth) \
  { \
    name, GST_CL_MODEL_BAYER, type, depth, 0, FULL, \
    { \
      "Y" \
    } \
  }
#define BAYER(pattern) \
  BAYER_ROW (pattern, GST_CL_SAMPLE_U8, 8), BAYER_ROW (pattern "10le", GST_CL_SAMPLE_U16, 10), \
      BAYER_ROW (pattern "12le", GST_CL_SAMPLE_U16, 12), \
      BAYER_ROW (pattern "14le", GST_CL_SAMPLE_U16, 14), \
      BAYER_ROW (pattern "16le", GST_CL_SAMPLE_U16, 16)

/* In the order of preference in caps: a source left free takes the first. */
static const GstCLFormat formats[] = {
  { "RGBA", RGB, BITS_8, FULL, { "RGBA" } },
  { "NV12", YUV, BITS_8, SUB_420, { "Y", "UV" } },
  { "I420", YUV, BITS_8, SUB_420, { "Y", "U", "V" } },
  { "YV12", YUV, BITS_8, SUB_420, { "Y", "V", "U" } },
  { "NV21", YUV, BITS_8, SUB_420, { "Y", "VU" } },
  { "BGRA", RGB, BITS_8, FULL, { "BGRA" } },
  { "ARGB", RGB, BITS_8, FULL, { "ARGB" } },
  { "ABGR", RGB, BITS_8, FULL, { "ABGR" } },
  { "RGBx", RGB, BITS_8, FULL, { "RGBx" } },
  { "BGRx", RGB, BITS_8, FULL, { "BGRx" } },
  { "xRGB", RGB, BITS_8, FULL, { "xRGB" } },
  { "xBGR", RGB, BITS_8, FULL, { "xBGR" } },
  { "RGB", RGB, BITS_8, FULL, { "RGB" } },
  { "BGR", RGB, BITS_8, FULL, { "BGR" } },
  { "RGBP", RGB, BITS_8, FULL, { "R", "G", "B" } },
  { "BGRP", RGB, BITS_8, FULL, { "B", "G", "R" } },
  { "GBR", RGB, BITS_8, FULL, { "G", "B", "R" } },
  { "YUY2", YUV, BITS_8, SUB_422, { "YUYV" } },
  { "UYVY", YUV, BITS_8, SUB_422, { "UYVY" } },
  { "NV16", YUV, BITS_8, SUB_422, { "Y", "UV" } },
  { "Y42B", YUV, BITS_8, SUB_422, { "Y", "U", "V" } },
  { "Y444", YUV, BITS_8, FULL, { "Y", "U", "V" } },
  { "A420", YUV, BITS_8, SUB_420, { "Y", "U", "V", "A" } },
  { "AYUV", YUV, BITS_8, FULL, { "AYUV" } },
  { "VUYA", YUV, BITS_8, FULL, { "VUYA" } },
  { "GRAY8", GRAY, BITS_8, FULL, { "Y" } },
  { "P010_10LE", YUV, HIGH_10, SUB_420, { "Y", "UV" } },
  { "I420_10LE", YUV, LOW_10, SUB_420, { "Y", "U", "V" } },
  { "I422_10LE", YUV, LOW_10, SUB_422, { "Y", "U", "V" } },
  { "Y444_10LE", YUV, LOW_10, FULL, { "Y", "U", "V" } },
  { "P016_LE", YUV, BITS_16, SUB_420, { "Y", "UV" } },
  { "RGBA64_LE", RGB, BITS_16, FULL, { "RGBA" } },
  { "GRAY16_LE", GRAY, BITS_16, FULL, { "Y" } },
  { "RGBA_F32LE", RGB, FLOAT_32, FULL, { "RGBA" } },
  { "RGBA_F16LE", RGB, FLOAT_16, FULL, { "RGBA" } },
  { "RG_F32LE", RGB, FLOAT_32, FULL, { "RG" } },
  { "GRAY_F32LE", GRAY, FLOAT_32, FULL, { "Y" } },
  { "P216", YUV, BITS_16, SUB_422, { "Y", "UV" }, .internal = TRUE },
  { "A016", YUV, BITS_16, SUB_420, { "Y", "UV", "A" }, .internal = TRUE },
  { "YUVA64", YUV, BITS_16, FULL, { "YUVA" }, .internal = TRUE },
  { "YUVx", YUV, BITS_8, FULL, { "YUVx" }, .internal = TRUE },
  { "YUVx64", YUV, BITS_16, FULL, { "YUVx" }, .internal = TRUE },
  { "RGBx64", RGB, BITS_16, FULL, { "RGBx" }, .internal = TRUE },
  BAYER ("bggr"),
  BAYER ("rggb"),
  BAYER ("grbg"),
  BAYER ("gbrg"),
};

#define TENSORS(...) \
  { \
    { "tensor", RGB, __VA_ARGS__, FULL, { "R" }, TRUE }, \
        { "tensor", RGB, __VA_ARGS__, FULL, { "R", "G", "B" }, TRUE }, \
        { "tensor", RGB, __VA_ARGS__, FULL, { "RGB" }, TRUE }, \
  }

/* By GstCLSampleType and GstCLChannels. */
static const GstCLFormat tensors[][3] = { TENSORS (BITS_8), TENSORS (BITS_16), TENSORS (FLOAT_16),
  TENSORS (FLOAT_32) };

const GstCLFormat *
gst_cl_format_find (const gchar *name)
{
  for (guint i = 0; name && i < G_N_ELEMENTS (formats); i++) {
    if (g_str_equal (formats[i].name, name))
      return &formats[i];
  }
  return NULL;
}

static GstCLFormats
kind_of (const GstCLFormat *format)
{
  if (format->model == GST_CL_MODEL_BAYER)
    return GST_CL_FORMATS_BAYER;
  return gst_cl_format_is_float (format) ? GST_CL_FORMATS_FLOAT : GST_CL_FORMATS_INTEGER;
}

static GstCaps *
caps_of_kind (const gchar *feature, GstCLFormats which)
{
  gboolean bayer = which == GST_CL_FORMATS_BAYER;
  g_autoptr (GString) caps = g_string_new (NULL);

  g_string_printf (caps, "video/x-%s(%s), format={", bayer ? "bayer" : "raw", feature);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if ((kind_of (&formats[i]) & which) && !formats[i].internal)
      g_string_append_printf (caps, "%s,", formats[i].name);
  }
  g_string_truncate (caps, caps->len - 1);
  g_string_append_printf (caps, "}, width=[1,%d], height=[1,%d], framerate=" GST_VIDEO_FPS_RANGE,
      GST_CL_MAX_SIZE, GST_CL_MAX_SIZE);
  return gst_caps_from_string (caps->str);
}

/* Caps for those formats at every size, in the memory that `feature` names. */
GstCaps *
gst_cl_format_caps (const gchar *feature, GstCLFormats which)
{
  GstCaps *caps = gst_caps_new_empty ();

  if (which & GST_CL_FORMATS_RAW)
    gst_caps_append (caps, caps_of_kind (feature, which & GST_CL_FORMATS_RAW));
  if (which & GST_CL_FORMATS_BAYER)
    gst_caps_append (caps, caps_of_kind (feature, GST_CL_FORMATS_BAYER));
  return caps;
}

guint
gst_cl_format_n_planes (const GstCLFormat *format)
{
  return g_strv_length ((gchar **) format->planes);
}

/* How many components it has, alpha aside. */
guint
gst_cl_format_n_colors (const GstCLFormat *format)
{
  return format->model == GRAY ? 1 : g_str_equal (format->planes[0], "RG") ? 2 : 3;
}

guint
gst_cl_format_sample_bytes (const GstCLFormat *format)
{
  static const guint bytes[] = { [GST_CL_SAMPLE_U8] = 1,
    [GST_CL_SAMPLE_U16] = 2,
    [GST_CL_SAMPLE_F16] = 2,
    [GST_CL_SAMPLE_F32] = 4 };

  return bytes[format->type];
}

guint
gst_cl_format_unit_bytes (const GstCLFormat *format, guint plane)
{
  return strlen (format->planes[plane]) * gst_cl_format_sample_bytes (format);
}

/* Whether a unit of the plane spans more than one pixel. */
gboolean
gst_cl_format_plane_is_subsampled (const GstCLFormat *format, guint plane)
{
  return format->sub_x && strpbrk (format->planes[plane], "UV");
}

/* How many bytes into the plane the pixel (x, y) is, which must be on the chroma grid. */
gint64
gst_cl_format_corner (const GstCLFormat *format, guint plane, guint x, guint y, gint64 stride)
{
  gboolean subsampled = gst_cl_format_plane_is_subsampled (format, plane);

  return (subsampled ? y >> format->sub_y : y) * stride +
      (gint64) (subsampled ? x >> format->sub_x : x) * gst_cl_format_unit_bytes (format, plane);
}

gboolean
gst_cl_format_has_alpha (const GstCLFormat *format)
{
  return strchr (format->planes[gst_cl_format_n_planes (format) - 1], 'A') != NULL;
}

/* A letter's place in a float4, or -1 for padding. */
gint
gst_cl_component_of (gchar letter)
{
  static const gchar letters[] = "RGBAYUV";
  const gchar *found = strchr (letters, letter);

  return found ? (gint) (found - letters) % 4 : -1;
}

static gboolean
set_default_layout (GstCLFrameInfo *info)
{
  GstVideoInfo video;

  /* Rows are packed tightly, but Bayer rows as bayer2rgb expects them. */
  if (gst_cl_format_is_our_own (info->format)) {
    info->layout = (GstCLLayout){ 0 };
    for (guint p = 0; info->format->planes[p]; p++) {
      GstCLPlane plane = gst_cl_frame_info_plane (info, p);
      gsize units =
          info->format->model == GST_CL_MODEL_BAYER ? GST_ROUND_UP_4 (plane.units) : plane.units;

      info->layout.offset[p] = GST_ROUND_UP_N (info->layout.size, (gsize) plane.word_bytes);
      info->layout.stride[p] = units * gst_cl_format_unit_bytes (info->format, p);
      info->layout.size = info->layout.offset[p] + info->layout.stride[p] * plane.rows;
    }
    return TRUE;
  }

  if (!gst_video_info_set_interlaced_format (&video,
          gst_video_format_from_string (info->format->name),
          info->interlaced ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED
                           : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
          info->width, info->height))
    return FALSE;

  info->layout = (GstCLLayout){ .size = video.size };
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (&video); p++) {
    info->layout.offset[p] = video.offset[p];
    info->layout.stride[p] = video.stride[p];
  }
  return TRUE;
}

static GstCLColor
color_of (const GstCLFormat *format, const GstVideoInfo *video)
{
  GstVideoColorRange range = video->colorimetry.range;
  GstCLColor color = {
    .limited_range = format->model == YUV ? range != GST_VIDEO_COLOR_RANGE_0_255
                                          : range == GST_VIDEO_COLOR_RANGE_16_235,
    .cosited_x = format->sub_x && (video->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED),
    .cosited_y = format->sub_y && (video->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED),
  };
  gdouble kr, kb;

  if (format->model == YUV || format->model == GRAY) {
    gboolean known = gst_video_color_matrix_get_Kr_Kb (video->colorimetry.matrix, &kr, &kb);

    color.matrix = known ? video->colorimetry.matrix : GST_VIDEO_COLOR_MATRIX_BT601;
  }
  return color;
}

/* For a format that is our own, all but the format and layout is right. */
gboolean
gst_cl_video_info_from_structure (GstVideoInfo *video, const GstStructure *structure)
{
  const GstCLFormat *format = gst_cl_format_find (gst_structure_get_string (structure, "format"));
  GstStructure *copy = gst_structure_copy (structure);
  g_autoptr (GstCaps) caps = gst_caps_new_full (copy, NULL);

  if (format && gst_cl_format_is_our_own (format)) {
    gst_structure_set_name (copy, "video/x-raw");
    gst_structure_set (
        copy, "format", G_TYPE_STRING, format->model == GRAY ? "GRAY8" : "RGBA", NULL);
  }
  if (!format || !gst_video_info_from_caps (video, caps))
    return FALSE;

  /* GStreamer 1.22 overwrites the siting with a default if the caps have no colorimetry. */
  const gchar *site = gst_structure_get_string (structure, "chroma-site");
  if (site)
    video->chroma_site = gst_video_chroma_site_from_string (site);
  if (video->chroma_site == GST_VIDEO_CHROMA_SITE_UNKNOWN)
    video->chroma_site = GST_VIDEO_CHROMA_SITE_JPEG;
  return TRUE;
}

gboolean
gst_cl_frame_info_from_caps (GstCLFrameInfo *info, const GstCaps *caps)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const GstCLFormat *format = gst_cl_format_find (gst_structure_get_string (structure, "format"));
  GstVideoInfo video;

  if (!format || !gst_cl_video_info_from_structure (&video, structure))
    return FALSE;

  *info = (GstCLFrameInfo){ .format = format,
    .width = video.width,
    .height = video.height,
    .par_n = MAX (video.par_n, 1),
    .par_d = MAX (video.par_d, 1),
    .interlaced = GST_VIDEO_INFO_IS_INTERLACED (&video),
    .color = color_of (format, &video) };
  return set_default_layout (info);
}

GstCLFrameInfo
gst_cl_frame_info_resized (const GstCLFrameInfo *info, gint width, gint height)
{
  GstCLFrameInfo resized = *info;

  resized.width = width;
  resized.height = height;
  set_default_layout (&resized);
  return resized;
}

/* A frame for results that are passed on with no loss. */
GstCLFrameInfo
gst_cl_frame_info_in_floats (const GstCLFrameInfo *info, gint width, gint height)
{
  GstCLFrameInfo floats = *info;

  floats.format = gst_cl_format_find ("RGBA_F32LE");
  floats.color = (GstCLColor){ 0 };
  return gst_cl_frame_info_resized (&floats, width, height);
}

/* The same frame with 16 bits for each integer sample: a cheap place for averages to be kept. */
GstCLFrameInfo
gst_cl_frame_info_deepened (const GstCLFrameInfo *info)
{
  const GstCLFormat *like = info->format;
  GstCLFrameInfo deep = *info;

  /* Backwards, so that of two that fit, the one with no needless alpha is the last. */
  for (guint i = G_N_ELEMENTS (formats); !gst_cl_format_is_float (like) && i-- > 0;) {
    const GstCLFormat *format = &formats[i];

    if (format->depth == 16 && format->model == like->model && format->sub_x == like->sub_x &&
        format->sub_y == like->sub_y &&
        gst_cl_format_has_alpha (format) >= gst_cl_format_has_alpha (like))
      deep.format = format;
  }
  return gst_cl_frame_info_resized (&deep, info->width, info->height);
}

/* A frame that holds the same values with less loss: in 16 bits or 32-bit floats if `deep`, and
 * with chroma for every pixel if `full_chroma`. Unlike a conversion, going to it changes no value.
 */
GstCLFrameInfo
gst_cl_frame_info_refined (const GstCLFrameInfo *info, gboolean deep, gboolean full_chroma)
{
  const GstCLFormat *like = info->format;
  gboolean fills_chroma = full_chroma && like->sub_x;
  GstCLFrameInfo refined = *info;

  if (like->type == GST_CL_SAMPLE_F16)
    return gst_cl_frame_info_in_floats (info, info->width, info->height);
  if (gst_cl_format_is_float (like) || (!deep && !fills_chroma))
    return refined;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const GstCLFormat *format = &formats[i];

    if (format->depth == (deep || like->depth > 8 ? 16 : 8) && format->model == like->model &&
        format->sub_x == (fills_chroma ? 0 : like->sub_x) &&
        format->sub_y == (fills_chroma ? 0 : like->sub_y) &&
        gst_cl_format_has_alpha (format) == gst_cl_format_has_alpha (like))
      refined.format = format;
  }
  refined.color.scaled_from_depth = like->depth;
  if (fills_chroma)
    refined.color.cosited_x = refined.color.cosited_y = FALSE;
  return gst_cl_frame_info_resized (&refined, info->width, info->height);
}

GstCLFrameInfo
gst_cl_frame_info_tensor (
    GstCLSampleType type, GstCLChannels channels, gint width, gint height, guint n_items)
{
  GstCLFrameInfo tensor = { &tensors[type][channels], width, height, 1, 1, .n_items = n_items };

  set_default_layout (&tensor);
  tensor.layout.size *= n_items;
  return tensor;
}

GstCLPlane
gst_cl_frame_info_plane (const GstCLFrameInfo *info, guint plane)
{
  const GstCLFormat *format = info->format;
  guint unit_bytes = gst_cl_format_unit_bytes (format, plane);
  GstCLPlane result = { info->width, info->height, 0, unit_bytes == 3 ? 1 : MIN (unit_bytes, 4) };

  if (gst_cl_format_plane_is_subsampled (format, plane)) {
    result.units = GST_VIDEO_SUB_SCALE (format->sub_x, info->width);
    result.rows = GST_VIDEO_SUB_SCALE (format->sub_y, info->height);
    if (gst_cl_frame_info_has_field_chroma (info))
      result.rows = GST_ROUND_UP_2 (result.rows);
  }
  result.row_bytes = (gsize) result.units * unit_bytes;
  return result;
}

/* Whether the same bytes make up both frames, whatever they mean. */
gboolean
gst_cl_frame_info_same_shape (const GstCLFrameInfo *a, const GstCLFrameInfo *b)
{
  return a->format == b->format && a->width == b->width && a->height == b->height &&
      a->layout.size == b->layout.size;
}

gboolean
gst_cl_frame_info_equal (const GstCLFrameInfo *a, const GstCLFrameInfo *b)
{
  return gst_cl_frame_info_same_shape (a, b) && a->interlaced == b->interlaced &&
      memcmp (&a->color, &b->color, sizeof a->color) == 0;
}
