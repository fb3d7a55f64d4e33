/* The steps that scale a frame and put borders round it. */
#include "gstclscale.h"

#define MAX_UNROLLED_TAPS 12

#define SCALE(function, kind, flags) \
  { \
    "scale.cl", function, kind, GST_CL_OP_ANY_SPACE | (flags) \
  }

static GstCLBuiltin nearest = SCALE ("gst_cl_scale_nearest", GST_CL_OP_MOVE, 0);
static GstCLBuiltin bilinear = SCALE ("gst_cl_scale_bilinear", GST_CL_OP_GATHER, 0);
static GstCLBuiltin bilinear_alpha = SCALE ("gst_cl_scale_bilinear_alpha", GST_CL_OP_GATHER, 0);
static GstCLBuiltin one_axis = SCALE ("gst_cl_scale_axis", GST_CL_OP_GATHER, GST_CL_OP_WIDE);
static GstCLBuiltin border = { "border.cl", "gst_cl_border", GST_CL_OP_POINT,
  GST_CL_OP_ANY_SPACE | GST_CL_OP_MASKS };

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
  GstCLStep *step = gst_cl_plan_add (plan, &one_axis, out);
  gint count = vertical ? out->height : out->width;
  guint n_taps;
  g_autoptr (GBytes) taps = gst_cl_taps_new (method, vertical ? step->in.height : step->in.width,
      count, vertical && out->interlaced, &n_taps);
  g_autoptr (GstCLStorage) table = gst_cl_storage_new_table (plan->common->arena, taps, error);

  if (!table)
    return FALSE;
  gst_cl_step_set_table (step, "taps", table);
  GST_CL_STEP_SET (step, "vertical", vertical);
  GST_CL_STEP_SET (step, "unrolled", n_taps <= MAX_UNROLLED_TAPS ? n_taps : 0);
  GST_CL_STEP_SET (step, "n_taps", n_taps);
  GST_CL_STEP_SET (step, "count", count);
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

/* A pass for each axis: far fewer taps than both at once. */
static gboolean
add_axes (GstCLPlan *plan, GstCLScaleMethod method, const GstCLFrameInfo *out, GError **error)
{
  const GstCLFrameInfo *in = gst_cl_plan_get_frame (plan);

  if (in->width == out->width || in->height == out->height)
    return add_axis (plan, method, in->width == out->width, out, error);

  /* Going across costs more, so it is done where there are fewer rows. */
  gboolean down_first = out->height < in->height;
  GstCLFrameInfo between = frame_between (in, method, out);
  between = gst_cl_frame_info_resized (
      &between, down_first ? in->width : out->width, down_first ? out->height : in->height);
  return add_axis (plan, method, down_first, &between, error) &&
      add_axis (plan, method, !down_first, out, error);
}

/* From the plan's frame so far to `out`, in size, format and colour space. */
gboolean
gst_cl_plan_add_scale (
    GstCLPlan *plan, GstCLScaleMethod method, const GstCLFrameInfo *out, GError **error)
{
  const GstCLFrameInfo *in = gst_cl_plan_get_frame (plan);
  gdouble across_ratio = (gdouble) in->width / out->width;
  gdouble down_ratio = (gdouble) in->height / out->height;
  GstCLStep *step;

  gst_cl_placement_then (&plan->placement, gst_cl_placement_stretch (in, out));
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

    step = gst_cl_plan_add (plan, weigh ? &bilinear_alpha : &bilinear, out);
  }
  GST_CL_STEP_SET (step, "ratio", across_ratio, down_ratio);
  return TRUE;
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
  gst_cl_placement_then (&plan->placement, gst_cl_placement_shift (x, y));

  GstCLStep *step = gst_cl_plan_add (plan, &border, out);
  GST_CL_STEP_SET (step, "picture", x, y, in->width, in->height);
  gst_cl_step_set_color (step, "color", color);
}
