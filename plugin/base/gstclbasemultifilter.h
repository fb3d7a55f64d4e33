/* The base of filters with several inputs, which are its `sink_%u` pads in the order of their
 * numbers. A filter declares its properties and says which steps they stand for; the rest is here.
 */
#pragma once

#include "gstclaggregator.h"
#include "gstclplanner.h"

#define GST_TYPE_CL_BASE_MULTI_FILTER (gst_cl_base_multi_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstCLBaseMultiFilter, gst_cl_base_multi_filter, GST, CL_BASE_MULTI_FILTER, GstAggregator)

struct _GstCLBaseMultiFilterClass {
  GstAggregatorClass parent_class;

  /* Optional, for a filter whose output caps are not its first input's: returns them, fixed or
   * empty. They are chosen again when a property called `format` changes. */
  GstCaps *(*choose_caps) (GstElement *element, GstCaps *lead, GstCaps *downstream);
  GstCLFilterFuncs funcs;
};
