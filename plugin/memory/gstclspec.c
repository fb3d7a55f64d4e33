/* Lays out the storage that a user's kernel gets. */
#include "gstclspec.h"

#define ROW_ALIGNMENT 128

/* Padded planes start on pages, because each is passed as a sub-buffer. */
GstCLLayout
gst_cl_spec_get_layout (GstCLStorageSpec spec, const GstCLFrameInfo *info)
{
  GstCLLayout layout = { 0 };
  gsize reach = 0;

  if (spec.columns == 0 || spec.is_image)
    return info->layout;
  for (guint p = 0; info->format->planes[p]; p++) {
    GstCLPlane plane = gst_cl_frame_info_plane (info, p);
    gsize unit_bytes = gst_cl_format_unit_bytes (info->format, p);
    gsize rows = gst_cl_round_up (plane.rows, spec.rows);
    gsize padded =
        gst_cl_round_up (gst_cl_round_up (plane.units, spec.columns) * unit_bytes, ROW_ALIGNMENT);

    layout.offset[p] = gst_cl_round_up (layout.size, GST_CL_PAGE_SIZE);
    layout.stride[p] = spec.is_packed ? plane.row_bytes : padded;
    layout.size = layout.offset[p] + layout.stride[p] * (rows - 1) + padded;
    if (spec.item_bytes > unit_bytes)
      reach = MAX (reach, layout.offset[p] + padded / unit_bytes * spec.item_bytes * rows);
  }
  layout.size = MAX (layout.size, reach);
  return layout;
}

/* As gst_cl_storage_new_target(). */
GstCLStorage *
gst_cl_spec_new_target (
    GstCLStorageSpec spec, const GstCLFrameInfo *info, GstCLClient *client, GError **error)
{
  GstCLFrameInfo laid_out = *info;

  laid_out.layout = gst_cl_spec_get_layout (spec, info);
  return gst_cl_storage_new_target (
      client, spec.is_image ? GST_CL_STORAGE_IMAGE : GST_CL_STORAGE_BUFFER, &laid_out, error);
}

gboolean
gst_cl_spec_is_met (GstCLStorageSpec spec, const GstCLFrameInfo *info, const GstCLStorage *storage)
{
  gboolean is_image = storage->kind == GST_CL_STORAGE_IMAGE;

  if (spec.columns == 0)
    return TRUE;
  if (spec.is_image || is_image)
    return spec.is_image && is_image;

  const GstCLLayout *has = &storage->layout;
  GstCLLayout least = gst_cl_spec_get_layout (spec, info);
  gboolean fits = (guintptr) storage->data % ROW_ALIGNMENT == 0;

  /* Equal strides, so that a kernel may use one index for its input and its output. */
  for (guint p = 0; info->format->planes[p]; p++)
    fits = fits && has->offset[p] % GST_CL_PAGE_SIZE == 0 && has->stride[p] == least.stride[p] &&
        has->offset[p] + least.size - least.offset[p] <= has->size;
  return fits;
}
