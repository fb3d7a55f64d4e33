/* Makes a table of floats from one of 32-bit integers. */

GST_CL_INLINE float4
gst_cl_table_to_floats (int2 pos, global const float *table, int is_signed)
{
  uint bits = ((global const uint *) table)[pos.x];

  return is_signed ? (float) as_int (bits) : (float) bits;
}
