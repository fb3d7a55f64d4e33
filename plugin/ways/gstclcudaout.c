/* Puts each frame into a buffer of a CUDA pool, because consumers keep textures and encoder
 * registrations on a pool's memory. */
#include "gstclcudaout.h"

#include "device/gstcltracer.h"
#include "graph/gstclscheduler.h"
#include "gstclcopy.h"
#include "gstclloan.h"
#include "memory/gstcltransfer.h"

struct _GstCLCudaOut {
  GstElement *element;
  GstCaps *caps;
  /* Whether a CUDA element is downstream, and the stream in which it reads, if it has said. */
  gboolean has_reader;
  GstMiniObject *reader;
  /* Made for the first frame, when the element knows its device. */
  GstBufferPool *pool;
};

/* Those of the caps that CUDAMemory can hold here, in that memory. Which formats these are depends
 * on GStreamer's version, and its cudaupload is only registered where there is such a GPU. */
GstCaps *
gst_cl_cuda_out_get_caps (const GstCaps *video)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("cudaupload");

  if (!factory || !gst_cl_cuda_lib_load (NULL))
    return gst_caps_new_empty ();

  g_autoptr (GstCaps) wanted = gst_cl_caps_in_memory (video, GST_CL_CAPS_CUDA);
  for (const GList *item = gst_element_factory_get_static_pad_templates (factory); item;
       item = item->next) {
    GstStaticPadTemplate *pad = item->data;
    g_autoptr (GstCaps) held = gst_static_pad_template_get_caps (pad);

    if (pad->direction == GST_PAD_SRC)
      return gst_caps_intersect_full (wanted, held, GST_CAPS_INTERSECT_FIRST);
  }
  return gst_caps_new_empty ();
}

/* Whether any of that video can go out in CUDAMemory. */
gboolean
gst_cl_cuda_out_check_caps (const GstCaps *video, GError **error)
{
  g_autoptr (GstCaps) held = gst_cl_cuda_out_get_caps (video);

  return gst_cl_cuda_lib_load (error) &&
      (!gst_caps_is_empty (held) ||
          GST_CL_FAIL (error, GST_CL_ERROR_UNSUPPORTED,
              "GStreamer's nvcodec plugin is missing, or has no such memory for this format. Add "
              "clconvert before cldownload"));
}

GstCLCudaOut *
gst_cl_cuda_out_new (GstElement *element, GstCaps *caps)
{
  return g_memdup2 (&(GstCLCudaOut){ element, gst_caps_ref (caps) }, sizeof (GstCLCudaOut));
}

void
gst_cl_cuda_out_free (GstCLCudaOut *out)
{
  if (out->pool)
    gst_buffer_pool_set_active (out->pool, FALSE);
  gst_clear_object (&out->pool);
  gst_clear_mini_object (&out->reader);
  gst_caps_unref (out->caps);
  g_free (out);
}

/* For downstream's answer to the allocation query. */
void
gst_cl_cuda_out_read_allocation (GstCLCudaOut *out, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstObject) cuda = gst_cl_cuda_ask_for_context (out->element, GST_PAD_SRC);

  out->has_reader = cuda != NULL;
  gst_clear_mini_object (&out->reader);
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  if (pool && gst_cl_cuda_lib_load (NULL)) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);

    out->reader = gst_cl_cuda_lib.gst_buffer_pool_config_get_cuda_stream (config);
  }
}

/* An encoder takes memory of any context but its own through the host. */
static GstObject *
find_context (GstElement *element, const GstCLContext *context)
{
  GstObject *cuda = gst_cl_cuda_ask_for_context (element, GST_PAD_SRC);

  if (!cuda)
    cuda = gst_cl_cuda_ask_for_context (element, GST_PAD_SINK);
  if (cuda)
    return cuda;

  gint ordinal = gst_cl_cuda_find_ordinal (context, NULL);
  return gst_cl_cuda_lib.gst_cuda_context_new (MAX (ordinal, 0));
}

static gboolean
open_pool (GstCLCudaOut *out, const GstCLContext *context, gsize size, GError **error)
{
  if (!gst_cl_cuda_lib_load (error))
    return FALSE;

  g_autoptr (GstObject) cuda = find_context (out->element, context);
  if (cuda)
    out->pool = gst_cl_cuda_pool_new (cuda, out->caps, size, TRUE, NULL);
  if (cuda && !out->pool)
    out->pool = gst_cl_cuda_pool_new (cuda, out->caps, size, FALSE, NULL);
  return (out->pool && gst_buffer_pool_set_active (out->pool, TRUE)) ||
      GST_CL_FAIL (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
          "No pool of CUDAMemory could be made. GST_DEBUG=cuda*:3 shows why");
}

/* cudaconvert lets go of a buffer while its kernel still reads it. The map for writing makes the
 * memory forget any copy that it has on the host. */
static gboolean
claim (const GstCLCudaOut *out, GstMemory *memory, GError **error)
{
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_WRITE | GST_CL_MAP_CUDA))
    return GST_CL_FAIL (
        error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE, "The CUDAMemory cannot be mapped");
  gst_memory_unmap (memory, &map);
  if (!out->has_reader)
    return TRUE;
  return gst_cl_cuda_push (gst_cl_cuda_memory_get_context (memory), error) &&
      gst_cl_cuda_pop (out->reader
              ? gst_cl_cuda_wait (gst_cl_cuda_lib.gst_cuda_stream_get_handle (out->reader), error)
              : gst_cl_cuda_check (gst_cl_cuda.cuCtxSynchronize (), "cuCtxSynchronize", error));
}

/* The buffer's memory as storage, or NULL if OpenCL cannot reach it. */
static GstCLStorage *
borrow (GstCLClient *client, GstBuffer *buffer, const GstCLFrameInfo *info)
{
  g_autoptr (GError) reason = NULL;
  GstCLLayout layout;
  GstMemory *memory = gst_cl_loan_locate (&(GstCLImport){ client, buffer, info }, &layout, &reason);
  GstCLBlock *block =
      memory ? gst_cl_cuda_memory_get_block (memory, client->context, &reason) : NULL;

  if (block)
    return gst_cl_storage_new_borrowed (
        client, block, &layout, gst_buffer_ref (buffer), (GDestroyNotify) gst_buffer_unref);
  gst_cl_trace_fallback (client, reason);
  return NULL;
}

static gboolean
write_through_host (GstCLClient *client, GstBuffer *buffer, GstCLNode *frame, GError **error)
{
  const GstCLFrameInfo *info = &frame->info;
  g_autoptr (GstCLStorage) device = gst_cl_scheduler_compute (frame, client, error);
  g_autoptr (GstCLStorage) host =
      device ? gst_cl_transfer_to_host (client, device, info, error) : NULL;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstCLFrameInfo target = *info;
  GstCLPixels pixels;
  GstMapInfo map;

  if (!host || !gst_cl_storage_wait (host, error))
    return FALSE;
  if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE))
    return GST_CL_FAIL (
        error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE, "The CUDAMemory cannot be mapped");
  for (guint p = 0; p < meta->n_planes; p++) {
    pixels.data[p] = host->data + info->layout.offset[p];
    pixels.stride[p] = (gssize) info->layout.stride[p];
    target.layout.offset[p] = meta->offset[p];
    target.layout.stride[p] = meta->stride[p];
  }
  gst_cl_copy_pixels (map.data, &pixels, &target);
  gst_buffer_unmap (buffer, &map);
  /* CUDA uploads it with the consumer's map. */
  client->context->counts[GST_CL_COUNT_UPLOADED_BYTES] += map.size;
  return TRUE;
}

/* Waits for the frame, because whoever maps CUDAMemory waits for CUDA alone. */
GstBuffer *
gst_cl_cuda_out_export (GstCLCudaOut *out, GstCLClient *client, GstCLNode *frame, GError **error)
{
  const GstCLFrameInfo *info = &frame->info;
  g_autoptr (GstBuffer) buffer = NULL;

  if (!out->pool && !open_pool (out, client->context, info->layout.size, error))
    return NULL;
  if (gst_buffer_pool_acquire_buffer (out->pool, &buffer, NULL) != GST_FLOW_OK) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "Out of device memory: CUDA cannot allocate a frame");
    return NULL;
  }
  if (!claim (out, gst_buffer_peek_memory (buffer, 0), error))
    return NULL;

  g_autoptr (GstCLStorage) target = borrow (client, buffer, info);
  if (!target)
    return write_through_host (client, buffer, frame, error) ? g_steal_pointer (&buffer) : NULL;
  if (!gst_cl_scheduler_write (frame, client, target, error) ||
      !gst_cl_storage_wait (target, error))
    return NULL;
  gst_cl_transfer_note (client, GST_CL_OUT, "shared", info);
  return g_steal_pointer (&buffer);
}
