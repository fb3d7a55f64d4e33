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
  /* For each of the step's tables, the name of the element whose result it is, or NULL. */
  const gchar **sources;
  /* The user says that the picture stays where it is. */
  gboolean keeps_geometry;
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
  /* The output that a kernel with pointers has been tried on, and whether it read past an input. */
  GstCLFrameInfo probed;
  gboolean overreads;
} GstCLState;

/* All that the code sees of one frame. */
typedef struct {
  GstCLCommon *common;
  const GstCLRunnable *runnable;
  GstCLState *state;
  /* The first input's buffer, or NULL. */
  GstBuffer *buffer;
  /* There are as many as the code reads, and always a first. Pixel code has them at the output's
   * size, and in `unscaled` at their own. */
  GstCLNode *inputs[GST_CL_MAX_INPUTS], *const *unscaled;
  const GstCLFrameInfo *out;
  /* For a kernel: as built for these frames. */
  cl_kernel handle;
  /* Set, with a reference, by a kernel that has a result. */
  GstCLNode *result;
} GstCLRun;

/* Returns the node of one iteration. `last` is that of the one before, or NULL. */
typedef GstCLNode *(*GstCLIterationFunc) (gpointer data, GstCLNode *last, GstCLFrameTime time);

void gst_cl_runnable_unref (GstCLRunnable *runnable);
void gst_cl_state_clear (GstCLState *state);

GstCLNode *const *gst_cl_run_advance_state (const GstCLRun *run, guint plane, gboolean in_images);
GstCLNode *gst_cl_run_iterate (
    const GstCLRun *run, GstCLIterationFunc make, gpointer data, GError **error);

GstCLNode *gst_cl_run_pixel_code (GstCLRun *run, const GstCLStep *planned, GError **error);
GstCLNode *gst_cl_run_kernel (GstCLRun *run, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLRunnable, gst_cl_runnable_unref)
