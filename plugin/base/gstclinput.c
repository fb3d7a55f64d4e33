/* Turns whatever buffer arrives into a frame on an element's context: a frame that is there already
 * is used as it is, and anything else is uploaded. */
#include "gstclinput.h"

/* The crop meta that is applied on the way in: one whose size is that of the caps. */
const GstVideoCropMeta *
gst_cl_input_get_crop (GstBuffer *buffer, const GstCLFrameInfo *info)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (!crop || crop->width != (guint) info->width || crop->height != (guint) info->height)
    return NULL;
  return crop;
}

static GstCLMemory *
upload (GstCLCommon *common, GstBuffer *buffer, const GstCLFrameInfo *info, guint x, guint y,
    GError **error)
{
  GstCLStorage *device =
      gst_cl_ways_import (&(GstCLImport){ common->client, buffer, info, x, y }, error);

  return device ? gst_cl_memory_new_stored (common->client, info, device) : NULL;
}

/* The frame `info` whose corner is at (x, y) in `frame`. Caps can give the same bytes a new
 * meaning. */
static GstCLMemory *
cut (GstCLCommon *common, GstCLMemory *frame, const GstCLFrameInfo *info, guint x, guint y,
    GError **error)
{
  GstCLFrameInfo whole = gst_cl_frame_info_resized (info, frame->info.width, frame->info.height);

  if (gst_cl_frame_info_equal (&frame->info, info))
    return gst_cl_memory_ref (frame);

  g_autoptr (GstCLNode) node = gst_cl_memory_get_node (frame, common->client, error);
  if (!node)
    return NULL;
  if (!gst_cl_frame_info_equal (&frame->info, &whole))
    gst_cl_node_take (&node, gst_cl_node_relabel (node, &whole));
  if (!gst_cl_frame_info_equal (&whole, info)) {
    g_autoptr (GstCLStep) step = gst_cl_step_new_crop (&whole, info, (gint) x, (gint) y);

    gst_cl_node_take (&node, gst_cl_node_apply (node, step, common->client));
  }
  return gst_cl_memory_new (common->client, node);
}

/* The window is uploaded alone. If it starts inside a unit or between two chroma rows, it is
 * uploaded from where those begin, and the rest of the crop is a step. */
static GstCLMemory *
upload_window (GstCLCommon *common, GstBuffer *buffer, const GstCLFrameInfo *info,
    const GstVideoCropMeta *crop, GError **error)
{
  /* The units of the plane with the chroma are the widest. */
  guint plane = info->format->planes[1] ? 1 : 0;
  gint dx = (gint) (crop->x % gst_cl_format_unit_pixels (info->format, plane));
  gint dy = (gint) crop->y % gst_cl_frame_info_grid_y (info);

  if (dx == 0 && dy == 0)
    return upload (common, buffer, info, crop->x, crop->y, error);

  GstCLFrameInfo wider = gst_cl_frame_info_resized (info, info->width + dx, info->height + dy);
  g_autoptr (GstCLMemory) frame =
      upload (common, buffer, &wider, crop->x - dx, crop->y - dy, error);
  return frame ? cut (common, frame, info, dx, dy, error) : NULL;
}

static gboolean
check_crop (const GstVideoCropMeta *crop, guint width, guint height, GError **error)
{
  return ((guint64) crop->x + crop->width <= width && (guint64) crop->y + crop->height <= height) ||
      GST_CL_FAIL (error, GST_CL_ERROR_BAD_BUFFER,
          "Dropped a buffer whose crop of %ux%u at %u, %u lies outside its %ux%u picture",
          crop->width, crop->height, crop->x, crop->y, width, height);
}

/* Returns the buffer's frame as memory on the element's context, with the size and format of
 * `info`. */
GstCLMemory *
gst_cl_input_get_memory (
    GstCLCommon *common, GstBuffer *buffer, const GstCLFrameInfo *info, GError **error)
{
  const GstVideoCropMeta *crop = gst_cl_input_get_crop (buffer, info);
  GstCLMemory *frame = gst_cl_memory_of (buffer);

  if (!gst_cl_frame_info_check_fields (info, error))
    return NULL;
  if (frame && frame->client->context == common->client->context &&
      frame->info.format == info->format) {
    if (crop && !check_crop (crop, frame->info.width, frame->info.height, error))
      return NULL;
    if (gst_cl_frame_info_same_shape (&frame->info, info))
      return cut (common, frame, info, 0, 0, error);
    if (crop)
      return cut (common, frame, info, crop->x, crop->y, error);
  }
  if (!crop)
    return upload (common, buffer, info, 0, 0, error);

  const GstVideoMeta *picture = gst_buffer_get_video_meta (buffer);
  if (!check_crop (crop, picture ? picture->width : crop->width,
          picture ? picture->height : crop->height, error))
    return NULL;
  return upload_window (common, buffer, info, crop, error);
}

/* The same, for an element that works on the frame. */
GstCLNode *
gst_cl_input_get_node (
    GstCLCommon *common, GstBuffer *buffer, const GstCLFrameInfo *info, GError **error)
{
  g_autoptr (GstCLMemory) memory = gst_cl_input_get_memory (common, buffer, info, error);

  return memory ? gst_cl_memory_get_node (memory, common->client, error) : NULL;
}

/* Tells upstream which metas are understood, and which memory comes in fastest. */
void
gst_cl_input_propose_allocation (GstCLCommon *common, GstQuery *query)
{
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  gst_cl_ways_propose_pool (common->client, common->element, query);
}
