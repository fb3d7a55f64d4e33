/* Turns arrays, bytes and files into tables on the device. */
#include "gstcldata.h"

#include "base/gstclfile.h"

#include <string.h>

typedef struct {
  /* 0 for a buffer. */
  gsize n_dimensions;
  gsize sides[3];
} Shape;

typedef struct {
  GBytes *data;
  Shape shape;
  GstCLNode *node;
} Table;

static gboolean
is_array (const GValue *value)
{
  return GST_VALUE_HOLDS_ARRAY (value) || GST_VALUE_HOLDS_LIST (value);
}

/* Appends every number, however deep in arrays, and the padding of vectors of three. */
static gboolean
append_numbers (
    GByteArray *bytes, const GValue *value, const gchar *name, GstCLType type, GError **error)
{
  guint8 item[2 * sizeof (cl_double)] = { 0 };
  guint size = type.scalar->bytes;

  if (!is_array (value)) {
    if (!gst_cl_value_convert (value, name, (GstCLType){ type.scalar, 1 }, item, error))
      return FALSE;
    g_byte_array_append (
        bytes, item, type.width == 3 && bytes->len / size % 4 == 2 ? 2 * size : size);
    return TRUE;
  }
  for (guint i = 0; i < gst_cl_value_count (value); i++) {
    if (!append_numbers (bytes, gst_cl_value_item (value, i), name, type, error))
      return FALSE;
  }
  return TRUE;
}

static GBytes *
read_bytes (const GValue *value, const gchar *name, GstCLType type, GError **error)
{
  if (G_VALUE_HOLDS (value, G_TYPE_BYTES) && g_value_get_boxed (value))
    return g_value_dup_boxed (value);

  /* The only raw bytes that gst-launch can spell. */
  if (GST_VALUE_HOLDS_BUFFER (value) && gst_value_get_buffer (value)) {
    gpointer data;
    gsize size;

    gst_buffer_extract_dup (gst_value_get_buffer (value), 0, -1, &data, &size);
    return g_bytes_new_take (data, size);
  }

  if (G_VALUE_HOLDS_STRING (value) && g_value_get_string (value) &&
      !gst_cl_value_is_number (value)) {
    GBytes *bytes = gst_cl_file_read (g_value_get_string (value), GST_CL_MAX_DATA_BYTES, error);

    g_prefix_error (error, "The uniform \"%s\" names a file. ", name);
    return bytes;
  }

  if (!type.scalar) {
    g_set_error (error, GST_CL_ERROR_SETTINGS,
        "The uniform \"%s\" must be bytes or the name of a file, not numbers", name);
    return NULL;
  }

  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  return append_numbers (bytes, value, name, type, error)
      ? g_byte_array_free_to_bytes (g_steal_pointer (&bytes))
      : NULL;
}

/* One or more items of `type`, which has no scalar if it is a struct. */
GBytes *
gst_cl_data_from_value (
    const GValue *value, const gchar *name, GstCLType type, gsize item_size, GError **error)
{
  g_autoptr (GBytes) data = read_bytes (value, name, type, error);

  if (!data)
    return NULL;

  gsize size = g_bytes_get_size (data);
  if (size == 0)
    g_set_error (error, GST_CL_ERROR_SETTINGS, "The uniform \"%s\" is empty", name);
  else if (size > GST_CL_MAX_DATA_BYTES)
    g_set_error (error, GST_CL_ERROR_SETTINGS,
        "The uniform \"%s\" has %zu bytes, and the limit is %d", name, size, GST_CL_MAX_DATA_BYTES);
  else if (size % item_size != 0)
    g_set_error (error, GST_CL_ERROR_SETTINGS,
        "The uniform \"%s\" comes to %zu bytes, but must be whole items of %zu", name, size,
        item_size);
  else
    return g_steal_pointer (&data);
  return NULL;
}

static void
table_free (Table *table)
{
  g_bytes_unref (table->data);
  gst_cl_node_unref (table->node);
  g_free (table);
}

GstCLTables *
gst_cl_tables_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) table_free);
}

/* Only RGBA images are guaranteed. Missing channels read as they would from a narrower one. */
static GstCLStorage *
upload_image (GBytes *data, const Shape *shape, GstCLClient *client, GError **error)
{
  gsize n_pixels = shape->sides[0] * shape->sides[1] * shape->sides[2], size;
  const guint8 *floats = g_bytes_get_data (data, &size);
  g_autofree gfloat *rgba = g_new0 (gfloat, 4 * n_pixels);

  size /= n_pixels;
  for (gsize i = 0; i < n_pixels; i++) {
    rgba[4 * i + 3] = 1;
    memcpy (&rgba[4 * i], floats + i * size, size);
  }
  return gst_cl_storage_new_table_image (client, rgba, shape->n_dimensions, shape->sides, error);
}

static GstCLNode *
get_table (GstCLTables *tables, const gchar *name, GBytes *data, Shape shape, GstCLClient *client,
    GError **error)
{
  Table *table = g_hash_table_lookup (tables, name);

  if (table && memcmp (&table->shape, &shape, sizeof shape) == 0 &&
      (table->data == data || g_bytes_equal (table->data, data)))
    return gst_cl_node_ref (table->node);

  GstCLNode *node =
      gst_cl_node_new_table (shape.n_dimensions ? upload_image (data, &shape, client, error)
                                                : gst_cl_storage_new_table (client, data, error));
  if (node)
    g_hash_table_insert (tables, g_strdup (name),
        g_memdup2 (&(Table){ g_bytes_ref (data), shape, gst_cl_node_ref (node) }, sizeof (Table)));
  return node;
}

GstCLNode *
gst_cl_tables_get_buffer (
    GstCLTables *tables, const gchar *name, GBytes *data, GstCLClient *client, GError **error)
{
  return get_table (tables, name, data, (Shape){ 0 }, client, error);
}

static gboolean
read_shape (Shape *shape, const gchar *name, const GstStructure *uniforms, gsize n_floats,
    const GstCLContext *context, GError **error)
{
  static const gchar *const spellings[] = { "<width>", "<width,height>", "<width,height,depth>" };
  const size_t flat[3] = { context->max_image_width, context->max_image_height, 1 };
  const size_t *most = shape->n_dimensions == 3 ? context->max_volume : flat;
  g_autofree gchar *shape_name = g_strconcat (name, "_shape", NULL);
  const GValue *value = gst_structure_get_value (uniforms, shape_name);
  cl_uint sides[3] = { n_floats, 1, 1 };
  gsize n_pixels = 1;

  if (value ? gst_cl_value_count (value) != shape->n_dimensions : shape->n_dimensions > 1)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "It needs the uniform %s=%s", shape_name,
        spellings[shape->n_dimensions - 1]);
  if (value &&
      !gst_cl_value_convert (
          value, shape_name, gst_cl_type_vector ("uint", shape->n_dimensions), sides, error))
    return FALSE;

  for (guint i = 0; i < 3; i++) {
    if (sides[i] < 1 || sides[i] > most[i])
      return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "A side of the image is %u, and %s takes 1 to %zu. A pointer takes more", sides[i],
          context->device->name, most[i]);
    shape->sides[i] = sides[i];
    n_pixels *= sides[i];
  }
  return (n_floats % n_pixels == 0 && n_floats / n_pixels <= 4) ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "The uniform \"%s\" has %zu floats, but must have one to four for each of %zu pixels",
          name, n_floats, n_pixels);
}

/* The uniform `name` holds floats, and NAME_shape says how they lie. */
GstCLNode *
gst_cl_tables_get_image (GstCLTables *tables, const gchar *name, const GstStructure *uniforms,
    guint n_dimensions, GstCLClient *client, GError **error)
{
  g_autoptr (GBytes) data = gst_cl_data_from_value (gst_structure_get_value (uniforms, name), name,
      gst_cl_type_vector ("float", 1), sizeof (gfloat), error);
  Shape shape = { n_dimensions };

  if (!data ||
      !read_shape (&shape, name, uniforms, g_bytes_get_size (data) / sizeof (gfloat),
          client->context, error))
    return NULL;
  return get_table (tables, name, data, shape, client, error);
}
