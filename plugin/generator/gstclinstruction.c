/* Lowers steps to phases, and writes each as a statement on the colour `c`.
 *
 * Fusing skips only the rounding and the chroma subsampling of a frame in between. Its format still
 * clamps, and drops the colour or alpha that it cannot hold. */
#include "gstclinstruction.h"

#include "memory/gstclcolor.h"

typedef struct {
  GArray *phases;
  /* The space that `c` is in, and whether it may have left the range of the format's codes. */
  const GstCLFrameInfo *space;
  gboolean unclamped;
} Lowering;

static void
add (Lowering *lowering, GstCLInstruction phase)
{
  g_array_append_val (lowering->phases, phase);
}

static void
convert (Lowering *lowering, const GstCLFrameInfo *to)
{
  if (!gst_cl_color_same_space (lowering->space, to)) {
    add (lowering,
        (GstCLInstruction){ GST_CL_INSTRUCTION_CONVERT, .from = lowering->space, .to = to });
    lowering->unclamped = TRUE;
  }
  lowering->space = to;
}

/* Makes `c` what the frame `info` could hold. */
static void
settle (Lowering *lowering, const GstCLFrameInfo *info, gboolean may_have_alpha)
{
  convert (lowering, info);
  if (lowering->unclamped && !gst_cl_format_is_float (info->format)) {
    add (lowering, (GstCLInstruction){ GST_CL_INSTRUCTION_CLAMP });
    lowering->unclamped = FALSE;
  }
  if (may_have_alpha && !gst_cl_format_has_alpha (info->format))
    add (lowering, (GstCLInstruction){ GST_CL_INSTRUCTION_DROP_ALPHA });
  if (gst_cl_format_n_colors (info->format) == 2)
    add (lowering, (GstCLInstruction){ GST_CL_INSTRUCTION_DROP_BLUE });
}

static gboolean
holds_rgb_view (GstCLEnd end)
{
  return gst_cl_end_is_image (end) && gst_cl_end_format (end) != end.info->format;
}

GArray *
gst_cl_instructions_new (const GstCLPass *pass)
{
  Lowering lowering = { g_array_new (FALSE, FALSE, sizeof (GstCLInstruction)), pass->source.info };
  guint n_words = 0, n_tables = 0;

  lowering.unclamped = gst_cl_format_is_float (pass->source.info->format);
  if (holds_rgb_view (pass->source)) {
    lowering.space = NULL;
    settle (&lowering, pass->source.info, TRUE);
  }

  for (guint i = 0; i < pass->n_steps; i++) {
    const GstCLStep *step = pass->steps[i];
    const GstCLOp *op = step->op;
    gboolean changes_values = op && op->kind != GST_CL_OP_MOVE;

    if (op) {
      if (!(op->flags & GST_CL_OP_ANY_SPACE))
        convert (&lowering, op->flags & GST_CL_OP_YUV ? &step->yuv : NULL);
      if ((op->flags & GST_CL_OP_CONVERTS) == GST_CL_OP_CONVERTS)
        lowering.space = &step->out;
      add (&lowering,
          (GstCLInstruction){
              GST_CL_INSTRUCTION_CALL, op, step->words, n_words, n_tables, lowering.space });
      lowering.unclamped |= changes_values;
      n_words += op->n_words;
      n_tables += op->n_tables;
    }
    /* The store clamps and drops by itself. */
    if (i + 1 < pass->n_steps || holds_rgb_view (pass->target))
      settle (&lowering, &step->out, changes_values || gst_cl_format_has_alpha (step->in.format));
  }
  convert (&lowering, holds_rgb_view (pass->target) ? NULL : pass->target.info);
  return lowering.phases;
}

static void
write_float (GString *text, gdouble number)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (text, "%sf", g_ascii_formatd (digits, sizeof digits, "%.9e", number));
}

static void
write_matrix_by_component (GString *text, const GstCLMatrix *matrix)
{
  g_string_append (text, "  c = (float4) (");
  for (guint i = 0; i < 3; i++) {
    /* Adding -0 changes nothing, so the compiler drops it. */
    write_float (text, matrix->m[i][3] == 0 ? -0.0 : matrix->m[i][3]);
    for (guint j = 0; j < 3; j++) {
      if (matrix->m[i][j] != 0) {
        g_string_append_printf (text, " + c.s%u * ", j);
        write_float (text, matrix->m[i][j]);
      }
    }
    g_string_append (text, ",\n      ");
  }
  g_string_append (text, "c.w);\n");
}

static void
write_matrix_whole (GString *text, const GstCLMatrix *matrix)
{
  static const gchar *const factors[] = { " * c.x + ", " * c.y + ", " * c.z + ", ";\n" };

  g_string_append (text, "  c.xyz = ");
  for (guint j = 0; j < 4; j++) {
    for (guint i = 0; i < 3; i++) {
      g_string_append (text, i == 0 ? "(float3) (" : ", ");
      write_float (text, matrix->m[i][j]);
    }
    g_string_append_printf (text, ")%s", factors[j]);
  }
}

/* Luma as green plus differences, so that a grey keeps every bit of its float. */
static void
write_exact_gray (GString *text, const GstCLMatrix *matrix)
{
  g_string_append (text, "  c = (float4) (c.y + (c.x == c.y ? 0.f : c.x - c.y) * ");
  write_float (text, matrix->m[0][0]);
  g_string_append (text, " + (c.z == c.y ? 0.f : c.z - c.y) * ");
  write_float (text, matrix->m[0][2]);
  g_string_append (text, ", 0.f, 0.f, c.w);\n");
}

static void
write_conversion (GString *text, const GstCLInstruction *phase, gboolean whole_vectors)
{
  GstCLMatrix matrix = gst_cl_color_matrix (phase->from, phase->to);

  if (phase->to && gst_cl_format_is_float (phase->to->format) &&
      phase->to->format->model == GST_CL_MODEL_GRAY && gst_cl_color_same_space (phase->from, NULL))
    write_exact_gray (text, &matrix);
  else
    (whole_vectors ? write_matrix_whole : write_matrix_by_component) (text, &matrix);
}

static void
write_number (GString *text, const GstCLInstruction *phase, const GstCLParam *param)
{
  const gchar *scalar = param->type.scalar->name;

  if (param->type.width > 1)
    g_string_append_printf (text, "(%s%u) ", scalar, param->type.width);
  for (guint k = param->place; k < param->place + param->type.width; k++) {
    g_string_append (text, k > param->place ? ", " : "(");
    if (param->is_compiled_in)
      g_string_append_printf (text, "%d", (gint32) phase->words[k]);
    else
      g_string_append_printf (text, "as_%s (gst_cl_n->word[%u])", scalar, phase->first_word + k);
  }
  g_string_append (text, ")");
}

/* Writes the call as an expression. The output position is in x`place` and y`place`. */
void
gst_cl_instruction_write_call (
    GString *text, const GstCLInstruction *phase, const gchar *color, guint place)
{
  g_string_append (text, phase->op->function);
  for (guint i = 0; i < phase->op->params->len; i++) {
    const GstCLParam *param = gst_cl_op_param (phase->op, i);

    g_string_append (text, i == 0 ? " (" : ", ");
    if (param->kind == GST_CL_PARAM_INPUT)
      g_string_append (text, "GST_CL_ARGS");
    else if (param->kind == GST_CL_PARAM_COLOR)
      g_string_append (text, color);
    else if (param->kind == GST_CL_PARAM_POSITION)
      g_string_append_printf (text, "(int2) (x%u, y%u)", place, place);
    else if (param->kind == GST_CL_PARAM_TABLE)
      g_string_append_printf (text, "gst_cl_table%u", phase->first_table + param->place);
    else
      write_number (text, phase, param);
  }
  g_string_append (text, ")");
}

/* Not for moves and gathers. Beside a user's code, `whole_vectors` is the faster form on a CPU. */
void
gst_cl_instruction_write (
    GString *text, const GstCLInstruction *phase, guint place, gboolean whole_vectors)
{
  switch (phase->kind) {
    case GST_CL_INSTRUCTION_CALL:
      g_string_append (text, "  c = ");
      gst_cl_instruction_write_call (text, phase, "c", place);
      g_string_append (text, ";\n");
      break;
    case GST_CL_INSTRUCTION_CONVERT:
      write_conversion (text, phase, whole_vectors);
      break;
    case GST_CL_INSTRUCTION_CLAMP:
      g_string_append (text,
          whole_vectors ? "  c = c > 0.f ? c : 0.f;\n  c = c < 1.f ? c : 1.f;\n"
                        : "  c = gst_cl_saturate (c);\n");
      break;
    case GST_CL_INSTRUCTION_DROP_BLUE:
      g_string_append (text, "  c.z = 0.f;\n");
      break;
    case GST_CL_INSTRUCTION_DROP_ALPHA:
      g_string_append (text, "  c.w = 1.f;\n");
      break;
  }
}
