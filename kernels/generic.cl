/* Reads and writes a buffer of any format, which the frame's numbers describe. It is several times
 * slower than the code for one format, and stands in while that is being built. */

/* As GstCLSampleType. */
#define GST_CL_SAMPLE_U8 0
#define GST_CL_SAMPLE_U16 1
#define GST_CL_SAMPLE_F16 2
#define GST_CL_SAMPLE_F32 3

GST_CL_INLINE float4
gst_cl_convert (float4 c, const gst_cl_frame *frame)
{
  const float *m = frame->matrix;

  if (!frame->converts)
    return c;
  return (float4) (gst_cl_affine (c, (float4) (m[0], m[1], m[2], m[3])),
      gst_cl_affine (c, (float4) (m[4], m[5], m[6], m[7])),
      gst_cl_affine (c, (float4) (m[8], m[9], m[10], m[11])), c.w);
}

/* Whether component k is stored, and is among the subsampled ones or the others as `chroma` asks.
 */
GST_CL_INLINE bool
gst_cl_grid_has (const gst_cl_frame *frame, bool chroma, int k)
{
  return frame->step[k] > 0 &&
      chroma == (frame->chroma_x != GST_CL_CHROMA_FULL && (k == 1 || k == 2));
}

#define GST_CL_SAMPLE_PLACE(k) \
  (frame->offset[k] + (size_t) y * frame->stride[k] + x * frame->step[k])

/* Gives `missing` for a component that the grid lacks. */
GST_CL_INLINE float
gst_cl_read_sample (global const uchar *bytes, const gst_cl_frame *frame, bool chroma, int k, int x,
    int y, float missing)
{
  if (!gst_cl_grid_has (frame, chroma, k) || (k == 3 && !frame->has_alpha))
    return missing;

  global const uchar *p = bytes + GST_CL_SAMPLE_PLACE (k);
  if (frame->type == GST_CL_SAMPLE_F32)
    return *(global const float *) p;
  if (frame->type == GST_CL_SAMPLE_F16)
    return vload_half (0, (global const half *) p);

  uint word = frame->type == GST_CL_SAMPLE_U8 ? *p : *(global const ushort *) p;
  return (word >> frame->shift & frame->top) * frame->scale;
}

GST_CL_INLINE float4
gst_cl_read_buffer (
    global const uchar *bytes, const gst_cl_frame *frame, bool chroma, int x, int y, float4 c)
{
#define GST_CL_READ(k) gst_cl_read_sample (bytes, frame, chroma, k, x, y, c.s##k)
  return (float4) (GST_CL_READ (0), GST_CL_READ (1), GST_CL_READ (2), GST_CL_READ (3));
#undef GST_CL_READ
}

GST_CL_INLINE void
gst_cl_write_sample (
    global uchar *bytes, const gst_cl_frame *frame, bool chroma, int k, int x, int y, float value)
{
  if (!gst_cl_grid_has (frame, chroma, k))
    return;

  global uchar *p = bytes + GST_CL_SAMPLE_PLACE (k);
  if (frame->type == GST_CL_SAMPLE_F32)
    *(global float *) p = value;
  else if (frame->type == GST_CL_SAMPLE_F16)
    vstore_half (value, 0, (global half *) p);
  else if (frame->type == GST_CL_SAMPLE_U16)
    *(global ushort *) p = gst_cl_quantize (value, frame->top) << frame->shift;
  else
    *p = gst_cl_quantize (value, frame->top);
}

/* Padding, as in RGBx, is written as an alpha of 1. */
GST_CL_INLINE float4
gst_cl_write_buffer (
    global uchar *bytes, const gst_cl_frame *frame, bool chroma, int x, int y, float4 c)
{
  gst_cl_write_sample (bytes, frame, chroma, 0, x, y, c.x);
  gst_cl_write_sample (bytes, frame, chroma, 1, x, y, c.y);
  gst_cl_write_sample (bytes, frame, chroma, 2, x, y, c.z);
  gst_cl_write_sample (bytes, frame, chroma, 3, x, y, frame->has_alpha ? c.w : 1.f);
  return c;
}
