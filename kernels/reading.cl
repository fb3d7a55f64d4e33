/* The macros with which an operation reads pixels. This follows prelude.cl in every program. */

/* What a gather reads of its first input: a pixel, clamped at the edge, or a bilinear sample,
 * centres at +0.5. One that has GST_CL_OP_HAS_REACH gives pos.x and the distance from it apart. */
#define GST_CL_FETCH(x, y) GST_CL_FETCH_BESIDE (x, 0, y)
#define GST_CL_FETCH_BESIDE(x, dx, y) gst_cl_fetch (GST_CL_ARGS, x, dx, y)
#define GST_CL_FETCH_INSIDE(x, y) gst_cl_gathered (GST_CL_ARGS, x, 0, y)
#define GST_CL_SAMPLE(x, y) gst_cl_sample (GST_CL_ARGS, x, y)
GST_CL_INLINE float4 gst_cl_gathered (GST_CL_INPUT, int x, int dx, int y);
GST_CL_INLINE float4 gst_cl_fetch (GST_CL_INPUT, int x, int dx, int y);
GST_CL_INLINE float4 gst_cl_sample (GST_CL_INPUT, float x, float y);

/* A sample between two spans, whose colours are weighted by alpha. */
#define GST_CL_SAMPLE_COVERED(across, down) gst_cl_sample_covered (GST_CL_ARGS, across, down)
GST_CL_INLINE float4 gst_cl_sample_covered (GST_CL_INPUT, gst_cl_span across, gst_cl_span down);

/* How a gather with GST_CL_OP_COVERS adds a tap to its sum. A tile holds pixels that are weighted
 * by alpha already. With `is_inside` the position needs no clamp. */
#define GST_CL_ADD_TAP(sum, x, dx, y, is_inside, weight) \
  gst_cl_add_tap (GST_CL_ARGS, sum, x, dx, y, is_inside, weight)
GST_CL_INLINE float4 gst_cl_add_tap (
    GST_CL_INPUT, float4 sum, int x, int dx, int y, const bool is_inside, float weight);

/* What a gather with GST_CL_OP_ONLY_COMPARES reads and returns. loop-codes.cl explains the codes.
 */
#if !GST_CL_ON_CODES
typedef float4 gst_cl_value;
#define GST_CL_FETCH_VALUE GST_CL_FETCH_BESIDE
#define GST_CL_EITHER(choice, a, b) \
  (float4) (GST_CL_##choice (a.x, b.x), GST_CL_##choice (a.y, b.y), GST_CL_##choice (a.z, b.z), \
      GST_CL_##choice (a.w, b.w))
#else
#if GST_CL_FOR_CPU
#pragma clang diagnostic ignored "-Wpsabi"
typedef uchar gst_cl_value __attribute__ ((ext_vector_type (32)));
#define GST_CL_EITHER(choice, a, b) GST_CL_##choice (a, b)
#else
typedef uint4 gst_cl_value;
#define GST_CL_CODES_MIN min
#define GST_CL_CODES_MAX max
#define GST_CL_EITHER(choice, a, b) \
  (uint4) (GST_CL_CODES_##choice (a.x, b.x), GST_CL_CODES_##choice (a.y, b.y), \
      GST_CL_CODES_##choice (a.z, b.z), GST_CL_CODES_##choice (a.w, b.w))
#endif
#define GST_CL_FETCH_VALUE(x, dx, y) gst_cl_fetch_codes (GST_CL_ARGS, x, dx, y)
GST_CL_INLINE gst_cl_value gst_cl_fetch_codes (GST_CL_INPUT, int x, int dx, int y);
#endif

/* What any operation reads of input n, from 1, in that input's own coordinates. The position given
 * to GST_CL_PIXEL_OF must lie inside. The others are as above. */
#define GST_CL_SIZE_OF(n) gst_cl_size_of (GST_CL_ARGS, n)
#define GST_CL_PIXEL_OF(n, x, y) gst_cl_pixel_of (GST_CL_ARGS, n, x, 0, y)
#define GST_CL_FETCH_OF(n, x, y) gst_cl_fetch_of (GST_CL_ARGS, n, x, 0, y, false)
#define GST_CL_SAMPLE_OF(n, x, y) gst_cl_sample_of (GST_CL_ARGS, n, x, y)
/* Only for an input of the first one's size. */
#define GST_CL_FETCH_BESIDE_OF(n, x, dx, y) \
  gst_cl_fetch_of (GST_CL_ARGS, n, x, dx, y, gst_cl_inside)
GST_CL_INLINE int2 gst_cl_size_of (GST_CL_INPUT, int n);
GST_CL_INLINE float4 gst_cl_pixel_of (GST_CL_INPUT, int n, int x, int dx, int y);

GST_CL_INLINE float4
gst_cl_fetch_of (GST_CL_INPUT, int n, int x, int dx, int y, bool inside)
{
  int2 size = GST_CL_SIZE_OF (n);

  return gst_cl_pixel_of (GST_CL_ARGS, n, inside ? x : gst_cl_clamp_index (x + dx, size.x),
      inside ? dx : 0, gst_cl_clamp_index (y, size.y));
}

GST_CL_INLINE float4
gst_cl_sample_of (GST_CL_INPUT, int n, float x, float y)
{
  int2 size = GST_CL_SIZE_OF (n);
  gst_cl_span across = gst_cl_span_at (x - 0.5f, size.x), down = gst_cl_span_at (y - 0.5f, size.y);

  return gst_cl_lerp (gst_cl_lerp (GST_CL_PIXEL_OF (n, across.first, down.first),
                          GST_CL_PIXEL_OF (n, across.second, down.first), across.share),
      gst_cl_lerp (GST_CL_PIXEL_OF (n, across.first, down.second),
          GST_CL_PIXEL_OF (n, across.second, down.second), across.share),
      down.share);
}
