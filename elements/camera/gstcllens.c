/* The host's side of a lens: its checks, and where a point of the input lands. */
#include "gstcllens.h"

#include "device/gstclerror.h"

#include <math.h>

#define NUDGE 1e-6
#define FOLD_GRID 16

#define REFUSE(error, ...) GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, __VA_ARGS__)

gboolean
gst_cl_lens_check (const GstCLLens *lens, GError **error)
{
  const gdouble *m = lens->matrix;
  guint n = lens->n_distortion;

  if (lens->n_matrix != 9)
    return REFUSE (error, "camera-matrix has %u numbers, and must have 9", lens->n_matrix);
  if (m[0] <= 0 || m[4] <= 0 || m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1)
    return REFUSE (
        error, "camera-matrix must be <fx,skew,cx, 0,fy,cy, 0,0,1>, with fx and fy above 0");
  if (lens->model == GST_CL_LENS_FISHEYE && n != 0 && n != 4)
    return REFUSE (error, "distortion has %u numbers, and the fisheye model has 4", n);
  return n == 0 || n == 4 || n == 5 || n == 8 ||
      REFUSE (error, "distortion has %u numbers, and must have 4, 5 or 8", n);
}

/* The same lens on the whole of the same sensor, read out at another size. */
GstCLLens
gst_cl_lens_resized (const GstCLLens *lens, gint width, gint height)
{
  GstCLLens resized = *lens;

  for (gsize axis = 0; axis < 2 && lens->size[0] > 0; axis++) {
    gdouble scale = (axis ? height : width) / lens->size[axis], *row = &resized.matrix[3 * axis];

    row[0] *= scale;
    row[1] *= scale;
    row[2] = (row[2] + 0.5) * scale - 0.5;
  }
  return resized;
}

/* As kernels/warp.cl, on the plane at a distance of 1. */
static void
distort (const GstCLLens *lens, gdouble x, gdouble y, gdouble result[2])
{
  const gdouble *k = lens->distortion;
  gdouble rr = x * x + y * y;

  if (lens->model == GST_CL_LENS_FISHEYE) {
    gdouble angle = atan (sqrt (rr)), tt = angle * angle;
    gdouble scale = (rr > 0 ? angle / sqrt (rr) : 1) *
        (1 + tt * (k[0] + tt * (k[1] + tt * (k[2] + tt * k[3]))));

    result[0] = x * scale;
    result[1] = y * scale;
    return;
  }

  gdouble scale =
      (1 + rr * (k[0] + rr * (k[1] + rr * k[4]))) / (1 + rr * (k[5] + rr * (k[6] + rr * k[7])));
  result[0] = x * scale + 2 * k[2] * x * y + k[3] * (rr + 2 * x * x);
  result[1] = y * scale + 2 * k[3] * x * y + k[2] * (rr + 2 * y * y);
}

/* Distorts a point, and the two that lie NUDGE to its right and below it. Returns the determinant
 * of the slopes, which is negative where the picture is mirrored. */
static gdouble
distort_around (const GstCLLens *lens, gdouble x, gdouble y, gdouble at[2], gdouble slopes[2][2])
{
  distort (lens, x, y, at);
  distort (lens, x + NUDGE, y, slopes[0]);
  distort (lens, x, y + NUDGE, slopes[1]);
  for (guint i = 0; i < 4; i++)
    slopes[i / 2][i % 2] = (slopes[i / 2][i % 2] - at[i % 2]) / NUDGE;
  return slopes[0][0] * slopes[1][1] - slopes[1][0] * slopes[0][1];
}

/* Far from the centre a lens's polynomial may turn back. Whether an output of this size gets so
 * far, and then shows parts of the input a second time. */
gboolean
gst_cl_lens_folds (const GstCLLens *lens, gint width, gint height)
{
  const gdouble *m = lens->matrix;

  for (gint row = 0; row <= FOLD_GRID; row++) {
    for (gint column = 0; column <= FOLD_GRID; column++) {
      gdouble y = ((gdouble) height * row / FOLD_GRID - 0.5 - m[5]) / (m[4] * lens->zoom);
      gdouble x = ((gdouble) width * column / FOLD_GRID - 0.5 - m[2] - m[1] * lens->zoom * y) /
          (m[0] * lens->zoom);
      gdouble at[2], slopes[2][2];

      if (distort_around (lens, x, y, at, slopes) <= 0)
        return TRUE;
    }
  }
  return FALSE;
}

/* A GstCLPlacement's bend, by Newton's method. A point beyond the lens's horizon ends up far
 * outside the picture, which is where it belongs. */
gint
gst_cl_lens_straighten (gconstpointer data, gdouble *x, gdouble *y)
{
  const GstCLLens *lens = data;
  const gdouble *m = lens->matrix, zoom = lens->zoom;
  const gdouble v = (*y - 0.5 - m[5]) / m[4], u = (*x - 0.5 - m[2] - m[1] * v) / m[0];
  gdouble a = u, b = v;

  for (guint i = 0; i < 20 && hypot (a, b) < 1e3; i++) {
    gdouble at[2], slopes[2][2], determinant = distort_around (lens, a, b, at, slopes);

    if (determinant <= 0)
      break;
    a += (slopes[1][1] * (u - at[0]) - slopes[1][0] * (v - at[1])) / determinant;
    b += (slopes[0][0] * (v - at[1]) - slopes[0][1] * (u - at[0])) / determinant;
  }
  *x = zoom * (m[0] * a + m[1] * b) + m[2] + 0.5;
  *y = zoom * m[4] * b + m[5] + 0.5;
  return !lens->folds && isfinite (a + b);
}
