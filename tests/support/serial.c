/* A layer for OPENCL_LAYERS that lets one thread at a time into the driver. OpenCL promises that
 * its calls are thread-safe, and Oclgrind's are not. Oclgrind runs its commands inside the call
 * that waits for them, so the lock cannot keep them from finishing. */
#include <CL/cl_layer.h>
#include <glib.h>

static GRecMutex lock;
static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;

/* Every argument and result of these calls fits a word, and none has more than 14 arguments. */
#define SEVEN(type, x) type x##0, type x##1, type x##2, type x##3, type x##4, type x##5, type x##6
typedef gsize (*Call) (SEVEN (gsize, a), SEVEN (gsize, b));

/* clang-format off */
#define EACH_CALL(X) \
  X (clBuildProgram) X (clCreateBuffer) X (clCreateCommandQueue) X (clCreateContext) \
  X (clCreateImage) X (clCreateKernel) X (clCreateKernelsInProgram) X (clCreateProgramWithBinary) \
  X (clCreateProgramWithSource) X (clCreateSubBuffer) X (clEnqueueCopyBuffer) \
  X (clEnqueueCopyImage) X (clEnqueueFillBuffer) X (clEnqueueFillImage) X (clEnqueueMapBuffer) \
  X (clEnqueueMarkerWithWaitList) X (clEnqueueNDRangeKernel) X (clEnqueueReadBuffer) \
  X (clEnqueueReadBufferRect) X (clEnqueueReadImage) X (clEnqueueUnmapMemObject) \
  X (clEnqueueWriteBuffer) X (clEnqueueWriteImage) X (clFlush) X (clGetEventInfo) \
  X (clGetEventProfilingInfo) X (clGetKernelArgInfo) X (clGetKernelInfo) \
  X (clGetKernelWorkGroupInfo) X (clGetMemObjectInfo) X (clGetProgramBuildInfo) \
  X (clGetProgramInfo) X (clReleaseCommandQueue) X (clReleaseContext) X (clReleaseEvent) \
  X (clReleaseKernel) X (clReleaseMemObject) X (clReleaseProgram) X (clRetainContext) \
  X (clRetainEvent) X (clRetainMemObject) X (clSetKernelArg) X (clWaitForEvents)
/* clang-format on */

#define DEFINE(name) \
  static gsize serial_##name (SEVEN (gsize, a), SEVEN (gsize, b)) \
  { \
    G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&lock); \
    return ((Call) (gpointer) driver->name) (SEVEN (, a), SEVEN (, b)); \
  }
#define INSTALL(name) layer.name = (gpointer) serial_##name;

EACH_CALL (DEFINE)

cl_int
clGetLayerInfo (cl_layer_info what, size_t size, void *value, size_t *size_out)
{
  if (what != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  if (value)
    *(cl_layer_api_version *) value = CL_LAYER_API_VERSION_100;
  if (size_out)
    *size_out = sizeof (cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int
clInitLayer (cl_uint n_entries, const cl_icd_dispatch *target, cl_uint *n_entries_out,
    const cl_icd_dispatch **layer_out)
{
  driver = target;
  EACH_CALL (INSTALL)
  *n_entries_out = sizeof layer / sizeof (gpointer);
  *layer_out = &layer;
  return CL_SUCCESS;
}
