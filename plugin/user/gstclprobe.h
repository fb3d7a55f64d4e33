/* Tries a kernel that writes through a pointer, because nothing in its signature says which bytes
 * it will touch. It runs twice on scratch memory: its output starts as known noise and has more
 * noise after it, and its inputs have other bytes after them each time. */
#pragma once

#include "base/gstclcommon.h"
#include "gstclarguments.h"

/* An input is followed by so many times its own bytes: enough for RGBA in place of grey. */
#define GST_CL_PROBE_REACH 4

/* Returns the node of a run that writes `output`. `nodes` has a node or NULL for each argument. */
typedef GstCLNode *(*GstCLProbeFunc) (gpointer data, GPtrArray *nodes, GstCLNode *output);

typedef struct {
  GstCLCommon *common;
  const GstCLBoundKernel *bound;
  const GstCLFrameInfo *out;
  /* Those that the real run will get. */
  const GPtrArray *nodes;
  GstCLProbeFunc run;
  gpointer data;
} GstCLProbe;

gboolean gst_cl_probe_run (const GstCLProbe *probe, gboolean *overreads, GError **error);
