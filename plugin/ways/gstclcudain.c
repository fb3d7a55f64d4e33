/* The way in for CUDAMemory. Memory from the pool that we offer is read in place, and any other
 * takes one copy on the device. The two APIs share no queue, so the host waits for CUDA. */
#include "gstclcudalib.h"
#include "gstclloan.h"
#include "memory/gstcltransfer.h"

/* A decoder copies each frame into downstream's pool anyway, and does so in the pool's stream. With
 * a stream of its own, waiting for a frame waits for no other decoder. */
static GstBufferPool *
new_pool (GstCLClient *client, GstElement *element, GstCaps *caps, gsize size)
{
  g_autoptr (GstObject) cuda = gst_cl_cuda_ask_for_context (element, GST_PAD_SINK);

  if (!cuda || !gst_cl_cuda_check_device (cuda, client->context, NULL))
    return NULL;

  GstMiniObject *stream = gst_cl_cuda_lib.gst_cuda_stream_new (cuda);
  GstBufferPool *pool = gst_cl_cuda_pool_new (cuda, caps, size, TRUE, stream);
  gst_clear_mini_object (&stream);
  return pool;
}

/* The map also uploads whatever was written to the memory on the host. */
static gboolean
get_pointer (GstMemory *memory, guint64 *pointer, GError **error)
{
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_READ | GST_CL_MAP_CUDA))
    return GST_CL_FAIL (
        error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ, "The CUDAMemory cannot be mapped");
  *pointer = (guintptr) map.data - memory->offset;
  gst_memory_unmap (memory, &map);
  return TRUE;
}

/* Waits for the memory's stream, and so for its writer. If there is a `copy`, that stream first
 * fills it from `source`. gst_cuda_memory_sync() would not wait for the default stream. */
static gboolean
finish (GstMemory *memory, const GstCLStorage *copy, guint64 source, GError **error)
{
  gpointer stream = gst_cl_cuda_lib.gst_cuda_stream_get_handle (
      gst_cl_cuda_lib.gst_cuda_memory_get_stream (memory));

  return gst_cl_cuda_push (gst_cl_cuda_memory_get_context (memory), error) &&
      gst_cl_cuda_pop ((!copy ||
                           GST_CL_CUDA_CALL (error, cuMemcpyDtoDAsync_v2, copy->cuda_pointer,
                               source, copy->layout.size, stream)) &&
          gst_cl_cuda_wait (stream, error));
}

static GstCLStorage *
borrow (const GstCLImport *import, GstMemory *memory, const GstCLLayout *layout)
{
  GstCLBlock *block = gst_cl_cuda_memory_get_block (memory, import->client->context, NULL);

  return block && gst_cl_loan_begin (import->buffer, NULL)
      ? gst_cl_storage_new_borrowed (
            import->client, block, layout, import->buffer, (GDestroyNotify) gst_cl_loan_end)
      : NULL;
}

static GstCLStorage *
share (const GstCLImport *import, GError **error)
{
  GstCLClient *client = import->client;
  GstCLLayout layout;
  GstMemory *memory = gst_cl_loan_locate (import, &layout, error);
  guint64 pointer;
  gsize start = 0;

  if (!memory ||
      !gst_cl_cuda_check_device (gst_cl_cuda_memory_get_context (memory), client->context, error) ||
      !get_pointer (memory, &pointer, error))
    return NULL;

  g_autoptr (GstCLStorage) storage = borrow (import, memory, &layout);
  gboolean copies = !storage;
  if (copies) {
    layout = gst_cl_layout_trim (&layout, import->info, &start);
    storage = gst_cl_storage_new_linear (client, GST_CL_STORAGE_CUDA, &layout, error);
  }
  if (!storage || !finish (memory, copies ? storage : NULL, pointer + start, error))
    return NULL;
  gst_cl_transfer_note (client, GST_CL_IN, copies ? "copied" : "shared", import->info);
  return g_steal_pointer (&storage);
}

static GstCLStorage *
import_cuda (const GstCLImport *import, GError **error)
{
  GstCLStorage *storage = share (import, error);

  /* The map that follows is a download of CUDA's. */
  if (!storage)
    import->client->context->counts[GST_CL_COUNT_DOWNLOADED_BYTES] +=
        gst_buffer_get_size (import->buffer);
  return storage;
}

const GstCLWay gst_cl_way_cuda = {
  GST_CL_CAPS_CUDA,
  GST_CL_CUDA_MEMORY_TYPE,
  .new_pool = new_pool,
  .import = import_cuda,
};
