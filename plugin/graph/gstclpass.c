/* Makes passes of nodes, and says what their kernels must be compiled for. */
#include "gstclpass.h"

#include "gstclnumbers.h"

#include <string.h>

/* How many taps a work-item can have under way on a GPU with few registers: for rows that share
 * some, and for the pixels of a chroma sample, each of whose taps is a load from several planes. */
#define MOST_ROW_TAPS 48
#define MOST_CHROMA_TAPS 32
/* Of a work-item on a CPU. */
#define TRANSPOSED_ROWS 32
/* Up to so many taps, rows are worth having under way together: any taps, and near ones. */
#define FEW_TAPS 4
#define FEW_NEAR_TAPS 13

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

/* Formats with padding bytes are left out, because a store sets those. */
static gboolean
only_moves_words (const GstCLKey *key)
{
  const GstCLEncoding *in = &key->source.encoding;
  gboolean only = in->format->depth == 8 && strchr (in->format->planes[0], 'A') &&
      key->source.access == GST_CL_ACCESS_BUFFER && key->target.access == GST_CL_ACCESS_BUFFER &&
      memcmp (&key->target.encoding, in, sizeof *in) == 0;

  for (guint i = 0; only && i < key->n_steps; i++)
    only = gst_cl_op_is (key->steps[i].op, GST_CL_OP_MOVE) &&
        memcmp (&key->steps[i].out, in, sizeof *in) == 0;
  return only;
}

/* Whether it turns the picture, and does no more to a pixel than a single loop can. */
static gboolean
only_transposes (const GstCLKey *key)
{
  gboolean transposes = FALSE;

  for (guint i = 0; i < key->n_steps; i++) {
    const GstCLOp *op = key->steps[i].op;

    if (op && (op->user || gst_cl_op_is (op, GST_CL_OP_GATHER)))
      return FALSE;
    transposes |= gst_cl_op_has (op, GST_CL_OP_TRANSPOSES);
  }
  return transposes && key->target.chroma_x == GST_CL_CHROMA_FULL &&
      !gst_cl_frame_key_is_irregular (&key->target);
}

static gboolean
has_irregular_frame (const GstCLKey *key)
{
  gboolean has =
      gst_cl_frame_key_is_irregular (&key->source) || gst_cl_frame_key_is_irregular (&key->target);

  for (guint i = 0; i < key->n_others; i++)
    has |= gst_cl_frame_key_is_irregular (&key->others[i]);
  return has;
}

/* Takes out all that a generic kernel finds in its arguments, if they can hold it. */
static gboolean
make_generic (GstCLKey *key, const GstCLContext *context)
{
  const GstCLOp *op = key->n_steps > 0 ? key->steps[0].op : NULL;
  GstCLFrameKey *frames[] = { &key->source, &key->target };
  GstCLArgumentCount count = { 0 };

  gst_cl_argument_count_add (&count, op);
  if (has_irregular_frame (key) || !gst_cl_argument_count_fits (&count, context, TRUE))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    *frames[i] = (GstCLFrameKey){ .access = MAX (frames[i]->access, GST_CL_ACCESS_BUFFER) };
  for (guint i = 0; i < key->n_others; i++)
    key->others[i] = (GstCLFrameKey){ .access = GST_CL_ACCESS_BUFFER };
  key->target.is_tensor = key->target.access == GST_CL_ACCESS_BUFFER;
  key->steps[0] = (GstCLStepKey){ op };
  key->in_place = FALSE;
  return TRUE;
}

static guint
count_chroma_taps (GstCLChroma chroma)
{
  return chroma == GST_CL_CHROMA_FULL ? 1 : chroma == GST_CL_CHROMA_COSITED ? 3 : 2;
}

/* Has a work-item compute fewer pixels at once, where all of their taps would not fit. */
static void
save_registers (const GstCLPass *pass, GstCLKey *key)
{
  guint n_pixels =
      count_chroma_taps (key->target.chroma_x) * count_chroma_taps (key->target.chroma_y);

  key->has_few_registers = TRUE;
  for (guint i = 0; i < pass->n_nodes; i++) {
    const GstCLStep *step = pass->nodes[i]->step;

    if (!gst_cl_op_is (step->op, GST_CL_OP_GATHER))
      continue;
    while (key->item_rows > 1 && (key->item_rows * step->taps > MOST_ROW_TAPS || !key->shares_rows))
      key->item_rows /= 2;
    /* In place, a pixel must not be stored before all have been read. */
    key->takes_turns = n_pixels > 1 && !pass->in_place &&
        n_pixels * step->taps * gst_cl_step_n_inputs (step) > MOST_CHROMA_TAPS;
  }
}

static const GstCLStep *
find_first_gather (const GstCLPass *pass)
{
  for (guint i = 0; i < pass->n_nodes; i++) {
    if (gst_cl_op_is (pass->nodes[i]->step->op, GST_CL_OP_GATHER))
      return pass->nodes[i]->step;
  }
  return NULL;
}

/* Rows of a work-item have no taps in common if those lie far apart. */
static gboolean
shares_taps (const GstCLStep *gather)
{
  return gather && gst_cl_op_has (gather->op, GST_CL_OP_SHARES_ROWS) &&
      gather->footprint.down - gather->footprint.up < 2 * gather->taps;
}

static gboolean
has_few_loads (const GstCLStep *gather)
{
  return !gather ||
      (!gather->op->user && gather->op->traits.n_inputs == 1 && gather->taps > 1 &&
          gather->taps <=
              (gst_cl_op_has (gather->op, GST_CL_OP_HAS_REACH) ? FEW_NEAR_TAPS : FEW_TAPS));
}

/* Where a pixel takes few loads, several rows keep more of them under way, and share the work of
 * finding the column. Without floats there are registers for twice as many. */
static void
choose_rows (const GstCLPass *pass, GstCLKey *key)
{
  const GstCLStep *gather = find_first_gather (pass);
  gboolean is_light = key->on_codes || key->source.access == GST_CL_ACCESS_WORDS;
  gint rows = GST_CL_ITEM_ROWS << is_light;

  if (key->n_tiles > 0) {
    key->shares_rows = shares_taps (gather);
    key->item_rows = key->shares_rows ? rows : gather->taps <= FEW_TAPS ? rows / 2 : 1;
  } else if (key->target.chroma_x == GST_CL_CHROMA_FULL &&
      !gst_cl_frame_key_is_irregular (&key->target) && !gst_cl_key_works_in_groups (key)) {
    key->shares_rows = (key->on_codes || shares_taps (gather)) && !pass->in_place &&
        pass->target.info.height >= rows;
    key->item_rows = key->shares_rows || has_few_loads (gather) ? rows : 1;
  }
}

void
gst_cl_pass_get_key (const GstCLPass *pass, const GstCLContext *context, GstCLKey *key)
{
  GstCLView others[GST_CL_MAX_OP_INPUTS - 1];

  memset (key, 0, offsetof (GstCLKey, steps));
  key->item_rows = 1;
  key->in_place = pass->in_place;
  key->uses_fma = !context->loops_over_rows && context->traits & GST_CL_DRIVER_FAST_FMA;
  key->source = gst_cl_pass_describe_view (pass, &pass->source);
  key->target = gst_cl_pass_describe_view (pass, &pass->target);
  key->n_others = gst_cl_pass_get_others (pass, others);
  for (guint i = 0; i < key->n_others; i++)
    key->others[i] = gst_cl_pass_describe_view (pass, &others[i]);
  /* A store converts by itself, so a conversion that stands alone is the same as a copy. */
  key->n_steps = pass->n_nodes == 1 && !pass->nodes[0]->step->op ? 0 : pass->n_nodes;
  for (guint i = 0; i < key->n_steps; i++)
    key->steps[i] = gst_cl_step_get_key (gst_cl_pass_get_step (pass, i, context));
  /* A GPU's stand-ins need no build even for new caps. On a CPU that would be far too slow. */
  if (pass->is_stand_in && gst_cl_context_builds_in_background (context) &&
      make_generic (key, context))
    return;

  const GstCLOp *gather = gst_cl_key_find (key, GST_CL_OP_GATHER);
  GstCLTiles tiles;

  key->for_cpu = context->loops_over_rows;
  gst_cl_tiles_plan (&tiles, pass, context);
  key->n_tiles = tiles.count;
  key->on_codes = gst_cl_pass_works_on_codes (pass, context);
  key->loads_pairs = key->for_cpu && gather && gst_cl_view_can_load_pairs (&pass->source);
  if (only_moves_words (key))
    key->source.access = key->target.access = GST_CL_ACCESS_WORDS;
  if (!key->for_cpu)
    choose_rows (pass, key);
  else if (only_transposes (key))
    key->item_rows = TRANSPOSED_ROWS;
  if (!key->for_cpu && context->traits & GST_CL_DRIVER_FEW_REGISTERS)
    save_registers (pass, key);
}
