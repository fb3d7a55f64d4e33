/* clfilter: runs the user's own OpenCL C, either statements on a pixel or a whole kernel. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "user/gstclcode.h"
#include "base/gstclfixate.h"

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type ())
G_DECLARE_FINAL_TYPE (GstCLFilter, gst_cl_filter, GST, CL_FILTER, GstCLBaseFilter)

struct _GstCLFilter {
  GstCLBaseFilter parent;
};

G_DEFINE_FINAL_TYPE (GstCLFilter, gst_cl_filter, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clfilter, "clfilter", GST_RANK_NONE, GST_TYPE_CL_FILTER)

static GstCaps *
gst_cl_filter_map_caps (
    GstCLBaseFilter *base, const GstCLSettings *settings, GstPadDirection direction, GstCaps *caps)
{
  return gst_cl_caps_free_conversion (caps);
}

static void
gst_cl_filter_class_init (GstCLFilterClass *klass)
{
  GstCLBaseFilterClass *filter_class = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL filter",
      "Filter/Effect/Video/Hardware", "Runs OpenCL C on every frame", GST_CL_AUTHOR);
  gst_cl_code_class_init (klass, TRUE);
  filter_class->converts = filter_class->converts_last = TRUE;
  filter_class->map_caps = gst_cl_filter_map_caps;
  filter_class->funcs = gst_cl_code_funcs;
}

static void
gst_cl_filter_init (GstCLFilter *self)
{
}
