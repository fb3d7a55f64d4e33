/* Keeps a small grey copy of the video and its background, and compares the two cell by cell. */

#define GST_CL_CELL_SAMPLES 4

/* Returns the mean of a block of pixels, and the background there before this frame. The second
 * input is what it returned for the last frame. YUV has its grey already, so chroma is not read. */
GST_CL_INLINE float4
gst_cl_motion_learn (
    GST_CL_INPUT, int2 pos, uint index, int block, const int is_yuv, float4 luma, float rate)
{
  float4 last = GST_CL_PIXEL_OF (1, pos.x, pos.y);
  float grey = 0.f;

  for (int j = 0; j < block; j++) {
    for (int i = 0; i < block; i++) {
      float4 c = GST_CL_FETCH (pos.x * block + i, pos.y * block + j);

      grey += gst_cl_affine (is_yuv ? (float4) (c.x, 128.f / 255, 128.f / 255, 1.f) : c, luma);
    }
  }
  grey /= block * block;
  /* A NaN or an infinity would stay in the background, so it counts as no change. */
  if (!(grey > -1e4f && grey < 1e4f))
    grey = index == 0 ? 0.f : last.x;
  return (float4) (grey, index == 0 ? grey : last.y + (last.x - last.y) * rate, 0.f, 1.f);
}

/* The items are GstCLMotionMoment's. */
GST_CL_INLINE float4
gst_cl_motion_moments (GST_CL_INPUT, int2 pos)
{
  int item = GST_CL_ITEM;
  float sum = 0.f;

  for (int j = 0; j < GST_CL_CELL_SAMPLES; j++) {
    for (int i = 0; i < GST_CL_CELL_SAMPLES; i++) {
      float4 c = GST_CL_FETCH (pos.x * GST_CL_CELL_SAMPLES + i, pos.y * GST_CL_CELL_SAMPLES + j);

      sum += (item == 1 || item == 3 ? c.y : c.x) * (item < 2 ? 1.f : item == 2 ? c.x : c.y);
    }
  }
  return sum / (GST_CL_CELL_SAMPLES * GST_CL_CELL_SAMPLES);
}
