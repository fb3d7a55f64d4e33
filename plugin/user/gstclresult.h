/* A kernel's `result` on its way downstream: as bytes for an application, or on the device as a
 * table for a later element. */
#pragma once

#include "base/gstclcommon.h"

const gchar *gst_cl_result_get_source (const GValue *uniform);
gboolean gst_cl_result_publish (GstCLCommon *common, GstBuffer *output, GstCLNode *result,
    const GstCLScalar *scalar, GError **error);
GstCLNode *gst_cl_result_find (GstCLCommon *common, GstBuffer *input, const gchar *source,
    const GstCLScalar *scalar, GError **error);
