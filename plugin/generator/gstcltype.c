/* OpenCL's scalar and vector types, and how a GValue becomes one. */
#include "gstcltype.h"

#include <math.h>
#include <string.h>

static const GstCLScalar scalars[] = {
  { "float", 4, TRUE, TRUE },
  { "double", 8, TRUE, TRUE },
  { "char", 1, FALSE, TRUE },
  { "uchar", 1, FALSE, FALSE },
  { "short", 2, FALSE, TRUE },
  { "ushort", 2, FALSE, FALSE },
  { "int", 4, FALSE, TRUE },
  { "uint", 4, FALSE, FALSE },
  { "long", 8, FALSE, TRUE },
  { "ulong", 8, FALSE, FALSE },
};

gboolean
gst_cl_type_parse (const gchar *name, GstCLType *type)
{
  static const gchar *const widths[] = { "", "2", "3", "4", "8", "16", NULL };
  g_autoptr (GString) plain = g_string_new (g_str_equal (name, "unsigned") ? "uint" : name);

  g_string_replace (plain, "unsigned ", "u", 1);
  g_string_replace (plain, "signed ", "", 1);
  for (guint i = 0; i < G_N_ELEMENTS (scalars); i++) {
    if (!g_str_has_prefix (plain->str, scalars[i].name))
      continue;

    const gchar *width = plain->str + strlen (scalars[i].name);
    *type = (GstCLType){ &scalars[i], MAX (1, g_ascii_strtoull (width, NULL, 10)) };
    return g_strv_contains (widths, width);
  }
  return FALSE;
}

GstCLType
gst_cl_type_vector (const gchar *scalar, guint width)
{
  GstCLType type = { 0 };

  gst_cl_type_parse (scalar, &type);
  type.width = width;
  return type;
}

/* A vector of three takes the room of four. */
gsize
gst_cl_type_size (GstCLType type)
{
  return (gsize) type.scalar->bytes * (type.width == 3 ? 4 : type.width);
}

/* As a cast in C would. An integer must be in range. */
void
gst_cl_scalar_store (const GstCLScalar *scalar, long double number, gpointer target)
{
  union {
    cl_float f;
    cl_double d;
    guint64 whole;
  } value;

  /* OpenCL's devices are little-endian, so a narrow integer is the start of a wide one. */
  if (!scalar->is_float)
    value.whole = GUINT64_TO_LE (number < 0 ? (guint64) (gint64) number : (guint64) number);
  else if (scalar->bytes == sizeof value.f)
    value.f = (cl_float) number;
  else
    value.d = (cl_double) number;
  memcpy (target, &value, scalar->bytes);
}

static gboolean
in_range (const GstCLScalar *scalar, long double number)
{
  long double end = ldexpl (1, (gint) scalar->bytes * 8 - scalar->is_signed);

  return scalar->is_float || (truncl (number) >= (scalar->is_signed ? -end : 0) && number < end);
}

/* GStreamer takes a literal such as 1.5f for a string. */
static gboolean
parse_number (const gchar *text, long double *number)
{
  gchar *end;

  *number = g_ascii_strtod (text, &end);
  return end > text && (!*end || (strchr ("fFuU", *end) && !end[1]));
}

static gboolean
read_number (const GValue *value, long double *number)
{
  g_auto (GValue) real = G_VALUE_INIT;

  if (G_VALUE_HOLDS_STRING (value))
    return g_value_get_string (value) && parse_number (g_value_get_string (value), number);
  if (G_VALUE_HOLDS_BOOLEAN (value))
    *number = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_INT64 (value))
    *number = g_value_get_int64 (value);
  else if (G_VALUE_HOLDS_UINT64 (value))
    *number = g_value_get_uint64 (value);
  else if (G_VALUE_HOLDS_ENUM (value))
    *number = g_value_get_enum (value);
  else if (g_value_transform (value, g_value_init (&real, G_TYPE_DOUBLE)))
    *number = g_value_get_double (&real);
  else
    return FALSE;
  return TRUE;
}

gboolean
gst_cl_value_is_number (const GValue *value)
{
  long double number;

  return read_number (value, &number);
}

guint
gst_cl_value_count (const GValue *value)
{
  if (GST_VALUE_HOLDS_ARRAY (value))
    return gst_value_array_get_size (value);
  return GST_VALUE_HOLDS_LIST (value) ? gst_value_list_get_size (value) : 1;
}

/* A value that is no array is its own only item. */
const GValue *
gst_cl_value_item (const GValue *value, guint index)
{
  if (GST_VALUE_HOLDS_ARRAY (value))
    return gst_value_array_get_value (value, index);
  return GST_VALUE_HOLDS_LIST (value) ? gst_value_list_get_value (value, index) : value;
}

static gboolean
convert_item (const GValue *item, const gchar *name, const GstCLScalar *scalar, gpointer target,
    GError **error)
{
  long double number = 0;
  gboolean is_number = read_number (item, &number);

  /* GStreamer reads 0xff000000 as a negative int. */
  if (G_VALUE_HOLDS_INT (item) && g_str_equal (scalar->name, "uint"))
    number = (guint) g_value_get_int (item);
  if (is_number && in_range (scalar, number)) {
    gst_cl_scalar_store (scalar, number, target);
    return TRUE;
  }

  g_autofree gchar *text = gst_value_serialize (item);
  return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "The uniform \"%s\" holds %s, which is %s %s",
      name, text ? text : G_VALUE_TYPE_NAME (item),
      is_number ? "out of range for" : "not a number; it must be", scalar->name);
}

/* Writes type.width scalars. One number fills a whole vector. `name` is for errors. */
gboolean
gst_cl_value_convert (
    const GValue *value, const gchar *name, GstCLType type, gpointer target, GError **error)
{
  guint count = gst_cl_value_count (value);

  if (count != 1 && count != type.width)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "The uniform \"%s\" has %u numbers, but must have %u of type %s", name, count, type.width,
        type.scalar->name);
  for (guint i = 0; i < type.width; i++) {
    if (!convert_item (gst_cl_value_item (value, i % count), name, type.scalar,
            (guint8 *) target + (gsize) i * type.scalar->bytes, error))
      return FALSE;
  }
  return TRUE;
}
