/* The description of a frame that caps give, and of frames that are like it. */
#pragma once

#include "gstcllight.h"

/* Where the planes lie in linear memory. */
typedef struct {
  gsize offset[GST_CL_MAX_PLANES];
  gsize stride[GST_CL_MAX_PLANES];
  gsize size;
} GstCLLayout;

/* What the samples mean. A field that the format has no use for is 0. */
typedef struct {
  GstVideoColorMatrix matrix;
  gboolean limited_range;
  gboolean cosited_x, cosited_y;
  /* If not 0, the samples are those of a format of this depth, scaled up to fill more bits. */
  guint scaled_from_depth;
} GstCLColor;

/* All that kernels are compiled for. The size and the layout are only arguments. */
typedef struct {
  const GstCLFormat *format;
  GstCLColor color;
  gboolean interlaced;
} GstCLEncoding;

typedef struct {
  const GstCLFormat *format;
  gint width, height;
  gint par_n, par_d;
  /* Whether its rows are two fields. In an alternate stream a frame is one field, and so is not. */
  gboolean interlaced;
  /* The stream's, on which the layout depends. */
  GstVideoInterlaceMode interlace_mode;
  GstCLColor color;
  /* No kernel depends on it, so frames can be equal and differ in it. A frame that passes through
   * an element keeps its node, so only an element's own caps say this reliably. */
  GstCLLight light;
  /* 0 for video. A tensor is this many frames, one after the other, and is never in images. */
  guint n_items;
  /* GstVideoInfo's default layout, which is what a map gives. */
  GstCLLayout layout;
} GstCLFrameInfo;

typedef struct {
  guint units, rows;
  gsize row_bytes;
  /* The widest load that kernels make from the plane, and so its alignment. */
  guint word_bytes;
} GstCLPlane;

gboolean gst_cl_video_info_from_structure (GstVideoInfo *video, const GstStructure *structure);
gboolean gst_cl_frame_info_read_caps (GstCLFrameInfo *info, const GstCaps *caps, GError **error);
gboolean gst_cl_frame_info_check_fields (const GstCLFrameInfo *info, GError **error);
gboolean gst_cl_frame_info_from_caps (GstCLFrameInfo *info, const GstCaps *caps);
void gst_cl_frame_info_follow_buffer (GstCLFrameInfo *info, GstBuffer *buffer);
GstCLFrameInfo gst_cl_frame_info_resized (const GstCLFrameInfo *info, gint width, gint height);
GstCLFrameInfo gst_cl_frame_info_in_floats (const GstCLFrameInfo *info, gint width, gint height);
GstCLFrameInfo gst_cl_frame_info_regular (const GstCLFrameInfo *info);
GstCLFrameInfo gst_cl_frame_info_deepened (const GstCLFrameInfo *info);
GstCLFrameInfo gst_cl_frame_info_refined (
    const GstCLFrameInfo *info, gboolean deep, gboolean full_chroma);
GstCLFrameInfo gst_cl_frame_info_tensor (
    GstCLSampleType type, GstCLChannels channels, gint width, gint height, guint n_items);
GstCLPlane gst_cl_frame_info_plane (const GstCLFrameInfo *info, guint plane);
gboolean gst_cl_frame_info_same_shape (const GstCLFrameInfo *a, const GstCLFrameInfo *b);
gboolean gst_cl_frame_info_equal (const GstCLFrameInfo *a, const GstCLFrameInfo *b);
gboolean gst_cl_frame_info_same_stream (const GstCLFrameInfo *a, const GstCLFrameInfo *b);

static inline GstCLEncoding
gst_cl_frame_info_encoding (const GstCLFrameInfo *info)
{
  return (GstCLEncoding){ info->format, info->color, info->interlaced };
}

/* For a table of so many bytes, which is no picture and has no format. */
static inline GstCLFrameInfo
gst_cl_frame_info_of_table (gsize size)
{
  return (GstCLFrameInfo){ .layout.size = size };
}

/* Whether chroma rows alternate between the fields, as in interlaced 4:2:0. */
static inline gboolean
gst_cl_frame_info_has_field_chroma (const GstCLFrameInfo *info)
{
  return info->interlaced && info->format->sub_y;
}

/* How far it is to the next row of the same field. */
static inline gint
gst_cl_frame_info_row_step (const GstCLFrameInfo *info)
{
  return 1 + info->interlaced;
}

/* A window keeps the frame's chroma and fields as they are if its corner is a multiple of these. */
static inline gint
gst_cl_frame_info_grid_x (const GstCLFrameInfo *info)
{
  return 1 << info->format->sub_x;
}

static inline gint
gst_cl_frame_info_grid_y (const GstCLFrameInfo *info)
{
  return 1 << info->format->sub_y << info->interlaced;
}
