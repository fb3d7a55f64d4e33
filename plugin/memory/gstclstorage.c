/* Allocates and recycles storage. */
#include "gstclstorage.h"

#include "gstclimage.h"

/* A stream has a few shapes of storage. More idle ones than this, and none that fits, means that
 * its layout keeps changing. */
#define MAX_IDLE_MISFITS 32

static void
storage_free (GstCLStorage *storage)
{
  if (storage->give_back) {
    storage->give_back (storage->loan);
  } else if (storage->block) {
    gst_cl_block_free (storage->block);
  } else {
    for (guint p = 0; p < GST_CL_MAX_PLANES; p++)
      g_clear_pointer (&storage->objects[p], clReleaseMemObject);
  }
  gst_object_unref (storage->client->context);
  gst_cl_client_unref (storage->client);
  g_free (storage);
}

/* Takes the storage off its client's idle list. Returns whether nothing uses it any more. */
static gboolean
leave_idle (GstCLStorage *storage)
{
  g_queue_unlink (&storage->client->idle, &storage->link);
  storage->is_idle = FALSE;
  return storage->n_compute_jobs == 0;
}

/* For new caps, and `for_good` when the client stops. Frames that are still about keep working, but
 * their storage is not recycled. Idle storage holds its client, so every client needs this call. */
void
gst_cl_storage_free_idle (GstCLClient *client, gboolean for_good)
{
  GSList *unused = NULL;

  g_mutex_lock (&client->lock);
  client->generation++;
  client->is_closed = for_good;
  for (GstCLStorage *storage; (storage = g_queue_peek_head (&client->idle));) {
    if (leave_idle (storage))
      unused = g_slist_prepend (unused, storage);
  }
  g_mutex_unlock (&client->lock);
  g_slist_free_full (unused, (GDestroyNotify) storage_free);
}

static gsize
capacity_for (const GstCLLayout *layout)
{
  return GST_ROUND_UP_N (layout->size, (gsize) GST_CL_PAGE_SIZE);
}

/* A frame gets only the storage of one of its own shape, so that no old pixel shows in its padding.
 */
static gboolean
fits (const GstCLStorage *idle, GstCLStorageKind kind, const GstCLFrameInfo *info)
{
  return (idle->cuda_pointer ? GST_CL_STORAGE_CUDA : idle->kind) == kind &&
      (info->format
              ? gst_cl_frame_info_same_shape (&idle->info, info)
              : !idle->info.format && capacity_for (&idle->layout) == capacity_for (&info->layout));
}

static GstCLStorage *
take_idle (
    GstCLClient *client, GstCLStorageKind kind, const GstCLFrameInfo *info, gboolean is_target)
{
  GstCLStorage *found = NULL, *misfit = NULL;

  g_mutex_lock (&client->lock);
  for (GList *link = client->idle.head; link && !found; link = link->next) {
    GstCLStorage *idle = link->data;

    if (fits (idle, kind, info) && (is_target || idle->n_compute_jobs == 0))
      found = idle;
  }
  if (found) {
    leave_idle (found);
    found->refcount = 1;
  } else if (client->idle.length > MAX_IDLE_MISFITS) {
    misfit = client->idle.tail->data;
    misfit = leave_idle (misfit) ? misfit : NULL;
  }
  g_mutex_unlock (&client->lock);

  g_clear_pointer (&misfit, storage_free);
  return found;
}

static GstCLStorage *
empty_storage (GstCLClient *client, GstCLStorageKind kind)
{
  GstCLStorage *storage = g_new0 (GstCLStorage, 1);
  GST_CL_HOLD (&client->lock);

  gst_object_ref (client->context);
  storage->client = gst_cl_client_ref (client);
  storage->generation = client->generation;
  storage->kind = kind;
  storage->refcount = 1;
  storage->link.data = storage;
  return storage;
}

static void
use_block (GstCLStorage *storage, const GstCLBlock *block)
{
  storage->data = block->data;
  storage->cuda_pointer = block->cuda_pointer;
  storage->is_external = block->buffer && !block->data;
  storage->must_acquire = block->must_acquire;
  if (storage->is_external)
    storage->kind = GST_CL_STORAGE_BUFFER;
  if (storage->kind == GST_CL_STORAGE_BUFFER)
    storage->objects[0] = block->buffer;
}

static gboolean
allocate (GstCLContext *context, GstCLStorage *storage, const GstCLFrameInfo *info, GError **error)
{
  gsize capacity = capacity_for (&info->layout);
  cl_int status;

  context->counts[GST_CL_COUNT_ALLOCATIONS]++;
  if (storage->kind == GST_CL_STORAGE_IMAGE) {
    for (guint p = 0; p < gst_cl_format_n_planes (info->format); p++) {
      storage->objects[p] = gst_cl_image_new (context, info, p, error);
      if (!storage->objects[p])
        return FALSE;
    }
    return TRUE;
  }

  if (capacity > context->max_allocation)
    return GST_CL_FAIL (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "Out of device memory: a frame takes %" G_GSIZE_FORMAT
        " bytes, and %s allocates at most %" G_GUINT64_FORMAT,
        capacity, context->device->name, (guint64) context->max_allocation);

  if (storage->kind != GST_CL_STORAGE_BUFFER || gst_cl_context_works_in_place (context)) {
    storage->block = storage->kind == GST_CL_STORAGE_CUDA
        ? gst_cl_block_new_for_cuda (context, capacity, error)
        : gst_cl_block_new (context, capacity, error);
    if (storage->block)
      use_block (storage, storage->block);
    return storage->block != NULL;
  }
  storage->objects[0] = clCreateBuffer (context->handle,
      gst_cl_context_maps_frames (context) ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_WRITE, capacity,
      NULL, &status);
  return gst_cl_check (status, "clCreateBuffer", error);
}

static GstCLStorageKind
host_kind (GstCLClient *client)
{
  return gst_cl_context_works_in_place (client->context) ? GST_CL_STORAGE_BUFFER
                                                         : GST_CL_STORAGE_HOST;
}

static GstCLStorage *
storage_new (GstCLClient *client, GstCLStorageKind kind, const GstCLFrameInfo *info,
    gboolean is_target, GError **error)
{
  if (!gst_cl_frame_info_check_fields (info, error))
    return NULL;

  GstCLStorage *storage = take_idle (client, kind, info, is_target);

  if (!storage) {
    storage = empty_storage (client, kind);
    storage->info = *info;
    if (!allocate (client->context, storage, info, error)) {
      storage_free (storage);
      return NULL;
    }
  }
  storage->layout = info->layout;
  return storage;
}

/* Storage for a frame, in the layout that `info` has. Its contents are undefined. */
GstCLStorage *
gst_cl_storage_new (
    GstCLClient *client, GstCLStorageKind kind, const GstCLFrameInfo *info, GError **error)
{
  return storage_new (
      client, kind == GST_CL_STORAGE_HOST ? host_kind (client) : kind, info, FALSE, error);
}

/* The same for a command of the compute queue to write. Earlier ones may still be reading it. */
GstCLStorage *
gst_cl_storage_new_target (
    GstCLClient *client, GstCLStorageKind kind, const GstCLFrameInfo *info, GError **error)
{
  return storage_new (client, kind, info, TRUE, error);
}

/* A buffer or host storage with any layout. */
GstCLStorage *
gst_cl_storage_new_linear (
    GstCLClient *client, GstCLStorageKind kind, const GstCLLayout *layout, GError **error)
{
  g_assert (kind != GST_CL_STORAGE_IMAGE);
  return gst_cl_storage_new (client, kind, &(GstCLFrameInfo){ .layout = *layout }, error);
}

/* Storage in somebody else's block, which stays valid until `give_back` is called. */
GstCLStorage *
gst_cl_storage_new_borrowed (GstCLClient *client, const GstCLBlock *block,
    const GstCLLayout *layout, gpointer loan, GDestroyNotify give_back)
{
  GstCLStorage *storage = empty_storage (client, host_kind (client));

  use_block (storage, block);
  storage->loan = loan;
  storage->give_back = give_back;
  storage->layout = *layout;
  return storage;
}

/* The same for an application's buffer object. */
GstCLStorage *
gst_cl_storage_new_wrapped (GstCLClient *client, cl_mem buffer, const GstCLLayout *layout,
    gpointer loan, GDestroyNotify give_back)
{
  GstCLStorage *storage =
      gst_cl_storage_new_borrowed (client, &(GstCLBlock){ 0 }, layout, loan, give_back);

  storage->kind = GST_CL_STORAGE_BUFFER;
  storage->objects[0] = buffer;
  return storage;
}

/* Takes over `object`, which is no frame. */
GstCLStorage *
gst_cl_storage_new_object (GstCLClient *client, cl_mem object)
{
  GstCLStorage *storage = empty_storage (client, GST_CL_STORAGE_OBJECT);

  storage->objects[0] = object;
  return storage;
}

static GstCLStorage *
table_new (GstCLClient *client, cl_mem object)
{
  client->context->counts[GST_CL_COUNT_ALLOCATIONS] += !client->is_uncounted;
  return gst_cl_storage_new_object (client, object);
}

/* A buffer of constant data, such as a colour table. */
GstCLStorage *
gst_cl_storage_new_table (GstCLClient *client, GBytes *data, GError **error)
{
  gsize size;
  gconstpointer bytes = g_bytes_get_data (data, &size);
  cl_int status;
  /* Not read-only, because users' kernels often leave out the const. */
  cl_mem buffer = clCreateBuffer (
      client->context->handle, CL_MEM_COPY_HOST_PTR, size, (gpointer) bytes, &status);

  return gst_cl_check (status, "clCreateBuffer", error) ? table_new (client, buffer) : NULL;
}

/* The same as an image of one to three dimensions, with four floats for each pixel. */
GstCLStorage *
gst_cl_storage_new_table_image (GstCLClient *client, const gfloat *rgba, guint n_dimensions,
    const gsize shape[3], GError **error)
{
  static const cl_mem_object_type types[] = { CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
    CL_MEM_OBJECT_IMAGE3D };
  const cl_image_format format = { CL_RGBA, CL_FLOAT };
  const cl_image_desc description = { types[n_dimensions - 1], shape[0], shape[1], shape[2] };
  cl_int status;
  cl_mem image = clCreateImage (client->context->handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
      &format, &description, (gpointer) rgba, &status);

  return gst_cl_check (status, "clCreateImage", error) ? table_new (client, image) : NULL;
}

GstCLStorage *
gst_cl_storage_ref (GstCLStorage *storage)
{
  GST_CL_HOLD (&storage->client->lock);

  storage->refcount++;
  return storage;
}

GstCLStorage *
gst_cl_storage_hold_for_compute (GstCLStorage *storage)
{
  GST_CL_HOLD (&storage->client->lock);

  storage->n_compute_jobs++;
  return storage;
}

static gboolean
can_recycle (const GstCLStorage *storage)
{
  return !storage->client->is_closed && storage->generation == storage->client->generation &&
      !gst_cl_storage_is_borrowed (storage) && storage->kind != GST_CL_STORAGE_OBJECT;
}

/* It will be freed, and not recycled. */
void
gst_cl_storage_retire (GstCLStorage *storage)
{
  GST_CL_HOLD (&storage->client->lock);

  storage->generation--;
}

/* Lowers one of the storage's two counts. */
static void
release (GstCLStorage *storage, guint *count)
{
  GstCLClient *client = storage->client;
  GstCLJob *writer = NULL;

  g_mutex_lock (&client->lock);
  if (--*count == 0 && count == &storage->refcount) {
    writer = g_steal_pointer (&storage->writer);
    storage->is_idle = can_recycle (storage);
    if (storage->is_idle)
      g_queue_push_head_link (&client->idle, &storage->link);
  }
  gboolean is_unused = storage->refcount + storage->n_compute_jobs == 0 && !storage->is_idle;
  g_mutex_unlock (&client->lock);

  /* The job's event must go before the storage lets go of the context. */
  g_clear_pointer (&writer, gst_cl_job_unref);
  if (is_unused)
    storage_free (storage);
}

void
gst_cl_storage_unref (GstCLStorage *storage)
{
  release (storage, &storage->refcount);
}

void
gst_cl_storage_release_from_compute (GstCLStorage *storage)
{
  release (storage, &storage->n_compute_jobs);
}

/* Whether the caller's reference is the only one, so that nobody would see a change. */
gboolean
gst_cl_storage_is_writable (GstCLStorage *storage)
{
  GST_CL_HOLD (&storage->client->lock);

  return storage->refcount == 1 && storage->n_compute_jobs == 0 &&
      !gst_cl_storage_is_borrowed (storage) && !storage->is_external;
}

gboolean
gst_cl_storage_has_default_layout (const GstCLStorage *storage, const GstCLFrameInfo *info)
{
  const GstCLLayout *a = &storage->layout, *b = &info->layout;

  return storage->kind == GST_CL_STORAGE_BUFFER && a->size >= b->size &&
      memcmp (a->offset, b->offset, sizeof a->offset) == 0 &&
      memcmp (a->stride, b->stride, sizeof a->stride) == 0;
}

GstCLJob *
gst_cl_storage_get_writer (GstCLStorage *storage)
{
  GST_CL_HOLD (&storage->client->lock);

  return storage->writer ? gst_cl_job_ref (storage->writer) : NULL;
}

/* Does nothing to a frame between two passes that has been let go already. */
void
gst_cl_storage_set_writer (GstCLStorage *storage, GstCLJob *job)
{
  G_GNUC_UNUSED g_autoptr (GstCLJob) old = NULL;
  GST_CL_HOLD (&storage->client->lock);

  old = storage->writer;
  storage->writer = storage->refcount > 0 ? gst_cl_job_ref (job) : NULL;
}

gboolean
gst_cl_storage_wait (GstCLStorage *storage, GError **error)
{
  g_autoptr (GstCLJob) writer = gst_cl_storage_get_writer (storage);

  return !writer || gst_cl_job_wait (writer, error);
}

/* Whether gst_cl_storage_wait() would return at once. */
gboolean
gst_cl_storage_is_written (GstCLStorage *storage)
{
  g_autoptr (GstCLJob) writer = gst_cl_storage_get_writer (storage);

  return !writer || g_atomic_int_get (&writer->ended);
}
