/* The weights that scale one axis with a given filter. */
#include "gstcltaps.h"

#include <math.h>

typedef struct {
  gdouble (*weight) (gdouble distance);
  gdouble radius;
  /* It widens with the ratio when shrinking, and so does not alias. */
  gboolean widens;
} Filter;

/* gst_cl_tap, of kernels/scale.cl. */
typedef struct {
  gint32 index;
  gfloat weight;
} Tap;

static gdouble
box (gdouble distance)
{
  return 1;
}

static gdouble
triangle (gdouble distance)
{
  return 1 - distance;
}

static gdouble
catmull_rom (gdouble d)
{
  return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((-0.5 * d + 2.5) * d - 4) * d + 2;
}

static gdouble
lanczos3 (gdouble distance)
{
  gdouble angle = G_PI * distance;

  return distance < 1e-9 ? 1 : 3 * sin (angle) * sin (angle / 3) / (angle * angle);
}

static const Filter filters[] = {
  [GST_CL_SCALE_NEAREST] = { box, 0.5, FALSE },
  [GST_CL_SCALE_BILINEAR] = { triangle, 1, FALSE },
  [GST_CL_SCALE_BILINEAR2] = { triangle, 1, TRUE },
  [GST_CL_SCALE_CATROM] = { catmull_rom, 2, TRUE },
  [GST_CL_SCALE_LANCZOS] = { lanczos3, 3, TRUE },
};

/* From `in` pixels to `out`. With `fields`, even outputs come from even inputs and odd from odd. */
GBytes *
gst_cl_taps_new (GstCLScaleMethod method, gint in, gint out, gboolean fields, guint *n_taps)
{
  const Filter *filter = &filters[method];
  gdouble ratio = (gdouble) in / out, width = filter->widens ? MAX (ratio, 1) : 1;
  gint step = fields && in > 1 ? 2 : 1, count = (gint) ceil (2 * filter->radius * width);
  Tap *taps = g_new (Tap, (gsize) count * out);

  for (gint i = 0; i < out; i++) {
    gint field = i % step, last = (in - 1 - field) / step;
    gdouble centre = CLAMP (((i + 0.5) * ratio - 0.5 - field) / step, -0.5, last + 0.5), total = 0;
    gint first = (gint) floor (centre - filter->radius * width) + 1;

    for (gint k = 0; k < count; k++) {
      gdouble distance = fabs (first + k - centre) / width;
      /* When shrinking, a repeated edge pixel would outweigh its neighbours. */
      gboolean left_out = width > 1 && first + k != CLAMP (first + k, 0, last);
      gdouble weight =
          !left_out && distance <= filter->radius + 1e-9 ? filter->weight (distance) : 0;

      taps[k * out + i] = (Tap){ CLAMP (first + k, 0, last) * step + field, (gfloat) weight };
      total += weight;
    }
    for (gint k = 0; k < count; k++)
      taps[k * out + i].weight /= (gfloat) total;
  }
  *n_taps = count;
  return g_bytes_new_take (taps, (gsize) count * out * sizeof *taps);
}

/* For bilinear scaling: the left one of each output's two pixels, and then the right one's share.
 */
GBytes *
gst_cl_taps_new_spans (gint in, gint out)
{
  union {
    gint32 first;
    gfloat share;
  } *spans = g_malloc_n (2 * (gsize) out, sizeof *spans);

  for (gint i = 0; i < out; i++) {
    gdouble position = CLAMP ((i + 0.5) * in / out - 0.5, 0, in - 1);

    spans[i].first = MAX (MIN ((gint) position, in - 2), 0);
    spans[out + i].share = (gfloat) (position - spans[i].first);
  }
  return g_bytes_new_take (spans, 2 * (gsize) out * sizeof *spans);
}

/* The filter's weights at GST_CL_FILTER_STEPS distances to a pixel, from 0 to past *radius. */
GBytes *
gst_cl_taps_sample_filter (GstCLScaleMethod method, gdouble *radius)
{
  const Filter *filter = &filters[method];
  gint reach = (gint) (filter->radius * GST_CL_FILTER_STEPS);
  gfloat *weights = g_new0 (gfloat, reach + 2);

  for (gint i = 0; i < reach; i++)
    weights[i] = (gfloat) filter->weight ((gdouble) i / GST_CL_FILTER_STEPS);
  *radius = filter->radius;
  return g_bytes_new_take (weights, (reach + 2) * sizeof *weights);
}
