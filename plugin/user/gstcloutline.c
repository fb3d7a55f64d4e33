/* Finds the functions and macros among tokens. */
#include "gstcloutline.h"

#include <string.h>

static const GstCLToken *
token_at (const GPtrArray *tokens, guint index)
{
  return tokens->pdata[index];
}

/* Whether the name follows a type, as in `float gain`. */
static gboolean
is_being_declared (const GPtrArray *tokens, guint index)
{
  static const gchar *const keywords[] = { "return", "else", "do", "case", "sizeof", NULL };
  const GstCLToken *before = token_at (tokens, index - 1);

  return !before->in_directive && gst_cl_token_is_name (before) &&
      !g_strv_contains (keywords, before->text) && *gst_cl_tokens_text (tokens, index + 1) != '(';
}

static void
add_definition (GArray *outline, const GPtrArray *tokens, GstCLDefinition definition)
{
  g_autoptr (GHashTable) own = gst_cl_names_new ();

  definition.name = token_at (tokens, definition.start)->text;
  definition.parameters = gst_cl_names_new ();
  definition.needs = gst_cl_names_new ();
  for (guint i = definition.start + 1; i < definition.end; i++) {
    const GstCLToken *token = token_at (tokens, i);

    if (!gst_cl_token_is_name (token) || *token_at (tokens, i - 1)->text == '.')
      continue;
    if (i < definition.body)
      g_hash_table_add (definition.parameters, g_strdup (token->text));
    if (i < definition.body || is_being_declared (tokens, i))
      g_hash_table_add (own, g_strdup (token->text));
    else if (!g_hash_table_contains (own, token->text))
      g_hash_table_add (definition.needs, g_strdup (token->text));
  }
  g_array_append_val (outline, definition);
}

/* `start` is at the macro's name. */
static void
add_macro (GArray *outline, const GPtrArray *tokens, guint start)
{
  GstCLDefinition macro = { .is_macro = TRUE, start, start + 1, start + 1 };

  while (macro.end < tokens->len && token_at (tokens, macro.end)->in_directive &&
      !token_at (tokens, macro.end)->starts_directive)
    macro.end++;
  if (macro.body < macro.end && *token_at (tokens, macro.body)->text == '(' &&
      token_at (tokens, macro.body)->start == token_at (tokens, start)->end) {
    while (macro.body < macro.end && *token_at (tokens, macro.body++)->text != ')')
      continue;
  }
  add_definition (outline, tokens, macro);
}

static void
definition_clear (GstCLDefinition *definition)
{
  g_hash_table_unref (definition->parameters);
  g_hash_table_unref (definition->needs);
}

GArray *
gst_cl_outline_new (const GPtrArray *tokens)
{
  GArray *outline = g_array_new (FALSE, FALSE, sizeof (GstCLDefinition));
  /* Its start is 0 until a name and a bracket are seen. No function begins with its name. */
  GstCLDefinition function = { 0 };
  gint depth = 0;

  g_array_set_clear_func (outline, (GDestroyNotify) definition_clear);
  for (guint i = 0; i < tokens->len; i++) {
    const GstCLToken *token = token_at (tokens, i);
    gchar first = token->text[0];

    if (gst_cl_tokens_directive_at (tokens, i, "define") && i + 2 < tokens->len)
      add_macro (outline, tokens, i + 2);
    if (token->in_directive)
      continue;
    if (depth == 0 && gst_cl_token_is_name (token) && *gst_cl_tokens_text (tokens, i + 1) == '(' &&
        !g_str_equal (token->text, "__attribute__"))
      function.start = i;
    if (depth == 0 && first == '{')
      function.body = i;
    depth += (strchr ("({", first) != NULL) - (strchr (")}", first) != NULL);
    function.end = i + 1;
    if (depth == 0 && first == '}' && function.start > 0 && function.body > function.start)
      add_definition (outline, tokens, function);
    if (depth == 0 && strchr ("};=", first))
      function = (GstCLDefinition){ 0 };
  }
  return outline;
}

/* All that a function needs, itself or through the functions and macros that it uses. */
GHashTable *
gst_cl_outline_reach (const GArray *outline, const gchar *name)
{
  GHashTable *reached = gst_cl_names_new ();
  g_autofree gboolean *is_done = g_new0 (gboolean, outline->len);

  g_hash_table_add (reached, g_strdup (name));
  for (guint before = 0; before < g_hash_table_size (reached);) {
    before = g_hash_table_size (reached);
    /* From the last, because code mostly uses what stands before it. */
    for (guint i = outline->len; i-- > 0;) {
      const GstCLDefinition *definition = &g_array_index (outline, GstCLDefinition, i);

      if (!is_done[i] && g_hash_table_contains (reached, definition->name)) {
        gst_cl_names_add_all (reached, definition->needs);
        is_done[i] = TRUE;
      }
    }
  }
  return reached;
}
