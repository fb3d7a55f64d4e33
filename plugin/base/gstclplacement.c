/* Joins placements, and finds where they put a region. */
#include "gstclplacement.h"

#include <math.h>

/* The whole input over the whole output. The scaling filter reaches `taps_aside` pixels of the
 * smaller frame to either side. */
GstCLPlacement
gst_cl_placement_stretch (const GstCLFrameInfo *in, const GstCLFrameInfo *out, gdouble taps_aside)
{
  gdouble across = (gdouble) out->width / in->width, down = (gdouble) out->height / in->height;
  gdouble smear = taps_aside * gst_cl_frame_info_row_step (in) / fmin (fmin (across, down), 1);

  return (GstCLPlacement){ { { across }, { 0, down } }, across == 1 && down == 1 ? 0 : smear };
}

/* Appends a second placement. The first may only shift, scale, flip and transpose. */
void
gst_cl_placement_then (GstCLPlacement *placement, GstCLPlacement next)
{
  GstCLPlacement first = *placement;

  *placement = next;
  for (guint i = 0; i < 2; i++) {
    for (guint j = 0; j < 3; j++)
      placement->m[i][j] =
          next.m[i][0] * first.m[0][j] + next.m[i][1] * first.m[1][j] + (j == 2 ? next.m[i][2] : 0);
  }
  placement->smear = first.smear +
      next.smear /
          fmin (fabs (first.m[0][0] + first.m[0][1]), fabs (first.m[1][0] + first.m[1][1]));
  placement->doubt = first.doubt ? first.doubt : next.doubt;
}

/* Of the outline that lies `margin` outside the region. A side that bends is taken in `n_pieces`.
 */
GstCLBounds
gst_cl_placement_find_bounds (
    const GstCLPlacement *placement, const GstCLRegion *region, gdouble margin, guint n_pieces)
{
  GstCLBounds bounds = { { INFINITY, INFINITY }, { -INFINITY, -INFINITY } };
  gint n = placement->bend ? (gint) n_pieces : 1, sides = 0;

  for (gint j = 0; j <= n; j++) {
    for (gint i = 0; i <= n; i += j % n == 0 ? 1 : n) {
      gdouble x = region->x - margin + (region->width + 2 * margin) * i / n;
      gdouble y = region->y - margin + (region->height + 2 * margin) * j / n;
      gdouble point[2];

      for (guint k = 0; k < 2; k++)
        point[k] = placement->m[k][0] * x + placement->m[k][1] * y + placement->m[k][2];
      sides += placement->bend ? placement->bend (placement->bend_data, &point[0], &point[1]) : 1;
      for (guint k = 0; k < 2 && isfinite (point[0] + point[1]); k++) {
        bounds.low[k] = fmin (bounds.low[k], point[k]);
        bounds.high[k] = fmax (bounds.high[k], point[k]);
      }
    }
  }
  bounds.is_whole = ABS (sides) == 4 * n;
  return bounds;
}
