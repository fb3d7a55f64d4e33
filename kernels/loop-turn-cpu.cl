/* A pass on a CPU that turns the picture. A work-item is GST_CL_ITEM_ROWS rows. They take turns, a
 * short run of pixels each, and so use all of each line of the cache that is read. */

#define GST_CL_RUN 32

#if GST_CL_TURNS_WORDS

/* Makes four rows of eight pixels, from four neighbours in each of eight rows of the source.
 * `direction` is how the source's column changes from one of the four to the next: 1 or -1. */
GST_CL_INLINE void
gst_cl_turn_block (GST_CL_BOTH, int x, int y, int direction)
{
  typedef float4 __attribute__ ((aligned (1))) any_float4;
  typedef uint8 __attribute__ ((aligned (1))) any_uint8;
  int first = direction > 0 ? y : y + 3;
  float4 words[8];
  float8 v[4];

  GST_CL_UNROLL
  for (int k = 0; k < 8; k++) {
    int2 from = gst_cl_origin (GST_CL_ARGS, x + k, first);

    words[k] =
        *(global const any_float4 *) (GST_CL_ROW (src, 0, from.y) + 4 * (gst_cl_column) from.x);
  }
  GST_CL_UNROLL
  for (int k = 0; k < 4; k++)
    v[k] = (float8) (words[k], words[k + 4]);
  gst_cl_transpose (v);
  GST_CL_UNROLL
  for (int k = 0; k < 4; k++)
    *(global any_uint8 *) (GST_CL_ROW (dst, 0, first + direction * k) + 4 * (gst_cl_column) x) =
        as_uint8 (v[k]) | GST_CL_PADDING;
}

#endif

/* Each row has its part of the next run fetched, and one column of what that run reads. */
GST_CL_INLINE void
gst_cl_prefetch_run (GST_CL_BOTH, int left, int y, int top, int bottom)
{
  int width = gst_cl_n->dst.width;

  if (GST_CL_CAN_REPEAT && left + y - top < width) {
    const bool gst_cl_ahead = true;

    gst_cl_head (GST_CL_ARGS, left + y - top, 0, top);
    gst_cl_head (GST_CL_ARGS, left + y - top, 0, (top + bottom) / 2);
    gst_cl_head (GST_CL_ARGS, left + y - top, 0, bottom - 1);
  }
  gst_cl_prefetch_target (GST_CL_OUT, left, min (left + GST_CL_RUN, width), y);
}

GST_CL_INLINE void
gst_cl_make_rows (GST_CL_KERNEL_PARAMETERS, int top)
{
  GST_CL_BEGIN;
  int width = gst_cl_n->dst.width, bottom = min (top + GST_CL_ITEM_ROWS, gst_cl_n->dst.height);
#if GST_CL_TURNS_WORDS
  int direction = gst_cl_origin (GST_CL_ARGS, 0, 1).x - gst_cl_origin (GST_CL_ARGS, 0, 0).x;
#endif

  for (int left = 0; left < width; left += GST_CL_RUN) {
    int right = left + GST_CL_RUN < width ? left + GST_CL_RUN : width, y = top;

#if GST_CL_TURNS_WORDS
    for (; right - left == GST_CL_RUN && y + 4 <= bottom; y += 4) {
      for (int k = 0; k < 4; k++)
        gst_cl_prefetch_run (GST_CL_BOTH_ARGS, right, y + k, top, bottom);
      for (int x = left; x < right; x += 8)
        gst_cl_turn_block (GST_CL_BOTH_ARGS, x, y, direction);
    }
#endif
    for (; y < bottom; y++) {
      gst_cl_prefetch_run (GST_CL_BOTH_ARGS, right, y, top, bottom);
      for (int x = left; x < right; x++)
        gst_cl_dst_full (GST_CL_OUT, x, y, gst_cl_head (GST_CL_ARGS, x, 0, y));
    }
  }
}

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS)
{
  gst_cl_make_rows (GST_CL_KERNEL_ARGS, get_global_id (1) * GST_CL_ITEM_ROWS);
}
