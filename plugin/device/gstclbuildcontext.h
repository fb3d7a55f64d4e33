/* A second OpenCL context on the same device, in which programs are only built.
 *
 * While NVIDIA's driver generates machine code, which takes some tenths of a second, it holds up
 * every launch of that context, and of no other. It then keeps the code in its cache, so the binary
 * loads at once in the context that streams. A context takes much of a GPU's memory, so this one
 * exists only while something is being built. */
#pragma once

#include "gstcldevice.h"

typedef struct {
  GMutex lock;
  cl_context handle;
  guint n_users;
} GstCLBuildContext;

cl_context gst_cl_build_context_enter (GstCLBuildContext *self, const GstCLDevice *device);
void gst_cl_build_context_leave (GstCLBuildContext *self);
