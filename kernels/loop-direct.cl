/* A pass on a CPU that has no chroma to average, and so stores straight from its loops. A work-item
 * is one row, or the rows of one chroma row.
 *
 * Each grid has a loop of its own, from which the compiler drops all that only the other needs. */

/* What a loop writes. A unit of the first is one pixel, and of the others two. */
#define GST_CL_FULL_GRID 0
#define GST_CL_CHROMA_GRID 1
#define GST_CL_BOTH_GRIDS 2

/* Pixels go in pairs where chroma lies between them, and on a mosaic. */
#if GST_CL_DST_PACKED || (GST_CL_UNIT == 2 && GST_CL_DST_CHROMA_X == GST_CL_CHROMA_FULL)
#define GST_CL_ROW_GRID GST_CL_BOTH_GRIDS
#else
#define GST_CL_ROW_GRID GST_CL_FULL_GRID
#endif

/* Units are taken in runs of so many. A row's last run overlaps the one before it, so that none are
 * left over for a slow loop. */
#define GST_CL_RUN 64

/* A pixel is one long chain of instructions, so a CPU needs several vectors under way: as many as
 * fit in the registers. */
#if defined __AVX512F__ && (GST_CL_MANY_PIXELS || GST_CL_ALTERNATES)
#define GST_CL_VECTORIZE _Pragma ("clang loop vectorize_width(16) interleave_count(2)")
#elif defined __AVX512F__
#define GST_CL_VECTORIZE _Pragma ("clang loop vectorize_width(16) interleave_count(4)")
#elif GST_CL_MANY_PIXELS
#define GST_CL_VECTORIZE _Pragma ("clang loop vectorize_width(8) interleave_count(1)")
#elif GST_CL_ALTERNATES
#define GST_CL_VECTORIZE _Pragma ("clang loop vectorize_width(8) interleave_count(2)")
#else
#define GST_CL_VECTORIZE _Pragma ("clang loop vectorize_width(8) interleave_count(8)")
#endif

/* Runs leave out the units that are within a gather's reach of an edge. */
#ifdef GST_CL_REACH
#define GST_CL_RUNS_INSIDE true
#else
#define GST_CL_RUNS_INSIDE false
#define GST_CL_REACH 0
#endif

/* `row` is one of the grid's. Unless the unit `is_whole`, it has no second pixel, but a
 * packed format has room for one. */
GST_CL_INLINE void
gst_cl_make_unit (GST_CL_KERNEL_PARAMETERS, int gst_cl_item, bool gst_cl_inside, int grid, int unit,
    int row, bool is_whole)
{
  const gst_cl_numbers *gst_cl_n = &gst_cl_values;
  int x = grid == GST_CL_FULL_GRID ? unit : 2 * unit;
  int y = grid == GST_CL_CHROMA_GRID ? gst_cl_tap_position (row, 0, GST_CL_DST_CHROMA_Y) : row;
  float4 c = gst_cl_head (GST_CL_ARGS, x, 0, y);

  if (grid != GST_CL_CHROMA_GRID)
    gst_cl_dst_full (GST_CL_OUT, x, y, c);
  if ((grid == GST_CL_BOTH_GRIDS) & (is_whole | GST_CL_DST_PACKED))
    gst_cl_dst_full (GST_CL_OUT, x + 1, y, gst_cl_head (GST_CL_ARGS, x + is_whole, 0, y));
  if (grid != GST_CL_FULL_GRID)
    gst_cl_dst_chroma (GST_CL_OUT, unit, row, c);
}

GST_CL_INLINE void
gst_cl_make_runs (GST_CL_KERNEL_PARAMETERS, int item, int grid, int begin, int end, int row)
{
#pragma nounroll
  for (int next = begin; next < end; next += GST_CL_RUN) {
    int first = min (next, end - GST_CL_RUN);

    GST_CL_VECTORIZE
    for (int i = 0; i < GST_CL_RUN; i++)
      gst_cl_make_unit (GST_CL_KERNEL_ARGS, item, GST_CL_RUNS_INSIDE, grid, first + i, row, true);
  }
}

GST_CL_INLINE void
gst_cl_make_row (GST_CL_KERNEL_PARAMETERS, int item, int grid, int row)
{
  const gst_cl_numbers *gst_cl_n = &gst_cl_values;
  int width = gst_cl_n->dst.width, pixels = grid == GST_CL_FULL_GRID ? 1 : 2;
  int begin = (GST_CL_REACH + pixels - 1) / pixels, end = (width - GST_CL_REACH) / pixels;

  if (end - begin < GST_CL_RUN)
    begin = end = 0;
#if GST_CL_ALTERNATES
  /* In each case the compiler knows what the operation does in such a row. */
  if (row & 1)
    gst_cl_make_runs (GST_CL_KERNEL_ARGS, item, grid, begin, end, row | 1);
  else
    gst_cl_make_runs (GST_CL_KERNEL_ARGS, item, grid, begin, end, row & ~1);
#else
  gst_cl_make_runs (GST_CL_KERNEL_ARGS, item, grid, begin, end, row);
#endif

#pragma clang loop vectorize(disable) unroll(disable)
  for (int n = 0; n < (width + pixels - 1) / pixels - (end - begin); n++) {
    int unit = n < begin ? n : n + end - begin;

    gst_cl_make_unit (GST_CL_KERNEL_ARGS, item, false, grid, unit, row, 2 * unit + 1 < width);
  }
}

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS)
{
  GST_CL_BEGIN;
  int v = get_global_id (1);

  if (v >= gst_cl_n->dst.chroma_height)
    return;

#pragma nounroll
  for (int j = 0; j < GST_CL_TAPS (GST_CL_DST_CHROMA_Y); j++) {
    int y = gst_cl_tap_position (v, j, GST_CL_DST_CHROMA_Y);

    if (y < gst_cl_n->dst.height)
      gst_cl_make_row (GST_CL_KERNEL_ARGS, gst_cl_item, GST_CL_ROW_GRID, y);
  }
#if GST_CL_DST_CHROMA_X != GST_CL_CHROMA_FULL && !GST_CL_DST_PACKED
  gst_cl_make_row (GST_CL_KERNEL_ARGS, gst_cl_item, GST_CL_CHROMA_GRID, v);
#endif
}
