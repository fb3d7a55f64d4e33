/* cldownload: from the device to system memory. It starts the transfer and pushes at once, and
 * whoever maps the buffer waits. */
#include "gstclelements.h"

#include "base/gstclbasetransform.h"

#define GST_TYPE_CL_DOWNLOAD (gst_cl_download_get_type ())
G_DECLARE_FINAL_TYPE (GstCLDownload, gst_cl_download, GST, CL_DOWNLOAD, GstCLBaseTransform)

struct _GstCLDownload {
  GstCLBaseTransform parent;
};

G_DEFINE_FINAL_TYPE (GstCLDownload, gst_cl_download, GST_TYPE_CL_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (cldownload, "cldownload", GST_RANK_NONE, GST_TYPE_CL_DOWNLOAD)

static GstCaps *
gst_cl_download_transform_caps (
    GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstCaps *other = gst_cl_caps_in_memory (caps, GST_CL_CAPS_SYSTEM);

  if (direction == GST_PAD_SRC)
    other = gst_caps_merge (gst_cl_caps_in_memory (caps, GST_CL_CAPS_DEVICE), other);
  return gst_cl_caps_filter (other, filter);
}

static void
gst_cl_download_class_init (GstCLDownloadClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLBaseTransformClass *base_class = GST_CL_BASE_TRANSFORM_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL downloader",
      "Filter/Video/Hardware", "Moves video from an OpenCL device to system memory", GST_CL_AUTHOR);
  gst_cl_base_transform_class_add_pads (base_class,
      gst_caps_merge (gst_cl_format_caps (GST_CL_CAPS_DEVICE, GST_CL_FORMATS_ALL),
          gst_caps_from_string ("video/x-raw; video/x-bayer")),
      gst_caps_from_string ("video/x-raw; video/x-bayer"));
  transform_class->transform_caps = gst_cl_download_transform_caps;
  transform_class->passthrough_on_same_caps = TRUE;
}

static void
gst_cl_download_init (GstCLDownload *self)
{
}
