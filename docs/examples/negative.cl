/* Inverts 16 bytes at once. A row is padded to whole vectors, and its work-items share them out, so
 * this suits any format. It is fastest with pixels-per-item=16. */

kernel void
negative (global const uchar *src, global uchar *dst, int src_stride, int dst_stride)
{
  size_t y = get_global_id (1);

  for (size_t x = get_global_id (0); x < dst_stride / 16; x += get_global_size (0))
    ((global uchar16 *) (dst + y * dst_stride))[x] =
        ~((global const uchar16 *) (src + y * src_stride))[x];
}
