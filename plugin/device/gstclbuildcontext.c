/* Opens the context for builds, and closes it behind the last of them. */
#include "gstclbuildcontext.h"

/* NULL if the device has no room for another context. Otherwise the caller must leave. */
cl_context
gst_cl_build_context_enter (GstCLBuildContext *self, const GstCLDevice *device)
{
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) device->platform, 0 };
  GST_CL_HOLD (&self->lock);

  if (!self->handle)
    self->handle = clCreateContext (properties, 1, &device->id, NULL, NULL, NULL);
  self->n_users += self->handle != NULL;
  return self->handle;
}

void
gst_cl_build_context_leave (GstCLBuildContext *self)
{
  GST_CL_HOLD (&self->lock);

  if (--self->n_users == 0)
    g_clear_pointer (&self->handle, clReleaseContext);
}
