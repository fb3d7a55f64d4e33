/* Reads and writes the codes of a frame. */
#include "codes.h"

GstVideoInfo
video_info (const gchar *format, gint width, gint height, const gchar *more_caps)
{
  g_autofree gchar *text =
      g_strdup_printf ("video/x-raw,format=%s,width=%d,height=%d,framerate=30/1%s%s", format, width,
          height, more_caps ? "," : "", more_caps ? more_caps : "");
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstVideoInfo info;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  /* GStreamer 1.22 ignores it in caps that have no colorimetry. */
  const gchar *site = gst_structure_get_string (gst_caps_get_structure (caps, 0), "chroma-site");
  if (site)
    info.chroma_site = gst_video_chroma_site_from_string (site);
  return info;
}

/* GStreamer's own functions lose samples of a few formats at the end of a row of an odd width. */
gboolean
video_info_is_sound (const GstVideoInfo *info)
{
  const gchar *name = GST_VIDEO_INFO_NAME (info);

  return info->width % 2 == 0 ||
      !(g_str_has_suffix (name, "LE32") || g_str_equal (name, "VYUY") ||
          g_str_equal (name, "UYVP"));
}

static gpointer
code_address (const GstVideoFrame *frame, guint c, gint x, gint y)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  /* GStreamer 1.22.0 gives the offset of P010's V in samples rather than in bytes. */
  guint offset = GST_ROUND_UP_N (format->poffset[c], format->depth[0] > 8 ? 2 : 1);

  return (guint8 *) frame->data[format->plane[c]] + offset +
      (gssize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, c) +
      (gssize) x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, c);
}

guint
top_code (const GstVideoInfo *info, guint component)
{
  const guint *depth = info->finfo->depth;

  return (1U << (depth[component] ? depth[component] : depth[0])) - 1;
}

/* Whether GStreamer's description says where each sample is. For the other formats only its
 * functions that pack and unpack a row know that. */
static gboolean
is_described (const GstVideoFormatInfo *format)
{
  gboolean are_apart = format->n_components == 1 || format->plane[0] != format->plane[1] ||
      format->poffset[0] != format->poffset[1];

  return format->pixel_stride[0] > 0 && are_apart && format->format != GST_VIDEO_FORMAT_VYUY;
}

static gboolean
is_big_endian (const GstVideoFormatInfo *format)
{
  return g_str_has_suffix (format->name, "BE");
}

/* The unpacked row that has a row of one component. */
typedef struct {
  gint y;
  GstVideoPackFlags flags;
  gpointer data;
} Row;

static Row
unpack_row (const GstVideoFrame *frame, guint component, gint y)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  gboolean has_fields = GST_VIDEO_INFO_IS_INTERLACED (&frame->info);
  guint sub = format->h_sub[component];
  Row row = { has_fields && sub ? (y / 2 << (sub + 1)) + y % 2 : y << sub,
    has_fields ? GST_VIDEO_PACK_FLAG_INTERLACED : 0, g_malloc0_n (frame->info.width + 8, 8) };

  format->unpack_func (
      format, row.flags, row.data, frame->data, frame->info.stride, 0, row.y, frame->info.width);
  return row;
}

/* An unpacked pixel has alpha first. */
static gsize
place_in_row (const GstVideoFormatInfo *format, guint component, gint x)
{
  return ((gsize) x << format->w_sub[component]) * 4 + (component + 1) % 4;
}

guint
frame_code (const GstVideoFrame *frame, guint component, gint x, gint y)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  gconstpointer address = code_address (frame, component, x, y);

  if (!is_described (format)) {
    g_autofree gpointer row = unpack_row (frame, component, y).data;
    gsize i = place_in_row (format, component, x);

    return (format->depth[0] > 8 ? ((guint16 *) row)[i] : ((guint8 *) row)[i] << 8) >>
        (16 - format->depth[component]);
  }
  if (format->depth[0] == 8)
    return *(const guint8 *) address;
  return (is_big_endian (format) ? GST_READ_UINT16_BE (address) : GST_READ_UINT16_LE (address)) >>
      format->shift[component];
}

static void
pack_code (const GstVideoFrame *frame, guint component, gint x, gint y, guint code)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  Row row = unpack_row (frame, component, y);
  gsize i = place_in_row (format, component, x);

  if (format->depth[0] > 8)
    ((guint16 *) row.data)[i] = code << (16 - format->depth[component]);
  else
    ((guint8 *) row.data)[i] = code << (8 - format->depth[component]);
  format->pack_func (format, row.flags, row.data, 0, (gpointer *) frame->data, frame->info.stride,
      frame->info.chroma_site, row.y, frame->info.width);
  g_free (row.data);
}

void
set_code (const GstVideoFrame *frame, guint component, gint x, gint y, guint code)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  gpointer address = code_address (frame, component, x, y);

  if (!is_described (format))
    pack_code (frame, component, x, y, code);
  else if (format->depth[0] == 8)
    *(guint8 *) address = code;
  else if (is_big_endian (format))
    GST_WRITE_UINT16_BE (address, code << format->shift[component]);
  else
    GST_WRITE_UINT16_LE (address, code << format->shift[component]);
}

GstVideoFrame
map_frame (const GstVideoInfo *info, GstBuffer *buffer, GstMapFlags flags)
{
  GstVideoFrame frame;

  g_assert_true (
      gst_video_frame_map (&frame, info, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF));
  return frame;
}

GstVideoFrame
new_frame (const GstVideoInfo *info)
{
  return map_frame (
      info, gst_buffer_new_wrapped (g_malloc0 (info->size), info->size), GST_MAP_WRITE);
}

GstBuffer *
finish_frame (GstVideoFrame *frame)
{
  GstBuffer *buffer = frame->buffer;

  gst_video_frame_unmap (frame);
  return buffer;
}

/* Every code is as likely, so YUV noise is mostly out of gamut. Padding is 0. */
GstBuffer *
noise_frame (const GstVideoInfo *info, guint seed)
{
  GstVideoFrame frame = new_frame (info);
  guint64 state = seed;

  FOR_EACH_CODE (info, c, x, y) {
    state = state * G_GUINT64_CONSTANT (6364136223846793005) + 1442695040888963407U;
    set_code (&frame, c, x, y, state >> 40 & top_code (info, c));
  }
  return finish_frame (&frame);
}

/* The largest difference between two visible codes. */
guint
frames_differ_by (const GstVideoInfo *info, GstBuffer *a, GstBuffer *b)
{
  GstVideoFrame first = map_frame (info, a, GST_MAP_READ),
                second = map_frame (info, b, GST_MAP_READ);
  gint most = 0;

  FOR_EACH_CODE (info, c, x, y) {
    gint difference = (gint) frame_code (&first, c, x, y) - (gint) frame_code (&second, c, x, y);

    most = MAX (most, ABS (difference));
  }
  gst_video_frame_unmap (&first);
  gst_video_frame_unmap (&second);
  return most;
}

guint
code_at (const GstVideoInfo *info, GstBuffer *buffer, guint component, gint x, gint y)
{
  GstVideoFrame frame = map_frame (info, buffer, GST_MAP_READ);
  guint code = frame_code (&frame, component, x, y);

  gst_video_frame_unmap (&frame);
  return code;
}
