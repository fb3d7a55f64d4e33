/* What users' pixel code calls, under the names that gstclpixel.c gives. */

#define GST_CL_OVERLOADED GST_CL_INLINE __attribute__ ((overloadable))

GST_CL_INLINE float4
gst_cl_sample_at (GST_CL_INPUT, float2 xy)
{
  return GST_CL_SAMPLE (xy.x, xy.y);
}

GST_CL_INLINE float4
gst_cl_input_at (GST_CL_INPUT, int n, int2 xy)
{
  return GST_CL_FETCH_OF (n, xy.x, xy.y);
}

GST_CL_INLINE float4
gst_cl_input_sample (GST_CL_INPUT, int n, float2 xy)
{
  return GST_CL_SAMPLE_OF (n, xy.x, xy.y);
}

GST_CL_INLINE float4
gst_cl_state_at (global const float *state, int x, int y, int2 size)
{
  return ((global const float4 *)
          state)[(size_t) gst_cl_clamp_index (y, size.y) * size.x + gst_cl_clamp_index (x, size.x)];
}

GST_CL_OVERLOADED float
gst_cl_lookup (global const float *table, int length, float x)
{
  gst_cl_span span = gst_cl_span_at (x * (length - 1), length);

  return table[span.first] * (1.f - span.share) + table[span.second] * span.share;
}

GST_CL_OVERLOADED float2
gst_cl_lookup (global const float *table, int length, float2 x)
{
  return (float2) (gst_cl_lookup (table, length, x.x), gst_cl_lookup (table, length, x.y));
}

GST_CL_OVERLOADED float3
gst_cl_lookup (global const float *table, int length, float3 x)
{
  return (float3) (gst_cl_lookup (table, length, x.xy), gst_cl_lookup (table, length, x.z));
}

GST_CL_OVERLOADED float4
gst_cl_lookup (global const float *table, int length, float4 x)
{
  return (float4) (gst_cl_lookup (table, length, x.xy), gst_cl_lookup (table, length, x.zw));
}
