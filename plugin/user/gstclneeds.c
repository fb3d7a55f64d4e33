/* Reads pixel code for the names, calls and inputs that it uses, and guesses at its cost. */
#include "gstclneeds.h"

#include <string.h>

/* As GstCLOpTraits.cost: a function such as pow(), a loop, and the taps of a loop. */
#define CALL_COST 40
#define LOOP_COST 200
#define LOOP_TAPS 9

const gchar *const gst_cl_call_names[GST_CL_N_CALLS] = { "at", "sample", "previous", "state",
  "input", "lookup", "input_size", "input_at", "input_sample" };

/* Which of our calls the token makes, or GST_CL_N_CALLS. */
static GstCLCall
call_at (const GstCLNeeds *needs, const GPtrArray *tokens, guint i)
{
  const gchar *name = gst_cl_tokens_text (tokens, i);
  GstCLCall call = 0;

  while (call < GST_CL_N_CALLS && !g_str_equal (name, gst_cl_call_names[call]))
    call++;
  return *gst_cl_tokens_text (tokens, i + 1) == '(' &&
          !g_hash_table_contains (needs->declared, name)
      ? call
      : GST_CL_N_CALLS;
}

/* A computed number may be any input's. */
static gboolean
read_input_number (
    GstCLNeeds *needs, GstCLCall call, const GPtrArray *tokens, guint i, GError **error)
{
  guint64 number = 0;
  gboolean is_written = strchr ("),", *gst_cl_tokens_text (tokens, i + 1)) &&
      g_ascii_string_to_unsigned (gst_cl_tokens_text (tokens, i), 10, 0, G_MAXINT, &number, NULL);

  if (is_written)
    needs->n_inputs = MAX (needs->n_inputs, number + 1);
  if (call == GST_CL_CALL_INPUT)
    needs->n_others = MAX (needs->n_others, is_written ? number : GST_CL_MAX_PIXEL_INPUTS - 1);
  else
    needs->n_unscaled = MAX (needs->n_unscaled, number + 1);
  return is_written || call == GST_CL_CALL_INPUT ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "%s() takes the input's number first, written out, such as 0", gst_cl_call_names[call]);
}

/* Whether this is the `c` of something like `c.w = 0` or `c.xyzw *= 2`, but not of `c.w = 1`. */
static gboolean
sets_alpha_at (const GPtrArray *tokens, guint i)
{
#define TEXT(offset) gst_cl_tokens_text (tokens, i + (offset))
  if (!g_str_equal (TEXT (0), "c") || *TEXT (-1) == '.' || *TEXT (1) != '.' ||
      !strpbrk (TEXT (2), "wa3"))
    return FALSE;
  if (*TEXT (3) != '=')
    return *TEXT (3) && strchr ("+-*/", *TEXT (3)) && *TEXT (4) == '=';
  return *TEXT (4) != '=' && (g_ascii_strtod (TEXT (4), NULL) != 1 || !strchr (";", *TEXT (5)));
#undef TEXT
}

/* Notes the calls and tables among some tokens. `outer` has the names that are not the code's own,
 * or is NULL if any may be. */
static gboolean
read_tokens (GstCLNeeds *needs, const GPtrArray *tokens, guint start, guint end, GHashTable *outer,
    GError **error)
{
  for (guint i = start; i < end; i++) {
    GstCLCall call = call_at (needs, tokens, i);
    const gchar *table = gst_cl_tokens_text (tokens, call == GST_CL_CALL_LOOKUP ? i + 2 : i);

    if (call < GST_CL_N_CALLS)
      needs->calls[call] = TRUE;
    if ((call == GST_CL_CALL_LOOKUP || *gst_cl_tokens_text (tokens, i + 1) == '[') &&
        (!outer || g_hash_table_contains (outer, table)))
      g_hash_table_add (needs->indexed, g_strdup (table));
    if ((call == GST_CL_CALL_INPUT || (call >= GST_CL_CALL_INPUT_SIZE && call < GST_CL_N_CALLS)) &&
        !read_input_number (needs, call, tokens, i + 2, error))
      return FALSE;
    needs->sets_alpha |= !outer && sets_alpha_at (tokens, i);
  }
  return TRUE;
}

static gboolean
is_in (gpointer name, gpointer unused, gpointer names)
{
  return g_hash_table_contains (names, name);
}

static gboolean
read_code (GstCLNeeds *needs, GError **error)
{
  gst_cl_tokens_add_declared (needs->helpers, needs->declared);
  gst_cl_tokens_add_used (needs->statements, FALSE, needs->reached);
  gst_cl_tokens_add_used (needs->helpers, TRUE, needs->reached);
  for (guint i = 0; i < needs->outline->len; i++) {
    GstCLDefinition *definition = &g_array_index (needs->outline, GstCLDefinition, i);
    g_autoptr (GHashTable) outer = gst_cl_names_new ();

    /* In a function, what the helpers declare comes before a variable or a uniform. */
    gst_cl_names_add_all (outer, definition->needs);
    g_hash_table_foreach_remove (outer, is_in, needs->declared);
    gst_cl_names_add_all (needs->reached, outer);
    if (!read_tokens (needs, needs->helpers, definition->body, definition->end,
            definition->is_macro ? NULL : outer, error))
      return FALSE;
  }
  return read_tokens (needs, needs->statements, 0, needs->statements->len, NULL, error);
}

/* The needs must be cleared, even after a failure. */
gboolean
gst_cl_needs_read (GstCLNeeds *needs, const gchar *statements, const gchar *helpers, GError **error)
{
  *needs = (GstCLNeeds){ gst_cl_tokens_new (statements), gst_cl_tokens_new (helpers), NULL,
    gst_cl_names_new (), gst_cl_names_new (), gst_cl_names_new () };
  needs->outline = gst_cl_outline_new (needs->helpers);
  if (!read_code (needs, error))
    return FALSE;

  needs->n_others += needs->calls[GST_CL_CALL_PREVIOUS];
  needs->has_state = needs->calls[GST_CL_CALL_STATE] ||
      (gst_cl_needs_reach (needs, "next_state") &&
          !g_hash_table_contains (needs->declared, "next_state"));
  needs->has_size = gst_cl_needs_reach (needs, "size") || gst_cl_needs_reach (needs, "uv") ||
      needs->has_state || needs->calls[GST_CL_CALL_AT] || needs->calls[GST_CL_CALL_SAMPLE] ||
      needs->calls[GST_CL_CALL_PREVIOUS];
  if (needs->n_inputs > GST_CL_MAX_PIXEL_INPUTS)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "The code reads input(%u), and pixel code has at most %d inputs. A kernel has more",
        needs->n_inputs - 1, GST_CL_MAX_PIXEL_INPUTS);
  return needs->n_others + needs->n_unscaled < GST_CL_MAX_OP_INPUTS ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "The code reads %u frames beside c, and the limit is %d. An input that is read at its "
          "own size too counts twice",
          needs->n_others + needs->n_unscaled, GST_CL_MAX_OP_INPUTS - 1);
}

void
gst_cl_needs_clear (GstCLNeeds *needs)
{
  g_array_unref (needs->outline);
  g_ptr_array_unref (needs->statements);
  g_ptr_array_unref (needs->helpers);
  g_hash_table_unref (needs->declared);
  g_hash_table_unref (needs->reached);
  g_hash_table_unref (needs->indexed);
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

static gboolean
has_loop (const GstCLNeeds *needs)
{
  return gst_cl_needs_reach (needs, "for") || gst_cl_needs_reach (needs, "while");
}

GstCLOpTraits
gst_cl_needs_get_traits (const GstCLNeeds *needs)
{
  gboolean loops = has_loop (needs);
  GstCLOpTraits traits = { GST_CL_OP_POINT,
    .cost = 1 + estimate_cost (needs->statements) + estimate_cost (needs->helpers),
    .n_inputs = 1 + needs->n_others + needs->n_unscaled };

  if (needs->calls[GST_CL_CALL_AT] || needs->calls[GST_CL_CALL_SAMPLE]) {
    traits.kind = GST_CL_OP_GATHER;
    traits.flags = loops ? GST_CL_OP_WIDE : 0;
    traits.taps =
        (count_taps (needs->statements) + count_taps (needs->helpers)) * (loops ? LOOP_TAPS : 1);
  }
  return traits;
}

/* The size of the whole number that the tokens from `start` up to `end` spell, or -1. */
static gint
read_distance (const GPtrArray *tokens, guint start, guint end)
{
  guint64 number;

  start += *gst_cl_tokens_text (tokens, start) == '-';
  return start + 1 == end &&
          g_ascii_string_to_unsigned (
              gst_cl_tokens_text (tokens, start), 10, 0, G_MAXINT, &number, NULL)
      ? (gint) number
      : -1;
}

/* The comma or the bracket that ends the argument. */
static guint
skip_argument (const GPtrArray *tokens, guint i)
{
  for (gint depth = 0; i < tokens->len; i++) {
    gchar first = *gst_cl_tokens_text (tokens, i);

    depth += (first == '(') - (first == ')');
    if (depth < 0 || (depth == 0 && first == ','))
      break;
  }
  return i;
}

/* Code that computes its offsets mostly starts them as in `int y = -2` or `f (0, -2)`. */
static gint
find_most_negative (const GPtrArray *tokens)
{
  gint most = 0;

  for (guint i = 1; i < tokens->len; i++) {
    if (*gst_cl_tokens_text (tokens, i) == '-' &&
        strchr ("=(,{", *gst_cl_tokens_text (tokens, i - 1)))
      most = MAX (most, read_distance (tokens, i, i + 2));
  }
  return most;
}

/* Computed offsets are taken to go `computed_rows` up and down, or far away if that is 0. */
static void
add_neighbours (GstCLNeighbours *found, const GPtrArray *tokens, gint computed_rows)
{
  for (guint i = 0; i < tokens->len; i++) {
    if (!g_str_equal (gst_cl_tokens_text (tokens, i), "at"))
      continue;

    guint comma = skip_argument (tokens, i + 2), end = skip_argument (tokens, comma + 1);
    gint across = read_distance (tokens, i + 2, comma),
         down = read_distance (tokens, comma + 1, end);
    gboolean is_computed = MIN (across, down) < 0;

    if (MAX (across, down) > GST_CL_NEARBY || (is_computed && computed_rows == 0))
      continue;
    found->n_taps += is_computed ? LOOP_TAPS : 1;
    found->rows = MAX (found->rows, down < 0 ? computed_rows : down);
    found->takes_vectors |= *gst_cl_tokens_text (tokens, end + 1) != '.' ||
        strlen (gst_cl_tokens_text (tokens, end + 2)) > 1;
  }
}

/* Offsets that are computed once, with no loop and no helper, mostly displace the picture. */
GstCLNeighbours
gst_cl_needs_guess_neighbours (const GstCLNeeds *needs)
{
  gint rows = MAX (find_most_negative (needs->statements), find_most_negative (needs->helpers));
  GstCLNeighbours found = { 0 };

  rows = rows > 0 ? MIN (rows, GST_CL_NEARBY) : GST_CL_NEARBY / 2;
  if (needs->calls[GST_CL_CALL_AT]) {
    add_neighbours (&found, needs->statements, has_loop (needs) ? rows : 0);
    add_neighbours (&found, needs->helpers, rows);
  }
  return found;
}
