/* A plan is what an element does to every frame until its properties or caps change. */
#include "gstclplan.h"

#include "graph/gstclcanvas.h"
#include "graph/gstclscheduler.h"

#define UNPLACED "The filter does not say where it puts the picture."

/* An empty plan passes its first input through. */
GstCLPlan *
gst_cl_plan_new (
    GstCLCommon *common, const GstCLFrameInfo *in, guint n_inputs, const GstCLFrameInfo *out)
{
  GstCLPlan *plan = g_malloc (sizeof *plan + (1 + n_inputs) * sizeof *in);

  *plan = (GstCLPlan){ common->settings, &plan->frames[1], &plan->frames[0], n_inputs, common,
    g_new (GstCLPlacement, MAX (n_inputs, 1)),
    .steps = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_step_unref) };
  plan->frames[0] = *out;
  plan->placements[0] = gst_cl_placement_shift (0, 0);
  for (guint i = 0; i < n_inputs; i++)
    plan->frames[1 + i] = in[i];
  for (guint i = 1; i < n_inputs; i++) {
    plan->placements[i] = gst_cl_placement_stretch (&in[i], out, 1);
    plan->placements[i].doubt = UNPLACED;
  }
  return plan;
}

void
gst_cl_plan_free (GstCLPlan *plan)
{
  if (plan->data)
    plan->free_data (plan->data);
  g_ptr_array_unref (plan->steps);
  g_free (plan->placements);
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

  return n_steps           ? &((const GstCLStep *) plan->steps->pdata[n_steps - 1])->out
      : plan->n_inputs > 0 ? plan->in
                           : plan->out;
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

/* Whether its steps will run in a CPU's loops, for which some operations have another form. */
gboolean
gst_cl_plan_is_for_cpu (const GstCLPlan *plan)
{
  return plan->common->client->context->loops_over_rows;
}

/* Whether a separable filter should take its vertical steps first. On a GPU only steps along a row
 * read tiles. On a CPU the vertical ones cost more, and coming last they make the fewest columns.
 */
gboolean
gst_cl_plan_goes_down_first (const GstCLPlan *plan)
{
  return !gst_cl_plan_is_for_cpu (plan);
}

/* Says what the step that was added last reads. It is widened so that it takes in the pixel's own
 * place, and a part of the input even at the far edge. */
void
gst_cl_plan_set_footprint (GstCLPlan *plan, GstCLFootprint reads)
{
  GstCLStep *step = plan->steps->pdata[plan->steps->len - 1];
  const GstCLStep *before = plan->steps->len > 1 ? plan->steps->pdata[plan->steps->len - 2] : NULL;
  gint last_column = (gint) ((gfloat) (step->out.width - 1) * reads.ratio);

  step->footprint = (GstCLFootprint){ reads.ratio,
    MIN (MIN (reads.left, 0), step->in.width - 1 - last_column), MAX (reads.right, 0),
    MIN (MIN (reads.up, 0), step->in.height - step->out.height), MAX (reads.down, 0) };
  step->continues = before && gst_cl_op_has (before->op, GST_CL_OP_WIDE) &&
      gst_cl_op_has (before->op, GST_CL_OP_COVERS) == gst_cl_op_has (step->op, GST_CL_OP_COVERS);
}

/* Says where the steps that were added since the last call put the picture. */
void
gst_cl_plan_place (GstCLPlan *plan, GstCLPlacement placement)
{
  gst_cl_placement_then (&plan->placements[0], placement);
  plan->n_placed = plan->steps->len;
}

/* A move or a gather that the filter has said nothing of could put the picture anywhere. */
GstCLPlacement
gst_cl_plan_get_placement (const GstCLPlan *plan, guint input)
{
  GstCLPlacement placement = plan->placements[input];

  for (guint i = plan->n_placed; i < plan->steps->len; i++) {
    const GstCLOp *op = ((const GstCLStep *) plan->steps->pdata[i])->op;

    if (op && !gst_cl_op_is (op, GST_CL_OP_POINT))
      placement.doubt = UNPLACED;
  }
  return placement;
}

/* Gives the step a table of constant data. */
gboolean
gst_cl_plan_set_table (
    const GstCLPlan *plan, GstCLStep *step, const gchar *name, GBytes *data, GError **error)
{
  g_autoptr (GstCLNode) table =
      gst_cl_node_new_table (gst_cl_storage_new_table (plan->common->client, data, error));

  if (table)
    gst_cl_step_set_table (step, name, table);
  return table != NULL;
}

/* `deed` completes "Interlaced video cannot be ...". */
gboolean
gst_cl_plan_require_progressive (const GstCLPlan *plan, const gchar *deed, GError **error)
{
  return !plan->in->interlaced ||
      GST_CL_FAIL (error, GST_CL_ERROR_UNSUPPORTED,
          "Interlaced video cannot be %s. Add cldeinterlace before this element", deed);
}

static gboolean
has_inputs_of_its_own (const GstCLStep *step)
{
  return gst_cl_op_has (step->op, GST_CL_OP_READS_ORIGINAL) ||
      gst_cl_op_has (step->op, GST_CL_OP_RECURSIVE);
}

static gsize
find_largest_frame (const GstCLPlan *plan)
{
  gsize largest = 0;

  for (guint i = 0; i < plan->steps->len; i++)
    largest = MAX (largest, ((const GstCLStep *) plan->steps->pdata[i])->out.layout.size);
  return largest;
}

/* Whether the plan can be applied, and can take the place of `running`, which may be NULL. A frame
 * that is too large for the device is no fault in itself, because it may never be stored. */
gboolean
gst_cl_plan_check (const GstCLPlan *plan, const GstCLPlan *running, GError **error)
{
  const GstCLContext *context = plan->common->client->context;

  for (guint i = 0; i < plan->steps->len; i++) {
    const GstCLStep *step = plan->steps->pdata[i];

    if (!has_inputs_of_its_own (step) && gst_cl_step_n_inputs (step) > plan->n_inputs)
      return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "The filter needs %u inputs, and has %u",
          gst_cl_step_n_inputs (step), plan->n_inputs);
  }
  return !running ||
      find_largest_frame (plan) <= MAX (context->max_allocation, find_largest_frame (running)) ||
      GST_CL_FAIL (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
          "A frame would take %" G_GSIZE_FORMAT
          " bytes, and %s allocates at most %" G_GUINT64_FORMAT,
          find_largest_frame (plan), context->device->name, (guint64) context->max_allocation);
}

static GstCLNode *
apply_recursive (
    const GstCLStep *step, GstCLNode *frame, GstCLHistory *history, GstCLClient *client)
{
  g_autoptr (GstCLNode) before = gst_cl_history_get (history, &step->out);

  if (!before)
    before = gst_cl_node_new_flat (&step->out, (const gdouble[4]){ 0 }, client);

  g_autoptr (GstCLNode) pending = gst_cl_node_new_step (
      step, (GstCLNode *[]){ frame, before }, (GstCLFrameTime){ history->age }, client);
  GstCLNode *stored = gst_cl_node_store (pending);
  gst_cl_history_set (history, stored);
  return stored;
}

static GstCLNode *
apply (const GstCLPlan *plan, GstCLNode *const *frames, GstCLHistory *history)
{
  GstCLCommon *common = plan->common;
  g_autoptr (GstCLNode) original = gst_cl_node_ref (frames[0]);

  /* It will be computed anyway, so the first step need not compute it again. */
  for (guint i = 0; i < plan->steps->len; i++) {
    if (gst_cl_op_has (((const GstCLStep *) plan->steps->pdata[i])->op, GST_CL_OP_READS_ORIGINAL))
      gst_cl_node_take (&original, gst_cl_node_store (original));
  }

  GstCLNode *frame = gst_cl_node_ref (original);
  for (guint i = 0; i < plan->steps->len; i++) {
    const GstCLStep *step = plan->steps->pdata[i];
    GstCLNode *inputs[GST_CL_MAX_OP_INPUTS] = { frame, original };

    for (guint k = 1; !has_inputs_of_its_own (step) && k < gst_cl_step_n_inputs (step); k++)
      inputs[k] = frames[k];
    gst_cl_node_take (&frame,
        gst_cl_op_has (step->op, GST_CL_OP_RECURSIVE)
            ? apply_recursive (step, frame, history, common->client)
            : gst_cl_node_new_step (step, inputs, common->time, common->client));
  }
  return frame;
}

/* Each step's first input is what the step before made. Its input n is frames[n]. */
GstCLNode *
gst_cl_plan_apply (const GstCLPlan *plan, GstCLNode *const *frames)
{
  return apply (plan, frames, &plan->common->history);
}

/* In GstCLFilterFuncs.foresee(): has the plan's steps built ahead, and empties it for the next.
 * Only their operations, frames, constants and `keeps_chroma` count, so they need no other numbers.
 */
void
gst_cl_plan_foresee (GstCLPlan *plan)
{
  g_autoptr (GPtrArray) frames =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_node_unref);
  GstCLHistory history = { 0 };

  for (guint i = 0; i < MAX (plan->n_inputs, GST_CL_MAX_OP_INPUTS); i++)
    g_ptr_array_add (
        frames, gst_cl_node_new_given (i < plan->n_inputs ? &plan->in[i] : plan->out, NULL));

  g_autoptr (GstCLNode) frame = apply (plan, (GstCLNode **) frames->pdata, &history);
  gst_cl_scheduler_foresee (frame, plan->common->client);
  gst_cl_history_set (&history, NULL);
  g_ptr_array_set_size (plan->steps, 0);
}

/* The same for one step to the plan's output. */
void
gst_cl_plan_foresee_op (GstCLPlan *plan, GstCLBuiltin *builtin)
{
  gst_cl_plan_add (plan, builtin, plan->out);
  gst_cl_plan_foresee (plan);
}

/* On a GPU an operation's stand-in suits any frames, so it is worth foreseeing the operations that
 * only other caps would need. */
gboolean
gst_cl_plan_foresees_any_caps (const GstCLPlan *plan)
{
  return gst_cl_context_builds_in_background (plan->common->client->context);
}
