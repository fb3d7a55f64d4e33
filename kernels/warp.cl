/* Operations that find where each output pixel lies in the input. As in OpenCV, pixel centres are
 * at whole numbers here. */

GST_CL_INLINE float
gst_cl_wrap (float position, int size)
{
  float turns = gst_cl_clamp ((position + 0.5f) / size, -1e6f, 1e6f);

  return position - ((int) turns - (turns < 0.f)) * (float) size;
}

/* On a sphere, the picture goes on past its sides at the other one, and past a pole half a turn
 * away. */
GST_CL_INLINE float4
gst_cl_fetch_around (GST_CL_INPUT, int x, int y, int2 size, bool is_sphere)
{
  bool is_over = is_sphere & ((y < 0) | (y >= size.y));

  x += is_over ? size.x / 2 : 0;
  x += !is_sphere ? 0 : x < 0 ? size.x : x >= size.x ? -size.x : 0;
  return GST_CL_FETCH (x, is_over ? (y < 0 ? -1 : 2 * size.y - 1) - y : y);
}

/* Within half a pixel of the seam or of a pole, the missing neighbour is a second sample. Where
 * both meet, the pole counts, since the pixels of its row are all nearly one point. */
GST_CL_INLINE float4
gst_cl_read_bilinear (GST_CL_INPUT, float x, float y, int2 size, bool is_sphere, bool may_be_sphere)
{
  float4 c = GST_CL_SAMPLE (x + 0.5f, y + 0.5f);
  float past_side = GST_CL_MAX (-x, x - (size.x - 1)),
        past_pole = GST_CL_MAX (-y, y - (size.y - 1));
  float share = !is_sphere ? 0.f : past_pole > 0.f ? past_pole : GST_CL_MAX (past_side, 0.f);

  /* A CPU vectorises this only if the condition is a constant, as `may_be_sphere` is. */
  if (GST_CL_FOR_CPU ? may_be_sphere : share > 0.f) {
    float way = past_pole > 0.f ? 0.5f * size.x : size.x;

    c = gst_cl_lerp (
        c, GST_CL_SAMPLE (x + 0.5f + (2.f * x + 1.f < size.x ? way : -way), y + 0.5f), share);
  }
  return c;
}

/* Of tap 0 to 3, for a position `t` past tap 1. */
GST_CL_INLINE float
gst_cl_catrom_weight (int tap, float t)
{
  float d = tap < 2 ? t : 1.f - t;

  return tap == 1 || tap == 2 ? 1.f + d * d * (1.5f * d - 2.5f) : -0.5f * d * (1.f - d) * (1.f - d);
}

/* `taps` is 1 for the nearest pixel, 2 for bilinear, or 4 for Catmull-Rom. Its second number is for
 * chroma, and may be 2 where the first is 4. */
GST_CL_INLINE float4
gst_cl_read_between (
    GST_CL_INPUT, float x, float y, int2 size, int2 taps, bool is_sphere, bool may_be_sphere)
{
  if (taps.x == 2)
    return gst_cl_read_bilinear (GST_CL_ARGS, x, y, size, is_sphere, may_be_sphere);

  x = gst_cl_clamp (x, -1.f, size.x);
  y = gst_cl_clamp (y, -1.f, size.y);
  if (taps.x == 1)
    return GST_CL_FETCH ((int) (x + 0.5f), (int) (y + 0.5f));

  int left = (int) (x + 1.f) - 1, top = (int) (y + 1.f) - 1;
  float4 sum = 0.f;

#if GST_CL_FEW_REGISTERS
  /* A row at a time. */
#pragma unroll 4
#else
  GST_CL_UNROLL
#endif
  for (int i = 0; i < 16; i++)
    sum = gst_cl_add_scaled (sum,
        gst_cl_fetch_around (GST_CL_ARGS, left - 1 + i % 4, top - 1 + i / 4, size, is_sphere),
        gst_cl_catrom_weight (i % 4, x - left) * gst_cl_catrom_weight (i / 4, y - top));
  if (taps.y == 4)
    return sum;

  float4 chroma = gst_cl_read_bilinear (GST_CL_ARGS, x, y, size, is_sphere, may_be_sphere);
  return (float4) (sum.x, chroma.y, chroma.z, sum.w);
}

GST_CL_INLINE bool
gst_cl_is_in_picture (float x, float y, int2 size)
{
  return (x >= -0.5f) & (x <= size.x - 0.5f) & (y >= -0.5f) & (y <= size.y - 0.5f);
}

/* The rows of the matrix lead from the output to the input. `edge` is ignore, clamp or wrap, or -1
 * for `any_edge`. `outside` is the colour of what is not in the input. */
GST_CL_INLINE float4
gst_cl_warp (GST_CL_INPUT, int2 pos, int2 size, float3 row_x, float3 row_y, float3 row_w,
    const int edge, int any_edge, const int2 taps, float4 outside)
{
  float scale = 1.f / (row_w.x * pos.x + row_w.y * pos.y + row_w.z);
  float x = (row_x.x * pos.x + row_x.y * pos.y + row_x.z) * scale;
  float y = (row_y.x * pos.x + row_y.y * pos.y + row_y.z) * scale;
  int mode = edge < 0 ? any_edge : edge;

  if (mode == 2) {
    x = gst_cl_wrap (x, size.x);
    y = gst_cl_wrap (y, size.y);
  }
  return gst_cl_pick ((mode != 0) | gst_cl_is_in_picture (x, y, size),
      gst_cl_read_between (GST_CL_ARGS, x, y, size, taps, false, false), outside);
}

/* On a CPU the trigonometric built-ins would stop the vectoriser. These have about seven digits. */

/* atan (r) / r from r squared, where r is at most 0.42. */
GST_CL_INLINE float
gst_cl_atan_series (float t)
{
  return 1.f -
      t *
      (1.f / 3 - t * (1.f / 5 - t * (1.f / 7 - t * (1.f / 9 - t * (1.f / 11 - t * (1.f / 13))))));
}

/* The same for any r. */
GST_CL_INLINE float
gst_cl_atan_ratio (float rr)
{
  /* The tangent of a quarter of the angle is r times `quarter`. */
  float halved = 1.f / (1.f + sqrt (1.f + rr));
  float quarter = halved / (1.f + sqrt (1.f + rr * halved * halved));

  return 4.f * quarter * gst_cl_atan_series (rr * quarter * quarter);
}

GST_CL_INLINE float
gst_cl_atan2 (float y, float x)
{
  float up = GST_CL_MAX (y, -y), across = GST_CL_MAX (x, -x);
  float low = GST_CL_MIN (up, across), high = GST_CL_MAX (up, across);
  bool is_near_diagonal = low > 0.41421356f * high;
  float t =
      (is_near_diagonal ? low - high : low) / (is_near_diagonal ? low + high : high + FLT_MIN);
  float angle = t * gst_cl_atan_series (t * t) + (is_near_diagonal ? M_PI_4_F : 0.f);

  angle = up > across ? M_PI_2_F - angle : angle;
  angle = x < 0.f ? M_PI_F - angle : angle;
  return y < 0.f ? -angle : angle;
}

/* For up to a quarter turn either way. */
GST_CL_INLINE float
gst_cl_sine (float x)
{
  float t = x * x;

  return x *
      (1.f -
          t *
              (1.f / 6 -
                  t * (1.f / 120 - t * (1.f / 5040 - t * (1.f / 362880 - t * (1.f / 39916800))))));
}

/* For up to half a turn either way. */
GST_CL_INLINE float
gst_cl_cosine (float x)
{
  return gst_cl_sine (M_PI_2_F - GST_CL_MAX (x, -x));
}

/* A lens's distortion, on the plane at a distance of 1. The coefficients are in OpenCV's order. */

GST_CL_INLINE float
gst_cl_fisheye_scale (float angle_squared, float4 k)
{
  float tt = angle_squared;

  return 1.f + tt * (k.x + tt * (k.y + tt * (k.z + tt * k.w)));
}

GST_CL_INLINE float2
gst_cl_distort_pinhole (float x, float y, float rr, float4 k, float4 more_k)
{
  float scale = (1.f + rr * (k.x + rr * (k.y + rr * more_k.x))) /
      (1.f + rr * (more_k.y + rr * (more_k.z + rr * more_k.w)));

  return (float2) (x * scale + 2.f * k.z * x * y + k.w * (rr + 2.f * x * x),
      y * scale + 2.f * k.w * x * y + k.z * (rr + 2.f * y * y));
}

/* A thin prism, and a tilted sensor: `shear` is the first three numbers of its homography that are
 * not 0, and `depth` the last row. */
GST_CL_INLINE float2
gst_cl_distort_sensor (float2 at, float rr, float4 prism, float3 shear, float3 depth)
{
  float u = at.x + rr * (prism.x + rr * prism.y), v = at.y + rr * (prism.z + rr * prism.w);
  float scale = 1.f / (depth.x * u + depth.y * v + depth.z);

  return (float2) (shear.x * u * scale, (shear.y * u + shear.z * v) * scale);
}

/* The two views below can make maps for gst_cl_remap(). With `maps` as 1 or 2 they read nothing,
 * and give the x or the y of each pixel's place in the input. */
#define GST_CL_UNSEEN -2.f

GST_CL_INLINE float4
gst_cl_map_entry (int maps, bool is_seen, float x, float y)
{
  float entry = !is_seen ? GST_CL_UNSEEN : maps == 1 ? x : y;

  return (float4) (entry, entry, entry, 1.f);
}

/* `sphere` is whether the input is one, or -1 for `any_sphere`. */
GST_CL_INLINE float4
gst_cl_remap (GST_CL_INPUT, int2 pos, int2 size, global const float *map_x,
    global const float *map_y, int map_width, const int sphere, int any_sphere, const int2 taps,
    float4 outside)
{
  gst_cl_column i = (gst_cl_column) pos.y * map_width + pos.x;
  float x = map_x[i], y = map_y[i];
  bool may_be_on_seam = sphere != 0 && !gst_cl_inside;

  {
    /* Taps can lie past an edge anywhere. */
    const bool gst_cl_inside = false;

    return gst_cl_pick (x != GST_CL_UNSEEN,
        gst_cl_read_between (
            GST_CL_ARGS, x, y, size, taps, sphere < 0 ? any_sphere : sphere, may_be_on_seam),
        outside);
  }
}

GST_CL_INLINE bool
gst_cl_remap_is_on_seam (GST_CL_INPUT, int2 pos, int2 size, global const float *map_x,
    global const float *map_y, int map_width, int sphere, int any_sphere, int2 taps, float4 outside)
{
  gst_cl_column i = (gst_cl_column) pos.y * map_width + pos.x;
  float x = map_x[i], y = map_y[i];

  return (sphere < 0 ? any_sphere : sphere) & (taps.y == 2) & (x != GST_CL_UNSEEN) &
      ((x < 0.f) | (x > size.x - 1) | (y < 0.f) | (y > size.y - 1));
}

/* The plainest view: a calibration's own, read bilinearly. `focal` is fx, fy and the skew. `view`
 * and `view_centre` are the output's camera. Only with `full` is that turned by the three rows, and
 * has the lens a prism and a tilt. */
GST_CL_INLINE float4
gst_cl_undistort (GST_CL_INPUT, int2 pos, int2 size, const int fisheye, float3 focal, float2 centre,
    float3 view, float2 view_centre, float4 k, float4 more_k, const int full, float3 row_x,
    float3 row_y, float3 row_w, float4 prism, float3 shear, float3 depth, float4 outside,
    const int maps)
{
  float y = (pos.y - view_centre.y) * (1.f / view.y);
  float x = (pos.x - view_centre.x - view.z * y) * (1.f / view.x), w = 1.f;

  if (full) {
    float across = row_x.x * x + row_x.y * y + row_x.z;

    w = row_w.x * x + row_w.y * y + row_w.z;
    y = (row_y.x * x + row_y.y * y + row_y.z) / w;
    x = across / w;
  }

  float rr = x * x + y * y;
  float2 at;

  if (fisheye) {
    float ratio = gst_cl_atan_ratio (rr);
    float scale = ratio * gst_cl_fisheye_scale (ratio * ratio * rr, k);

    at = (float2) (x * scale, y * scale);
  } else {
    at = gst_cl_distort_pinhole (x, y, rr, k, more_k);
  }
  if (full)
    at = gst_cl_distort_sensor (at, rr, prism, shear, depth);
  x = w > 0.f ? focal.x * at.x + focal.z * at.y + centre.x : -1.f;
  y = focal.y * at.y + centre.y;
  if (maps)
    return gst_cl_map_entry (maps, gst_cl_is_in_picture (x, y, size), x, y);
  return gst_cl_pick (
      gst_cl_is_in_picture (x, y, size), GST_CL_SAMPLE (x + 0.5f, y + 0.5f), outside);
}

/* Any view. `kinds` is a GstCLProjection and a GstCLLensModel, or -1 for `any_kinds`. `reach` is
 * the widest angle that a fisheye sees, or for a pinhole the square of its tangent. */
GST_CL_INLINE float4
gst_cl_look (GST_CL_INPUT, int2 pos, int2 size, const int2 kinds, int2 any_kinds, const int2 taps,
    float3 focal, float2 centre, float3 view, float2 view_centre, float4 k, float4 more_k,
    float3 row_x, float3 row_y, float3 row_w, float4 prism, float3 shear, float3 depth, float reach,
    float4 outside, const int maps)
{
  int layout = kinds.x < 0 ? any_kinds.x : kinds.x, lens = kinds.y < 0 ? any_kinds.y : kinds.y;
  float b = (pos.y - view_centre.y) * (1.f / view.y);
  float a = (pos.x - view_centre.x - view.z * b) * (1.f / view.x), ahead = 1.f;
  bool is_seen = (layout != 2) | ((b >= -M_PI_2_F) & (b <= M_PI_2_F));

  if (layout != 0) {
    float ring = layout == 2 ? gst_cl_cosine (b) : 1.f;

    ahead = ring * gst_cl_cosine (a);
    a = ring * gst_cl_sine (a > M_PI_2_F ? M_PI_F - a : a < -M_PI_2_F ? -M_PI_F - a : a);
    b = layout == 2 ? gst_cl_sine (b) : b;
  }

  float x = row_x.x * a + row_x.y * b + row_x.z * ahead;
  float y = row_y.x * a + row_y.y * b + row_y.z * ahead;
  float z = row_w.x * a + row_w.y * b + row_w.z * ahead, u, v;

  if (lens == 3) {
    u = gst_cl_atan2 (x, z);
    v = gst_cl_atan2 (y, sqrt (x * x + z * z));
  } else if (lens == 2) {
    /* Straight behind a fisheye is all of its rim. This picks a point of that. */
    x = x * x + y * y > 1e-24f ? x : 1e-12f;

    float aside = sqrt (x * x + y * y), angle = gst_cl_atan2 (aside, z);
    float scale = angle * gst_cl_fisheye_scale (angle * angle, k) / aside;

    u = x * scale;
    v = y * scale;
    is_seen &= angle <= reach;
  } else {
    x /= z;
    y /= z;

    float rr = x * x + y * y;
    float2 at = gst_cl_distort_sensor (
        gst_cl_distort_pinhole (x, y, rr, k, more_k), rr, prism, shear, depth);

    u = at.x;
    v = at.y;
    is_seen &= (z > 0.f) & (rr <= reach);
  }
  x = focal.x * u + focal.z * v + centre.x;
  y = focal.y * v + centre.y;
  is_seen &= (lens == 3) | gst_cl_is_in_picture (x, y, size);
  if (maps)
    return gst_cl_map_entry (maps, is_seen, x, y);
  return gst_cl_pick (is_seen,
      gst_cl_read_between (GST_CL_ARGS, x, y, size, taps, lens == 3, kinds.y < 0 || kinds.y == 3),
      outside);
}
