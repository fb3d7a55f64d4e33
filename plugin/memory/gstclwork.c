/* The one way to give the device work. */
#include "gstclwork.h"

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
gst_cl_work_begin (GstCLWork *work, GstCLArena *arena, GstCLLane lane)
{
  GstCLContext *context = arena->context;
  gboolean shared = gst_cl_context_shares_memory (context);
  guint queued = gst_cl_retirer_count_jobs (
      context->retirer, shared ? GST_CL_LANE_COMPUTE : GST_CL_LANE_UPLOAD);
  guint most = queued > MAX_JOBS_DISCRETE ? 1 : shared ? MAX_JOBS_SHARED : MAX_JOBS_DISCRETE;

  *work = (GstCLWork){ arena, .lane = shared ? GST_CL_LANE_COMPUTE : lane,
    .held = gst_cl_list_new_of_pointers ((GDestroyNotify) gst_cl_storage_unref) };
  work->queue = context->queues[work->lane];
  gst_cl_client_wait (arena->client, most - 1);
}

static gboolean
holds (const GstCLWork *work, const GstCLStorage *storage)
{
  for (guint i = 0; i < work->held->len; i++) {
    if (work->held->pdata[i] == storage)
      return TRUE;
  }
  return FALSE;
}

/* The commands from here on use the storage. */
void
gst_cl_work_read (GstCLWork *work, GstCLStorage *storage)
{
  if (work->error || holds (work, storage))
    return;
  gst_cl_list_add_pointer (work->held, gst_cl_storage_ref (storage));

  g_autoptr (GstCLJob) writer = gst_cl_storage_get_writer (storage);
  if (!writer)
    return;
  if (g_atomic_int_get (&writer->ended) || work->n_waits == GST_CL_MAX_WAITS) {
    gst_cl_job_wait (writer, &work->error);
  } else if (writer->lane != work->lane) {
    work->waits[work->n_waits] = writer->event;
    work->awaited[work->n_waits++] = g_steal_pointer (&writer);
  }
}

/* The same, and whoever reads the storage after the work's end waits for the work. */
void
gst_cl_work_write (GstCLWork *work, GstCLStorage *storage)
{
  gst_cl_work_read (work, storage);
  for (guint i = 0; i < work->n_written; i++) {
    if (work->written[i] == storage)
      return;
  }
  g_assert (work->n_written < GST_CL_MAX_WRITTEN);
  work->written[work->n_written++] = storage;
}

/* Releases the object when the work is done, before any storage that the work was told of earlier.
 */
void
gst_cl_work_adopt (GstCLWork *work, cl_mem object)
{
  gst_cl_list_add_pointer (work->held, gst_cl_storage_new_object (work->arena, object));
}

/* Sets all its bytes to 0, for later commands in this lane. */
void
gst_cl_work_zero (GstCLWork *work, GstCLStorage *storage)
{
  static const size_t origin[3];
  static const cl_float zero[4];
  size_t region[3];

  gst_cl_work_read (work, storage);
  if (storage->kind != GST_CL_STORAGE_IMAGE) {
    GST_CL_ENQUEUE (work, clEnqueueFillBuffer, storage->objects[0], zero, sizeof zero, 0,
        GST_ROUND_UP_16 (storage->layout.size));
    return;
  }
  for (guint p = 0; storage->info.format->planes[p]; p++) {
    gst_cl_image_get_region (&storage->info, p, region);
    GST_CL_ENQUEUE (work, clEnqueueFillImage, storage->objects[p], zero, origin, region);
  }
}

static void
forget_waits (GstCLWork *work)
{
  while (work->n_waits > 0)
    gst_cl_job_unref (work->awaited[--work->n_waits]);
}

/* Where memory is shared a kernel uses the host's, which must never be freed under it. Elsewhere
 * the driver keeps a command's memory alive, even if we never get an event for it. */
cl_event *
gst_cl_work_next_event (GstCLWork *work)
{
  GstCLContext *context = work->arena->context;
  gboolean needs_event =
      !work->goes_on || context->is_traced || gst_cl_context_shares_memory (context);

  return needs_event ? &work->next : NULL;
}

void
gst_cl_work_note_command (GstCLWork *work)
{
  if (work->error)
    return;

  /* The queue is in order: later commands need not wait, and the last event stands for all. */
  forget_waits (work);
  work->is_open = !gst_cl_work_next_event (work);
  if (work->is_open)
    return;
  g_clear_pointer (&work->last, clReleaseEvent);
  work->last = work->next;
  if (work->arena->context->is_traced && !work->untraced)
    clRetainEvent (work->untraced = work->last);
}

/* Takes over `elements`. NULL stands for the arena's own. */
static void
add_trace (GstCLWork *work, GstCLTrace trace, gchar *elements)
{
  if (!work->untraced) {
    g_free (elements);
    return;
  }
  trace.first = g_steal_pointer (&work->untraced);
  clRetainEvent (trace.last = work->last);
  trace.elements = elements ? elements : g_strdup (gst_cl_client_get_name (work->arena->client));
  work->traces = g_slist_prepend (work->traces, g_memdup2 (&trace, sizeof trace));
}

/* After a kernel's command. Takes over the names of the elements that it is for, which may be NULL.
 */
void
gst_cl_work_count_launch (GstCLWork *work, gchar *elements)
{
  work->arena->context->counts[GST_CL_COUNT_LAUNCHES] += !work->error;
  add_trace (work, (GstCLTrace){ 0 }, elements);
}

/* After a transfer's commands. */
void
gst_cl_work_trace_transfer (GstCLWork *work, const gchar *direction, const gchar *way, gsize bytes)
{
  add_trace (work, (GstCLTrace){ .direction = direction, .way = way, .bytes = bytes }, NULL);
}

/* Starts the commands, and does not wait for them. */
gboolean
gst_cl_work_end (GstCLWork *work, GError **error)
{
  GstCLArena *arena = work->arena;

  forget_waits (work);
  g_clear_pointer (&work->untraced, clReleaseEvent);
  /* After a failure too, the commands that did get in need their storage. */
  if (work->is_open &&
      clEnqueueMarkerWithWaitList (work->queue, 0, NULL, &work->next) == CL_SUCCESS) {
    g_clear_pointer (&work->last, clReleaseEvent);
    work->last = work->next;
  }
  if (work->last) {
    /* Polling would never see unflushed commands end, and a blocking wait flushes by itself. */
    if (!GST_CL_CALL (work->error ? NULL : &work->error, clFlush, work->queue))
      gst_cl_wait_any (&work->last, 1, FALSE, NULL, &(cl_int){ 0 });

    g_autoptr (GstCLJob) job = gst_cl_job_start (arena->context->retirer, arena->client, work->lane,
        work->last, g_steal_pointer (&work->held), g_slist_reverse (work->traces));
    for (guint i = 0; i < work->n_written && !work->error; i++)
      gst_cl_storage_set_writer (work->written[i], job);
  }
  g_clear_pointer (&work->held, gst_cl_list_free);
  if (work->error)
    g_propagate_error (error, work->error);
  return !work->error;
}

/* The application uses the storage until its event ends. */
void
gst_cl_work_add_foreign (GstCLArena *arena, GstCLStorage *storage, gboolean writes, cl_event event)
{
  GstCLList *held = gst_cl_list_new_of_pointers ((GDestroyNotify) gst_cl_storage_unref);
  /* Its own, so that no element waits for the application when it stops. */
  GstCLClient *client = gst_cl_client_new (NULL);

  gst_cl_list_add_pointer (held, gst_cl_storage_ref (storage));
  clRetainEvent (event);

  g_autoptr (GstCLJob) job =
      gst_cl_job_start (arena->context->retirer, client, GST_CL_LANE_FOREIGN, event, held, NULL);
  if (writes)
    gst_cl_storage_set_writer (storage, job);
  gst_cl_client_unref (client);
}
