/* Puts a picture on a larger canvas, and paints the rest. */

GST_CL_INLINE int2
gst_cl_place (int2 pos, int2 size, int2 corner)
{
  return (int2) (gst_cl_clamp_index (pos.x - corner.x, size.x),
      gst_cl_clamp_index (pos.y - corner.y, size.y));
}

/* `box` is a corner and a size. */
GST_CL_INLINE bool
gst_cl_is_inside (int2 pos, int4 box)
{
  return ((uint) (pos.x - box.x) < box.z) & ((uint) (pos.y - box.y) < box.w);
}

GST_CL_INLINE float4
gst_cl_border (float4 c, int2 pos, int4 picture, float4 color)
{
  return gst_cl_pick (gst_cl_is_inside (pos, picture), c, color);
}

/* Squares of 8 pixels. Two equal colours make a flat frame. */
GST_CL_INLINE float4
gst_cl_checker (int2 pos, float4 even, float4 odd)
{
  return gst_cl_pick ((pos.x ^ pos.y) & 8, odd, even);
}

/* `mode` is a GstCLOperator. */
GST_CL_INLINE float4
gst_cl_put_on (float4 under, float4 c, float opacity, int mode)
{
  float cover = c.w * opacity, both = cover + under.w * (1.f - cover);
  /* Apart, these are no branches, whose masks would cost AVX2 more than the arithmetic. */
  float ratio = cover / both, share = both > 0.f ? ratio : 0.f;
  float4 mixed = gst_cl_lerp (under, c, mode == 0 ? 1.f : share);
  float alpha = mode == 1 ? both : cover + under.w;

  mixed.w = mode == 0 ? cover : alpha;
  return mixed;
}

/* The second input is what lies under the picture. */
GST_CL_INLINE float4
gst_cl_blend (GST_CL_INPUT, float4 c, int2 pos, int4 picture, float opacity, int mode)
{
  float4 under = GST_CL_PIXEL_OF (1, pos.x, pos.y);

  return gst_cl_pick (
      gst_cl_is_inside (pos, picture), gst_cl_put_on (under, c, opacity, mode), under);
}

/* The second input is the picture. */
GST_CL_INLINE float4
gst_cl_put_under (GST_CL_INPUT, float4 c, int2 pos, float opacity, int mode)
{
  return gst_cl_put_on (c, GST_CL_PIXEL_OF (1, pos.x, pos.y), opacity, mode);
}

/* For a picture whose top left pixel lies at `corner` of gst_cl_checker()'s frame. */
GST_CL_INLINE float4
gst_cl_mix_with_squares (
    float4 c, int2 pos, int2 corner, float4 even, float4 odd, float opacity, int mode)
{
  return gst_cl_put_on (
      gst_cl_checker ((int2) (pos.x + corner.x, pos.y + corner.y), even, odd), c, opacity, mode);
}
