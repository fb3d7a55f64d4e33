/* Makes a node for each iteration of a user's code, and has them launched a few at a time. */
#include "gstclrun.h"

#include "graph/gstclcanvas.h"
#include "graph/gstclscheduler.h"
#include "memory/gstcltransfer.h"

/* A job costs a GPU's host as much as a few quick launches, but a stop waits for every job in
 * flight. So jobs get more iterations only while they end this soon. */
#define QUICK_JOB_US G_GINT64_CONSTANT (4000)
#define MAX_PER_JOB 32

/* Returns the node of one iteration. `last` is that of the one before, or NULL. */
typedef GstCLNode *(*IterationFunc) (gpointer data, GstCLNode *last, GstCLFrameTime time);

static void
runnable_clear (GstCLRunnable *runnable)
{
  g_clear_pointer (&runnable->step, gst_cl_step_unref);
  g_clear_pointer (&runnable->kernel, gst_cl_bound_kernel_free);
}

void
gst_cl_runnable_unref (GstCLRunnable *runnable)
{
  g_atomic_rc_box_release_full (runnable, (GDestroyNotify) runnable_clear);
}

void
gst_cl_state_clear (GstCLState *state)
{
  for (guint i = 0; i < 2 * GST_CL_MAX_PLANES; i++)
    gst_cl_node_take (&state->planes[i / 2][i % 2], NULL);
}

/* Swaps the plane's state and next state, which start as zero, and returns the two. */
static GstCLNode *const *
advance_state (const GstCLRun *run, guint plane, gboolean in_images)
{
  GstCLNode **pair = run->state->planes[plane], *old = pair[0];
  size_t size[3];

  if (!gst_cl_frame_info_equal (&run->state->made, run->out) ||
      (old && old->spec.is_image != in_images))
    gst_cl_state_clear (run->state);
  run->state->made = *run->out;
  if (pair[0]) {
    pair[0] = pair[1];
    pair[1] = old;
    return pair;
  }
  gst_cl_image_get_region (run->out, plane, size);

  GstCLFrameInfo floats = gst_cl_frame_info_in_floats (run->out, (gint) size[0], (gint) size[1]);
  for (guint i = 0; i < 2; i++)
    pair[i] = gst_cl_node_new_zeros (&floats, (GstCLStorageSpec){ in_images });
  return pair;
}

static GstCLNode *
iterate (const GstCLRun *run, IterationFunc make, gpointer data, GError **error)
{
  GstCLClient *client = run->common->client;
  GstCLFrameTime time = run->common->time;
  guint *per_job = &run->state->per_job, n_unlaunched = 0;
  g_autoptr (GstCLNode) node = NULL;

  for (time.iteration = 0; time.iteration < run->runnable->iterations; time.iteration++) {
    gst_cl_node_take (&node, make (data, node, time));
    if (++n_unlaunched < *per_job && time.iteration + 1 < run->runnable->iterations)
      continue;
    if (!gst_cl_check_not_flushing (run->common->output, error) ||
        !gst_cl_scheduler_start (node, client, error))
      return NULL;

    gint64 took = client->last_job_us;
    if (took > 2 * QUICK_JOB_US)
      *per_job = took > 8 * QUICK_JOB_US ? 1 : *per_job / 2;
    else if (took > 0 && took < QUICK_JOB_US && took != run->state->seen_job_us)
      *per_job = CLAMP (2 * *per_job, 2, MAX_PER_JOB);
    run->state->seen_job_us = took;
    n_unlaunched = 0;
  }
  return g_steal_pointer (&node);
}

typedef struct {
  const GstCLRun *run;
  const GstCLStep *step;
  /* As gstclpixel.c numbers them: the first, the previous output if that is read, and the others.
   */
  GstCLNode *inputs[GST_CL_MAX_OP_INPUTS];
} PixelRun;

static GstCLNode *
make_pixel_iteration (gpointer data, GstCLNode *last, GstCLFrameTime time)
{
  PixelRun *pixel = data;
  const GstCLRun *run = pixel->run;
  g_autoptr (GstCLStep) step =
      gst_cl_step_copy (pixel->step, last ? run->out : &pixel->step->in, run->out);

  if (step->op->user->has_state) {
    GstCLNode *const *state = advance_state (run, 0, FALSE);

    gst_cl_step_set_table (step, "gst_cl_state", state[0]);
    gst_cl_step_set_table (step, "gst_cl_next_state", state[1]);
  }
  pixel->inputs[0] = last ? last : run->inputs[0];

  g_autoptr (GstCLNode) pending =
      gst_cl_node_new_step (step, pixel->inputs, time, run->common->client);
  return gst_cl_node_store (pending);
}

/* `step` leads from the first input to `run->out`. The other inputs have that size too. Unless the
 * code iterates or remembers, this launches nothing. */
GstCLNode *
gst_cl_run_pixel_code (GstCLRun *run, const GstCLStep *step, GError **error)
{
  const GstCLUserCode *user = step->op->user;
  GstCLCommon *common = run->common;

  if (run->runnable->iterations == 1 && !user->has_previous && !user->has_state)
    return gst_cl_node_new_step (step, run->inputs, common->time, common->client);

  g_autoptr (GstCLNode) previous = gst_cl_history_get (&common->history, run->out);
  if (!previous)
    previous = gst_cl_node_new_flat (run->out, (const gdouble[4]){ 0 }, common->client);

  PixelRun pixel = { run, step, { NULL, previous } };
  for (guint i = 1 + user->has_previous; i < gst_cl_step_n_inputs (step); i++)
    pixel.inputs[i] = run->inputs[i - user->has_previous];

  GstCLNode *output = iterate (run, make_pixel_iteration, &pixel, error);
  gst_cl_history_set (&common->history, user->has_previous ? output : NULL);
  return output;
}

typedef struct {
  const GstCLRun *run;
  const GstCLBoundKernel *bound;
  /* The kernel's output argument, if it has one. */
  const GstCLArgument *output;
  /* For each argument that is a frame or the result, its node. */
  GPtrArray *nodes;
  /* What the next iteration takes as its first input, or copies planes from. */
  GstCLNode *first;
  /* Of the iteration that is being made. */
  GPtrArray *inputs;
  GstCLFrameTime time;
} KernelRun;

static GstCLStorageSpec
spec_of (const GstCLBoundKernel *bound, const GstCLArgument *argument)
{
  const size_t *local = bound->options.local_size;

  return (GstCLStorageSpec){ argument->n_dimensions > 0,
    bound->options.pixels_per_item * MAX (local[0], 1), MAX (local[1], 1) };
}

/* The node of an argument that is an input, `previous` or the result. */
static GstCLNode *
node_of (const KernelRun *kernel, guint argument)
{
  const GstCLBinding *binding = &kernel->bound->bindings[argument];

  return binding->role == GST_CL_ROLE_INPUT && binding->of == 0 && kernel->output
      ? kernel->first
      : kernel->nodes->pdata[argument];
}

/* An input with fewer planes than the output gives its first. */
static guint
plane_of (const GstCLFrameInfo *info, guint plane)
{
  return info->format && info->format->planes[plane] ? plane : 0;
}

static gdouble
number_of (const KernelRun *kernel, const GstCLBinding *binding, guint plane)
{
  const GstCLBoundKernel *bound = kernel->bound;
  size_t region[3];

  switch (binding->role) {
    case GST_CL_ROLE_INDEX:
      return kernel->time.index;
    case GST_CL_ROLE_ITERATION:
      return kernel->time.iteration;
    case GST_CL_ROLE_TIME:
      return kernel->time.time;
    case GST_CL_ROLE_PLANE:
      return plane;
    case GST_CL_ROLE_LENGTH:
      return (gdouble) bound->bindings[binding->of].length;
    default:
      break;
  }

  gboolean is_output = binding->of < 0 || bound->bindings[binding->of].role == GST_CL_ROLE_OUTPUT;
  const GstCLFrameInfo *info = is_output ? kernel->run->out : &node_of (kernel, binding->of)->info;
  if (binding->role == GST_CL_ROLE_STRIDE)
    return (gdouble) gst_cl_spec_get_layout (
        spec_of (bound, &bound->kernel->arguments[binding->of]), info)
        .stride[plane_of (info, plane)];
  gst_cl_image_get_region (info, plane_of (info, plane), region);
  return (gdouble) region[binding->role == GST_CL_ROLE_HEIGHT];
}

static GstCLValue
input_value (KernelRun *kernel, GstCLNode *node, guint plane, gboolean is_changed)
{
  g_ptr_array_add (kernel->inputs, node);
  return (GstCLValue){ is_changed ? GST_CL_VALUE_CHANGED_INPUT : GST_CL_VALUE_INPUT,
    kernel->inputs->len - 1, plane_of (&node->info, plane) };
}

static GstCLValue
value_of (KernelRun *kernel, guint i, guint plane, GstCLNode *const *state)
{
  const GstCLArgument *argument = &kernel->bound->kernel->arguments[i];
  const GstCLBinding *binding = &kernel->bound->bindings[i];
  cl_ulong number;

  switch (binding->role) {
    case GST_CL_ROLE_OUTPUT:
      return (GstCLValue){ GST_CL_VALUE_OUTPUT, .plane = plane };
    case GST_CL_ROLE_INPUT:
    case GST_CL_ROLE_PREVIOUS:
    case GST_CL_ROLE_RESULT:
      return input_value (kernel, node_of (kernel, i), plane, binding->role == GST_CL_ROLE_RESULT);
    case GST_CL_ROLE_STATE:
    case GST_CL_ROLE_NEXT_STATE:
      return input_value (kernel, state[binding->role == GST_CL_ROLE_NEXT_STATE], 0,
          binding->role == GST_CL_ROLE_NEXT_STATE);
    case GST_CL_ROLE_TABLE:
      return input_value (kernel, binding->table, 0, FALSE);
    case GST_CL_ROLE_SCRATCH:
      return (GstCLValue){ GST_CL_VALUE_LOCAL, .size = argument->size * binding->length };
    case GST_CL_ROLE_BYTES:
      return (GstCLValue){ .size = argument->size, .bytes = g_bytes_ref (binding->bytes) };
    default:
      gst_cl_scalar_store (argument->type.scalar, number_of (kernel, binding, plane), &number);
      return (GstCLValue){ .size = argument->size, .bytes = g_bytes_new (&number, argument->size) };
  }
}

static void
add_plane (KernelRun *kernel, guint plane, GArray *launches)
{
  const GstCLBoundKernel *bound = kernel->bound;
  const GstCLKernelOptions *options = &bound->options;
  GstCLNode *const *state = gst_cl_bound_kernel_find (bound, GST_CL_ROLE_NEXT_STATE, 0)
      ? advance_state (kernel->run, plane, TRUE)
      : NULL;
  GstCLPlaneLaunch *launch = gst_cl_launches_add (launches, bound->kernel->handle);
  size_t size[3];

  for (guint i = 0; i < bound->kernel->n_arguments; i++) {
    GstCLValue value = value_of (kernel, i, plane, state);

    g_array_append_val (launch->values, value);
  }

  /* The exact size unless groups have a shape, because such kernels do not check their bounds. */
  gst_cl_image_get_region (kernel->run->out, plane, size);
  size[0] = (size[0] + options->pixels_per_item - 1) / options->pixels_per_item;
  for (guint i = 0; i < 2; i++) {
    launch->local_size[i] = options->local_size[i];
    launch->global_size[i] = gst_cl_round_up (size[i], MAX (options->local_size[i], 1));
  }
}

static GstCLNode *
make_kernel_iteration (gpointer data, GstCLNode *last, GstCLFrameTime time)
{
  KernelRun *kernel = data;
  const GstCLFrameInfo *out = kernel->run->out;
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  g_autoptr (GArray) launches = gst_cl_launches_new ();

  kernel->inputs = inputs;
  kernel->time = time;
  if (last)
    kernel->first = last;
  if (kernel->first)
    g_ptr_array_add (inputs, kernel->first);
  for (guint p = 0; gst_cl_image_view_format (out->format)->planes[p]; p++) {
    if (kernel->bound->options.planes >> p & 1)
      add_plane (kernel, p, launches);
    else if (kernel->output)
      gst_cl_launches_add (launches, NULL);
  }
  return gst_cl_node_new_kernel (kernel->output ? out : NULL,
      kernel->output ? spec_of (kernel->bound, kernel->output) : (GstCLStorageSpec){ 0 }, inputs,
      launches);
}

/* NULL for an argument that is no frame to be read, and not the result. Those start as zero. */
static GstCLNode *
prepare_argument (const GstCLRun *run, guint i)
{
  const GstCLBoundKernel *bound = run->runnable->kernel;
  const GstCLBinding *binding = &bound->bindings[i];
  GstCLStorageSpec spec = spec_of (bound, &bound->kernel->arguments[i]);
  GstCLFrameInfo table = gst_cl_frame_info_of_table (bound->options.result_size);

  if (binding->role == GST_CL_ROLE_INPUT)
    return gst_cl_node_store_as (run->inputs[binding->of], spec);
  if (binding->role == GST_CL_ROLE_RESULT)
    return gst_cl_node_new_zeros (&table, (GstCLStorageSpec){ 0 });
  if (binding->role != GST_CL_ROLE_PREVIOUS)
    return NULL;

  g_autoptr (GstCLNode) previous = gst_cl_history_get (&run->common->history, run->out);
  return previous ? gst_cl_node_store_as (previous, spec) : gst_cl_node_new_zeros (run->out, spec);
}

static void
node_unref_if_set (GstCLNode *node)
{
  gst_cl_node_take (&node, NULL);
}

static GstCLNode *
find_node (const KernelRun *kernel, GstCLRole role)
{
  const GstCLArgument *argument = gst_cl_bound_kernel_find (kernel->bound, role, 0);

  return argument ? kernel->nodes->pdata[argument - kernel->bound->kernel->arguments] : NULL;
}

/* A kernel with no output runs at the size of `run->out`, and its first input is returned. */
GstCLNode *
gst_cl_run_kernel (GstCLRun *run, GError **error)
{
  const GstCLBoundKernel *bound = run->runnable->kernel;
  GstCLClient *client = run->common->client;
  g_autoptr (GPtrArray) nodes = g_ptr_array_new_with_free_func ((GDestroyNotify) node_unref_if_set);
  KernelRun kernel = { run, bound, gst_cl_bound_kernel_find (bound, GST_CL_ROLE_OUTPUT, 0), nodes };

  for (guint i = 0; i < bound->kernel->n_arguments; i++)
    g_ptr_array_add (nodes, prepare_argument (run, i));

  GstCLNode *result = find_node (&kernel, GST_CL_ROLE_RESULT);
  kernel.first = kernel.output ? find_node (&kernel, GST_CL_ROLE_INPUT) : result;
  if (kernel.output && !kernel.first && gst_cl_bound_kernel_copies_planes (bound, run->out))
    g_ptr_array_add (nodes,
        kernel.first = gst_cl_node_store_as (run->inputs[0], spec_of (bound, kernel.output)));

  g_autoptr (GstCLNode) output = iterate (run, make_kernel_iteration, &kernel, error);
  if (!output)
    return NULL;
  if (result && !(run->result = gst_cl_transfer_read_bytes (client, result->result, error)))
    return NULL;
  if (!kernel.output)
    gst_cl_node_take (&output, gst_cl_node_ref (run->inputs[0]));
  /* Such images cannot be transferred, and may hold what the format could not. */
  else if (output->spec.is_image && !gst_cl_image_is_direct (client->context, run->out))
    gst_cl_node_take (&output, gst_cl_node_convert (output, run->out, client));
  gst_cl_history_set (
      &run->common->history, find_node (&kernel, GST_CL_ROLE_PREVIOUS) ? output : NULL);
  return g_steal_pointer (&output);
}
