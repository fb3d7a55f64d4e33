/* Gets whole pixels into an array and out of it, for the work in loop-cpu.cl that takes each as one
 * vector. They come from a frame or from a row, which has its components `stride` floats apart. */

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
gst_cl_join_components (float4 *pixels, int step, float *row, int stride, int count)
{
  for (int i = 0; i < count; i += 8) {
    float8 v[4];

    GST_CL_UNROLL
    for (int k = 0; k < 4; k++)
      v[k] = *(float8 *) &row[k * stride + i];
    gst_cl_transpose (v);
    GST_CL_UNROLL
    for (int k = 0; k < 4; k++)
      pixels[step * (i + k)] = v[k].lo, pixels[step * (i + k + 4)] = v[k].hi;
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

GST_CL_INLINE float4 gst_cl_head (GST_CL_INPUT, int x, int dx, int y);

typedef uint4 __attribute__ ((aligned (1))) gst_cl_any_uint4;

/* GST_CL_SRC_ORDER is the swizzle that makes RGBA of the bytes of four pixels. */
GST_CL_INLINE void
gst_cl_compute_pixels (GST_CL_INPUT, float4 *pixels, int x, int y, int count)
{
  int i = 0;

#ifdef GST_CL_SRC_ORDER
  int2 from = gst_cl_origin (GST_CL_ARGS, x, y);
  bool backwards = gst_cl_origin (GST_CL_ARGS, x + 1, y).x - from.x < 0;
  global const uchar *row = GST_CL_ROW (src, 0, from.y) + 4 * (gst_cl_column) from.x;

  /* Going backwards, a CPU does not foresee the jump to the next row. */
#pragma nounroll
  for (int ahead = 0; backwards && ahead < count; ahead += 16) {
    const bool gst_cl_ahead = true;

    gst_cl_head (GST_CL_ARGS, x + ahead, 0, min (y + 1, gst_cl_n->dst.height - 1));
  }
#pragma unroll 2
  for (; i + 4 <= count; i += 4) {
    uint4 words = *(global const gst_cl_any_uint4 *) &row[4 * (backwards ? -i - 3 : i)];

    words = (backwards ? words.wzyx : words) | GST_CL_SRC_PADDING;
    *(float16 *) &pixels[i] =
        __builtin_convertvector(as_uchar16 (words).GST_CL_SRC_ORDER, float16) * (1.f / 255);
  }
#endif
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < count; i++) {
#if GST_CL_HAS_RING
    gst_cl_near.x = x + GST_CL_UNIT * i;
#endif
    pixels[i] = gst_cl_head (GST_CL_ARGS, x + GST_CL_UNIT * i, 0, y);
  }
}

#ifdef GST_CL_DST_ORDER

GST_CL_INLINE void gst_cl_dst_full (GST_CL_OUTPUT, int x, int y, float4 c);

GST_CL_INLINE void
gst_cl_store_pixels (GST_CL_OUTPUT, const float4 *pixels, int x, int y, int count)
{
  global uchar *row = GST_CL_ROW (dst, 0, y) + 4 * (gst_cl_column) x;
  int i = 0;

#pragma unroll 2
  for (; i + 4 <= count; i += 4) {
    float16 c = *(const float16 *) &pixels[i];
    uchar16 codes;

    c = GST_CL_MAX (c, 0.f);
    c = GST_CL_MIN (c, 1.f);
    codes.GST_CL_DST_ORDER =
        __builtin_convertvector(__builtin_convertvector(c * 255.f + 0.5f, int16), uchar16);
    *(global gst_cl_any_uint4 *) &row[4 * i] = as_uint4 (codes) | GST_CL_DST_PADDING;
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; i < count; i++)
    gst_cl_dst_full (GST_CL_OUT, x + i, y, pixels[i]);
}

#endif
