/* The one way to give the device work. */
#include "gstclbatch.h"

#include "device/gstcltracer.h"
#include "device/gstclwait.h"
#include "gstclimage.h"

/* A client's jobs in flight. A discrete GPU needs several frames to keep both directions of its bus
 * busy; with shared memory more would only hold more frames. */
#define MAX_JOBS_DISCRETE 6
#define MAX_JOBS_SHARED 3

/* Waits if the arena's client has too much in flight. Several streams keep the device busy between
 * them, and then one job each is faster than more, and holds far fewer frames. */
void
gst_cl_batch_begin (GstCLBatch *batch, GstCLArena *arena, GstCLQueue lane)
{
  GstCLContext *context = arena->context;
  gboolean shared = gst_cl_context_shares_memory (context);
  guint queued = gst_cl_waiter_count_jobs (
      context->waiter, shared ? GST_CL_QUEUE_COMPUTE : GST_CL_QUEUE_UPLOAD);
  guint most = queued > MAX_JOBS_DISCRETE ? 1 : shared ? MAX_JOBS_SHARED : MAX_JOBS_DISCRETE;

  *batch = (GstCLBatch){ arena, .lane = shared ? GST_CL_QUEUE_COMPUTE : lane,
    .held = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_storage_unref) };
  batch->queue = context->queues[batch->lane];
  gst_cl_client_wait (arena->client, most - 1);
}

static gboolean
holds (const GstCLBatch *batch, const GstCLStorage *storage)
{
  for (guint i = 0; i < batch->held->len; i++) {
    if (batch->held->pdata[i] == storage)
      return TRUE;
  }
  return FALSE;
}

/* The commands from here on use the storage. */
void
gst_cl_batch_read (GstCLBatch *batch, GstCLStorage *storage)
{
  if (batch->error || holds (batch, storage))
    return;
  g_ptr_array_add (batch->held, gst_cl_storage_ref (storage));

  g_autoptr (GstCLJob) writer = gst_cl_storage_get_writer (storage);
  if (!writer)
    return;
  if (g_atomic_int_get (&writer->ended) || batch->n_waits == GST_CL_MAX_WAITS) {
    gst_cl_job_wait (writer, &batch->error);
  } else if (writer->lane != batch->lane) {
    batch->waits[batch->n_waits] = writer->event;
    batch->awaited[batch->n_waits++] = g_steal_pointer (&writer);
  }
}

/* The same, and whoever reads the storage after the work's end waits for the work. */
void
gst_cl_batch_write (GstCLBatch *batch, GstCLStorage *storage)
{
  gst_cl_batch_read (batch, storage);
  for (guint i = 0; i < batch->n_written; i++) {
    if (batch->written[i] == storage)
      return;
  }
  g_assert (batch->n_written < GST_CL_MAX_WRITTEN);
  batch->written[batch->n_written++] = storage;
}

/* Releases the object when the work is done, before any storage that the work was told of earlier.
 */
void
gst_cl_batch_adopt (GstCLBatch *batch, cl_mem object)
{
  g_ptr_array_add (batch->held, gst_cl_storage_new_object (batch->arena, object));
}

/* Sets all its bytes to 0, for later commands in this lane. */
void
gst_cl_batch_zero (GstCLBatch *batch, GstCLStorage *storage)
{
  static const size_t origin[3];
  static const cl_float zero[4];
  size_t region[3];

  gst_cl_batch_read (batch, storage);
  if (storage->kind != GST_CL_STORAGE_IMAGE) {
    GST_CL_ENQUEUE (batch, clEnqueueFillBuffer, storage->objects[0], zero, sizeof zero, 0,
        GST_ROUND_UP_16 (storage->layout.size));
    return;
  }
  for (guint p = 0; storage->info.format->planes[p]; p++) {
    gst_cl_image_get_region (&storage->info, p, region);
    GST_CL_ENQUEUE (batch, clEnqueueFillImage, storage->objects[p], zero, origin, region);
  }
}

static void
forget_waits (GstCLBatch *batch)
{
  while (batch->n_waits > 0)
    gst_cl_job_unref (batch->awaited[--batch->n_waits]);
}

/* Where memory is shared a kernel uses the host's, which must never be freed under it. Elsewhere
 * the driver keeps a command's memory alive, even if we never get an event for it. */
cl_event *
gst_cl_batch_next_event (GstCLBatch *batch)
{
  GstCLContext *context = batch->arena->context;
  gboolean needs_event =
      !batch->goes_on || context->is_traced || gst_cl_context_shares_memory (context);

  return needs_event ? &batch->next : NULL;
}

void
gst_cl_batch_note_command (GstCLBatch *batch)
{
  if (batch->error)
    return;

  /* The queue is in order: later commands need not wait, and the last event stands for all. */
  forget_waits (batch);
  batch->is_open = !gst_cl_batch_next_event (batch);
  if (batch->is_open)
    return;
  g_clear_pointer (&batch->last, clReleaseEvent);
  batch->last = batch->next;
  if (batch->arena->context->is_traced && !batch->untraced)
    clRetainEvent (batch->untraced = batch->last);
}

/* Takes over `elements`. NULL stands for the arena's own. */
static void
add_trace (GstCLBatch *batch, GstCLTrace trace, gchar *elements)
{
  if (!batch->untraced) {
    g_free (elements);
    return;
  }
  trace.first = g_steal_pointer (&batch->untraced);
  clRetainEvent (trace.last = batch->last);
  trace.elements = elements ? elements : g_strdup (gst_cl_client_get_name (batch->arena->client));
  batch->traces = g_slist_prepend (batch->traces, g_memdup2 (&trace, sizeof trace));
}

/* After a kernel's command. Takes over the names of the elements that it is for, which may be NULL.
 */
void
gst_cl_batch_count_launch (GstCLBatch *batch, gchar *elements)
{
  batch->arena->context->counts[GST_CL_COUNT_LAUNCHES] += !batch->error;
  add_trace (batch, (GstCLTrace){ 0 }, elements);
}

/* After a transfer's commands. */
void
gst_cl_batch_trace_transfer (
    GstCLBatch *batch, const gchar *direction, const gchar *way, gsize bytes)
{
  add_trace (batch, (GstCLTrace){ .direction = direction, .way = way, .bytes = bytes }, NULL);
}

/* Starts the commands, and does not wait for them. */
gboolean
gst_cl_batch_submit (GstCLBatch *batch, GError **error)
{
  GstCLArena *arena = batch->arena;

  forget_waits (batch);
  g_clear_pointer (&batch->untraced, clReleaseEvent);
  /* After a failure too, the commands that did get in need their storage. */
  if (batch->is_open &&
      clEnqueueMarkerWithWaitList (batch->queue, 0, NULL, &batch->next) == CL_SUCCESS) {
    g_clear_pointer (&batch->last, clReleaseEvent);
    batch->last = batch->next;
  }
  if (batch->last) {
    /* Polling would never see unflushed commands end, and a blocking wait flushes by itself. */
    if (!GST_CL_CALL (batch->error ? NULL : &batch->error, clFlush, batch->queue))
      gst_cl_wait_any (&batch->last, 1, FALSE, NULL, &(cl_int){ 0 });

    g_autoptr (GstCLJob) job = gst_cl_job_start (arena->context->waiter, arena->client, batch->lane,
        batch->last, g_steal_pointer (&batch->held), g_slist_reverse (batch->traces));
    for (guint i = 0; i < batch->n_written && !batch->error; i++)
      gst_cl_storage_set_writer (batch->written[i], job);
  }
  g_clear_pointer (&batch->held, g_ptr_array_unref);
  if (batch->error)
    g_propagate_error (error, batch->error);
  return !batch->error;
}

/* The application uses the storage until its event ends. */
void
gst_cl_batch_add_foreign (GstCLArena *arena, GstCLStorage *storage, gboolean writes, cl_event event)
{
  GPtrArray *held = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_storage_unref);
  /* Its own, so that no element waits for the application when it stops. */
  GstCLClient *client = gst_cl_client_new (NULL);

  g_ptr_array_add (held, gst_cl_storage_ref (storage));
  clRetainEvent (event);

  g_autoptr (GstCLJob) job = gst_cl_job_start (
      arena->context->waiter, client, GST_CL_QUEUE_APPLICATION, event, held, NULL);
  if (writes)
    gst_cl_storage_set_writer (storage, job);
  gst_cl_client_unref (client);
}
