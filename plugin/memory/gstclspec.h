/* What a user's kernel asks of a frame's storage: images, or a buffer whose rows are aligned and
 * padded for the widest loads. */
#pragma once

#include "gstclstorage.h"

typedef struct {
  gboolean is_image;
  /* Each plane of a buffer is padded to multiples of these. 0 asks for nothing: new storage then
   * has the default layout, and any other will do. */
  gsize columns, rows;
  /* Rows then follow each other with no gap, and the padding comes after the last. */
  gboolean is_packed;
  /* What the kernel's pointer points at, for a pixel. If that is more than the format has, the
   * buffer is long enough all the same. */
  gsize item_bytes;
} GstCLStorageSpec;

GstCLLayout gst_cl_spec_get_layout (GstCLStorageSpec spec, const GstCLFrameInfo *info);
GstCLStorage *gst_cl_spec_new_target (
    GstCLStorageSpec spec, const GstCLFrameInfo *info, GstCLClient *client, GError **error);
gboolean gst_cl_spec_is_met (
    GstCLStorageSpec spec, const GstCLFrameInfo *info, const GstCLStorage *storage);

static inline gsize
gst_cl_round_up (gsize number, gsize step)
{
  return (number + step - 1) / step * step;
}
