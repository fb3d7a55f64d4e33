/* Makes an operation of a user's `pixel` statements. */
#pragma once

#include "generator/gstclop.h"

/* That leaves one of an operation's inputs for the previous output. */
#define GST_CL_MAX_PIXEL_INPUTS (GST_CL_MAX_OP_INPUTS - 1)

/* `helpers` may be "". The operation has a number for each uniform that the statements use, or a
 * table and then its length. */
GstCLOp *gst_cl_pixel_op_new (const gchar *statements, const gchar *helpers, const gchar *flags,
    const GstStructure *uniforms, GError **error);
