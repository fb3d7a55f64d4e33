/* Rewrites helper functions and their calls. Every line keeps its number. */
#include "gstclhelpers.h"

#include <string.h>

/* A variable is passed under another name, so that a function's own may have the same. */
#define PREFIX(variable) ((variable)->is_hidden ? "" : "gst_cl_its_")

static void
variable_clear (GstCLVariable *variable)
{
  g_free (variable->type);
  g_free (variable->name);
}

/* `offered` has the names of the variables and calls that a function may need. */
void
gst_cl_helpers_init (
    GstCLHelpers *helpers, const GPtrArray *tokens, const GArray *outline, GHashTable *offered)
{
  g_autoptr (GHashTable) needy = gst_cl_names_new ();

  *helpers = (GstCLHelpers){ tokens, outline, gst_cl_names_new (),
    g_array_new (FALSE, FALSE, sizeof (GstCLVariable)) };
  g_array_set_clear_func (helpers->variables, (GDestroyNotify) variable_clear);
  gst_cl_names_add_all (needy, offered);
  for (guint before = 0; before < g_hash_table_size (needy);) {
    before = g_hash_table_size (needy);
    for (guint i = 0; i < outline->len; i++) {
      const GstCLDefinition *definition = &g_array_index (outline, GstCLDefinition, i);

      if (!gst_cl_names_meet (definition->needs, needy))
        continue;
      g_hash_table_add (needy, g_strdup (definition->name));
      if (!definition->is_macro)
        g_hash_table_add (helpers->functions, g_strdup (definition->name));
    }
  }
}

void
gst_cl_helpers_clear (GstCLHelpers *helpers)
{
  g_clear_pointer (&helpers->functions, g_hash_table_unref);
  g_clear_pointer (&helpers->variables, g_array_unref);
}

/* Does nothing if no function needs any. */
void
gst_cl_helpers_share (
    GstCLHelpers *helpers, const gchar *type, const gchar *name, gboolean is_hidden)
{
  if (g_hash_table_size (helpers->functions) > 0)
    g_array_append_vals (
        helpers->variables, &(GstCLVariable){ g_strdup (type), g_strdup (name), is_hidden }, 1);
}

/* For the start of the statements: the variables under the names that calls pass on. */
void
gst_cl_helpers_write_copies (const GstCLHelpers *helpers, GString *text)
{
  for (guint i = 0; i < helpers->variables->len; i++) {
    const GstCLVariable *variable = &g_array_index (helpers->variables, GstCLVariable, i);

    if (!variable->is_hidden)
      g_string_append_printf (text, "  %s %s%s = %s;\n", variable->type, PREFIX (variable),
          variable->name, variable->name);
  }
}

static void
write_list (const GstCLHelpers *helpers, gboolean with_types, GString *text)
{
  g_string_append (text, with_types ? "GST_CL_INPUT" : "GST_CL_ARGS");
  for (guint i = 0; i < helpers->variables->len; i++) {
    const GstCLVariable *variable = &g_array_index (helpers->variables, GstCLVariable, i);

    g_string_append_printf (
        text, ", %s %s%s", with_types ? variable->type : "", PREFIX (variable), variable->name);
  }
}

/* The function's own body follows in a block of its own, so it may declare the same names. */
static void
open_body (const GstCLHelpers *helpers, const GstCLDefinition *function, GString *text)
{
  g_string_append (text, "{ ");
  for (guint i = 0; i < helpers->variables->len; i++) {
    const GstCLVariable *variable = &g_array_index (helpers->variables, GstCLVariable, i);

    if (!variable->is_hidden && !g_hash_table_contains (function->parameters, variable->name))
      g_string_append_printf (text, "%s %s = %s%s; ", variable->type, variable->name,
          PREFIX (variable), variable->name);
  }
}

/* The function that gets the variables, and whose body starts or ends with this token. */
static const GstCLDefinition *
find_function (const GstCLHelpers *helpers, guint token)
{
  for (guint i = 0; i < helpers->outline->len; i++) {
    const GstCLDefinition *found = &g_array_index (helpers->outline, GstCLDefinition, i);

    if (!found->is_macro && (found->body == token || found->end == token + 1))
      return g_hash_table_contains (helpers->functions, found->name) ? found : NULL;
  }
  return NULL;
}

/* For the helpers' own source and tokens, or the statements'. */
gchar *
gst_cl_helpers_rewrite (const GstCLHelpers *helpers, const gchar *source, const GPtrArray *tokens)
{
  GString *text = g_string_new (NULL);
  gboolean are_helpers = tokens == helpers->tokens;
  gint depth = 0;
  gsize done = 0;

  for (guint i = 0; g_hash_table_size (helpers->functions) > 0 && i < tokens->len; i++) {
    const GstCLToken *token = tokens->pdata[i];
    gchar first = token->text[0];
    gint change = token->in_directive ? 0 : (first == '{') - (first == '}');
    const GstCLDefinition *function = are_helpers && change ? find_function (helpers, i) : NULL;

    g_string_append_len (text, source + done, (gssize) (token->start - done));
    if (function && change > 0)
      open_body (helpers, function, text);
    g_string_append (text, token->text);
    if (function && change < 0)
      g_string_append (text, " }");
    done = token->end;
    depth += change;
    if (first != '(' ||
        !g_hash_table_contains (helpers->functions, gst_cl_tokens_text (tokens, i - 1)))
      continue;

    gboolean says_void = g_str_equal (gst_cl_tokens_text (tokens, i + 1), "void") &&
        *gst_cl_tokens_text (tokens, i + 2) == ')';
    write_list (helpers, are_helpers && depth == 0 && !token->in_directive, text);
    if (says_void)
      done = ((const GstCLToken *) tokens->pdata[++i])->end;
    else if (*gst_cl_tokens_text (tokens, i + 1) != ')')
      g_string_append (text, ", ");
  }
  return g_string_free (g_string_append (text, source + done), FALSE);
}
