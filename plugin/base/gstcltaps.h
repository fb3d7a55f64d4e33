/* The weights that scale one axis with a given filter, as kernels/scale.cl reads them. */
#pragma once

#include "device/gstclerror.h"

/* The numbers are those of videoconvertscale's methods. */
typedef enum {
  GST_CL_SCALE_NEAREST = 0,
  GST_CL_SCALE_BILINEAR = 1,
  GST_CL_SCALE_LANCZOS = 3,
  GST_CL_SCALE_BILINEAR2 = 4,
  GST_CL_SCALE_CATROM = 8,
} GstCLScaleMethod;

GBytes *gst_cl_taps_new (
    GstCLScaleMethod method, gint in, gint out, gboolean fields, guint *n_taps);
GBytes *gst_cl_taps_new_spans (gint in, gint out);

#define GST_CL_FILTER_STEPS 256

GBytes *gst_cl_taps_sample_filter (GstCLScaleMethod method, gdouble *radius);
