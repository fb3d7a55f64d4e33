/* Steps, and the words that carry their numbers to a kernel. */
#include "gstclstep.h"

#include "memory/gstclcolor.h"
#include "memory/gstcltransfer.h"

#include <string.h>

GstCLStep *
gst_cl_step_new (const GstCLOp *op, const GstCLFrameInfo *in, const GstCLFrameInfo *out)
{
  GstCLStep *step =
      g_atomic_rc_box_alloc0 (sizeof (GstCLStep) + (op ? op->n_words : 0) * sizeof (guint32));

  step->op = op ? gst_cl_op_ref (op) : NULL;
  step->in = *in;
  step->out = *out;
  if (op && op->n_tables > 0)
    step->tables = g_atomic_rc_box_alloc0 (op->n_tables * sizeof (GstCLStorage *));
  if (op && (op->flags & GST_CL_OP_YUV)) {
    const GstCLColor from_rgb = { GST_VIDEO_COLOR_MATRIX_BT601, .limited_range = TRUE };

    step->yuv.format = gst_cl_format_find ("AYUV");
    step->yuv.color = in->format->model == GST_CL_MODEL_RGB ? from_rgb : in->color;
  }
  step->keeps_chroma = !gst_cl_step_is (step, GST_CL_OP_MOVE) && in->width == out->width &&
      in->height == out->height;
  return step;
}

static GstCLStep *
new_shift (
    GstCLBuiltin *builtin, const GstCLFrameInfo *in, const GstCLFrameInfo *out, gint x, gint y)
{
  GstCLStep *step = gst_cl_step_new (gst_cl_builtin_get_op (builtin), in, out);

  GST_CL_STEP_SET (step, "corner", x, y);
  step->keeps_chroma =
      x % gst_cl_frame_info_grid_x (in) == 0 && y % gst_cl_frame_info_grid_y (in) == 0;
  return step;
}

/* The window of `out`'s size whose top left pixel is (x, y). */
GstCLStep *
gst_cl_step_new_crop (const GstCLFrameInfo *in, const GstCLFrameInfo *out, gint x, gint y)
{
  static GstCLBuiltin crop = { "crop.cl", "gst_cl_crop", GST_CL_OP_MOVE };

  return new_shift (&crop, in, out, x, y);
}

/* The input with its top left pixel at (x, y), and its edges repeated to fill `out`. */
GstCLStep *
gst_cl_step_new_place (const GstCLFrameInfo *in, const GstCLFrameInfo *out, gint x, gint y)
{
  static GstCLBuiltin place = { "border.cl", "gst_cl_place", GST_CL_OP_MOVE };

  return new_shift (&place, in, out, x, y);
}

/* The same operation, numbers and tables, between other frames. */
GstCLStep *
gst_cl_step_copy (const GstCLStep *step, const GstCLFrameInfo *in, const GstCLFrameInfo *out)
{
  GstCLStep *copy = gst_cl_step_new (step->op, in, out);

  memcpy (copy->words, step->words, gst_cl_step_n_words (step) * sizeof (guint32));
  for (guint i = 0; i < gst_cl_step_n_tables (step); i++)
    copy->tables[i] = step->tables[i] ? gst_cl_storage_ref (step->tables[i]) : NULL;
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
    g_clear_pointer (&step->tables[i], gst_cl_storage_unref);
  if (step->tables)
    g_atomic_rc_box_release (step->tables);
  g_clear_pointer (&step->op, gst_cl_op_unref);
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

  g_assert (param);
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

/* For an operation with GST_CL_OP_ANY_SPACE: the colour as its input would store it. */
void
gst_cl_step_set_color (GstCLStep *step, const gchar *name, const gdouble rgba[4])
{
  GstCLMatrix matrix = gst_cl_color_matrix (NULL, &step->in);
  gdouble color[4] = { matrix.m[0][3], matrix.m[1][3], matrix.m[2][3], rgba[3] };

  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++)
      color[i] += matrix.m[i][j] * rgba[j];
  }
  gst_cl_step_set (step, name, color, G_N_ELEMENTS (color));
}

void
gst_cl_step_set_table (GstCLStep *step, const gchar *name, GstCLStorage *table)
{
  step->tables[find_param (step, name)->place] = gst_cl_storage_ref (table);
}

/* For a table that is made anew for each frame. */
gboolean
gst_cl_step_upload_table (GstCLStep *step, const gchar *name, gconstpointer data, gsize size,
    GstCLArena *arena, GError **error)
{
  GstCLStorage *table = gst_cl_transfer_write_bytes (arena, data, size, error);

  step->tables[find_param (step, name)->place] = table;
  return table != NULL;
}

gboolean
gst_cl_step_set_value (
    GstCLStep *step, const GstCLParam *param, const GValue *value, GError **error)
{
  return gst_cl_value_convert (value, param->name, param->type, &step->words[param->place], error);
}

/* Equal for steps that, between the same formats, make the same code. */
guint64
gst_cl_step_digest (const GstCLStep *step)
{
  guint64 digest = (step->op ? step->op->digest : 0) + step->keeps_chroma;

  for (guint i = 0; step->op && i < step->op->params->len; i++) {
    const GstCLParam *param = gst_cl_op_param (step->op, i);

    for (guint k = 0; param->is_compiled_in && k < param->type.width; k++)
      digest = gst_cl_digest_add (digest, step->words[param->place + k]);
  }
  return digest;
}

void
gst_cl_step_get_words (const GstCLStep *step, GstCLFrameTime moment, guint32 *words)
{
  if (!step->op)
    return;

  memcpy (words, step->words, step->op->n_words * sizeof (guint32));
  for (guint i = 0; i < step->op->params->len; i++) {
    const GstCLParam *param = gst_cl_op_param (step->op, i);
    guint32 *word = &words[param->place];

    if (param->kind == GST_CL_PARAM_SIZE) {
      word[0] = step->in.width;
      word[1] = step->in.height;
    } else if (param->kind == GST_CL_PARAM_INDEX) {
      *word = moment.index;
    } else if (param->kind == GST_CL_PARAM_ITERATION) {
      *word = moment.iteration;
    } else if (param->kind == GST_CL_PARAM_TIME) {
      memcpy (word, &moment.time, sizeof *word);
    }
  }
}
