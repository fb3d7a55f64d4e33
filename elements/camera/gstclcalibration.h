/* Reads the YAML calibration files of OpenCV and of ROS. */
#pragma once

#include "gstcllens.h"

/* Sets what the file says, and leaves the rest of `lens`. */
gboolean gst_cl_calibration_read (const gchar *path, GstCLLens *lens, GError **error);
