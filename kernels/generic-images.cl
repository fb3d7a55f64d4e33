/* As generic.cl, for a frame in images. Component k is in image offset[k], as channel stride[k]. */

#define GST_CL_IMAGES(access) \
  access image2d_t image0, access image2d_t image1, access image2d_t image2, access image2d_t image3

GST_CL_INLINE float
gst_cl_type_top (const gst_cl_frame *frame)
{
  return frame->type == GST_CL_SAMPLE_U8 ? 255.f : 65535.f;
}

GST_CL_INLINE void
gst_cl_read_image (read_only image2d_t image, uint plane, const gst_cl_frame *frame, bool chroma,
    int x, int y, float *components)
{
  for (int k = 0; k < 4; k++) {
    if (!gst_cl_grid_has (frame, chroma, k) || frame->offset[k] != plane)
      continue;

    float channels[4];
    vstore4 (read_imagef (image, gst_cl_sampler, (int2) (x, y)), 0, channels);

    float value = channels[frame->stride[k]];
    components[k] = frame->top
        ? ((int) (value * gst_cl_type_top (frame) + 0.5f) >> frame->shift) * frame->scale
        : value;
  }
}

GST_CL_INLINE float4
gst_cl_read_images (
    GST_CL_IMAGES (read_only), const gst_cl_frame *frame, bool chroma, int x, int y, float4 c)
{
  float components[4] = { c.x, c.y, c.z, c.w };

  gst_cl_read_image (image0, 0, frame, chroma, x, y, components);
  gst_cl_read_image (image1, 1, frame, chroma, x, y, components);
  gst_cl_read_image (image2, 2, frame, chroma, x, y, components);
  gst_cl_read_image (image3, 3, frame, chroma, x, y, components);
  return vload4 (0, components);
}

GST_CL_INLINE void
gst_cl_write_image (write_only image2d_t image, uint plane, const gst_cl_frame *frame, bool chroma,
    int x, int y, const float *components)
{
  float channels[4] = { 0.f, 0.f, 0.f, 1.f };
  bool is_in_grid = false;

  for (int k = 0; k < 4; k++) {
    if (!gst_cl_grid_has (frame, chroma, k) || frame->offset[k] != plane)
      continue;

    float value = components[k];
    if (frame->top)
      value = (int) (gst_cl_quantize (value, frame->top) << frame->shift) / gst_cl_type_top (frame);
    channels[frame->stride[k]] =
        frame->type == GST_CL_SAMPLE_F16 ? gst_cl_round_to_half (value) : value;
    is_in_grid = true;
  }
  if (is_in_grid)
    write_imagef (image, (int2) (x, y), vload4 (0, channels));
}

GST_CL_INLINE float4
gst_cl_write_images (
    GST_CL_IMAGES (write_only), const gst_cl_frame *frame, bool chroma, int x, int y, float4 c)
{
  float components[4] = { c.x, c.y, c.z, c.w };

  gst_cl_write_image (image0, 0, frame, chroma, x, y, components);
  gst_cl_write_image (image1, 1, frame, chroma, x, y, components);
  gst_cl_write_image (image2, 2, frame, chroma, x, y, components);
  gst_cl_write_image (image3, 3, frame, chroma, x, y, components);
  return c;
}
