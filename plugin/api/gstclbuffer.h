/* What the public calls on buffers and frames share. */
#pragma once

#include "graph/gstclnode.h"

#include <gst/cl/gstclframe.h>

GstCLMemory *gst_cl_api_get_memory (GstBuffer *buffer, gboolean writes, GError **error);
GstCLStorage *gst_cl_api_take_for_writing (
    GstCLMemory *memory, gboolean keeps_pixels, GError **error);
