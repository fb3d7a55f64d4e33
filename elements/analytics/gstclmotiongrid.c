/* A cell is foreign if it differs from the background once the light has been allowed for. That is
 * true too where something once was, or has stopped, so an area is boxed only where it also stirs.
 */
#include "gstclmotiongrid.h"

#include <math.h>

#define FIT_ROUNDS 6
/* A share of the threshold. */
#define STIR 0.5f

typedef struct {
  gboolean ignored, foreign, stirs, visited;
  gfloat frame, background;
  /* The mean and the deviation when it last stirred, so that a slow change adds up. */
  gfloat mean, deviation;
} Cell;

struct _GstCLMotionGrid {
  gint columns, rows, cell_size;
  gint *queue;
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

  *grid = (GstCLMotionGrid){ columns, rows, cell_size, g_new (gint, count) };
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

static void
judge_cells (GstCLMotionGrid *grid, const gfloat *scores, gfloat threshold)
{
  gint count = grid->columns * grid->rows;
  Light light = fit_light (grid, scores, threshold);

  for (gint i = 0; i < count; i++) {
    Cell *cell = &grid->cells[i];
    gfloat deviation = sqrtf (fmaxf (SCORE (FF) - SCORE (F) * SCORE (F), 0));

    cell->frame = SCORE (F);
    cell->background = SCORE (B);
    cell->visited = FALSE;
    cell->foreign = !cell->ignored && misfit (scores, count, i, light) > threshold * threshold;
    cell->stirs = !cell->ignored &&
        fabsf (SCORE (F) - cell->mean) + fabsf (deviation - cell->deviation) > STIR * threshold;
    if (cell->stirs) {
      cell->mean = SCORE (F);
      cell->deviation = deviation;
    }
  }
}

/* Whether the edge between two cells is in the frame, and not only in the background. */
static gboolean
is_real_edge (const Cell *a, const Cell *b, gfloat threshold)
{
  return fabsf (a->frame - b->frame) > fabsf (a->background - b->background) + threshold;
}

/* Visits the foreign cells that are joined to `first`, and boxes those that stir or that are the
 * back of something that has just uncovered a cell. */
static GstCLRegion
box_area (GstCLMotionGrid *grid, gint first, gfloat threshold)
{
  gint left = grid->columns, top = grid->rows, right = 0, bottom = 0, n_queued = 1,
       size = grid->cell_size;

  grid->queue[0] = first;
  grid->cells[first].visited = TRUE;
  for (gint next = 0; next < n_queued; next++) {
    gint x = grid->queue[next] % grid->columns, y = grid->queue[next] / grid->columns;
    const Cell *cell = &grid->cells[grid->queue[next]];
    gboolean moves = cell->stirs;

    for (gint v = MAX (y - 1, 0); v <= MIN (y + 1, grid->rows - 1); v++) {
      for (gint u = MAX (x - 1, 0); u <= MIN (x + 1, grid->columns - 1); u++) {
        Cell *other = &grid->cells[v * grid->columns + u];

        moves |= other->stirs && !other->foreign && is_real_edge (cell, other, threshold);
        if (other->foreign && !other->visited) {
          other->visited = TRUE;
          grid->queue[n_queued++] = v * grid->columns + u;
        }
      }
    }
    if (moves) {
      left = MIN (left, x);
      top = MIN (top, y);
      right = MAX (right, x + 1);
      bottom = MAX (bottom, y + 1);
    }
  }
  return gst_cl_region_around (
      left * size, top * size, (right - left) * size, (bottom - top) * size);
}

/* Returns a region for each area. One that does not move is empty. */
GArray *
gst_cl_motion_grid_find (GstCLMotionGrid *grid, const gfloat *scores, gfloat threshold)
{
  GArray *areas = g_array_new (FALSE, FALSE, sizeof (GstCLRegion));

  judge_cells (grid, scores, threshold);
  for (gint i = 0; i < grid->columns * grid->rows; i++) {
    if (grid->cells[i].foreign && !grid->cells[i].visited) {
      GstCLRegion area = box_area (grid, i, threshold);

      g_array_append_vals (areas, &area, 1);
    }
  }
  return areas;
}
