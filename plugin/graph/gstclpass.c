/* Makes passes of nodes, and says how they read and write their frames. */
#include "gstclpass.h"

#include <string.h>

static GstCLView
view_of (const GstCLNode *node)
{
  if (node->kind == GST_CL_NODE_BLANK)
    return (GstCLView){ node->info, GST_CL_ACCESS_BLANK };
  return (GstCLView){ node->info, node->spec.is_image ? GST_CL_ACCESS_IMAGE : GST_CL_ACCESS_BUFFER,
    node->result };
}

/* One pass of all the steps that lead up to `node`. If that is no step, the pass copies it. */
void
gst_cl_pass_init (GstCLPass *pass, GstCLNode *node, GstCLStorageSpec target)
{
  *pass = (GstCLPass){ .target = { node->info,
                           target.is_image ? GST_CL_ACCESS_IMAGE : GST_CL_ACCESS_BUFFER } };
  for (const GstCLNode *step = node; step->kind == GST_CL_NODE_STEP; step = step->inputs[0])
    pass->n_nodes++;
  for (guint i = pass->n_nodes; i-- > 0; node = node->inputs[0])
    pass->nodes[i] = node;
  pass->source_node = node;
  pass->source = view_of (node);
}

/* Moves the first `n_before` steps to a pass of their own, which writes a frame for the rest. */
void
gst_cl_pass_split (
    GstCLPass *pass, guint n_before, const GstCLFrameInfo *between, GstCLPass *before)
{
  *before = *pass;
  before->n_nodes = n_before;
  before->goes_on = TRUE;
  before->in_place = FALSE;
  before->target = pass->source = (GstCLView){ *between, GST_CL_ACCESS_BUFFER };
  pass->source_node = NULL;
  pass->n_nodes -= n_before;
  memmove (pass->nodes, pass->nodes + n_before, pass->n_nodes * sizeof (GstCLNode *));
}

static gboolean
is_irregular (const GstCLView *view)
{
  return gst_cl_format_is_irregular (view->info.format);
}

/* Appends a pass of the first steps of `rest`, which makes such a frame in a regular format. */
static void
add_first (GstCLPass *rest, guint n_steps, const GstCLFrameInfo *made, GArray *passes)
{
  GstCLFrameInfo between = gst_cl_frame_info_regular (made);
  GstCLPass before;

  gst_cl_pass_split (rest, n_steps, &between, &before);
  g_array_append_val (passes, before);
}

/* The regular format for 4:1:1 is 4:4:4, and interpolating on the way would blur the chroma. */
static GstCLPass
prepare_split (const GstCLPass *pass)
{
  GstCLPass rest = *pass;

  rest.repeats_chroma |= gst_cl_format_has_quarter_chroma (pass->target.info.format) &&
      gst_cl_pass_describe_view (pass, &pass->target).chroma_x == GST_CL_CHROMA_REPEATED;
  return rest;
}

/* Appends the pass. If it writes an irregular format, that takes a second pass, which only copies.
 */
void
gst_cl_pass_add (const GstCLPass *pass, GArray *passes)
{
  GstCLPass rest = prepare_split (pass);

  if (is_irregular (&pass->target))
    add_first (&rest, rest.n_nodes, &pass->target.info, passes);
  g_array_append_val (passes, rest);
}

/* Appends passes that do the same with one step each, between buffers of regular formats. Their
 * kernels do not depend on the neighbouring elements, so each element can have its own built ahead.
 */
void
gst_cl_pass_add_stand_ins (const GstCLPass *pass, GArray *passes)
{
  gboolean writes_images = pass->target.access == GST_CL_ACCESS_IMAGE;
  gboolean reads_apart = pass->source.access == GST_CL_ACCESS_IMAGE || is_irregular (&pass->source);
  GstCLPass rest = prepare_split (pass);

  rest.is_stand_in = TRUE;
  if (reads_apart && (rest.n_nodes > 0 || writes_images || is_irregular (&pass->target)))
    add_first (&rest, 0, &pass->source.info, passes);
  while (rest.n_nodes > !writes_images)
    add_first (&rest, 1, &rest.nodes[0]->info, passes);
  gst_cl_pass_add (&rest, passes);
}

const GstCLStep *
gst_cl_pass_get_step (const GstCLPass *pass, guint index, const GstCLContext *context)
{
  const GstCLStep *step = pass->nodes[index]->step;

  return pass->is_stand_in && step->stand_in && !gst_cl_context_builds_in_background (context)
      ? step->stand_in
      : step;
}

/* Fills in the inputs after the first, and returns how many there are. One step at most has any. */
guint
gst_cl_pass_get_others (const GstCLPass *pass, GstCLView *others)
{
  guint count = 0;

  for (guint i = 0; i < pass->n_nodes; i++) {
    for (guint k = 1; k < gst_cl_step_n_inputs (pass->nodes[i]->step); k++)
      others[count++] = pass->in_place ? pass->target : view_of (pass->nodes[i]->inputs[k]);
  }
  return count;
}

static gboolean
has_move (const GstCLPass *pass)
{
  for (guint i = 0; i < pass->n_nodes; i++) {
    if (gst_cl_op_is (pass->nodes[i]->step->op, GST_CL_OP_MOVE))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_cl_pass_keeps_chroma (const GstCLPass *pass)
{
  for (guint i = 0; i < pass->n_nodes; i++) {
    if (!pass->nodes[i]->step->keeps_chroma)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_pass_works_on_codes (const GstCLPass *pass, const GstCLContext *context)
{
  return pass->n_nodes == 1 && gst_cl_step_works_on_codes (pass->nodes[0]->step, context) &&
      pass->source.access == GST_CL_ACCESS_BUFFER && pass->target.access == GST_CL_ACCESS_BUFFER &&
      pass->source.info.format == pass->nodes[0]->info.format &&
      pass->target.info.format == pass->nodes[0]->info.format;
}

static GstCLChroma
chroma_mode (guint subsampled, gboolean fields, gboolean repeated, gboolean cosited)
{
  if (!subsampled)
    return GST_CL_CHROMA_FULL;
  if (fields)
    return GST_CL_CHROMA_FIELDS;
  return repeated ? GST_CL_CHROMA_REPEATED
      : cosited   ? GST_CL_CHROMA_COSITED
                  : GST_CL_CHROMA_CENTRED;
}

/* Chroma is repeated and averaged along an axis that keeps its grid from input to target, and
 * otherwise interpolated. In place it always is: a work-item must touch no samples but its own. */
GstCLFrameKey
gst_cl_pass_describe_view (const GstCLPass *pass, const GstCLView *view)
{
  const GstCLFrameInfo *a = &view->info,
                       *b = view == &pass->target ? &pass->source.info : &pass->target.info;
  GstCLFrameKey key = { gst_cl_frame_info_encoding (a), view->access, .is_tensor = a->n_items > 0 };
  const GstCLFormat *stored = gst_cl_frame_key_format (&key);
  gboolean kept = gst_cl_pass_keeps_chroma (pass),
           in_place = pass->in_place && view != &pass->source;
  gboolean same_x =
      kept && a->format->sub_x == b->format->sub_x && a->color.cosited_x == b->color.cosited_x;
  gboolean same_y =
      kept && a->format->sub_y == b->format->sub_y && a->color.cosited_y == b->color.cosited_y;

  /* A move may have swapped the axes. */
  if (has_move (pass))
    same_x = same_y = same_x && same_y;
  if (pass->repeats_chroma)
    same_x = same_y = TRUE;
  key.chroma_x = chroma_mode (stored->sub_x, FALSE, same_x || in_place, a->color.cosited_x);
  key.chroma_y = chroma_mode (stored->sub_y, a->interlaced, same_y || in_place, a->color.cosited_y);
  return key;
}

/* Whether every plane is in a buffer, with integers in units of 1, 2 or 4 bytes, and has at least
 * two. */
gboolean
gst_cl_view_can_load_pairs (const GstCLView *view)
{
  const GstCLFormat *format = view->info.format;
  gboolean fits = view->access == GST_CL_ACCESS_BUFFER && !gst_cl_format_is_float (format) &&
      !is_irregular (view) && view->info.width > 2;

  for (guint p = 0; fits && format->planes[p]; p++)
    fits = 4 % gst_cl_format_unit_bytes (format, p) == 0;
  return fits;
}
