/* From GStreamer 1.24, DMABuf caps say `format=DMA_DRM`, and name the pixels in `drm-format`. */
#pragma once

#include <gst/gst.h>

#define GST_CL_CAPS_DMA_BUF "memory:DMABuf"
#define GST_CL_DRM_FORMAT "DMA_DRM"

GstCaps *gst_cl_drm_from_plain_caps (const GstCaps *video);
void gst_cl_drm_to_plain_caps (GstStructure *video);
