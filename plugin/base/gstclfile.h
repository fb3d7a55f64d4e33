/* Reads the files that users name in properties. */
#pragma once

#include "device/gstclerror.h"

GBytes *gst_cl_file_read (const gchar *path, gsize limit, GError **error);
gchar *gst_cl_file_read_text (const gchar *path, gsize limit, GError **error);
