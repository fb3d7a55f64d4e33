/* Operations: learns a function's parameters from its declaration. */
#include "gstclop.h"

#include "gstcltokens.h"

#include <gio/gio.h>
#include <string.h>

/* Beside those that are in use. */
#define MAX_OPS 256

static void
add_param (GstCLOp *op, const gchar *qualifier, const gchar *type, const gchar *name)
{
  static const gchar *const names[GST_CL_PARAM_NUMBER] = { "GST_CL_INPUT", "GST_CL_GROUP", "c",
    "pos", "", "size", "index", "iteration", "time" };
  GstCLParam param = { .name = g_strdup (name), .place = op->n_words };

  while (param.kind < GST_CL_PARAM_NUMBER && !g_str_equal (names[param.kind], name))
    param.kind++;
  if (g_str_equal (type, "*")) {
    param.kind = GST_CL_PARAM_TABLE;
    param.place = op->n_tables++;
  }
  if (param.kind >= GST_CL_PARAM_SIZE) {
    gboolean known = gst_cl_type_parse (type, &param.type);

    g_assert (known && param.type.scalar->bytes == sizeof (guint32));
    param.is_compiled_in = g_str_equal (qualifier, "const");
    param.first_constant = op->n_constants;
    op->n_words += param.type.width;
    op->n_constants += param.is_compiled_in ? param.type.width : 0;
    g_assert (op->n_constants <= GST_CL_MAX_CONSTANTS);
  }
  g_array_append_val (op->params, param);
}

static void
read_params (GstCLOp *op, const gchar *declaration)
{
  g_autoptr (GPtrArray) tokens = gst_cl_tokens_new (declaration);
  guint i = 0;

  while (i < tokens->len && !g_str_equal (gst_cl_tokens_text (tokens, i), op->function))
    i++;
  if (i == tokens->len)
    g_error ("No function %s is declared", op->function);

  for (gchar mark = '('; mark != ')'; i++) {
    mark = gst_cl_tokens_text (tokens, i)[0];
    if (mark == ',' || mark == ')')
      add_param (op, gst_cl_tokens_text (tokens, i - 3), gst_cl_tokens_text (tokens, i - 2),
          gst_cl_tokens_text (tokens, i - 1));
  }
}

static void
op_clear (GstCLOp *op)
{
  for (guint i = 0; i < op->params->len; i++)
    g_free (gst_cl_op_param (op, i)->name);
  g_array_unref (op->params);
  g_free (op->function);
  g_free (op->library);
  if (op->user) {
    g_free (op->user->prototype);
    g_free (op->user->definition);
    g_free (op->user->flags);
    g_hash_table_unref (op->user->declared);
    g_hash_table_unref (op->user->used);
    g_free (op->user);
  }
}

static gpointer
new_cache (gpointer unused)
{
  return gst_cl_cache_new (MAX_OPS);
}

/* Takes over `user`, whose function is named after all its code. Without that, `function` first
 * appears in `library` where it is declared. */
GstCLOp *
gst_cl_op_new (
    GstCLOpTraits traits, const gchar *function, const gchar *library, GstCLUserCode *user)
{
  static GOnce ops = G_ONCE_INIT;
  GstCLOp *op = gst_cl_cached_new (sizeof *op, (GDestroyNotify) op_clear);
  g_autoptr (GString) key = g_string_new (user ? "" : library);

  op->traits = (GstCLOpTraits){ traits.kind,
    traits.flags | (traits.kind == GST_CL_OP_MOVE ? GST_CL_OP_ANY_SPACE | GST_CL_OP_AVERAGES : 0),
    traits.cost ? traits.cost : 4, MAX (traits.taps, 1), MAX (traits.n_inputs, 1) };
  op->function = g_strdup (function);
  op->library = g_strdup (library);
  op->user = user;
  op->params = g_array_new (FALSE, FALSE, sizeof (GstCLParam));
  read_params (op, user ? user->prototype : library);
  g_string_append (key, function);
  g_string_append_len (key, (const gchar *) &op->traits, sizeof op->traits);
  return gst_cl_cache_add (g_once (&ops, new_cache, NULL), key->str, key->len, op);
}

/* A file of kernels/. The text is static. */
const gchar *
gst_cl_builtin_read_file (const gchar *file)
{
  g_autofree gchar *path = g_strconcat ("/gst-cl/", file, NULL);
  /* Not through the generated getter, which gives NULL while another thread registers the data. */
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, 0, NULL);

  if (!bytes)
    g_error ("%s is not listed in kernels/kernels.gresource.xml", file);
  return g_bytes_get_data (bytes, NULL);
}

/* Appends it to a program, so that messages name the file. */
void
gst_cl_builtin_paste (GString *text, const gchar *file)
{
  g_string_append_printf (
      text, "#line 1 \"%s\"\n%s#line 1 \"generated\"\n", file, gst_cl_builtin_read_file (file));
}

const GstCLOp *
gst_cl_builtin_get_op (GstCLBuiltin *builtin)
{
  if (g_once_init_enter (&builtin->op))
    g_once_init_leave (&builtin->op,
        gst_cl_op_new (
            builtin->traits, builtin->function, gst_cl_builtin_read_file (builtin->file), NULL));
  return builtin->op;
}

const GstCLParam *
gst_cl_op_find_param (const GstCLOp *op, const gchar *name)
{
  for (guint i = 0; i < op->params->len; i++) {
    if (g_str_equal (gst_cl_op_param (op, i)->name, name))
      return gst_cl_op_param (op, i);
  }
  return NULL;
}

/* Whether each means the same beside the other as it does alone. */
gboolean
gst_cl_op_can_share_program (const GstCLOp *a, const GstCLOp *b)
{
  if (!a->user || !b->user || a == b)
    return TRUE;
  if (!g_str_equal (a->user->flags, b->user->flags))
    return FALSE;
  return g_str_equal (a->library, b->library) ||
      (!gst_cl_names_meet (a->user->declared, b->user->used) &&
          !gst_cl_names_meet (b->user->declared, a->user->used));
}
