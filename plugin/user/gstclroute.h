/* The plan for a user's code. Its route takes the element's inputs to the frames that the code
 * sees, and what the code makes to the output. */
#pragma once

#include "base/gstclplan.h"
#include "gstclrun.h"

gboolean gst_cl_route_check_inputs (const GstCLRunnable *runnable, guint n_inputs, GError **error);
gboolean gst_cl_route_plan (GstCLPlan *plan, GstCLRunnable *runnable, GError **error);
void gst_cl_route_foresee (GstCLPlan *plan);
GstCLNode *gst_cl_route_run (const GstCLPlan *plan, GstCLNode *const *inputs, GstCLState *state,
    GstBuffer *input, GstBuffer *output, GError **error);
