/* Scaling, with pixel centres at +0.5. `ratio` is the input's size over the output's. */

/* The estimate in floats is put right in integers, since a centre often lies exactly on an edge. */
GST_CL_INLINE int
gst_cl_nearest_index (int i, int in, int out, float ratio)
{
  int guess = (i + 0.5f) * ratio, rest = (2 * i + 1) * in - 2 * out * guess;

  return guess + (rest >= 2 * out) - (rest < 0);
}

GST_CL_INLINE int2
gst_cl_scale_nearest (int2 pos, int2 size, int2 out, float2 ratio)
{
  return (int2) (gst_cl_nearest_index (pos.x, size.x, out.x, ratio.x),
      gst_cl_nearest_index (pos.y, size.y, out.y, ratio.y));
}

GST_CL_INLINE float4
gst_cl_scale_bilinear (GST_CL_INPUT, int2 pos, float2 ratio)
{
  return GST_CL_SAMPLE ((pos.x + 0.5f) * ratio.x, (pos.y + 0.5f) * ratio.y);
}

GST_CL_INLINE float4
gst_cl_scale_bilinear_alpha (GST_CL_INPUT, int2 pos, int2 size, float2 ratio)
{
  return GST_CL_SAMPLE_COVERED (gst_cl_span_at ((pos.x + 0.5f) * ratio.x - 0.5f, size.x),
      gst_cl_span_at ((pos.y + 0.5f) * ratio.y - 0.5f, size.y));
}

/* The same with each column's span from a table: all first columns, and then all shares. A CPU's
 * loads then need not wait for that arithmetic. */
GST_CL_INLINE float4
gst_cl_scale_bilinear_listed (
    GST_CL_INPUT, int2 pos, int2 size, float2 ratio, global const float *spans, int count)
{
  int first = ((global const int *) spans)[pos.x];

  return GST_CL_SAMPLE_COVERED (
      ((gst_cl_span){ first, first + (size.x > 1), (spans + count)[pos.x] }),
      gst_cl_span_at ((pos.y + 0.5f) * ratio.y - 0.5f, size.y));
}

typedef struct __attribute__ ((aligned (8))) {
  int index;
  float weight;
} gst_cl_tap;

/* One axis of any other filter. For each of the `count` outputs there are `n_taps` pairs of an
 * input's index and its weight, with all outputs' first pairs before any second one. `unrolled` is
 * `n_taps` if there are few, which is several times faster, or else 0. */
GST_CL_INLINE float4
gst_cl_scale_axis (GST_CL_INPUT, int2 pos, const int vertical, global const float *taps,
    const int unrolled, int n_taps, int count)
{
  float4 sum = -0.f;

  GST_CL_UNROLL
  for (int k = 0; k < (unrolled ? unrolled : n_taps); k++) {
    gst_cl_column place = (gst_cl_column) k * count + (vertical ? pos.y : pos.x);
    int index = ((global const gst_cl_tap *) taps)[place].index;

    sum = GST_CL_ADD_TAP (sum, vertical ? pos.x : index, 0, vertical ? index : pos.y, true,
        ((global const gst_cl_tap *) taps)[place].weight);
  }
  return gst_cl_uncover (sum);
}
