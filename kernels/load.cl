/* Reads one frame's pixels. The generator pastes this for each frame that a pass reads, after it
 * has defined the macros that are undefined again at the end. For the frame `src`,
 * GST_CL_FRAME_CALL (full) is gst_cl_src_full(), which reads the components that every pixel has,
 * and GST_CL_FRAME_CALL (chroma) reads those that are subsampled. */

GST_CL_INLINE float4
GST_CL_FRAME_CALL (chroma_row) (GST_CL_INPUT, int x, int dx, int row)
{
  gst_cl_column own = (gst_cl_column) (x >> 1) + (((x & 1) + dx) >> 1);
  float4 nearest = GST_CL_FRAME_CALL (chroma) (GST_CL_ARGS, own, row);

  if ((GST_CL_FRAME_CHROMA_X == GST_CL_CHROMA_REPEATED) |
      (GST_CL_ONLY_OWN_COLUMN & gst_cl_inside & !gst_cl_other_step (x + dx, GST_CL_FRAME_CHROMA_X)))
    return nearest;

  /* This is 1. Knowing that, LLVM would carry a sample over to the next turn, and not vectorise. */
  gst_cl_column one = GST_CL_FRAME.width > 0;
  gst_cl_column other = GST_CL_ONLY_OWN_COLUMN && gst_cl_inside
      ? own + one * gst_cl_other_step (x + dx, GST_CL_FRAME_CHROMA_X)
      : gst_cl_other_chroma (x + dx, GST_CL_FRAME_CHROMA_X, GST_CL_FRAME.chroma_width);
  return gst_cl_lerp (nearest, GST_CL_FRAME_CALL (chroma) (GST_CL_ARGS, other, row),
      gst_cl_other_share (GST_CL_FRAME_CHROMA_X));
}

/* The pixel at `x` + `dx`. Only with the two kept apart does a CPU's compiler see that addresses
 * rise evenly with `x`. */
GST_CL_INLINE float4
GST_CL_FRAME_CALL (load) (GST_CL_INPUT, int x, int dx, int y)
{
#if GST_CL_MOVES_PAIRS
  /* The same column, but widened before it is doubled, so that it cannot seem to wrap. */
  float4 c = GST_CL_FRAME_CALL (full) (GST_CL_ARGS, 2 * (gst_cl_column) (x >> 1) + (x & 1) + dx, y);
#else
  float4 c = GST_CL_FRAME_CALL (full) (GST_CL_ARGS, (gst_cl_column) x + dx, y);
#endif
  const int mode_y = GST_CL_FRAME_CHROMA_Y;

  if (GST_CL_FRAME_CHROMA_X == GST_CL_CHROMA_FULL)
    return c;

#if GST_CL_FRAME_CHROMA_IS_QUARTER
  gst_cl_span across =
      gst_cl_quarter_span (x + dx, GST_CL_FRAME_CHROMA_X, GST_CL_FRAME.chroma_width);
  gst_cl_span down = gst_cl_quarter_span (y, mode_y, GST_CL_FRAME.chroma_height);
  float4 chroma = GST_CL_BILINEAR (GST_CL_FRAME_CALL (chroma), across, down);
#else
  float4 chroma =
      GST_CL_FRAME_CALL (chroma_row) (GST_CL_ARGS, x, dx, gst_cl_nearest_chroma (y, mode_y));
  if ((mode_y == GST_CL_CHROMA_CENTRED) | (mode_y == GST_CL_CHROMA_COSITED)) {
    int other = gst_cl_other_chroma (y, mode_y, GST_CL_FRAME.chroma_height);

    chroma = gst_cl_lerp (chroma, GST_CL_FRAME_CALL (chroma_row) (GST_CL_ARGS, x, dx, other),
        gst_cl_other_share (mode_y));
  }
#endif
  return (float4) (c.x, chroma.y, chroma.z, c.w);
}

#undef GST_CL_FRAME
#undef GST_CL_FRAME_CALL
#undef GST_CL_FRAME_CHROMA_IS_QUARTER
#undef GST_CL_FRAME_CHROMA_X
#undef GST_CL_FRAME_CHROMA_Y
