/* Lends a frame's storage to an application's own kernels. */
#include "gstclbuffer.h"

#include "graph/gstclscheduler.h"
#include "memory/gstcltransfer.h"

/**
 * GstCLFrame:
 *
 * A buffer's frame, mapped for an application's own OpenCL or CUDA commands. It stays valid when
 * the buffer is gone. Use one from one thread at a time.
 */
struct _GstCLFrame {
  GstCLContext *context;
  guint n_planes;
  gboolean writes;
  /* Both NULL once it is unmapped. */
  GstCLStorage *storage;
  GstCLJob *writer;
};

G_DEFINE_BOXED_TYPE (GstCLFrame, gst_cl_frame, gst_cl_frame_ref, gst_cl_frame_unref)

/* Takes over the storage and its writer. */
static GstCLFrame *
frame_new (GstCLMemory *memory, gboolean writes, GstCLStorage *storage, GstCLJob *writer)
{
  GstCLFrame *frame = g_atomic_rc_box_new (GstCLFrame);

  *frame = (GstCLFrame){ gst_object_ref (memory->client->context),
    gst_cl_format_n_planes (memory->info.format), writes, storage, writer };
  return frame;
}

/**
 * gst_cl_frame_map: (constructor)
 * @buffer: a buffer with a frame or a tensor on a device
 * @flags: %GST_MAP_READ, %GST_MAP_WRITE or both. To be written, @buffer must be writable, and must
 *   not be used until gst_cl_frame_unmap().
 * @error: return location for an error
 *
 * Starts whatever is still to be done to the frame. To read it takes no copy and no wait. To write
 * it waits for the last write, and takes a copy on the device if others still have the old pixels.
 *
 * Returns: (transfer full): the mapped frame
 */
GstCLFrame *
gst_cl_frame_map (GstBuffer *buffer, GstMapFlags flags, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  gboolean writes = (flags & GST_MAP_WRITE) != 0;
  GstCLMemory *memory = gst_cl_api_get_memory (buffer, writes, error);
  if (!memory)
    return NULL;

  g_autoptr (GstCLStorage) storage = writes
      ? gst_cl_memory_take_for_writing (memory, (flags & GST_MAP_READ) != 0, error)
      : gst_cl_memory_get_device (memory, error);
  if (!storage)
    return NULL;

  g_autoptr (GstCLJob) writer = gst_cl_storage_get_writer (storage);
  if (writer && g_atomic_int_get (&writer->ended) && !gst_cl_job_wait (writer, error))
    return NULL;

  return frame_new (memory, writes, g_steal_pointer (&storage), g_steal_pointer (&writer));
}

/**
 * gst_cl_frame_map_cuda: (constructor)
 * @buffer: a buffer with a frame or a tensor on an NVIDIA GPU
 * @error: return location for an error
 *
 * Maps the frame for CUDA to read, and waits until its pixels are there. Any CUDA stream may then
 * use gst_cl_frame_get_cuda_pointer() at once, and must have finished with it before
 * gst_cl_frame_unmap().
 *
 * The frame is computed straight into memory that CUDA can reach. One that has been computed
 * already takes a copy on the device.
 *
 * Returns: (transfer full): the mapped frame
 */
GstCLFrame *
gst_cl_frame_map_cuda (GstBuffer *buffer, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  GstCLMemory *memory = gst_cl_api_get_memory (buffer, FALSE, error);
  g_autoptr (GstCLNode) node =
      memory ? gst_cl_memory_get_linear_node (memory, memory->client, error) : NULL;
  g_autoptr (GstCLStorage) storage = node
      ? gst_cl_scheduler_compute_into (node, memory->client, GST_CL_STORAGE_CUDA, error)
      : NULL;

  if (storage &&
      !(storage->cuda_pointer && gst_cl_storage_has_default_layout (storage, &memory->info))) {
    g_autoptr (GstCLStorage) elsewhere = storage;

    storage = gst_cl_transfer_duplicate (
        memory->client, GST_CL_STORAGE_CUDA, elsewhere, &memory->info, error);
  }
  if (!storage || !gst_cl_storage_wait (storage, error))
    return NULL;
  return frame_new (memory, FALSE, g_steal_pointer (&storage), NULL);
}

/**
 * gst_cl_frame_unmap:
 * @frame: a frame
 * @done: (type gsize): a `cl_event` after which the application no longer uses the frame, whose
 *   queue has been flushed; or 0 if that is now
 *
 * Gives the frame back without waiting. Its memory is not reused, and what was written to it is not
 * read, until @done ends. Only gst_cl_frame_unref() may follow.
 */
void
gst_cl_frame_unmap (GstCLFrame *frame, cl_event done)
{
  g_return_if_fail (frame && frame->storage);

  if (done)
    gst_cl_batch_add_application_event (frame->storage, frame->writes, done);
  g_clear_pointer (&frame->writer, gst_cl_job_unref);
  g_clear_pointer (&frame->storage, gst_cl_storage_unref);
}

/**
 * gst_cl_frame_ref:
 * @frame: a frame
 *
 * Returns: (transfer full): @frame
 */
GstCLFrame *
gst_cl_frame_ref (GstCLFrame *frame)
{
  return g_atomic_rc_box_acquire (frame);
}

static void
frame_clear (GstCLFrame *frame)
{
  if (frame->storage)
    gst_cl_frame_unmap (frame, NULL);
  gst_object_unref (frame->context);
}

/**
 * gst_cl_frame_unref:
 * @frame: (transfer full): a frame
 *
 * If the frame is still mapped, the last reference unmaps it with no event.
 */
void
gst_cl_frame_unref (GstCLFrame *frame)
{
  g_atomic_rc_box_release_full (frame, (GDestroyNotify) frame_clear);
}

/**
 * gst_cl_frame_get_context:
 * @frame: a frame
 *
 * Returns: (transfer none): the context that it is in
 */
GstCLContext *
gst_cl_frame_get_context (GstCLFrame *frame)
{
  g_return_val_if_fail (frame, NULL);
  return frame->context;
}

/**
 * gst_cl_frame_get_n_planes:
 * @frame: a frame
 *
 * Returns: how many planes its format has
 */
guint
gst_cl_frame_get_n_planes (GstCLFrame *frame)
{
  g_return_val_if_fail (frame, 0);
  return frame->n_planes;
}

/**
 * gst_cl_frame_get_plane:
 * @frame: a mapped frame
 * @plane: from 0, in the order of #GstVideoInfo
 * @offset: (out) (optional): where the plane starts in the buffer object, in bytes
 * @stride: (out) (optional): its stride, in bytes
 *
 * The offset and the stride need not be the default layout's. Planes may share a buffer object.
 *
 * Returns: (type gsize): the plane's `cl_mem` buffer object, which is not retained
 */
cl_mem
gst_cl_frame_get_plane (GstCLFrame *frame, guint plane, gsize *offset, gsize *stride)
{
  g_return_val_if_fail (frame && frame->storage && plane < frame->n_planes, NULL);

  if (offset)
    *offset = frame->storage->layout.offset[plane];
  if (stride)
    *stride = frame->storage->layout.stride[plane];
  return frame->storage->objects[0];
}

/**
 * gst_cl_frame_get_cuda_pointer:
 * @frame: a frame from gst_cl_frame_map_cuda()
 *
 * The pixels have the default layout of #GstVideoInfo, and a tensor has no gaps. The pointer is
 * valid in every CUDA context on the frame's GPU, until the frame is unmapped.
 *
 * Returns: a `CUdeviceptr` to the frame's first byte
 */
guint64
gst_cl_frame_get_cuda_pointer (GstCLFrame *frame)
{
  g_return_val_if_fail (frame && frame->storage && frame->storage->cuda_pointer, 0);
  return frame->storage->cuda_pointer;
}

/**
 * gst_cl_frame_get_ready_event:
 * @frame: a mapped frame
 *
 * Returns: (type gsize): the `cl_event` that the application's first command must wait for, which
 * is not retained; or 0 if there is nothing to wait for
 */
cl_event
gst_cl_frame_get_ready_event (GstCLFrame *frame)
{
  g_return_val_if_fail (frame && frame->storage, NULL);
  return frame->writer ? frame->writer->event : NULL;
}
