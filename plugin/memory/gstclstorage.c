/* Allocates and recycles storage. */
#include "gstclstorage.h"

#include "gstclimage.h"

/* A stream has a few shapes of storage. More idle ones than this, and none that fits, means that
 * its layout keeps changing. */
#define MAX_IDLE_MISFITS 16

GstCLArena *
gst_cl_arena_new (GstCLContext *context, GstCLClient *client, GError **error)
{
  static const gchar *const storages[] = { "buffer", "image", NULL };
  static const gchar *const off_on[] = { "0", "1", NULL };
  gint prefers_images = FALSE, fuse = TRUE;

  if (!gst_cl_getenv_choice ("GST_CL_STORAGE", storages, &prefers_images, error) ||
      !gst_cl_getenv_choice ("GST_CL_FUSE", off_on, &fuse, error))
    return NULL;

  GstCLArena *arena = g_atomic_rc_box_new0 (GstCLArena);
  arena->context = gst_object_ref (context);
  arena->client = gst_cl_client_ref (client);
  arena->fuse = fuse;
  arena->prefers_images = prefers_images;
  g_mutex_init (&arena->lock);
  return arena;
}

GstCLArena *
gst_cl_arena_ref (GstCLArena *arena)
{
  return g_atomic_rc_box_acquire (arena);
}

static void
arena_clear (GstCLArena *arena)
{
  g_mutex_clear (&arena->lock);
  gst_cl_client_unref (arena->client);
  gst_object_unref (arena->context);
}

void
gst_cl_arena_unref (GstCLArena *arena)
{
  g_atomic_rc_box_release_full (arena, (GDestroyNotify) arena_clear);
}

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
  g_mutex_clear (&storage->lock);
  g_atomic_rc_box_release (storage);
}

/* Drops the owner's reference. Frames that are still about keep working, but nothing is recycled
 * any more. */
void
gst_cl_arena_close (GstCLArena *arena)
{
  g_mutex_lock (&arena->lock);
  GQueue idle = arena->idle;
  g_queue_init (&arena->idle);
  arena->closed = TRUE;
  g_mutex_unlock (&arena->lock);

  while (idle.head)
    storage_free (g_queue_pop_head_link (&idle)->data);
  gst_cl_arena_unref (arena);
}

/* How the arena would keep such a frame on the device. */
GstCLStorageKind
gst_cl_arena_device_kind (GstCLArena *arena, const GstCLFrameInfo *info)
{
  gboolean images = arena->prefers_images && gst_cl_image_is_direct (arena->context, info);

  return images ? GST_CL_STORAGE_IMAGE : GST_CL_STORAGE_BUFFER;
}

static gsize
capacity_for (const GstCLLayout *layout)
{
  return GST_ROUND_UP_N (layout->size, (gsize) GST_CL_PAGE_SIZE);
}

static GstCLStorage *
take_idle (GstCLArena *arena, GstCLStorageKind kind, const GstCLFrameInfo *info)
{
  GList *found, *misfit = NULL;

  g_mutex_lock (&arena->lock);
  for (found = arena->idle.head; found; found = found->next) {
    const GstCLStorage *idle = found->data;

    if (idle->kind == kind &&
        (kind == GST_CL_STORAGE_IMAGE
                ? gst_cl_frame_info_same_shape (&idle->info, info)
                : capacity_for (&idle->layout) == capacity_for (&info->layout)))
      break;
  }
  if (found)
    g_queue_unlink (&arena->idle, found);
  else if (arena->idle.length > MAX_IDLE_MISFITS)
    misfit = g_queue_pop_tail_link (&arena->idle);
  g_mutex_unlock (&arena->lock);

  if (misfit)
    storage_free (misfit->data);
  return found ? found->data : NULL;
}

static GstCLStorage *
empty_storage (GstCLStorageKind kind)
{
  GstCLStorage *storage = g_atomic_rc_box_alloc0 (sizeof *storage);

  storage->kind = kind;
  storage->link.data = storage;
  g_mutex_init (&storage->lock);
  return storage;
}

static void
use_block (GstCLStorage *storage, const GstCLBlock *block)
{
  storage->data = block->data;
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

  if (storage->kind == GST_CL_STORAGE_HOST || gst_cl_context_shares_memory (context)) {
    storage->block = gst_cl_block_new (context, capacity, error);
    if (storage->block)
      use_block (storage, storage->block);
    return storage->block != NULL;
  }
  storage->objects[0] =
      clCreateBuffer (context->handle, CL_MEM_READ_WRITE, capacity, NULL, &status);
  return gst_cl_check (status, "clCreateBuffer", error);
}

static GstCLStorage *
hand_out (GstCLArena *arena, GstCLStorage *storage, const GstCLLayout *layout)
{
  storage->refcount = 1;
  storage->arena = gst_cl_arena_ref (arena);
  storage->layout = *layout;
  return storage;
}

static GstCLStorageKind
host_kind (GstCLArena *arena)
{
  return gst_cl_context_shares_memory (arena->context) ? GST_CL_STORAGE_BUFFER
                                                       : GST_CL_STORAGE_HOST;
}

/* Storage for a frame in its default layout. Its contents are undefined. */
GstCLStorage *
gst_cl_storage_new (
    GstCLArena *arena, GstCLStorageKind kind, const GstCLFrameInfo *info, GError **error)
{
  if (kind == GST_CL_STORAGE_HOST)
    kind = host_kind (arena);

  GstCLStorage *storage = take_idle (arena, kind, info);
  if (!storage) {
    storage = empty_storage (kind);
    storage->info = *info;
    if (!allocate (arena->context, storage, info, error)) {
      storage_free (storage);
      return NULL;
    }
  }
  return hand_out (arena, storage, &info->layout);
}

/* A buffer or host storage with any layout. */
GstCLStorage *
gst_cl_storage_new_linear (
    GstCLArena *arena, GstCLStorageKind kind, const GstCLLayout *layout, GError **error)
{
  g_assert (kind != GST_CL_STORAGE_IMAGE);
  return gst_cl_storage_new (arena, kind, &(GstCLFrameInfo){ .layout = *layout }, error);
}

/* Read-only host storage in a block that stays valid until `give_back` is called. */
GstCLStorage *
gst_cl_storage_new_borrowed (GstCLArena *arena, const GstCLBlock *block, const GstCLLayout *layout,
    gpointer loan, GDestroyNotify give_back)
{
  GstCLStorage *storage = empty_storage (host_kind (arena));

  use_block (storage, block);
  storage->loan = loan;
  storage->give_back = give_back;
  return hand_out (arena, storage, layout);
}

/* The same for an application's buffer object. */
GstCLStorage *
gst_cl_storage_new_wrapped (GstCLArena *arena, cl_mem buffer, const GstCLLayout *layout,
    gpointer loan, GDestroyNotify give_back)
{
  GstCLStorage *storage =
      gst_cl_storage_new_borrowed (arena, &(GstCLBlock){ 0 }, layout, loan, give_back);

  storage->kind = GST_CL_STORAGE_BUFFER;
  storage->objects[0] = buffer;
  return storage;
}

/* Takes over `object`, which is no frame. */
GstCLStorage *
gst_cl_storage_new_object (GstCLArena *arena, cl_mem object)
{
  GstCLStorage *storage = empty_storage (GST_CL_STORAGE_TABLE);

  storage->objects[0] = object;
  return hand_out (arena, storage, &(GstCLLayout){ 0 });
}

static GstCLStorage *
table_new (GstCLArena *arena, cl_mem object)
{
  arena->context->counts[GST_CL_COUNT_ALLOCATIONS]++;
  return gst_cl_storage_new_object (arena, object);
}

/* A buffer of constant data, such as a colour table. */
GstCLStorage *
gst_cl_storage_new_table (GstCLArena *arena, GBytes *data, GError **error)
{
  gsize size;
  gconstpointer bytes = g_bytes_get_data (data, &size);
  cl_int status;
  /* Not read-only, because users' kernels often leave out the const. */
  cl_mem buffer = clCreateBuffer (
      arena->context->handle, CL_MEM_COPY_HOST_PTR, size, (gpointer) bytes, &status);

  return gst_cl_check (status, "clCreateBuffer", error) ? table_new (arena, buffer) : NULL;
}

/* The same as an image of one to three dimensions, with four floats for each pixel. */
GstCLStorage *
gst_cl_storage_new_table_image (
    GstCLArena *arena, const gfloat *rgba, guint n_dimensions, const gsize shape[3], GError **error)
{
  static const cl_mem_object_type types[] = { CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
    CL_MEM_OBJECT_IMAGE3D };
  const cl_image_format format = { CL_RGBA, CL_FLOAT };
  const cl_image_desc description = { types[n_dimensions - 1], shape[0], shape[1], shape[2] };
  cl_int status;
  cl_mem image = clCreateImage (arena->context->handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
      &format, &description, (gpointer) rgba, &status);

  return gst_cl_check (status, "clCreateImage", error) ? table_new (arena, image) : NULL;
}

GstCLStorage *
gst_cl_storage_ref (GstCLStorage *storage)
{
  g_atomic_int_inc (&storage->refcount);
  return storage;
}

void
gst_cl_storage_unref (GstCLStorage *storage)
{
  if (!g_atomic_int_dec_and_test (&storage->refcount))
    return;

  GstCLArena *arena = g_steal_pointer (&storage->arena);
  g_clear_pointer (&storage->writer, gst_cl_job_unref);

  g_mutex_lock (&arena->lock);
  gboolean recycle = !arena->closed && !gst_cl_storage_is_borrowed (storage) &&
      storage->kind != GST_CL_STORAGE_TABLE;
  if (recycle)
    g_queue_push_head_link (&arena->idle, &storage->link);
  g_mutex_unlock (&arena->lock);

  if (!recycle)
    storage_free (storage);
  gst_cl_arena_unref (arena);
}

/* Whether the caller's reference is the only one, so that nobody would see a change. */
gboolean
gst_cl_storage_is_writable (GstCLStorage *storage)
{
  return g_atomic_int_get (&storage->refcount) == 1 && !gst_cl_storage_is_borrowed (storage);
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
  GST_CL_HOLD (&storage->lock);

  return storage->writer ? gst_cl_job_ref (storage->writer) : NULL;
}

void
gst_cl_storage_set_writer (GstCLStorage *storage, GstCLJob *job)
{
  GST_CL_HOLD (&storage->lock);

  g_clear_pointer (&storage->writer, gst_cl_job_unref);
  storage->writer = gst_cl_job_ref (job);
}

gboolean
gst_cl_storage_wait (GstCLStorage *storage, GError **error)
{
  g_autoptr (GstCLJob) writer = gst_cl_storage_get_writer (storage);

  return !writer || gst_cl_job_wait (writer, error);
}
