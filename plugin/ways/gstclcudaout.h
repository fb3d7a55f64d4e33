/* The way out to CUDAMemory, for one stream with one set of caps. */
#pragma once

#include "graph/gstclnode.h"
#include "gstclcudalib.h"

typedef struct _GstCLCudaOut GstCLCudaOut;

GstCaps *gst_cl_cuda_out_get_caps (const GstCaps *video);
gboolean gst_cl_cuda_out_check_caps (const GstCaps *video, GError **error);

GstCLCudaOut *gst_cl_cuda_out_new (GstElement *element, GstCaps *caps);
void gst_cl_cuda_out_read_allocation (GstCLCudaOut *out, GstQuery *query);
GstBuffer *gst_cl_cuda_out_export (
    GstCLCudaOut *out, GstCLClient *client, GstCLNode *frame, GError **error);
void gst_cl_cuda_out_free (GstCLCudaOut *out);
