/* Reads one frame's pixels. The generator has written gst_cl_src_full() for the components that
 * every pixel has, and gst_cl_src_chroma() for those that are subsampled. */

#if GST_CL_SRC_CHROMA_X != GST_CL_CHROMA_FULL
GST_CL_INLINE float4
gst_cl_src_chroma_row (GST_CL_INPUT, int x, int dx, int row)
{
  gst_cl_column own = (gst_cl_column) (x >> 1) + (((x & 1) + dx) >> 1);
  float4 nearest = gst_cl_src_chroma (GST_CL_ARGS, own, row);

  if (GST_CL_SRC_CHROMA_X == GST_CL_CHROMA_REPEATED)
    return nearest;

  gst_cl_column other = GST_CL_ONLY_OWN_PIXEL && gst_cl_inside
      ? own + gst_cl_other_step (x + dx, GST_CL_SRC_CHROMA_X)
      : gst_cl_other_chroma (x + dx, GST_CL_SRC_CHROMA_X, gst_cl_n->src.chroma_width);
  return gst_cl_lerp (nearest, gst_cl_src_chroma (GST_CL_ARGS, other, row),
      gst_cl_other_share (GST_CL_SRC_CHROMA_X));
}
#endif

/* The pixel at `x` + `dx`. Only with the two kept apart does a CPU's compiler see that addresses
 * rise evenly with `x`. */
GST_CL_INLINE float4
gst_cl_src_load (GST_CL_INPUT, int x, int dx, int y)
{
  float4 c = gst_cl_src_full (GST_CL_ARGS, (gst_cl_column) x + dx, y);

#if GST_CL_SRC_CHROMA_X != GST_CL_CHROMA_FULL
  float4 chroma =
      gst_cl_src_chroma_row (GST_CL_ARGS, x, dx, gst_cl_nearest_chroma (y, GST_CL_SRC_CHROMA_Y));

#if GST_CL_SRC_CHROMA_Y == GST_CL_CHROMA_CENTRED || GST_CL_SRC_CHROMA_Y == GST_CL_CHROMA_COSITED
  int other = gst_cl_other_chroma (y, GST_CL_SRC_CHROMA_Y, gst_cl_n->src.chroma_height);
  chroma = gst_cl_lerp (chroma, gst_cl_src_chroma_row (GST_CL_ARGS, x, dx, other),
      gst_cl_other_share (GST_CL_SRC_CHROMA_Y));
#endif
  c = (float4) (c.x, chroma.y, chroma.z, c.w);
#endif
  return c;
}
