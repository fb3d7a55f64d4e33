/* From a Bayer mosaic, whose samples are in c.x, to RGB. `red` is where red lies in each 2x2 cell.
 * A sample's light is `(sample - black) * gains`, with a gain for each colour. */

/* Mirroring at the edges keeps each sample's colour. */
GST_CL_INLINE int
gst_cl_mirror (int i, int count)
{
  return i < 0 ? -i : i >= count ? 2 * count - 2 - i : i;
}

GST_CL_INLINE float
gst_cl_bayer_sample (GST_CL_INPUT, int x, int dx, int y, int2 size, float black)
{
  y = gst_cl_mirror (y, size.y);
  if (gst_cl_inside)
    return GST_CL_FETCH_BESIDE (x, dx, y).x - black;
  return GST_CL_FETCH (gst_cl_mirror (x + dx, size.x), y).x - black;
}

/* `sharpness` is 1 for the gradient corrections of Malvar, He and Cutler, and 0 for bilinear. */
GST_CL_INLINE float4
gst_cl_demosaic (
    GST_CL_INPUT, int2 pos, int2 size, int2 red, float black, float3 gains, int sharpness)
{
#define GST_CL_AT(dx, dy) gst_cl_bayer_sample (GST_CL_ARGS, pos.x, dx, pos.y + dy, size, black)
  bool red_column = (pos.x & 1) == red.x, red_row = (pos.y & 1) == red.y;
  bool green = red_column != red_row;
  float row_gain = red_row ? gains.x : gains.z, other_gain = red_row ? gains.z : gains.x;
  float own_gain = green ? gains.y : row_gain;
  float own = GST_CL_AT (0, 0) * own_gain;
  float across = (GST_CL_AT (-1, 0) + GST_CL_AT (1, 0)) * (green ? row_gain : gains.y) / 2;
  float down = (GST_CL_AT (0, -1) + GST_CL_AT (0, 1)) * (green ? other_gain : gains.y) / 2;
  float corners = (GST_CL_AT (-1, -1) + GST_CL_AT (1, -1) + GST_CL_AT (-1, 1) + GST_CL_AT (1, 1)) *
      (green ? gains.y : other_gain) / 4;
  float cross = (across + down) / 2;

  if (sharpness) {
    /* How far the pixel stands out from its own colour on either side. */
    float wide = own - (GST_CL_AT (-2, 0) + GST_CL_AT (2, 0)) * own_gain / 2;
    float tall = own - (GST_CL_AT (0, -2) + GST_CL_AT (0, 2)) * own_gain / 2;

    across += (own - corners) / 2 + wide / 4 - tall / 8;
    down += (own - corners) / 2 + tall / 4 - wide / 8;
    cross += (wide + tall) / 4;
    corners += (wide + tall) * 3 / 8;
  }

  /* The row's colour is red in a red row. Clipping here keeps a blown highlight white. */
  float row = green ? across : own, other = green ? down : corners;
  return gst_cl_saturate (
      (float4) (red_row ? row : other, green ? own : cross, red_row ? other : row, 1.f));
#undef GST_CL_AT
}

GST_CL_INLINE float4
gst_cl_debayer_bilinear (GST_CL_INPUT, int2 pos, int2 size, int2 red, float black, float3 gains)
{
  return gst_cl_demosaic (GST_CL_ARGS, pos, size, red, black, gains, 0);
}

GST_CL_INLINE float4
gst_cl_debayer_malvar (GST_CL_INPUT, int2 pos, int2 size, int2 red, float black, float3 gains)
{
  return gst_cl_demosaic (GST_CL_ARGS, pos, size, red, black, gains, 1);
}

GST_CL_INLINE float4
gst_cl_color_matrix (float4 c, float3 r, float3 g, float3 b)
{
  return gst_cl_saturate ((float4) (r.x * c.x + r.y * c.y + r.z * c.z,
      g.x * c.x + g.y * c.y + g.z * c.z, b.x * c.x + b.y * c.y + b.z * c.z, c.w));
}

GST_CL_INLINE float4
gst_cl_rgb_gamma (float4 c, float gamma)
{
  return (float4) (gst_cl_power (c.x, 1.f / gamma), gst_cl_power (c.y, 1.f / gamma),
      gst_cl_power (c.z, 1.f / gamma), c.w);
}
