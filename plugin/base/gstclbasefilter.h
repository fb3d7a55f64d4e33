/* The base of filters from device frames to device frames. A filter declares its properties and
 * says which steps they stand for; the rest is here. */
#pragma once

#include "gstclbasetransform.h"
#include "gstclplanner.h"

#define GST_TYPE_CL_BASE_FILTER (gst_cl_base_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstCLBaseFilter, gst_cl_base_filter, GST, CL_BASE_FILTER, GstCLBaseTransform)

struct _GstCLBaseFilterClass {
  GstCLBaseTransformClass parent_class;

  /* Whether the output's format and colour space can differ from the input's. */
  gboolean converts;

  GstCLFilterFuncs funcs;
  /* Optional, for a filter whose output caps are not its input's: as transform_caps(), from any
   * thread. When a change of properties outdates the output's caps, they are negotiated again. */
  GstCaps *(*map_caps) (GstCLBaseFilter *self, const GstCLSettings *settings,
      GstPadDirection direction, GstCaps *caps);
};

void gst_cl_base_filter_replan (GstCLBaseFilter *self);
