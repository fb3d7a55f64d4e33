/* From a Bayer mosaic, whose samples are in c.x, to RGB. `red` is where red lies in each 2x2 cell.
 * A sample's light is `(sample - black) * gains`, with a gain for each colour. */

/* Mirroring at the edges keeps each sample's colour. */
GST_CL_INLINE int
gst_cl_mirror (int i, int count)
{
  return i < 0 ? -i : i >= count ? 2 * count - 2 - i : i;
}

/* Straight from a frame, samples are summed as integers, and only the sums are made floats. */
#ifdef GST_CL_TOP_CODE
typedef int gst_cl_bayer_sum;
#define GST_CL_BAYER_SCALE (1.f / GST_CL_TOP_CODE)
#else
typedef float gst_cl_bayer_sum;
#define GST_CL_BAYER_SCALE 1.f
#endif

GST_CL_INLINE gst_cl_bayer_sum
gst_cl_bayer_sample (GST_CL_INPUT, int x, int dx, int y, int2 size)
{
  y = gst_cl_mirror (y, size.y);
  if (!gst_cl_inside) {
    x = gst_cl_mirror (x + dx, size.x);
    dx = 0;
  }
#ifdef GST_CL_TOP_CODE
  return gst_cl_src_code (
      GST_CL_ARGS, GST_CL_COLUMN (x, dx, size.x), gst_cl_clamp_index (y, size.y));
#else
  return GST_CL_FETCH_BESIDE (x, dx, y).x;
#endif
}

GST_CL_INLINE float
gst_cl_mean_light (gst_cl_bayer_sum sum, int count, float black, float gain)
{
  return sum * (gain * (GST_CL_BAYER_SCALE / count)) - black * gain;
}

/* `sharpness` is 1 for the gradient corrections of Malvar, He and Cutler, and 0 for bilinear. */
GST_CL_INLINE float4
gst_cl_demosaic (GST_CL_INPUT, int2 pos, int2 size, int2 red, float black, float3 gains, int clips,
    int sharpness)
{
#define GST_CL_AT(dx, dy) gst_cl_bayer_sample (GST_CL_ARGS, pos.x, dx, pos.y + dy, size)
  bool red_column = (pos.x & 1) == red.x, red_row = (pos.y & 1) == red.y;
  bool green = red_column != red_row;
  float row_gain = red_row ? gains.x : gains.z, other_gain = red_row ? gains.z : gains.x;
  float own_gain = green ? gains.y : row_gain;
  gst_cl_bayer_sum beside = GST_CL_AT (-1, 0) + GST_CL_AT (1, 0);
  gst_cl_bayer_sum upright = GST_CL_AT (0, -1) + GST_CL_AT (0, 1);
  gst_cl_bayer_sum diagonal =
      (GST_CL_AT (-1, -1) + GST_CL_AT (-1, 1)) + (GST_CL_AT (1, -1) + GST_CL_AT (1, 1));
  float own = gst_cl_mean_light (GST_CL_AT (0, 0), 1, black, own_gain);
  /* These two are only for a green pixel, and `cross` is for the others. */
  float across = gst_cl_mean_light (beside, 2, black, row_gain);
  float down = gst_cl_mean_light (upright, 2, black, other_gain);
  float cross = gst_cl_mean_light (beside + upright, 4, black, gains.y);
  float corners = gst_cl_mean_light (diagonal, 4, black, green ? gains.y : other_gain);

  if (sharpness) {
    /* How far the pixel stands out from its own colour on either side. */
    float wide = own - gst_cl_mean_light (GST_CL_AT (-2, 0) + GST_CL_AT (2, 0), 2, black, own_gain);
    float tall = own - gst_cl_mean_light (GST_CL_AT (0, -2) + GST_CL_AT (0, 2), 2, black, own_gain);

    across += (own - corners) / 2 + wide / 4 - tall / 8;
    down += (own - corners) / 2 + tall / 4 - wide / 8;
    cross += (wide + tall) / 4;
    corners += (wide + tall) * 3 / 8;
  }

  /* The row's colour is red in a red row. Clipping keeps a blown highlight white. */
  float row = green ? across : own, other = green ? down : corners;
  float4 c = (float4) (red_row ? row : other, green ? own : cross, red_row ? other : row, 1.f);
  return clips ? gst_cl_saturate (c) : c;
#undef GST_CL_AT
}

/* `clips` is 0 where storing the result does that. */
GST_CL_INLINE float4
gst_cl_debayer_bilinear (
    GST_CL_INPUT, int2 pos, int2 size, const int2 red, float black, float3 gains, const int clips)
{
  return gst_cl_demosaic (GST_CL_ARGS, pos, size, red, black, gains, clips, 0);
}

GST_CL_INLINE float4
gst_cl_debayer_malvar (
    GST_CL_INPUT, int2 pos, int2 size, const int2 red, float black, float3 gains, const int clips)
{
  return gst_cl_demosaic (GST_CL_ARGS, pos, size, red, black, gains, clips, 1);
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
