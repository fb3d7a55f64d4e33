/* A plan is what an element does to every frame until its properties or caps change. */
#include "gstclplan.h"

/* An empty plan passes frames through. */
GstCLPlan *
gst_cl_plan_new (GstCLCommon *common, const GstCLFrameInfo *in, const GstCLFrameInfo *out)
{
  GstCLPlan *plan = g_new0 (GstCLPlan, 1);

  *plan = (GstCLPlan){ common->settings, &plan->ends[0], &plan->ends[1], common,
    gst_cl_placement_shift (0, 0), { *in, *out },
    g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_step_unref) };
  return plan;
}

void
gst_cl_plan_free (GstCLPlan *plan)
{
  g_ptr_array_unref (plan->steps);
  g_free (plan);
}

/* Takes over the step, and returns it for its numbers to be set. */
GstCLStep *
gst_cl_plan_add_step (GstCLPlan *plan, GstCLStep *step)
{
  g_ptr_array_add (plan->steps, step);
  return step;
}

/* What the steps so far make. */
const GstCLFrameInfo *
gst_cl_plan_get_frame (const GstCLPlan *plan)
{
  guint n_steps = plan->steps->len;

  return n_steps ? &((const GstCLStep *) plan->steps->pdata[n_steps - 1])->out : plan->in;
}

/* Adds a step from the frame so far to `out`; with no operation it only converts. A parameter that
 * has the name of one of the element's numbers gets its value. The caller sets the others. */
GstCLStep *
gst_cl_plan_add (GstCLPlan *plan, GstCLBuiltin *builtin, const GstCLFrameInfo *out)
{
  const GstCLOp *op = builtin ? gst_cl_builtin_get_op (builtin) : NULL;
  GstCLStep *step = gst_cl_step_new (op, gst_cl_plan_get_frame (plan), out);

  for (guint i = 0; op && i < op->params->len; i++) {
    const GstCLParam *param = gst_cl_op_param (op, i);
    const GValue *value = param->kind == GST_CL_PARAM_NUMBER
        ? gst_cl_settings_get (plan->settings, param->name)
        : NULL;

    if (value)
      gst_cl_step_set_value (step, param, value, NULL);
  }
  return gst_cl_plan_add_step (plan, step);
}

/* `deed` completes "Interlaced video cannot be ...". */
gboolean
gst_cl_plan_require_progressive (const GstCLPlan *plan, const gchar *deed, GError **error)
{
  return !plan->in->interlaced ||
      GST_CL_FAIL (error, GST_CL_ERROR_UNSUPPORTED,
          "Interlaced video cannot be %s. Deinterlace it first", deed);
}

static GstCLMemory *
apply_from (const GstCLPlan *plan, guint first, GstCLMemory *frame, GError **error)
{
  GstCLMemory *result = gst_cl_memory_ref (frame);

  for (guint i = first; result && i < plan->steps->len; i++) {
    g_autoptr (GstCLMemory) before = result;

    result = gst_cl_recipe_apply (
        before, plan->steps->pdata[i], &frame, plan->common->moment, plan->common->arena, error);
  }
  return result;
}

/* A step whose operation has a side gets `frame` itself as that. */
GstCLMemory *
gst_cl_plan_apply (const GstCLPlan *plan, GstCLMemory *frame, GError **error)
{
  return apply_from (plan, 0, frame, error);
}

void
gst_cl_feedback_clear (GstCLFeedback *feedback)
{
  g_clear_pointer (&feedback->frame, gst_cl_memory_unref);
  feedback->age = 0;
}

/* The first step's side is what that step made of the frame before, and its `index` is how many
 * frames have gone into that. At 0 the side means nothing. */
GstCLMemory *
gst_cl_plan_apply_recursively (
    const GstCLPlan *plan, GstCLMemory *frame, GstCLFeedback *feedback, GError **error)
{
  const GstCLStep *step = plan->steps->len > 0 ? plan->steps->pdata[0] : NULL;
  GstCLArena *arena = plan->common->arena;

  if (!step || (feedback->frame && !gst_cl_frame_info_equal (&feedback->frame->info, &step->out)))
    gst_cl_feedback_clear (feedback);
  if (!step)
    return gst_cl_memory_ref (frame);
  if (!feedback->frame)
    feedback->frame = gst_cl_recipe_new_flat (&step->out, (const gdouble[4]){ 0 }, arena);

  GstCLMemory *computed = gst_cl_recipe_compute (
      frame, step, &feedback->frame, (GstCLFrameTime){ feedback->age }, arena, error);
  if (!computed)
    return NULL;
  gst_cl_memory_unref (feedback->frame);
  feedback->frame = computed;
  feedback->age = MIN (feedback->age + 1, G_MAXUINT16);
  return apply_from (plan, 1, feedback->frame, error);
}
