/* Makes an operation of a user's `pixel` statements, by wrapping them in a function. Uniforms are
 * that function's parameters, which is what keeps their names apart in a fused pass. */
#include "gstclpixel.h"

#include "generator/gstcltokens.h"

#include <string.h>

/* As GstCLOpTraits.cost: a function such as pow(), a loop, and the taps of a loop. */
#define CALL_COST 40
#define LOOP_COST 200
#define LOOP_TAPS 9

#define PIXEL_AT(dx, dy) "gst_cl_pos.x + (int) (" dx "), gst_cl_pos.y + (int) (" dy ")"

static const gchar *const variables[] = { "c", "pos", "size", "uv", "index", "time", "iteration",
  "next_state", NULL };

typedef enum {
  CALL_AT,
  CALL_SAMPLE,
  CALL_PREVIOUS,
  CALL_STATE,
  CALL_INPUT,
  CALL_LOOKUP,
  N_CALLS,
} Builtin;

/* The calls that the statements may make, unless the helpers declare the name themselves. After its
 * first input, the operation gets the previous output if that is read, and then the other pads. */
static const struct {
  const gchar *name;
  const gchar *macro;
} calls[N_CALLS] = {
  { "at", "(dx, dy) GST_CL_FETCH (" PIXEL_AT ("dx", "dy") ")" },
  { "sample", "(...) gst_cl_sample_at (GST_CL_ARGS, (float2) (__VA_ARGS__))" },
  { "previous", "(dx, dy) GST_CL_FETCH_OF (1, " PIXEL_AT ("dx", "dy") ")" },
  { "state", "(dx, dy) gst_cl_state_at (gst_cl_state, " PIXEL_AT ("dx", "dy") ", gst_cl_size)" },
  { "input",
      "(n) ((n) == 0 ? gst_cl_c : "
      "GST_CL_PIXEL_OF ((int) (n) + gst_cl_has_previous, gst_cl_pos.x, gst_cl_pos.y))" },
  { "lookup", "(table, x) gst_cl_lookup (table, table##_length, x)" },
};

/* What the statements, and the helpers' macros, ask for. */
typedef struct {
  GHashTable *reached;
  /* The names that are used as tables. */
  GHashTable *indexed;
  gboolean calls[N_CALLS];
  gboolean has_state, has_size;
  guint n_inputs, n_others;
} Needs;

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

static gboolean
reaches (const Needs *needs, const gchar *name)
{
  return g_hash_table_contains (needs->reached, name);
}

/* Notes tables, and which inputs are read. A computed number may be any input's. */
static void
read_operands (Needs *needs, const GPtrArray *tokens, gboolean directives_only)
{
  for (guint i = 0; i < tokens->len; i++) {
    const GstCLToken *token = tokens->pdata[i];
    const gchar *next = gst_cl_tokens_text (tokens, i + 1);
    const gchar *operand = gst_cl_tokens_text (tokens, i + 2);
    guint64 number;

    if (directives_only && !token->in_directive)
      continue;
    if (*next == '[')
      g_hash_table_add (needs->indexed, g_strdup (token->text));
    if (*next == '(' && needs->calls[CALL_LOOKUP] && g_str_equal (token->text, "lookup"))
      g_hash_table_add (needs->indexed, g_strdup (operand));
    if (*next != '(' || !needs->calls[CALL_INPUT] || !g_str_equal (token->text, "input"))
      continue;
    if (*gst_cl_tokens_text (tokens, i + 3) == ')' &&
        g_ascii_string_to_unsigned (operand, 10, 0, G_MAXINT, &number, NULL))
      needs->n_inputs = MAX (needs->n_inputs, number + 1);
    else
      needs->n_others = GST_CL_MAX_PIXEL_INPUTS - 1;
  }
}

static void
read_needs (
    Needs *needs, const GPtrArray *statements, const GPtrArray *helpers, GHashTable *declared)
{
  g_autoptr (GHashTable) called = gst_cl_names_new ();

  gst_cl_tokens_add_used (statements, FALSE, needs->reached);
  gst_cl_tokens_add_used (helpers, TRUE, needs->reached);
  gst_cl_tokens_add_called (statements, FALSE, called);
  gst_cl_tokens_add_called (helpers, TRUE, called);
  for (guint i = 0; i < N_CALLS; i++)
    needs->calls[i] = g_hash_table_contains (called, calls[i].name) &&
        !g_hash_table_contains (declared, calls[i].name);
  read_operands (needs, statements, FALSE);
  read_operands (needs, helpers, TRUE);

  needs->n_others = MAX (needs->n_others + 1, needs->n_inputs) - 1 + needs->calls[CALL_PREVIOUS];
  needs->has_state = needs->calls[CALL_STATE] ||
      (reaches (needs, "next_state") && !g_hash_table_contains (declared, "next_state"));
  needs->has_size = reaches (needs, "size") || reaches (needs, "uv") || needs->has_state;
}

static gboolean
add_uniform (
    GString *params, const Needs *needs, const gchar *name, const GValue *value, GError **error)
{
  guint count = gst_cl_value_count (value);

  if (g_strv_contains (variables, name))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "A uniform cannot be called \"%s\": pixel code has a variable of that name", name);

  if (g_hash_table_contains (needs->indexed, name))
    g_string_append_printf (params, ", global const float *%s, int %s_length", name, name);
  else if (count == 1)
    g_string_append_printf (params, ", float %s", name);
  else if (count >= 2 && count <= 4)
    g_string_append_printf (params, ", float%u %s", count, name);
  else
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "The uniform \"%s\" has %u numbers, and pixel code takes one to four. Read more with "
        "lookup(%s, x) or %s[i]",
        name, count, name, name);
  return TRUE;
}

/* Only a name that the code has as a token gets in, so a uniform's name never becomes code. */
static gchar *
list_params (const Needs *needs, const GstStructure *uniforms, GError **error)
{
  g_autoptr (GString) params = g_string_new ("GST_CL_INPUT, float4 c, int2 pos");
  g_autoptr (GList) names = sorted_names (needs->reached);

  if (needs->has_size)
    g_string_append (params, ", int2 size");
  if (reaches (needs, "index"))
    g_string_append (params, ", uint index");
  if (reaches (needs, "iteration"))
    g_string_append (params, ", uint iteration");
  if (reaches (needs, "time"))
    g_string_append (params, ", float time");
  if (needs->has_state)
    g_string_append (params, ", global const float *gst_cl_state, global float *gst_cl_next_state");

  for (GList *name = names; uniforms && name; name = name->next) {
    const GValue *value = gst_structure_get_value (uniforms, name->data);

    if (value && !add_uniform (params, needs, name->data, value, error))
      return NULL;
  }
  return g_strdup (params->str);
}

/* Defines the calls that are made, and adds them to `macros`. */
static gchar *
define_calls (const Needs *needs, GHashTable *macros)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < N_CALLS; i++) {
    if (needs->calls[i]) {
      g_string_append_printf (text, "#define %s%s\n", calls[i].name, calls[i].macro);
      g_hash_table_add (macros, g_strdup (calls[i].name));
    }
  }
  return g_string_free (text, FALSE);
}

static gchar *
write_body (const gchar *statements, const Needs *needs, GHashTable *macros)
{
  g_autoptr (GList) names = sorted_names (macros);
  GString *body = g_string_new ("{\n  const int2 gst_cl_pos = pos;\n");

  if (needs->has_size)
    g_string_append (body, "  const int2 gst_cl_size = size;\n");
  if (reaches (needs, "uv"))
    g_string_append (
        body, "  float2 uv = (convert_float2 (pos) + 0.5f) / convert_float2 (size);\n");
  if (needs->calls[CALL_INPUT])
    g_string_append_printf (body,
        "  const float4 gst_cl_c = c;\n  const int gst_cl_has_previous = %d;\n",
        needs->calls[CALL_PREVIOUS]);
  if (needs->has_state)
    g_string_append (
        body, "  float4 next_state = gst_cl_state_at (gst_cl_state, pos.x, pos.y, size);\n");
  /* The semicolon follows the statements' last line, so that an error there has that number. */
  g_string_append_printf (body, "  {%.*s ;\n  }\n", (gint) strlen (statements) - 1, statements);
  if (needs->has_state)
    g_string_append (body,
        "  ((global float4 *) gst_cl_next_state)"
        "[(size_t) gst_cl_pos.y * gst_cl_size.x + gst_cl_pos.x] = next_state;\n");
  g_string_append (body, "  return c;\n}\n");
  for (GList *name = names; name; name = name->next)
    g_string_append_printf (body, "#undef %s\n", (const gchar *) name->data);
  return g_string_free (body, FALSE);
}

/* Cuts what follows the last token of code, which may be a // comment. */
static gchar *
trim_statements (const gchar *statements, const GPtrArray *tokens)
{
  const GstCLToken *last = tokens->pdata[tokens->len - 1];

  return g_strdup_printf ("%.*s\n%s", (gint) last->end, statements, last->in_directive ? "\n" : "");
}

/* A guess, from the operators and calls that are written out. A loop may do far more. */
static guint
estimate_cost (const GPtrArray *tokens)
{
  static const gchar *const cheap[] = { "if", "return", "float", "int", "abs", "fabs", "min", "max",
    "fmin", "fmax", "clamp", "mix", "mad", "step", "select", "dot", "at", "sample", "input", NULL };
  guint cost = 0;

  for (guint i = 0; i < tokens->len; i++) {
    const GstCLToken *token = tokens->pdata[i];
    const gchar *text = token->text;

    if (g_str_equal (text, "for") || g_str_equal (text, "while") || g_str_equal (text, "goto"))
      cost += LOOP_COST;
    else if (g_ascii_isalpha (*text) && *gst_cl_tokens_text (tokens, i + 1) == '(')
      cost += g_strv_contains (cheap, text) ? 2 : CALL_COST;
    else if (strchr ("+-*/?[", *text))
      cost += strchr ("/[", *text) ? 4 : 1;
  }
  return MIN (cost, G_MAXUINT16);
}

static guint
count_taps (const GPtrArray *tokens)
{
  guint taps = 0;

  for (guint i = 0; i < tokens->len; i++)
    taps += g_str_equal (gst_cl_tokens_text (tokens, i), "at") +
        4 * g_str_equal (gst_cl_tokens_text (tokens, i), "sample");
  return taps;
}

static gchar *
name_function (const gchar *const *texts)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);

  for (; *texts; texts++)
    g_checksum_update (sum, (const guchar *) *texts, (gssize) strlen (*texts) + 1);
  return g_strdup_printf ("gst_cl_pixel_%.32s", g_checksum_get_string (sum));
}

/* `statements` and `helpers` are as gstclsource.h gives them. */
GstCLOp *
gst_cl_pixel_op_new (const gchar *statements, const gchar *helpers, const gchar *flags,
    const GstStructure *uniforms, GError **error)
{
  g_autoptr (GPtrArray) statement_tokens = gst_cl_tokens_new (statements);
  g_autoptr (GPtrArray) helper_tokens = gst_cl_tokens_new (helpers);
  g_autoptr (GHashTable) reached = gst_cl_names_new ();
  g_autoptr (GHashTable) indexed = gst_cl_names_new ();
  g_autoptr (GHashTable) declared = gst_cl_names_new ();
  Needs needs = { reached, indexed };

  gst_cl_tokens_add_declared (helper_tokens, declared);
  read_needs (&needs, statement_tokens, helper_tokens, declared);
  if (needs.n_inputs > GST_CL_MAX_PIXEL_INPUTS) {
    g_set_error (error, GST_CL_ERROR_SETTINGS,
        "The code reads input(%u), and pixel code has at most %d inputs. A kernel has more",
        needs.n_inputs - 1, GST_CL_MAX_PIXEL_INPUTS);
    return NULL;
  }

  g_autofree gchar *params = list_params (&needs, uniforms, error);
  if (!params)
    return NULL;

  GstCLUserCode *user = g_new0 (GstCLUserCode, 1);
  user->flags = g_strdup (flags);
  user->declared = g_steal_pointer (&declared);
  user->used = gst_cl_names_new ();
  user->has_previous = needs.calls[CALL_PREVIOUS];
  user->has_state = needs.has_state;
  user->n_inputs = needs.n_inputs;
  gst_cl_tokens_add_used (helper_tokens, FALSE, user->used);
  gst_cl_tokens_add_used (statement_tokens, FALSE, user->used);

  g_autoptr (GHashTable) macros = gst_cl_names_new ();
  g_autofree gchar *defines = define_calls (&needs, macros);
  gst_cl_tokens_add_macros (statement_tokens, macros);

  g_autofree gchar *trimmed = trim_statements (statements, statement_tokens);
  g_autofree gchar *body = write_body (trimmed, &needs, macros);
  g_autofree gchar *function =
      name_function ((const gchar *[]){ params, body, helpers, flags, NULL });
  user->prototype = g_strdup_printf ("GST_CL_INLINE float4 %s (%s)", function, params);
  user->definition =
      g_strdup_printf ("#line 1 \"uniforms\"\n%s%s\n%s", defines, user->prototype, body);

  gboolean gathers = needs.calls[CALL_AT] || needs.calls[CALL_SAMPLE];
  gboolean loops = reaches (&needs, "for") || reaches (&needs, "while");
  GstCLOpTraits traits = { GST_CL_OP_POINT,
    .cost = 1 + estimate_cost (statement_tokens) + estimate_cost (helper_tokens),
    .n_inputs = 1 + needs.n_others };

  if (gathers) {
    traits.kind = GST_CL_OP_GATHER;
    traits.flags = loops ? GST_CL_OP_WIDE : 0;
    traits.taps =
        (count_taps (statement_tokens) + count_taps (helper_tokens)) * (loops ? LOOP_TAPS : 1);
  }
  return gst_cl_op_new (traits, function, helpers, user);
}
