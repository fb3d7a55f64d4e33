/* A plan is what an element does to every frame until its properties or caps change. */
#pragma once

#include "graph/gstclnode.h"
#include "gstclcommon.h"
#include "gstclmeta.h"

typedef struct {
  const GstCLSettings *settings;
  /* `in` is an array. */
  const GstCLFrameInfo *in, *out;
  guint n_inputs;
  GstCLCommon *common;
  /* Where the steps put each input's picture. The first stays where it is until
   * gst_cl_plan_place() says otherwise, and the others are in doubt until they are set. */
  GstCLPlacement *placements;
  /* Whether the steps take care of inputs whose light is not the output's. */
  gboolean converts_light;
  /* Optional: what else the element has worked out for these settings and caps. */
  gpointer data;
  GDestroyNotify free_data;

  /*< private >*/
  GPtrArray *steps;
  /* How many of the steps the placement accounts for. */
  guint n_placed;
  GstCLFrameInfo frames[];
} GstCLPlan;

GstCLPlan *gst_cl_plan_new (
    GstCLCommon *common, const GstCLFrameInfo *in, guint n_inputs, const GstCLFrameInfo *out);
void gst_cl_plan_free (GstCLPlan *plan);

const GstCLFrameInfo *gst_cl_plan_get_frame (const GstCLPlan *plan);
GstCLStep *gst_cl_plan_add (GstCLPlan *plan, GstCLBuiltin *builtin, const GstCLFrameInfo *out);
GstCLStep *gst_cl_plan_add_step (GstCLPlan *plan, GstCLStep *step);
gboolean gst_cl_plan_is_for_cpu (const GstCLPlan *plan);
gboolean gst_cl_plan_goes_down_first (const GstCLPlan *plan);
void gst_cl_plan_set_footprint (GstCLPlan *plan, GstCLFootprint reads);
void gst_cl_plan_place (GstCLPlan *plan, GstCLPlacement placement);
GstCLPlacement gst_cl_plan_get_placement (const GstCLPlan *plan, guint input);
gboolean gst_cl_plan_set_table (
    const GstCLPlan *plan, GstCLStep *step, const gchar *name, GBytes *data, GError **error);
gboolean gst_cl_plan_require_progressive (const GstCLPlan *plan, const gchar *deed, GError **error);
gboolean gst_cl_plan_check (const GstCLPlan *plan, const GstCLPlan *running, GError **error);

GstCLNode *gst_cl_plan_apply (const GstCLPlan *plan, GstCLNode *const *frames);

void gst_cl_plan_foresee (GstCLPlan *plan);
void gst_cl_plan_foresee_op (GstCLPlan *plan, GstCLBuiltin *builtin);
gboolean gst_cl_plan_foresees_any_caps (const GstCLPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLPlan, gst_cl_plan_free)
