/* clmorph: morphology and the median, over a square. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"

#define GST_TYPE_CL_MORPH (gst_cl_morph_get_type ())
G_DECLARE_FINAL_TYPE (GstCLMorph, gst_cl_morph, GST, CL_MORPH, GstCLBaseFilter)

#define WIDE (GST_CL_OP_WIDE | GST_CL_OP_AVERAGES)
#define NEAR (WIDE | GST_CL_OP_HAS_REACH | GST_CL_OP_ONLY_COMPARES)

#define MAX_RADIUS 100
/* The median's cost grows with the square's area. */
#define MAX_MEDIAN_RADIUS 15

typedef enum {
  ERODE,
  DILATE,
  OPEN,
  CLOSE,
  MEDIAN,
} Operation;

struct _GstCLMorph {
  GstCLBaseFilter parent;
};

G_DEFINE_FINAL_TYPE (GstCLMorph, gst_cl_morph, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clmorph, "clmorph", GST_RANK_NONE, GST_TYPE_CL_MORPH)

/* Chroma is interpolated on the way to a frame between, and must be so when the steps are fused. */
static GstCLStep *
add_step (GstCLPlan *plan, GstCLBuiltin *builtin, const GstCLFrameInfo *out)
{
  GstCLStep *step = gst_cl_plan_add (plan, builtin, out);

  step->keeps_chroma = step->in.format == out->format;
  return step;
}

/* In RGB, because the least of U or of V is no colour that was there. Each step along an axis takes
 * the extreme of five windows of the step before, and so is five times as wide. */
static void
add_extreme (GstCLPlan *plan, gboolean dilate, gint radius, gboolean is_last)
{
  static GstCLBuiltin square = { "morph.cl", "gst_cl_extreme_3x3",
    { GST_CL_OP_GATHER, NEAR | GST_CL_OP_SHARES_ROWS, 8, 9 } };
  static GstCLBuiltin line = { "morph.cl", "gst_cl_extreme", { GST_CL_OP_GATHER, NEAR, 4, 5 } };
  const GstCLFrameInfo *in = plan->in;
  GstCLFrameInfo between = in->format->model == GST_CL_MODEL_YUV
      ? gst_cl_frame_info_in_floats (in, in->width, in->height)
      : *in;
  const GstCLFrameInfo *out = is_last ? plan->out : &between;

  if (radius == 1) {
    GstCLStep *step = add_step (plan, &square, out);

    GST_CL_STEP_SET (step, "rows", !in->interlaced);
    GST_CL_STEP_SET (step, "dilate", dilate);
    step->reach = 1;
    gst_cl_plan_set_footprint (plan, (GstCLFootprint){ 1, -1, 1, -1, 1 });
    return;
  }
  for (gint vertical = TRUE; vertical >= 0; vertical--) {
    gint pitch = vertical ? gst_cl_frame_info_row_step (in) : 1, goal = radius / pitch;

    for (gint done = 0, far; done < goal; done += far) {
      far = MIN (goal - done, 4 * done + 2);

      GstCLStep *step = add_step (plan, &line, !vertical && done + far == goal ? out : &between);
      gint near = (far + 1) / 2;
      GST_CL_STEP_SET (step, "axis", !vertical, vertical);
      GST_CL_STEP_SET (step, "dilate", dilate);
      GST_CL_STEP_SET (step, "distances", near * pitch, far * pitch);
      step->reach = vertical ? 0 : far;
      gst_cl_plan_set_footprint (plan,
          (GstCLFootprint){
              1, -step->reach, step->reach, -far * pitch * vertical, far * pitch * vertical });
    }
  }
}

static void
add_median (GstCLPlan *plan, gint radius)
{
  static GstCLBuiltin medians[] = {
    { "morph.cl", "gst_cl_median_3x3",
        { GST_CL_OP_GATHER, GST_CL_OP_ANY_SPACE | NEAR | GST_CL_OP_SHARES_ROWS, 20, 9 } },
    { "morph.cl", "gst_cl_median_5x5",
        { GST_CL_OP_GATHER, GST_CL_OP_ANY_SPACE | NEAR | GST_CL_OP_SHARES_ROWS, 150, 25 } },
    { "median.cl", "gst_cl_median", { GST_CL_OP_GATHER, GST_CL_OP_ANY_SPACE | WIDE, 400, 400 } },
  };
  GstCLStep *step = gst_cl_plan_add (plan, &medians[MIN (radius, 3) - 1], plan->out);
  gint rows = gst_cl_frame_info_row_step (plan->in);

  GST_CL_STEP_SET (step, "rows", rows);
  if (radius > 2)
    GST_CL_STEP_SET (step, "depth", plan->in->format->depth);
  else
    gst_cl_plan_set_footprint (
        plan, (GstCLFootprint){ 1, -radius, radius, -radius * rows, radius * rows });
  step->reach = radius;
}

static gboolean
gst_cl_morph_load (GstElement *element, const GstCLSettings *settings, GstCLClient *client,
    gboolean first, GError **error)
{
  gint radius = gst_cl_settings_get_int (settings, "radius");

  return gst_cl_settings_get_int (settings, "operation") != MEDIAN || radius <= MAX_MEDIAN_RADIUS ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "radius is %d, and the limit for a median is %d",
          radius, MAX_MEDIAN_RADIUS);
}

static void
add_operation (GstCLPlan *plan, Operation operation, gint radius)
{
  if (operation == OPEN || operation == CLOSE)
    add_extreme (plan, operation == CLOSE, radius, FALSE);
  if (operation == MEDIAN)
    add_median (plan, radius);
  else
    add_extreme (plan, operation == DILATE || operation == OPEN, radius, TRUE);
  gst_cl_plan_place (plan,
      gst_cl_placement_smear (radius * (operation == OPEN || operation == CLOSE ? 2 : 1) *
          gst_cl_frame_info_row_step (plan->in)));
}

static gboolean
gst_cl_morph_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  gint radius = gst_cl_settings_get_int (plan->settings, "radius");

  if (radius > 0)
    add_operation (plan, gst_cl_settings_get_int (plan->settings, "operation"), radius);
  return TRUE;
}

static void
gst_cl_morph_foresee (GstElement *element, GstCLPlan *plan)
{
  /* Larger squares take the same kernels as a radius of 3. */
  for (guint i = 0; i < 3 * (MEDIAN + 1); i++) {
    add_operation (plan, i / 3, (gint) i % 3 + 1);
    gst_cl_plan_foresee (plan);
  }
}

static void
gst_cl_morph_class_init (GstCLMorphClass *klass)
{
  static const GEnumValue operations[] = { { ERODE, "The least", "erode" },
    { DILATE, "The greatest", "dilate" }, { OPEN, "Erode, then dilate", "open" },
    { CLOSE, "Dilate, then erode", "close" }, { MEDIAN, "The median", "median" }, { 0 } };
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL morphology",
      "Filter/Effect/Video/Hardware", "Erodes, dilates, opens, closes or takes the median",
      GST_CL_AUTHOR);
  gst_cl_class_add_enum (
      klass, "operation", "What to take of each square", "GstCLMorphOperation", operations, ERODE);
  gst_cl_class_add_int (
      klass, "radius", "How far the square reaches from its centre", 0, MAX_RADIUS, 1);
  filter->funcs.load = gst_cl_morph_load;
  filter->funcs.plan = gst_cl_morph_plan;
  filter->funcs.foresee = gst_cl_morph_foresee;
}

static void
gst_cl_morph_init (GstCLMorph *self)
{
}
