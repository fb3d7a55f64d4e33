/* What becomes of a frame that leaves an element. */
#pragma once

#include "gstclcommon.h"

/* Returns whether to go on to the elements after this one. */
typedef gboolean (*GstCLVisitFunc) (GstElement *element, gpointer data);

void gst_cl_output_visit_downstream (GstPad *pad, GstCLVisitFunc visit, gpointer data);
gboolean gst_cl_output_decide_allocation (GstCLCommon *common, GstQuery *query);
GstCLNode *gst_cl_output_prepare (GstCLCommon *common, GstCLNode *frame, GError **error);
gboolean gst_cl_output_finish (
    GstCLCommon *common, GstCLNode *frame, GstBuffer *output, GError **error);
