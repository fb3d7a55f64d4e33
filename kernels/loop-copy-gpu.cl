/* A pass on a GPU that only copies four-byte pixels, as a crop, a flip or nearest-neighbour scaling
 * does. Only its traffic to the cache counts. A work-item is four pixels in each of
 * GST_CL_ITEM_ROWS rows, and loads them all before it stores one.
 *
 * At the frame's edges some pixels are copied twice. If a store had a condition, the compiler would
 * move its load there too, and the loads would wait for each other. */

GST_CL_INLINE global const uint *
gst_cl_source_of (GST_CL_INPUT, int x, int y)
{
  int2 from = gst_cl_origin (GST_CL_ARGS, x, y);

  return (global const uint *) GST_CL_ROW (src, 0, from.y) + from.x;
}

/* The four are neighbours in the source too, forwards or backwards, and go as one vector. */
GST_CL_INLINE void
gst_cl_copy_vectors (GST_CL_BOTH, int u, int top, bool backwards)
{
  uint4 words[GST_CL_ITEM_ROWS];

  GST_CL_UNROLL
  for (int row = 0; row < GST_CL_ITEM_ROWS; row++)
    words[row] =
        *(global const uint4 *) gst_cl_source_of (GST_CL_ARGS, 4 * u + 3 * backwards, top + row);
  GST_CL_UNROLL
  for (int row = 0; row < GST_CL_ITEM_ROWS; row++)
    ((global uint4 *) GST_CL_ROW (dst, 0, top + row))[u] =
        (backwards ? words[row].wzyx : words[row]) | GST_CL_PADDING;
}

/* The four are `apart`, so that neighbouring work-items take neighbouring pixels. */
GST_CL_INLINE void
gst_cl_copy_pixels (GST_CL_BOTH, int u, int top, int apart)
{
  int last = gst_cl_n->dst.width - 1;
  uint words[4 * GST_CL_ITEM_ROWS];

  GST_CL_UNROLL
  for (int i = 0; i < 4 * GST_CL_ITEM_ROWS; i++)
    words[i] = *gst_cl_source_of (GST_CL_ARGS, min (u + i % 4 * apart, last), top + i / 4);
  GST_CL_UNROLL
  for (int i = 0; i < 4 * GST_CL_ITEM_ROWS; i++)
    ((global uint *) GST_CL_ROW (dst, 0, top + i / 4))[min (u + i % 4 * apart, last)] =
        words[i] | GST_CL_PADDING;
}

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS)
{
  GST_CL_BEGIN;
  int width = gst_cl_n->dst.width, n_across = (width + 3) / 4;
  int u = get_global_id (0), top = get_global_id (1) * GST_CL_ITEM_ROWS;
  bool backwards = gst_cl_origin (GST_CL_ARGS, 1, 0).x - gst_cl_origin (GST_CL_ARGS, 0, 0).x < 0;
  /* A vector must be aligned. This is the same for every work-item. */
  uint places = (uint) (size_t) gst_cl_source_of (GST_CL_ARGS, 3 * backwards, 0) |
      (uint) (size_t) GST_CL_ROW (dst, 0, 0) | gst_cl_n->src.stride[0] | gst_cl_n->dst.stride[0] |
      4 * width;

  if (u >= n_across || top >= gst_cl_n->dst.height)
    return;
  top = min (top, gst_cl_n->dst.height - GST_CL_ITEM_ROWS);
  if (GST_CL_COPIES_ROWS & (places % sizeof (uint4) == 0))
    gst_cl_copy_vectors (GST_CL_BOTH_ARGS, u, top, backwards);
  else
    gst_cl_copy_pixels (GST_CL_BOTH_ARGS, u, top, n_across);
}
