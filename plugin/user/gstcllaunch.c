/* Runs a call: once for each iteration and plane. */
#include "gstcllaunch.h"

#include "graph/gstclform.h"
#include "graph/gstclnode.h"
#include "memory/gstclimage.h"
#include "memory/gstcltransfer.h"

typedef struct {
  const GstCLBoundKernel *call;
  GstCLScene *scene;
  GstCLBatch batch;

  /* As this iteration has them. The first input also supplies the planes that are copied. */
  GstCLEnd inputs[GST_CL_MAX_INPUTS], output, previous;
  GstCLStorage *result;
  /* Owns the storage of all those. */
  GPtrArray *storages;
} Launch;

static GstCLForm
form_of (const GstCLBoundKernel *call, const GstCLArgument *argument)
{
  const size_t *local = call->options.local_size;

  return (GstCLForm){ argument->n_dimensions > 0, call->options.pixels_per_item * MAX (local[0], 1),
    MAX (local[1], 1) };
}

static GstCLStorage *
own (Launch *launch, GstCLStorage *storage)
{
  if (storage)
    g_ptr_array_add (launch->storages, storage);
  return storage;
}

static gboolean
fetch (Launch *launch, GstCLEnd *end, GstCLMemory *frame, const GstCLArgument *argument,
    GError **error)
{
  GstCLForm form = form_of (launch->call, argument);

  *end = (GstCLEnd){ &frame->info,
    own (launch, gst_cl_form_get (form, frame, launch->scene->arena, error)) };
  return end->storage != NULL;
}

static GstCLEnd
new_frame (Launch *launch, const GstCLArgument *argument)
{
  GstCLScene *scene = launch->scene;
  GstCLEnd end = { scene->out };

  if (!launch->batch.error)
    end.storage = own (launch,
        gst_cl_form_new_storage (
            form_of (launch->call, argument), scene->out, scene->arena, &launch->batch.error));
  return end;
}

static guint
n_planes (const GstCLScene *scene)
{
  return gst_cl_format_n_planes (gst_cl_image_view_format (scene->out->format));
}

static gboolean
fetch_copied_planes (Launch *launch, const GstCLArgument *output, GError **error)
{
  GstCLMemory *frame = launch->scene->inputs[0];
  GstCLEnd *first = &launch->inputs[0];

  if (!frame || !gst_cl_frame_info_same_shape (&frame->info, launch->scene->out) ||
      (first->storage && gst_cl_end_is_image (*first) != (output->n_dimensions > 0)))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "planes=%u copies some planes, so the output must have the input's size and format, and "
        "both must be images or both pointers",
        launch->call->options.planes);
  return first->storage || fetch (launch, first, frame, output, error);
}

/* All that may take works of its own. */
static gboolean
prepare (Launch *launch, GError **error)
{
  const GstCLBoundKernel *call = launch->call;
  GstCLScene *scene = launch->scene;
  const GstCLArgument *output = gst_cl_bound_kernel_find (call, GST_CL_ROLE_OUTPUT, 0);
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < call->kernel->n_arguments; i++) {
    const GstCLArgument *argument = &call->kernel->arguments[i];
    const GstCLBound *bound = &call->bound[i];

    if (bound->role == GST_CL_ROLE_INPUT)
      ok = fetch (launch, &launch->inputs[bound->of], scene->inputs[bound->of], argument, error);
    if (bound->role == GST_CL_ROLE_PREVIOUS && scene->history->previous)
      ok = fetch (launch, &launch->previous, scene->history->previous, argument, error);
    for (guint p = 0; ok && bound->role == GST_CL_ROLE_NEXT_STATE && p < n_planes (scene); p++)
      ok = gst_cl_history_ensure_state (
          scene->history, scene->out, p, GST_CL_STORAGE_IMAGE, scene->arena, error);
  }
  if (ok && output && (~call->options.planes & ((1U << n_planes (scene)) - 1)))
    ok = fetch_copied_planes (launch, output, error);
  return ok;
}

/* The frame that the argument is. */
static GstCLEnd
frame_of (const Launch *launch, gint argument)
{
  const GstCLBound *bound = argument < 0 ? NULL : &launch->call->bound[argument];

  if (!bound || bound->role == GST_CL_ROLE_OUTPUT)
    return launch->output;
  return bound->role == GST_CL_ROLE_INPUT ? launch->inputs[bound->of] : launch->previous;
}

/* An input with fewer planes than the output gives its first. */
static guint
plane_of (GstCLEnd frame, guint plane)
{
  return frame.info->format->planes[plane] ? plane : 0;
}

static void
set_memory (Launch *launch, guint i, GstCLStorage *storage, guint plane)
{
  GstCLBatch *batch = &launch->batch;
  gboolean is_image = storage->kind == GST_CL_STORAGE_IMAGE;
  gsize offset = is_image ? 0 : storage->layout.offset[plane];
  cl_mem object = storage->objects[is_image ? plane : 0];
  cl_int status;

  gst_cl_batch_read (batch, storage);
  if (offset > 0 && !batch->error) {
    object = clCreateSubBuffer (object, 0, CL_BUFFER_CREATE_TYPE_REGION,
        &(cl_buffer_region){ offset, storage->layout.size - offset }, &status);
    if (!gst_cl_check (status, "clCreateSubBuffer", &batch->error))
      return;
    gst_cl_batch_adopt (batch, object);
  }
  GST_CL_BATCH_CALL (
      batch, clSetKernelArg, launch->call->kernel->handle, i, sizeof object, &object);
}

static gdouble
number_of (const Launch *launch, const GstCLBound *bound, guint plane)
{
  const GstCLFrameTime *moment = &launch->scene->moment;
  size_t region[3];

  switch (bound->role) {
    case GST_CL_ROLE_INDEX:
      return moment->index;
    case GST_CL_ROLE_ITERATION:
      return moment->iteration;
    case GST_CL_ROLE_TIME:
      return moment->time;
    case GST_CL_ROLE_PLANE:
      return plane;
    case GST_CL_ROLE_LENGTH:
      return (gdouble) launch->call->bound[bound->of].length;
    default:
      break;
  }

  GstCLEnd frame = frame_of (launch, bound->of);
  if (bound->role == GST_CL_ROLE_STRIDE)
    return (gdouble) frame.storage->layout.stride[plane_of (frame, plane)];
  gst_cl_image_get_region (frame.info, plane_of (frame, plane), region);
  return (gdouble) region[bound->role == GST_CL_ROLE_HEIGHT];
}

static void
set_argument (Launch *launch, guint i, guint plane)
{
  const GstCLArgument *argument = &launch->call->kernel->arguments[i];
  const GstCLBound *bound = &launch->call->bound[i];
  gconstpointer value = NULL;
  cl_ulong number;

  switch (bound->role) {
    case GST_CL_ROLE_INPUT:
    case GST_CL_ROLE_OUTPUT:
    case GST_CL_ROLE_PREVIOUS: {
      GstCLEnd frame = frame_of (launch, (gint) i);

      set_memory (launch, i, frame.storage, plane_of (frame, plane));
      return;
    }
    case GST_CL_ROLE_STATE:
    case GST_CL_ROLE_NEXT_STATE:
      set_memory (launch, i,
          launch->scene->history->states[plane][bound->role == GST_CL_ROLE_NEXT_STATE], 0);
      return;
    case GST_CL_ROLE_TABLE:
    case GST_CL_ROLE_RESULT:
      set_memory (launch, i, bound->table ? bound->table : launch->result, 0);
      return;
    case GST_CL_ROLE_SCRATCH:
      break;
    case GST_CL_ROLE_BYTES:
      value = g_bytes_get_data (bound->bytes, NULL);
      break;
    default:
      gst_cl_scalar_store (argument->type.scalar, number_of (launch, bound, plane), &number);
      value = &number;
  }
  GST_CL_BATCH_CALL (&launch->batch, clSetKernelArg, launch->call->kernel->handle, i,
      value ? argument->size : argument->size * bound->length, value);
}

static void
copy_plane (Launch *launch, guint plane)
{
  GstCLStorage *from = launch->inputs[0].storage, *to = launch->output.storage;
  const size_t origin[3] = { 0 };
  size_t region[3];

  g_assert (to);
  gst_cl_batch_read (&launch->batch, from);
  gst_cl_image_get_region (launch->output.info, plane, region);
  if (to->kind == GST_CL_STORAGE_IMAGE)
    GST_CL_ENQUEUE (&launch->batch, clEnqueueCopyImage, from->objects[plane], to->objects[plane],
        origin, origin, region);
  else
    GST_CL_ENQUEUE (&launch->batch, clEnqueueCopyBuffer, from->objects[0], to->objects[0],
        from->layout.offset[plane], to->layout.offset[plane], to->layout.stride[plane] * region[1]);
}

static void
run_plane (Launch *launch, guint plane)
{
  const GstCLBoundKernel *call = launch->call;
  const size_t *local = call->options.local_size;
  size_t size[3];

  for (guint i = 0; i < call->kernel->n_arguments; i++)
    set_argument (launch, i, plane);

  /* The exact size unless groups have a shape, because such kernels do not check their bounds. */
  gst_cl_image_get_region (launch->output.info, plane, size);
  size[0] = (size[0] + call->options.pixels_per_item - 1) / call->options.pixels_per_item;
  for (guint i = 0; local[0] && i < 2; i++)
    size[i] = gst_cl_round_up (size[i], local[i]);
  GST_CL_ENQUEUE (&launch->batch, clEnqueueNDRangeKernel, call->kernel->handle, 2, NULL, size,
      local[0] ? local : NULL);
  gst_cl_batch_count_launch (&launch->batch, NULL);
  gst_cl_history_advance_state (launch->scene->history, plane);
}

/* Makes the result and a first `previous`, which start as zero. */
static void
start_at_zero (Launch *launch)
{
  const GstCLBoundKernel *call = launch->call;
  const GstCLArgument *previous = gst_cl_bound_kernel_find (call, GST_CL_ROLE_PREVIOUS, 0);
  GstCLBatch *batch = &launch->batch;

  if (gst_cl_bound_kernel_find (call, GST_CL_ROLE_RESULT, 0)) {
    launch->result = own (launch,
        gst_cl_storage_new_linear (batch->arena, GST_CL_STORAGE_BUFFER,
            &(GstCLLayout){ .size = call->options.result_size }, &batch->error));
    if (!launch->result)
      return;
    gst_cl_batch_write (batch, launch->result);
    gst_cl_batch_zero (batch, launch->result);
  }
  if (previous && !launch->previous.storage) {
    launch->previous = new_frame (launch, previous);
    if (launch->previous.storage)
      gst_cl_batch_zero (batch, launch->previous.storage);
  }
}

static void
iterate (Launch *launch)
{
  const GstCLBoundKernel *call = launch->call;
  const GstCLArgument *output = gst_cl_bound_kernel_find (call, GST_CL_ROLE_OUTPUT, 0);
  GstCLEnd frames[2] = { { launch->scene->out }, { launch->scene->out } };

  for (guint i = 0; output && i < MIN (call->options.iterations, 2); i++) {
    frames[i] = new_frame (launch, output);
    if (frames[i].storage)
      gst_cl_batch_write (&launch->batch, frames[i].storage);
  }
  for (guint i = 0; i < call->options.iterations && !launch->batch.error; i++) {
    launch->scene->moment.iteration = i;
    launch->output = frames[i % 2];
    for (guint p = 0; p < n_planes (launch->scene); p++) {
      if (call->options.planes >> p & 1)
        run_plane (launch, p);
      else if (output && i < 2)
        copy_plane (launch, p);
    }
    if (output)
      launch->inputs[0] = launch->output;
  }
}

/* A kernel with no output runs at the size of `scene->out`, and its first input is returned. */
GstCLMemory *
gst_cl_launch_call (const GstCLBoundKernel *call, GstCLScene *scene, GError **error)
{
  g_autoptr (GPtrArray) storages =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_storage_unref);
  Launch launch = { call, scene, .storages = storages };

  if (!prepare (&launch, error))
    return NULL;
  gst_cl_batch_begin (&launch.batch, scene->arena, GST_CL_QUEUE_COMPUTE);
  start_at_zero (&launch);
  iterate (&launch);
  if (!gst_cl_batch_submit (&launch.batch, error))
    return NULL;
  if (launch.result) {
    scene->result = gst_cl_transfer_read_bytes (scene->arena, launch.result, error);
    if (!scene->result)
      return NULL;
  }

  GstCLMemory *output = launch.output.storage
      ? gst_cl_recipe_wrap (gst_cl_storage_ref (launch.output.storage), scene->out, scene->arena)
      : gst_cl_memory_ref (scene->inputs[0]);
  gst_cl_history_set_previous (scene->history, launch.previous.storage ? output : NULL);
  return output;
}
