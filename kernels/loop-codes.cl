/* A pass of one operation that only compares, on 8-bit pixels in one plane. Its gst_cl_value is
 * then codes, and nothing is turned into floats. GST_CL_PIXEL_BYTES is a pixel's size, and
 * GST_CL_PADDING has the bits that are set in a pixel of four bytes. */

#if GST_CL_FOR_CPU

/* A value is 32 bytes of a row, and a column is a byte. Near a side it is one pixel. */
typedef struct __attribute__ ((packed)) {
  gst_cl_value bytes;
} gst_cl_unaligned;

GST_CL_INLINE gst_cl_value
gst_cl_fetch_codes (GST_CL_INPUT, int x, int dx, int y)
{
  global const uchar *row = GST_CL_ROW (src, 0, gst_cl_clamp_index (y, gst_cl_n->src.height));
  gst_cl_value value = 0;

  if (gst_cl_inside)
    return ((global const gst_cl_unaligned *) (row + x + dx * GST_CL_PIXEL_BYTES))->bytes;

  row += GST_CL_PIXEL_BYTES * gst_cl_clamp_index (x / GST_CL_PIXEL_BYTES + dx, gst_cl_n->src.width);
  GST_CL_UNROLL
  for (int i = 0; i < GST_CL_PIXEL_BYTES; i++)
    value[i] = row[i];
  return value;
}

GST_CL_INLINE gst_cl_value
gst_cl_padded (gst_cl_value value)
{
  return value | __builtin_astype ((uint8) GST_CL_PADDING, gst_cl_value);
}

GST_CL_INLINE void
gst_cl_make_row (GST_CL_KERNEL_PARAMETERS, int y)
{
  GST_CL_BEGIN;
  global uchar *row = GST_CL_ROW (dst, 0, y);
  int size = GST_CL_PIXEL_BYTES * gst_cl_n->dst.width,
      margin = GST_CL_PIXEL_BYTES * gst_cl_n->reach;
  int last = size - margin - (int) sizeof (gst_cl_value);

  if (last < margin)
    margin = size;
  for (int x = margin; x < last + (int) sizeof (gst_cl_value); x += sizeof (gst_cl_value)) {
    const bool gst_cl_inside = true;
    int start = x < last ? x : last;

    ((global gst_cl_unaligned *) (row + start))->bytes =
        gst_cl_padded (gst_cl_head (GST_CL_ARGS, start, y));
  }
  for (int x = 0; x < size; x += GST_CL_PIXEL_BYTES) {
    x = x == margin ? size - margin : x;
    if (x == size)
      break;

    gst_cl_value value = gst_cl_padded (gst_cl_head (GST_CL_ARGS, x, y));
    GST_CL_UNROLL
    for (int i = 0; i < GST_CL_PIXEL_BYTES; i++)
      row[x + i] = value[i];
  }
}

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS)
{
  if (get_global_id (1) < gst_cl_values.dst.height)
    gst_cl_make_row (GST_CL_KERNEL_ARGS, get_global_id (1));
}

#else

/* A value is one pixel of four bytes, with a code at the top of each component. The bits below it
 * decide only between equal codes, so they need no mask. */
GST_CL_INLINE gst_cl_value
gst_cl_fetch_codes (GST_CL_INPUT, int x, int dx, int y)
{
  uint word = ((global const uint *) GST_CL_ROW (src, 0,
      gst_cl_clamp_index (
          y, gst_cl_n->src.height)))[gst_cl_clamp_index (x + dx, gst_cl_n->src.width)];

  return (uint4) (word << 24, word << 16, word << 8, word);
}

/* As in loop-gpu.cl, a work-item is GST_CL_ITEM_ROWS pixels of one column. */
kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS)
{
  GST_CL_BEGIN;
  int x = get_global_id (0), y = get_global_id (1) * GST_CL_ITEM_ROWS;
  int top = min (y, gst_cl_n->dst.height - GST_CL_ITEM_ROWS);
  uint4 codes[GST_CL_ITEM_ROWS];

  if (x >= gst_cl_n->dst.width || y >= gst_cl_n->dst.height)
    return;
  GST_CL_UNROLL
  for (int row = 0; row < GST_CL_ITEM_ROWS; row++)
    codes[row] = gst_cl_head (GST_CL_ARGS, x, top + row) >> 24;
  GST_CL_UNROLL
  for (int row = 0; row < GST_CL_ITEM_ROWS; row++) {
    if (top + row >= y)
      ((global uint *) GST_CL_ROW (dst, 0, top + row))[x] = codes[row].x | codes[row].y << 8 |
          codes[row].z << 16 | codes[row].w << 24 | GST_CL_PADDING;
  }
}

#endif
