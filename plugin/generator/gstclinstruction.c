/* Lowers steps to instructions, and writes each as a statement on the colour `c`.
 *
 * Fusing skips only the rounding and the chroma subsampling of a frame in between. Its format still
 * clamps, and drops the colour or alpha that it cannot hold. */
#include "gstclinstruction.h"

#include "memory/gstclcolor.h"

typedef struct {
  GArray *instructions;
  /* The space that `c` is in, and whether it may have left the range of the format's codes. */
  GstCLEncoding space;
  gboolean unclamped;
} Lowering;

/* The space in which the operation gets its first input. `op` may be NULL. */
GstCLEncoding
gst_cl_op_input_space (const GstCLOp *op, GstCLEncoding in)
{
  const GstCLColor from_rgb = { GST_VIDEO_COLOR_MATRIX_BT601, .limited_range = TRUE };

  if (!op || gst_cl_op_has (op, GST_CL_OP_ANY_SPACE))
    return in;
  if (!gst_cl_op_has (op, GST_CL_OP_YUV))
    return GST_CL_PLAIN_RGB;
  in.color.scaled_from_depth = 0;
  return (GstCLEncoding){ gst_cl_format_find ("AYUV"),
    in.format->model == GST_CL_MODEL_RGB ? from_rgb : in.color };
}

GstCLEncoding
gst_cl_op_result_space (const GstCLOp *op, GstCLEncoding in, GstCLEncoding out)
{
  return gst_cl_op_has (op, GST_CL_OP_CONVERTS) ? out : gst_cl_op_input_space (op, in);
}

static void
add (Lowering *lowering, GstCLInstruction instruction)
{
  g_array_append_val (lowering->instructions, instruction);
}

static void
convert (Lowering *lowering, GstCLEncoding to)
{
  if (!gst_cl_color_same_space (lowering->space, to)) {
    add (lowering,
        (GstCLInstruction){ GST_CL_INSTRUCTION_CONVERT, .from = lowering->space, .to = to });
    lowering->unclamped = TRUE;
  }
  lowering->space = to;
}

/* Makes `c` what such a frame could hold. */
static void
settle (Lowering *lowering, GstCLEncoding frame, gboolean may_have_alpha)
{
  convert (lowering, frame);
  if (lowering->unclamped && !gst_cl_format_is_float (frame.format)) {
    add (lowering, (GstCLInstruction){ GST_CL_INSTRUCTION_CLAMP });
    lowering->unclamped = FALSE;
  }
  if (may_have_alpha && !gst_cl_format_has_alpha (frame.format))
    add (lowering, (GstCLInstruction){ GST_CL_INSTRUCTION_DROP_ALPHA });
  if (gst_cl_format_n_colors (frame.format) == 2)
    add (lowering, (GstCLInstruction){ GST_CL_INSTRUCTION_DROP_BLUE });
}

/* A generic kernel has one step at most. */
static void
lower_generic (Lowering *lowering, const GstCLKey *key)
{
  const GstCLOp *op = key->n_steps > 0 ? key->steps[0].op : NULL;

  if (!gst_cl_op_has (op, GST_CL_OP_ANY_SPACE))
    add (lowering, (GstCLInstruction){ GST_CL_INSTRUCTION_CONVERT, .frame = "src" });
  if (op)
    add (lowering, (GstCLInstruction){ GST_CL_INSTRUCTION_CALL, op });
  add (lowering, (GstCLInstruction){ GST_CL_INSTRUCTION_CONVERT, .frame = "dst" });
}

static void
lower (Lowering *lowering, const GstCLKey *key)
{
  GstCLEncoding in = key->source.encoding;
  guint n_words = 0, n_tables = 0;

  lowering->space = gst_cl_frame_key_space (&key->source);
  lowering->unclamped = gst_cl_format_is_float (in.format);
  if (!lowering->space.format)
    settle (lowering, in, TRUE);

  for (guint i = 0; i < key->n_steps; in = key->steps[i++].out) {
    const GstCLStepKey *step = &key->steps[i];
    const GstCLOp *op = step->op;
    gboolean changes_values = op && !gst_cl_op_is (op, GST_CL_OP_MOVE);

    if (op) {
      convert (lowering, gst_cl_op_input_space (op, in));
      lowering->space = gst_cl_op_result_space (op, in, step->out);
      add (lowering,
          (GstCLInstruction){ GST_CL_INSTRUCTION_CALL, op, step->constants, n_words, n_tables,
              .to = lowering->space });
      lowering->unclamped |= changes_values;
      n_words += op->n_words;
      n_tables += op->n_tables;
    }
    /* The store clamps and drops by itself. */
    if (i + 1 < key->n_steps)
      settle (lowering, step->out, changes_values || gst_cl_format_has_alpha (in.format));
  }
  g_assert (key->target.encoding.format);
  if (!gst_cl_frame_key_space (&key->target).format)
    settle (lowering, key->target.encoding, TRUE);
  convert (lowering, gst_cl_frame_key_space (&key->target));
}

GArray *
gst_cl_instructions_new (const GstCLKey *key)
{
  Lowering lowering = { g_array_new (FALSE, FALSE, sizeof (GstCLInstruction)) };

  (gst_cl_frame_key_is_generic (&key->source) ? lower_generic : lower) (&lowering, key);
  return lowering.instructions;
}

static void
write_float (GString *text, gdouble number)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (text, "%sf", g_ascii_formatd (digits, sizeof digits, "%.9e", number));
}

static void
write_matrix (GString *text, const GstCLMatrix *matrix)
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
write_conversion (GString *text, const GstCLInstruction *instruction)
{
  GstCLMatrix matrix = gst_cl_color_matrix (instruction->from, instruction->to);

  if (instruction->frame)
    g_string_append_printf (text, "  c = gst_cl_convert (c, &gst_cl_n->%s);\n", instruction->frame);
  else if (instruction->to.format && gst_cl_format_is_float (instruction->to.format) &&
      instruction->to.format->model == GST_CL_MODEL_GRAY &&
      gst_cl_color_same_space (instruction->from, GST_CL_PLAIN_RGB))
    write_exact_gray (text, &matrix);
  else
    write_matrix (text, &matrix);
}

static void
write_number (GString *text, const GstCLInstruction *call, const GstCLParam *param)
{
  const gchar *scalar = param->type.scalar->name;

  if (param->type.width > 1)
    g_string_append_printf (text, "(%s%u) ", scalar, param->type.width);
  for (guint k = param->place; k < param->place + param->type.width; k++) {
    g_string_append (text, k > param->place ? ", " : "(");
    if (param->is_compiled_in && call->constants)
      g_string_append_printf (
          text, "%d", call->constants[param->first_constant + k - param->place]);
    else
      g_string_append_printf (text, "as_%s (gst_cl_n->word[%u])", scalar, call->first_word + k);
  }
  g_string_append (text, ")");
}

/* Writes the call as an expression. The output position is in x`place` and y`place`. */
void
gst_cl_instruction_write_call (
    GString *text, const GstCLInstruction *call, const gchar *color, guint place)
{
  g_string_append (text, call->op->function);
  for (guint i = 0; i < call->op->params->len; i++) {
    const GstCLParam *param = gst_cl_op_param (call->op, i);

    g_string_append (text, i == 0 ? " (" : ", ");
    if (param->kind == GST_CL_PARAM_INPUT)
      g_string_append (text, "GST_CL_ARGS");
    else if (param->kind == GST_CL_PARAM_GROUP)
      g_string_append (text, "result, shared");
    else if (param->kind == GST_CL_PARAM_COLOR)
      g_string_append (text, color);
    else if (param->kind == GST_CL_PARAM_POSITION)
      g_string_append_printf (text, "(int2) (x%u, y%u)", place, place);
    else if (param->kind == GST_CL_PARAM_TABLE)
      g_string_append_printf (text, "gst_cl_table%u", call->first_table + param->place);
    else
      write_number (text, call, param);
  }
  g_string_append (text, ")");
}

/* Not for moves and gathers. After a user's code, a clamp of `whole_vectors` is faster on a CPU. */
void
gst_cl_instruction_write (
    GString *text, const GstCLInstruction *instruction, guint place, gboolean whole_vectors)
{
  switch (instruction->kind) {
    case GST_CL_INSTRUCTION_CALL:
      g_string_append (text, "  c = ");
      gst_cl_instruction_write_call (text, instruction, "c", place);
      g_string_append (text, ";\n");
      break;
    case GST_CL_INSTRUCTION_CONVERT:
      write_conversion (text, instruction);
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
