/* Maps a buffer that is not ours, and checks that the frame lies inside it. */
#include "gstclmapping.h"

static gboolean
too_small (const GstCLFrameInfo *info, gint64 size, gint64 needed, GError **error)
{
  return GST_CL_FAIL (error, GST_CL_ERROR_BAD_BUFFER,
      "Dropped a buffer of %" G_GINT64_FORMAT " bytes: its %dx%d %s frame needs %" G_GINT64_FORMAT,
      size, info->width, info->height, info->format->name, needed);
}

/* The size that the buffer should have, by its own account. */
static gsize
declared_size (const GstVideoMeta *meta, const GstCLFrameInfo *info, gsize *least)
{
  gsize size = 0;

  *least = 0;
  for (guint p = 0; info->format->planes[p]; p++) {
    GstCLPlane plane = gst_cl_frame_info_plane (info, p);
    gsize offset = meta ? meta->offset[p] : info->layout.offset[p];
    gsize stride = meta ? (gsize) MAX (meta->stride[p], 0) : info->layout.stride[p];

    size = MAX (size, offset + plane.rows * stride);
    /* The last row's padding may be missing. */
    *least = MAX (*least, offset + (plane.rows - 1) * stride + plane.row_bytes);
  }
  return MAX (size, *least);
}

static gboolean
map_plane (GstCLMapping *mapping, const GstCLFrameInfo *info, guint p)
{
  GstMapInfo *map = &mapping->maps[p];

  if (mapping->meta) {
    gint stride;

    if (!gst_video_meta_map (
            mapping->meta, p, map, (gpointer *) &mapping->pixels.data[p], &stride, GST_MAP_READ))
      return FALSE;
    mapping->pixels.stride[p] = stride;
    return TRUE;
  }

  GstCLPlane plane = gst_cl_frame_info_plane (info, p);
  gsize size = (plane.rows - 1) * info->layout.stride[p] + plane.row_bytes, skip;
  guint index, length;

  if (!gst_buffer_find_memory (
          mapping->buffer, info->layout.offset[p], size, &index, &length, &skip) ||
      !gst_buffer_map_range (mapping->buffer, index, (gint) length, map, GST_MAP_READ))
    return FALSE;
  mapping->pixels.data[p] = map->data + skip;
  mapping->pixels.stride[p] = (gssize) info->layout.stride[p];
  return TRUE;
}

/* Moves to the corner (x, y), and checks the plane against the one memory that holds it. */
static gboolean
place_plane (
    GstCLMapping *mapping, const GstCLFrameInfo *info, guint p, guint x, guint y, GError **error)
{
  const GstMapInfo *map = &mapping->maps[p];
  GstCLPlane plane = gst_cl_frame_info_plane (info, p);
  gint64 stride = mapping->pixels.stride[p];
  gint64 corner = gst_cl_format_corner (info->format, p, x, y, stride);
  gint64 top = mapping->pixels.data[p] - map->data + corner;
  gint64 bottom = top + (plane.rows - 1) * stride;
  gint64 end = MAX (top, bottom) + (gint64) plane.row_bytes;

  if (ABS (stride) < (gint64) plane.row_bytes)
    return GST_CL_FAIL (error, GST_CL_ERROR_BAD_BUFFER,
        "Dropped a buffer with a stride of %" G_GINT64_FORMAT " for rows of %" G_GSIZE_FORMAT
        " bytes",
        stride, plane.row_bytes);
  if (MIN (top, bottom) < 0 || end > (gint64) map->size)
    return too_small (info, (gint64) map->size, end - MIN (0, bottom), error);
  mapping->pixels.data[p] += corner;
  return TRUE;
}

GstCLMapping *
gst_cl_mapping_new (const GstCLImport *import, GError **error)
{
  GstBuffer *buffer = import->buffer;
  const GstCLFrameInfo *info = import->info;
  g_autoptr (GstCLMapping) mapping = g_atomic_rc_box_alloc0 (sizeof (GstCLMapping));
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  guint n_planes = gst_cl_format_n_planes (info->format);
  gsize least, size = gst_buffer_get_size (buffer);

  mapping->buffer = gst_buffer_ref (buffer);
  mapping->meta = meta;
  if (meta && meta->n_planes != n_planes) {
    g_set_error (error, GST_CL_ERROR_BAD_BUFFER, "Dropped a buffer with %u planes: %s has %u",
        meta->n_planes, info->format->name, n_planes);
    return NULL;
  }

  gsize declared = declared_size (meta, info, &least);
  if (size < least) {
    too_small (info, (gint64) size, (gint64) (meta ? declared : info->layout.size), error);
    return NULL;
  }

  for (guint p = 0; p < n_planes; p++) {
    if (!map_plane (mapping, info, p)) {
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
          "The input buffer cannot be mapped for reading");
      return NULL;
    }
    mapping->n_maps++;
    if (!place_plane (mapping, info, p, import->x, import->y, error))
      return NULL;
  }
  return g_steal_pointer (&mapping);
}

void
gst_cl_mapping_free (GstCLMapping *mapping)
{
  for (guint p = 0; p < mapping->n_maps; p++) {
    if (mapping->meta)
      gst_video_meta_unmap (mapping->meta, p, &mapping->maps[p]);
    else
      gst_buffer_unmap (mapping->buffer, &mapping->maps[p]);
  }
  gst_buffer_unref (mapping->buffer);
  g_atomic_rc_box_release (mapping);
}
