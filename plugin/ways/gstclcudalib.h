/* GStreamer's CUDA library, loaded at run time, and what the ways in and out both do with it. Its
 * contexts are GstObjects here, and its streams GstMiniObjects. */
#pragma once

#include "device/gstclcuda.h"
#include "gstclway.h"

#define GST_CL_CAPS_CUDA "memory:CUDAMemory"
#define GST_CL_CUDA_MEMORY_TYPE "gst.cuda.memory"
/* With this flag, a map gives a device pointer. */
#define GST_CL_MAP_CUDA (GST_MAP_FLAG_LAST << 1)

#define GST_CL_CUDA_LIB_CALLS(CALL) \
  CALL (gboolean, gst_cuda_load_library, void) \
  CALL (GstObject *, gst_cuda_context_new, guint) \
  CALL (gboolean, gst_cuda_context_push, GstObject *) \
  CALL (gboolean, gst_cuda_context_pop, gpointer) \
  CALL (GstMiniObject *, gst_cuda_stream_new, GstObject *) \
  CALL (gpointer, gst_cuda_stream_get_handle, GstMiniObject *) \
  CALL (GstMiniObject *, gst_cuda_memory_get_stream, GstMemory *) \
  CALL (gboolean, gst_cuda_memory_export, GstMemory *, gint *) \
  CALL (GstBufferPool *, gst_cuda_buffer_pool_new, GstObject *) \
  CALL (void, gst_buffer_pool_config_set_cuda_alloc_method, GstStructure *, gint) \
  CALL (void, gst_buffer_pool_config_set_cuda_stream, GstStructure *, GstMiniObject *) \
  CALL (GstMiniObject *, gst_buffer_pool_config_get_cuda_stream, GstStructure *)

typedef struct {
#define GST_CL_CUDA_LIB_MEMBER(type, name, ...) type (*name) (__VA_ARGS__);
  GST_CL_CUDA_LIB_CALLS (GST_CL_CUDA_LIB_MEMBER)
} GstCLCudaLib;

/* Valid once gst_cl_cuda_lib_load() has succeeded. */
extern GstCLCudaLib gst_cl_cuda_lib;

gboolean gst_cl_cuda_lib_load (GError **error);
GstObject *gst_cl_cuda_ask_for_context (GstElement *element, GstPadDirection side);
gboolean gst_cl_cuda_context_get_uuid (GstObject *cuda, GstCLUuid *uuid, GError **error);
gboolean gst_cl_cuda_check_device (GstObject *cuda, const GstCLContext *context, GError **error);
GstBufferPool *gst_cl_cuda_pool_new (
    GstObject *cuda, GstCaps *caps, gsize size, gboolean is_exportable, GstMiniObject *stream);

GstObject *gst_cl_cuda_memory_get_context (GstMemory *memory);
GstCLBlock *gst_cl_cuda_memory_get_block (GstMemory *memory, GstCLContext *context, GError **error);
gboolean gst_cl_cuda_push (GstObject *cuda, GError **error);
gboolean gst_cl_cuda_pop (gboolean result);
