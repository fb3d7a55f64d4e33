/* cldenoise: removes noise in space and in time, from this frame and earlier ones alone. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"

#include <math.h>

#define GST_TYPE_CL_DENOISE (gst_cl_denoise_get_type ())
G_DECLARE_FINAL_TYPE (GstCLDenoise, gst_cl_denoise, GST, CL_DENOISE, GstCLBaseFilter)

struct _GstCLDenoise {
  GstCLBaseFilter parent;
};

G_DEFINE_FINAL_TYPE (GstCLDenoise, gst_cl_denoise, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cldenoise, "cldenoise", GST_RANK_NONE, GST_TYPE_CL_DENOISE)

/* The standard deviation of the noise that a strength of 1 is for. */
#define STRONGEST_NOISE (20. / 255)
#define MOST_PAST 0.8

static gdouble
scale_for (gdouble strength, const GstCLFrameInfo *info)
{
  gdouble noise = fmax (strength, 1e-4) * STRONGEST_NOISE;

  return 1 / (noise * noise * gst_cl_format_n_colors (info->format));
}

static void
add_steps (GstCLPlan *plan, gdouble spatial, gdouble temporal)
{
  static GstCLBuiltin denoise = { "denoise.cl", "gst_cl_denoise",
    { GST_CL_OP_GATHER,
        GST_CL_OP_ANY_SPACE | GST_CL_OP_WIDE | GST_CL_OP_HAS_REACH | GST_CL_OP_RECURSIVE, 150, 9,
        2 } };
  /* In 8 bits the average would stop short of a slow change, and leave a ghost. */
  GstCLFrameInfo deep = gst_cl_frame_info_deepened (plan->in);
  GstCLStep *step = gst_cl_plan_add (plan, &denoise, &deep);

  GST_CL_STEP_SET (step, "rows", gst_cl_frame_info_row_step (plan->in));
  step->reach = 1;
  GST_CL_STEP_SET (step, "spatial_scale", scale_for (spatial, plan->in));
  GST_CL_STEP_SET (step, "temporal_scale", scale_for (temporal, plan->in));
  GST_CL_STEP_SET (step, "most_past", temporal > 0 ? MOST_PAST : 0);
  gst_cl_plan_add (plan, NULL, plan->out);
  /* The past counts only where it looks like the present, and so shows nothing else. */
  gst_cl_plan_place (plan, gst_cl_placement_smear (gst_cl_frame_info_row_step (plan->in)));
}

static gboolean
gst_cl_denoise_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  gdouble spatial = gst_cl_settings_get_double (plan->settings, "spatial");
  gdouble temporal = gst_cl_settings_get_double (plan->settings, "temporal");

  if (spatial > 0 || temporal > 0)
    add_steps (plan, spatial, temporal);
  else
    gst_cl_history_set (&plan->common->history, NULL);
  return TRUE;
}

static void
gst_cl_denoise_foresee (GstElement *element, GstCLPlan *plan)
{
  add_steps (plan, 1, 1);
  gst_cl_plan_foresee (plan);
}

static void
gst_cl_denoise_class_init (GstCLDenoiseClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL denoiser",
      "Filter/Effect/Video/Hardware", "Removes noise, keeping edges and motion", GST_CL_AUTHOR);
  gst_cl_class_add_number (
      klass, "spatial", "Strength within a frame; 0.5 suits noise of 10 in 255", 0, 1, 0.5);
  gst_cl_class_add_number (
      klass, "temporal", "Strength between frames, on the same scale", 0, 1, 0.5);
  filter->funcs.plan = gst_cl_denoise_plan;
  filter->funcs.foresee = gst_cl_denoise_foresee;
}

static void
gst_cl_denoise_init (GstCLDenoise *self)
{
}
