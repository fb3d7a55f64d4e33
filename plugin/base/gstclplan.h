/* A plan is what an element does to every frame until its properties or caps change. */
#pragma once

#include "gstclcommon.h"
#include "gstclmeta.h"
#include "graph/gstclnode.h"

typedef struct {
  const GstCLSettings *settings;
  const GstCLFrameInfo *in, *out;
  GstCLCommon *common;
  /* Where the steps put the picture. */
  GstCLPlacement placement;

  /*< private >*/
  GstCLFrameInfo ends[2];
  GPtrArray *steps;
} GstCLPlan;

GstCLPlan *gst_cl_plan_new (
    GstCLCommon *common, const GstCLFrameInfo *in, const GstCLFrameInfo *out);
void gst_cl_plan_free (GstCLPlan *plan);

const GstCLFrameInfo *gst_cl_plan_get_frame (const GstCLPlan *plan);
GstCLStep *gst_cl_plan_add (GstCLPlan *plan, GstCLBuiltin *builtin, const GstCLFrameInfo *out);
GstCLStep *gst_cl_plan_add_step (GstCLPlan *plan, GstCLStep *step);
gboolean gst_cl_plan_require_progressive (const GstCLPlan *plan, const gchar *deed, GError **error);

/* What a recursive filter remembers. A zeroed structure is empty. */
typedef struct {
  GstCLMemory *frame;
  guint age;
} GstCLFeedback;

GstCLMemory *gst_cl_plan_apply (const GstCLPlan *plan, GstCLMemory *frame, GError **error);
GstCLMemory *gst_cl_plan_apply_recursively (
    const GstCLPlan *plan, GstCLMemory *frame, GstCLFeedback *feedback, GError **error);
void gst_cl_feedback_clear (GstCLFeedback *feedback);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLPlan, gst_cl_plan_free)
