/* How a frame is held in OpenCL images. */
#include "gstclimage.h"

#include <string.h>

/* From OpenCL 2.0. We use it only if the device lists it. */
#define CHANNEL_ORDER_ABGR 0x10C3

static const struct {
  const gchar *unit;
  cl_channel_order order;
} direct_orders[] = {
  { "UV", CL_RG },
  { "RG", CL_RG },
  { "RGBA", CL_RGBA },
  { "BGRA", CL_BGRA },
  { "VUYA", CL_BGRA },
  { "ARGB", CL_ARGB },
  { "AYUV", CL_ARGB },
  { "ABGR", CHANNEL_ORDER_ABGR },
};

/* The format whose planes the images hold. */
const GstCLFormat *
gst_cl_image_view_format (const GstCLFormat *format)
{
  return gst_cl_format_plane_is_subsampled (format, 0) ? gst_cl_format_find ("RGBA_F32LE") : format;
}

guint
gst_cl_image_channel_of (const GstCLFormat *format, guint plane, gint component)
{
  guint channel = 0;

  for (const gchar *letter = format->planes[plane]; *letter; letter++) {
    gint other = gst_cl_component_of (*letter);

    channel += other >= 0 && other < component;
  }
  return channel;
}

static cl_image_format
choose_format (GstCLContext *context, const GstCLFormat *format, guint plane, gboolean *direct)
{
  static const cl_channel_type types[] = { [GST_CL_SAMPLE_U8] = CL_UNORM_INT8,
    [GST_CL_SAMPLE_U16] = CL_UNORM_INT16,
    [GST_CL_SAMPLE_F16] = CL_HALF_FLOAT,
    [GST_CL_SAMPLE_F32] = CL_FLOAT };
  const GstCLFormat *view = gst_cl_image_view_format (format);
  const gchar *unit = view->planes[plane];
  gsize n_samples = strlen (unit);
  cl_image_format chosen = { n_samples == 1 ? CL_R
        : n_samples == 2                    ? CL_RG
                                            : CL_RGBA,
    types[view->type] };

  *direct = n_samples == 1;
  for (guint i = 0; i < G_N_ELEMENTS (direct_orders); i++) {
    if (g_str_equal (unit, direct_orders[i].unit)) {
      chosen.image_channel_order = direct_orders[i].order;
      *direct = TRUE;
    }
  }
  /* Only RGBA is guaranteed. Its spare channels read as they would from CL_R or CL_RG. */
  if (!gst_cl_context_has_image_format (context, chosen)) {
    chosen.image_channel_order = CL_RGBA;
    *direct = FALSE;
  }
  if (view != format || (format->depth + format->shift) % 8 != 0)
    *direct = FALSE;
  return chosen;
}

gboolean
gst_cl_image_check_size (GstCLContext *context, const GstCLFrameInfo *info, GError **error)
{
  return ((gsize) info->width <= context->max_image_width &&
             (gsize) info->height <= context->max_image_height) ||
      GST_CL_FAIL (error, GST_CL_ERROR_UNSUPPORTED,
          "The kernel needs %dx%d images, and the largest that %s supports are %zux%zu",
          info->width, info->height, context->device->name, context->max_image_width,
          context->max_image_height);
}

gboolean
gst_cl_image_is_direct (GstCLContext *context, const GstCLFrameInfo *info)
{
  gboolean direct = TRUE;

  for (guint p = 0; direct && info->format->planes[p]; p++)
    choose_format (context, info->format, p, &direct);
  return direct;
}

void
gst_cl_image_get_region (const GstCLFrameInfo *info, guint plane, size_t region[3])
{
  GstCLPlane extent = gst_cl_frame_info_plane (info, plane);

  region[0] = plane == 0 ? (guint) info->width : extent.units;
  region[1] = extent.rows;
  region[2] = 1;
}

cl_mem
gst_cl_image_new (GstCLContext *context, const GstCLFrameInfo *info, guint plane, GError **error)
{
  if (!gst_cl_image_check_size (context, info, error))
    return NULL;

  gboolean direct;
  cl_image_format format = choose_format (context, info->format, plane, &direct);
  size_t region[3];
  cl_int status;

  gst_cl_image_get_region (info, plane, region);
  cl_image_desc description = {
    .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = region[0], .image_height = region[1]
  };
  cl_mem image =
      clCreateImage (context->handle, CL_MEM_READ_WRITE, &format, &description, NULL, &status);
  return gst_cl_check (status, "clCreateImage", error) ? image : NULL;
}
