/* Loads GStreamer's CUDA library, finds its contexts, and imports its memory. */
#include "gstclcudalib.h"

#include <dlfcn.h>

#define CONTEXT_TYPE "gst.cuda.context"
/* GstCudaMemoryAllocMethod. Only memory from cuMemCreate() can be exported. */
enum {
  ALLOC_MALLOC = 1,
  ALLOC_MMAP = 2
};

/* How a GstCudaMemory begins. */
typedef struct {
  GstMemory parent;
  GstObject *context;
} CudaMemory;

GstCLCudaLib gst_cl_cuda_lib;

static gboolean
load (GError **error)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  if (minor < 24)
    return GST_CL_FAIL (error, GST_CL_ERROR_UNSUPPORTED,
        "Sharing CUDAMemory takes GStreamer 1.24 or newer, and this is %u.%u", major, minor);
  if (!gst_cl_cuda_load (error))
    return FALSE;

  gpointer library = dlopen ("libgstcuda-1.0.so.0", RTLD_LAZY);
#define FIND(type, name, ...) &&(gst_cl_cuda_lib.name = dlsym (library, #name))
  if (!(library GST_CL_CUDA_LIB_CALLS (FIND)))
    return GST_CL_FAIL (
        error, GST_CL_ERROR_NOT_FOUND, "GStreamer's CUDA library is missing: %s", dlerror ());
  return gst_cl_cuda_lib.gst_cuda_load_library () ||
      GST_CL_FAIL (error, GST_CL_ERROR_NOT_FOUND, "GStreamer cannot use the CUDA driver");
}

gboolean
gst_cl_cuda_lib_load (GError **error)
{
  static GstCLOnce once;

  return gst_cl_once (&once, load, error);
}

/* Stops at the first answer. */
static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer query)
{
  return !gst_pad_peer_query (pad, query);
}

/* The CUDA context of the nearest element beyond the pads of that side that has one, or NULL. */
GstObject *
gst_cl_cuda_ask_for_context (GstElement *element, GstPadDirection side)
{
  g_autoptr (GstQuery) query = gst_query_new_context (CONTEXT_TYPE);
  GstContext *wrapper = NULL;

  (side == GST_PAD_SRC ? gst_element_foreach_src_pad : gst_element_foreach_sink_pad) (
      element, ask_peer, query);
  gst_query_parse_context (query, &wrapper);

  const GValue *context =
      wrapper ? gst_structure_get_value (gst_context_get_structure (wrapper), CONTEXT_TYPE) : NULL;
  return context && G_VALUE_HOLDS_OBJECT (context) ? g_value_dup_object (context) : NULL;
}

gboolean
gst_cl_cuda_context_get_uuid (GstObject *cuda, GstCLUuid *uuid, GError **error)
{
  guint ordinal;

  g_object_get (cuda, "cuda-device-id", &ordinal, NULL);
  return gst_cl_cuda_lib_load (error) && gst_cl_cuda_get_uuid ((gint) ordinal, uuid, error);
}

/* Whether memory of that CUDA context can be shared with `context`. */
gboolean
gst_cl_cuda_check_device (GstObject *cuda, const GstCLContext *context, GError **error)
{
  GstCLUuid uuid;

  return gst_cl_cuda_context_get_uuid (cuda, &uuid, error) &&
      (gst_cl_device_has_uuid (context->device, &uuid) ||
          GST_CL_FAIL (error, GST_CL_ERROR_UNSUPPORTED,
              "The CUDAMemory is on another device than %s", context->device->name));
}

/* A pool with no bound, or NULL if CUDA cannot hold such frames. `stream` may be NULL. */
GstBufferPool *
gst_cl_cuda_pool_new (
    GstObject *cuda, GstCaps *caps, gsize size, gboolean is_exportable, GstMiniObject *stream)
{
  g_autoptr (GstBufferPool) pool = gst_cl_cuda_lib.gst_cuda_buffer_pool_new (cuda);

  if (!pool)
    return NULL;

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_cl_cuda_lib.gst_buffer_pool_config_set_cuda_alloc_method (
      config, is_exportable ? ALLOC_MMAP : ALLOC_MALLOC);
  if (stream)
    gst_cl_cuda_lib.gst_buffer_pool_config_set_cuda_stream (config, stream);
  return gst_buffer_pool_set_config (pool, config) ? g_steal_pointer (&pool) : NULL;
}

GstObject *
gst_cl_cuda_memory_get_context (GstMemory *memory)
{
  return ((CudaMemory *) memory)->context;
}

static GstCLBlock *
new_block (GstCLContext *context, GstMemory *memory, GError **error)
{
  gint fd;

  if (!gst_cl_cuda_check_device (gst_cl_cuda_memory_get_context (memory), context, error))
    return NULL;
  if (gst_cl_cuda_lib.gst_cuda_memory_export (memory, &fd))
    return gst_cl_block_import (context, GST_CL_HANDLE_OPAQUE_FD, fd, memory->maxsize, error);
  g_set_error (error, GST_CL_ERROR_UNSUPPORTED, "The CUDAMemory cannot be exported");
  return NULL;
}

/* An import takes 70 microseconds, so the memory keeps it. */
GstCLBlock *
gst_cl_cuda_memory_get_block (GstMemory *memory, GstCLContext *context, GError **error)
{
  return gst_cl_block_ensure (memory, context, new_block, error);
}

/* Makes the context this thread's current one. */
gboolean
gst_cl_cuda_push (GstObject *cuda, GError **error)
{
  return gst_cl_cuda_lib.gst_cuda_context_push (cuda) ||
      GST_CL_FAIL (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
          "The CUDA context cannot be made current");
}

/* Undoes the push, and returns `result`. */
gboolean
gst_cl_cuda_pop (gboolean result)
{
  gst_cl_cuda_lib.gst_cuda_context_pop (NULL);
  return result;
}
