/* A pass with tiles, on a CPU. A work-item makes a patch of the target, from its top row down. Each
 * tile is a ring of as many rows as its gather reads, and keeps just so far ahead of the next. A
 * row has each component apart, so that a tap is one load for a whole vector of pixels. */

GST_CL_INLINE void
gst_cl_put_in_tile (local float *row, gst_cl_column i, float4 c)
{
  row[i] = c.x;
  if (GST_CL_TILE_HAS_COLOR) {
    row[i + GST_CL_TILE_COLUMNS] = c.y;
    row[i + 2 * GST_CL_TILE_COLUMNS] = c.z;
  }
  if (GST_CL_TILE_HAS_ALPHA)
    row[i + 3 * GST_CL_TILE_COLUMNS] = c.w;
}

/* LLVM makes vectors of two stores only if no other comes between them. */
GST_CL_INLINE void
gst_cl_put_pair_in_tile (local float *row, gst_cl_column pair, float4 even, float4 odd)
{
#define GST_CL_PUT(k) \
  row[2 * pair + k * GST_CL_TILE_COLUMNS] = even.s##k, \
                     row[2 * pair + k * GST_CL_TILE_COLUMNS + 1] = odd.s##k
  GST_CL_PUT (0);
  if (GST_CL_TILE_HAS_COLOR)
    GST_CL_PUT (1), GST_CL_PUT (2);
  if (GST_CL_TILE_HAS_ALPHA)
    GST_CL_PUT (3);
#undef GST_CL_PUT
}

GST_CL_INLINE void
gst_cl_fill_tile_row (GST_CL_INPUT, const int tile, local float *restrict row, int2 columns, int y)
{
  int first = max (columns.x, 0), last = min (columns.y, gst_cl_n->tiles[tile].width - 1);
  local float *start = row + (first - columns.x);

  /* A patch takes too little of each row for a CPU to see what comes next. */
#pragma nounroll
  for (int x = first; GST_CL_CAN_REPEAT && tile == 0 && x < last + 16; x += 16) {
    const bool gst_cl_ahead = true;

    gst_cl_tile_value (GST_CL_ARGS, 0, min (x, last), min (y + 2, gst_cl_n->tiles[0].height - 1));
  }

  /* As in loop-cpu.cl, subsampled pixels come in pairs. The first column is even. */
  if (GST_CL_SRC_CHROMA_X != GST_CL_CHROMA_FULL && tile == 0) {
    /* From first >> 1, LLVM would not see that chroma's addresses rise evenly. */
    int first_pair = max (columns.x >> 1, 0), n_pairs = (last - first + 1) / 2;

    /* A tile's margins are whole vectors of this width. */
#pragma clang loop vectorize_width(8) interleave_count(1)
    for (int i = 0; i < n_pairs; i++) {
      int x = 2 * (first_pair + i);

      gst_cl_put_pair_in_tile (start, i, gst_cl_tile_value (GST_CL_ARGS, 0, x, y),
          gst_cl_tile_value (GST_CL_ARGS, 0, x + 1, y));
    }
    if (2 * n_pairs <= last - first)
      gst_cl_put_in_tile (start, last - first, gst_cl_tile_value (GST_CL_ARGS, 0, last, y));
  } else {
    GST_CL_VECTORIZE
    for (int i = 0; i <= last - first; i++)
      gst_cl_put_in_tile (start, i, gst_cl_tile_value (GST_CL_ARGS, tile, first + i, y));
  }

#pragma clang loop vectorize(disable) unroll(disable)
  for (int i = columns.x - first; i < 0; i++)
    gst_cl_put_in_tile (start, i, gst_cl_get_from_tile (start, 0));
#pragma clang loop vectorize(disable) unroll(disable)
  for (int i = last - first + 1; i <= columns.y - first; i++)
    gst_cl_put_in_tile (start, i, gst_cl_get_from_tile (start, last - first));
}

/* Adds row `y` to a tile, if the patch needs it. */
#define GST_CL_ADVANCE(tile) \
  if (y + ahead[tile] >= rows[tile].x && y + ahead[tile] <= rows[tile].y) { \
    gst_cl_tile *ring = &rings[tile + 1]; \
    gst_cl_tile gst_cl_from = rings[tile]; \
\
    gst_cl_from.is_there = tile > 0; \
    ring->newest = y + ahead[tile]; \
    ring->place = ring->place + 1 < ring->n_rows ? ring->place + 1 : 0; \
    gst_cl_fill_tile_row (GST_CL_ARGS, tile, ring->pixels + ring->place * 4 * GST_CL_TILE_COLUMNS, \
        columns[tile], ring->newest); \
  }

GST_CL_INLINE void
gst_cl_make_patch (GST_CL_KERNEL_PARAMETERS, local float *shared, int left, int top)
{
  GST_CL_BEGIN;
  const int sub_y = GST_CL_DST_CHROMA_Y != GST_CL_CHROMA_FULL;
  int right = min (left + gst_cl_n->patch_width, gst_cl_n->dst.width) - 1;
  int bottom = min (top + gst_cl_n->patch_height, gst_cl_n->dst.height) - 1, y = top;
  int2 columns[GST_CL_N_TILES], rows[GST_CL_N_TILES + 1];
  int ahead[GST_CL_N_TILES + 1];
  /* The first stands for the source. */
  gst_cl_tile rings[GST_CL_N_TILES + 1] = { { false } };
  gst_cl_row lines[GST_CL_TAPS_Y] __attribute__ ((aligned (64)));

  gst_cl_find_columns (gst_cl_n, left, right, columns);
  rows[GST_CL_N_TILES] = (int2) (top, bottom);
  ahead[GST_CL_N_TILES] = 0;
  for (int tile = GST_CL_N_TILES - 1; tile >= 0; tile--) {
    gst_cl_tile_numbers own = gst_cl_n->tiles[tile];

    rows[tile] = (int2) (max (rows[tile + 1].x + own.up, 0),
        min (rows[tile + 1].y + own.down, own.height - 1));
    ahead[tile] = ahead[tile + 1] + own.down;
    y = min (y, rows[tile].x - ahead[tile]);
    rings[tile + 1] = (gst_cl_tile){ true, shared + own.first_row * 4 * GST_CL_TILE_COLUMNS,
      columns[tile].x, .n_rows = own.n_rows };
  }

  for (; y <= bottom; y++) {
    GST_CL_FOR_EACH_TILE (GST_CL_ADVANCE)
    if (y < top)
      continue;

    gst_cl_tile gst_cl_from = rings[GST_CL_N_TILES];
    gst_cl_units units = gst_cl_units_between (left / GST_CL_UNIT, right + 1);

    gst_cl_prefetch_target (GST_CL_OUT, left, right + 1, min (y + 2, bottom));
    gst_cl_from.is_there = true;
    gst_cl_fill_row (GST_CL_BOTH_ARGS, lines[y & sub_y], units, y);
    gst_cl_store_row (GST_CL_OUT, &lines[y & sub_y], units, y);
#if GST_CL_DST_CHROMA_Y != GST_CL_CHROMA_FULL
    /* The last row of an odd height counts twice. */
    for (int i = 0; y == bottom && y % 2 == 0 && i < units.count; i++) {
      gst_cl_put (lines[1][0], i, gst_cl_get (lines[0][0], i));
      gst_cl_put (lines[1][1], i, gst_cl_get (lines[0][1], i));
    }
#endif
    if ((y & sub_y) == sub_y || y == bottom)
      gst_cl_store_chroma_row (GST_CL_OUT, lines, units, y >> sub_y);
  }
}

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS, local float4 *shared)
{
  /* A launch that is only to have code generated has no pixels. */
  if (gst_cl_values.dst.width > 0)
    gst_cl_make_patch (GST_CL_KERNEL_ARGS, (local float *) shared,
        get_global_id (0) * gst_cl_values.patch_width,
        get_global_id (1) * gst_cl_values.patch_height);
}
