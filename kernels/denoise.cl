/* Averages a pixel with the neighbours that resemble it, and with its own past wherever nothing has
 * moved. The second input is the last result, and `index` frames have gone into that.
 *
 * `spatial_scale` and `temporal_scale` turn a squared difference of colours into multiples of the
 * variance of the noise. */

/* gst_cl_add_scaled() would take up a CPU's multipliers, which have most to do here. */
GST_CL_INLINE float4
gst_cl_plus (float4 a, float4 b)
{
  return (float4) (a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

GST_CL_INLINE float4
gst_cl_minus (float4 a, float4 b)
{
  return (float4) (a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w);
}

/* Chroma is summed first, because several pixels share that part. */
GST_CL_INLINE float
gst_cl_squared (float4 d)
{
  return d.x * d.x + (d.y * d.y + d.z * d.z);
}

GST_CL_INLINE float4
gst_cl_add_squares (float4 sum, float4 d)
{
  return (float4) (sum.x + d.x * d.x, sum.y + d.y * d.y, sum.z + d.z * d.z, sum.w + d.w * d.w);
}

/* 0.8 at most, or 0.5 for a corner. It falls as a square, to 0 at 16 times the noise's variance. */
GST_CL_INLINE float
gst_cl_weigh_neighbour (float4 difference, float scale, bool is_corner)
{
  float most = is_corner ? M_SQRT1_2_F : 0.89442719f;
  float root = most - gst_cl_squared (difference) * (scale * (most / 16));

  root = GST_CL_MAX (root, 0.f);
  return root * root;
}

/* 1 up to `low`, falling to 0 at `high`. */
GST_CL_INLINE float
gst_cl_ramp_down (float x, float low, float high)
{
  return gst_cl_clamp ((high - x) * (1.f / (high - low)), 0.f, 1.f);
}

GST_CL_INLINE float4
gst_cl_denoise (GST_CL_INPUT, float4 c, int2 pos, uint index, const int rows, float spatial_scale,
    float temporal_scale, float most_past)
{
  /* Adding to -0 costs nothing. */
  float4 sum = c, drift = -0.f, change = -0.f;
  float total = 1.f;

  /* By column and by component, so that pixels that are computed together share these sums. */
  GST_CL_UNROLL
  for (int i = -1; i <= 1; i++) {
    float4 column_drift = -0.f, column_change = -0.f;

    GST_CL_UNROLL
    for (int j = -1; j <= 1; j++) {
      float4 now = GST_CL_FETCH_BESIDE (pos.x, i, pos.y + j * rows);
      float4 before = GST_CL_FETCH_BESIDE_OF (1, pos.x, i, pos.y + j * rows);
      float4 step = gst_cl_minus (now, before);

      column_drift = gst_cl_plus (column_drift, step);
      column_change = gst_cl_add_squares (column_change, step);
      if (i | j) {
        float weight = gst_cl_weigh_neighbour (gst_cl_minus (now, c), spatial_scale, i && j);

        sum = gst_cl_add_scaled (sum, now, weight);
        total += weight;
      }
    }
    drift = gst_cl_plus (drift, column_drift);
    change = gst_cl_plus (change, column_change);
  }

  /* In the mean of nine, noise alone gives a change of about 1 and a drift of 1/9. Moving texture
   * raises the first, and a faint moving edge the second. */
  float still = gst_cl_ramp_down (
                    (change.x + change.y + change.z) * (temporal_scale * (1.f / 9)), 1.5f, 2.6f) *
      gst_cl_ramp_down (gst_cl_squared (drift) * (temporal_scale * (1.f / 81)), 0.3f, 0.8f);
  float past = still * gst_cl_clamp (1.f - 1.f / ((int) index + 1), 0.f, most_past);
  /* Where the past can do the work, detail is not given up for it. */
  float4 present = gst_cl_lerp (gst_cl_add_scaled (0.f, sum, 1.f / total), c, past);
  /* A NaN in the past makes `past` 0, and would outlast any weight. */
  float4 result = gst_cl_pick (
      past > 0.f, gst_cl_lerp (present, GST_CL_PIXEL_OF (1, pos.x, pos.y), past), present);

  return (float4) (result.x, result.y, result.z, c.w);
}
