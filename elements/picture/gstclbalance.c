/* clbalance: brightness, contrast, hue and saturation as videobalance, then gamma. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"

#include <math.h>

#define GST_TYPE_CL_BALANCE (gst_cl_balance_get_type ())
G_DECLARE_FINAL_TYPE (GstCLBalance, gst_cl_balance, GST, CL_BALANCE, GstCLBaseFilter)

struct _GstCLBalance {
  GstCLBaseFilter parent;
};

G_DEFINE_FINAL_TYPE (GstCLBalance, gst_cl_balance, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clbalance, "clbalance", GST_RANK_NONE, GST_TYPE_CL_BALANCE)

static GstCLBuiltin balance = { "balance.cl", "gst_cl_balance",
  { GST_CL_OP_POINT, GST_CL_OP_YUV | GST_CL_OP_KEEPS_GRIDS, 5 } };
static GstCLBuiltin luma_gamma = { "balance.cl", "gst_cl_luma_gamma",
  { GST_CL_OP_POINT, GST_CL_OP_YUV | GST_CL_OP_KEEPS_GRIDS, 12 } };

static gboolean
gst_cl_balance_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  const GstCLSettings *settings = plan->settings;
  gdouble angle = G_PI * gst_cl_settings_get_double (settings, "hue");
  gdouble saturation = gst_cl_settings_get_double (settings, "saturation");

  if (angle != 0 || saturation != 1 || gst_cl_settings_get_double (settings, "brightness") != 0 ||
      gst_cl_settings_get_double (settings, "contrast") != 1) {
    GstCLStep *step = gst_cl_plan_add (plan, &balance, plan->out);

    GST_CL_STEP_SET (step, "turn", cos (angle) * saturation, sin (angle) * saturation);
  }
  if (gst_cl_settings_get_double (settings, "gamma") != 1)
    gst_cl_plan_add (plan, &luma_gamma, plan->out);
  return TRUE;
}

static void
gst_cl_balance_foresee (GstElement *element, GstCLPlan *plan)
{
  gst_cl_plan_foresee_op (plan, &balance);
  gst_cl_plan_foresee_op (plan, &luma_gamma);
}

static void
gst_cl_balance_class_init (GstCLBalanceClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL video balance",
      "Filter/Effect/Video/Hardware", "Adjusts brightness, contrast, hue, saturation and gamma",
      GST_CL_AUTHOR);
  gst_cl_class_add_number (klass, "brightness", "Added to luma", -1, 1, 0);
  gst_cl_class_add_number (klass, "contrast", "Multiplies luma", 0, 2, 1);
  gst_cl_class_add_number (klass, "hue", "Turns chroma, in half turns", -1, 1, 0);
  gst_cl_class_add_number (klass, "saturation", "Multiplies chroma", 0, 2, 1);
  gst_cl_class_add_number (klass, "gamma", "Above 1 brightens the mid-tones", 0.01, 10, 1);
  filter->funcs.plan = gst_cl_balance_plan;
  filter->funcs.foresee = gst_cl_balance_foresee;
}

static void
gst_cl_balance_init (GstCLBalance *self)
{
}
