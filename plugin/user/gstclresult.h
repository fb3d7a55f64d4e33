/* How a kernel's result reaches the application. */
#pragma once

#include "base/gstclcommon.h"

void gst_cl_result_publish (GstCLCommon *common, GstBuffer *output, GBytes *result);
