/* Comes before a user's kernel that reads or writes images as integers. The images are normalised,
 * on which OpenCL leaves that undefined, so these go through floats.
 *
 * A sample of 16 bits has GST_CL_SPARE_BITS below its code. A float is its own code. */

static inline uint4
gst_cl_to_codes (float4 c, int type)
{
  if (type == CLK_UNORM_INT16)
    return convert_uint4 (c * 65535.f + 0.5f) >> GST_CL_SPARE_BITS;
  return convert_uint4_sat (c * (type == CLK_UNORM_INT8 ? 255.f : 1.f) + 0.5f);
}

static inline float4
gst_cl_from_codes (uint4 codes, int type)
{
  if (type == CLK_UNORM_INT16)
    return convert_float4 (min (codes, 65535u >> GST_CL_SPARE_BITS) << GST_CL_SPARE_BITS) / 65535.f;
  return convert_float4 (codes) / (type == CLK_UNORM_INT8 ? 255.f : 1.f);
}

#undef read_imageui
#undef read_imagei
#undef write_imageui
#undef write_imagei
#define read_imageui(image, ...) \
  gst_cl_to_codes (read_imagef (image, __VA_ARGS__), get_image_channel_data_type (image))
#define read_imagei(...) convert_int4 (read_imageui (__VA_ARGS__))
#define write_imageui(image, position, codes) \
  write_imagef (image, position, gst_cl_from_codes (codes, get_image_channel_data_type (image)))
#define write_imagei(image, position, codes) \
  write_imageui (image, position, convert_uint4_sat ((int4) (codes)))
