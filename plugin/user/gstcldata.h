/* Uniforms that are more than a few numbers: how they become bytes, and the tables on the device
 * that hold them. */
#pragma once

#include "generator/gstcltype.h"
#include "graph/gstclnode.h"

#define GST_CL_MAX_DATA_BYTES (1 << 30)

GBytes *gst_cl_data_from_value (
    const GValue *value, const gchar *name, GstCLType type, gsize item_size, GError **error);

/* An element's tables by name. One is uploaded again only when its bytes or its shape change. */
typedef GHashTable GstCLTables;

GstCLTables *gst_cl_tables_new (void);
GstCLNode *gst_cl_tables_get_buffer (
    GstCLTables *tables, const gchar *name, GBytes *data, GstCLClient *client, GError **error);
GstCLNode *gst_cl_tables_get_image (GstCLTables *tables, const gchar *name,
    const GstStructure *uniforms, guint n_dimensions, GstCLClient *client, GError **error);
