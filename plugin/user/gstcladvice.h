/* Warnings about users' code that runs, and probably not as its author meant. */
#pragma once

#include "gstclrun.h"

gchar *gst_cl_advice_get_remedy (
    const GstCLBoundKernel *bound, const GstCLArgument *argument, const GstCLFrameInfo *info);
void gst_cl_advise_on_frames (GstCLCommon *common, const GstCLRunnable *runnable,
    const GstCLFrameInfo *seen, const GstCLFrameInfo *made);
