/* Loads the CUDA driver, and finds which of its devices is ours. */
#include "gstclcuda.h"

#include "gstclwait.h"

#include <dlfcn.h>

#define NOT_READY 600

GstCLCuda gst_cl_cuda;

gboolean
gst_cl_cuda_check (gint result, const gchar *call, GError **error)
{
  const gchar *name = NULL;

  if (result == 0)
    return TRUE;
  gst_cl_cuda.cuGetErrorName (result, &name);
  return GST_CL_FAIL (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, "%s failed: %s (%d)",
      call, name ? name : "a CUDA error", result);
}

static gboolean
load (GError **error)
{
  gpointer library = dlopen ("libcuda.so.1", RTLD_LAZY);

#define FIND(name, ...) &&(gst_cl_cuda.name = dlsym (library, #name))
  if (!(library GST_CL_CUDA_CALLS (FIND)))
    return GST_CL_FAIL (error, GST_CL_ERROR_NOT_FOUND,
        "There is no NVIDIA driver for CUDA 11.4 or newer: %s", dlerror ());
  return GST_CL_CUDA_CALL (error, cuInit, 0);
}

/* Call this only once an element has started: CUDA does not survive a fork. */
gboolean
gst_cl_cuda_load (GError **error)
{
  static GstCLOnce once;

  return gst_cl_once (&once, load, error);
}

/* Waits for a stream of the current context. cuStreamSynchronize() would spin. */
gboolean
gst_cl_cuda_wait (gpointer stream, GError **error)
{
  gint64 start = g_get_monotonic_time ();
  gint result;

  while ((result = gst_cl_cuda.cuStreamQuery (stream)) == NOT_READY)
    gst_cl_nap (start);
  return gst_cl_cuda_check (result, "cuStreamQuery", error);
}

gboolean
gst_cl_cuda_get_uuid (gint ordinal, GstCLUuid *uuid, GError **error)
{
  return gst_cl_cuda_load (error) && GST_CL_CUDA_CALL (error, cuDeviceGetUuid_v2, uuid, ordinal);
}

/* CUDA's number for the context's device, or -1. The two APIs count devices in different orders. */
gint
gst_cl_cuda_find_ordinal (const GstCLContext *context, GError **error)
{
  GstCLUuid uuid;
  gint count;

  if (!gst_cl_cuda_load (error) || !GST_CL_CUDA_CALL (error, cuDeviceGetCount, &count))
    return -1;
  for (gint ordinal = 0; ordinal < count; ordinal++) {
    if (!gst_cl_cuda_get_uuid (ordinal, &uuid, error))
      return -1;
    if (gst_cl_device_has_uuid (context->device, &uuid))
      return ordinal;
  }
  g_set_error (error, GST_CL_ERROR_UNSUPPORTED, "The OpenCL device %s is none of CUDA's",
      context->device->name);
  return -1;
}
