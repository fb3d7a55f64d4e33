/* A pass that writes an irregular format. Samples may share bytes there, so a work-item stores
 * whole units: on a GPU one of each plane, and on a CPU a row of them. The pass only copies, so
 * each sample reads its pixels for itself. */

/* The generator defines it after this file. It leaves out a unit that is outside its plane. */
GST_CL_INLINE void gst_cl_store_units (GST_CL_INPUT, global uchar *gst_cl_dst, int unit, int y);

GST_CL_INLINE float4
gst_cl_pixel_at (GST_CL_INPUT, int x, int y)
{
  return gst_cl_head (GST_CL_ARGS, gst_cl_clamp_index (x, gst_cl_n->dst.width), 0, y);
}

#if GST_CL_DST_CHROMA_IS_QUARTER

/* A cosited sample takes two pixels to either side, and the outer two count half. */
GST_CL_INLINE float
gst_cl_quarter_weight (int tap, int mode)
{
  if (mode == GST_CL_CHROMA_FULL)
    return tap == 0;
  if (mode == GST_CL_CHROMA_COSITED)
    return tap % 4 == 0 ? 0.125f : 0.25f;
  return tap < 4 ? 0.25f : 0.f;
}

/* Past the edge it is the last pixel, or the last of the same field. */
GST_CL_INLINE int
gst_cl_quarter_tap (int sample, int tap, int count, int mode)
{
  int position = mode == GST_CL_CHROMA_FULL ? sample
      : mode == GST_CL_CHROMA_FIELDS        ? (sample >> 1 << 3) + (sample & 1) + 2 * tap
                                     : 4 * sample + tap - 2 * (mode == GST_CL_CHROMA_COSITED);

  if (mode == GST_CL_CHROMA_FIELDS && position >= count)
    position = count - 1 - ((count - 1 - position) & 1);
  return gst_cl_clamp_index (position, count);
}

#endif

/* The chroma sample of the pixel at `x`, in that row of the chroma grid. */
GST_CL_INLINE float4
gst_cl_chroma_at (GST_CL_INPUT, int x, int row)
{
  int height = gst_cl_n->dst.height;

#if GST_CL_DST_CHROMA_IS_QUARTER
  float4 sum = 0.f;

  for (int j = 0; j < 5 && gst_cl_quarter_weight (j, GST_CL_DST_CHROMA_Y) > 0.f; j++) {
    int y = gst_cl_quarter_tap (row, j, height, GST_CL_DST_CHROMA_Y);

    for (int i = 0; i < 5; i++)
      sum = gst_cl_add_scaled (sum,
          gst_cl_pixel_at (GST_CL_ARGS,
              gst_cl_quarter_tap (x >> 2, i, gst_cl_n->dst.width, GST_CL_DST_CHROMA_X), y),
          gst_cl_quarter_weight (i, GST_CL_DST_CHROMA_X) *
              gst_cl_quarter_weight (j, GST_CL_DST_CHROMA_Y));
  }
  return sum;
#else
  /* The source has the same chroma grid. */
  return gst_cl_src_chroma (
      GST_CL_ARGS, gst_cl_clamp_index (x >> 1, gst_cl_n->src.chroma_width), row);
#endif
}

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS)
{
  GST_CL_BEGIN;

#if GST_CL_FOR_CPU
  /* Left to choose a width of 16 or more, LLVM 15 adds a narrower loop for the row's end, in which
   * it counts columns from 0 again. */
#pragma clang loop vectorize_width(8)
  for (int unit = 0; unit * GST_CL_DST_UNIT_PIXELS < gst_cl_n->dst.width; unit++)
    gst_cl_store_units (GST_CL_ARGS, gst_cl_dst, unit, get_global_id (1));
#else
  gst_cl_store_units (GST_CL_ARGS, gst_cl_dst, get_global_id (0), get_global_id (1));
#endif
}
