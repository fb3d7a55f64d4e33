/* Makes a pass's key, and so chooses the shape of its work-items. */
#include "gstclnumbers.h"

#include <string.h>

/* How many taps a work-item can have under way on a GPU with few registers: for rows that share
 * some, and for the pixels of a chroma sample, each of whose taps is a load from several planes. */
#define MOST_ROW_TAPS 48
#define MOST_CHROMA_TAPS 32
/* Of a work-item on a CPU. */
#define TRANSPOSED_ROWS 32
#define RING_ROWS 32
/* Up to so many taps, rows are worth having under way together: any taps, and near ones. */
#define FEW_TAPS 4
#define FEW_NEAR_TAPS 13

/* Whether it only moves pixels of four bytes, of which one is `fourth`: alpha or padding. */
static gboolean
only_moves_words (const GstCLKey *key, gchar fourth)
{
  const GstCLEncoding *in = &key->source.encoding;
  gboolean only = in->format->depth == 8 && strchr (in->format->planes[0], fourth) &&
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
  for (guint i = 0; i < key->n_steps; i++) {
    const GstCLOp *op = key->steps[i].op;

    if (op && (op->user || gst_cl_op_is (op, GST_CL_OP_GATHER)))
      return FALSE;
  }
  return gst_cl_key_transposes (key) && key->target.chroma_x == GST_CL_CHROMA_FULL &&
      !gst_cl_frame_key_is_irregular (&key->target);
}

static gboolean
moves_words (const GstCLKey *key)
{
  return only_moves_words (key, 'A') || only_moves_words (key, 'x');
}

static gboolean
moves_words_rigidly (const GstCLKey *key)
{
  gboolean moves = moves_words (key);

  for (guint i = 0; moves && i < key->n_steps; i++)
    moves = gst_cl_op_has (key->steps[i].op, GST_CL_OP_RIGID);
  return moves;
}

/* It pays where either end has subsampled chroma. A stand-in must not come in more kinds than an
 * element foresees, which is on the grid of its input's chroma and off it. */
static gboolean
moves_pairs (const GstCLPass *pass)
{
  gboolean stores_pairs = pass->target.info.format->sub_x && !pass->is_stand_in, moves = FALSE;

  for (guint i = 0; i < pass->n_nodes; i++) {
    const GstCLStep *step = pass->nodes[i]->step;

    if (!gst_cl_op_has (step->op, GST_CL_OP_MOVES_PAIRS))
      continue;
    if (!step->keeps_pairs || !(step->in.format->sub_x ? step->keeps_chroma : stores_pairs))
      return FALSE;
    moves = TRUE;
  }
  return moves;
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

/* A user's code may be of any size, and before a gather it is there once for each tap. */
static gboolean
has_few_loads (const GstCLPass *pass, const GstCLStep *gather)
{
  if (!gather)
    return TRUE;
  for (guint i = 0; i < pass->n_nodes; i++) {
    if (pass->nodes[i]->step->op && pass->nodes[i]->step->op->user)
      return FALSE;
  }
  return gather->op->traits.n_inputs == 1 && gather->taps > 1 &&
      gather->taps <= (gst_cl_op_has (gather->op, GST_CL_OP_HAS_REACH) ? FEW_NEAR_TAPS : FEW_TAPS);
}

/* Where a pixel takes few loads, several rows keep more of them under way, and share the work of
 * finding the column. Without floats there are registers for twice as many. */
static void
choose_rows (const GstCLPass *pass, GstCLKey *key)
{
  const GstCLStep *gather = find_first_gather (pass);
  gint rows = GST_CL_ITEM_ROWS << key->on_codes;

  if (key->n_tiles > 0) {
    key->shares_rows = shares_taps (gather);
    key->item_rows = key->shares_rows ? rows : gather->taps <= FEW_TAPS ? rows / 2 : 1;
  } else if (key->target.chroma_x == GST_CL_CHROMA_FULL &&
      !gst_cl_frame_key_is_irregular (&key->target) && !gst_cl_key_works_in_groups (key)) {
    key->shares_rows = (key->on_codes || shares_taps (gather)) && !pass->in_place &&
        pass->target.info.height >= rows;
    key->item_rows = key->shares_rows || has_few_loads (pass, gather) ? rows : 1;
  }
}

/* A tap at a computed column is one load for a whole pixel of floats, and four for a CPU that takes
 * the components apart. With a move it could be a letterbox, whose rows only that loop skips. */
static gboolean
is_faster_by_pixel (const GstCLPass *pass, const GstCLKey *key)
{
  const GstCLStep *gather = find_first_gather (pass);
  const GstCLFormat *in = pass->source.info.format;

  if (!gather || key->n_tiles > 0 || gst_cl_format_is_mosaic (pass->target.info.format) ||
      key->source.access != GST_CL_ACCESS_BUFFER)
    return FALSE;
  /* Arithmetic on whole vectors keeps its loop from being vectorised anyway. Code that samples
   * often has none. */
  if (gather->op->user)
    return gst_cl_format_has_rgb_words (in) && !gather->op->user->reads_elsewhere;
  return gather->footprint.ratio > 0 && !gst_cl_step_reads_nearby (gather) &&
      !gst_cl_key_find (key, GST_CL_OP_MOVE) &&
      gst_cl_format_unit_bytes (in, 0) == sizeof (cl_float4);
}

/* Whether the pass suits kernels/loop-ring-cpu.cl, and is faster there. */
static gboolean
has_ring (const GstCLPass *pass, const GstCLKey *key)
{
  const GstCLOp *last = NULL;

  for (guint i = 0; i < key->n_steps; i++) {
    if (key->steps[i].op && !gst_cl_op_is (key->steps[i].op, GST_CL_OP_POINT))
      last = key->steps[i].op;
  }
  if (!last || !last->user || last->user->neighbours.n_taps < 2 ||
      gst_cl_format_is_mosaic (pass->target.info.format) ||
      gst_cl_frame_key_is_irregular (&key->target))
    return FALSE;
  /* PoCL leaves a user's loops rolled, and they take longer than unpacking a word. */
  if (key->by_pixel)
    return !gst_cl_op_has (last, GST_CL_OP_WIDE);
  /* Code on single components is vectorised as it is. */
  return last->user->neighbours.takes_vectors || key->source.chroma_x != GST_CL_CHROMA_FULL;
}

static void
use_ring (GstCLKey *key)
{
  key->has_ring = key->by_pixel = TRUE;
  key->ring_reach = gst_cl_key_find (key, GST_CL_OP_GATHER)->user->neighbours.rows;
  /* A cosited sample needs a pixel of the chunk before, which is kept for one row alone. */
  key->item_rows = key->target.chroma_x == GST_CL_CHROMA_COSITED
      ? 1
      : RING_ROWS >> (key->target.chroma_y != GST_CL_CHROMA_FULL);
}

static gboolean
samples_words (const GstCLPass *pass)
{
  const GstCLStep *gather = find_first_gather (pass);
  const GstCLFormat *in = pass->source.info.format;

  return gather->taps == FEW_TAPS &&
      !(gather->op->traits.flags & (GST_CL_OP_WIDE | GST_CL_OP_HAS_REACH)) && !in->sub_x &&
      gst_cl_format_unit_bytes (in, 0) == 4;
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
  key->samples_words = key->loads_pairs && samples_words (pass);
  key->by_pixel = key->for_cpu && is_faster_by_pixel (pass, key);
  key->turns_words = key->for_cpu && only_transposes (key) && moves_words_rigidly (key);
  key->copies_words = !key->for_cpu && !gst_cl_key_transposes (key) && moves_words (key) &&
      pass->target.info.height >= GST_CL_ITEM_ROWS;
  key->copies_rows = key->copies_words && moves_words_rigidly (key);
  key->moves_pairs = key->for_cpu && moves_pairs (pass);
  /* Not with padding, which a store sets. */
  if (only_moves_words (key, 'A'))
    key->source.access = key->target.access = GST_CL_ACCESS_WORDS;
  if (!key->for_cpu)
    choose_rows (pass, key);
  else if (only_transposes (key))
    key->item_rows = TRANSPOSED_ROWS;
  else if (has_ring (pass, key))
    use_ring (key);
  if (!key->for_cpu && context->traits & GST_CL_DRIVER_FEW_REGISTERS)
    save_registers (pass, key);
}
