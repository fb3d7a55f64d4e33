/* Puts kernels into a batch. Only the scheduler does, with the context's graph lock held. */
#pragma once

#include "gstclpasskernel.h"
#include "memory/gstclbatch.h"

void gst_cl_launch_pass (GstCLBatch *batch, const GstCLPass *pass);
void gst_cl_launch_empty (GstCLBatch *batch, GstCLPassKernel *kernel);
void gst_cl_launch_kernel (GstCLBatch *batch, const GstCLNode *node, GstCLStorage *target);
