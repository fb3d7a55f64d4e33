/* Finds the calls of cl_khr_external_memory at run time, so that OpenCL 1.2 is enough to build. */
#define _GNU_SOURCE
#include "gstclexternal.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define DEVICE_IMPORT_HANDLE_TYPES 0x204F

/* Asks for the handle types, because Intel's driver imports without naming the extension. */
GstCLExternal
gst_cl_external_find (cl_platform_id platform, cl_device_id device)
{
  GstCLExternal found = { 0 };

  if (clGetDeviceInfo (device, DEVICE_IMPORT_HANDLE_TYPES, sizeof found.types, found.types, NULL) !=
      CL_SUCCESS)
    return (GstCLExternal){ 0 };
  found.create = dlsym (RTLD_DEFAULT, "clCreateBufferWithProperties");
  found.acquire =
      clGetExtensionFunctionAddressForPlatform (platform, "clEnqueueAcquireExternalMemObjectsKHR");
  found.release =
      clGetExtensionFunctionAddressForPlatform (platform, "clEnqueueReleaseExternalMemObjectsKHR");
  return found.create && found.acquire && found.release ? found : (GstCLExternal){ 0 };
}

gboolean
gst_cl_external_takes (const GstCLExternal *external, GstCLHandleType type)
{
  for (guint i = 0; i < G_N_ELEMENTS (external->types); i++) {
    if (external->types[i] == type)
      return TRUE;
  }
  return FALSE;
}

/* `fd` stays the caller's. */
cl_mem
gst_cl_external_import (const GstCLExternal *external, cl_context context, GstCLHandleType type,
    gint fd, gsize size, GError **error)
{
  gboolean is_opaque = type == GST_CL_HANDLE_OPAQUE_FD;
  cl_int status;

  if (!gst_cl_external_takes (external, type)) {
    g_set_error (error, GST_CL_ERROR_UNSUPPORTED, "The OpenCL driver cannot import %s",
        is_opaque ? "CUDA's memory" : "a dma-buf");
    return NULL;
  }

  /* A successful import takes over an opaque descriptor, and only refers to a dma-buf. */
  gint given = is_opaque ? fcntl (fd, F_DUPFD_CLOEXEC, 0) : fd;
  if (given < 0) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
        "No file descriptor for an import: %s", g_strerror (errno));
    return NULL;
  }

  cl_mem buffer = external->create (context, (const cl_ulong[]){ type, given, 0 },
      is_opaque ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY, size, NULL, &status);
  if (!gst_cl_check (status, "clCreateBufferWithProperties", error) && is_opaque)
    close (given);
  return buffer;
}
