/* Writes the program for a pass. */
#pragma once

#include "graph/gstclpass.h"

/* Both return the source, and the compiler's options in *flags. */
gchar *gst_cl_generate_pass (const GstCLPass *pass, gchar **flags);
gchar *gst_cl_generate_check (const GstCLOp *op, gchar **flags);

guint gst_cl_generate_item_rows (const GstCLPass *pass);
