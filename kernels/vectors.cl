/* Turns a row of components into whole pixels and back, for users' code in loop-cpu.cl. A row has
 * its components `stride` floats apart. */

/* Swaps the rows and columns of two squares of 4x4, which lie side by side. Left to sort pixels
 * into components by itself, LLVM takes four times as many instructions. */
GST_CL_INLINE void
gst_cl_transpose (float8 *v)
{
  float8 a = (float8) (v[0].s0, v[1].s0, v[0].s1, v[1].s1, v[0].s4, v[1].s4, v[0].s5, v[1].s5);
  float8 b = (float8) (v[2].s0, v[3].s0, v[2].s1, v[3].s1, v[2].s4, v[3].s4, v[2].s5, v[3].s5);
  float8 c = (float8) (v[0].s2, v[1].s2, v[0].s3, v[1].s3, v[0].s6, v[1].s6, v[0].s7, v[1].s7);
  float8 d = (float8) (v[2].s2, v[3].s2, v[2].s3, v[3].s3, v[2].s6, v[3].s6, v[2].s7, v[3].s7);

  v[0] = (float8) (a.s01, b.s01, a.s45, b.s45);
  v[1] = (float8) (a.s23, b.s23, a.s67, b.s67);
  v[2] = (float8) (c.s01, d.s01, c.s45, d.s45);
  v[3] = (float8) (c.s23, d.s23, c.s67, d.s67);
}

/* These two take eight pixels at a time, for which a chunk always has room. */
GST_CL_INLINE void
gst_cl_join_components (float4 *pixels, float *row, int stride, int count)
{
  for (int i = 0; i < count; i += 8) {
    float8 v[4];

    GST_CL_UNROLL
    for (int k = 0; k < 4; k++)
      v[k] = *(float8 *) &row[k * stride + i];
    gst_cl_transpose (v);
    GST_CL_UNROLL
    for (int k = 0; k < 4; k++)
      pixels[i + k] = v[k].lo, pixels[i + k + 4] = v[k].hi;
  }
}

GST_CL_INLINE void
gst_cl_part_components (float *row, int stride, const float4 *pixels, int count)
{
  for (int i = 0; i < count; i += 8) {
    float8 v[4];

    GST_CL_UNROLL
    for (int k = 0; k < 4; k++)
      v[k] = (float8) (pixels[i + k], pixels[i + k + 4]);
    gst_cl_transpose (v);
    GST_CL_UNROLL
    for (int k = 0; k < 4; k++)
      *(float8 *) &row[k * stride + i] = v[k];
  }
}
