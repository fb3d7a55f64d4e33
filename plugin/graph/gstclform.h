/* The two forms in which a hand-written kernel can have a frame: images, or a buffer whose rows are
 * aligned and padded for the widest loads. */
#pragma once

#include "memory/gstclmemory.h"

#define GST_CL_ROW_ALIGNMENT 128

typedef struct {
  gboolean is_image;
  /* Each plane of a buffer is padded to multiples of these. */
  gsize columns, rows;
} GstCLForm;

GstCLStorage *gst_cl_form_new_storage (
    GstCLForm form, const GstCLFrameInfo *info, GstCLArena *arena, GError **error);
GstCLStorage *gst_cl_form_get (
    GstCLForm form, GstCLMemory *frame, GstCLArena *arena, GError **error);

static inline gsize
gst_cl_round_up (gsize number, gsize step)
{
  return (number + step - 1) / step * step;
}
