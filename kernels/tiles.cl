/* How a gather reads a tile, which has every column that it may ask for: past the frame's sides the
 * edge is repeated. plugin/graph/gstcltiles.h says what a tile is. */

/* The first and last column of a tile, for those `of_reader`. Returns the ones inside the frame. */
GST_CL_INLINE int2
gst_cl_find_tile_columns (gst_cl_tile_numbers own, int2 of_reader, int2 *columns)
{
  *columns = (int2) ((int) (of_reader.x * own.ratio) + own.left,
      (int) (of_reader.y * own.ratio) + own.right);
  return (int2) (max (columns->x, 0), min (columns->y, own.width - 1));
}

/* The same for each tile, from those of a patch. Intel's compiler would not unroll a loop over the
 * tiles, and would then keep their numbers in memory. */
GST_CL_INLINE void
gst_cl_find_columns (const gst_cl_numbers *gst_cl_n, int left, int right, int2 *columns)
{
  int2 read = (int2) (left, right);

#define GST_CL_FIND(i) \
  read = gst_cl_find_tile_columns ( \
      gst_cl_n->tiles[GST_CL_N_TILES - 1 - i], read, &columns[GST_CL_N_TILES - 1 - i]);
  GST_CL_FOR_EACH_TILE (GST_CL_FIND)
#undef GST_CL_FIND
}

GST_CL_INLINE float4 gst_cl_tile_pixel (GST_CL_INPUT, int tile, int x, int dx, int y);

/* What a tile holds for a pixel. */
GST_CL_INLINE float4
gst_cl_tile_value (GST_CL_INPUT, int tile, int x, int y)
{
  float4 c = gst_cl_tile_pixel (GST_CL_ARGS, tile, x, 0, y);

  return gst_cl_pick (GST_CL_TILE_IS_COVERED & GST_CL_TILE_HAS_ALPHA, gst_cl_cover (c), c);
}

/* Constants for what the source lacks let the compiler drop the work on those components. */
GST_CL_INLINE float4
gst_cl_as_in_source (float x, float y, float z, float w)
{
  return (float4) (x, GST_CL_TILE_HAS_COLOR ? y : 0.f, GST_CL_TILE_HAS_COLOR ? z : 0.f,
      GST_CL_TILE_HAS_ALPHA ? w : 1.f);
}

#if GST_CL_FOR_CPU

GST_CL_INLINE float4
gst_cl_get_from_tile (local const float *row, gst_cl_column i)
{
  return gst_cl_as_in_source (row[i], row[i + GST_CL_TILE_COLUMNS],
      row[i + 2 * GST_CL_TILE_COLUMNS], row[i + 3 * GST_CL_TILE_COLUMNS]);
}

/* The newest row is the frame's last, if that is any higher than `y`. */
GST_CL_INLINE float4
gst_cl_read_tile (gst_cl_tile tile, int x, int dx, int y)
{
  int place = tile.place - tile.newest + gst_cl_clamp_index (y, tile.newest + 1);

  place += place < 0 ? tile.n_rows : 0;
  return gst_cl_get_from_tile (
      tile.pixels + place * 4 * GST_CL_TILE_COLUMNS - tile.left, (gst_cl_column) x + dx);
}

#else

GST_CL_INLINE float4
gst_cl_read_tile (gst_cl_tile tile, int x, int dx, int y)
{
  local float4 *row = (local float4 *) tile.pixels + (y - tile.top) * GST_CL_TILE_COLUMNS;
  float4 c = (row - tile.left + x)[dx];

  return gst_cl_as_in_source (c.x, c.y, c.z, c.w);
}

#endif
