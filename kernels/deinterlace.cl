/* Keeps the rows of one field, and fills in the others. The inputs are read as if they were
 * progressive, so that in 4:2:0 the rows of chroma alternate between the fields as those of luma
 * do. Each is then worked on as a picture of its own.
 *
 * `parity` is 0 to keep the even rows. `height` is the output's. With `halved`, each input is a
 * single field. Chroma has half as many rows `sub_y` times over. */

/* One grid of the picture, and how its rows are found in an input. */
typedef struct {
  int count, halved, sub, last;
} gst_cl_rows;

GST_CL_INLINE gst_cl_rows
gst_cl_rows_of (int height, int halved, int sub, int2 size)
{
  return (gst_cl_rows){ (height + (1 << sub) - 1) >> sub, halved, sub, size.y - 1 };
}

/* Past an edge it is the nearest row of the same field. */
GST_CL_INLINE int
gst_cl_find_row (gst_cl_rows rows, int row)
{
  row = row >= rows.count ? rows.count - 1 - ((rows.count - 1 - row) & 1) : row;
  row = row < 0 ? row & 1 : row;
  row = row >> rows.halved << rows.sub;
  return row < rows.last ? row : rows.last;
}

#define GST_CL_OWN_ROW(distance) GST_CL_FETCH_INSIDE (x, gst_cl_find_row (rows, row + (distance)))
#define GST_CL_OTHER_ROW(n, distance) \
  GST_CL_PIXEL_OF (n, x, gst_cl_find_row (rows, row + (distance)))

GST_CL_INLINE float4
gst_cl_join_grids (float4 full, float4 chroma)
{
  return (float4) (full.x, chroma.y, chroma.z, full.w);
}

GST_CL_INLINE float4
gst_cl_linear_row (GST_CL_INPUT, gst_cl_rows rows, int x, int row, int parity)
{
  int distance = (row ^ parity) & 1;

  return gst_cl_lerp (GST_CL_OWN_ROW (-distance), GST_CL_OWN_ROW (distance), 0.5f);
}

GST_CL_INLINE float4
gst_cl_deinterlace_linear (
    GST_CL_INPUT, int2 pos, int2 size, int parity, int height, int halved, const int sub_y)
{
  float4 full = gst_cl_linear_row (
      GST_CL_ARGS, gst_cl_rows_of (height, halved, 0, size), pos.x, pos.y, parity);

  if (sub_y == 0)
    return full;
  return gst_cl_join_grids (full,
      gst_cl_linear_row (GST_CL_ARGS, gst_cl_rows_of (height, halved, sub_y, size), pos.x,
          pos.y >> sub_y, parity));
}

/* One component of a missing sample. There are two guesses at it. `woven` is the mean of the fields
 * before and after, which is exact where nothing moves. The other is interpolated down the column,
 * and gets as much of the fine detail of those fields as is likely to belong there. Each counts by
 * how large the other's error should be: `motion` for the first, and the detail for the second.
 *
 * The numbers here and below were fitted to real footage for the least squared error. */
GST_CL_INLINE float
gst_cl_guess_sample (float above, float below, float outer, float woven, float detail, float motion)
{
  const float one_code = 1.f / (255 * 255);
  float slope = (above - below) * (above - below);
  float for_weaving = detail * detail + 0.04f * slope + one_code;
  float for_detail = detail * detail + 0.4f * slope + one_code;
  float interpolated = 0.58f * (above + below) - 0.08f * outer +
      0.4f * detail * for_detail / (for_detail + 0.8f * motion);

  return woven + (interpolated - woven) * motion / (for_weaving + motion);
}

GST_CL_INLINE float4
gst_cl_add_change (float4 sum, float4 a, float4 b, float weight)
{
  float4 d = gst_cl_add_scaled (a, b, -1.f);

  return gst_cl_add_scaled (sum, (float4) (d.x * d.x, d.y * d.y, d.z * d.z, d.w * d.w), weight);
}

/* Inputs 1 and 2 have the fields just before and after, which hold the missing rows. Inputs 3 and 4
 * have those beyond them, which hold the same rows as the field that is kept. `far_weight` is how
 * much a change in those counts as motion. */
GST_CL_INLINE float4
gst_cl_guess_row (GST_CL_INPUT, gst_cl_rows rows, int x, int row, float far_weight)
{
  float4 above = GST_CL_OWN_ROW (-1), below = GST_CL_OWN_ROW (1);
  float4 outer = gst_cl_add_scaled (GST_CL_OWN_ROW (-3), GST_CL_OWN_ROW (3), 1.f);
  float4 woven = 0.f, detail = 0.f, motion = 0.f;

  GST_CL_UNROLL
  for (int j = -2; j <= 2; j++) {
    float4 before = GST_CL_OTHER_ROW (1, 2 * j), after = GST_CL_OTHER_ROW (2, 2 * j);
    float4 mean = gst_cl_lerp (before, after, 0.5f);

    if (j == 0)
      woven = mean;
    detail = gst_cl_add_scaled (detail, mean, j == 0 ? 1.3f : j & 1 ? -1.f : 0.35f);
    if (j >= -1 && j <= 1)
      motion = gst_cl_add_change (motion, before, after, j == 0 ? 1.f : 0.1f);
  }
  GST_CL_UNROLL
  for (int n = 3; n <= 4; n++) {
    motion = gst_cl_add_change (motion, GST_CL_OTHER_ROW (n, -1), above, far_weight);
    motion = gst_cl_add_change (motion, GST_CL_OTHER_ROW (n, 1), below, far_weight);
  }
#define GST_CL_GUESS(k) \
  gst_cl_guess_sample (above.s##k, below.s##k, outer.s##k, woven.s##k, detail.s##k, motion.s##k)
  return (float4) (GST_CL_GUESS (0), GST_CL_GUESS (1), GST_CL_GUESS (2), GST_CL_GUESS (3));
#undef GST_CL_GUESS
}

/* A CPU's loop is vectorised only if the branch is outside it, which is why `parity` is compiled
 * in, and only if the branch chooses no whole vector. */
GST_CL_INLINE float4
gst_cl_adaptive_row (GST_CL_INPUT, gst_cl_rows rows, int x, int row, int parity, float far_weight)
{
  float4 own = GST_CL_OWN_ROW (0);
  float c[4] = { own.x, own.y, own.z, own.w };

  if ((row ^ parity) & 1) {
    float4 guess = gst_cl_guess_row (GST_CL_ARGS, rows, x, row, far_weight);

    c[0] = guess.x, c[1] = guess.y, c[2] = guess.z, c[3] = guess.w;
  }
  return (float4) (c[0], c[1], c[2], c[3]);
}

GST_CL_INLINE float4
gst_cl_deinterlace_adaptive (GST_CL_INPUT, int2 pos, int2 size, const int parity, int height,
    int halved, const int sub_y, float far_weight)
{
  float4 full = gst_cl_adaptive_row (
      GST_CL_ARGS, gst_cl_rows_of (height, halved, 0, size), pos.x, pos.y, parity, far_weight);

  if (sub_y == 0)
    return full;
  return gst_cl_join_grids (full,
      gst_cl_adaptive_row (GST_CL_ARGS, gst_cl_rows_of (height, halved, sub_y, size), pos.x,
          pos.y >> sub_y, parity, far_weight));
}
