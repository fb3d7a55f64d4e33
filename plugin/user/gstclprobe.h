/* Tries a kernel that writes through a pointer, because nothing in its signature says which bytes
 * it will write. It runs once on a frame of known noise, with more noise after that. */
#pragma once

#include "base/gstclcommon.h"
#include "gstclarguments.h"

GstCLNode *gst_cl_probe_new (
    GstCLClient *client, GstCLStorageSpec spec, const GstCLFrameInfo *info, GError **error);
gboolean gst_cl_probe_check (GstCLCommon *common, GstCLNode *written, const GstCLBoundKernel *bound,
    GstCLStorageSpec spec, const GstCLFrameInfo *info, GError **error);
