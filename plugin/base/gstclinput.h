/* Turns whatever buffer arrives into a frame on an element's context. */
#pragma once

#include "gstclcommon.h"
#include "gstclcaps.h"
#include "graph/gstclmemory.h"

GstCLMemory *gst_cl_input_get_memory (
    GstCLCommon *common, GstBuffer *buffer, const GstCLFrameInfo *info, GError **error);
GstCLNode *gst_cl_input_get_node (
    GstCLCommon *common, GstBuffer *buffer, const GstCLFrameInfo *info, GError **error);
const GstVideoCropMeta *gst_cl_input_get_crop (GstBuffer *buffer, const GstCLFrameInfo *info);
void gst_cl_input_propose_allocation (GstCLCommon *common, GstQuery *query);
