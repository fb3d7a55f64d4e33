/* A step is an operation with its numbers, between two kinds of frame. An element makes its steps
 * when its properties or caps change, and they are immutable from their first use. */
#pragma once

#include "generator/gstclop.h"
#include "memory/gstclstorage.h"

/* What changes with every frame, and so is not in a step. */
typedef struct {
  guint32 index, iteration;
  gfloat time;
} GstCLFrameTime;

typedef struct {
  /* NULL for a step that only changes the format or the colour space. */
  GstCLOp *op;
  GstCLFrameInfo in, out;
  /* Whether the pixels that share a chroma sample before the step share one after it. */
  gboolean keeps_chroma;
  /* For an operation with GST_CL_OP_YUV, the space that it works in. */
  GstCLFrameInfo yuv;
  GstCLStorage **tables;
  guint32 words[];
} GstCLStep;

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
void gst_cl_step_set_table (GstCLStep *step, const gchar *name, GstCLStorage *table);
gboolean gst_cl_step_upload_table (GstCLStep *step, const gchar *name, gconstpointer data,
    gsize size, GstCLArena *arena, GError **error);
gboolean gst_cl_step_set_value (
    GstCLStep *step, const GstCLParam *param, const GValue *value, GError **error);
guint64 gst_cl_step_digest (const GstCLStep *step);
void gst_cl_step_get_words (const GstCLStep *step, GstCLFrameTime moment, guint32 *words);

/* GST_CL_STEP_SET (step, "corner", x, y) */
#define GST_CL_STEP_SET(step, name, ...) \
  gst_cl_step_set (step, name, (const gdouble[]){ __VA_ARGS__ }, \
      G_N_ELEMENTS (((const gdouble[]){ __VA_ARGS__ })))

static inline gboolean
gst_cl_step_is (const GstCLStep *step, GstCLOpKind kind)
{
  return step->op && step->op->kind == kind;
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
gst_cl_step_n_sides (const GstCLStep *step)
{
  return step->op ? step->op->n_sides : 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLStep, gst_cl_step_unref)
