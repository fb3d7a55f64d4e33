/* A step is an operation with its numbers, between two kinds of frame. An element makes its steps
 * when its properties or caps change, and they are immutable from their first use. */
#pragma once

#include "generator/gstclkey.h"

typedef struct _GstCLNode GstCLNode;
typedef struct _GstCLStep GstCLStep;

/* What changes with every frame, and so is not in a step. */
typedef struct {
  guint32 index, iteration;
  gfloat time;
} GstCLFrameTime;

/* What a gather reads for the pixel at x, y: the columns from `left` to `right` of x times `ratio`,
 * rounded down, in the rows from `up` to `down` of y. */
typedef struct {
  cl_float ratio;
  cl_int left, right, up, down;
} GstCLFootprint;

struct _GstCLStep {
  /* NULL for a step that only changes the format or the colour space. */
  GstCLOp *op;
  GstCLFrameInfo in, out;
  /* Whether the pixels that share a chroma sample before the step share one after it. */
  gboolean keeps_chroma;
  /* For GST_CL_OP_MOVES_PAIRS: whether the two pixels of each pair, from column 0, stay a pair. */
  gboolean keeps_pairs;
  /* It starts as the operation's. */
  gdouble taps;
  /* For GST_CL_OP_HAS_REACH and for GST_CL_OP_MASKS. */
  gint reach;
  struct {
    gint first, count;
  } rows;
  /* A gather that has one can read a tile. If it `continues` the filter of the gather before it,
   * that lets the two be one pass. */
  GstCLFootprint footprint;
  gboolean continues;
  /* Optional, where a constant follows a setting: the same step with constants that suit many
   * settings. A live stream on a CPU can then change the setting with no build. */
  GstCLStep *stand_in;
  GstCLNode **tables;
  guint32 words[];
};

GstCLStep *gst_cl_step_new (const GstCLOp *op, const GstCLFrameInfo *in, const GstCLFrameInfo *out);
GstCLStep *gst_cl_step_new_crop (
    const GstCLFrameInfo *in, const GstCLFrameInfo *out, gint x, gint y);
GstCLStep *gst_cl_step_new_place (
    const GstCLFrameInfo *in, const GstCLFrameInfo *out, gint x, gint y);
GstCLStep *gst_cl_step_copy (
    const GstCLStep *step, const GstCLFrameInfo *in, const GstCLFrameInfo *out);
GstCLStep *gst_cl_step_ref (const GstCLStep *step);
void gst_cl_step_unref (GstCLStep *step);

void gst_cl_step_set (GstCLStep *step, const gchar *name, const gdouble *numbers, guint n_numbers);
void gst_cl_step_set_color (GstCLStep *step, const gchar *name, const gdouble rgba[4]);
void gst_cl_step_set_table (GstCLStep *step, const gchar *name, GstCLNode *table);
gboolean gst_cl_step_set_value (
    GstCLStep *step, const GstCLParam *param, const GValue *value, GError **error);
gboolean gst_cl_step_works_on_codes (const GstCLStep *step, const GstCLContext *context);
GstCLStepKey gst_cl_step_get_key (const GstCLStep *step);
guint gst_cl_step_get_words (const GstCLStep *step, GstCLFrameTime time, guint32 *words);

/* GST_CL_STEP_SET (step, "corner", x, y) */
#define GST_CL_STEP_SET(step, name, ...) \
  gst_cl_step_set (step, name, (const gdouble[]){ __VA_ARGS__ }, \
      G_N_ELEMENTS (((const gdouble[]){ __VA_ARGS__ })))

static inline const gchar *
gst_cl_step_get_name (const GstCLStep *step)
{
  return step->op ? step->op->function : "a conversion";
}

/* Whether its taps can come from a tile on any device, or be shared between rows. */
static inline gboolean
gst_cl_step_reads_nearby (const GstCLStep *step)
{
  return step->footprint.ratio > 0 && gst_cl_op_has (step->op, GST_CL_OP_HAS_REACH);
}

static inline guint
gst_cl_step_n_words (const GstCLStep *step)
{
  return step->op ? step->op->n_words : 0;
}

static inline guint
gst_cl_step_n_tables (const GstCLStep *step)
{
  return step->op ? step->op->n_tables : 0;
}

static inline guint
gst_cl_step_n_inputs (const GstCLStep *step)
{
  return step->op ? step->op->traits.n_inputs : 1;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLStep, gst_cl_step_unref)
