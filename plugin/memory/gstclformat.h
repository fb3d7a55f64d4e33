/* The format table, and the description of a frame that caps give. */
#pragma once

#include "device/gstclcontext.h"

#include <gst/video/video.h>

#define GST_CL_MAX_PLANES 4
#define GST_CL_MAX_SIZE 16384

typedef enum {
  GST_CL_MODEL_RGB,
  GST_CL_MODEL_YUV,
  GST_CL_MODEL_GRAY,
  GST_CL_MODEL_BAYER,
} GstCLModel;

typedef enum {
  GST_CL_SAMPLE_U8,
  GST_CL_SAMPLE_U16,
  GST_CL_SAMPLE_F16,
  GST_CL_SAMPLE_F32,
} GstCLSampleType;

typedef struct {
  const gchar *name;
  GstCLModel model;
  GstCLSampleType type;
  /* An integer sample is `depth` bits, `shift` bits up from the bottom of its type. */
  guint depth, shift;
  /* U and V are halved this many times. */
  guint sub_x, sub_y;
  /* A plane is rows of units, and a unit has a letter for each sample, with x for padding. */
  const gchar *planes[GST_CL_MAX_PLANES + 1];
  /* Only for frames between an element's own steps, and never in caps. */
  gboolean internal;
} GstCLFormat;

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
  gboolean interlaced;
  GstCLColor color;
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

/* Of a tensor: one, or three in planes of their own or side by side. */
typedef enum {
  GST_CL_CHANNELS_ONE,
  GST_CL_CHANNELS_PLANAR,
  GST_CL_CHANNELS_PACKED,
} GstCLChannels;

typedef enum {
  GST_CL_FORMATS_INTEGER = 1 << 0,
  GST_CL_FORMATS_FLOAT = 1 << 1,
  GST_CL_FORMATS_BAYER = 1 << 2,
  GST_CL_FORMATS_RAW = GST_CL_FORMATS_INTEGER | GST_CL_FORMATS_FLOAT,
  GST_CL_FORMATS_ALL = GST_CL_FORMATS_RAW | GST_CL_FORMATS_BAYER,
} GstCLFormats;

const GstCLFormat *gst_cl_format_find (const gchar *name);
GstCaps *gst_cl_format_caps (const gchar *feature, GstCLFormats which);
guint gst_cl_format_n_planes (const GstCLFormat *format);
guint gst_cl_format_n_colors (const GstCLFormat *format);
guint gst_cl_format_sample_bytes (const GstCLFormat *format);
guint gst_cl_format_unit_bytes (const GstCLFormat *format, guint plane);
gboolean gst_cl_format_plane_is_subsampled (const GstCLFormat *format, guint plane);
gint64 gst_cl_format_corner (
    const GstCLFormat *format, guint plane, guint x, guint y, gint64 stride);
gboolean gst_cl_format_has_alpha (const GstCLFormat *format);
gint gst_cl_component_of (gchar letter);

static inline gboolean
gst_cl_format_is_float (const GstCLFormat *format)
{
  return format->depth == 0;
}

/* Whether GStreamer has no GstVideoFormat for it. */
static inline gboolean
gst_cl_format_is_our_own (const GstCLFormat *format)
{
  return gst_cl_format_is_float (format) || format->model == GST_CL_MODEL_BAYER || format->internal;
}

gboolean gst_cl_video_info_from_structure (GstVideoInfo *video, const GstStructure *structure);
gboolean gst_cl_frame_info_from_caps (GstCLFrameInfo *info, const GstCaps *caps);
GstCLFrameInfo gst_cl_frame_info_resized (const GstCLFrameInfo *info, gint width, gint height);
GstCLFrameInfo gst_cl_frame_info_in_floats (const GstCLFrameInfo *info, gint width, gint height);
GstCLFrameInfo gst_cl_frame_info_deepened (const GstCLFrameInfo *info);
GstCLFrameInfo gst_cl_frame_info_refined (
    const GstCLFrameInfo *info, gboolean deep, gboolean full_chroma);
GstCLFrameInfo gst_cl_frame_info_tensor (
    GstCLSampleType type, GstCLChannels channels, gint width, gint height, guint n_items);
GstCLPlane gst_cl_frame_info_plane (const GstCLFrameInfo *info, guint plane);
gboolean gst_cl_frame_info_same_shape (const GstCLFrameInfo *a, const GstCLFrameInfo *b);
gboolean gst_cl_frame_info_equal (const GstCLFrameInfo *a, const GstCLFrameInfo *b);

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
