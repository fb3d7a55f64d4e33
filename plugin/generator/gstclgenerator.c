/* Writes the program for a pass, around the fixed parts in kernels/.
 *
 * Users' code comes last, so that none of its macros can touch ours. */
#include "gstclgenerator.h"

#include "gstclaccess.h"
#include "gstclinstruction.h"
#include "gstclloop.h"

#include <string.h>

/* Makes 1.2 mean 1.2f. */
#define OPTIONS "-cl-single-precision-constant"

typedef struct {
  GString *text;
  const GstCLInstruction *instructions;
  guint n_instructions;
} Generator;

/* What the code calls one of the key's `others`. */
static const gchar *
other_name (guint index)
{
  static const gchar *const names[GST_CL_MAX_OP_INPUTS - 1] = { "in1", "in2", "in3", "in4", "in5",
    "in6", "in7", "in8" };

  return names[index];
}

/* Writes `gst_cl_NAME_load (x, dx, y)`. */
static void
write_load (GString *text, const GstCLFrameKey *frame, const gchar *name)
{
  gst_cl_access_write_loads (text, frame, name);
  gst_cl_access_define_chroma (text, "GST_CL_FRAME_CHROMA", frame, name);
  g_string_append_printf (text,
      "#define GST_CL_FRAME gst_cl_n->%s\n#define GST_CL_FRAME_CALL(what) gst_cl_%s_##what\n", name,
      name);
  gst_cl_builtin_paste (text, "load.cl");
}

static void
write_parameters (GString *text, const GstCLKey *key)
{
  g_autoptr (GString) inputs = g_string_new (NULL), outputs = g_string_new (NULL);
  g_autoptr (GString) in_args = g_string_new (NULL), out_args = g_string_new (NULL);
  gboolean may_alias = key->in_place || gst_cl_frame_key_is_generic (&key->target);
  guint n_words = 0, n_tables = 0;

  for (guint i = 0; i < key->n_steps; i++) {
    n_words += key->steps[i].op ? key->steps[i].op->n_words : 0;
    n_tables += key->steps[i].op ? key->steps[i].op->n_tables : 0;
  }
  gst_cl_access_write_params (inputs, &key->source, "src", FALSE, FALSE);
  gst_cl_access_write_args (in_args, &key->source, "src");
  g_string_append (text, "#define GST_CL_OTHER_FRAMES");
  for (guint i = 0; i < key->n_others; i++) {
    gst_cl_access_write_params (inputs, &key->others[i], other_name (i), FALSE, may_alias);
    gst_cl_access_write_args (in_args, &key->others[i], other_name (i));
    g_string_append_printf (text, " gst_cl_frame %s;", other_name (i));
  }
  for (guint i = 0; i < n_tables; i++) {
    g_string_append_printf (inputs, "global float *restrict gst_cl_table%u, ", i);
    g_string_append_printf (in_args, "gst_cl_table%u, ", i);
  }
  gst_cl_access_write_params (outputs, &key->target, "dst", TRUE, may_alias);
  gst_cl_access_write_args (out_args, &key->target, "dst");
  g_string_append_printf (text,
      "\n#define GST_CL_N_WORDS %u\n"
      "#define GST_CL_KERNEL_PARAMETERS %s%sgst_cl_numbers gst_cl_values\n"
      "#define GST_CL_KERNEL_ARGS %s%sgst_cl_values\n",
      MAX (n_words, 1), inputs->str, outputs->str, in_args->str, out_args->str);
  g_string_append_printf (text,
      "#define GST_CL_BOTH %sGST_CL_INPUT\n#define GST_CL_BOTH_ARGS %sGST_CL_ARGS\n", outputs->str,
      out_args->str);
  if (key->for_cpu) {
    g_string_append (inputs, "const bool gst_cl_ahead, ");
    g_string_append (in_args, "gst_cl_ahead, ");
  }
  if (key->n_tiles > 0) {
    g_string_append (inputs, "gst_cl_tile gst_cl_from, ");
    g_string_append (in_args, "gst_cl_from, ");
  }
  if (key->has_ring) {
    g_string_append (inputs, "gst_cl_ring gst_cl_near, ");
    g_string_append (in_args, "gst_cl_near, ");
  }
  g_string_append_printf (text,
      "#define GST_CL_INPUT %sconst gst_cl_numbers *gst_cl_n, const bool gst_cl_inside, int "
      "gst_cl_item\n"
      "#define GST_CL_ARGS %sgst_cl_n, gst_cl_inside, gst_cl_item\n"
      "#define GST_CL_OUTPUT %sconst gst_cl_numbers *gst_cl_n\n#define GST_CL_OUT %sgst_cl_n\n",
      inputs->str, in_args->str, outputs->str, out_args->str);
}

/* Writes the code of the built-in operations or of the users', each piece once. */
static void
write_op_code (GString *text, const GstCLKey *key, gboolean users)
{
  g_autoptr (GHashTable) written = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < key->n_steps; i++) {
    const GstCLOp *op = key->steps[i].op;

    if (!op || !g_hash_table_add (written, op->function))
      continue;
    if (op->user && !users) {
      g_string_append_printf (text, "%s;\n", op->user->prototype);
    } else if ((op->user != NULL) == users) {
      if (users && g_hash_table_add (written, "pixel.cl"))
        gst_cl_builtin_paste (text, "pixel.cl");
      if (g_hash_table_add (written, op->library))
        g_string_append (text, op->library);
      if (op->user)
        g_string_append (text, op->user->definition);
    }
  }
}

/* Takes x0 and y0 backwards through the moves, to x1 and y1 and so on. Returns the last number. */
static guint
write_moves (Generator *generator, guint first, guint end)
{
  GString *text = generator->text;
  guint place = 0;

  for (guint i = end; i-- > first;) {
    if (!gst_cl_op_is (generator->instructions[i].op, GST_CL_OP_MOVE))
      continue;
    g_string_append_printf (text, "  int2 p%u = ", place);
    gst_cl_instruction_write_call (text, &generator->instructions[i], NULL, place);
    g_string_append_printf (
        text, ";\n  int x%u = p%u.x, y%u = p%u.y;\n", place + 1, place, place + 1, place);
    place++;
  }
  return place;
}

/* Writes `gst_cl_origin (x, y)`, the place in the source that a pixel of the target comes from. */
static void
write_origin (Generator *generator)
{
  g_string_append (
      generator->text, "GST_CL_INLINE int2 gst_cl_origin (GST_CL_INPUT, int x0, int y0)\n{\n");

  guint place = write_moves (generator, 0, generator->n_instructions);
  g_string_append_printf (generator->text, "  return (int2) (x%u, y%u);\n}\n", place, place);
}

/* Writes `name (x, dx, y)`, the colour at x + dx after the instructions from `first` up to `end`.
 * It comes from the source, unless the first of them is the gather. Positions go backwards through
 * the moves, and then the colour goes forwards. */
static void
write_chain (Generator *generator, const gchar *name, guint first, guint end)
{
  GString *text = generator->text;
  const GstCLInstruction *instructions = generator->instructions;

  g_string_append_printf (text,
      "GST_CL_INLINE float4 gst_cl_%s (GST_CL_INPUT, int x, int dx, int y0)\n{\n"
      "  int x0 = x + dx;\n",
      name);
  guint place = write_moves (generator, first, end);

  g_string_append (text, "  float4 c = ");
  if (first < end && gst_cl_op_is (instructions[first].op, GST_CL_OP_GATHER)) {
    g_autofree gchar *color = g_strdup_printf ("GST_CL_FETCH (x%u, y%u)", place, place);

    gst_cl_instruction_write_call (text, &instructions[first++], color, place);
  } else if (place == 0) {
    g_string_append (text, "gst_cl_src_load (GST_CL_ARGS, x, dx, y0)");
  } else {
    g_string_append_printf (text, "gst_cl_src_load (GST_CL_ARGS, x%u, 0, y%u)", place, place);
  }
  g_string_append (text, ";\n");

  for (guint i = first; i < end; i++) {
    if (gst_cl_op_is (instructions[i].op, GST_CL_OP_MOVE))
      place--;
    else
      gst_cl_instruction_write (text, &instructions[i], place, FALSE);
  }
  g_string_append (text, "  return c;\n}\n");
}

/* Writes `name (c, x, y)`, for instructions among which there is no move and no gather. */
static void
write_points (
    Generator *generator, const gchar *name, guint first, guint end, gboolean whole_vectors)
{
  g_string_append_printf (generator->text,
      "GST_CL_INLINE float4 gst_cl_%s (GST_CL_INPUT, float4 c, int x0, int y0)\n{\n", name);
  for (guint i = first; i < end; i++)
    gst_cl_instruction_write (generator->text, &generator->instructions[i], 0, whole_vectors);
  g_string_append (generator->text, "  return c;\n}\n");
}

static gboolean
is_users (const GstCLInstruction *instruction)
{
  return instruction->op && instruction->op->user;
}

/* Whether it is as fast on a whole pixel as on components. */
static gboolean
only_limits (const GstCLInstruction *instruction)
{
  return instruction->kind != GST_CL_INSTRUCTION_CALL &&
      instruction->kind != GST_CL_INSTRUCTION_CONVERT;
}

/* Adds a loop for the user's point operation at `first`, if that is one, and a loop for the
 * built-in work from there up to `end`, if that is more than a clamp. */
static void
add_user_loops (Generator *generator, GString *loops, guint first, guint end)
{
  g_autofree gchar *user = g_strdup_printf ("user%u", first);
  g_autofree gchar *between = g_strdup_printf ("between%u", first);
  guint after = first + is_users (&generator->instructions[first]);

  while (after < end && only_limits (&generator->instructions[after]))
    after++;
  if (after > first) {
    write_points (generator, user, first, after, TRUE);
    g_string_append_printf (loops, " GST_CL_USER_LOOP (gst_cl_%s)", user);
  }
  if (after < end) {
    write_points (generator, between, after, end, FALSE);
    g_string_append_printf (loops, " GST_CL_LOOP_BETWEEN (gst_cl_%s)", between);
  }
}

/* Whether the instructions up to `end` do no more than read a row forwards or backwards. */
static gboolean
only_copies_rows (const Generator *generator, guint end)
{
  for (guint i = 0; i < end; i++) {
    const GstCLOp *op = generator->instructions[i].op;

    if (!gst_cl_op_has (op, GST_CL_OP_RIGID) || gst_cl_op_has (op, GST_CL_OP_TRANSPOSES))
      return FALSE;
  }
  return TRUE;
}

/* Gives each user's point operation after the last move or gather a loop of its own, as
 * kernels/loop-cpu.cl explains. Returns the instruction that gst_cl_head() ends before. */
static guint
write_user_loops (Generator *generator, const GstCLKey *key)
{
  const GstCLInstruction *all = generator->instructions;
  g_autoptr (GString) loops = g_string_new (NULL);
  GString *text = generator->text;
  guint count = generator->n_instructions, points = count;

  while (points > 0 && (!all[points - 1].op || gst_cl_op_is (all[points - 1].op, GST_CL_OP_POINT)))
    points--;

  /* The first user's operation, and the place after the last. */
  guint first = points, tail = count;
  while (first < count && !is_users (&all[first]))
    first++;
  if (first == count && !key->by_pixel)
    return count;
  while (tail > points && !is_users (&all[tail - 1]))
    tail--;
  /* A head that takes one pixel at a time would do the built-in work without vectors. */
  if (key->by_pixel)
    first = points;

  for (guint i = first, next; i < tail; i = next) {
    for (next = i + 1; next < tail && !is_users (&all[next]);)
      next++;
    add_user_loops (generator, loops, i, next);
  }
  write_points (generator, "tail", tail, count, FALSE);
  g_string_append_printf (text, "#define GST_CL_USER_LOOPS%s\n", loops->str);
  if (only_copies_rows (generator, first) && key->target.chroma_x == GST_CL_CHROMA_FULL) {
    gst_cl_access_define_order (text, "GST_CL_SRC", &key->source);
    write_origin (generator);
  }
  if (tail == count)
    gst_cl_access_define_order (text, "GST_CL_DST", &key->target);
  gst_cl_builtin_paste (text, "vectors.cl");
  return first;
}

static void
write_seams (GString *text, const GstCLInstruction *call)
{
  g_string_append (text,
      "#define GST_CL_HAS_SEAMS\n"
      "GST_CL_INLINE bool gst_cl_is_on_seam (GST_CL_INPUT, int x0, int y0)\n{\n  return ");

  gsize end_of_name = text->len + strlen (call->op->function);
  gst_cl_instruction_write_call (text, call, NULL, 0);
  g_string_insert (text, (gssize) end_of_name, "_is_on_seam");
  g_string_append (text, ";\n}\n");
}

/* Tells a CPU's loop what it can skip. It can only where an operation sees the output's own
 * positions, which is after the last move. */
static void
write_shortcuts (Generator *generator, guint end)
{
  for (guint i = end; i-- > 0;) {
    const GstCLOp *op = generator->instructions[i].op;

    if (gst_cl_op_has (op, GST_CL_OP_HAS_REACH))
      g_string_append (generator->text, "#define GST_CL_REACH gst_cl_n->reach\n");
    if (gst_cl_op_has (op, GST_CL_OP_HAS_SEAMS))
      write_seams (generator->text, &generator->instructions[i]);
    if (gst_cl_op_has (op, GST_CL_OP_MASKS)) {
      g_string_append (generator->text, "#define GST_CL_MASKS_ROWS\n");
      write_points (generator, "masked", i, end, FALSE);
      return;
    }
    if (op && !gst_cl_op_is (op, GST_CL_OP_POINT))
      return;
  }
}

/* Gives each input after the first in `space`, which is that of the operation that reads it. */
static void
write_other_inputs (GString *text, const GstCLKey *key, GstCLEncoding space)
{
  g_string_append (text, "GST_CL_INLINE int2 gst_cl_size_of (GST_CL_INPUT, int n)\n{\n");
  for (guint i = 0; i < key->n_others; i++)
    g_string_append_printf (text,
        "  if (n == %u) return (int2) (gst_cl_n->%s.width, gst_cl_n->%s.height);\n", i + 1,
        other_name (i), other_name (i));
  g_string_append (text,
      "  return (int2) (1, 1);\n}\n"
      "GST_CL_INLINE float4 gst_cl_pixel_of (GST_CL_INPUT, int n, int x, int dx, int y)\n{\n"
      "  float4 c = (float4) (0.f, 0.f, 0.f, 1.f);\n");
  for (guint i = 0; i < key->n_others; i++) {
    const GstCLFrameKey *frame = &key->others[i];
    GstCLInstruction convert = { GST_CL_INSTRUCTION_CONVERT, .to = space };

    g_string_append_printf (text,
        "  if (n == %u) {\n  c = gst_cl_%s_load (GST_CL_ARGS, x, dx, y);\n", i + 1, other_name (i));
    convert.from = frame->encoding;
    convert.frame = gst_cl_frame_key_is_generic (frame) ? other_name (i) : NULL;
    if (convert.frame || !gst_cl_color_same_space (convert.from, convert.to))
      gst_cl_instruction_write (text, &convert, 0, FALSE);
    g_string_append (text, "  }\n");
  }
  g_string_append (text, "  return c;\n}\n");
}

/* Writes `gst_cl_tile_pixel (tile, x, dx, y)`. Tile n is filled by the instructions from
 * `starts[n]` up to the next start. */
static void
write_tile_pixel (Generator *generator, const guint *starts, guint n_tiles)
{
  g_autoptr (GString) cases = g_string_new (NULL);

  for (guint i = 0; i < n_tiles; i++) {
    g_autofree gchar *name = g_strdup_printf ("tile%u", i);

    write_chain (generator, name, starts[i], starts[i + 1]);
    if (i + 1 < n_tiles)
      g_string_append_printf (cases, "  if (tile == %u)\n  ", i);
    g_string_append_printf (cases, "  return gst_cl_%s (GST_CL_ARGS, x, dx, y);\n", name);
  }
  g_string_append_printf (generator->text,
      "GST_CL_INLINE float4 gst_cl_tile_pixel (GST_CL_INPUT, int tile, int x, int dx, int "
      "y)\n{\n%s}\n",
      cases->str);
}

static gboolean
has_user_code (const Generator *generator, guint end)
{
  for (guint i = 0; i < end; i++) {
    if (is_users (&generator->instructions[i]))
      return TRUE;
  }
  return FALSE;
}

static void
write_instructions (GString *text, const GstCLKey *key)
{
  g_autoptr (GArray) instructions = gst_cl_instructions_new (key);
  Generator generator = { text, (const GstCLInstruction *) instructions->data, instructions->len };
  GstCLEncoding others_space = GST_CL_PLAIN_RGB;
  /* The source, and then each gather. */
  guint starts[GST_CL_MAX_TILES + 2] = { 0 }, n_gathers = 0;

  for (guint i = 0; i < instructions->len; i++) {
    const GstCLOp *op = generator.instructions[i].op;

    if (gst_cl_op_is (op, GST_CL_OP_GATHER))
      starts[++n_gathers] = i;
    if (op && op->traits.n_inputs > 1)
      others_space = generator.instructions[i].to;
  }
  write_other_inputs (text, key, others_space);
  write_chain (&generator, "gathered", 0, starts[1]);
  g_string_append_printf (text, "#define GST_CL_GATHERS_SOURCE %d\n", starts[1] == 0);
  if (key->n_tiles > 0) {
    gst_cl_loop_define_tiles (text, key);
    gst_cl_builtin_paste (text, "tiles.cl");
  }
  gst_cl_builtin_paste (text, "gather.cl");
  if (key->n_tiles > 0)
    write_tile_pixel (&generator, starts + n_gathers - key->n_tiles, key->n_tiles);

  guint first = starts[n_gathers];
  if (key->on_codes) {
    g_string_append (text,
        "GST_CL_INLINE gst_cl_value gst_cl_head (GST_CL_INPUT, int x0, int y0)\n{\n  return ");
    gst_cl_instruction_write_call (text, &generator.instructions[first], NULL, 0);
    g_string_append (text, ";\n}\n");
    return;
  }
  if (gst_cl_key_works_in_groups (key)) {
    g_string_append (text,
        "GST_CL_INLINE void gst_cl_group (GST_CL_INPUT, GST_CL_GROUP, int x0, int y0)\n{\n  ");
    gst_cl_instruction_write_call (text, &generator.instructions[first], NULL, 0);
    g_string_append (text, ";\n}\n");
    return;
  }

  /* Where only the first component is stored, the compiler takes users' vectors apart by itself. */
  guint end = key->for_cpu && !gst_cl_format_is_mosaic (key->target.encoding.format)
      ? write_user_loops (&generator, key)
      : instructions->len;
  write_chain (&generator, "head", first, end);
  /* A user's code may print, or loop, and so cannot be run twice, or for its addresses alone. */
  g_string_append_printf (text, "#define GST_CL_CAN_REPEAT %d\n", !has_user_code (&generator, end));
  if (key->for_cpu && key->n_tiles == 0)
    write_shortcuts (&generator, end);
  if (key->turns_words || key->copies_words)
    write_origin (&generator);
}

static gchar *
options_of (const GstCLKey *key)
{
  for (guint i = 0; i < key->n_steps; i++) {
    const GstCLOp *op = key->steps[i].op;

    /* The users' operations in one pass have the same. */
    if (op && op->user)
      return g_strconcat (OPTIONS " ", op->user->flags, NULL);
  }
  return g_strdup (OPTIONS);
}

gchar *
gst_cl_generate (const GstCLKey *key, gchar **options)
{
  GString *text = g_string_new (NULL);

  write_parameters (text, key);
  gst_cl_loop_define_shape (text, key);
  g_string_append_printf (text, "#define GST_CL_USES_FMA %d\n", key->uses_fma);
  gst_cl_builtin_paste (text, "prelude.cl");
  gst_cl_builtin_paste (text, "group.cl");
  gst_cl_builtin_paste (text, "reading.cl");
  gst_cl_builtin_paste (text, "chroma.cl");
  if (gst_cl_frame_key_is_generic (&key->source))
    gst_cl_builtin_paste (text, "generic.cl");
  if (gst_cl_frame_key_is_generic (&key->source) &&
      (key->source.access == GST_CL_ACCESS_IMAGE || key->target.access == GST_CL_ACCESS_IMAGE))
    gst_cl_builtin_paste (text, "generic-images.cl");
  write_load (text, &key->source, "src");
  if (key->loads_pairs) {
    gst_cl_access_write_pair_loads (text, &key->source, "src");
    gst_cl_access_define_codes (text, &key->source);
  }
  if (key->n_steps > 0 && gst_cl_op_has (key->steps[0].op, GST_CL_OP_ON_MOSAIC))
    gst_cl_access_write_code_load (text, &key->source, "src");
  for (guint i = 0; i < key->n_others; i++)
    write_load (text, &key->others[i], other_name (i));
  write_op_code (text, key, FALSE);
  write_instructions (text, key);
  gst_cl_loop_write (text, key);
  write_op_code (text, key, TRUE);
  *options = options_of (key);
  return g_string_free (text, FALSE);
}
