/* What the public calls on buffers and frames share. */
#pragma once

#include "graph/gstclmemory.h"

#include <gst/cl/gstclframe.h>

GstCLMemory *gst_cl_api_get_memory (GstBuffer *buffer, gboolean writes, GError **error);
