/* Cuts, scales, pads and normalises, from a frame to each item of a tensor. */

/* One axis of a GstCLTensorItem: the input's pixels from `start` on, and where they go. */
typedef struct {
  float start, length, place, room;
} gst_cl_stretch;

GST_CL_INLINE gst_cl_stretch
gst_cl_stretch_of (global const float *items, int item, int axis)
{
  global const float *p = items + 8 * item + 4 * axis;

  return (gst_cl_stretch){ p[0], p[1], p[2], p[3] };
}

/* Where the centre of output pixel i lies in the input. */
GST_CL_INLINE float
gst_cl_stretch_centre (gst_cl_stretch s, int i)
{
  return s.start + gst_cl_clamp ((i - s.place + 0.5f) * (s.length / s.room), 0.5f, s.length - 0.5f);
}

GST_CL_INLINE int
gst_cl_stretch_nearest (gst_cl_stretch s, int i)
{
  return s.start +
      gst_cl_clamp ((int) ((i - s.place + 0.5f) * s.length / s.room + 1e-4f), 0.f, s.length - 1.f);
}

GST_CL_INLINE float
gst_cl_filter_weight (global const float *filter, float distance)
{
  int i = distance;

  return filter[i] + (filter[i + 1] - filter[i]) * (distance - i);
}

/* The taps of a filter of that radius. When shrinking it widens, and stops at the box's edge. */
typedef struct {
  int first, last;
  float centre, scale;
} gst_cl_reach;

GST_CL_INLINE gst_cl_reach
gst_cl_reach_of (gst_cl_stretch s, int i, float radius)
{
  float ratio = s.length / s.room, width = max (ratio, 1.f);
  float centre = s.start + (i - s.place + 0.5f) * ratio - 0.5f;
  gst_cl_reach reach = { ceil (centre - radius * width), floor (centre + radius * width), centre,
    1.f / width };

  if (ratio > 1.f) {
    reach.first = max (reach.first, (int) s.start);
    reach.last = min (reach.last, (int) (s.start + s.length) - 1);
  }
  return reach;
}

GST_CL_INLINE float
gst_cl_tensor_channel (float4 c, float4 row, float2 range, bool inside, float pad)
{
  return inside ? gst_cl_clamp (gst_cl_affine (c, row), range.x, range.y) : pad;
}

/* The first three are the rows of a matrix from the input's components to the channels. `radius` is
 * 0 for the nearest pixel and -1 for two taps; any other is that of `filter`, which has `steps`
 * weights to a pixel. */
GST_CL_INLINE float4
gst_cl_tensor (GST_CL_INPUT, int2 pos, global const float *items, global const float *filter,
    const int radius, float steps, float4 first, float4 second, float4 third, float2 range,
    float pad, float4 gain, float4 bias)
{
  gst_cl_stretch x = gst_cl_stretch_of (items, GST_CL_ITEM, 0),
                 y = gst_cl_stretch_of (items, GST_CL_ITEM, 1);
  bool inside = (pos.x >= x.place) & (pos.x < x.place + x.room) & (pos.y >= y.place) &
      (pos.y < y.place + y.room);
  float4 c = 0.f;

  if (radius == 0) {
    c = GST_CL_FETCH (gst_cl_stretch_nearest (x, pos.x), gst_cl_stretch_nearest (y, pos.y));
  } else if (radius < 0) {
    c = GST_CL_SAMPLE (gst_cl_stretch_centre (x, pos.x), gst_cl_stretch_centre (y, pos.y));
  } else if (inside) {
    gst_cl_reach across = gst_cl_reach_of (x, pos.x, radius),
                 down = gst_cl_reach_of (y, pos.y, radius);
    float total = 0.f;

    for (int v = down.first; v <= down.last; v++) {
      float row = gst_cl_filter_weight (filter, fabs (v - down.centre) * down.scale * steps);

      for (int u = across.first; u <= across.last; u++) {
        float weight =
            row * gst_cl_filter_weight (filter, fabs (u - across.centre) * across.scale * steps);

        c = gst_cl_add_scaled (c,
            GST_CL_FETCH (gst_cl_clamp (u, x.start, x.start + x.length - 1.f),
                gst_cl_clamp (v, y.start, y.start + y.length - 1.f)),
            weight);
        total += weight;
      }
    }
    c = gst_cl_add_scaled (0.f, c, 1.f / total);
  }
  return (float4) (gst_cl_tensor_channel (c, first, range, inside, pad) * gain.x + bias.x,
      gst_cl_tensor_channel (c, second, range, inside, pad) * gain.y + bias.y,
      gst_cl_tensor_channel (c, third, range, inside, pad) * gain.z + bias.z, 1.f);
}
