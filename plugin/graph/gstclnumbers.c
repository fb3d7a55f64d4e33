/* Writes gst_cl_numbers, of kernels/prelude.cl: the source, the target, a Shared, any tiles with
 * their block's size, the other inputs, and the steps' words. In a generic kernel each Frame is
 * followed by a Format. */
#include "gstclnumbers.h"

#include "generator/gstclinstruction.h"

#include <string.h>

#define MAX_WORDS 1024
#define MAX_TABLES 64

typedef struct {
  cl_int width, height;
  cl_int chroma_width, chroma_height;
  /* For each plane, but in a generic kernel for each component. */
  cl_uint offset[4], stride[4];
} Frame;

typedef struct {
  /* The bytes from one sample of a component to the next, or 0 if it is not stored. */
  cl_int step[4];
  cl_int chroma_x, chroma_y, is_packed, has_alpha, type, shift;
  /* The highest code and its inverse, or 0 for floats. */
  cl_uint top;
  cl_float scale;
  /* From an input to the operation's space, and from that to the target. */
  cl_int converts;
  cl_float matrix[3][4];
} Format;

typedef struct {
  /* The size of the first gather's input. */
  cl_int gathered_width, gathered_height;
  /* From the steps that have them. */
  cl_int reach, first_row, n_rows;
  /* In each item of a tensor, over all its planes. */
  cl_int item_rows;
} Shared;

G_STATIC_ASSERT (sizeof (Shared) + (GST_CL_MAX_OP_INPUTS + 1) * (sizeof (Frame) + sizeof (Format)) +
        (MAX_WORDS + 2) * sizeof (guint32) + GST_CL_MAX_TILES * sizeof (GstCLTile) <=
    GST_CL_MAX_NUMBERS_BYTES);

/* `op` may be NULL. */
void
gst_cl_argument_count_add (GstCLArgumentCount *count, const GstCLOp *op)
{
  if (!op)
    return;
  count->n_words += op->n_words;
  count->n_tables += op->n_tables;
  count->n_tiles += gst_cl_op_has (op, GST_CL_OP_WIDE) && count->n_tiles < GST_CL_MAX_TILES;
  count->n_others += op->traits.n_inputs - 1;
}

static gsize
size_for (const GstCLArgumentCount *count, gboolean is_generic)
{
  return sizeof (Shared) + (2 + count->n_others) * (sizeof (Frame) + is_generic * sizeof (Format)) +
      (MAX (count->n_words, 1) + 2 * (count->n_tiles > 0)) * sizeof (guint32) +
      count->n_tiles * sizeof (GstCLTile);
}

/* Whether one kernel can take so much. */
gboolean
gst_cl_argument_count_fits (
    const GstCLArgumentCount *count, const GstCLContext *context, gboolean is_generic)
{
  gsize n_objects = 2 * GST_CL_MAX_PLANES + count->n_others + count->n_tables;

  return size_for (count, is_generic) + n_objects * sizeof (cl_ulong) <=
      context->max_argument_bytes &&
      count->n_words <= MAX_WORDS && count->n_tables <= MAX_TABLES;
}

gsize
gst_cl_numbers_get_size (const GstCLKey *key)
{
  GstCLArgumentCount count = { 0 };

  for (guint i = 0; i < key->n_steps; i++)
    gst_cl_argument_count_add (&count, key->steps[i].op);
  count.n_tiles = key->n_tiles;
  return size_for (&count, gst_cl_frame_key_is_generic (&key->source));
}

static const GstCLFormat *
stored_format (const GstCLView *view)
{
  return view->access == GST_CL_ACCESS_IMAGE ? gst_cl_image_view_format (view->info.format)
                                             : view->info.format;
}

/* How many chroma samples the frame has across and down. */
void
gst_cl_numbers_get_grid (const GstCLView *view, gsize size[2])
{
  const GstCLFormat *format = stored_format (view);
  GstCLPlane plane =
      gst_cl_frame_info_plane (&view->info, format->sub_x && format->planes[1] ? 1 : 0);

  size[0] = GST_VIDEO_SUB_SCALE (format->sub_x, view->info.width);
  size[1] = plane.rows;
}

static Frame
describe_frame (const GstCLView *view)
{
  const GstCLFormat *format = stored_format (view);
  gsize grid[2];

  gst_cl_numbers_get_grid (view, grid);

  Frame frame = { view->info.width, view->info.height, (cl_int) grid[0], (cl_int) grid[1] };
  for (guint p = 0; view->storage && format->planes[p]; p++) {
    frame.stride[p] = view->storage->layout.stride[p];
    frame.offset[p] = view->storage->layout.offset[p] +
        gst_cl_format_corner (format, p, view->x, view->y, frame.stride[p]);
  }
  return frame;
}

/* Turns the frame's planes into components, as kernels/generic.cl reads them. */
static void
locate_components (const GstCLView *view, Frame *frame, Format *generic)
{
  const GstCLFormat *format = stored_format (view);
  gboolean is_image = view->access == GST_CL_ACCESS_IMAGE;
  guint sample_bytes = gst_cl_format_sample_bytes (format);
  const Frame planes = *frame;

  for (guint p = 0; view->storage && format->planes[p]; p++) {
    const gchar *unit = format->planes[p];

    for (guint i = 0; unit[i]; i++) {
      gint component = gst_cl_component_of (unit[i]);
      guint k = component < 0 ? 3 : component;

      /* YUY2's unit has a second Y. */
      if (generic->step[k] > 0) {
        generic->step[k] /= 2;
      } else if (component >= 0 || !is_image) {
        frame->offset[k] = is_image ? p : planes.offset[p] + i * sample_bytes;
        frame->stride[k] =
            is_image ? gst_cl_image_channel_of (format, p, component) : planes.stride[p];
        generic->step[k] = (cl_int) gst_cl_format_unit_bytes (format, p);
      }
    }
  }
}

static guint32 *
append (guint32 *numbers, gconstpointer data, gsize size)
{
  return (guint32 *) memcpy (numbers, data, size) + size / sizeof *numbers;
}

/* `space` is the operation's, and is only set for a generic kernel. */
static guint32 *
append_frame (
    guint32 *numbers, const GstCLPass *pass, const GstCLView *view, const GstCLEncoding *space)
{
  Frame frame = describe_frame (view);

  if (!space)
    return append (numbers, &frame, sizeof frame);

  const GstCLFormat *format = stored_format (view);
  GstCLFrameKey key = gst_cl_pass_describe_view (pass, view);
  GstCLEncoding own = gst_cl_frame_key_space (&key);
  GstCLMatrix matrix =
      view == &pass->target ? gst_cl_color_matrix (*space, own) : gst_cl_color_matrix (own, *space);
  Format generic = { .chroma_x = key.chroma_x,
    .chroma_y = key.chroma_y,
    .is_packed = gst_cl_format_plane_is_subsampled (format, 0),
    .has_alpha = gst_cl_format_has_alpha (format),
    .type = format->type,
    .shift = (cl_int) (view->access == GST_CL_ACCESS_IMAGE ? -format->depth % 8 : format->shift),
    .top = (1U << format->depth) - 1,
    .converts = !gst_cl_color_same_space (own, *space) };

  generic.scale = generic.top ? 1.F / (cl_float) generic.top : 0;
  for (guint i = 0; i < 12; i++)
    generic.matrix[i / 4][i % 4] = (cl_float) matrix.m[i / 4][i % 4];
  locate_components (view, &frame, &generic);
  return append (append (numbers, &frame, sizeof frame), &generic, sizeof generic);
}

static Shared
describe_steps (const GstCLPass *pass, const GstCLContext *context)
{
  const GstCLFrameInfo *out = &pass->target.info;
  Shared shared = { pass->source.info.width, pass->source.info.height,
    .item_rows =
        out->n_items > 0 ? (cl_int) gst_cl_format_n_planes (out->format) * out->height : 0 };

  for (guint i = 0; i < pass->n_nodes; i++) {
    const GstCLStep *step = gst_cl_pass_get_step (pass, i, context);

    if (gst_cl_op_is (step->op, GST_CL_OP_GATHER) && !(i > 0 && step->continues)) {
      shared.gathered_width = step->in.width;
      shared.gathered_height = step->in.height;
      shared.reach = step->reach;
    } else if (gst_cl_op_has (step->op, GST_CL_OP_MASKS)) {
      shared.first_row = step->rows.first;
      shared.n_rows = step->rows.count;
    }
  }
  return shared;
}

/* `key` is the kernel's. Returns how many bytes that takes. */
gsize
gst_cl_numbers_write (const GstCLPass *pass, const GstCLKey *key, const GstCLTiles *tiles,
    const GstCLContext *context, guint32 *numbers)
{
  gboolean is_generic = gst_cl_frame_key_is_generic (&key->source);
  GstCLView others[GST_CL_MAX_OP_INPUTS - 1];
  guint n_others = gst_cl_pass_get_others (pass, others);
  Shared shared = describe_steps (pass, context);
  GstCLEncoding before = GST_CL_PLAIN_RGB, after = GST_CL_PLAIN_RGB;

  if (is_generic) {
    const GstCLOp *op = key->n_steps > 0 ? key->steps[0].op : NULL;
    GstCLEncoding in = gst_cl_frame_info_encoding (&pass->source.info);

    before = gst_cl_op_input_space (op, in);
    after = gst_cl_op_result_space (op, in, gst_cl_frame_info_encoding (&pass->target.info));
  }
  numbers = append_frame (numbers, pass, &pass->source, is_generic ? &before : NULL);
  numbers = append_frame (numbers, pass, &pass->target, is_generic ? &after : NULL);
  numbers = append (numbers, &shared, sizeof shared);
  if (tiles->count > 0) {
    *numbers++ = tiles->patch_width;
    *numbers++ = tiles->patch_height;
    numbers = append (numbers, tiles->each, tiles->count * sizeof (GstCLTile));
  }
  for (guint i = 0; i < n_others; i++)
    numbers = append_frame (numbers, pass, &others[i], is_generic ? &after : NULL);
  *numbers = 0;
  for (guint i = 0; i < pass->n_nodes; i++)
    numbers += gst_cl_step_get_words (
        gst_cl_pass_get_step (pass, i, context), pass->nodes[i]->time, numbers);
  return gst_cl_numbers_get_size (key);
}
