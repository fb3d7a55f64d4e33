/* A Gaussian blur is a few steps along each axis, of at most 19 taps, with 16 bits or more between
 * them. Variances add up, and taps can skip pixels that are smooth already. So each step but the
 * last smooths just enough for the next to reach up to four times as far, and the cost grows with
 * the logarithm of sigma. That is within one code of 8 bits, but not of more: deeper frames get one
 * step with all its taps. */
#include "gstclgaussian.h"

#include <math.h>

#define WIDE (GST_CL_OP_ANY_SPACE | GST_CL_OP_WIDE | GST_CL_OP_HAS_REACH | GST_CL_OP_COVERS)

/* Below this, neighbours weigh less than a 16-bit code. */
#define LEAST_SIGMA 0.2
/* The limit for one step, in strides. */
#define MOST_SIGMA 3
/* How many times the stride grows in one step. */
#define MOST_BOX 4

static GstCLBuiltin across = { "blur.cl", "gst_cl_blur",
  { GST_CL_OP_GATHER, WIDE | GST_CL_OP_AVERAGES, 20 } };
static GstCLBuiltin down = { "blur.cl", "gst_cl_blur",
  { GST_CL_OP_GATHER, WIDE | GST_CL_OP_AVERAGES | GST_CL_OP_SHARES_ROWS, 20 } };
static GstCLBuiltin sharpen = { "blur.cl", "gst_cl_sharpen",
  { GST_CL_OP_GATHER, WIDE | GST_CL_OP_READS_ORIGINAL, 30, .n_inputs = 2 } };

/* The taps of one step, in strides. */
typedef struct {
  gint radius;
  /* If this is not 0, the step is a mean of so many taps, taken four times over. That removes all
   * of the patterns that taps so far apart would miss, with fewer taps than a Gaussian needs. */
  gint box;
  /* Otherwise it is the last step, and a Gaussian. */
  gdouble sigma;
} Taps;

/* The next step of a blur of `sigma`, when the steps so far have made it smooth enough for
 * `stride`.
 */
static Taps
choose_taps (gdouble sigma, gint stride, gboolean cascades)
{
  gdouble rest = sqrt (sigma * sigma - (stride * stride - 1) / 3.) / stride;
  gint box = MIN ((gint) ceil (rest / MOST_SIGMA), MOST_BOX);

  /* A tap stands for the pixels up to half a stride beyond it. */
  if (box == 1 || !cascades)
    return (Taps){ (gint) ceil (3 * rest - 0.5 * (stride > 1)), .sigma = rest };
  /* Strides are even, so that subsampled chroma is averaged only once. */
  if (stride == 1)
    box = GST_ROUND_UP_2 (box);
  return (Taps){ 2 * (box - 1), box };
}

/* The same two kernels, one with the most taps that are unrolled and one with a loop, suit any
 * sigma. */
static void
add_stand_in (GstCLStep *step, gint unrolled, gint more_reach)
{
  step->stand_in = gst_cl_step_copy (step, &step->in, &step->out);
  step->stand_in->reach = step->reach + more_reach;
  GST_CL_STEP_SET (step->stand_in, "unrolled", unrolled);
  GST_CL_STEP_SET (step->stand_in, "known_stride", -1);
  GST_CL_STEP_SET (step->stand_in, "known_box", -1);
}

/* Frames in between have margins, in which the edge is repeated before it is blurred. */
static void
add_axis (GstCLPlan *plan, GstCLBuiltin *last, const GstCLFrameInfo *out, gboolean vertical,
    gdouble sigma)
{
  GstCLFrameInfo deep = gst_cl_frame_info_deepened (out);
  gint pitch = vertical ? gst_cl_frame_info_row_step (out) : 1, margin = 0, stride = 1;

  while (stride > 0) {
    Taps taps = choose_taps (sigma / pitch, stride, plan->out->format->depth == 8);
    gboolean is_last = taps.box == 0;
    gint radius = taps.radius;
    /* Small blurs share a kernel. */
    gint unrolled = radius > 3 * MOST_SIGMA ? 0 : is_last ? MAX (radius, 3) : radius;
    gint span = MAX (radius, unrolled) * stride * pitch;
    gint wider = is_last ? 0 : GST_ROUND_UP_4 (margin + span);
    GstCLFrameInfo padded = gst_cl_frame_info_resized (
        &deep, out->width + 2 * wider * !vertical, out->height + 2 * wider * vertical);
    GstCLStep *step = gst_cl_plan_add (plan,
        is_last        ? last
            : vertical ? &down
                       : &across,
        is_last ? out : &padded);

    step->keeps_chroma = TRUE;
    GST_CL_STEP_SET (step, "axis", !vertical, vertical);
    GST_CL_STEP_SET (step, "unrolled", unrolled);
    GST_CL_STEP_SET (step, "known_stride", stride * pitch);
    GST_CL_STEP_SET (step, "known_box", taps.box);
    GST_CL_STEP_SET (step, "radius", radius);
    GST_CL_STEP_SET (step, "stride", stride * pitch);
    GST_CL_STEP_SET (step, "box", taps.box);
    GST_CL_STEP_SET (step, "shift", margin - wider);
    GST_CL_STEP_SET (step, "fall", is_last ? exp (-0.5 / (taps.sigma * taps.sigma)) : 0);

    step->reach = vertical ? 0 : ABS (margin - wider) + span;
    step->taps = 2 * MAX (radius, unrolled) + 1;
    gint first = margin - wider - span, final = margin - wider + span;
    gst_cl_plan_set_footprint (plan,
        vertical ? (GstCLFootprint){ 1, .up = first, final } : (GstCLFootprint){ 1, first, final });
    add_stand_in (step, unrolled ? 3 * MOST_SIGMA : 0, vertical ? 0 : 3 * MOST_SIGMA * stride);
    margin = wider;
    stride *= taps.box;
  }
}

/* From the plan's input to its output, which has the same format. With `sharpens` it is an unsharp
 * mask, for an element that has `amount` and `threshold`. */
void
gst_cl_plan_add_gaussian (GstCLPlan *plan, gdouble sigma, gboolean sharpens)
{
  GstCLFrameInfo between = gst_cl_frame_info_deepened (plan->in);

  if (sigma < LEAST_SIGMA)
    return;
  if (gst_cl_plan_goes_down_first (plan)) {
    add_axis (plan, &down, &between, TRUE, sigma);
    add_axis (plan, sharpens ? &sharpen : &across, plan->out, FALSE, sigma);
  } else {
    add_axis (plan, &across, &between, FALSE, sigma);
    add_axis (plan, sharpens ? &sharpen : &down, plan->out, TRUE, sigma);
  }
  gst_cl_plan_place (plan, gst_cl_placement_smear (ceil (3 * sigma)));
}

void
gst_cl_plan_foresee_gaussian (GstCLPlan *plan, gboolean sharpens)
{
  gst_cl_plan_add_gaussian (plan, 1, sharpens);
  gst_cl_plan_foresee (plan);
  gst_cl_plan_add_gaussian (plan, GST_CL_MAX_SIGMA, sharpens);
  gst_cl_plan_foresee (plan);
  if (sharpens && gst_cl_plan_foresees_any_caps (plan))
    gst_cl_plan_foresee_op (plan, &across);
}
