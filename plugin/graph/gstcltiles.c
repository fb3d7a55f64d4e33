/* Decides which gathers of a pass read tiles, and how large a patch of the target those allow.
 * kernels/loop-tiles-gpu.cl and kernels/loop-tiles-cpu.cl explain the two shapes. */
#include "gstcltiles.h"

#include <math.h>

/* On a GPU, fewer taps are cheaper straight from a stored frame. */
#define LEAST_GPU_TAPS 6
/* A patch's width is a multiple of this, so that its rows are whole vectors and whole sectors. */
#define PATCH_UNIT 16
/* On a CPU. A patch is narrow if its tiles then stay in the first cache. Otherwise it is wide,
 * since the pixels around it are computed twice. A row is one chunk of kernels/loop-cpu.cl. */
#define CPU_PATCH_WIDTH(n_rows) ((n_rows) <= 16 ? 96 : 256)
#define CPU_PATCH_HEIGHT 192
#define CPU_VECTOR 8

static gboolean
is_gather (const GstCLPass *pass, guint index)
{
  return gst_cl_op_is (pass->nodes[index]->step->op, GST_CL_OP_GATHER);
}

/* One more than the place of the last gather before `end`, or 0. */
static guint
find_gather (const GstCLPass *pass, guint end)
{
  while (end > 0 && !is_gather (pass, end - 1))
    end--;
  return end;
}

/* A patch must be at the same place in the last gather's output as in the target, and need no rows
 * but its own. A CPU's loop gets the pixel left of a cosited sample from the patch before. */
static gboolean
has_patches (const GstCLPass *pass, const GstCLContext *context)
{
  GstCLFrameKey target = gst_cl_pass_describe_view (pass, &pass->target);

  for (guint i = find_gather (pass, pass->n_nodes); i < pass->n_nodes; i++) {
    if (gst_cl_op_is (pass->nodes[i]->step->op, GST_CL_OP_MOVE))
      return FALSE;
  }
  return !pass->is_stand_in && !pass->in_place && !gst_cl_frame_key_is_irregular (&target) &&
      target.chroma_y < GST_CL_CHROMA_COSITED &&
      (context->loops_over_rows
              ? target.chroma_x != GST_CL_CHROMA_COSITED
              : MIN (pass->target.info.width, pass->target.info.height) >= GST_CL_ITEM_ROWS);
}

static gboolean
may_read_tile (const GstCLPass *pass, guint index, const GstCLContext *context)
{
  const GstCLStep *step = pass->nodes[index]->step;
  const GstCLFootprint *reads = &step->footprint;

  if (reads->ratio == 0 || gst_cl_step_works_on_codes (step, context))
    return FALSE;
  /* A CPU loads taps at computed columns one by one, which a tile would do for each component. */
  if (context->loops_over_rows)
    return gst_cl_step_reads_nearby (step);
  return reads->up == 0 && reads->down == 0 &&
      (step->taps >= LEAST_GPU_TAPS || find_gather (pass, index) > 0);
}

static GstCLTile
describe_tile (const GstCLStep *step, const GstCLContext *context)
{
  GstCLTile tile = { step->footprint, step->in.width, step->in.height, .n_rows = GST_CL_ITEM_ROWS };

  if (context->loops_over_rows) {
    tile.footprint.left = -GST_ROUND_UP_N (-tile.footprint.left, CPU_VECTOR);
    tile.footprint.right = GST_ROUND_UP_N (tile.footprint.right, CPU_VECTOR);
    tile.n_rows = tile.footprint.down - tile.footprint.up + 1;
  }
  return tile;
}

/* About `wanted`, but so that no thin patch is left at the bottom. */
static gint
divide_evenly (gint height, gint wanted)
{
  gint count = MAX ((height + wanted / 2) / wanted, 1);

  return GST_ROUND_UP_2 ((height + count - 1) / count);
}

/* Gives the tiles their places, and the patch its size. Returns whether they fit. */
static gboolean
lay_out (GstCLTiles *tiles, gint height, const GstCLContext *context)
{
  gboolean on_cpu = context->loops_over_rows;
  gint most_columns = GST_CL_TILE_COLUMNS (on_cpu), columns = most_columns, n_rows = 0;

  for (guint i = 0; i < tiles->count; i++) {
    GstCLTile *tile = &tiles->each[i];
    const GstCLFootprint *reads = &tile->footprint;

    /* A GPU's tiles take turns in two places. */
    tile->first_row = on_cpu ? n_rows : (gint) i % 2 * tile->n_rows;
    n_rows = MAX (n_rows, tile->first_row + tile->n_rows);
    /* Where the ratio is not 1, each end of a patch may be rounded outwards. */
    columns -= reads->right - reads->left + 2 * (reads->ratio != 1);
    columns = (gint) fmin (floor (columns / (gdouble) reads->ratio), most_columns);
  }
  /* One column is for the pixel left of a cosited sample. */
  tiles->patch_width = MIN (columns - !on_cpu, on_cpu ? CPU_PATCH_WIDTH (n_rows) : G_MAXINT) /
      PATCH_UNIT * PATCH_UNIT;
  tiles->patch_height =
      on_cpu ? divide_evenly (height, MAX (CPU_PATCH_HEIGHT, 4 * n_rows)) : GST_CL_ITEM_ROWS;
  tiles->bytes = (gsize) n_rows * most_columns * sizeof (cl_float4);
  return columns * (gdouble) tiles->each[0].footprint.ratio >= most_columns / 4. &&
      tiles->patch_width > 0 && tiles->bytes <= context->max_local_bytes;
}

/* From the last gather backwards, as many as can. */
void
gst_cl_tiles_plan (GstCLTiles *tiles, const GstCLPass *pass, const GstCLContext *context)
{
  tiles->count = tiles->bytes = 0;
  for (guint end = pass->n_nodes; (end = find_gather (pass, end)) > 0; end--) {
    if (tiles->count == GST_CL_MAX_TILES || !may_read_tile (pass, end - 1, context) ||
        (tiles->count == 0 && !has_patches (pass, context)))
      return;

    GstCLTiles more = { tiles->count + 1,
      .each = { describe_tile (pass->nodes[end - 1]->step, context) } };
    memcpy (&more.each[1], tiles->each, tiles->count * sizeof (GstCLTile));
    if (!lay_out (&more, pass->target.info.height, context))
      return;
    *tiles = more;
  }
}

/* Only a pass's first gather can do without a tile. Returns the place of the last other one that
 * has none, or 0 if the run can be one pass. */
guint
gst_cl_tiles_find_misfit (const GstCLPass *pass, const GstCLContext *context)
{
  guint end = find_gather (pass, pass->n_nodes);
  GstCLTiles tiles;

  if (end == 0 || find_gather (pass, end - 1) == 0)
    return 0;
  gst_cl_tiles_plan (&tiles, pass, context);
  for (guint i = 0; i < tiles.count; i++)
    end = find_gather (pass, end - 1);
  return end > 0 && find_gather (pass, end - 1) > 0 ? end - 1 : 0;
}
