/* A Gaussian blur is a few steps along each axis, of at most 19 taps, with 16 bits or more between
 * them. Variances add up, and taps can skip pixels that are smooth already. So each step can reach
 * four times as far as the last, and the cost grows with the logarithm of sigma. That is within one
 * code of 8 bits, but not of more: deeper frames get one step with all its taps. */
#include "gstclgaussian.h"

#include <math.h>

#define WIDE (GST_CL_OP_ANY_SPACE | GST_CL_OP_WIDE | GST_CL_OP_HAS_REACH | GST_CL_OP_COVERS)

/* Below this, neighbours weigh less than a 16-bit code. */
#define LEAST_SIGMA 0.2
/* The limit for one step, in strides. */
#define MOST_SIGMA 3
/* In sigmas of the steps before. What it lets alias is under a ten-thousandth. */
#define MOST_STRIDE 1.45

static GstCLBuiltin across = { "blur.cl", "gst_cl_blur",
  { GST_CL_OP_GATHER, WIDE | GST_CL_OP_AVERAGES, 20 } };
static GstCLBuiltin down = { "blur.cl", "gst_cl_blur",
  { GST_CL_OP_GATHER, WIDE | GST_CL_OP_AVERAGES | GST_CL_OP_SHARES_ROWS, 20 } };
static GstCLBuiltin sharpen = { "blur.cl", "gst_cl_sharpen",
  { GST_CL_OP_GATHER, WIDE | GST_CL_OP_READS_ORIGINAL, 30, .n_inputs = 2 } };

/* The sigma that makes a blur of `part` into one of `whole`. */
static gdouble
remainder_of (gdouble whole, gdouble part)
{
  return whole > part ? sqrt (whole * whole - part * part) : 0;
}

/* The same two kernels, one with the most taps that are unrolled and one with a loop, suit any
 * sigma. */
static void
add_stand_in (GstCLStep *step, gint unrolled, gint more_reach)
{
  step->stand_in = gst_cl_step_copy (step, &step->in, &step->out);
  step->stand_in->reach = step->reach + more_reach;
  GST_CL_STEP_SET (step->stand_in, "unrolled", unrolled);
  GST_CL_STEP_SET (step->stand_in, "known_stride", 0);
}

/* Frames in between have margins, in which the edge is repeated before it is blurred. */
static void
add_axis (GstCLPlan *plan, GstCLBuiltin *last, const GstCLFrameInfo *out, gboolean vertical,
    gdouble sigma)
{
  GstCLFrameInfo deep = gst_cl_frame_info_deepened (out);
  gint pitch = vertical ? gst_cl_frame_info_row_step (out) : 1, margin = 0, stride = 1;
  gboolean cascades = plan->out->format->depth == 8;
  gdouble done = 0, rest = sigma / pitch;

  while (rest > 0) {
    gboolean is_last = rest <= MOST_SIGMA * stride || !cascades;
    /* The stride that would finish the blur, if this step can smooth enough for it. It is even, so
     * that subsampled chroma is averaged only once. */
    gint next = 2 *
        (gint) fmin (
            ceil (rest / MOST_SIGMA / 2), MOST_STRIDE * hypot (done, MOST_SIGMA * stride) / 2);
    gdouble part = is_last ? rest : fmax (stride, remainder_of (next / MOST_STRIDE, done));
    gint radius = (gint) ceil (3 * part / stride);
    gint unrolled = radius <= 3 * MOST_SIGMA ? MAX (radius, 3) : 0;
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
    /* With a longer stride, the rows of a work-item have no taps in common. */
    GST_CL_STEP_SET (step, "known_stride", stride * pitch <= 1 + vertical ? stride * pitch : 0);
    GST_CL_STEP_SET (step, "radius", radius);
    GST_CL_STEP_SET (step, "stride", stride * pitch);
    GST_CL_STEP_SET (step, "shift", margin - wider);

    GST_CL_STEP_SET (step, "fall", exp (-0.5 * stride * stride / (part * part)));
    step->reach = vertical ? 0 : ABS (margin - wider) + span;
    step->taps = 2 * MAX (radius, unrolled) + 1;
    gint first = margin - wider - span, final = margin - wider + span;
    gst_cl_plan_set_footprint (plan,
        vertical ? (GstCLFootprint){ 1, .up = first, final } : (GstCLFootprint){ 1, first, final });
    add_stand_in (step, unrolled ? 3 * MOST_SIGMA : 0, vertical ? 0 : 3 * MOST_SIGMA * stride);
    margin = wider;
    done = hypot (done, part);
    rest = remainder_of (rest, part);
    stride = next;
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
