/* Says why caps cannot be agreed. GStreamer itself says only "not-negotiated", from the source. */
#pragma once

#include "device/gstclerror.h"

GError *gst_cl_mismatch_explain (GstPad *source, GstCaps *possible);
