/* A pass on a CPU whose gather is a user's code that reads its neighbours with at(). Such code
 * takes one pixel at a time, and would unpack each again for every tap. So a work-item goes down
 * GST_CL_ITEM_ROWS rows of a chunk, and keeps the pixels around them in a ring of rows. Vectorised
 * loops fill those, and a tap is then one load. gst_cl_fetch() computes any pixel that lies further
 * out, so a wrong guess at the code's reach only costs time. */

/* The rows of one chroma sample are not taken from the top down. */
#define GST_CL_RING_ROWS (2 * GST_CL_RING_REACH + (GST_CL_TAPS_Y > 1 ? 3 : 1))
/* A chunk with its margins is a whole number of vectors. So the first chunk, whose left margin is
 * outside, computes as many pixels as the others, and a row has room for those. */
#define GST_CL_RING_PIXELS (GST_CL_UNIT * GST_CL_CHUNK + 2 * GST_CL_RING_MARGIN)
#define GST_CL_RING_COLUMNS (GST_CL_RING_PIXELS + GST_CL_RING_MARGIN)
/* As in loop-cpu.cl, subsampled pixels come in pairs. */
#define GST_CL_RING_UNIT (GST_CL_SRC_CHROMA_X == GST_CL_CHROMA_FULL ? 1 : 2)
#define GST_CL_RING_UNITS (GST_CL_RING_PIXELS / GST_CL_RING_UNIT)

GST_CL_INLINE void
gst_cl_put_apart (float *line, gst_cl_column i, float4 c)
{
  line[i] = c.x;
  line[i + GST_CL_RING_UNITS] = c.y;
  line[i + 2 * GST_CL_RING_UNITS] = c.z;
  line[i + 3 * GST_CL_RING_UNITS] = c.w;
}

/* `row` has the columns from `left`, which is even, up to `right`. Past the frame's sides the edge
 * is repeated. */
GST_CL_INLINE void
gst_cl_fill_ring_row (GST_CL_INPUT, float4 *row, int left, int right, int y)
{
  int first_unit = max (left >> (GST_CL_RING_UNIT - 1), 0), first = GST_CL_RING_UNIT * first_unit;
  int count = min (GST_CL_RING_PIXELS, gst_cl_n->gathered_width - first),
      n_units = count / GST_CL_RING_UNIT;
  float lines[GST_CL_RING_UNIT][4 * GST_CL_RING_UNITS] __attribute__ ((aligned (64)));
  float4 *start = row + (first - left);

#if GST_CL_SRC_CHROMA_X != GST_CL_CHROMA_FULL
#pragma clang loop vectorize_width(8) interleave_count(1)
#else
#pragma clang loop vectorize_width(8) interleave_count(2)
#endif
  for (int i = 0; i < n_units; i++) {
    GST_CL_UNROLL
    for (int dx = 0; dx < GST_CL_RING_UNIT; dx++)
      gst_cl_put_apart (
          lines[dx], i, GST_CL_FETCH_INSIDE (GST_CL_RING_UNIT * (first_unit + i) + dx, y));
  }
  GST_CL_UNROLL
  for (int dx = 0; dx < GST_CL_RING_UNIT; dx++)
    gst_cl_join_components (start + dx, GST_CL_RING_UNIT, lines[dx], GST_CL_RING_UNITS, n_units);
  if (GST_CL_RING_UNIT * n_units < count)
    start[count - 1] = GST_CL_FETCH_INSIDE (first + count - 1, y);

  for (int i = left - first; i < 0; i++)
    start[i] = start[0];
  for (int i = count; i < right - first; i++)
    start[i] = start[count - 1];
}

GST_CL_INLINE void
gst_cl_make_rows (GST_CL_KERNEL_PARAMETERS, int top)
{
  GST_CL_BEGIN;
  int width = gst_cl_n->dst.width, height = gst_cl_n->dst.height;
  int bottom = min (top + GST_CL_ITEM_ROWS, gst_cl_n->dst.chroma_height);
  gst_cl_row rows[GST_CL_TAPS_Y] __attribute__ ((aligned (64)));
  float4 ring[GST_CL_RING_ROWS * GST_CL_RING_COLUMNS] __attribute__ ((aligned (64)));
  /* Which of the frame's rows each of the ring's is. */
  int held[GST_CL_RING_ROWS], starts[2 * GST_CL_RING_REACH + 1];
  gst_cl_ring gst_cl_near = { ring, starts };

  for (int first = 0; first * GST_CL_UNIT < width; first += GST_CL_CHUNK) {
    gst_cl_units units = gst_cl_units_between (first, width);
    int left = GST_CL_UNIT * first - GST_CL_RING_MARGIN;
    int right = GST_CL_UNIT * (first + units.count) + GST_CL_RING_MARGIN;

    for (int place = 0; place < GST_CL_RING_ROWS; place++)
      held[place] = -1;
    for (int v = top; v < bottom; v++) {
#pragma nounroll
      for (int j = 0; j < GST_CL_TAPS_Y; j++) {
        int y = gst_cl_tap_position (v, j, GST_CL_DST_CHROMA_Y);

        gst_cl_near.y = gst_cl_tap_inside (y, height, GST_CL_DST_CHROMA_Y);
#pragma nounroll
        for (int k = 0; k <= 2 * GST_CL_RING_REACH; k++) {
          int row =
              gst_cl_clamp_index (gst_cl_near.y + k - GST_CL_RING_REACH, gst_cl_n->gathered_height);
          int place = (uint) row % GST_CL_RING_ROWS;

          if (held[place] != row)
            gst_cl_fill_ring_row (
                GST_CL_ARGS, &ring[place * GST_CL_RING_COLUMNS], left, right, row);
          held[place] = row;
          starts[k] = place * GST_CL_RING_COLUMNS - left;
        }
        gst_cl_fill_row (GST_CL_BOTH_ARGS, rows[j], units, gst_cl_near.y);
        if (j < 2 && y < height)
          gst_cl_store_row (GST_CL_OUT, &rows[j], units, y);
      }
      gst_cl_store_chroma_row (GST_CL_OUT, rows, units, v);
    }
  }
}

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS)
{
  gst_cl_make_rows (GST_CL_KERNEL_ARGS, get_global_id (1) * GST_CL_ITEM_ROWS);
}
