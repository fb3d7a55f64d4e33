/* GstCLMemory and its allocator: the frame's states, and what a map does to them. */
#include "gstclmemory.h"

#include "gstcltransfer.h"

#include <string.h>

#define GST_TYPE_CL_ALLOCATOR (gst_cl_allocator_get_type ())
G_DECLARE_FINAL_TYPE (GstCLAllocator, gst_cl_allocator, GST, CL_ALLOCATOR, GstAllocator)

struct _GstCLAllocator {
  GstAllocator parent;
};

G_DEFINE_FINAL_TYPE (GstCLAllocator, gst_cl_allocator, GST_TYPE_ALLOCATOR)

static gpointer
new_allocator (gpointer unused)
{
  GstAllocator *allocator = gst_object_ref_sink (g_object_new (GST_TYPE_CL_ALLOCATOR, NULL));

  GST_OBJECT_FLAG_SET (allocator, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  return allocator;
}

static GstAllocator *
the_allocator (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, new_allocator, NULL);
}

static GstCLMemory *
memory_new (GstCLArena *arena, const GstCLFrameInfo *info)
{
  GstCLMemory *memory = g_atomic_rc_box_alloc0 (sizeof *memory);

  gst_memory_init (
      &memory->parent, 0, the_allocator (), NULL, info->layout.size, 0, 0, info->layout.size);
  memory->info = *info;
  memory->arena = gst_cl_arena_ref (arena);
  g_mutex_init (&memory->lock);
  return memory;
}

/* Takes over `pending`. */
GstCLMemory *
gst_cl_memory_new_pending (GstCLArena *arena, const GstCLFrameInfo *info, GstCLPending *pending)
{
  GstCLMemory *memory = memory_new (arena, info);

  memory->pending = pending;
  return memory;
}

/* Takes over `device`. */
GstCLMemory *
gst_cl_memory_new_on_device (GstCLArena *arena, const GstCLFrameInfo *info, GstCLStorage *device)
{
  GstCLMemory *memory = memory_new (arena, info);

  memory->device = device;
  return memory;
}

/* The buffer's frame, if the buffer is exactly one whole GstCLMemory. */
GstCLMemory *
gst_cl_memory_of (GstBuffer *buffer)
{
  if (gst_buffer_n_memory (buffer) != 1)
    return NULL;

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  if (memory->allocator != the_allocator () || memory->size != memory->maxsize)
    return NULL;
  return (GstCLMemory *) memory;
}

static void
drop_pending (GstCLMemory *memory)
{
  if (memory->pending)
    memory->pending->unref (memory->pending);
  memory->pending = NULL;
}

static void
drop_all_but_host (GstCLMemory *memory)
{
  drop_pending (memory);
  g_clear_pointer (&memory->device, gst_cl_storage_unref);
}

static gboolean
ensure_device (GstCLMemory *memory, GstCLArena *arena, GError **error)
{
  if (memory->device)
    return TRUE;
  if (memory->pending)
    memory->device = memory->pending->compute (memory->pending, arena, error);
  else
    memory->device = gst_cl_transfer_to_device (arena, memory->host, &memory->info, error);
  return memory->device != NULL;
}

static gboolean
ensure_host (GstCLMemory *memory, GstCLArena *arena, GError **error)
{
  if (!memory->host && ensure_device (memory, arena, error))
    memory->host = gst_cl_transfer_to_host (arena, memory->device, &memory->info, error);
  return memory->host != NULL;
}

gboolean
gst_cl_memory_is_pending (GstCLMemory *memory)
{
  GST_CL_HOLD (&memory->lock);

  return memory->pending != NULL;
}

GstCLPending *
gst_cl_memory_get_pending (GstCLMemory *memory)
{
  GST_CL_HOLD (&memory->lock);

  return memory->pending ? g_atomic_rc_box_acquire (memory->pending) : NULL;
}

/* Starts whatever puts the frame on the device. `arena` must be on the memory's context. */
GstCLStorage *
gst_cl_memory_get_device (GstCLMemory *memory, GstCLArena *arena, GError **error)
{
  GST_CL_HOLD (&memory->lock);

  return ensure_device (memory, arena, error) ? gst_cl_storage_ref (memory->device) : NULL;
}

/* Whether using the frame on the device would take an upload. */
gboolean
gst_cl_memory_is_only_on_host (GstCLMemory *memory)
{
  GST_CL_HOLD (&memory->lock);

  return !memory->pending && !memory->device;
}

/* Makes `device` the frame's one copy, for an application that is about to change it. */
void
gst_cl_memory_replace (GstCLMemory *memory, GstCLStorage *device)
{
  GST_CL_HOLD (&memory->lock);

  gst_cl_storage_ref (device);
  drop_all_but_host (memory);
  g_clear_pointer (&memory->host, gst_cl_storage_unref);
  memory->device = device;
}

/* For an application that is about to change the frame: its storage on the device, if that is a
 * buffer of the default layout that nobody else sees. */
GstCLStorage *
gst_cl_memory_get_exclusive (GstCLMemory *memory)
{
  GST_CL_HOLD (&memory->lock);
  GstCLStorage *device = memory->device;

  /* A job holds what it writes. */
  if (!device || !gst_cl_storage_wait (device, NULL))
    return NULL;
  drop_pending (memory);
  if (memory->host == device)
    g_clear_pointer (&memory->host, gst_cl_storage_unref);
  return gst_cl_storage_is_writable (device) &&
          gst_cl_storage_has_default_layout (device, &memory->info)
      ? gst_cl_storage_ref (device)
      : NULL;
}

/* Starts the download. The result holds nothing on the device, and its map waits. */
GstCLMemory *
gst_cl_memory_download (GstCLMemory *memory, GstCLArena *arena, GError **error)
{
  GST_CL_HOLD (&memory->lock);

  if (!ensure_host (memory, arena, error))
    return NULL;

  GstCLMemory *result = memory_new (arena, &memory->info);
  result->host = gst_cl_storage_ref (memory->host);
  return result;
}

/* Waits for a small tensor to be in host storage. That does not count as a download. */
GstCLStorage *
gst_cl_memory_read_tensor (GstCLMemory *memory, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLStorage) device = gst_cl_memory_get_device (memory, arena, error);

  return device ? gst_cl_transfer_read (arena, device, error) : NULL;
}

/* Gives the memory host storage that nobody else sees. The pixels must have arrived. */
static gboolean
detach (GstCLMemory *memory, GError **error)
{
  drop_all_but_host (memory);
  if (gst_cl_storage_is_writable (memory->host))
    return TRUE;

  GstCLStorage *own = gst_cl_storage_new (memory->arena, GST_CL_STORAGE_HOST, &memory->info, error);
  if (!own)
    return FALSE;
  memcpy (own->data, memory->host->data, memory->info.layout.size);
  gst_cl_storage_unref (memory->host);
  memory->host = own;
  return TRUE;
}

static gpointer
map (GstCLMemory *memory, gboolean write, GError **error)
{
  GST_CL_HOLD (&memory->lock);

  if (!ensure_host (memory, memory->arena, error))
    return NULL;

  /* Another branch may want the frame meanwhile. The host storage stays: only a map for writing
   * replaces it, and GStreamer allows none beside a map for reading. */
  GstCLStorage *host = memory->host;
  g_mutex_unlock (&memory->lock);
  gboolean arrived = gst_cl_storage_wait (host, error);
  g_mutex_lock (&memory->lock);

  if (!arrived || (write && memory->n_writers == 0 && !detach (memory, error)))
    return NULL;
  memory->n_writers += write;
  return memory->host->data;
}

static gpointer
gst_cl_memory_map (GstMemory *parent, GstMapInfo *info, gsize maxsize)
{
  GstCLMemory *memory = (GstCLMemory *) parent;
  g_autoptr (GError) error = NULL;
  gpointer data = map (memory, (info->flags & GST_MAP_WRITE) != 0, &error);

  if (error)
    gst_cl_client_fail (memory->arena->client, error);
  return data;
}

static void
gst_cl_memory_unmap (GstMemory *parent, GstMapInfo *info)
{
  GstCLMemory *memory = (GstCLMemory *) parent;

  if (!(info->flags & GST_MAP_WRITE))
    return;

  GST_CL_HOLD (&memory->lock);
  memory->n_writers--;
  drop_all_but_host (memory);
}

static GstMemory *
copy_bytes (GstMemory *memory, gssize offset, gssize size)
{
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_READ))
    return NULL;

  guint8 *bytes = g_memdup2 (map.data + offset, size);
  gst_memory_unmap (memory, &map);
  return gst_memory_new_wrapped (0, bytes, size, 0, size, bytes, g_free);
}

/* A copy of the whole frame shares its storage until one of the two is written. */
static GstMemory *
gst_cl_memory_copy (GstMemory *parent, gssize offset, gssize size)
{
  GstCLMemory *memory = (GstCLMemory *) parent, *copy = NULL;

  if (size == -1)
    size = MAX ((gssize) parent->size - offset, 0);

  g_mutex_lock (&memory->lock);
  if ((gsize) size == parent->maxsize && memory->n_writers == 0) {
    copy = memory_new (memory->arena, &memory->info);
    copy->pending = memory->pending ? g_atomic_rc_box_acquire (memory->pending) : NULL;
    copy->device = memory->device ? gst_cl_storage_ref (memory->device) : NULL;
    copy->host = memory->host ? gst_cl_storage_ref (memory->host) : NULL;
  }
  g_mutex_unlock (&memory->lock);
  return copy ? &copy->parent : copy_bytes (parent, offset, size);
}

/* GStreamer then copies the part it wants. NO_SHARE would make every buffer copy a deep one. */
static GstMemory *
gst_cl_memory_share (GstMemory *memory, gssize offset, gssize size)
{
  return NULL;
}

static void
gst_cl_allocator_free (GstAllocator *allocator, GstMemory *parent)
{
  GstCLMemory *memory = (GstCLMemory *) parent;

  drop_all_but_host (memory);
  g_clear_pointer (&memory->host, gst_cl_storage_unref);
  gst_cl_arena_unref (memory->arena);
  g_mutex_clear (&memory->lock);
  g_atomic_rc_box_release (memory);
}

static void
gst_cl_allocator_class_init (GstCLAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->free = gst_cl_allocator_free;
}

static void
gst_cl_allocator_init (GstCLAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = GST_CL_MEMORY_TYPE;
  allocator->mem_map_full = gst_cl_memory_map;
  allocator->mem_unmap_full = gst_cl_memory_unmap;
  allocator->mem_copy = gst_cl_memory_copy;
  allocator->mem_share = gst_cl_memory_share;
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}
