/* The description of a frame that caps give, and of frames that are like it. */
#include "gstclframeinfo.h"

#include "device/gstclerror.h"

#include <string.h>

/* Rows are packed tightly, but Bayer rows as bayer2rgb expects them. */
static void
set_own_layout (GstCLFrameInfo *info)
{
  info->layout = (GstCLLayout){ 0 };
  for (guint p = 0; info->format->planes[p]; p++) {
    GstCLPlane plane = gst_cl_frame_info_plane (info, p);
    gsize units =
        info->format->model == GST_CL_MODEL_BAYER ? GST_ROUND_UP_4 (plane.units) : plane.units;

    info->layout.offset[p] = GST_ROUND_UP_N (info->layout.size, (gsize) plane.word_bytes);
    info->layout.stride[p] = units * gst_cl_format_unit_bytes (info->format, p);
    info->layout.size = info->layout.offset[p] + info->layout.stride[p] * plane.rows;
  }
}

/* Where the next plane starts, or the frame ends. */
static gsize
find_plane_end (const GstCLFrameInfo *info, guint plane)
{
  gsize end = info->layout.size;

  for (guint p = 0; info->format->planes[p]; p++) {
    if (info->layout.offset[p] > info->layout.offset[plane])
      end = MIN (end, info->layout.offset[p]);
  }
  return end;
}

/* Each field needs as many rows of chroma as the other. GStreamer's layout allows for that in most
 * formats, but not in P010, its deeper kin, and AV12. In a mixed stream this depends on the buffer.
 */
gboolean
gst_cl_frame_info_check_fields (const GstCLFrameInfo *info, GError **error)
{
  if (!info->format || !gst_cl_frame_info_has_field_chroma (info))
    return TRUE;

  GstCLPlane chroma = gst_cl_frame_info_plane (info, 1);
  return info->layout.offset[1] + (chroma.rows - 1) * info->layout.stride[1] + chroma.row_bytes <=
      find_plane_end (info, 1) ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "At a height of %d, GStreamer's interlaced %s has no room for its last row of colour. "
          "Make "
          "the height a multiple of 4, or use another format",
          info->height, info->format->name);
}

static gboolean
set_gstreamers_layout (GstCLFrameInfo *info, GstVideoFormat format, GError **error)
{
  GstVideoInfo video;

  if (!gst_video_info_set_interlaced_format (&video, format,
          info->interlace_mode ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED
                               : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
          info->width, info->height))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "GStreamer has no %s frames of %dx%d",
        info->format->name, info->width, info->height);

  info->layout = (GstCLLayout){ .size = video.size };
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (&video); p++) {
    info->layout.offset[p] = video.offset[p];
    info->layout.stride[p] = video.stride[p];
    if (info->layout.stride[p] < gst_cl_format_row_bytes (info->format, p, info->width))
      return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "At a width of %d, GStreamer's rows of %s have no room for their last sample. Make the "
          "width even",
          info->width, info->format->name);
  }
  return gst_cl_frame_info_check_fields (info, error);
}

/* Returns FALSE if the frame cannot have GStreamer's layout, and so cannot leave an element. */
static gboolean
set_default_layout (GstCLFrameInfo *info, GError **error)
{
  gboolean is_our_own = gst_cl_format_is_our_own (info->format);
  GstVideoFormat format =
      is_our_own ? GST_VIDEO_FORMAT_UNKNOWN : gst_video_format_from_string (info->format->name);

  if (format != GST_VIDEO_FORMAT_UNKNOWN && set_gstreamers_layout (info, format, error))
    return TRUE;
  set_own_layout (info);
  return is_our_own;
}

static GstCLColor
color_of (const GstCLFormat *format, const GstVideoInfo *video)
{
  GstVideoColorRange range = video->colorimetry.range;
  GstCLColor color = {
    .limited_range = format->model == GST_CL_MODEL_YUV ? range != GST_VIDEO_COLOR_RANGE_0_255
                                                       : range == GST_VIDEO_COLOR_RANGE_16_235,
    .cosited_x = format->sub_x && (video->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED),
    .cosited_y = format->sub_y && (video->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED),
  };
  gdouble kr, kb;

  if (format->model == GST_CL_MODEL_YUV || format->model == GST_CL_MODEL_GRAY) {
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

  if (g_strcmp0 (gst_structure_get_string (copy, "interlace-mode"), "alternate") == 0)
    gst_caps_set_features (
        caps, 0, gst_caps_features_new_single (GST_CAPS_FEATURE_FORMAT_INTERLACED));
  if (format && gst_cl_format_is_our_own (format)) {
    gst_structure_set_name (copy, "video/x-raw");
    gst_structure_set (
        copy, "format", G_TYPE_STRING, format->model == GST_CL_MODEL_GRAY ? "GRAY8" : "RGBA", NULL);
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

/* Sets `error` only for caps that are sound, but whose frames have no room for all their samples.
 */
gboolean
gst_cl_frame_info_read_caps (GstCLFrameInfo *info, const GstCaps *caps, GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const GstCLFormat *format = gst_cl_format_find (gst_structure_get_string (structure, "format"));
  GstVideoInfo video;

  if (!format || !gst_cl_video_info_from_structure (&video, structure))
    return FALSE;

  *info = (GstCLFrameInfo){ .format = format,
    .width = video.width,
    .height = GST_VIDEO_INFO_FIELD_HEIGHT (&video),
    .par_n = MAX (video.par_n, 1),
    .par_d = MAX (video.par_d, 1),
    .interlaced = video.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
        video.interlace_mode == GST_VIDEO_INTERLACE_MODE_FIELDS,
    .interlace_mode = video.interlace_mode,
    .color = color_of (format, &video),
    .light = gst_cl_light_from_structure (structure, &video.colorimetry) };
  return set_default_layout (info, error);
}

gboolean
gst_cl_frame_info_from_caps (GstCLFrameInfo *info, const GstCaps *caps)
{
  return gst_cl_frame_info_read_caps (info, caps, NULL);
}

/* In a mixed stream each buffer says whether it is interlaced. */
void
gst_cl_frame_info_follow_buffer (GstCLFrameInfo *info, GstBuffer *buffer)
{
  if (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
    info->interlaced = GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
}

GstCLFrameInfo
gst_cl_frame_info_resized (const GstCLFrameInfo *info, gint width, gint height)
{
  GstCLFrameInfo resized = *info;

  resized.width = width;
  resized.height = height;
  set_default_layout (&resized, NULL);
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

static GstCLFrameInfo
in_format (const GstCLFrameInfo *info, const GstCLFormat *format)
{
  GstCLFrameInfo other = *info;

  other.format = format;
  if (!format->sub_x)
    other.color.cosited_x = other.color.cosited_y = FALSE;
  return gst_cl_frame_info_resized (&other, info->width, info->height);
}

/* The same codes in a format that is not irregular. */
GstCLFrameInfo
gst_cl_frame_info_regular (const GstCLFrameInfo *info)
{
  return gst_cl_format_is_irregular (info->format)
      ? in_format (info, gst_cl_format_get_regular (info->format))
      : *info;
}

/* The same frame with 16 bits for each integer sample: a cheap place for averages to be kept. */
GstCLFrameInfo
gst_cl_frame_info_deepened (const GstCLFrameInfo *info)
{
  return gst_cl_format_is_float (info->format)
      ? *info
      : in_format (info, gst_cl_format_find_like (info->format, 16, FALSE));
}

/* A frame that holds the same values with less loss: in 16 bits or 32-bit floats if `deep`, and
 * with chroma for every pixel if `full_chroma`. Unlike a conversion, going to it changes no value.
 */
GstCLFrameInfo
gst_cl_frame_info_refined (const GstCLFrameInfo *info, gboolean deep, gboolean full_chroma)
{
  const GstCLFormat *like = info->format;
  gboolean fills_chroma = full_chroma && like->sub_x;

  if (like->type == GST_CL_SAMPLE_F16)
    return gst_cl_frame_info_in_floats (info, info->width, info->height);
  if (gst_cl_format_is_float (like) || (!deep && !fills_chroma))
    return gst_cl_frame_info_regular (info);

  GstCLFrameInfo refined = in_format (
      info, gst_cl_format_find_like (like, deep || like->depth > 8 ? 16 : 8, fills_chroma));
  refined.color.scaled_from_depth =
      info->color.scaled_from_depth ? info->color.scaled_from_depth : like->depth;
  return refined;
}

GstCLFrameInfo
gst_cl_frame_info_tensor (
    GstCLSampleType type, GstCLChannels channels, gint width, gint height, guint n_items)
{
  GstCLFrameInfo tensor = { gst_cl_format_of_tensor (type, channels), width, height, 1, 1,
    .n_items = n_items };

  set_default_layout (&tensor, NULL);
  tensor.layout.size *= n_items;
  return tensor;
}

GstCLPlane
gst_cl_frame_info_plane (const GstCLFrameInfo *info, guint plane)
{
  const GstCLFormat *format = info->format;
  guint unit_bytes = gst_cl_format_unit_bytes (format, plane);
  guint unit_pixels = gst_cl_format_unit_pixels (format, plane);
  GstCLPlane result = { (info->width + unit_pixels - 1) / unit_pixels, info->height,
    gst_cl_format_row_bytes (format, plane, info->width),
    unit_bytes == 3 || gst_cl_format_is_irregular (format) ? 1 : MIN (unit_bytes, 4) };

  if (gst_cl_format_plane_is_subsampled (format, plane)) {
    result.rows = GST_VIDEO_SUB_SCALE (format->sub_y, info->height);
    if (gst_cl_frame_info_has_field_chroma (info))
      result.rows = GST_ROUND_UP_2 (result.rows);
  }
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

/* Whether they are equal but for what the frames of a mixed stream may differ in. */
gboolean
gst_cl_frame_info_same_stream (const GstCLFrameInfo *a, const GstCLFrameInfo *b)
{
  GstCLFrameInfo like = *a;

  if (a->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
    like.interlaced = b->interlaced;
  return gst_cl_frame_info_equal (&like, b);
}
