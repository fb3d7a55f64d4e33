/* The steps that scale a frame and put borders round it. */
#include "gstclscale.h"

#define MAX_UNROLLED_TAPS 12

#define AS_STORED (GST_CL_OP_ANY_SPACE | GST_CL_OP_AVERAGES)

static GstCLBuiltin nearest = { "scale.cl", "gst_cl_scale_nearest", { GST_CL_OP_MOVE, .cost = 8 } };
static GstCLBuiltin bilinear = { "scale.cl", "gst_cl_scale_bilinear",
  { GST_CL_OP_GATHER, AS_STORED | GST_CL_OP_SAMPLES, 10, 4 } };
static GstCLBuiltin bilinear_alpha = { "scale.cl", "gst_cl_scale_bilinear_alpha",
  { GST_CL_OP_GATHER, AS_STORED, 16, 4 } };
static GstCLBuiltin bilinear_listed = { "scale.cl", "gst_cl_scale_bilinear_listed",
  { GST_CL_OP_GATHER, AS_STORED, 16, 4 } };
static GstCLBuiltin one_axis = { "scale.cl", "gst_cl_scale_axis",
  { GST_CL_OP_GATHER, AS_STORED | GST_CL_OP_WIDE | GST_CL_OP_COVERS, 20 } };
static GstCLBuiltin down_on_cpu = { "scale.cl", "gst_cl_scale_axis",
  { GST_CL_OP_GATHER, AS_STORED | GST_CL_OP_WIDE | GST_CL_OP_COVERS | GST_CL_OP_KEEPS_COLUMNS,
      20 } };
static GstCLBuiltin border = { "border.cl", "gst_cl_border",
  { GST_CL_OP_POINT, AS_STORED | GST_CL_OP_MASKS, 2 } };

/* Declares the property `method`. */
void
gst_cl_class_add_scale_method (gpointer klass)
{
  static const GEnumValue values[] = {
    { GST_CL_SCALE_NEAREST, "Nearest neighbour", "nearest-neighbour" },
    { GST_CL_SCALE_BILINEAR, "Bilinear, two taps", "bilinear" },
    { GST_CL_SCALE_LANCZOS, "Lanczos, three lobes", "lanczos" },
    { GST_CL_SCALE_BILINEAR2, "Bilinear, anti-aliased", "bilinear2" },
    { GST_CL_SCALE_CATROM, "Catmull-Rom", "catrom" },
    { 0 },
  };

  gst_cl_class_add_enum (
      klass, "method", "The scaling filter", "GstCLScaleMethod", values, GST_CL_SCALE_BILINEAR);
}

static gboolean
add_axis (GstCLPlan *plan, GstCLScaleMethod method, gboolean vertical, const GstCLFrameInfo *out,
    GError **error)
{
  GstCLStep *step = gst_cl_plan_add (
      plan, vertical && gst_cl_plan_is_for_cpu (plan) ? &down_on_cpu : &one_axis, out);
  gint count = vertical ? out->height : out->width;
  guint n_taps;
  g_autoptr (GBytes) taps = gst_cl_taps_new (method, vertical ? step->in.height : step->in.width,
      count, vertical && out->interlaced, &n_taps);

  if (!gst_cl_plan_set_table (plan, step, "taps", taps, error))
    return FALSE;
  GST_CL_STEP_SET (step, "vertical", vertical);
  GST_CL_STEP_SET (step, "unrolled", n_taps <= MAX_UNROLLED_TAPS ? n_taps : 0);
  GST_CL_STEP_SET (step, "n_taps", n_taps);
  GST_CL_STEP_SET (step, "count", count);
  step->taps = n_taps;
  if (!vertical) {
    /* Taps lie evenly about a pixel's centre. The rest allows for rounding. */
    gfloat ratio = (gfloat) step->in.width / (gfloat) count;
    gint middle = (gint) (ratio / 2), half = (gint) n_taps / 2;

    gst_cl_plan_set_footprint (
        plan, (GstCLFootprint){ ratio, middle - half - 2, middle + half + 3 });
  }
  step->stand_in = gst_cl_step_copy (step, &step->in, &step->out);
  GST_CL_STEP_SET (step->stand_in, "unrolled", 0);
  return TRUE;
}

/* Integers take half the loads of floats, but would cut off an overshoot. */
static GstCLFrameInfo
frame_between (const GstCLFrameInfo *in, GstCLScaleMethod method, const GstCLFrameInfo *out)
{
  if (method == GST_CL_SCALE_BILINEAR2 && in->format->depth == 8 && out->format->depth == 8 &&
      !in->format->sub_x)
    return gst_cl_frame_info_deepened (in);
  return gst_cl_frame_info_in_floats (in, in->width, in->height);
}

/* A step for each axis: far fewer taps than both at once. */
static gboolean
add_axes (GstCLPlan *plan, GstCLScaleMethod method, const GstCLFrameInfo *out, GError **error)
{
  const GstCLFrameInfo *in = gst_cl_plan_get_frame (plan);

  if (in->width == out->width || in->height == out->height)
    return add_axis (plan, method, in->width == out->width, out, error);

  /* Going across costs a CPU more, so it is done where there are fewer rows. */
  gboolean down_first = out->height < in->height || gst_cl_plan_goes_down_first (plan);
  GstCLFrameInfo between = frame_between (in, method, out);
  between = gst_cl_frame_info_resized (
      &between, down_first ? in->width : out->width, down_first ? out->height : in->height);
  return add_axis (plan, method, down_first, &between, error) &&
      add_axis (plan, method, !down_first, out, error);
}

static gboolean
list_spans (const GstCLPlan *plan, GstCLStep *step, GError **error)
{
  g_autoptr (GBytes) spans = gst_cl_taps_new_spans (step->in.width, step->out.width);

  GST_CL_STEP_SET (step, "count", step->out.width);
  return gst_cl_plan_set_table (plan, step, "spans", spans, error);
}

static gboolean
add_scale (GstCLPlan *plan, GstCLScaleMethod method, const GstCLFrameInfo *out, GError **error)
{
  const GstCLFrameInfo *in = gst_cl_plan_get_frame (plan);
  gdouble across_ratio = (gdouble) in->width / out->width;
  gdouble down_ratio = (gdouble) in->height / out->height;
  GstCLStep *step;

  if (in->width == out->width && in->height == out->height) {
    if (!gst_cl_frame_info_equal (in, out))
      gst_cl_plan_add (plan, NULL, out);
    return TRUE;
  }

  if (method > GST_CL_SCALE_BILINEAR || (in->interlaced && in->height != out->height))
    return add_axes (plan, method, out, error);

  if (method == GST_CL_SCALE_NEAREST) {
    step = gst_cl_plan_add (plan, &nearest, out);
    GST_CL_STEP_SET (step, "out", out->width, out->height);
  } else {
    /* Where alpha is dropped, the colour under it shows, and must scale as colour does. */
    gboolean weigh = gst_cl_format_has_alpha (in->format) && gst_cl_format_has_alpha (out->format);
    gboolean lists = weigh && gst_cl_plan_is_for_cpu (plan);

    step = gst_cl_plan_add (plan,
        lists       ? &bilinear_listed
            : weigh ? &bilinear_alpha
                    : &bilinear,
        out);
    if (lists && !list_spans (plan, step, error))
      return FALSE;
  }
  GST_CL_STEP_SET (step, "ratio", across_ratio, down_ratio);
  return TRUE;
}

/* From the plan's frame so far to `out`, in size, format and colour space. */
gboolean
gst_cl_plan_add_scale (
    GstCLPlan *plan, GstCLScaleMethod method, const GstCLFrameInfo *out, GError **error)
{
  GstCLPlacement placement = gst_cl_placement_stretch (
      gst_cl_plan_get_frame (plan), out, method > GST_CL_SCALE_BILINEAR ? 3 : 1);

  if (!add_scale (plan, method, out, error))
    return FALSE;
  gst_cl_plan_place (plan, placement);
  return TRUE;
}

/* Foresees every method from the plan's input to `out`. */
void
gst_cl_plan_foresee_scale (GstCLPlan *plan, const GstCLFrameInfo *out)
{
  static GstCLBuiltin *const all[] = { &nearest, &bilinear, &bilinear_alpha, &one_axis, &border };
  /* Catmull-Rom's stand-ins are Lanczos's too. */
  static const GstCLScaleMethod methods[] = { GST_CL_SCALE_NEAREST, GST_CL_SCALE_BILINEAR,
    GST_CL_SCALE_BILINEAR2, GST_CL_SCALE_CATROM };

  if (gst_cl_plan_foresees_any_caps (plan)) {
    gst_cl_plan_add_step (plan, gst_cl_step_new_place (gst_cl_plan_get_frame (plan), out, 0, 0));
    for (guint i = 0; i < G_N_ELEMENTS (all); i++)
      gst_cl_plan_foresee_op (plan, all[i]);
    return;
  }
  for (guint i = 0; i < G_N_ELEMENTS (methods); i++) {
    gst_cl_plan_add_scale (plan, methods[i], out, NULL);
    gst_cl_plan_foresee (plan);
  }
}

/* Puts the plan's frame so far at (x, y) in `out`, which differs from it only in size. The corner
 * must be on the chroma grid. `argb` has 16 bits for each component. */
void
gst_cl_plan_add_border (GstCLPlan *plan, const GstCLFrameInfo *out, gint x, gint y, guint64 argb)
{
  const GstCLFrameInfo *in = gst_cl_plan_get_frame (plan);
  gdouble color[4];

  for (guint i = 0; i < 4; i++)
    color[i] = (gdouble) (argb >> (48 - (i + 1) % 4 * 16) & 65535) / 65535;

  gst_cl_plan_add_step (plan, gst_cl_step_new_place (in, out, x, y));
  gst_cl_plan_place (plan, gst_cl_placement_shift (x, y));

  GstCLStep *step = gst_cl_plan_add (plan, &border, out);
  GST_CL_STEP_SET (step, "picture", x, y, in->width, in->height);
  gst_cl_step_set_color (step, "color", color);
  step->rows.first = y;
  step->rows.count = in->height;
}
