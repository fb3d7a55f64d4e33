/* A pass is one launch: it reads a frame once, applies a list of steps, and writes a frame once. */
#pragma once

#include "generator/gstclaccess.h"
#include "gstclstep.h"
#include "memory/gstclbatch.h"

/* Bounds a program's size, so that a long chain builds in time linear in its length. */
#define GST_CL_MAX_STEPS 32
#define GST_CL_MAX_WORDS 1024
#define GST_CL_MAX_TABLES 64
#define GST_CL_MAX_SIDES 8
/* Of a GPU's work-item that has more than one. */
#define GST_CL_ITEM_ROWS 4

typedef struct {
  GstCLEnd source, target;
  guint n_sides;
  GstCLEnd sides[GST_CL_MAX_SIDES];
  /* The first side is the target itself, whose pixels are read and then replaced. */
  gboolean in_place;
  /* Set when it is enqueued. */
  gboolean for_cpu, loads_pairs, shares_rows;
  /* At most one of them is a gather, and at most one has sides. */
  guint n_steps;
  const GstCLStep *steps[GST_CL_MAX_STEPS];
  GstCLFrameTime moments[GST_CL_MAX_STEPS];
  /* Who added each step. Only where the context is traced. */
  GstCLClient *owners[GST_CL_MAX_STEPS];
} GstCLPass;

gboolean gst_cl_pass_has_room (GstCLContext *context, guint n_words, guint n_tables, guint n_sides);
void gst_cl_pass_enqueue (GstCLPass *pass, GstCLBatch *batch);
gboolean gst_cl_pass_check_op (GstCLContext *context, const GstCLOp *op, GError **error);

static inline const GstCLStep *
gst_cl_pass_find (const GstCLPass *pass, GstCLOpKind kind)
{
  for (guint i = 0; i < pass->n_steps; i++) {
    if (gst_cl_step_is (pass->steps[i], kind))
      return pass->steps[i];
  }
  return NULL;
}
