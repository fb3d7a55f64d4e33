/* The host's side of a lens: its checks, and where a point of the input lands. */
#include "gstcllens.h"

#include "device/gstclerror.h"

#include <math.h>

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

/* A GstCLPlacement's bend, by Newton's method. A point beyond the lens's horizon ends up far
 * outside the picture, which is where it belongs. */
gboolean
gst_cl_lens_straighten (gconstpointer lens, gdouble *x, gdouble *y)
{
  const gdouble *m = ((const GstCLLens *) lens)->matrix, zoom = ((const GstCLLens *) lens)->zoom;
  const gdouble nudge = 1e-6, v = (*y - 0.5 - m[5]) / m[4], u = (*x - 0.5 - m[2] - m[1] * v) / m[0];
  gdouble a = u, b = v;

  for (guint i = 0; i < 20 && hypot (a, b) < 1e3; i++) {
    gdouble at[2], right[2], below[2];

    distort (lens, a, b, at);
    distort (lens, a + nudge, b, right);
    distort (lens, a, b + nudge, below);

    gdouble ua = right[0] - at[0], va = right[1] - at[1], ub = below[0] - at[0],
            vb = below[1] - at[1];
    gdouble determinant = (ua * vb - ub * va) / nudge;
    if (determinant <= 0)
      break;
    a += (vb * (u - at[0]) - ub * (v - at[1])) / determinant;
    b += (ua * (v - at[1]) - va * (u - at[0])) / determinant;
  }
  *x = zoom * (m[0] * a + m[1] * b) + m[2] + 0.5;
  *y = zoom * m[4] * b + m[5] + 0.5;
  return isfinite (a) && isfinite (b);
}
