/* clconvert: any format, colour space and size to any other, as the caps ask. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "base/gstclfixate.h"
#include "base/gstclscale.h"

#define GST_TYPE_CL_CONVERT (gst_cl_convert_get_type ())
G_DECLARE_FINAL_TYPE (GstCLConvert, gst_cl_convert, GST, CL_CONVERT, GstCLBaseFilter)

struct _GstCLConvert {
  GstCLBaseFilter parent;
};

G_DEFINE_FINAL_TYPE (GstCLConvert, gst_cl_convert, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clconvert, "clconvert", GST_RANK_NONE, GST_TYPE_CL_CONVERT)

static GstCaps *
gst_cl_convert_map_caps (
    GstCLBaseFilter *base, const GstCLSettings *settings, GstPadDirection direction, GstCaps *caps)
{
  return gst_cl_caps_free_conversion (caps);
}

/* The largest part of the output that has the input's shape. */
static GstCLFrameInfo
fit_picture (const GstCLFrameInfo *in, const GstCLFrameInfo *out)
{
  guint64 wide = (guint64) in->width * in->par_n, tall = (guint64) in->height * in->par_d;
  guint64 height =
      gst_util_uint64_scale ((guint64) out->width * out->par_n, tall, wide) / out->par_d;
  guint64 width =
      gst_util_uint64_scale ((guint64) out->height * out->par_d, wide, tall) / out->par_n;

  /* A side that negotiation rounded gets no sliver of a border. */
  if (height + 1 == (guint64) out->height || width + 1 == (guint64) out->width)
    return *out;
  return gst_cl_frame_info_resized (out, (gint) CLAMP (width, 1, (guint) out->width),
      (gint) CLAMP (height, 1, (guint) out->height));
}

static gboolean
gst_cl_convert_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  const GstCLSettings *settings = plan->settings;
  const GstCLFrameInfo *out = plan->out;
  gboolean borders = gst_cl_settings_get_int (settings, "add-borders");
  GstCLFrameInfo picture = borders ? fit_picture (plan->in, out) : *out;

  if (!gst_cl_plan_add_scale (plan, gst_cl_settings_get_int (settings, "method"), &picture, error))
    return FALSE;
  if (picture.width < out->width || picture.height < out->height)
    gst_cl_plan_add_border (plan, out,
        GST_ROUND_DOWN_N ((out->width - picture.width) / 2, gst_cl_frame_info_grid_x (out)),
        GST_ROUND_DOWN_N ((out->height - picture.height) / 2, gst_cl_frame_info_grid_y (out)),
        gst_cl_settings_get_uint64 (settings, "border-color"));
  return TRUE;
}

static void
gst_cl_convert_foresee (GstElement *element, GstCLPlan *plan)
{
  GstCLFrameInfo picture = fit_picture (plan->in, plan->out);

  gst_cl_plan_foresee_scale (plan, &picture);
  if (gst_cl_frame_info_equal (&picture, plan->out))
    return;
  gst_cl_plan_add_scale (plan, GST_CL_SCALE_NEAREST, &picture, NULL);
  gst_cl_plan_add_border (plan, plan->out, 0, 0, 0);
  gst_cl_plan_foresee (plan);
}

static void
gst_cl_convert_class_init (GstCLConvertClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL converter and scaler",
      "Filter/Converter/Video/Scaler/Colorspace/Hardware", "Converts and scales video",
      GST_CL_AUTHOR);
  gst_cl_class_add_scale_method (klass);
  gst_cl_class_add_boolean (
      klass, "add-borders", "Keep the picture's shape by adding borders", TRUE);
  gst_cl_class_add_property (klass,
      g_param_spec_uint64 ("border-color", "Border color", "The borders' color, as ARGB64", 0,
          G_MAXUINT64, G_GUINT64_CONSTANT (0xffff000000000000), GST_CL_PARAM_CONTROLLABLE));
  filter->converts = TRUE;
  filter->map_caps = gst_cl_convert_map_caps;
  filter->funcs.plan = gst_cl_convert_plan;
  filter->funcs.foresee = gst_cl_convert_foresee;
}

static void
gst_cl_convert_init (GstCLConvert *self)
{
}
