/* The median of a square of any size, for each component. */

/* Numbers that rise as the values do: codes, or for floats, whose `depth` is 0, their bits. */
GST_CL_INLINE float4
gst_cl_value_of_rank (uint4 rank, int depth)
{
  if (depth == 0)
    return as_float4 (rank ^ (0x80000000u | ~as_uint4 (as_int4 (rank) >> 31)));
  return convert_float4 (rank) / ((1 << depth) - 1);
}

/* Finds the median bit by bit, by counting the pixels below each guess. */
GST_CL_INLINE float4
gst_cl_median (GST_CL_INPUT, int2 pos, const int rows, const int depth, int radius)
{
  float half_code = depth ? 0.5f / ((1 << depth) - 1) : 0.f;
  uint4 rank = 0;

  for (uint bit = 1u << (depth ? depth - 1 : 31); bit > 0; bit >>= 1) {
    float4 guess = gst_cl_value_of_rank (rank | bit, depth) - half_code;
    int4 below = 0;

    for (int y = -radius; y <= radius; y++) {
      for (int x = -radius; x <= radius; x++)
        below -= GST_CL_FETCH (pos.x + x, pos.y + y * rows) < guess;
    }
    rank |= as_uint4 (below <= 2 * radius * (radius + 1)) & bit;
  }
  return gst_cl_value_of_rank (rank, depth);
}
