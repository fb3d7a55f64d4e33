/* What a pass's gather reads. The generator has written gst_cl_gathered(), which is the source
 * with the operations before the first gather applied. */

GST_CL_INLINE float4
gst_cl_fetch (GST_CL_INPUT, int x, int dx, int y)
{
#if GST_CL_N_TILES
  if (gst_cl_from.is_there)
    return gst_cl_read_tile (gst_cl_from, x, dx, y);
#elif GST_CL_HAS_RING
  uint column = (uint) x + dx - gst_cl_near.x + GST_CL_RING_MARGIN;
  uint row = (uint) y - gst_cl_near.y + GST_CL_RING_REACH;

  if (column <= 2 * GST_CL_RING_MARGIN && row <= 2 * GST_CL_RING_REACH)
    return gst_cl_near.pixels[(gst_cl_column) gst_cl_near.starts[row] + (x + dx)];
#endif
  return gst_cl_gathered (GST_CL_ARGS, GST_CL_COLUMN (x, dx, gst_cl_n->gathered_width),
      gst_cl_clamp_index (y, gst_cl_n->gathered_height));
}

GST_CL_INLINE float4
gst_cl_fetch_inside (GST_CL_INPUT, int x, int y)
{
  return GST_CL_FETCH_INSIDE (x, y);
}

GST_CL_INLINE float4
gst_cl_add_tap (GST_CL_INPUT, float4 sum, int x, int dx, int y, const bool is_inside, float weight)
{
#if GST_CL_N_TILES
  if (gst_cl_from.is_there)
    return gst_cl_add_scaled (sum, gst_cl_read_tile (gst_cl_from, x, dx, y), weight);
#endif
  if (is_inside)
    return gst_cl_add_covered (sum, GST_CL_FETCH_INSIDE (x + dx, y), weight);
  /* Rows that have a tap in common then share its products. */
  if (GST_CL_SHARES_ROWS)
    return gst_cl_add_scaled (sum, gst_cl_cover (GST_CL_FETCH_BESIDE (x, dx, y)), weight);
  return gst_cl_add_covered (sum, GST_CL_FETCH_BESIDE (x, dx, y), weight);
}

#if GST_CL_LOADS_PAIRS
#define GST_CL_SAMPLE_GRID(load, x, y) load##_pairs (GST_CL_ARGS, x, y)
#else
#define GST_CL_SAMPLE_GRID GST_CL_BILINEAR
#endif

GST_CL_INLINE float4
gst_cl_sample (GST_CL_INPUT, float x, float y)
{
  gst_cl_span across = gst_cl_span_at (x - 0.5f, gst_cl_n->gathered_width);
  gst_cl_span down = gst_cl_span_at (y - 0.5f, gst_cl_n->gathered_height);

  if ((GST_CL_GATHERS_SOURCE == 0) | GST_CL_SRC_CHROMA_IS_QUARTER |
      (GST_CL_SRC_CHROMA_Y == GST_CL_CHROMA_FIELDS))
    return GST_CL_BILINEAR (gst_cl_fetch_inside, across, down);

  /* Straight from the source, chroma is sampled once on its own grid, not once for each pixel. */
  float4 c = GST_CL_SAMPLE_GRID (gst_cl_src_full, across, down);
  if (GST_CL_SRC_CHROMA_X == GST_CL_CHROMA_FULL)
    return c;

  across =
      gst_cl_span_at (gst_cl_chroma_position (x, GST_CL_SRC_CHROMA_X), gst_cl_n->src.chroma_width);
  down =
      gst_cl_span_at (gst_cl_chroma_position (y, GST_CL_SRC_CHROMA_Y), gst_cl_n->src.chroma_height);

  float4 chroma = GST_CL_SAMPLE_GRID (gst_cl_src_chroma, across, down);
  return (float4) (c.x, chroma.y, chroma.z, c.w);
}

GST_CL_INLINE float4
gst_cl_mix_covered (float4 a, float4 b, float4 c, float4 d, float across, float down)
{
  float4 sum = gst_cl_add_covered (-0.f, a, (1.f - across) * (1.f - down));

  sum = gst_cl_add_covered (sum, b, across * (1.f - down));
  sum = gst_cl_add_covered (sum, c, (1.f - across) * down);
  return gst_cl_uncover (gst_cl_add_covered (sum, d, across * down));
}

GST_CL_INLINE float4
gst_cl_sample_covered (GST_CL_INPUT, gst_cl_span across, gst_cl_span down)
{
#if defined GST_CL_SRC_CODES && GST_CL_GATHERS_SOURCE
  /* Codes are mixed as they are, and scaled once. */
  uint at = (uint) down.first * gst_cl_n->src.stride[0] + across.first * 4u;
  gst_cl_pair above = GST_CL_LOAD_PAIR (GST_CL_ROW (src, 0, 0) + at, 4);
  gst_cl_pair below = GST_CL_LOAD_PAIR (GST_CL_ROW (src, 0, down.second - down.first) + at, 4);

  return gst_cl_add_scaled (-0.f,
      gst_cl_mix_covered (GST_CL_SRC_CODES (above.left), GST_CL_SRC_CODES (above.right),
          GST_CL_SRC_CODES (below.left), GST_CL_SRC_CODES (below.right), across.share, down.share),
      1.f / 255);
#else
  return gst_cl_mix_covered (GST_CL_FETCH_INSIDE (across.first, down.first),
      GST_CL_FETCH_INSIDE (across.second, down.first),
      GST_CL_FETCH_INSIDE (across.first, down.second),
      GST_CL_FETCH_INSIDE (across.second, down.second), across.share, down.share);
#endif
}
