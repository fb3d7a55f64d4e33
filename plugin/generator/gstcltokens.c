/* Splits OpenCL C into tokens, and finds the names that it uses and declares. */
#include "gstcltokens.h"

#include <string.h>

#define MAX_TYPEDEF_DEPTH 16

static gboolean
starts_name (gchar c)
{
  return g_ascii_isalpha (c) || c == '_';
}

/* Returns what follows the blank, comment or line continuation at p; p itself if there is none. */
static const gchar *
skip_blank (const gchar *p)
{
  if (g_str_has_prefix (p, "//"))
    return p + strcspn (p, "\n");
  if (g_str_has_prefix (p, "/*")) {
    const gchar *end = strstr (p + 2, "*/");

    return end ? end + 2 : p + strlen (p);
  }
  if (g_str_has_prefix (p, "\\\n") || g_str_has_prefix (p, "\\\r\n"))
    return strchr (p, '\n') + 1;
  return g_ascii_isspace (*p) ? p + 1 : p;
}

static const gchar *
skip_token (const gchar *p)
{
  gchar first = *p++;

  if (first == '"' || first == '\'') {
    while (*p && *p != first && *p != '\n')
      p += *p == '\\' && p[1] ? 2 : 1;
    return p + (*p == first);
  }
  if (starts_name (first) || g_ascii_isdigit (first)) {
    while (starts_name (*p) || g_ascii_isdigit (*p) || (*p == '.' && g_ascii_isdigit (first)))
      p++;
  }
  return p;
}

/* Names, numbers and strings are one token each, and so is every other character. */
GPtrArray *
gst_cl_tokens_new (const gchar *source)
{
  GPtrArray *tokens = g_ptr_array_new_with_free_func (g_free);
  gboolean in_directive = FALSE;
  guint line = 1;

  for (const gchar *p = source, *end; *p; p = end) {
    end = skip_blank (p);
    if (end > p) {
      in_directive = in_directive && *p != '\n';
    } else {
      end = skip_token (p);

      GstCLToken *token = g_malloc0 (sizeof (GstCLToken) + (end - p) + 1);
      token->start = p - source;
      token->end = end - source;
      token->line = line;
      token->starts_directive = !in_directive && *p == '#';
      token->in_directive = in_directive = in_directive || *p == '#';
      memcpy (token->text, p, end - p);
      g_ptr_array_add (tokens, token);
    }
    for (; p < end; p++)
      line += *p == '\n';
  }
  return tokens;
}

gboolean
gst_cl_token_is_name (const GstCLToken *token)
{
  return starts_name (token->text[0]);
}

/* "" outside the source, so that callers can look to either side. */
const gchar *
gst_cl_tokens_text (const GPtrArray *tokens, guint index)
{
  return index < tokens->len ? ((const GstCLToken *) tokens->pdata[index])->text : "";
}

static gboolean
is (const GPtrArray *tokens, guint index, const gchar *text)
{
  return g_str_equal (gst_cl_tokens_text (tokens, index), text);
}

gboolean
gst_cl_tokens_directive_at (const GPtrArray *tokens, guint index, const gchar *name)
{
  return is (tokens, index, "#") && is (tokens, index + 1, name);
}

GHashTable *
gst_cl_names_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
add_name (gpointer name, gpointer unused, gpointer names)
{
  g_hash_table_add (names, g_strdup (name));
}

void
gst_cl_names_add_all (GHashTable *names, GHashTable *more)
{
  g_hash_table_foreach (more, add_name, names);
}

static gboolean
is_in (gpointer name, gpointer unused, gpointer names)
{
  return g_hash_table_contains (names, name);
}

/* Whether they have a name in common. */
gboolean
gst_cl_names_meet (GHashTable *a, GHashTable *b)
{
  return g_hash_table_find (a, is_in, b) != NULL;
}

/* Every name but those of members. */
void
gst_cl_tokens_add_used (const GPtrArray *tokens, gboolean directives_only, GHashTable *names)
{
  for (guint i = 0; i < tokens->len; i++) {
    const GstCLToken *token = tokens->pdata[i];

    if (starts_name (token->text[0]) && !is (tokens, i - 1, ".") &&
        (token->in_directive || !directives_only))
      g_hash_table_add (names, g_strdup (token->text));
  }
}

void
gst_cl_tokens_add_macros (const GPtrArray *tokens, GHashTable *names)
{
  for (guint i = 0; i < tokens->len; i++) {
    if (gst_cl_tokens_directive_at (tokens, i, "define"))
      g_hash_table_add (names, g_strdup (gst_cl_tokens_text (tokens, i + 2)));
  }
}

/* The macros, functions, variables, types and enumerators at file scope. It errs towards too many.
 */
void
gst_cl_tokens_add_declared (const GPtrArray *tokens, GHashTable *names)
{
  gboolean in_enum = FALSE;
  gint depth = 0;

  gst_cl_tokens_add_macros (tokens, names);
  for (guint i = 0; i < tokens->len; i++) {
    const GstCLToken *token = tokens->pdata[i];
    gchar first = token->text[0], next = gst_cl_tokens_text (tokens, i + 1)[0];

    if (token->in_directive)
      continue;
    depth += (strchr ("({[", first) != NULL) - (strchr (")}]", first) != NULL);
    if (depth == 0)
      in_enum = is (tokens, i, "enum") || (in_enum && starts_name (first));
    if (starts_name (first) && depth == (in_enum && next != '{') && next &&
        strchr ("([{}=,;", next) && !is (tokens, i, "__attribute__") && !is (tokens, i, "struct") &&
        !is (tokens, i, "enum"))
      g_hash_table_add (names, g_strdup (token->text));
  }
}

/* What `typedef ... name;` stands for, if that is only words. */
static gchar *
find_typedef (const GPtrArray *tokens, const gchar *name)
{
  for (guint i = 0; i < tokens->len; i++) {
    if (!is (tokens, i, "typedef"))
      continue;

    g_autoptr (GString) type = g_string_new (NULL);
    for (i++; starts_name (gst_cl_tokens_text (tokens, i + 1)[0]); i++) {
      if (!is (tokens, i, "const"))
        g_string_append_printf (type, "%s%s", type->len ? " " : "", gst_cl_tokens_text (tokens, i));
    }
    if (is (tokens, i, name) && is (tokens, i + 1, ";"))
      return g_strdup (type->str);
  }
  return NULL;
}

/* Drivers report an argument's type under its typedef's name. */
gchar *
gst_cl_tokens_resolve_type (const GPtrArray *tokens, const gchar *type)
{
  gchar *resolved = g_strdup (type), *next;

  for (guint i = 0; i < MAX_TYPEDEF_DEPTH && (next = find_typedef (tokens, resolved)); i++) {
    g_free (resolved);
    resolved = next;
  }
  return resolved;
}
