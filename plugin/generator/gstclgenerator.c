/* Writes the program for a pass, around the fixed parts in kernels/.
 *
 * Users' code comes last, so that none of its macros can touch ours. */
#include "gstclgenerator.h"

#include "memory/gstclcolor.h"
#include "gstclinstruction.h"
#include "user/gstclsource.h"

/* Makes 1.2 mean 1.2f. */
#define FLAGS "-cl-single-precision-constant"

typedef struct {
  GString *text;
  const GstCLInstruction *phases;
  guint n_phases;
} Generator;

static void
paste (GString *text, const gchar *file)
{
  g_string_append_printf (
      text, "#line 1 \"%s\"\n%s#line 1 \"generated\"\n", file, gst_cl_source_builtin (file));
}

/* What the code calls a side. */
static const gchar *
side_name (guint index)
{
  static const gchar *const names[GST_CL_MAX_SIDES] = { "side_a", "side_b", "side_c", "side_d",
    "side_e", "side_f", "side_g", "side_h" };

  return names[index];
}

/* How many rows of a GPU's work-item are worth having under way at once. */
guint
gst_cl_generate_item_rows (const GstCLPass *pass)
{
  gboolean one_load_a_pixel =
      !gst_cl_end_format (pass->target)->sub_x && !gst_cl_pass_find (pass, GST_CL_OP_GATHER);

  return pass->shares_rows || (!pass->for_cpu && one_load_a_pixel) ? GST_CL_ITEM_ROWS : 1;
}

static const gchar *
chroma_mode (guint subsampled, gboolean fields, gboolean repeated, gboolean cosited)
{
  if (!subsampled)
    return "FULL";
  return fields ? "FIELDS" : repeated ? "REPEATED" : cosited ? "COSITED" : "CENTRED";
}

/* Chroma is repeated and averaged along an axis that keeps its grid between the frame `end` and the
 * frame `other`, and otherwise interpolated. In place it always is: a work-item must touch no
 * samples but its own. */
static void
define_chroma (GString *text, const GstCLPass *pass, const gchar *name, GstCLEnd end,
    GstCLEnd other, gboolean in_place)
{
  const GstCLFrameInfo *a = end.info, *b = other.info;
  const GstCLFormat *format = gst_cl_end_format (end);
  gboolean kept = TRUE;

  for (guint i = 0; i < pass->n_steps; i++)
    kept = kept && pass->steps[i]->keeps_chroma;

  gboolean same_x =
      kept && a->format->sub_x == b->format->sub_x && a->color.cosited_x == b->color.cosited_x;
  gboolean same_y =
      kept && a->format->sub_y == b->format->sub_y && a->color.cosited_y == b->color.cosited_y;
  /* A move may have swapped the axes. */
  if (gst_cl_pass_find (pass, GST_CL_OP_MOVE))
    same_x = same_y = same_x && same_y;
  g_string_append_printf (text,
      "#define GST_CL_%s_CHROMA_X GST_CL_CHROMA_%s\n#define GST_CL_%s_CHROMA_Y GST_CL_CHROMA_%s\n",
      name, chroma_mode (format->sub_x, FALSE, same_x || in_place, a->color.cosited_x), name,
      chroma_mode (format->sub_y, a->interlaced, same_y || in_place, a->color.cosited_y));
}

/* Writes `gst_cl_NAME_load (x, dx, y)`. kernels/load.cl is written for the source, and serves every
 * side too, under that side's name. */
static void
write_load (
    GString *text, const GstCLPass *pass, GstCLEnd end, const gchar *name, gboolean in_place)
{
  g_autofree gchar *macro = g_ascii_strup (name, -1);
  g_autoptr (GString) load = g_string_new (NULL);

  define_chroma (text, pass, macro, end, pass->target, in_place);
  gst_cl_access_write_loads (text, end, name);
  paste (load, "load.cl");
  g_string_replace (load, "src", name, 0);
  g_string_replace (load, "SRC", macro, 0);
  g_string_append (text, load->str);
}

static void
write_parameters (GString *text, const GstCLPass *pass)
{
  g_autoptr (GString) inputs = g_string_new (NULL);
  g_autoptr (GString) args = g_string_new (NULL);
  g_autoptr (GString) outputs = g_string_new (NULL);
  guint n_words = 0, n_tables = 0;

  for (guint i = 0; i < pass->n_steps; i++) {
    n_words += gst_cl_step_n_words (pass->steps[i]);
    n_tables += gst_cl_step_n_tables (pass->steps[i]);
  }
  gst_cl_access_write_params (inputs, pass->source, "src", FALSE, FALSE);
  gst_cl_access_write_args (args, pass->source, "src");
  g_string_append (text, "#define GST_CL_SIDE_FRAMES");
  for (guint i = 0; i < pass->n_sides; i++) {
    gst_cl_access_write_params (inputs, pass->sides[i], side_name (i), FALSE, pass->in_place);
    gst_cl_access_write_args (args, pass->sides[i], side_name (i));
    g_string_append_printf (text, " gst_cl_frame %s;", side_name (i));
  }
  for (guint i = 0; i < n_tables; i++) {
    g_string_append_printf (inputs, "global float *restrict gst_cl_table%u, ", i);
    g_string_append_printf (args, "gst_cl_table%u, ", i);
  }
  gst_cl_access_write_params (outputs, pass->target, "dst", TRUE, pass->in_place);
  g_string_append_printf (text,
      "\n#define GST_CL_N_WORDS %u\n"
      "#define GST_CL_KERNEL_PARAMETERS %s%sgst_cl_numbers gst_cl_values\n"
      "#define GST_CL_INPUT %sconst gst_cl_numbers *gst_cl_n, const bool gst_cl_inside\n"
      "#define GST_CL_OUTPUT %sconst gst_cl_numbers *gst_cl_n\n"
      "#define GST_CL_ARGS %sgst_cl_n, gst_cl_inside\n#define GST_CL_OUT ",
      MAX (n_words, 1), inputs->str, outputs->str, inputs->str, outputs->str, args->str);
  gst_cl_access_write_args (text, pass->target, "dst");
  g_string_append (text, "gst_cl_n\n");
}

static void
write_loop_shape (GString *text, const GstCLPass *pass)
{
  const GstCLFormat *target = gst_cl_end_format (pass->target);
  const GstCLStep *gather = gst_cl_pass_find (pass, GST_CL_OP_GATHER);
  gboolean reads_in_order = !gather && !gst_cl_pass_find (pass, GST_CL_OP_MOVE);
  gboolean reads_one_pixel = !gather && pass->n_sides == 0;
  gboolean in_pairs = target->sub_x || (reads_in_order && gst_cl_end_format (pass->source)->sub_x);

  g_string_append_printf (text,
      "#define GST_CL_FOR_CPU %d\n#define GST_CL_LOADS_PAIRS %d\n#define GST_CL_SHARES_ROWS %d\n"
      "#define GST_CL_DST_PACKED %d\n#define GST_CL_UNIT %d\n#define GST_CL_ITEM_ROWS %u\n",
      pass->for_cpu, pass->loads_pairs, pass->shares_rows,
      gst_cl_format_plane_is_subsampled (target, 0), in_pairs ? 2 : 1,
      gst_cl_generate_item_rows (pass));
  g_string_append_printf (text,
      "#define GST_CL_ONE_PIXEL %d\n#define GST_CL_ONLY_OWN_PIXEL %d\n#define GST_CL_MANY_PIXELS "
      "%d\n",
      reads_one_pixel, reads_one_pixel && reads_in_order,
      gather && (gather->op->flags & GST_CL_OP_WIDE));
  g_string_append (text, "#define GST_CL_GO_TO_ITEM");
  if (pass->target.info->n_items > 0)
    g_string_append_printf (text,
        " gst_cl_dst += (size_t) GST_CL_ITEM * %u * gst_cl_n->dst.height * gst_cl_n->dst.stride[0]",
        gst_cl_format_n_planes (target));
  g_string_append_c (text, '\n');
}

/* Writes the code of the built-in operations or of the users', each piece once. */
static void
write_op_code (GString *text, const GstCLPass *pass, gboolean users)
{
  g_autoptr (GHashTable) written = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < pass->n_steps; i++) {
    const GstCLOp *op = pass->steps[i]->op;

    if (!op || !g_hash_table_add (written, op->function))
      continue;
    if (op->user && !users) {
      g_string_append_printf (text, "%s;\n", op->user->prototype);
    } else if ((op->user != NULL) == users) {
      if (users && g_hash_table_add (written, "pixel.cl"))
        paste (text, "pixel.cl");
      if (g_hash_table_add (written, op->library))
        g_string_append (text, op->library);
      if (op->user)
        g_string_append (text, op->user->definition);
    }
  }
}

/* Writes `name (x, dx, y)`, the colour at x + dx after the phases from `first` up to `end`. It
 * comes from the source, unless the first of them is the gather. Positions go backwards through the
 * moves, and then the colour goes forwards. */
static void
write_chain (Generator *generator, const gchar *name, guint first, guint end)
{
  GString *text = generator->text;
  const GstCLInstruction *phases = generator->phases;
  guint place = 0;

  g_string_append_printf (text,
      "GST_CL_INLINE float4 gst_cl_%s (GST_CL_INPUT, int x, int dx, int y0)\n{\n  int x0 = x + "
      "dx;\n",
      name);
  for (guint i = end; i-- > first;) {
    if (!gst_cl_instruction_calls (&phases[i], GST_CL_OP_MOVE))
      continue;
    g_string_append_printf (text, "  int2 p%u = ", place);
    gst_cl_instruction_write_call (text, &phases[i], NULL, place);
    g_string_append_printf (
        text, ";\n  int x%u = p%u.x, y%u = p%u.y;\n", place + 1, place, place + 1, place);
    place++;
  }

  g_string_append (text, "  float4 c = ");
  if (first < end && gst_cl_instruction_calls (&phases[first], GST_CL_OP_GATHER)) {
    g_autofree gchar *color = g_strdup_printf ("GST_CL_FETCH (x%u, y%u)", place, place);

    gst_cl_instruction_write_call (text, &phases[first++], color, place);
  } else if (place == 0) {
    g_string_append (text, "gst_cl_src_load (GST_CL_ARGS, x, dx, y0)");
  } else {
    g_string_append_printf (text, "gst_cl_src_load (GST_CL_ARGS, x%u, 0, y%u)", place, place);
  }
  g_string_append (text, ";\n");

  for (guint i = first; i < end; i++) {
    if (gst_cl_instruction_calls (&phases[i], GST_CL_OP_MOVE))
      place--;
    else
      gst_cl_instruction_write (text, &phases[i], place, FALSE);
  }
  g_string_append (text, "  return c;\n}\n");
}

/* Writes `name (c, x, y)`, for phases among which there is no move and no gather. */
static void
write_points (
    Generator *generator, const gchar *name, guint first, guint end, gboolean whole_vectors)
{
  g_string_append_printf (generator->text,
      "GST_CL_INLINE float4 gst_cl_%s (GST_CL_INPUT, float4 c, int x0, int y0)\n{\n", name);
  for (guint i = first; i < end; i++)
    gst_cl_instruction_write (generator->text, &generator->phases[i], 0, whole_vectors);
  g_string_append (generator->text, "  return c;\n}\n");
}

/* Gives each user's point operation after the last move or gather a loop of its own, as
 * kernels/loop-cpu.cl explains. Returns the phase that the first of them starts at. */
static guint
write_user_loops (Generator *generator)
{
  g_autoptr (GString) loops = g_string_new (NULL);
  guint end = generator->n_phases;

  for (guint i = end; i-- > 0;) {
    const GstCLInstruction *phase = &generator->phases[i];

    if (phase->kind != GST_CL_INSTRUCTION_CALL)
      continue;
    if (phase->op->kind != GST_CL_OP_POINT)
      break;
    if (!phase->op->user)
      continue;

    if (loops->len == 0) {
      write_points (generator, "tail", i + 1, end, FALSE);
      end = i + 1;
    }

    g_autofree gchar *name = g_strdup_printf ("user%u", i);
    g_autofree gchar *loop = g_strdup_printf (" GST_CL_USER_LOOP (gst_cl_%s)", name);
    write_points (generator, name, i, end, TRUE);
    g_string_prepend (loops, loop);
    end = i;
  }
  if (loops->len > 0)
    g_string_append_printf (generator->text, "#define GST_CL_USER_LOOPS%s\n", loops->str);
  return end;
}

/* Tells a CPU's loop what it can skip. It can only where a phase sees the output's own positions.
 */
static void
write_shortcuts (Generator *generator, guint end)
{
  for (guint i = end;
       i-- > 0 && !gst_cl_instruction_calls (&generator->phases[i], GST_CL_OP_MOVE);) {
    const GstCLInstruction *phase = &generator->phases[i];
    const GstCLParam *reach =
        phase->op && !phase->op->user ? gst_cl_op_find_param (phase->op, "reach") : NULL;

    if (reach)
      g_string_append_printf (generator->text, "#define GST_CL_REACH as_int (gst_cl_n->word[%u])\n",
          phase->first_word + reach->place);
    if (phase->op && (phase->op->flags & GST_CL_OP_MASKS)) {
      guint picture = phase->first_word + gst_cl_op_find_param (phase->op, "picture")->place;

      g_string_append_printf (generator->text,
          "#define GST_CL_ROW_IS_MASKED(y) ((y) - gst_cl_n->word[%u] >= gst_cl_n->word[%u])\n",
          picture + 1, picture + 3);
      write_points (generator, "masked", i, end, FALSE);
      return;
    }
    if (gst_cl_instruction_calls (phase, GST_CL_OP_GATHER))
      return;
  }
}

/* Gives each side in the space that its operation works in. */
static void
write_sides (GString *text, const GstCLPass *pass, const GstCLInstruction *reader)
{
  g_string_append (text,
      "GST_CL_INLINE float4 gst_cl_side (GST_CL_INPUT, int n, int x, int dx, int y)\n{\n"
      "  float4 c = (float4) (0.f, 0.f, 0.f, 1.f);\n");
  for (guint i = 0; reader && i < pass->n_sides; i++) {
    GstCLInstruction convert = { GST_CL_INSTRUCTION_CONVERT, .from = pass->sides[i].info,
      .to = reader->from };

    g_string_append_printf (text,
        "  if (n == %u) {\n  c = gst_cl_%s_load (GST_CL_ARGS, x, dx, y);\n", i, side_name (i));
    if (!gst_cl_color_same_space (convert.from, convert.to))
      gst_cl_instruction_write (text, &convert, 0, FALSE);
    g_string_append (text, "  }\n");
  }
  g_string_append (text, "  return c;\n}\n");
}

static void
write_phases (GString *text, const GstCLPass *pass)
{
  g_autoptr (GArray) phases = gst_cl_instructions_new (pass);
  Generator generator = { text, (const GstCLInstruction *) phases->data, phases->len };
  const GstCLInstruction *reader = NULL;
  guint first = 0;

  for (guint i = 0; i < phases->len; i++) {
    const GstCLInstruction *phase = &generator.phases[i];

    if (gst_cl_instruction_calls (phase, GST_CL_OP_GATHER))
      first = i;
    if (phase->op && phase->op->n_sides > 0)
      reader = phase;
  }
  write_sides (text, pass, reader);
  write_chain (&generator, "gathered", 0, first);
  g_string_append_printf (text, "#define GST_CL_GATHERS_SOURCE %d\n",
      first == 0 && !gst_cl_frame_info_has_field_chroma (pass->source.info));
  paste (text, "gather.cl");
  guint end = pass->for_cpu ? write_user_loops (&generator) : phases->len;
  write_chain (&generator, "head", first, end);
  if (pass->for_cpu)
    write_shortcuts (&generator, end);
}

static gchar *
flags_of (const GstCLPass *pass)
{
  for (guint i = 0; i < pass->n_steps; i++) {
    const GstCLOp *op = pass->steps[i]->op;

    /* The users' operations in one pass have the same. */
    if (op && op->user)
      return g_strconcat (FLAGS " ", op->user->flags, NULL);
  }
  return g_strdup (FLAGS);
}

gchar *
gst_cl_generate_pass (const GstCLPass *pass, gchar **flags)
{
  GString *text = g_string_new (NULL);

  write_parameters (text, pass);
  define_chroma (text, pass, "DST", pass->target, pass->source, pass->in_place);
  write_loop_shape (text, pass);
  paste (text, "prelude.cl");
  paste (text, "chroma.cl");
  write_load (text, pass, pass->source, "src", FALSE);
  if (pass->loads_pairs)
    gst_cl_access_write_pair_loads (text, pass->source, "src");
  for (guint i = 0; i < pass->n_sides; i++)
    write_load (text, pass, pass->sides[i], side_name (i), pass->in_place);
  gst_cl_access_write_stores (text, pass->target, "dst");
  write_op_code (text, pass, FALSE);
  write_phases (text, pass);
  paste (text, pass->for_cpu ? "loop-cpu.cl" : "loop-gpu.cl");
  write_op_code (text, pass, TRUE);
  *flags = flags_of (pass);
  return g_string_free (text, FALSE);
}

/* The simplest pass that has the operation in it. */
gchar *
gst_cl_generate_check (const GstCLOp *op, gchar **flags)
{
  GstCLFrameInfo info = { .format = gst_cl_format_find ("RGBA") };
  g_autoptr (GstCLStep) step = gst_cl_step_new (op, &info, &info);
  GstCLEnd end = { &info, &(GstCLStorage){ GST_CL_STORAGE_BUFFER } };
  GstCLPass pass = { end, end, .n_steps = 1, .steps = { step } };

  return gst_cl_generate_pass (&pass, flags);
}
