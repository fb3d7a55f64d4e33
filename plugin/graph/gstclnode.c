/* Makes nodes, and knows which steps cannot be in one kernel. */
#include "gstclnode.h"

#include "gstclnumbers.h"

static GstCLNode *
node_new (GstCLNodeKind kind, const GstCLFrameInfo *info, guint n_inputs)
{
  GstCLNode *node = g_atomic_rc_box_alloc0 (sizeof *node + n_inputs * sizeof (GstCLNode *));

  node->kind = kind;
  node->info = *info;
  return node;
}

/* Takes over `input`. */
static void
add_input (GstCLNode *node, GstCLNode *input)
{
  node->inputs[node->n_inputs++] = input;
  node->n_launches = MIN (node->n_launches + gst_cl_node_count_launches (input), G_MAXUINT16);
}

GstCLNode *
gst_cl_node_ref (GstCLNode *node)
{
  return g_atomic_rc_box_acquire (node);
}

void
gst_cl_node_drop_inputs (GstCLNode *node)
{
  while (node->n_inputs > 0)
    gst_cl_node_unref (node->inputs[--node->n_inputs]);
  g_clear_pointer (&node->parts, g_array_unref);
}

static void
node_clear (GstCLNode *node)
{
  gst_cl_node_drop_inputs (node);
  g_clear_pointer (&node->step, gst_cl_step_unref);
  g_clear_pointer (&node->owner, gst_cl_client_unref);
  if (node->result)
    gst_cl_storage_unref (node->result);
}

void
gst_cl_node_unref (GstCLNode *node)
{
  g_atomic_rc_box_release_full (node, (GDestroyNotify) node_clear);
}

/* Drops the node in *place, and takes over `node` to put there. Either may be NULL. */
void
gst_cl_node_take (GstCLNode **place, GstCLNode *node)
{
  g_clear_pointer (place, gst_cl_node_unref);
  *place = node;
}

GstCLNode *
gst_cl_node_new_blank (gint width, gint height)
{
  GstCLFrameInfo info =
      gst_cl_frame_info_in_floats (&(GstCLFrameInfo){ .par_n = 1, .par_d = 1 }, width, height);

  return node_new (GST_CL_NODE_BLANK, &info, 0);
}

GstCLNode *
gst_cl_node_new_zeros (const GstCLFrameInfo *info, GstCLStorageSpec spec)
{
  GstCLNode *node = node_new (GST_CL_NODE_ZEROS, info, 0);

  node->spec = spec;
  return node;
}

/* Takes over `storage`. Without it, the node is for a graph that is never computed. */
GstCLNode *
gst_cl_node_new_given (const GstCLFrameInfo *info, GstCLStorage *storage)
{
  GstCLNode *node = node_new (GST_CL_NODE_STORED, info, 0);

  node->spec.is_image = storage && storage->kind == GST_CL_STORAGE_IMAGE;
  node->result = storage;
  return node;
}

/* Takes over `storage`, and is NULL if that is. */
GstCLNode *
gst_cl_node_new_table (GstCLStorage *storage)
{
  GstCLFrameInfo info = gst_cl_frame_info_of_table (storage ? storage->layout.size : 0);

  return storage ? gst_cl_node_new_given (&info, storage) : NULL;
}

/* The same bytes with a new meaning. */
GstCLNode *
gst_cl_node_relabel (GstCLNode *node, const GstCLFrameInfo *info)
{
  GstCLNode *stored = node_new (GST_CL_NODE_STORED, info, 1);

  stored->spec.is_image = node->spec.is_image;
  add_input (stored, gst_cl_node_ref (node));
  return stored;
}

/* The same frame, but nothing is fused with it, and once computed it holds only its own pixels. */
GstCLNode *
gst_cl_node_store (GstCLNode *node)
{
  return node->kind == GST_CL_NODE_STEP ? gst_cl_node_relabel (node, &node->info)
                                        : gst_cl_node_ref (node);
}

/* The same for a user's kernel. Pending steps are computed straight into such storage. */
GstCLNode *
gst_cl_node_store_as (GstCLNode *node, GstCLStorageSpec spec)
{
  GstCLNode *stored = gst_cl_node_relabel (node, &node->info);

  stored->spec = spec;
  return stored;
}

static const gchar *
find_conflict (const GstCLOp *earlier, const GstCLStep *step)
{
  const GstCLOp *op = step->op;

  if (!earlier || !op)
    return NULL;
  if (earlier->traits.n_inputs > 1 && op->traits.n_inputs > 1)
    return "two operations have several inputs";
  if (gst_cl_op_is (op, GST_CL_OP_GATHER) && gst_cl_op_is (earlier, GST_CL_OP_GATHER) &&
      !step->continues)
    return "two operations are gathers";
  if (gst_cl_op_has (op, GST_CL_OP_WIDE) && gst_cl_op_is (earlier, GST_CL_OP_POINT) &&
      (earlier->user || earlier->traits.n_inputs > 1 || !gst_cl_step_reads_nearby (step)))
    return "a wide gather follows a point";
  return gst_cl_op_can_share_program (earlier, op) ? NULL : "users' names or options clash";
}

/* Why the step cannot be in one kernel with those that make `node`, or NULL if it can. */
static const gchar *
find_obstacle (const GstCLNode *node, const GstCLStep *step, const GstCLClient *client)
{
  GstCLArgumentCount count = { 0 };
  const gchar *conflict = client->fuses ? NULL : "GST_CL_FUSE is 0";
  guint n_steps = 1;

  gst_cl_argument_count_add (&count, step->op);
  for (; !conflict && node->kind == GST_CL_NODE_STEP; node = node->inputs[0], n_steps++) {
    conflict = find_conflict (node->step->op, step);
    gst_cl_argument_count_add (&count, node->step->op);
  }
  if (!conflict &&
      (n_steps > GST_CL_MAX_STEPS || !gst_cl_argument_count_fits (&count, client->context, FALSE)))
    return "a kernel has no room for more";
  return conflict;
}

/* There must be as many inputs as the step's operation has. One that is NULL is blank.
 * A step that is only foreseen needs no tables. */
GstCLNode *
gst_cl_node_new_step (
    const GstCLStep *step, GstCLNode *const *inputs, GstCLFrameTime time, GstCLClient *client)
{
  guint n_frames = gst_cl_step_n_inputs (step), n_tables = gst_cl_step_n_tables (step);
  GstCLNode *node = node_new (GST_CL_NODE_STEP, &step->out, n_frames + n_tables);
  gboolean follows_step = inputs[0]->kind == GST_CL_NODE_STEP;
  const gchar *obstacle = follows_step ? find_obstacle (inputs[0], step, client) : NULL;

  if (obstacle)
    GST_LOG (
        "a pass ends before %s of %s: %s", gst_cl_step_get_name (step), client->name, obstacle);
  node->step = gst_cl_step_ref (step);
  node->time = time;
  node->owner = client->context->is_traced ? gst_cl_client_ref (client) : NULL;
  node->n_launches = obstacle || !follows_step;
  add_input (node, obstacle ? gst_cl_node_store (inputs[0]) : gst_cl_node_ref (inputs[0]));

  /* Only the first input is ever read from images, which keeps the kinds of generic kernel few. */
  for (guint i = 1; i < n_frames; i++) {
    g_autoptr (GstCLNode) input = !inputs[i]
        ? gst_cl_node_new_blank (step->out.width, step->out.height)
        : inputs[i]->spec.is_image ? gst_cl_node_convert (inputs[i], &inputs[i]->info, client)
                                   : gst_cl_node_ref (inputs[i]);

    add_input (node, gst_cl_node_store (input));
  }
  for (guint i = 0; i < n_tables; i++)
    add_input (
        node, step->tables[i] ? gst_cl_node_store (step->tables[i]) : gst_cl_node_new_blank (1, 1));
  return node;
}

/* For a step with one input, that does not depend on the time. */
GstCLNode *
gst_cl_node_apply (GstCLNode *node, const GstCLStep *step, GstCLClient *client)
{
  return gst_cl_node_new_step (
      step, (GstCLNode *[GST_CL_MAX_OP_INPUTS]){ node }, (GstCLFrameTime){ 0 }, client);
}

/* To another format of the same size, or to a copy in a buffer. */
GstCLNode *
gst_cl_node_convert (GstCLNode *node, const GstCLFrameInfo *info, GstCLClient *client)
{
  g_autoptr (GstCLStep) step = gst_cl_step_new (NULL, &node->info, info);

  return gst_cl_node_apply (node, step, client);
}

static GstCLNode *
node_new_with_parts (
    GstCLNodeKind kind, const GstCLFrameInfo *info, const GPtrArray *inputs, GArray *parts)
{
  GstCLNode *node = node_new (kind, info, inputs->len);

  node->parts = g_array_ref (parts);
  node->n_launches = parts->len;
  for (guint i = 0; i < inputs->len; i++)
    add_input (node, gst_cl_node_ref (inputs->pdata[i]));
  return node;
}

static void
value_clear (GstCLValue *value)
{
  g_clear_pointer (&value->bytes, g_bytes_unref);
}

static void
launch_clear (GstCLPlaneLaunch *launch)
{
  g_array_unref (launch->values);
}

GArray *
gst_cl_launches_new (void)
{
  GArray *launches = g_array_new (FALSE, FALSE, sizeof (GstCLPlaneLaunch));

  g_array_set_clear_func (launches, (GDestroyNotify) launch_clear);
  return launches;
}

/* Adds the next plane's, and returns it for its values and sizes to be set. */
GstCLPlaneLaunch *
gst_cl_launches_add (GArray *launches, cl_kernel kernel)
{
  GstCLPlaneLaunch launch = { kernel, g_array_new (FALSE, FALSE, sizeof (GstCLValue)) };

  g_array_set_clear_func (launch.values, (GDestroyNotify) value_clear);
  g_array_append_val (launches, launch);
  return &g_array_index (launches, GstCLPlaneLaunch, launches->len - 1);
}

/* The inputs are computed in order. With no `info` the kernel writes no frame of its own. */
GstCLNode *
gst_cl_node_new_kernel (
    const GstCLFrameInfo *info, GstCLStorageSpec spec, const GPtrArray *inputs, GArray *launches)
{
  GstCLNode *node = node_new_with_parts (
      GST_CL_NODE_KERNEL, info ? info : &((GstCLNode *) inputs->pdata[0])->info, inputs, launches);

  node->spec = spec;
  node->passes_input_on = !info;
  return node;
}

GstCLNode *
gst_cl_node_new_layers (const GstCLFrameInfo *info, const GPtrArray *inputs, GArray *windows)
{
  return node_new_with_parts (GST_CL_NODE_LAYERS, info, inputs, windows);
}

/* The bytes of the other frames that the node still holds when it has been computed. */
gsize
gst_cl_node_count_held_bytes (const GstCLNode *node)
{
  gsize bytes = 0;

  for (; node->kind == GST_CL_NODE_STEP; node = node->inputs[0]) {
    for (guint i = 0; i < gst_cl_step_n_inputs (node->step); i++) {
      const GstCLNode *input = node->inputs[i];

      if (input->kind != GST_CL_NODE_STEP && input->kind != GST_CL_NODE_BLANK)
        bytes += input->info.layout.size;
    }
  }
  return bytes;
}
