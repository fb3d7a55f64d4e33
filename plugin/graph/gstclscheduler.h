/* The scheduler turns a node into passes and launches them. Nothing else launches a kernel. */
#pragma once

#include "gstclnode.h"

gboolean gst_cl_scheduler_write (
    GstCLNode *node, GstCLClient *client, GstCLStorage *target, GError **error);
GstCLStorage *gst_cl_scheduler_compute_into (
    GstCLNode *node, GstCLClient *client, GstCLStorageKind kind, GError **error);
GstCLStorage *gst_cl_scheduler_compute (GstCLNode *node, GstCLClient *client, GError **error);
gboolean gst_cl_scheduler_start (GstCLNode *node, GstCLClient *client, GError **error);

void gst_cl_scheduler_foresee (GstCLNode *node, GstCLClient *client);
gboolean gst_cl_scheduler_build_ahead (GstCLClient *client, GstPad *output, GError **error);
