/* An item of cltensor's batch: which pixels of the frame it has, and where in it they go. */
#pragma once

#include "base/gstclregion.h"

typedef enum {
  GST_CL_FIT_LETTERBOX,
  GST_CL_FIT_STRETCH,
  GST_CL_FIT_CROP,
} GstCLFit;

/* Across and then down, as kernels/tensor.cl reads it. */
typedef struct {
  struct {
    gfloat start, length, place, room;
  } axes[2];
} GstCLTensorItem;

#define GST_CL_TENSOR_ITEM_EMPTY ((GstCLTensorItem){ { { 0, 1, -2, 1 }, { 0, 1, -2, 1 } } })

GstCLTensorItem gst_cl_tensor_item_fit (const GstCLRegion *region, GstCLFit fit,
    const GstCLFrameInfo *frame, const GstCLFrameInfo *tensor);
void gst_cl_tensor_items_describe (
    GstBuffer *output, const GstCLTensorItem *items, const GstCLRegion *regions, guint count);
