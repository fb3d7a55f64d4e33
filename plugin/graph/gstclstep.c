/* Steps, and the words that carry their numbers to a kernel. */
#include "gstclstep.h"

#include "gstclnode.h"

#include <string.h>

GstCLStep *
gst_cl_step_new (const GstCLOp *op, const GstCLFrameInfo *in, const GstCLFrameInfo *out)
{
  GstCLStep *step =
      g_atomic_rc_box_alloc0 (sizeof (GstCLStep) + (op ? op->n_words : 0) * sizeof (guint32));

  step->op = op ? gst_cl_cached_ref ((GstCLOp *) op) : NULL;
  step->in = *in;
  step->out = *out;
  step->tables = g_new0 (GstCLNode *, gst_cl_step_n_tables (step));
  step->taps = op ? op->traits.taps : 1;
  step->keeps_chroma =
      !gst_cl_op_is (op, GST_CL_OP_MOVE) && in->width == out->width && in->height == out->height;
  return step;
}

static GstCLStep *
new_shift (
    GstCLBuiltin *builtin, const GstCLFrameInfo *in, const GstCLFrameInfo *out, gint x, gint y)
{
  GstCLStep *step = gst_cl_step_new (gst_cl_builtin_get_op (builtin), in, out);

  GST_CL_STEP_SET (step, "corner", x, y);
  step->keeps_pairs = x % 2 == 0;
  step->keeps_chroma =
      x % gst_cl_frame_info_grid_x (in) == 0 && y % gst_cl_frame_info_grid_y (in) == 0;
  return step;
}

/* The window of `out`'s size whose top left pixel is (x, y). */
GstCLStep *
gst_cl_step_new_crop (const GstCLFrameInfo *in, const GstCLFrameInfo *out, gint x, gint y)
{
  static GstCLBuiltin crop = { "crop.cl", "gst_cl_crop",
    { GST_CL_OP_MOVE, GST_CL_OP_RIGID | GST_CL_OP_MOVES_PAIRS, 1 } };

  return new_shift (&crop, in, out, x, y);
}

/* The input with its top left pixel at (x, y), and its edges repeated to fill `out`. */
GstCLStep *
gst_cl_step_new_place (const GstCLFrameInfo *in, const GstCLFrameInfo *out, gint x, gint y)
{
  static GstCLBuiltin place = { "border.cl", "gst_cl_place", { GST_CL_OP_MOVE } };

  return new_shift (&place, in, out, x, y);
}

/* The same operation, numbers and tables, between other frames. */
GstCLStep *
gst_cl_step_copy (const GstCLStep *step, const GstCLFrameInfo *in, const GstCLFrameInfo *out)
{
  GstCLStep *copy = gst_cl_step_new (step->op, in, out);

  memcpy (copy->words, step->words, gst_cl_step_n_words (step) * sizeof (guint32));
  for (guint i = 0; i < gst_cl_step_n_tables (step); i++)
    copy->tables[i] = step->tables[i] ? gst_cl_node_ref (step->tables[i]) : NULL;
  copy->taps = step->taps;
  return copy;
}

GstCLStep *
gst_cl_step_ref (const GstCLStep *step)
{
  return g_atomic_rc_box_acquire ((GstCLStep *) step);
}

static void
step_clear (GstCLStep *step)
{
  for (guint i = 0; i < gst_cl_step_n_tables (step); i++)
    g_clear_pointer (&step->tables[i], gst_cl_node_unref);
  g_free (step->tables);
  g_clear_pointer (&step->stand_in, gst_cl_step_unref);
  g_clear_pointer (&step->op, gst_cl_cached_unref);
}

void
gst_cl_step_unref (GstCLStep *step)
{
  g_atomic_rc_box_release_full (step, (GDestroyNotify) step_clear);
}

static const GstCLParam *
find_param (const GstCLStep *step, const gchar *name)
{
  const GstCLParam *param = step->op ? gst_cl_op_find_param (step->op, name) : NULL;

  if (!param)
    g_error ("%s has no parameter %s", gst_cl_step_get_name (step), name);
  return param;
}

/* There must be as many numbers as the parameter's type has components. */
void
gst_cl_step_set (GstCLStep *step, const gchar *name, const gdouble *numbers, guint n_numbers)
{
  const GstCLParam *param = find_param (step, name);

  g_assert (n_numbers == param->type.width);
  for (guint k = 0; k < n_numbers; k++)
    gst_cl_scalar_store (param->type.scalar, numbers[k], &step->words[param->place + k]);
}

/* For an operation with GST_CL_OP_ANY_SPACE: the sRGB colour as its input would store it. */
void
gst_cl_step_set_color (GstCLStep *step, const gchar *name, const gdouble rgba[4])
{
  GstCLMatrix matrix =
      gst_cl_color_matrix (GST_CL_PLAIN_RGB, gst_cl_frame_info_encoding (&step->in));
  gdouble color[4] = { matrix.m[0][3], matrix.m[1][3], matrix.m[2][3], rgba[3] };
  gdouble rgb[3] = { rgba[0], rgba[1], rgba[2] };

  gst_cl_light_from_srgb (step->in.light, rgb);
  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++)
      color[i] += matrix.m[i][j] * rgb[j];
  }
  gst_cl_step_set (step, name, color, G_N_ELEMENTS (color));
}

/* The table may be any node, computed or not. The operation reads its storage as floats. */
void
gst_cl_step_set_table (GstCLStep *step, const gchar *name, GstCLNode *table)
{
  gst_cl_node_take (&step->tables[find_param (step, name)->place], gst_cl_node_ref (table));
}

gboolean
gst_cl_step_set_value (
    GstCLStep *step, const GstCLParam *param, const GValue *value, GError **error)
{
  return gst_cl_value_convert (value, param->name, param->type, &step->words[param->place], error);
}

GstCLStepKey
gst_cl_step_get_key (const GstCLStep *step)
{
  GstCLStepKey key = { step->op, gst_cl_frame_info_encoding (&step->out) };

  for (guint i = 0; step->op && step->op->n_constants > 0 && i < step->op->params->len; i++) {
    const GstCLParam *param = gst_cl_op_param (step->op, i);

    if (param->is_compiled_in)
      memcpy (&key.constants[param->first_constant], &step->words[param->place],
          param->type.width * sizeof (gint32));
  }
  return key;
}

/* Returns how many it has written. */
guint
gst_cl_step_get_words (const GstCLStep *step, GstCLFrameTime time, guint32 *words)
{
  if (!step->op)
    return 0;

  memcpy (words, step->words, step->op->n_words * sizeof (guint32));
  for (guint i = 0; i < step->op->params->len; i++) {
    const GstCLParam *param = gst_cl_op_param (step->op, i);
    guint32 *word = &words[param->place];

    if (param->kind == GST_CL_PARAM_SIZE) {
      word[0] = step->in.width;
      word[1] = step->in.height;
    } else if (param->kind == GST_CL_PARAM_INDEX) {
      *word = time.index;
    } else if (param->kind == GST_CL_PARAM_ITERATION) {
      *word = time.iteration;
    } else if (param->kind == GST_CL_PARAM_TIME) {
      memcpy (word, &time.time, sizeof *word);
    }
  }
  return step->op->n_words;
}

/* Whether it needs no floats as a pass of its own. A GPU's loop takes words, and several rows.
 * Intel's compiler would keep a large square of integers in memory. */
gboolean
gst_cl_step_works_on_codes (const GstCLStep *step, const GstCLContext *context)
{
  const GstCLFormat *format = step->in.format;
  GstCLEncoding in = gst_cl_frame_info_encoding (&step->in);

  return gst_cl_op_has (step->op, GST_CL_OP_ONLY_COMPARES) && format->depth == 8 &&
      !format->planes[1] && !format->sub_x && step->out.format == format &&
      gst_cl_color_same_space (in, gst_cl_frame_info_encoding (&step->out)) &&
      (gst_cl_op_has (step->op, GST_CL_OP_ANY_SPACE) ||
          (format->model != GST_CL_MODEL_YUV && !in.color.limited_range)) &&
      (context->loops_over_rows ||
          (gst_cl_format_unit_bytes (format, 0) == 4 && step->in.height >= 2 * GST_CL_ITEM_ROWS &&
              (step->taps <= 9 || !(context->traits & GST_CL_DRIVER_FEW_REGISTERS))));
}
