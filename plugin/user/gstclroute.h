/* A route takes an element's inputs to the frames that a user's code sees, runs the code, and takes
 * what it made to the output. */
#pragma once

#include "base/gstclplan.h"
#include "gstcllaunch.h"

/* With neither a step nor a call, the first input goes to the output. */
typedef struct {
  /* Pixel code is a step without its frames, for the numbers and tables. */
  GstCLStep *step;
  GstCLBoundKernel *call;
  guint iterations;
} GstCLRunnable;

typedef struct _GstCLRoute GstCLRoute;

GstCLRoute *gst_cl_route_new (GstCLCommon *common, const GstCLRunnable *runnable,
    GstCLMemory *const *inputs, guint n_inputs, const GstCLFrameInfo *out, GError **error);
void gst_cl_route_free (GstCLRoute *route);

gboolean gst_cl_route_fits (
    const GstCLRoute *route, GstCLMemory *const *inputs, guint n_inputs, const GstCLFrameInfo *out);
const GstCLFrameInfo *gst_cl_route_get_made (const GstCLRoute *route);
GstCLMemory *gst_cl_route_run (const GstCLRoute *route, GstCLMemory *const *inputs,
    GstCLHistory *history, GBytes **result, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLRoute, gst_cl_route_free)
