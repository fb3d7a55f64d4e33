/* Attaches results to buffers, and finds them there. */
#include "gstclresult.h"

#include "base/gstclmeta.h"
#include "memory/gstcltransfer.h"

#include <string.h>

#define PREFIX "result:"

typedef struct {
  GstMeta parent;
  /* The element's name, interned. */
  const gchar *source;
  GstCLNode *table;
  /* NULL for structs. */
  const GstCLScalar *scalar;
} TableMeta;

static const GstMetaInfo *table_meta_info (void);

static gboolean
table_meta_init (GstMeta *meta, gpointer model, GstBuffer *buffer)
{
  TableMeta *to = (TableMeta *) meta;
  const TableMeta *from = model;

  to->source = from->source;
  to->table = gst_cl_node_ref (from->table);
  to->scalar = from->scalar;
  return TRUE;
}

static void
table_meta_free (GstMeta *meta, GstBuffer *buffer)
{
  gst_cl_node_unref (((TableMeta *) meta)->table);
}

static gboolean
table_meta_transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  return gst_buffer_add_meta (to, table_meta_info (), meta) != NULL;
}

static const GstMetaInfo *
table_meta_info (void)
{
  static const GstMetaInfo *info;

  if (g_once_init_enter (&info))
    g_once_init_leave (&info,
        gst_meta_register (
            gst_meta_api_type_register ("GstCLTableMetaAPI", (const gchar *[]){ NULL }),
            "GstCLTableMeta", sizeof (TableMeta), table_meta_init, table_meta_free,
            table_meta_transform));
  return info;
}

/* For a uniform whose value is result:NAME, that name, interned. Otherwise NULL. */
const gchar *
gst_cl_result_get_source (const GValue *uniform)
{
  const gchar *text = G_VALUE_HOLDS_STRING (uniform) ? g_value_get_string (uniform) : NULL;

  return text && g_str_has_prefix (text, PREFIX) ? g_intern_string (text + strlen (PREFIX)) : NULL;
}

/* The kernel that writes `result` must have been launched. This waits for it only if the bytes are
 * wanted on the host. */
gboolean
gst_cl_result_publish (GstCLCommon *common, GstBuffer *output, GstCLNode *result,
    const GstCLScalar *scalar, GError **error)
{
  gboolean posts = gst_cl_settings_get_int (common->settings, "post-messages");

  if (gst_cl_settings_get_int (common->settings, "result-on-device")) {
    gst_buffer_add_meta (output, table_meta_info (),
        &(TableMeta){
            .source = g_intern_string (GST_OBJECT_NAME (common->element)), result, scalar });
    if (!posts)
      return TRUE;
  }

  g_autoptr (GBytes) bytes = gst_cl_transfer_read_bytes (common->client, result->result, error);
  if (!bytes)
    return FALSE;

  GstStructure *fields = gst_cl_meta_add (output, GST_CL_RESULT_META);
  gst_structure_set (fields, "data", G_TYPE_BYTES, bytes, "element", G_TYPE_STRING,
      GST_OBJECT_NAME (common->element), "index", G_TYPE_UINT, common->time.index, "timestamp",
      G_TYPE_UINT64, GST_BUFFER_PTS (output), NULL);
  if (posts) {
    GstStructure *message = gst_structure_copy (fields);

    gst_structure_set_name (message, "cl-result");
    gst_element_post_message (
        common->element, gst_message_new_element (GST_OBJECT (common->element), message));
  }
  return TRUE;
}

static GstCLNode *
to_floats (const TableMeta *meta, GstCLClient *client)
{
  static GstCLBuiltin convert = { "table.cl", "gst_cl_table_to_floats", { GST_CL_OP_POINT } };
  gint length = (gint) (meta->table->info.layout.size / sizeof (gfloat));
  g_autoptr (GstCLNode) blank = gst_cl_node_new_blank (length, 1);
  GstCLFrameInfo row =
      gst_cl_frame_info_resized (&(GstCLFrameInfo){ gst_cl_format_find ("GRAY_F32LE") }, length, 1);
  g_autoptr (GstCLStep) step =
      gst_cl_step_new (gst_cl_builtin_get_op (&convert), &blank->info, &row);

  gst_cl_step_set_table (step, "table", meta->table);
  GST_CL_STEP_SET (step, "is_signed", meta->scalar->is_signed);
  return gst_cl_node_apply (blank, step, client);
}

/* The result that the element `source` gave the buffer, as a table of `scalar`. That is NULL for
 * structs, and so may the buffer be. */
GstCLNode *
gst_cl_result_find (GstCLCommon *common, GstBuffer *input, const gchar *source,
    const GstCLScalar *scalar, GError **error)
{
  const TableMeta *meta = NULL;
  gpointer state = NULL;

  while (input &&
      (meta = (TableMeta *) gst_buffer_iterate_meta_filtered (
           input, &state, table_meta_info ()->api)) &&
      meta->source != source)
    continue;

  if (!meta)
    g_set_error (error, GST_CL_ERROR_SETTINGS,
        "The frame has no " PREFIX "%s. An element of that name must come before this one, with a "
        "kernel that has a result, and with result-on-device=true",
        source);
  else if (meta->table->result->client->context != common->client->context)
    g_set_error (error, GST_CL_ERROR_SETTINGS, PREFIX "%s is on another device", source);
  else if (!scalar || !meta->scalar ||
      (scalar->is_float == meta->scalar->is_float && scalar->bytes == meta->scalar->bytes))
    return gst_cl_node_ref (meta->table);
  else if (scalar->is_float && scalar->bytes == sizeof (gfloat) &&
      meta->scalar->bytes == scalar->bytes)
    return to_floats (meta, common->client);
  else
    g_set_error (error, GST_CL_ERROR_SETTINGS, PREFIX "%s holds %s, and is read here as %s", source,
        meta->scalar->name, scalar->name);
  return NULL;
}
