/* cldebayer: from a sensor's Bayer mosaic to colour, with its levels, white balance and gamma. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "base/gstclfixate.h"

#include <string.h>

#define GST_TYPE_CL_DEBAYER (gst_cl_debayer_get_type ())
G_DECLARE_FINAL_TYPE (GstCLDebayer, gst_cl_debayer, GST, CL_DEBAYER, GstCLBaseFilter)

struct _GstCLDebayer {
  GstCLBaseFilter parent;
  gboolean has_matrix;
  gdouble matrix[9];
};

G_DEFINE_FINAL_TYPE (GstCLDebayer, gst_cl_debayer, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cldebayer, "cldebayer", GST_RANK_NONE, GST_TYPE_CL_DEBAYER)

enum {
  METHOD_BILINEAR,
  METHOD_MALVAR,
};

static GstCLBuiltin demosaics[] = {
  [METHOD_BILINEAR] = { "debayer.cl", "gst_cl_debayer_bilinear",
      { GST_CL_OP_GATHER, GST_CL_OP_ON_MOSAIC, 10, 9 } },
  [METHOD_MALVAR] = { "debayer.cl", "gst_cl_debayer_malvar",
      { GST_CL_OP_GATHER, GST_CL_OP_ON_MOSAIC, 15, 13 } },
};
static GstCLBuiltin color_matrix = { "debayer.cl", "gst_cl_color_matrix", { GST_CL_OP_POINT } };
static GstCLBuiltin rgb_gamma = { "debayer.cl", "gst_cl_rgb_gamma",
  { GST_CL_OP_POINT, .cost = 36 } };

static GstCaps *
gst_cl_debayer_map_caps (
    GstCLBaseFilter *base, const GstCLSettings *settings, GstPadDirection direction, GstCaps *caps)
{
  return gst_cl_caps_free_format (
      gst_caps_ref (caps), direction == GST_PAD_SINK ? "video/x-raw" : "video/x-bayer");
}

static gboolean
gst_cl_debayer_load (GstElement *element, const GstCLSettings *settings, GstCLClient *client,
    gboolean first, GError **error)
{
  GstCLDebayer *self = GST_CL_DEBAYER (element);
  gdouble matrix[9] = { 0 };
  guint count = gst_cl_settings_get_numbers (settings, "color-matrix", matrix, 9);

  if (count != 0 && count != 9)
    return GST_CL_FAIL (
        error, GST_CL_ERROR_SETTINGS, "color-matrix has %u numbers, and must have 9", count);
  self->has_matrix = count > 0;
  memcpy (self->matrix, matrix, sizeof matrix);
  return TRUE;
}

/* Sets all that is compiled in. */
static GstCLStep *
add_demosaic (GstCLPlan *plan, guint method, const GstCLFrameInfo *out)
{
  GstCLStep *step = gst_cl_plan_add (plan, &demosaics[method], out);
  gint red = (gint) gst_cl_format_red_place (plan->in->format);

  GST_CL_STEP_SET (step, "red", red & 1, red >> 1);
  GST_CL_STEP_SET (step, "clips",
      gst_cl_format_is_float (out->format) ||
          !gst_cl_color_same_space (gst_cl_frame_info_encoding (out), GST_CL_PLAIN_RGB));
  return step;
}

static gboolean
plan_demosaic (GstCLPlan *plan, const GstCLFrameInfo *out, GError **error)
{
  const GstCLSettings *settings = plan->settings;
  const GstCLFormat *mosaic = plan->in->format;
  gint top = (1 << mosaic->depth) - 1;
  gint black = gst_cl_settings_get_int (settings, "black-level");
  gint white = gst_cl_settings_get_int (settings, "white-level");

  if (white == 0)
    white = top;
  if (black >= white || white > top)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "black-level is %d and white-level %d, but they must rise and be within %s's 0 to %d",
        black, white, mosaic->name, top);

  GstCLStep *step = add_demosaic (plan, gst_cl_settings_get_int (settings, "method"), out);
  gdouble gain = (gdouble) top / (white - black);
  step->reach = 2;
  GST_CL_STEP_SET (step, "black", (gdouble) black / top);
  GST_CL_STEP_SET (step, "gains", gain * gst_cl_settings_get_double (settings, "red-gain"), gain,
      gain * gst_cl_settings_get_double (settings, "blue-gain"));
  return TRUE;
}

static gboolean
gst_cl_debayer_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  GstCLDebayer *self = GST_CL_DEBAYER (element);
  GstCLFrameInfo linear = gst_cl_frame_info_in_floats (plan->in, plan->in->width, plan->in->height);
  gboolean has_gamma = gst_cl_settings_get_double (plan->settings, "gamma") != 1;

  if (plan->in->interlaced)
    return GST_CL_FAIL (
        error, GST_CL_ERROR_UNSUPPORTED, "An interlaced mosaic cannot be debayered");
  if (!plan_demosaic (plan, self->has_matrix || has_gamma ? &linear : plan->out, error))
    return FALSE;
  if (self->has_matrix) {
    GstCLStep *step = gst_cl_plan_add (plan, &color_matrix, has_gamma ? &linear : plan->out);
    const gchar *rows[] = { "r", "g", "b" };

    for (gsize i = 0; i < 3; i++)
      gst_cl_step_set (step, rows[i], &self->matrix[3 * i], 3);
  }
  if (has_gamma)
    gst_cl_plan_add (plan, &rgb_gamma, plan->out);
  gst_cl_plan_place (plan, gst_cl_placement_smear (2));
  return TRUE;
}

static void
gst_cl_debayer_foresee (GstElement *element, GstCLPlan *plan)
{
  GstCLFrameInfo linear = gst_cl_frame_info_in_floats (plan->in, plan->in->width, plan->in->height);

  for (guint i = 0; i < G_N_ELEMENTS (demosaics); i++) {
    add_demosaic (plan, i, plan->out);
    gst_cl_plan_foresee (plan);
    add_demosaic (plan, i, &linear);
    gst_cl_plan_add (plan, &color_matrix, &linear);
    gst_cl_plan_foresee_op (plan, i ? &color_matrix : &rgb_gamma);
  }
}

static void
gst_cl_debayer_class_init (GstCLDebayerClass *klass)
{
  static const GEnumValue methods[] = { { METHOD_BILINEAR, "Bilinear", "bilinear" },
    { METHOD_MALVAR, "Malvar-He-Cutler", "malvar" }, { 0 } };
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL debayer",
      "Filter/Converter/Video/Hardware", "Turns a Bayer mosaic into color", GST_CL_AUTHOR);
  gst_cl_base_transform_class_add_pads (GST_CL_BASE_TRANSFORM_CLASS (klass),
      gst_cl_format_caps (GST_CL_CAPS_DEVICE, GST_CL_FORMATS_BAYER),
      gst_cl_format_caps (GST_CL_CAPS_DEVICE, GST_CL_FORMATS_RAW));
  gst_cl_class_add_enum (klass, "method", "How missing colors are interpolated",
      "GstCLDebayerMethod", methods, METHOD_MALVAR);
  gst_cl_class_add_int (klass, "black-level", "The sensor's code for no light", 0, 65535, 0);
  gst_cl_class_add_int (
      klass, "white-level", "The code at which it saturates, or 0 for its highest", 0, 65535, 0);
  gst_cl_class_add_number (klass, "red-gain", "Multiplies red", 0, 64, 1);
  gst_cl_class_add_number (klass, "blue-gain", "Multiplies blue", 0, 64, 1);
  gst_cl_class_add_number (klass, "gamma", "The output is light to the power 1/gamma", 0.01, 10, 1);
  gst_cl_class_add_numbers (
      klass, "color-matrix", "From the sensor's RGB to the output's: nine numbers, row by row");
  filter->converts = TRUE;
  filter->funcs.load = gst_cl_debayer_load;
  filter->map_caps = gst_cl_debayer_map_caps;
  filter->funcs.plan = gst_cl_debayer_plan;
  filter->funcs.foresee = gst_cl_debayer_foresee;
}

static void
gst_cl_debayer_init (GstCLDebayer *self)
{
}
