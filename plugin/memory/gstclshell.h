/* Empty GstBuffers to put frames in. One that is dropped lets go of its frame and is used again. */
#pragma once

#include <gst/gst.h>

GstBuffer *gst_cl_shell_new (void);
