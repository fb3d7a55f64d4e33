/* Averages a pixel with the neighbours that resemble it, and with its own past wherever nothing has
 * moved. The second input is the last result, and `index` frames have gone into that.
 *
 * `spatial_scale` and `temporal_scale` turn a squared difference of colours into multiples of the
 * variance of the noise. */

GST_CL_INLINE float
gst_cl_squared (float4 d)
{
  return d.x * d.x + d.y * d.y + d.z * d.z;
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
  float4 sum = 0.f, drift = 0.f;
  float total = 0.f, change = 0.f;

  GST_CL_UNROLL
  for (int j = -1; j <= 1; j++) {
    GST_CL_UNROLL
    for (int i = -1; i <= 1; i++) {
      float4 now = GST_CL_FETCH_BESIDE (pos.x, i, pos.y + j * rows);
      float4 before = GST_CL_FETCH_BESIDE_OF (1, pos.x, i, pos.y + j * rows);
      float4 step = gst_cl_add_scaled (now, before, -1.f);
      float likeness = gst_cl_ramp_down (
          gst_cl_squared (gst_cl_add_scaled (now, c, -1.f)) * spatial_scale, 0.f, 16.f);
      float weight = likeness * likeness * (i && j ? 0.5f : i || j ? 0.8f : 1.f);

      sum = gst_cl_add_scaled (sum, now, weight);
      total += weight;
      drift = gst_cl_add_scaled (drift, step, 1.f / 9);
      change += gst_cl_squared (step) * (1.f / 9);
    }
  }

  /* Noise alone gives a change of about 1 and a drift of 1/9. Moving texture raises the first, and
   * a faint moving edge the second. */
  float still = gst_cl_ramp_down (change * temporal_scale, 1.5f, 2.6f) *
      gst_cl_ramp_down (gst_cl_squared (drift) * temporal_scale, 0.3f, 0.8f);
  float past = still * gst_cl_clamp (1.f - 1.f / ((int) index + 1), 0.f, most_past);
  /* Where the past can do the work, detail is not given up for it. */
  float4 present = gst_cl_lerp (gst_cl_add_scaled (0.f, sum, 1.f / total), c, past);
  /* A NaN in the past makes `past` 0, and would outlast any weight. */
  float4 result = gst_cl_pick (
      past > 0.f, gst_cl_lerp (present, GST_CL_PIXEL_OF (1, pos.x, pos.y), past), present);

  return (float4) (result.x, result.y, result.z, c.w);
}
