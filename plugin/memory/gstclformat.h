/* The format table. */
#pragma once

#include "device/gstclcontext.h"

#include <gst/video/video.h>

#define GST_CL_MAX_PLANES 4
#define GST_CL_MAX_UNIT_SAMPLES 16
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
  /* If samples do not each fill a word: the bits of a unit's first four, which the rest repeat. */
  guint8 bits[4];
  /* A word has its high byte first. With `bits`, a unit is filled from its highest bit down. */
  gboolean is_big_endian;
} GstCLFormat;

/* One sample of a unit of integers. */
typedef struct {
  gchar letter;
  /* Counted from the unit's start, in the format's order of bits. */
  guint first_bit, n_bits;
  /* The first of the unit's pixels that it belongs to. */
  guint pixel;
} GstCLSample;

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
  /* With any of those: only the formats that have alpha. */
  GST_CL_FORMATS_ONLY_ALPHA = 1 << 3,
} GstCLFormats;

const GstCLFormat *gst_cl_format_find (const gchar *name);
const GstCLFormat *gst_cl_format_find_like (
    const GstCLFormat *like, guint depth, gboolean has_full_chroma);
const GstCLFormat *gst_cl_format_get_regular (const GstCLFormat *format);
const GstCLFormat *gst_cl_format_of_tensor (GstCLSampleType type, GstCLChannels channels);
gboolean gst_cl_format_is_common (const GstCLFormat *format);
GstCaps *gst_cl_format_caps (const gchar *feature, GstCLFormats which);
GstCaps *gst_cl_format_keep_mosaics (const GstCaps *caps, gboolean mosaics);
guint gst_cl_format_red_place (const GstCLFormat *format);
guint gst_cl_format_n_planes (const GstCLFormat *format);
guint gst_cl_format_n_colors (const GstCLFormat *format);
guint gst_cl_format_sample_bytes (const GstCLFormat *format);
guint gst_cl_format_unit_bytes (const GstCLFormat *format, guint plane);
guint gst_cl_format_unit_pixels (const GstCLFormat *format, guint plane);
guint gst_cl_format_list_samples (const GstCLFormat *format, guint plane, GstCLSample *samples);
gsize gst_cl_format_row_bytes (const GstCLFormat *format, guint plane, guint width);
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

static inline gboolean
gst_cl_format_is_mosaic (const GstCLFormat *format)
{
  return format->model == GST_CL_MODEL_BAYER;
}

/* Whether four pixels of a row share their chroma, as in 4:1:1. */
static inline gboolean
gst_cl_format_has_quarter_chroma (const GstCLFormat *format)
{
  return format->sub_x == 2;
}

/* Any pass can read an irregular format, but writing one takes a pass of its own. Images, generic
 * kernels and users' kernels never have one. */
static inline gboolean
gst_cl_format_is_irregular (const GstCLFormat *format)
{
  return format->bits[0] || format->is_big_endian || gst_cl_format_has_quarter_chroma (format);
}

/* Whether a pixel is four bytes of RGB, as in RGBA and BGRx. */
static inline gboolean
gst_cl_format_has_rgb_words (const GstCLFormat *format)
{
  return format->model == GST_CL_MODEL_RGB && format->depth == 8 &&
      !gst_cl_format_is_irregular (format) && gst_cl_format_unit_bytes (format, 0) == 4;
}

/* Whether no version of GStreamer that we use has a GstVideoFormat for it. */
static inline gboolean
gst_cl_format_is_our_own (const GstCLFormat *format)
{
  return gst_cl_format_is_float (format) || format->model == GST_CL_MODEL_BAYER || format->internal;
}
