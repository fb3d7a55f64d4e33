/* One step of a Gaussian along one axis, and the unsharp mask that ends with one. The step has
 * `radius` taps on each side of `pos` + `shift`, `stride` pixels apart. If `box` is 0, tap k weighs
 * `fall` to the power k squared. Otherwise the step is a mean of `box` taps, taken four times over.
 *
 * `unrolled` is at least the radius if that is short, which is several times faster, or else 0.
 * `known_stride` and `known_box` are the stride and the box, or -1 in a kernel that suits any. */

/* The weight of tap k in four means of `box` taps, as a whole number. It is a cubic B-spline. */
GST_CL_INLINE float
gst_cl_four_boxes (int k, int box)
{
  float outer = GST_CL_MAX ((float) (2 * box - k), 0.f);
  float inner = GST_CL_MAX ((float) (box - k), 0.f);

  return outer * (outer * outer - 1.f) - 4.f * inner * (inner * inner - 1.f);
}

GST_CL_INLINE float4
gst_cl_blur (GST_CL_INPUT, int2 pos, const int2 axis, const int unrolled, const int known_stride,
    const int known_box, int radius, int stride, int box, int shift, float fall)
{
  stride = known_stride < 0 ? stride : known_stride;
  box = known_box < 0 ? box : known_box;
  /* The max() only repeats the clamp, but it makes a GPU's compiler add `shift` last, and so see
   * which taps two rows share. */
#define GST_CL_TAP(sum, k, weight) \
  GST_CL_ADD_TAP (sum, pos.x, (shift + (k) *stride) * axis.x, \
      axis.y ? max (pos.y + (k) *stride, -shift) + shift : pos.y, false, weight)
  float4 sum = GST_CL_TAP (-0.f, 0, 1.f);
  float weight = 1.f, ratio = fall, total = 1.f;

  GST_CL_UNROLL
  for (int k = 1; k <= (unrolled ? unrolled : radius); k++) {
    /* A tap past the radius may weigh so little that a CPU would slow down for a denormal. */
    weight *= (GST_CL_FOR_CPU & (k > radius)) ? 0.f : ratio;
    weight = box ? gst_cl_four_boxes (k, box) / gst_cl_four_boxes (0, box) : weight;
    ratio *= fall * fall;
    total += 2.f * weight;
    /* A CPU would wait for each sum in turn. In pairs there are half as many. */
    if (GST_CL_FOR_CPU)
      sum = gst_cl_add_scaled (sum, GST_CL_TAP (GST_CL_TAP (-0.f, -k, 1.f), k, 1.f), weight);
    else
      sum = GST_CL_TAP (GST_CL_TAP (sum, -k, weight), k, weight);
  }
#undef GST_CL_TAP

  float4 c = gst_cl_uncover (sum);
  return (float4) (c.x, c.y, c.z, c.w * (1.f / total));
}

GST_CL_INLINE float
gst_cl_unsharp (float sharp, float blurred, float amount, float threshold)
{
  float detail = sharp - blurred;

  return ((detail > threshold) | (detail < -threshold)) ? sharp + amount * detail : sharp;
}

/* The second input is the picture before any blur. */
GST_CL_INLINE float4
gst_cl_sharpen (GST_CL_INPUT, int2 pos, const int2 axis, const int unrolled, const int known_stride,
    const int known_box, int radius, int stride, int box, int shift, float fall, float amount,
    float threshold)
{
  float4 c = GST_CL_PIXEL_OF (1, pos.x, pos.y);
  float4 blurred = gst_cl_blur (
      GST_CL_ARGS, pos, axis, unrolled, known_stride, known_box, radius, stride, box, shift, fall);

  return (float4) (gst_cl_unsharp (c.x, blurred.x, amount, threshold),
      gst_cl_unsharp (c.y, blurred.y, amount, threshold),
      gst_cl_unsharp (c.z, blurred.z, amount, threshold), c.w);
}
