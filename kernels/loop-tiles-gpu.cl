/* A pass with tiles, on a GPU. A work-group makes a patch of the target, of GST_CL_TILE_ROWS rows.
 * It fills each tile with those same rows, a column to a work-item, so only gathers along a row
 * read tiles. One down a column comes first, and reads the source: its rows share their taps. */

GST_CL_INLINE void
gst_cl_fill_column (GST_CL_INPUT, const int tile, local float4 *pixels, int x, int top)
{
  /* Rows of a tile have nothing in common, and loads from it need not be under way early. */
  const int at_once = tile == 0 ? GST_CL_FILL_ROWS : 1;

#pragma nounroll
  for (int first = 0; first < GST_CL_TILE_ROWS; first += at_once) {
    float4 c[GST_CL_FILL_ROWS];

    GST_CL_UNROLL
    for (int row = 0; row < GST_CL_FILL_ROWS; row++) {
      if (row < at_once)
        c[row] = gst_cl_tile_value (GST_CL_ARGS, tile, x, top + first + row);
    }
    GST_CL_UNROLL
    for (int row = 0; row < GST_CL_FILL_ROWS; row++) {
      if (row < at_once)
        pixels[(first + row) * GST_CL_TILE_COLUMNS] = c[row];
    }
  }
}

/* A tile is done with when the one after the next is begun, so two places are enough. */
GST_CL_INLINE gst_cl_tile
gst_cl_fill_tile (GST_CL_INPUT, const int tile, local float4 *shared, int2 columns, int top)
{
  local float4 *pixels = shared + tile % 2 * GST_CL_TILE_ROWS * GST_CL_TILE_COLUMNS;

  GST_CL_FOR_EACH (i, columns.y - columns.x + 1)
    gst_cl_fill_column (GST_CL_ARGS, tile, pixels + i,
        gst_cl_clamp_index (columns.x + i, gst_cl_n->tiles[tile].width), top);
  GST_CL_BARRIER;
  return (gst_cl_tile){ true, (local float *) pixels, columns.x, top };
}

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS, local float4 *shared)
{
  GST_CL_BEGIN;
  const int sub_x = GST_CL_DST_CHROMA_X != GST_CL_CHROMA_FULL;
  const int sub_y = GST_CL_DST_CHROMA_Y != GST_CL_CHROMA_FULL;
  int x = get_group_id (0) * gst_cl_n->patch_width, y = get_group_id (1) * GST_CL_TILE_ROWS;
  /* This is 0 in a launch that is only to have code generated. */
  int width = min (gst_cl_n->patch_width, gst_cl_n->dst.width - x);
  int top = min (y, gst_cl_n->dst.height - GST_CL_TILE_ROWS);
  int2 columns[GST_CL_N_TILES];
  gst_cl_tile gst_cl_from = { false };

  gst_cl_find_columns (gst_cl_n, max (x - sub_x, 0), x + width - 1, columns);
#define GST_CL_FILL(tile) \
  gst_cl_from = gst_cl_fill_tile ( \
      GST_CL_ARGS, tile, shared, width > 0 ? columns[tile] : (int2) (1, 0), top);
  GST_CL_FOR_EACH_TILE (GST_CL_FILL)
#undef GST_CL_FILL

  GST_CL_FOR_EACH (i, (width + sub_x) >> sub_x) {
    int v = y >> sub_y;

    /* Since there is a first row, what the rows have in common is done before the loop. */
#pragma nounroll
    do
      gst_cl_make_item (GST_CL_BOTH_ARGS, (x >> sub_x) + i, v);
    while (++v < min ((y + GST_CL_TILE_ROWS) >> sub_y, gst_cl_n->dst.chroma_height));
  }
}
