/* Makes an operation of a user's `pixel` statements. */
#pragma once

#include "graph/gstclpass.h"

/* The first is no side, which leaves one for the previous output. */
#define GST_CL_MAX_PIXEL_INPUTS GST_CL_MAX_SIDES

/* `helpers` may be "". The operation has a number for each uniform that the statements use, or a
 * table and then its length. */
GstCLOp *gst_cl_pixel_op_new (const gchar *statements, const gchar *helpers, const gchar *flags,
    const GstStructure *uniforms, GError **error);
