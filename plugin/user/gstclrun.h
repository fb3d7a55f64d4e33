/* Runs a user's code on frames that are as it should see them, as often as `iterations` says. */
#pragma once

#include "base/gstclcommon.h"
#include "gstclarguments.h"

/* Code that has been built and has its uniforms. It is an atomic rc box, and immutable. With
 * neither a step nor a kernel, the first input goes to the output. */
typedef struct {
  /* Pixel code is a step without its frames, for the numbers and tables. */
  GstCLStep *step;
  GstCLBoundKernel *kernel;
  guint iterations;
} GstCLRunnable;

/* What the code keeps from frame to frame, beside the element's history. Zeroed, it is empty. */
typedef struct {
  GstCLFrameInfo made;
  /* For each plane, float RGBA pixels: the state and the next state. Unlike other storage they are
   * written again and again, which is safe because only the compute queue ever sees them. */
  GstCLNode *planes[GST_CL_MAX_PLANES][2];
  /* How many iterations go into one job, and the job's time that this last followed. */
  guint per_job;
  gint64 seen_job_us;
} GstCLState;

/* All that the code sees of one frame. */
typedef struct {
  GstCLCommon *common;
  const GstCLRunnable *runnable;
  GstCLState *state;
  /* There are as many as the code reads, and always a first. */
  GstCLNode *inputs[GST_CL_MAX_INPUTS];
  const GstCLFrameInfo *out;
  /* Set by a kernel that has a result. */
  GBytes *result;
} GstCLRun;

void gst_cl_runnable_unref (GstCLRunnable *runnable);
void gst_cl_state_clear (GstCLState *state);

GstCLNode *gst_cl_run_pixel_code (GstCLRun *run, const GstCLStep *step, GError **error);
GstCLNode *gst_cl_run_kernel (GstCLRun *run, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLRunnable, gst_cl_runnable_unref)
