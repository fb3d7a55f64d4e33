/* OpenCL's scalar and vector types, and how a GValue becomes one. */
#pragma once

#include "device/gstclerror.h"

#define GST_CL_MAX_TYPE_BYTES (16 * sizeof (cl_double))

typedef struct {
  const gchar *name;
  guint bytes;
  gboolean is_float, is_signed;
} GstCLScalar;

typedef struct {
  const GstCLScalar *scalar;
  guint width;
} GstCLType;

gboolean gst_cl_type_parse (const gchar *name, GstCLType *type);
GstCLType gst_cl_type_vector (const gchar *scalar, guint width);
gsize gst_cl_type_size (GstCLType type);
void gst_cl_scalar_store (const GstCLScalar *scalar, long double number, gpointer target);

gboolean gst_cl_value_is_number (const GValue *value);
const GValue *gst_cl_value_item (const GValue *value, guint index);
guint gst_cl_value_count (const GValue *value);
gboolean gst_cl_value_convert (
    const GValue *value, const gchar *name, GstCLType type, gpointer target, GError **error);
