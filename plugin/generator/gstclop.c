/* Operations: learns a function's parameters from its declaration. */
#include "gstclop.h"

#include "user/gstclsource.h"
#include "gstcltokens.h"

#include <string.h>

static void
add_param (GstCLOp *op, const gchar *qualifier, const gchar *type, const gchar *name)
{
  static const gchar *const names[GST_CL_PARAM_NUMBER] = { "GST_CL_INPUT", "c", "pos", "", "size",
    "index", "iteration", "time" };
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
    op->n_words += param.type.width;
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
  g_assert (i < tokens->len);

  for (gchar mark = '('; mark != ')'; i++) {
    mark = gst_cl_tokens_text (tokens, i)[0];
    if (mark == ',' || mark == ')')
      add_param (op, gst_cl_tokens_text (tokens, i - 3), gst_cl_tokens_text (tokens, i - 2),
          gst_cl_tokens_text (tokens, i - 1));
  }
}

guint64
gst_cl_digest_of_texts (const gchar *const *texts)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  guint64 words[4];
  gsize size = sizeof words;

  for (; *texts; texts++)
    g_checksum_update (sum, (const guchar *) *texts, (gssize) strlen (*texts) + 1);
  g_checksum_get_digest (sum, (guint8 *) words, &size);
  return words[0];
}

/* `function` first appears in `declaration` where it is declared. Takes over `user`, whose function
 * is named after its code. */
GstCLOp *
gst_cl_op_new (GstCLOpKind kind, GstCLOpFlags flags, guint n_sides, const gchar *function,
    const gchar *library, const gchar *declaration, GstCLUserCode *user)
{
  GstCLOp *op = g_atomic_rc_box_new0 (GstCLOp);

  op->kind = kind;
  op->flags = flags | (kind == GST_CL_OP_MOVE ? GST_CL_OP_ANY_SPACE : 0);
  op->n_sides = n_sides;
  op->function = g_strdup (function);
  op->library = g_strdup (library);
  op->user = user;
  op->params = g_array_new (FALSE, FALSE, sizeof (GstCLParam));
  op->digest = gst_cl_digest_add (
      gst_cl_digest_of_texts ((const gchar *[]){ function, NULL }), op->flags << 2 | kind);
  read_params (op, declaration);
  return op;
}

const GstCLOp *
gst_cl_builtin_get_op (GstCLBuiltin *builtin)
{
  if (g_once_init_enter (&builtin->op)) {
    const gchar *source = gst_cl_source_builtin (builtin->file);

    g_once_init_leave (&builtin->op,
        gst_cl_op_new (builtin->kind, builtin->flags, builtin->n_sides, builtin->function, source,
            source, NULL));
  }
  return builtin->op;
}

GstCLOp *
gst_cl_op_ref (const GstCLOp *op)
{
  return g_atomic_rc_box_acquire ((GstCLOp *) op);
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

void
gst_cl_op_unref (GstCLOp *op)
{
  g_atomic_rc_box_release_full (op, (GDestroyNotify) op_clear);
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

static gboolean
is_in (gpointer name, gpointer unused, gpointer names)
{
  return g_hash_table_contains (names, name);
}

/* Whether each means the same beside the other as it does alone. */
gboolean
gst_cl_op_can_share_program (const GstCLOp *a, const GstCLOp *b)
{
  if (!a->user || !b->user || a->digest == b->digest)
    return TRUE;
  if (!g_str_equal (a->user->flags, b->user->flags))
    return FALSE;
  return g_str_equal (a->library, b->library) ||
      (!g_hash_table_find (a->user->declared, is_in, b->user->used) &&
          !g_hash_table_find (b->user->declared, is_in, a->user->used));
}
