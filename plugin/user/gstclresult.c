/* A kernel's result is a custom meta, and optionally a message. */
#include "gstclresult.h"

#include "base/gstclmeta.h"

void
gst_cl_result_publish (GstCLCommon *common, GstBuffer *output, GBytes *result)
{
  GstStructure *fields = gst_cl_meta_add (output, GST_CL_RESULT_META);

  gst_structure_set (fields, "data", G_TYPE_BYTES, result, "element", G_TYPE_STRING,
      GST_OBJECT_NAME (common->element), "index", G_TYPE_UINT, common->moment.index, "timestamp",
      G_TYPE_UINT64, GST_BUFFER_PTS (output), NULL);
  if (gst_cl_settings_get_int (common->settings, "post-messages")) {
    GstStructure *message = gst_structure_copy (fields);

    gst_structure_set_name (message, "cl-result");
    gst_element_post_message (
        common->element, gst_message_new_element (GST_OBJECT (common->element), message));
  }
}
