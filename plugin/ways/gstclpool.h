/* The pool that we offer upstream: system memory that the device reads with no copy on the host. */
#pragma once

#include "device/gstclcontext.h"

#include <gst/video/video.h>

#define GST_TYPE_CL_HOST_POOL (gst_cl_host_pool_get_type ())
G_DECLARE_FINAL_TYPE (GstCLHostPool, gst_cl_host_pool, GST, CL_HOST_POOL, GstVideoBufferPool)

GstBufferPool *gst_cl_host_pool_new (GstCLContext *context);
