/* clmultifilter: clfilter with several inputs. */
#include "gstclelements.h"

#include "base/gstclbasemultifilter.h"
#include "user/gstclcode.h"
#include "user/gstclcodecaps.h"
#include "user/gstcluniform.h"

#define GST_TYPE_CL_MULTI_FILTER (gst_cl_multi_filter_get_type ())
G_DECLARE_FINAL_TYPE (
    GstCLMultiFilter, gst_cl_multi_filter, GST, CL_MULTI_FILTER, GstCLBaseMultiFilter)

struct _GstCLMultiFilter {
  GstCLBaseMultiFilter parent;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (GstCLMultiFilter, gst_cl_multi_filter, GST_TYPE_CL_BASE_MULTI_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, gst_cl_uniforms_child_proxy_init))
GST_ELEMENT_REGISTER_DEFINE (
    clmultifilter, "clmultifilter", GST_RANK_NONE, GST_TYPE_CL_MULTI_FILTER)

static GstCaps *
gst_cl_multi_filter_choose_caps (GstElement *element, GstCaps *lead, GstCaps *downstream)
{
  g_autoptr (GstCaps) choices = gst_cl_caps_filter (
      gst_cl_code_map_caps (gst_cl_settings_of (element), GST_PAD_SINK, lead), downstream);

  return gst_cl_code_fixate_caps (element, lead, choices);
}

static void
gst_cl_multi_filter_class_init (GstCLMultiFilterClass *klass)
{
  GstCLBaseMultiFilterClass *filter = GST_CL_BASE_MULTI_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL filter with several inputs", "Filter/Editor/Video/Hardware",
      "Runs OpenCL C on the frames of several streams", GST_CL_AUTHOR);
  gst_cl_code_class_init (klass, TRUE);
  filter->choose_caps = gst_cl_multi_filter_choose_caps;
  filter->funcs = gst_cl_code_funcs;
}

static void
gst_cl_multi_filter_init (GstCLMultiFilter *self)
{
  gst_cl_uniforms_init (gst_cl_common_of (self));
}
