/* clfilter: runs the user's own OpenCL C, either statements on a pixel or a whole kernel. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "user/gstclcode.h"
#include "base/gstclfixate.h"

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type ())
G_DECLARE_FINAL_TYPE (GstCLFilter, gst_cl_filter, GST, CL_FILTER, GstCLBaseFilter)

struct _GstCLFilter {
  GstCLBaseFilter parent;
  GstCLCode *code;
};

G_DEFINE_FINAL_TYPE (GstCLFilter, gst_cl_filter, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clfilter, "clfilter", GST_RANK_NONE, GST_TYPE_CL_FILTER)

static gboolean
gst_cl_filter_load (GstCLBaseFilter *base, const GstCLSettings *settings, GstCLArena *arena,
    gboolean first, GError **error)
{
  GstCLFilter *self = GST_CL_FILTER (base);

  if (!self->code)
    self->code = gst_cl_code_new (GST_CL_BASE_TRANSFORM (self)->common, 1);
  return gst_cl_code_load (self->code, first, error);
}

static void
gst_cl_filter_unload (GstCLBaseFilter *base)
{
  g_clear_pointer (&GST_CL_FILTER (base)->code, gst_cl_code_free);
}

static void
gst_cl_filter_forget (GstCLBaseFilter *base)
{
  if (GST_CL_FILTER (base)->code)
    gst_cl_code_forget (GST_CL_FILTER (base)->code);
}

static GstCaps *
gst_cl_filter_map_caps (
    GstCLBaseFilter *base, const GstCLSettings *settings, GstPadDirection direction, GstCaps *caps)
{
  return gst_cl_caps_free_conversion (caps);
}

static gboolean
gst_cl_filter_plan (GstCLBaseFilter *base, GstCLPlan *plan, GError **error)
{
  plan->placement = gst_cl_placement_stretch (plan->in, plan->out);
  return TRUE;
}

static GstCLMemory *
gst_cl_filter_process (GstCLBaseFilter *base, const GstCLPlan *plan, GstCLMemory *frame,
    GstBuffer *input, GstBuffer *output, GError **error)
{
  return gst_cl_code_run (GST_CL_FILTER (base)->code, &frame, 1, plan->out, output, error);
}

static void
gst_cl_filter_class_init (GstCLFilterClass *klass)
{
  GstCLBaseFilterClass *filter_class = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL filter",
      "Filter/Effect/Video/Hardware", "Runs OpenCL C on every frame", GST_CL_AUTHOR);
  gst_cl_code_class_init (klass, TRUE);
  filter_class->converts = filter_class->reluctant = TRUE;
  filter_class->load = gst_cl_filter_load;
  filter_class->unload = gst_cl_filter_unload;
  filter_class->forget = gst_cl_filter_forget;
  filter_class->map_caps = gst_cl_filter_map_caps;
  filter_class->plan = gst_cl_filter_plan;
  filter_class->process = gst_cl_filter_process;
}

static void
gst_cl_filter_init (GstCLFilter *self)
{
}
