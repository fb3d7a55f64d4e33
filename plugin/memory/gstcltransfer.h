/* Moves a frame between host storage and device storage. Nothing waits for a frame. */
#pragma once

#include "gstclstorage.h"

GstCLLayout gst_cl_layout_trim (
    const GstCLLayout *layout, const GstCLFrameInfo *info, gsize *start);

GstCLStorage *gst_cl_transfer_to_device (
    GstCLArena *arena, GstCLStorage *host, const GstCLFrameInfo *info, GError **error);
GstCLStorage *gst_cl_transfer_to_host (
    GstCLArena *arena, GstCLStorage *device, const GstCLFrameInfo *info, GError **error);
GstCLStorage *gst_cl_transfer_read (GstCLArena *arena, GstCLStorage *device, GError **error);
GBytes *gst_cl_transfer_read_bytes (GstCLArena *arena, GstCLStorage *device, GError **error);
GstCLStorage *gst_cl_transfer_write_bytes (
    GstCLArena *arena, gconstpointer data, gsize size, GError **error);
gboolean gst_cl_transfer_directly (GstCLArena *arena, GstCLStorage *device,
    const GstCLFrameInfo *info, guint8 *data, gboolean upload, GError **error);
