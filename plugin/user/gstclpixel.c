/* Makes an operation of a user's `pixel` statements, by wrapping them in a function. Uniforms are
 * that function's parameters, which is what keeps their names apart in a fused pass. */
#include "gstclpixel.h"

#include "gstclhelpers.h"
#include "gstclneeds.h"

#include <string.h>

#define BESIDE(axis, distance) \
  "gst_cl_keep_color (gst_cl_pos." axis " + (int) (" distance "), gst_cl_size." axis \
  ", gst_cl_mosaic)"
#define PIXEL_AT(dx, dy) BESIDE ("x", dx) ", " BESIDE ("y", dy)
#define UNSCALED "(n) + GST_CL_FIRST_UNSCALED"
/* Unlike the variables below, it gives way to anything of the user's that has its name. */
#define BAYER_COLOR "bayer_color"

static const gchar *const variables[] = { "c", "pos", "size", "uv", "index", "time", "iteration",
  "next_state", NULL };

static const gchar *const macros[GST_CL_N_CALLS] = {
  [GST_CL_CALL_AT] = "(dx, dy) GST_CL_FETCH (" PIXEL_AT ("dx", "dy") ")",
  [GST_CL_CALL_SAMPLE] = "(...) gst_cl_sample_at (GST_CL_ARGS, (float2) (__VA_ARGS__), gst_cl_pos, "
                         "gst_cl_size, gst_cl_mosaic)",
  [GST_CL_CALL_PREVIOUS] = "(dx, dy) GST_CL_FETCH_OF (1, " PIXEL_AT ("dx", "dy") ")",
  [GST_CL_CALL_STATE] =
      "(dx, dy) gst_cl_state_at (gst_cl_state, " PIXEL_AT ("dx", "dy") ", gst_cl_size)",
  [GST_CL_CALL_INPUT] = "(n) ((n) == 0 ? gst_cl_c : GST_CL_PIXEL_OF ((int) (n) + "
                        "GST_CL_HAS_PREVIOUS, gst_cl_pos.x, gst_cl_pos.y))",
  [GST_CL_CALL_LOOKUP] = "(table, x) gst_cl_lookup (table, table##_length, x)",
  [GST_CL_CALL_INPUT_SIZE] = "(n) GST_CL_SIZE_OF (" UNSCALED ")",
  [GST_CL_CALL_INPUT_AT] =
      "(n, ...) gst_cl_input_at (GST_CL_ARGS, " UNSCALED ", (int2) (__VA_ARGS__))",
  [GST_CL_CALL_INPUT_SAMPLE] =
      "(n, ...) gst_cl_input_sample (GST_CL_ARGS, " UNSCALED ", (float2) (__VA_ARGS__))",
};

/* The function that is being written. */
typedef struct {
  const GstCLNeeds *needs;
  GstCLHelpers *helpers;
  /* `args` passes the parameters on. */
  GString *params, *args, *locals;
  gboolean has_bayer_color;
} Function;

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (a, b);
}

/* In a fixed order, so that equal code makes equal text. */
static GList *
sorted_names (GHashTable *names)
{
  return g_list_sort (g_hash_table_get_keys (names), compare_names);
}

static void
share (Function *function, const gchar *type, const gchar *name)
{
  gboolean is_hidden = g_str_has_prefix (name, "gst_cl_");

  if (!g_hash_table_contains (function->needs->declared, name))
    gst_cl_helpers_share (function->helpers, type, name, is_hidden);
}

static void
add_param (Function *function, const gchar *type, const gchar *name)
{
  g_string_append_printf (function->params, ", %s %s", type, name);
  g_string_append_printf (function->args, ", %s", name);
  share (function, type, name);
}

static void
add_local (Function *function, const gchar *type, const gchar *name, const gchar *value)
{
  g_string_append_printf (function->locals, "  %s %s = %s;\n", type, name, value);
  share (function, type, name);
}

static gboolean
add_uniform (Function *function, const gchar *name, const GValue *value, GError **error)
{
  static const gchar *const types[] = { NULL, "float", "float2", "float3", "float4" };
  g_autofree gchar *length = g_strconcat (name, "_length", NULL);
  guint count = gst_cl_value_count (value);

  if (g_strv_contains (variables, name))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "A uniform cannot be called \"%s\": pixel code has a variable of that name", name);

  if (g_hash_table_contains (function->needs->indexed, name)) {
    add_param (function, "global const float *", name);
    add_param (function, "int", length);
  } else if (count >= 1 && count <= 4) {
    add_param (function, types[count], name);
  } else {
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "The uniform \"%s\" has %u numbers, and pixel code takes one to four. Read more with "
        "lookup(%s, x) or %s[i]",
        name, count, name, name);
  }
  return TRUE;
}

/* Only a name that the code has as a token gets in, so a uniform's name never becomes code. */
static gboolean
add_variables (Function *function, const GstStructure *uniforms, GError **error)
{
  static const gchar *const counters[][2] = { { "uint", "index" }, { "uint", "iteration" },
    { "float", "time" } };
  const GstCLNeeds *needs = function->needs;
  g_autoptr (GList) names = sorted_names (needs->reached);

  add_param (function, "int2", "pos");
  add_local (function, "const int2", "gst_cl_pos", "pos");
  add_param (function, "const int", "gst_cl_mosaic");
  if (function->has_bayer_color)
    add_local (function, "int", BAYER_COLOR, "gst_cl_bayer_color (pos, gst_cl_mosaic)");
  if (needs->has_size) {
    add_param (function, "int2", "size");
    add_local (function, "const int2", "gst_cl_size", "size");
  }
  if (gst_cl_needs_reach (needs, "uv"))
    add_local (function, "float2", "uv", "(convert_float2 (pos) + 0.5f) / convert_float2 (size)");
  for (guint i = 0; i < G_N_ELEMENTS (counters); i++) {
    if (gst_cl_needs_reach (needs, counters[i][1]))
      add_param (function, counters[i][0], counters[i][1]);
  }
  if (needs->calls[GST_CL_CALL_INPUT])
    add_local (function, "const float4", "gst_cl_c", "c");
  if (needs->has_state) {
    add_param (function, "global const float *", "gst_cl_state");
    g_string_append (function->params, ", global float *gst_cl_next_state");
    g_string_append (function->args, ", gst_cl_next_state");
    g_string_append (function->locals,
        "  float4 next_state = gst_cl_state_at (gst_cl_state, pos.x, pos.y, size);\n");
  }

  for (GList *name = names; uniforms && name; name = name->next) {
    const GValue *value = gst_structure_get_value (uniforms, name->data);

    if (value && !add_uniform (function, name->data, value, error))
      return FALSE;
  }
  gst_cl_helpers_write_copies (function->helpers, function->locals);
  return TRUE;
}

static gboolean
needs_bayer_color (const GstCLNeeds *needs, const gchar *flags, const GstStructure *uniforms)
{
  return gst_cl_needs_reach (needs, BAYER_COLOR) &&
      !g_hash_table_contains (needs->declared, BAYER_COLOR) &&
      !(uniforms && gst_structure_has_field (uniforms, BAYER_COLOR)) &&
      !g_regex_match_simple ("-D\\s*" BAYER_COLOR "\\b", flags, 0, 0);
}

/* The names that make a helper function need the variables. */
static GHashTable *
list_offered (const GstCLNeeds *needs, const GstStructure *uniforms)
{
  g_autoptr (GList) names = g_hash_table_get_keys (needs->reached);
  GHashTable *offered = gst_cl_names_new ();

  for (GList *link = names; link; link = link->next) {
    const gchar *name = link->data;
    g_autofree gchar *table = g_str_has_suffix (name, "_length")
        ? g_strndup (name, strlen (name) - strlen ("_length"))
        : g_strdup (name);
    gboolean is_variable = g_strv_contains (variables, name) && !g_str_equal (name, "c") &&
        !g_str_equal (name, "next_state");

    if (!g_hash_table_contains (needs->declared, name) &&
        (is_variable ||
            (uniforms &&
                (gst_structure_has_field (uniforms, name) ||
                    gst_structure_has_field (uniforms, table)))))
      g_hash_table_add (offered, g_strdup (name));
  }
  for (guint i = 0; i < GST_CL_N_CALLS; i++) {
    if (needs->calls[i])
      g_hash_table_add (offered, g_strdup (gst_cl_call_names[i]));
  }
  return offered;
}

/* Defines the calls that are made for the length of `code`, and undefines `its_macros` after it. */
static gchar *
with_calls (const GstCLNeeds *needs, const gchar *code, GHashTable *its_macros)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text,
      "#line 1 \"uniforms\"\n#define GST_CL_HAS_PREVIOUS %d\n#define GST_CL_FIRST_UNSCALED %u\n",
      needs->calls[GST_CL_CALL_PREVIOUS], 1 + needs->n_others);
  for (guint i = 0; i < GST_CL_N_CALLS; i++) {
    if (needs->calls[i] && g_hash_table_add (its_macros, g_strdup (gst_cl_call_names[i])))
      g_string_append_printf (text, "#define %s%s\n", gst_cl_call_names[i], macros[i]);
  }
  g_string_append_printf (
      text, "%s#undef GST_CL_HAS_PREVIOUS\n#undef GST_CL_FIRST_UNSCALED\n", code);

  g_autoptr (GList) names = sorted_names (its_macros);
  for (GList *name = names; name; name = name->next)
    g_string_append_printf (text, "#undef %s\n", (const gchar *) name->data);
  return g_string_free (text, FALSE);
}

static gchar *
write_body (const Function *function, const gchar *statements)
{
  const GPtrArray *tokens = function->needs->statements;
  const GstCLToken *last = tokens->pdata[tokens->len - 1];
  /* What follows the last token of code may be a // comment. */
  g_autofree gchar *trimmed = g_strndup (statements, last->end);
  g_autofree gchar *code = gst_cl_helpers_rewrite (function->helpers, trimmed, tokens);

  /* The semicolon follows the statements' last line, so that an error there has that number. */
  return g_strdup_printf ("{\n%s  {%s%s ;\n  }\n%s  return c;\n}\n", function->locals->str, code,
      last->in_directive ? "\n" : "",
      function->needs->has_state
          ? "  ((global float4 *) gst_cl_next_state)"
            "[(size_t) gst_cl_pos.y * gst_cl_size.x + gst_cl_pos.x] = next_state;\n"
          : "");
}

static gchar *
write_library (const Function *function, const gchar *source)
{
  if (g_hash_table_size (function->helpers->functions) == 0)
    return g_strdup (source);

  g_autoptr (GHashTable) none = gst_cl_names_new ();
  g_autofree gchar *code =
      gst_cl_helpers_rewrite (function->helpers, source, function->needs->helpers);
  return with_calls (function->needs, code, none);
}

static gchar *
name_function (const gchar *const *texts)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);

  for (; *texts; texts++)
    g_checksum_update (sum, (const guchar *) *texts, (gssize) strlen (*texts) + 1);
  return g_strdup_printf ("gst_cl_pixel_%.32s", g_checksum_get_string (sum));
}

static GstCLUserCode *
describe (const GstCLNeeds *needs, const gchar *flags)
{
  GstCLUserCode *user = g_new0 (GstCLUserCode, 1);

  user->flags = g_strdup (flags);
  user->declared = g_hash_table_ref (needs->declared);
  user->used = gst_cl_names_new ();
  user->has_previous = needs->calls[GST_CL_CALL_PREVIOUS];
  user->has_state = needs->has_state;
  user->sets_alpha = needs->sets_alpha;
  user->reads_elsewhere = needs->calls[GST_CL_CALL_SAMPLE] || needs->calls[GST_CL_CALL_INPUT_AT] ||
      needs->calls[GST_CL_CALL_INPUT_SAMPLE] || user->has_previous || user->has_state;
  user->neighbours = gst_cl_needs_guess_neighbours (needs);
  user->n_inputs = needs->n_inputs;
  user->n_unscaled = needs->n_unscaled;
  gst_cl_tokens_add_used (needs->helpers, FALSE, user->used);
  gst_cl_tokens_add_used (needs->statements, FALSE, user->used);
  return user;
}

/* `statements` and `source` are as gstclsource.h gives them. */
GstCLOp *
gst_cl_pixel_op_new (const gchar *statements, const gchar *source, const gchar *flags,
    const GstStructure *uniforms, GError **error)
{
  g_auto (GstCLNeeds) needs = { 0 };

  if (!gst_cl_needs_read (&needs, statements, source, error))
    return NULL;

  g_autoptr (GHashTable) offered = list_offered (&needs, uniforms);
  g_autoptr (GString) params = g_string_new ("GST_CL_INPUT, float4 c"),
                      args = g_string_new ("GST_CL_ARGS, c"), locals = g_string_new (NULL);
  g_auto (GstCLHelpers) helpers = { 0 };
  Function function = { &needs, &helpers, params, args, locals,
    needs_bayer_color (&needs, flags, uniforms) };

  if (function.has_bayer_color)
    g_hash_table_add (offered, g_strdup (BAYER_COLOR));
  gst_cl_helpers_init (&helpers, needs.helpers, needs.outline, offered);
  if (!add_variables (&function, uniforms, error))
    return NULL;

  g_autofree gchar *body = write_body (&function, statements);
  g_autofree gchar *library = write_library (&function, source);
  g_autofree gchar *name =
      name_function ((const gchar *[]){ params->str, body, library, flags, NULL });
  g_autoptr (GHashTable) its_macros = gst_cl_names_new ();
  GstCLUserCode *user = describe (&needs, flags);

  user->prototype = g_strdup_printf ("GST_CL_INLINE float4 %s (%s)", name, params->str);
  gst_cl_tokens_add_macros (needs.statements, its_macros);

  /* The statements have a function to themselves, because they may return. It comes last, so that a
   * missing brace causes no errors in code that the user cannot see. */
  g_autofree gchar *own =
      g_strdup_printf ("GST_CL_INLINE float4 %s_statements (%s)", name, params->str);
  g_autofree gchar *definition = g_strdup_printf (
      "%s; %s { return gst_cl_keep_own (%s_statements (%s), pos, gst_cl_mosaic); } %s\n%s", own,
      user->prototype, name, args->str, own, body);
  user->definition = with_calls (&needs, definition, its_macros);
  return gst_cl_op_new (gst_cl_needs_get_traits (&needs), name, library, user);
}
