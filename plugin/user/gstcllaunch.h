/* Runs a user's code that cannot stay pending: a call, or pixel code that iterates or remembers.
 * However many launches that takes, they are one work. */
#pragma once

#include "gstclarguments.h"
#include "gstclhistory.h"
#include "graph/gstclstep.h"

/* One frame's worth of everything that the code sees. */
typedef struct {
  GstCLArena *arena;
  GstCLFrameTime moment;
  GstCLHistory *history;
  /* There are as many as the code reads. A filter has the first even if it reads none. */
  GstCLMemory *inputs[GST_CL_MAX_INPUTS];
  const GstCLFrameInfo *out;
  /* Set by a call that has a result. */
  GBytes *result;
} GstCLScene;

GstCLMemory *gst_cl_launch_call (const GstCLBoundKernel *call, GstCLScene *scene, GError **error);
GstCLMemory *gst_cl_launch_pixel (
    const GstCLStep *step, guint iterations, GstCLScene *scene, GError **error);
