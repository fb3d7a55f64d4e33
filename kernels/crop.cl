/* Cuts out the window whose top left pixel is `corner`. */

GST_CL_INLINE int2
gst_cl_crop (int2 pos, int2 corner)
{
  /* With shifts for the divisions, LLVM would make this the plain sum again. */
  int in_pairs = 2 * (corner.x / 2 + (pos.x & ~1) / 2) + (pos.x & 1);

  return (int2) (GST_CL_MOVES_PAIRS ? in_pairs : corner.x + pos.x, corner.y + pos.y);
}
