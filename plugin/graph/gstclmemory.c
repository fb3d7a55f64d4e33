/* GstCLMemory and its allocator: the frame's states, and what a map does to them. */
#include "gstclmemory.h"

#include "gstclscheduler.h"
#include "memory/gstcltransfer.h"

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
memory_new (GstCLClient *client, const GstCLFrameInfo *info)
{
  GstCLMemory *memory = g_new0 (GstCLMemory, 1);

  gst_memory_init (
      &memory->parent, 0, the_allocator (), NULL, info->layout.size, 0, 0, info->layout.size);
  memory->info = *info;
  memory->client = gst_cl_client_ref (client);
  gst_object_ref (client->context);
  g_mutex_init (&memory->lock);
  return memory;
}

GstCLMemory *
gst_cl_memory_new (GstCLClient *client, GstCLNode *node)
{
  GstCLMemory *memory = memory_new (client, &node->info);

  memory->node = gst_cl_node_ref (node);
  return memory;
}

/* Takes over `device`. */
GstCLMemory *
gst_cl_memory_new_stored (GstCLClient *client, const GstCLFrameInfo *info, GstCLStorage *device)
{
  GstCLMemory *memory = memory_new (client, info);

  memory->node = gst_cl_node_new_given (info, device);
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

static gboolean
ensure_node (GstCLMemory *memory, GstCLClient *client, GError **error)
{
  GstCLStorage *device =
      memory->node ? NULL : gst_cl_transfer_to_device (client, memory->host, &memory->info, error);

  if (device)
    memory->node = gst_cl_node_new_given (&memory->info, device);
  return memory->node != NULL;
}

static gboolean
ensure_host (GstCLMemory *memory, GstCLClient *client, GError **error)
{
  g_autoptr (GstCLStorage) device =
      memory->host ? NULL : gst_cl_scheduler_compute (memory->node, client, error);

  if (device)
    memory->host = gst_cl_transfer_to_host (client, device, &memory->info, error);
  return memory->host != NULL;
}

/* Starts an upload if need be. `client` must be on the memory's context. */
GstCLNode *
gst_cl_memory_get_node (GstCLMemory *memory, GstCLClient *client, GError **error)
{
  GST_CL_HOLD (&memory->lock);

  return ensure_node (memory, client, error) ? gst_cl_node_ref (memory->node) : NULL;
}

/* The same, for a node that is computed into a buffer and never into images. */
GstCLNode *
gst_cl_memory_get_linear_node (GstCLMemory *memory, GstCLClient *client, GError **error)
{
  GstCLNode *node = gst_cl_memory_get_node (memory, client, error);

  if (node && node->spec.is_image)
    gst_cl_node_take (&node, gst_cl_node_convert (node, &node->info, client));
  return node;
}

/* For an application: starts whatever puts the frame into a buffer on the device. That is never
 * another API's memory, which the application's queue would have to acquire. */
GstCLStorage *
gst_cl_memory_get_device (GstCLMemory *memory, GError **error)
{
  g_autoptr (GstCLNode) node = gst_cl_memory_get_linear_node (memory, memory->client, error);
  g_autoptr (GstCLStorage) device =
      node ? gst_cl_scheduler_compute (node, memory->client, error) : NULL;

  return device && device->is_external ? gst_cl_transfer_duplicate (memory->client,
                                             GST_CL_STORAGE_BUFFER, device, &memory->info, error)
                                       : g_steal_pointer (&device);
}

/* Whether using the frame on the device would take an upload. */
gboolean
gst_cl_memory_is_only_on_host (GstCLMemory *memory)
{
  GST_CL_HOLD (&memory->lock);

  return !memory->node;
}

/* The frame's present storage on the device, if it is a buffer of the default layout that nobody
 * else sees. The memory's node is then gone. */
static GstCLStorage *
steal_device (GstCLMemory *memory)
{
  if (!memory->node || !memory->node->result)
    return NULL;

  GstCLStorage *device = gst_cl_scheduler_compute (memory->node, memory->client, NULL);
  if (!device)
    return NULL;
  g_clear_pointer (&memory->node, gst_cl_node_unref);
  if (memory->host == device)
    g_clear_pointer (&memory->host, gst_cl_storage_unref);
  /* The job that writes it holds it until then. */
  if (gst_cl_storage_wait (device, NULL) && gst_cl_storage_is_writable (device) &&
      gst_cl_storage_has_default_layout (device, &memory->info))
    return device;
  memory->node = gst_cl_node_new_given (&memory->info, device);
  return NULL;
}

/* For an application that is about to change the frame: a buffer that becomes its only copy.
 * Storage that a pipeline still reads is left to it. */
GstCLStorage *
gst_cl_memory_take_for_writing (GstCLMemory *memory, gboolean keeps_pixels, GError **error)
{
  GST_CL_HOLD (&memory->lock);
  GstCLClient *client = memory->client;
  GstCLStorage *device = steal_device (memory);

  if (!device && !keeps_pixels) {
    device = gst_cl_storage_new (client, GST_CL_STORAGE_BUFFER, &memory->info, error);
  } else if (!device && ensure_node (memory, client, error)) {
    g_autoptr (GstCLNode) copy = gst_cl_node_convert (memory->node, &memory->info, client);

    device = gst_cl_scheduler_compute (copy, client, error);
  }
  if (!device)
    return NULL;
  g_clear_pointer (&memory->host, gst_cl_storage_unref);
  gst_cl_node_take (
      &memory->node, gst_cl_node_new_given (&memory->info, gst_cl_storage_ref (device)));
  return device;
}

/* Starts the download. The result holds nothing on the device, and its map waits. */
GstCLMemory *
gst_cl_memory_download (GstCLMemory *memory, GstCLClient *client, GError **error)
{
  GST_CL_HOLD (&memory->lock);

  if (!ensure_host (memory, client, error))
    return NULL;

  GstCLMemory *result = memory_new (client, &memory->info);
  result->host = gst_cl_storage_ref (memory->host);
  return result;
}

/* Gives the memory host storage that nobody else sees. The pixels must have arrived. */
static gboolean
detach (GstCLMemory *memory, GError **error)
{
  g_clear_pointer (&memory->node, gst_cl_node_unref);
  if (gst_cl_storage_is_writable (memory->host))
    return TRUE;

  GstCLStorage *own =
      gst_cl_storage_new (memory->client, GST_CL_STORAGE_HOST, &memory->info, error);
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

  if (!ensure_host (memory, memory->client, error))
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
    gst_cl_client_fail (memory->client, error);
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
  g_clear_pointer (&memory->node, gst_cl_node_unref);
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
    copy = memory_new (memory->client, &memory->info);
    copy->node = memory->node ? gst_cl_node_ref (memory->node) : NULL;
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

  g_clear_pointer (&memory->node, gst_cl_node_unref);
  g_clear_pointer (&memory->host, gst_cl_storage_unref);
  gst_object_unref (memory->client->context);
  gst_cl_client_unref (memory->client);
  g_mutex_clear (&memory->lock);
  g_free (memory);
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
