/* The eight orientations. `corner` is the input pixel that becomes the top left one, and `step` the
 * direction in which each of the input's axes is then walked. There are several functions so that a
 * CPU can see when a row is read in order. */

GST_CL_INLINE int2
gst_cl_flip_rows (int2 pos, int2 corner, int2 step)
{
  return (int2) (pos.x, corner.y + step.y * pos.y);
}

GST_CL_INLINE int2
gst_cl_flip_mirror (int2 pos, int2 corner, int2 step)
{
  int in_pairs = 2 * (corner.x / 2 - (pos.x >> 1)) + (~pos.x & 1);

  return (int2) (GST_CL_MOVES_PAIRS ? in_pairs : corner.x - pos.x, corner.y + step.y * pos.y);
}

GST_CL_INLINE int2
gst_cl_flip_transpose (int2 pos, int2 corner, int2 step)
{
  return (int2) (corner.x + step.x * pos.y, corner.y + step.y * pos.x);
}
