/* Walks a node's graph from its inputs up, and puts all that is still to be computed into one
 * batch.
 *
 * It holds the context's graph lock meanwhile, and so never waits. If a kernel is missing it
 * submits what it has, builds that kernel without the lock, and walks again. A live stream instead
 * runs stand-ins, which were built ahead. */
#include "gstclscheduler.h"

#include "gstclcost.h"
#include "gstcllaunch.h"
#include "memory/gstcltransfer.h"

/* Where the last pass writes, if that is a plain buffer: in `storage`, or else in new storage of
 * that kind. */
typedef struct {
  GstCLStorageKind kind;
  GstCLStorage *storage;
} Goal;

typedef struct {
  GstCLBatch batch;
  GstCLContext *context;
  /* Set if stand-ins may run. */
  GstCLBuilder *builder;
  /* The kernel that was last found to be missing. */
  GstCLKey *missing;
  Goal goal;
} Walk;

static gboolean compute (Walk *walk, GstCLNode *node, gboolean is_last);

/* A node that is made by passes has one run of steps, or for layers, one for each. */
static guint
count_runs (const GstCLNode *node)
{
  return node->kind == GST_CL_NODE_LAYERS ? node->n_inputs : 1;
}

static void
get_run (GstCLNode *node, guint index, GstCLPass *run)
{
  gboolean is_own = node->kind == GST_CL_NODE_STEP || node->kind == GST_CL_NODE_BLANK;

  gst_cl_pass_init (run, is_own ? node : node->inputs[index], node->spec);
  if (node->kind == GST_CL_NODE_LAYERS) {
    const GstCLWindow *window = &g_array_index (node->parts, GstCLWindow, index);

    run->target.x = window->x;
    run->target.y = window->y;
    run->in_place = window->blends;
  }
}

/* Calls `visit` for each node whose storage the run reads, until it fails. */
static gboolean
visit_inputs (
    const GstCLPass *run, gboolean (*visit) (gpointer data, GstCLNode *input), gpointer data)
{
  gboolean ok = run->source_node->kind == GST_CL_NODE_BLANK || visit (data, run->source_node);

  for (guint i = 0; i < run->n_nodes; i++) {
    for (guint k = 1; ok && k < run->nodes[i]->n_inputs; k++)
      ok = run->nodes[i]->inputs[k]->kind == GST_CL_NODE_BLANK ||
          visit (data, run->nodes[i]->inputs[k]);
  }
  return ok;
}

static gboolean
compute_input (gpointer walk, GstCLNode *input)
{
  return compute (walk, input, FALSE);
}

static void
pass_clear (GstCLPass *pass)
{
  g_clear_pointer (&pass->kernel, gst_cl_cached_unref);
}

/* On a GPU a live stream's missing kernel starts to be built, and is made here once that is done.
 */
static gboolean
find_kernel (Walk *walk, GstCLPass *pass)
{
  g_autoptr (GError) error = NULL;
  GstCLKey key;

  gst_cl_pass_get_key (pass, walk->context, &key);
  if (!walk->builder || !gst_cl_context_builds_in_background (walk->context))
    pass->kernel = gst_cl_pass_kernel_find (walk->context, &key);
  else if (!walk->missing || !gst_cl_key_equal (walk->missing, &key))
    pass->kernel = gst_cl_pass_kernel_get (walk->context, walk->builder, &key, &error);

  if (error && !walk->batch.error && !g_error_matches (error, GST_CL_ERROR_NOT_YET))
    walk->batch.error = g_steal_pointer (&error);
  if (!pass->kernel && !pass->is_stand_in) {
    g_clear_pointer (&walk->missing, gst_cl_key_free);
    walk->missing = gst_cl_key_copy (&key);
  }
  return pass->kernel != NULL;
}

static gboolean
find_kernels (Walk *walk, GArray *passes, guint first)
{
  gboolean has_all = TRUE;

  for (guint i = first; i < passes->len; i++)
    has_all = find_kernel (walk, &g_array_index (passes, GstCLPass, i)) && has_all;
  return has_all;
}

/* Appends the passes for a run, with their kernels. */
static gboolean
add_passes (Walk *walk, const GstCLPass *run, GArray *passes)
{
  guint first = passes->len;

  gst_cl_cost_add_passes (run, walk->context, passes);
  if (find_kernels (walk, passes, first))
    return TRUE;
  if (!walk->builder)
    return FALSE;

  GST_LOG ("%s runs stand-ins, because a kernel is not built", walk->batch.client->name);
  g_array_set_size (passes, first);
  gst_cl_pass_add_stand_ins (run, passes);
  return find_kernels (walk, passes, first);
}

static GstCLStorage *
new_target (Walk *walk, GstCLStorageSpec spec, const GstCLFrameInfo *info)
{
  return walk->batch.error
      ? NULL
      : gst_cl_spec_new_target (spec, info, walk->batch.client, &walk->batch.error);
}

static GstCLStorage *
last_target (Walk *walk, const GstCLNode *node)
{
  if (walk->batch.error || node->spec.columns > 0 || node->spec.is_image)
    return new_target (walk, node->spec, &node->info);
  return walk->goal.storage ? gst_cl_storage_ref (walk->goal.storage)
                            : gst_cl_storage_new_target (walk->batch.client, walk->goal.kind,
                                  &node->info, &walk->batch.error);
}

static void
launch_passes (Walk *walk, GArray *passes, GstCLStorage *target, gboolean is_last)
{
  g_autoptr (GstCLStorage) between = NULL;

  for (guint i = 0; i < passes->len && !walk->batch.error; i++) {
    GstCLPass *pass = &g_array_index (passes, GstCLPass, i);
    g_autoptr (GstCLStorage) source = between;

    between = pass->goes_on ? new_target (walk, (GstCLStorageSpec){ 0 }, &pass->target.info) : NULL;
    pass->target.storage = pass->goes_on ? between : target;
    if (pass->source.access != GST_CL_ACCESS_BLANK)
      pass->source.storage = pass->source_node ? pass->source_node->result : source;
    walk->batch.goes_on = !is_last || i + 1 < passes->len;
    if (pass->target.storage)
      gst_cl_launch_pass (&walk->batch, pass);
  }
}

/* No pass is launched unless all have their kernels, so that none runs twice. */
static GstCLStorage *
compute_by_passes (Walk *walk, GstCLNode *node, gboolean is_last)
{
  g_autoptr (GArray) passes = g_array_new (FALSE, FALSE, sizeof (GstCLPass));

  g_array_set_clear_func (passes, (GDestroyNotify) pass_clear);
  for (guint i = 0; i < count_runs (node); i++) {
    GstCLPass run;

    get_run (node, i, &run);
    if (!visit_inputs (&run, compute_input, walk) || !add_passes (walk, &run, passes))
      return NULL;
  }

  GstCLStorage *target =
      is_last ? last_target (walk, node) : new_target (walk, node->spec, &node->info);
  launch_passes (walk, passes, target, is_last);
  return target;
}

/* Otherwise its input's steps are computed straight into storage of its own. */
static gboolean
may_share_storage (const GstCLNode *stored)
{
  GstCLNodeKind kind = stored->inputs[0]->kind;

  return stored->spec.columns == 0 || (kind != GST_CL_NODE_STEP && kind != GST_CL_NODE_BLANK);
}

static GstCLStorage *
compute_stored (Walk *walk, GstCLNode *node, gboolean is_last)
{
  GstCLNode *input = node->inputs[0];

  if (may_share_storage (node) && !(is_last && walk->goal.storage)) {
    if (!compute (walk, input, is_last))
      return NULL;
    if (gst_cl_spec_is_met (node->spec, &node->info, input->result))
      return gst_cl_storage_ref (input->result);
  }
  return compute_by_passes (walk, node, is_last);
}

/* For a user's kernel, and for zeros. */
static GstCLStorage *
compute_whole (Walk *walk, GstCLNode *node, gboolean is_last)
{
  for (guint i = 0; i < node->n_inputs; i++) {
    if (!compute (walk, node->inputs[i], FALSE))
      return NULL;
  }

  GstCLStorage *target = node->passes_input_on ? gst_cl_storage_ref (node->inputs[0]->result)
                                               : new_target (walk, node->spec, &node->info);
  walk->batch.goes_on = !is_last;
  if (target && node->kind == GST_CL_NODE_ZEROS)
    gst_cl_batch_zero (&walk->batch, target);
  else if (target)
    gst_cl_launch_kernel (&walk->batch, node, target);
  return target;
}

/* Returns whether the node has its result. If not, the batch has failed or a kernel is missing. */
static gboolean
compute (Walk *walk, GstCLNode *node, gboolean is_last)
{
  static GstCLStorage *(*const ways[]) (Walk *, GstCLNode *, gboolean) = {
    [GST_CL_NODE_BLANK] = compute_by_passes,
    [GST_CL_NODE_ZEROS] = compute_whole,
    [GST_CL_NODE_STORED] = compute_stored,
    [GST_CL_NODE_STEP] = compute_by_passes,
    [GST_CL_NODE_KERNEL] = compute_whole,
    [GST_CL_NODE_LAYERS] = compute_by_passes,
  };

  if (node->result)
    return TRUE;

  g_autoptr (GstCLStorage) result = ways[node->kind](walk, node, is_last);
  if (!result || walk->batch.error)
    return FALSE;
  node->result = g_steal_pointer (&result);
  /* This frees the frames between passes, whose storage the next passes then write. */
  if (node->kind != GST_CL_NODE_STEP)
    gst_cl_node_drop_inputs (node);
  return TRUE;
}

static gboolean
add_stand_ins (gpointer data, GstCLNode *node)
{
  GstCLBuilder *builder = data;
  g_autoptr (GArray) passes = g_array_new (FALSE, FALSE, sizeof (GstCLPass));
  gboolean has_passes = node->kind == GST_CL_NODE_STEP || node->kind == GST_CL_NODE_LAYERS ||
      (node->kind == GST_CL_NODE_STORED && node->spec.columns > 0);

  for (guint i = 0; !has_passes && i < node->n_inputs; i++)
    add_stand_ins (builder, node->inputs[i]);
  for (guint i = 0; has_passes && node->n_inputs > 0 && i < count_runs (node); i++) {
    GstCLPass run;

    get_run (node, i, &run);
    visit_inputs (&run, add_stand_ins, builder);
    gst_cl_pass_add_stand_ins (&run, passes);
  }
  for (guint i = 0; i < passes->len; i++) {
    GstCLKey key;

    gst_cl_pass_get_key (&g_array_index (passes, GstCLPass, i), builder->context, &key);
    if (!g_ptr_array_find_with_equal_func (
            builder->foreseen, &key, (GEqualFunc) gst_cl_key_equal, NULL))
      g_ptr_array_add (builder->foreseen, gst_cl_key_copy (&key));
  }
  return TRUE;
}

/* Walks once. Sets *missing if a kernel must be built before the node can be computed. */
static gboolean
walk_graph (GstCLNode *node, GstCLClient *client, Goal goal, GstCLKey **missing, GError **error)
{
  GST_CL_HOLD (&client->context->graph_lock);
  GstCLBuilder *builder = client->builder;
  Walk walk = { .context = client->context, .goal = goal };

  if (node->result)
    return TRUE;
  if (builder && builder->foreseen)
    add_stand_ins (builder, node);
  if (builder && builder->has_started && !gst_cl_builder_would_rather_wait (builder))
    walk.builder = builder;
  gst_cl_batch_begin (&walk.batch, client, GST_CL_QUEUE_COMPUTE);
  if (!compute (&walk, node, TRUE))
    *missing = g_steal_pointer (&walk.missing);
  g_clear_pointer (&walk.missing, gst_cl_key_free);
  return gst_cl_batch_submit (&walk.batch, error);
}

static gboolean
start (GstCLNode *node, GstCLClient *client, Goal goal, GError **error)
{
  /* So that the cache keeps them until the walk that uses them. */
  g_autoptr (GPtrArray) built = g_ptr_array_new_with_free_func (gst_cl_cached_unref);

  if (!node->result)
    gst_cl_batch_wait_for_room (client);
  for (;;) {
    g_autoptr (GstCLKey) missing = NULL;

    if (!walk_graph (node, client, goal, &missing, error))
      return FALSE;
    if (!missing)
      return TRUE;

    GstCLPassKernel *kernel = gst_cl_pass_kernel_get (client->context, NULL, missing, error);
    if (!kernel)
      return FALSE;
    g_ptr_array_add (built, kernel);
  }
}

/* Launches whatever the node still needs, as work of `client`, and does not wait for it. */
gboolean
gst_cl_scheduler_start (GstCLNode *node, GstCLClient *client, GError **error)
{
  return start (node, client, (Goal){ GST_CL_STORAGE_BUFFER }, error);
}

/* The same, and returns a reference to the storage that will have the result. */
GstCLStorage *
gst_cl_scheduler_compute (GstCLNode *node, GstCLClient *client, GError **error)
{
  return gst_cl_scheduler_compute_into (node, client, GST_CL_STORAGE_BUFFER, error);
}

/* The same. If a pass is still to write the result into a plain buffer, that is of the given kind.
 */
GstCLStorage *
gst_cl_scheduler_compute_into (
    GstCLNode *node, GstCLClient *client, GstCLStorageKind kind, GError **error)
{
  return start (node, client, (Goal){ kind }, error) ? gst_cl_storage_ref (node->result) : NULL;
}

/* Starts to put the frame into `target`, a buffer whose rows are at least as long and as aligned as
 * the default layout's. Nothing keeps it, so its owner may change it. A pending step writes there
 * itself. */
gboolean
gst_cl_scheduler_write (GstCLNode *node, GstCLClient *client, GstCLStorage *target, GError **error)
{
  if (node->kind == GST_CL_NODE_STEP && !node->result) {
    g_autoptr (GstCLNode) stored = gst_cl_node_store (node);

    return start (stored, client, (Goal){ .storage = target }, error);
  }

  g_autoptr (GstCLStorage) frame = gst_cl_scheduler_compute (node, client, error);
  return frame && gst_cl_transfer_copy (client, target, frame, &node->info, error);
}

/* Notes the stand-ins that such a graph would need, until gst_cl_scheduler_build_ahead(). So does
 * any graph that the client computes meanwhile. The client must have a builder; `node` may be NULL.
 */
void
gst_cl_scheduler_foresee (GstCLNode *node, GstCLClient *client)
{
  GST_CL_HOLD (&client->context->graph_lock);

  if (!client->builder->foreseen)
    client->builder->foreseen = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_key_free);
  if (node)
    add_stand_ins (client->builder, node);
}

/* Waits for each, so that a stop waits for one at most. */
static gboolean
run_once (GstCLClient *client, GstCLPassKernel *kernel, GError **error)
{
  GstCLBatch batch;

  g_mutex_lock (&client->context->graph_lock);
  gst_cl_batch_begin (&batch, client, GST_CL_QUEUE_COMPUTE);
  if (!kernel->has_run)
    gst_cl_launch_empty (&batch, kernel);

  gboolean ok = gst_cl_batch_submit (&batch, error);
  g_mutex_unlock (&client->context->graph_lock);
  gst_cl_client_wait (client, 0);
  return ok;
}

/* Builds the stand-ins that were foreseen. Once a stream has started on a GPU this does not wait
 * for them. It gives up if the pad `output` begins to flush. */
gboolean
gst_cl_scheduler_build_ahead (GstCLClient *client, GstPad *output, GError **error)
{
  GstCLContext *context = client->context;
  GstCLBuilder *builder = client->builder;
  gboolean in_background = gst_cl_context_builds_in_background (context);

  g_mutex_lock (&context->graph_lock);
  g_autoptr (GPtrArray) keys =
      builder->foreseen ? g_steal_pointer (&builder->foreseen) : g_ptr_array_new ();
  g_mutex_unlock (&context->graph_lock);

  /* First all are begun, so that several threads build them. */
  for (guint i = 0; in_background && i < keys->len; i++)
    gst_cl_builder_keep (builder, gst_cl_pass_kernel_get (context, builder, keys->pdata[i], NULL));
  for (guint i = 0; !(in_background && builder->has_started) && i < keys->len; i++) {
    GstCLPassKernel *kernel = gst_cl_check_not_flushing (output, error)
        ? gst_cl_pass_kernel_get (context, NULL, keys->pdata[i], error)
        : NULL;

    gst_cl_builder_keep (builder, kernel);
    if (!kernel || (!in_background && !run_once (client, kernel, error)))
      return FALSE;
  }
  return TRUE;
}
