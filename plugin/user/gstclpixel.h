/* Makes an operation of a user's `pixel` statements. */
#pragma once

#include "generator/gstclop.h"

/* `source` has the helpers, and may be "". The operation has a number for each uniform that the
 * statements use, or a table and then its length. */
GstCLOp *gst_cl_pixel_op_new (const gchar *statements, const gchar *source, const gchar *flags,
    const GstStructure *uniforms, GError **error);
