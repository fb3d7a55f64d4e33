/* A pass on a GPU. Neighbouring work-items take neighbouring columns, and each computes all its
 * pixels before it stores one, so that several loads are under way at once. */

#define GST_CL_TAPS_X GST_CL_TAPS (GST_CL_DST_CHROMA_X)
#define GST_CL_TAPS_Y GST_CL_TAPS (GST_CL_DST_CHROMA_Y)

#if GST_CL_GENERIC
#define GST_CL_HAS_CHROMA_GRID 1
#else
#define GST_CL_HAS_CHROMA_GRID (GST_CL_DST_CHROMA_X != GST_CL_CHROMA_FULL)
#endif

#if !GST_CL_HAS_CHROMA_GRID

/* A work-item is GST_CL_ITEM_ROWS pixels of one column. */
GST_CL_INLINE void
gst_cl_make_item (GST_CL_BOTH, int u, int v)
{
  int x = u, y = v * GST_CL_ITEM_ROWS;
  int height = gst_cl_n->dst.height;
  float4 c[GST_CL_ITEM_ROWS];

  /* The compiler finds what rows share only if they plainly follow each other. So the last
   * work-item starts higher up, or else takes its rows one by one. */
  int top = GST_CL_SHARES_ROWS ? min (y, height - GST_CL_ITEM_ROWS) : y;

  if (!GST_CL_SHARES_ROWS & (GST_CL_ITEM_ROWS > 1) & (y + GST_CL_ITEM_ROWS > height)) {
#pragma nounroll
    for (; y < height; y++)
      gst_cl_dst_full (GST_CL_OUT, x, y, gst_cl_head (GST_CL_ARGS, x, 0, y));
    return;
  }
  GST_CL_UNROLL
  for (int row = 0; row < GST_CL_ITEM_ROWS; row++)
    c[row] = gst_cl_head (GST_CL_ARGS, x, 0, top + row);
  GST_CL_UNROLL
  for (int row = 0; row < GST_CL_ITEM_ROWS; row++) {
    if (top + row >= y)
      gst_cl_dst_full (GST_CL_OUT, x, top + row, c[row]);
  }
}

#elif GST_CL_TAKES_TURNS

/* As below, where registers are too few for that: each pixel is stored before the next begins. */
GST_CL_INLINE void
gst_cl_make_item (GST_CL_BOTH, int u, int v)
{
  int width = gst_cl_n->dst.width, height = gst_cl_n->dst.height;
  float4 chroma = 0.f;

#pragma nounroll
  for (int tap = 0; tap < GST_CL_TAPS_Y * GST_CL_TAPS_X; tap++) {
    int i = tap % GST_CL_TAPS_X, x = gst_cl_tap_position (u, i, GST_CL_DST_CHROMA_X);
    int j = tap / GST_CL_TAPS_X, y = gst_cl_tap_position (v, j, GST_CL_DST_CHROMA_Y);
    float4 c = gst_cl_head (GST_CL_ARGS, gst_cl_tap_inside (x, width, GST_CL_DST_CHROMA_X), 0,
        gst_cl_tap_inside (y, height, GST_CL_DST_CHROMA_Y));

    chroma += c *
        (gst_cl_tap_weight (i, GST_CL_DST_CHROMA_X) * gst_cl_tap_weight (j, GST_CL_DST_CHROMA_Y));
    if (i < 2 && j < 2 && y < height && (GST_CL_DST_PACKED | (x < width)))
      gst_cl_dst_full (GST_CL_OUT, x, y, c);
  }
  gst_cl_dst_chroma (GST_CL_OUT, u, v, chroma);
}

#else

/* A work-item is one chroma sample and its pixels. In a generic kernel that may be one pixel. */
GST_CL_INLINE void
gst_cl_make_item (GST_CL_BOTH, int u, int v)
{
  int width = gst_cl_n->dst.width, height = gst_cl_n->dst.height;
  float4 c[3][3], chroma = 0.f;
  /* Two pixels share their taps of a tile only if they plainly follow each other. */
  const bool in_order = (GST_CL_N_TILES > 0) & (GST_CL_TAPS_X == 2);
  int left = min (2 * u, width - 2);

  GST_CL_UNROLL
  for (int j = 0; j < GST_CL_TAPS_Y; j++) {
    int y = gst_cl_tap_position (v, j, GST_CL_DST_CHROMA_Y);

    GST_CL_UNROLL
    for (int i = 0; i < GST_CL_TAPS_X; i++) {
      int x = gst_cl_tap_position (u, i, GST_CL_DST_CHROMA_X);

      c[j][i] = gst_cl_head (GST_CL_ARGS,
          in_order ? left + i : gst_cl_tap_inside (x, width, GST_CL_DST_CHROMA_X), 0,
          gst_cl_tap_inside (y, height, GST_CL_DST_CHROMA_Y));
    }
    if (in_order)
      c[j][0] = gst_cl_pick (left < 2 * u, c[j][1], c[j][0]);
    GST_CL_UNROLL
    for (int i = 0; i < GST_CL_TAPS_X; i++)
      chroma += c[j][i] *
          (gst_cl_tap_weight (i, GST_CL_DST_CHROMA_X) * gst_cl_tap_weight (j, GST_CL_DST_CHROMA_Y));
  }

  gst_cl_dst_chroma (GST_CL_OUT, u, v, chroma);
  GST_CL_UNROLL
  for (int j = 0; j < (GST_CL_TAPS_Y > 1 ? 2 : 1); j++) {
    int y = gst_cl_tap_position (v, j, GST_CL_DST_CHROMA_Y);

    if (y < height) {
      gst_cl_dst_full (GST_CL_OUT, gst_cl_tap_position (u, 0, GST_CL_DST_CHROMA_X), y, c[j][0]);
      if (GST_CL_TAPS_X > 1 && (GST_CL_DST_PACKED | (2 * u + 1 < width)))
        gst_cl_dst_full (GST_CL_OUT, 2 * u + 1, y, c[j][1]);
    }
  }
}

#endif

#if !GST_CL_N_TILES
kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS)
{
  GST_CL_BEGIN;
  int u = get_global_id (0), v = get_global_id (1);

  if (u < gst_cl_n->dst.chroma_width && v * GST_CL_ITEM_ROWS < gst_cl_n->dst.chroma_height)
    gst_cl_make_item (GST_CL_BOTH_ARGS, u, v);
}
#endif
