/* What cloverlay draws for a region's label. */
#pragma once

#include <gst/video/video.h>

void gst_cl_label_get_color (GQuark label, gdouble rgba[4]);
GstBuffer *gst_cl_label_render (GQuark label, gint size);
