/* clsharpen: an unsharp mask. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "gstclgaussian.h"

#define GST_TYPE_CL_SHARPEN (gst_cl_sharpen_get_type ())
G_DECLARE_FINAL_TYPE (GstCLSharpen, gst_cl_sharpen, GST, CL_SHARPEN, GstCLBaseFilter)

struct _GstCLSharpen {
  GstCLBaseFilter parent;
};

G_DEFINE_FINAL_TYPE (GstCLSharpen, gst_cl_sharpen, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clsharpen, "clsharpen", GST_RANK_NONE, GST_TYPE_CL_SHARPEN)

static gboolean
gst_cl_sharpen_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  if (gst_cl_settings_get_double (plan->settings, "amount") != 0)
    gst_cl_plan_add_gaussian (plan, gst_cl_settings_get_double (plan->settings, "sigma"), TRUE);
  return TRUE;
}

static void
gst_cl_sharpen_foresee (GstElement *element, GstCLPlan *plan)
{
  gst_cl_plan_foresee_gaussian (plan, TRUE);
}

static void
gst_cl_sharpen_class_init (GstCLSharpenClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL sharpener",
      "Filter/Effect/Video/Hardware", "Sharpens video with an unsharp mask", GST_CL_AUTHOR);
  gst_cl_class_add_number (
      klass, "sigma", "The size of the detail, in pixels", 0, GST_CL_MAX_SIGMA, 1);
  gst_cl_class_add_number (klass, "amount", "How many times the detail is added", 0, 10, 1);
  gst_cl_class_add_number (
      klass, "threshold", "Fainter detail is left alone, on a scale of 0 to 1", 0, 1, 0);
  filter->funcs.plan = gst_cl_sharpen_plan;
  filter->funcs.foresee = gst_cl_sharpen_foresee;
}

static void
gst_cl_sharpen_init (GstCLSharpen *self)
{
}
