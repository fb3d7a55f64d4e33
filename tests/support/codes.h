/* A frame as whole numbers, found by GStreamer's description of its format. It shares no code with
 * the plugin. */
#pragma once

#include <gst/video/video.h>

GstVideoInfo video_info (const gchar *format, gint width, gint height, const gchar *more_caps);
gboolean video_info_is_sound (const GstVideoInfo *info);
guint top_code (const GstVideoInfo *info, guint component);

GstVideoFrame map_frame (const GstVideoInfo *info, GstBuffer *buffer, GstMapFlags flags);
GstVideoFrame new_frame (const GstVideoInfo *info);
GstBuffer *finish_frame (GstVideoFrame *frame);
guint frame_code (const GstVideoFrame *frame, guint component, gint x, gint y);
void set_code (const GstVideoFrame *frame, guint component, gint x, gint y, guint code);

GstBuffer *noise_frame (const GstVideoInfo *info, guint seed);
guint code_at (const GstVideoInfo *info, GstBuffer *buffer, guint component, gint x, gint y);
guint frames_differ_by (const GstVideoInfo *info, GstBuffer *a, GstBuffer *b);

#define FOR_EACH_CODE(info, c, x, y) \
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) \
    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++) \
      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (info, c); x++)
