/* Brings a buffer that is not ours onto the device, by the cheapest way that is safe. */
#pragma once

#include "gstclstorage.h"

GstCLStorage *gst_cl_import (GstCLClient *client, GstBuffer *buffer, const GstCLFrameInfo *info,
    guint x, guint y, GError **error);
