/* Writes the program for a pass. Its one kernel is called gst_cl_pass. */
#pragma once

#include "gstclkey.h"

/* Returns the source, and the compiler's options in *options. */
gchar *gst_cl_generate (const GstCLKey *key, gchar **options);
