/* A cell is foreign if it differs from the background once the light has been allowed for. That is
 * true too where something once was, or has stopped, so an area is boxed only where it also stirs.
 *
 * One gain and one offset do not explain a light that is uneven, or that clips. So when much of the
 * frame changes as under a new light, the frame becomes the new background. */
#include "gstclmotiongrid.h"

#include <math.h>

#define FIT_ROUNDS 6
/* A share of the threshold. */
#define STIR 0.5f
/* The share of a change that is forgotten in each frame, so that noise never finishes an old one.
 */
#define FORGETTING (1.f / 32)
/* The share of the cells that a new light changes at least. */
#define RELIT (1. / 3)
/* The share of its brightness by which a cell may go against a new light. */
#define CONTRARY 0.35f
/* While more of the background than this is one frame's, it may hold things that have moved on. */
#define GHOSTLY 0.05f

typedef struct {
  gboolean ignored, foreign, stirs, visited, moved;
  /* It has gone a little against a new light, as it might if that is uneven. */
  gboolean may_be_lit;
  gfloat frame, background;
  /* The mean and the deviation when it last stirred, so that a slow change adds up. */
  gfloat mean, deviation;
} Cell;

struct _GstCLMotionGrid {
  gint columns, rows, cell_size;
  gint *queue;
  /* The share of the background that is the frame which it started from. */
  gfloat first_share;
  Cell cells[];
};

/* The frame is `gain` times the background, plus `offset`. */
typedef struct {
  gfloat gain, offset;
} Light;

GstCLMotionGrid *
gst_cl_motion_grid_new (gint columns, gint rows, gint cell_size)
{
  gsize count = (gsize) columns * rows;
  GstCLMotionGrid *grid = g_malloc0 (sizeof *grid + count * sizeof (Cell));

  *grid = (GstCLMotionGrid){ columns, rows, cell_size, g_new (gint, count), 1 };
  return grid;
}

void
gst_cl_motion_grid_free (GstCLMotionGrid *grid)
{
  g_free (grid->queue);
  g_free (grid);
}

gboolean
gst_cl_motion_grid_fits (const GstCLMotionGrid *grid, gint columns, gint rows, gint cell_size)
{
  return grid->columns == columns && grid->rows == rows && grid->cell_size == cell_size;
}

/* For when the background starts again from one frame. */
void
gst_cl_motion_grid_restart (GstCLMotionGrid *grid)
{
  grid->first_share = 1;
}

/* From now on, the cells that touch one of the boxes never move. */
void
gst_cl_motion_grid_ignore (GstCLMotionGrid *grid, const GArray *boxes)
{
  for (gint i = 0; i < grid->columns * grid->rows; i++) {
    gint size = grid->cell_size, x = i % grid->columns * size, y = i / grid->columns * size;

    grid->cells[i].ignored = FALSE;
    for (guint k = 0; k < boxes->len; k++) {
      const GstCLRegion *box = &g_array_index (boxes, GstCLRegion, k);

      grid->cells[i].ignored |= MAX (box->x, x) < MIN (box->x + box->width, x + size) &&
          MAX (box->y, y) < MIN (box->y + box->height, y + size);
    }
  }
}

#define SCORE(moment) (scores[GST_CL_MOTION_##moment * count + i])

/* The mean square of what the light does not explain in cell i. */
static gfloat
misfit (const gfloat *scores, gint count, gint i, Light light)
{
  gfloat a = light.gain, b = light.offset;

  return SCORE (FF) + a * a * SCORE (BB) + b * b -
      2 * (a * SCORE (FB) + b * SCORE (F) - a * b * SCORE (B));
}

/* Least squares, again and again, with less weight each time on the cells that do not fit. */
static Light
fit_light (const GstCLMotionGrid *grid, const gfloat *scores, gfloat threshold)
{
  gint count = grid->columns * grid->rows;
  Light light = { 1, 0 };

  for (guint round = 0; round < FIT_ROUNDS; round++) {
    gdouble total = 1e-30, f = 0, b = 0, bb = 0, fb = 0;

    for (gint i = 0; i < count; i++) {
      gfloat weight = (gfloat) !grid->cells[i].ignored /
          (threshold * threshold / 4 + fabsf (misfit (scores, count, i, light)));

      total += weight;
      f += weight * SCORE (F);
      b += weight * SCORE (B);
      bb += weight * SCORE (BB);
      fb += weight * SCORE (FB);
    }
    f /= total;
    b /= total;
    /* The constant keeps the gain at 1 where the background is flat. */
    light.gain = (gfloat) ((fb / total - f * b + 1e-6) / (bb / total - b * b + 1e-6));
    light.offset = (gfloat) (f - light.gain * b);
  }
  return light;
}

/* How much brighter the cell has become. It is 0 if the cell has a pattern that the background has
 * not, which no light would give it. */
static gfloat
brightening (const gfloat *scores, gint count, gint i, gfloat threshold)
{
  gfloat frame = SCORE (FF) - SCORE (F) * SCORE (F),
         background = SCORE (BB) - SCORE (B) * SCORE (B);
  gfloat both = fmaxf (SCORE (FB) - SCORE (F) * SCORE (B), 0);

  return frame / 2 - both * both / fmaxf (background, 1e-6f) < threshold * threshold
      ? SCORE (F) - SCORE (B)
      : 0;
}

/* 1 if a new light has made the frame brighter, -1 if darker, and otherwise 0. */
static gfloat
find_new_light (const GstCLMotionGrid *grid, const gfloat *scores, gfloat threshold)
{
  gint count = grid->columns * grid->rows, watched = 0, brighter = 0, darker = 0;

  for (gint i = 0; i < count; i++) {
    gfloat change = grid->cells[i].ignored ? 0 : brightening (scores, count, i, threshold);

    watched += !grid->cells[i].ignored;
    brighter += change > STIR * threshold;
    darker += change < -STIR * threshold;
  }
  return ABS (brighter - darker) <= RELIT * watched ? 0 : brighter > darker ? 1 : -1;
}

static void
judge_cells (GstCLMotionGrid *grid, const gfloat *scores, gfloat threshold, gfloat new_light)
{
  gint count = grid->columns * grid->rows;
  Light light = fit_light (grid, scores, threshold);

  for (gint i = 0; i < count; i++) {
    Cell *cell = &grid->cells[i];
    gfloat deviation = sqrtf (fmaxf (SCORE (FF) - SCORE (F) * SCORE (F), 0));
    gfloat lit = brightening (scores, count, i, threshold) * new_light;

    cell->frame = SCORE (F);
    cell->background = light.gain * SCORE (B);
    cell->visited = FALSE;
    cell->foreign = !cell->ignored && misfit (scores, count, i, light) > threshold * threshold &&
        (cell->moved || lit <= 0);
    cell->may_be_lit = !cell->moved && lit < 0 && lit > -CONTRARY * fmaxf (SCORE (F), SCORE (B));
    cell->moved = FALSE;
    cell->stirs = !cell->ignored &&
        fabsf (SCORE (F) - cell->mean) + fabsf (deviation - cell->deviation) > STIR * threshold;
    cell->mean += (SCORE (F) - cell->mean) * (cell->stirs ? 1 : FORGETTING);
    cell->deviation += (deviation - cell->deviation) * (cell->stirs ? 1 : FORGETTING);
  }
}

/* Whether the edge between two cells is in the frame, and not only in the background. */
static gboolean
is_real_edge (const Cell *a, const Cell *b, gfloat threshold)
{
  return fabsf (a->frame - b->frame) > fabsf (a->background - b->background) + threshold;
}

/* Visits the foreign cells that are joined to `first`, and boxes those that stir or that are the
 * back of something that has just uncovered a cell. An area whose outline is only in the background
 * is the ghost of something that has left. */
static GstCLRegion
box_area (GstCLMotionGrid *grid, gint first, gfloat threshold)
{
  gint left = grid->columns, top = grid->rows, right = 0, bottom = 0, n_queued = 1,
       size = grid->cell_size;
  gboolean may_be_lit = TRUE;
  gfloat in_frame = 0, in_background = 0;

  grid->queue[0] = first;
  grid->cells[first].visited = TRUE;
  for (gint next = 0; next < n_queued; next++) {
    gint x = grid->queue[next] % grid->columns, y = grid->queue[next] / grid->columns;
    Cell *cell = &grid->cells[grid->queue[next]];
    gboolean moves = cell->stirs;

    for (gint v = MAX (y - 1, 0); v <= MIN (y + 1, grid->rows - 1); v++) {
      for (gint u = MAX (x - 1, 0); u <= MIN (x + 1, grid->columns - 1); u++) {
        Cell *other = &grid->cells[v * grid->columns + u];

        moves |= other->stirs && !other->foreign && is_real_edge (cell, other, threshold);
        if (!other->foreign) {
          in_frame += fabsf (cell->frame - other->frame);
          in_background += fabsf (cell->background - other->background);
        } else if (!other->visited) {
          other->visited = TRUE;
          grid->queue[n_queued++] = v * grid->columns + u;
        }
      }
    }
    may_be_lit &= cell->may_be_lit;
    cell->moved = moves;
    if (moves) {
      left = MIN (left, x);
      top = MIN (top, y);
      right = MAX (right, x + 1);
      bottom = MAX (bottom, y + 1);
    }
  }
  if (may_be_lit || (grid->first_share > GHOSTLY && 2 * in_frame < in_background))
    return (GstCLRegion){ 0 };
  return gst_cl_region_around (
      left * size, top * size, (right - left) * size, (bottom - top) * size);
}

/* Returns a region for each area. One that does not move is empty. `rate` is the share of a frame
 * that goes into the background. If *is_relit is set, all of this one must. */
GArray *
gst_cl_motion_grid_find (
    GstCLMotionGrid *grid, const gfloat *scores, gfloat threshold, gfloat rate, gboolean *is_relit)
{
  gfloat new_light = rate > 0 ? find_new_light (grid, scores, threshold) : 0;
  GArray *areas = g_array_new (FALSE, FALSE, sizeof (GstCLRegion));

  judge_cells (grid, scores, threshold, new_light);
  for (gint i = 0; i < grid->columns * grid->rows; i++) {
    if (grid->cells[i].foreign && !grid->cells[i].visited) {
      GstCLRegion area = box_area (grid, i, threshold);

      g_array_append_vals (areas, &area, 1);
    }
  }
  *is_relit = new_light != 0;
  grid->first_share = *is_relit ? 1 : grid->first_share * (1 - rate);
  return areas;
}
