/* Estimates a pass's time from its steps and the kind of device alone, so that where a pass ends
 * never depends on timing. The unit is that of GstCLOpTraits.cost. `./run bench fusion` checks the
 * result.
 *
 * A fused step is computed again for every tap of a gather after it, and for every pixel of an
 * enlarged output. Against that, a pass of its own costs a launch, a store and a load. */
#include "gstclcost.h"

#include "generator/gstclloop.h"
#include "gstcltiles.h"

/* For one pixel. */
#define LOAD_WORD 4.
#define STORE_WORD 5.
#define CONVERT 3.
#define PUT_IN_TILE 2.
#define TAP_OF_TILE 1.
/* On a CPU: a loop of its own for a user's code, and sorting components into whole pixels or back.
 */
#define USER_LOOP 6.
#define SORT 6.
/* Out to memory and back. */
#define MOVE_BYTE 6.

/* Factors. */
#define ON_CODES(on_cpu) ((on_cpu) ? 0.2 : 0.5)
#define NEXT_TO_NOTHING 1.04
/* Factors on a CPU alone. The last is for what is done once for the pixels of a chroma sample. */
#define WITHOUT_VECTORS 4
#define WITH_MARGINS 1.5
#define WITH_SIDE_MARGINS 1.125
#define ON_SCATTERED_PIXELS 2
#define IN_NARROW_VECTORS 2
#define SAMPLE_BY_SAMPLE 2
#define BACKWARDS_INTO_RING 3
#define WITH_SHARED_CHROMA 0.5

static gdouble
launch_cost (const GstCLContext *context)
{
  return context->loops_over_rows ? 3e5 : 1e7;
}

/* The loads for one pixel. Interpolated chroma takes two samples along each axis. */
static gdouble
count_words (const GstCLFormat *format, GstCLChroma chroma_x, GstCLChroma chroma_y)
{
  gdouble words = 0;

  for (guint p = 0; format->planes[p]; p++) {
    guint bytes = gst_cl_format_unit_bytes (format, p), in_unit = bytes == 3 ? 3 : (bytes + 3) / 4;

    if (gst_cl_format_plane_is_subsampled (format, p))
      in_unit =
          (in_unit << (chroma_x > GST_CL_CHROMA_REPEATED) << (chroma_y > GST_CL_CHROMA_REPEATED)) +
          (p == 0);
    words += in_unit;
  }
  return words;
}

static gdouble
count_loads (const GstCLPass *pass, gboolean on_cpu)
{
  GstCLFrameKey source = gst_cl_pass_describe_view (pass, &pass->source);

  if (source.access == GST_CL_ACCESS_BLANK)
    return 0;
  if (pass->n_nodes == 0 || !gst_cl_op_has (pass->nodes[0]->step->op, GST_CL_OP_SAMPLES))
    return count_words (source.encoding.format, source.chroma_x, source.chroma_y);
  /* Straight from the source, chroma is sampled on its own grid. */
  return count_words (source.encoding.format, 0, 0) /
      (on_cpu && gst_cl_view_can_load_pairs (&pass->source) ? 2 : 1);
}

static guint
count_gathers (const GstCLPass *pass)
{
  guint count = 0;

  for (guint i = 0; i < pass->n_nodes; i++)
    count += gst_cl_op_is (pass->nodes[i]->step->op, GST_CL_OP_GATHER);
  return count;
}

/* What a point or a conversion costs beside its operation's own work. */
static gdouble
count_extras (const GstCLPass *pass, const GstCLStep *step, gboolean on_cpu)
{
  const GstCLFormat *in = pass->source.info.format;
  const GstCLOp *op = step->op;

  if (!op)
    return CONVERT;

  gboolean converts = gst_cl_op_has (op, GST_CL_OP_YUV)
      ? on_cpu && step->in.format->model == GST_CL_MODEL_RGB
      : !gst_cl_op_has (op, GST_CL_OP_ANY_SPACE) && step->in.format->model == GST_CL_MODEL_YUV;
  gboolean has_loop = on_cpu && op->user && gst_cl_op_is (op, GST_CL_OP_POINT);
  gboolean sorts =
      has_loop && (pass->target.info.format != in || !gst_cl_format_has_rgb_words (in));

  return converts * 2 * CONVERT + has_loop * USER_LOOP + sorts * 2 * SORT;
}

/* How many times as much a load costs when it goes down a column. A CPU may do so in blocks. */
static gdouble
down_a_column (const GstCLKey *cpu_key)
{
  return !cpu_key ? 2 : cpu_key->turns_words ? 1 : 6;
}

/* How often a ring has each pixel computed, with the margins around a work-item's. */
static gdouble
count_ring_fills (const GstCLKey *key)
{
  gdouble rows = key->item_rows << (key->target.chroma_y != GST_CL_CHROMA_FULL);

  return WITH_SIDE_MARGINS * (rows + 2 * key->ring_reach) / rows;
}

/* The loops that fill a CPU's tiles and rings clamp the column of interpolated chroma. */
static gdouble
in_a_fill (const GstCLKey *cpu_key)
{
  return cpu_key && cpu_key->source.chroma_x > GST_CL_CHROMA_REPEATED ? SAMPLE_BY_SAMPLE : 1;
}

/* What it takes to compute one pixel. */
typedef struct {
  gdouble loads, work;
} Pixel;

/* `cpu_key` is the pass's key on a CPU, and NULL on a GPU. */
static Pixel
follow_steps (const GstCLPass *pass, const GstCLKey *cpu_key, const GstCLContext *context)
{
  gboolean on_cpu = cpu_key != NULL, needs_rows = FALSE, in_users_loop = FALSE, mirrored = FALSE;
  gdouble loads = count_loads (pass, on_cpu), work = 0;
  guint n_gathers = 0;
  GstCLTiles tiles;

  gst_cl_tiles_plan (&tiles, pass, context);
  for (guint i = 0; i < pass->n_nodes; i++) {
    const GstCLStep *step = pass->nodes[i]->step;
    const GstCLOp *op = step->op;

    work += count_extras (pass, step, on_cpu);
    if (!op)
      continue;

    /* A tile's pixels are computed once. A later gather without one will be given one by a split.
     */
    if (gst_cl_op_is (op, GST_CL_OP_GATHER) &&
        (n_gathers++ > 0 || tiles.count == count_gathers (pass))) {
      work *= on_cpu && n_gathers == 1 ? WITH_MARGINS : 1;
      loads *= step->footprint.ratio * (n_gathers == 1 ? in_a_fill (cpu_key) : 1);
      work =
          (work + PUT_IN_TILE) * step->footprint.ratio + TAP_OF_TILE * step->taps + op->traits.cost;
      continue;
    }

    if (on_cpu && cpu_key->has_ring && gst_cl_op_is (op, GST_CL_OP_GATHER)) {
      gboolean parts_pairs = cpu_key->source.chroma_x && !gst_cl_key_moves_in_order (cpu_key);
      gboolean has_vectors = !needs_rows && !parts_pairs;
      gdouble times = count_ring_fills (cpu_key) * (has_vectors ? 1 : WITHOUT_VECTORS);

      if (has_vectors) {
        loads *= in_a_fill (cpu_key) * (mirrored ? BACKWARDS_INTO_RING : 1);
        work *= IN_NARROW_VECTORS;
      }
      loads *= times;
      work = (work + SORT) * times + TAP_OF_TILE * step->taps + op->traits.cost;
      continue;
    }

    /* With no ring, it unpacks each tap of such code alone. */
    if (on_cpu && op->user && op->user->neighbours.takes_vectors && step->taps > 1) {
      work += cpu_key->by_pixel * SORT;
      needs_rows |= !cpu_key->by_pixel;
    }

    /* A CPU makes vectors of users' code, and of near taps, only where no move or gather follows.
     */
    gdouble times = step->taps *
        (on_cpu && needs_rows && !gst_cl_op_is (op, GST_CL_OP_POINT) ? WITHOUT_VECTORS : 1);
    if (!on_cpu && tiles.count > 0 && gst_cl_op_has (op, GST_CL_OP_SHARES_ROWS))
      times = (times + GST_CL_ITEM_ROWS - 1) / GST_CL_ITEM_ROWS;
    needs_rows = gst_cl_op_is (op, GST_CL_OP_POINT) ? needs_rows || op->user
                                                    : gst_cl_op_has (op, GST_CL_OP_HAS_REACH);
    mirrored ^= gst_cl_op_has (op, GST_CL_OP_MIRRORS);
    loads *= times * (gst_cl_op_has (op, GST_CL_OP_TRANSPOSES) ? down_a_column (cpu_key) : 1);
    if (on_cpu && op->traits.flags & (GST_CL_OP_TRANSPOSES | GST_CL_OP_SAMPLES))
      work *= ON_SCATTERED_PIXELS;
    /* Built-in work straight after a user's gather is in its loop, which seldom has vectors. */
    work = work * times + op->traits.cost * (in_users_loop && !op->user ? WITHOUT_VECTORS : 1);
    if (op->user)
      in_users_loop = on_cpu && !cpu_key->by_pixel && gst_cl_op_is (op, GST_CL_OP_GATHER);
  }
  return (Pixel){ loads, work };
}

static gdouble
estimate (const GstCLPass *pass, const GstCLContext *context)
{
  const GstCLFrameInfo *out = &pass->target.info;
  GstCLFrameKey target = gst_cl_pass_describe_view (pass, &pass->target);
  gboolean on_cpu = context->loops_over_rows;
  gdouble stores = count_words (out->format, 0, 0);
  GstCLKey key;

  if (on_cpu)
    gst_cl_pass_get_key (pass, context, &key);

  Pixel each = follow_steps (pass, on_cpu ? &key : NULL, context);
  if (on_cpu && gst_cl_key_keeps_grids (&key))
    each.work *= WITH_SHARED_CHROMA;
  if (on_cpu && target.chroma_x == GST_CL_CHROMA_REPEATED &&
      !gst_cl_key_find (&key, GST_CL_OP_GATHER) && gst_cl_key_moves_in_order (&key)) {
    each.loads *= WITH_SHARED_CHROMA;
    stores *= WITH_SHARED_CHROMA;
  }

  /* A loop over pairs, after a move that parts them. */
  if (on_cpu && target.chroma_x != GST_CL_CHROMA_FULL && !key.moves_pairs &&
      gst_cl_op_has (gst_cl_key_find (&key, GST_CL_OP_MOVE), GST_CL_OP_MOVES_PAIRS) &&
      !gst_cl_key_find (&key, GST_CL_OP_GATHER))
    each.loads *= WITHOUT_VECTORS;

  /* A cosited sample takes three pixels along its axis. A CPU has the third of a row at hand. */
  gdouble pixel = LOAD_WORD * each.loads + each.work;
  if (target.chroma_x == GST_CL_CHROMA_COSITED && !on_cpu)
    pixel *= 1.5;
  if (target.chroma_y == GST_CL_CHROMA_COSITED)
    pixel *= 1.5;
  pixel += STORE_WORD * stores;
  if (gst_cl_pass_works_on_codes (pass, context))
    pixel *= ON_CODES (on_cpu);
  return launch_cost (context) + pixel * out->width * out->height * MAX (out->n_items, 1);
}

/* Whether the first steps leave the source's codes as they are, in other places. */
static gboolean
only_moves_before (const GstCLPass *pass, guint n_before)
{
  for (guint i = 0; i < n_before; i++) {
    if (!gst_cl_op_has (pass->nodes[i]->step->op, GST_CL_OP_RIGID))
      return FALSE;
  }
  return pass->nodes[n_before - 1]->info.format == pass->source.info.format;
}

/* A frame that keeps what fusing would have kept after `n_before` steps: chroma for each pixel, and
 * 16 bits if there is rounding that a later step could magnify. */
static GstCLFrameInfo
refine (const GstCLPass *pass, guint n_before)
{
  const GstCLFrameInfo *made = &pass->nodes[n_before - 1]->info;
  const GstCLFormat *in = pass->source.info.format, *out = pass->target.info.format;
  gboolean deep = gst_cl_format_is_float (out) || out->depth > made->format->depth;
  gboolean has_own_chroma = gst_cl_pass_keeps_chroma (pass) && in->sub_x == made->format->sub_x &&
      in->sub_y == made->format->sub_y;

  for (guint i = n_before; i < pass->n_nodes; i++) {
    const GstCLOp *op = pass->nodes[i]->step->op;

    deep |= op && !gst_cl_op_has (op, GST_CL_OP_AVERAGES);
  }
  if ((has_own_chroma || !in->sub_x) && only_moves_before (pass, n_before))
    deep = FALSE;
  return gst_cl_frame_info_refined (made, deep, !has_own_chroma);
}

typedef struct {
  GstCLPass before, after;
  gdouble cost;
} Split;

static Split
split_with (
    const GstCLPass *run, guint n_before, GstCLFrameInfo between, const GstCLContext *context)
{
  Split split = { .after = *run };

  gst_cl_pass_split (&split.after, n_before, &between, &split.before);
  split.cost = between.layout.size > context->max_allocation
      ? G_MAXDOUBLE
      : estimate (&split.before, context) + estimate (&split.after, context);
  return split;
}

/* The frame between is refined if that costs next to nothing, and otherwise as the caps have it. */
static Split
split_after (const GstCLPass *run, guint n_before, const GstCLContext *context)
{
  Split plain = split_with (
      run, n_before, gst_cl_frame_info_regular (&run->nodes[n_before - 1]->info), context);
  Split refined = split_with (run, n_before, refine (run, n_before), context);
  gdouble more_bytes = (gdouble) refined.after.source.info.layout.size -
      (gdouble) plain.after.source.info.layout.size;

  return (refined.cost + MOVE_BYTE * more_bytes) / NEXT_TO_NOTHING <= plain.cost ? refined : plain;
}

/* A split can only pay before a step that reads its input elsewhere or changes its format, and
 * after one that has a faster loop alone, or a slow one. */
static gboolean
may_split_before (const GstCLPass *run, guint index, const GstCLContext *context)
{
  const GstCLStep *step = run->nodes[index]->step, *before = run->nodes[index - 1]->step;

  return !gst_cl_op_is (step->op, GST_CL_OP_POINT) || step->in.format != step->out.format ||
      gst_cl_step_works_on_codes (before, context) ||
      (context->loops_over_rows &&
          (gst_cl_op_has (before->op, GST_CL_OP_TRANSPOSES) ||
              (gst_cl_op_is (before->op, GST_CL_OP_GATHER) && before->op->user)));
}

/* For a gather that follows another and has no tile. It may get one if the pass ends after it. */
static Split
split_at_misfit (const GstCLPass *run, guint misfit, const GstCLContext *context)
{
  Split before = split_after (run, misfit, context);

  if (misfit + 1 == run->n_nodes)
    return before;

  Split after = split_with (run, misfit + 1, refine (run, misfit + 1), context);
  return after.cost < before.cost && gst_cl_tiles_find_misfit (&after.before, context) < misfit
      ? after
      : before;
}

/* Appends the run to `passes`: whole, or split where that is cheapest, and each part likewise. */
void
gst_cl_cost_add_passes (const GstCLPass *run, const GstCLContext *context, GArray *passes)
{
  guint misfit = gst_cl_tiles_find_misfit (run, context);
  gdouble whole = run->n_nodes > 1 && !misfit ? estimate (run, context) : 0;
  Split best = misfit ? split_at_misfit (run, misfit, context) : (Split){ .cost = whole };

  /* Two passes cost two launches. */
  for (guint i = 1; whole > 2 * launch_cost (context) && i < run->n_nodes; i++) {
    if (may_split_before (run, i, context)) {
      Split split = split_after (run, i, context);

      best = split.cost < best.cost ? split : best;
    }
  }
  if (best.after.n_nodes == 0) {
    gst_cl_pass_add (run, passes);
    return;
  }
  if (misfit)
    GST_LOG ("a pass ends before %s: %s can read no tile",
        gst_cl_step_get_name (best.after.nodes[0]->step),
        gst_cl_step_get_name (run->nodes[misfit]->step));
  else
    GST_LOG ("a pass ends before %s: fused, it would cost %.2f times as much",
        gst_cl_step_get_name (best.after.nodes[0]->step), whole / best.cost);
  gst_cl_cost_add_passes (&best.before, context, passes);
  gst_cl_cost_add_passes (&best.after, context, passes);
}

/* For a frame that will be read so many times: the node itself if each reader may as well compute
 * it again, and otherwise one that is computed once. */
GstCLNode *
gst_cl_cost_share (GstCLNode *node, gdouble n_readers, const GstCLContext *context)
{
  GstCLPass whole, copy;

  if (node->kind != GST_CL_NODE_STEP || n_readers <= 1)
    return gst_cl_node_ref (node);

  g_autoptr (GstCLNode) stored = gst_cl_node_store (node);
  gst_cl_pass_init (&whole, node, node->spec);
  gst_cl_pass_init (&copy, stored, node->spec);

  gdouble once = estimate (&whole, context), again = once - estimate (&copy, context);
  if (n_readers * again <= once)
    return gst_cl_node_ref (node);
  GST_LOG ("a pass ends after %s: its frame is read %.1f times", gst_cl_step_get_name (node->step),
      n_readers);
  return g_steal_pointer (&stored);
}
