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

  /* Whether the output's size, format and colour space can differ from the first input's. */
  gboolean converts;
  GstCLFilterFuncs funcs;
};
