/* clblur: a Gaussian blur. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "gstclgaussian.h"

#define GST_TYPE_CL_BLUR (gst_cl_blur_get_type ())
G_DECLARE_FINAL_TYPE (GstCLBlur, gst_cl_blur, GST, CL_BLUR, GstCLBaseFilter)

struct _GstCLBlur {
  GstCLBaseFilter parent;
};

G_DEFINE_FINAL_TYPE (GstCLBlur, gst_cl_blur, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clblur, "clblur", GST_RANK_NONE, GST_TYPE_CL_BLUR)

static gboolean
gst_cl_blur_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  gst_cl_plan_add_gaussian (plan, gst_cl_settings_get_double (plan->settings, "sigma"), FALSE);
  return TRUE;
}

static void
gst_cl_blur_foresee (GstElement *element, GstCLPlan *plan)
{
  gst_cl_plan_foresee_gaussian (plan, FALSE);
}

static void
gst_cl_blur_class_init (GstCLBlurClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL blur",
      "Filter/Effect/Video/Hardware", "Blurs video with a Gaussian", GST_CL_AUTHOR);
  gst_cl_class_add_number (
      klass, "sigma", "The Gaussian's standard deviation, in pixels", 0, GST_CL_MAX_SIGMA, 1.2);
  filter->funcs.plan = gst_cl_blur_plan;
  filter->funcs.foresee = gst_cl_blur_foresee;
}

static void
gst_cl_blur_init (GstCLBlur *self)
{
}
