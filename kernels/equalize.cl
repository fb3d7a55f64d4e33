/* CLAHE: contrast-limited adaptive histogram equalization, with OpenCV's rules for tiles, clipping
 * and interpolation. */

/* gstclequalize.c has the same. */
#define GST_CL_LEVELS 256
/* For finding the range: the bins, the samples along each axis, and how many of those may lie
 * beyond each end, as dead pixels do. */
#define GST_CL_RANGE_BINS 3968
#define GST_CL_RANGE_BANDS 62
#define GST_CL_RANGE_SAMPLES 128
#define GST_CL_RANGE_OUTLIERS 32

/* The luma below which so many samples lie. `bands` has the sum of each 64 bins. */
GST_CL_INLINE float
gst_cl_find_rank (local const uint *counts, local const uint *bands, uint rank)
{
  int band = 0;

  for (; rank >= bands[band]; band++)
    rank -= bands[band];

  int bin = 64 * band;
  for (; rank >= counts[bin]; bin++)
    rank -= counts[bin];
  return (bin + (rank + 0.5f) / counts[bin]) / GST_CL_RANGE_BINS;
}

/* The result is the darkest luma of the picture, and the span from that to its brightest. */
GST_CL_INLINE void
gst_cl_equalize_range (GST_CL_INPUT, GST_CL_GROUP, int2 size, const int is_rgb, float4 luma,
    float least_span, global const float *past, float kept)
{
  const int n_samples = GST_CL_RANGE_SAMPLES * GST_CL_RANGE_SAMPLES;
  local uint *counts = (local uint *) shared, *bands = counts + GST_CL_RANGE_BINS;

  GST_CL_FOR_EACH (i, GST_CL_RANGE_BINS + GST_CL_RANGE_BANDS)
    counts[i] = 0;
  GST_CL_BARRIER;
  GST_CL_FOR_EACH (i, n_samples) {
    /* On a slant, so that a dead row or column is met no more often than is its share. */
    int u = i % GST_CL_RANGE_SAMPLES, v = i / GST_CL_RANGE_SAMPLES;
    float4 c = GST_CL_FETCH_INSIDE ((u * GST_CL_RANGE_SAMPLES + v) * size.x / n_samples,
        (v * GST_CL_RANGE_SAMPLES + u) * size.y / n_samples);
    int bin =
        gst_cl_clamp (gst_cl_luma (c, is_rgb, luma) * GST_CL_RANGE_BINS, 0, GST_CL_RANGE_BINS - 1);

    GST_CL_COUNT (counts[bin]);
    GST_CL_COUNT (bands[bin / 64]);
  }
  GST_CL_BARRIER;
  GST_CL_FOR_EACH (once, 1) {
    float low = gst_cl_find_rank (counts, bands, GST_CL_RANGE_OUTLIERS);
    float high = gst_cl_find_rank (counts, bands, n_samples - 1 - GST_CL_RANGE_OUTLIERS);
    float span = fmax (high - low, least_span);

    low = gst_cl_clamp ((low + high - span) / 2, 0.f, 1.f - span);
    result[0] = kept > 0.f ? mix (low, past[0], kept) : low;
    result[1] = kept > 0.f ? mix (span, past[1], kept) : span;
  }
}

/* From 0 to 255. `range` is only read if `stretches` is set. */
GST_CL_INLINE float
gst_cl_level_of (float luma, int stretches, global const float *range)
{
  float share = stretches ? (luma - range[0]) * (1.f / range[1]) : luma;

  return gst_cl_clamp (share, 0.f, 1.f) * (GST_CL_LEVELS - 1);
}

/* Tiles may reach beyond the frame, which is mirrored there. */
GST_CL_INLINE int
gst_cl_reflect (int i, int count)
{
  return max (min (i, 2 * count - 2 - i), 0);
}

/* A row of the result is the histogram of a strip, and each tile is so many strips. */
GST_CL_INLINE void
gst_cl_equalize_count (GST_CL_INPUT, GST_CL_GROUP, int2 pos, int2 size, const int is_rgb,
    float4 luma, const int stretches, global const float *range, int2 tiles, int2 tile, int strips)
{
#define GST_CL_LEVEL_AT(x, y) \
  (int) (gst_cl_level_of ( \
             gst_cl_luma (GST_CL_FETCH_INSIDE (x, y), is_rgb, luma), stretches, range) + \
      0.5f)
  local uint *counts = (local uint *) shared, *levels = counts + GST_CL_LEVELS;
  int number = pos.y / strips, strip = pos.y % strips;
  int left = number % tiles.x * tile.x, top = number / tiles.x * tile.y;
  int first = top + strip * tile.y / strips, end = top + (strip + 1) * tile.y / strips;
  /* A CPU cannot count many at once, but it can find their levels so, in a loop before. */
  int n_ahead = GST_CL_FOR_CPU ? clamp (size.x - left, 0, min (tile.x, 4096 - GST_CL_LEVELS)) : 0;

  GST_CL_FOR_EACH (i, GST_CL_LEVELS)
    counts[i] = 0;
  GST_CL_BARRIER;
  for (int y = first; y < end; y++) {
    int row = gst_cl_reflect (y, size.y);

    for (int i = 0; i < n_ahead; i++)
      levels[i] = GST_CL_LEVEL_AT (left + i, row);
#if GST_CL_FOR_CPU
#pragma unroll 8
#endif
    for (int i = 0; i < n_ahead; i++)
      GST_CL_COUNT (counts[levels[i]]);
    GST_CL_FOR_EACH (i, tile.x - n_ahead)
      GST_CL_COUNT (counts[GST_CL_LEVEL_AT (gst_cl_reflect (left + n_ahead + i, size.x), row)]);
  }
#undef GST_CL_LEVEL_AT
  GST_CL_BARRIER;
  GST_CL_FOR_EACH (i, GST_CL_LEVELS)
    ((global uint *) result)[i] = counts[i];
}

/* A row of the result is a tile's curve: the new luma for each level. What a level has beyond
 * `limit` is shared out among all. */
GST_CL_INLINE void
gst_cl_equalize_curve (GST_CL_INPUT, GST_CL_GROUP, int2 pos, global const float *histograms,
    int strips, uint limit, uint area, global const float *past, float kept)
{
  global const uint *own = (global const uint *) histograms + pos.y * strips * GST_CL_LEVELS;
  local uint *sums = (local uint *) shared;

  GST_CL_FOR_EACH (i, GST_CL_LEVELS) {
    uint count = 0;

    for (int strip = 0; strip < strips; strip++)
      count += own[strip * GST_CL_LEVELS + i];
    sums[i] = min (count, limit);
  }
  GST_CL_BARRIER;
  GST_CL_FOR_EACH (once, 1) {
    for (int i = 1; i < GST_CL_LEVELS; i++)
      sums[i] += sums[i - 1];
  }
  GST_CL_BARRIER;
  GST_CL_FOR_EACH (i, GST_CL_LEVELS) {
    uint excess = area - sums[GST_CL_LEVELS - 1], rest = excess % GST_CL_LEVELS;
    uint shared_out =
        excess / GST_CL_LEVELS * (i + 1) + min (i / (GST_CL_LEVELS / max (rest, 1u)) + 1, rest);
    float now = (float) (sums[i] + shared_out) / area;

    result[i] = kept > 0.f ? mix (now, past[pos.y * GST_CL_LEVELS + i], kept) : now;
  }
}

/* Between the entry `at` and the next. */
GST_CL_INLINE float
gst_cl_read_curve (global const float *at, float share)
{
#if GST_CL_FOR_CPU
  gst_cl_pair bits = gst_cl_load_pair ((global const uchar *) at, 4);
  float first = as_float (bits.left), second = as_float (bits.right);
#else
  float first = at[0], second = at[1];
#endif

  return first + (second - first) * share;
}

/* Between the curves of two tiles in a row, from the entry `i` of the first. */
GST_CL_INLINE float
gst_cl_read_curves (global const float *row, uint i, gst_cl_span level, gst_cl_span x)
{
  global const float *left = row + i, *right = row + (x.second - x.first) * GST_CL_LEVELS + i;
  float own = gst_cl_read_curve (left, level.share);

  return own + (gst_cl_read_curve (right, level.share) - own) * x.share;
}

/* Only luma changes. In RGB, that adds the same to all three components. */
GST_CL_INLINE float4
gst_cl_equalize (float4 c, int2 pos, const int is_rgb, float4 luma, const int stretches,
    global const float *range, global const float *curves, int2 tiles, float2 tiles_a_pixel)
{
  float before = gst_cl_luma (c, is_rgb, luma);
  gst_cl_span level = gst_cl_span_at (gst_cl_level_of (before, stretches, range), GST_CL_LEVELS);
  gst_cl_span x = gst_cl_span_at (pos.x * tiles_a_pixel.x - 0.5f, tiles.x);
  gst_cl_span y = gst_cl_span_at (pos.y * tiles_a_pixel.y - 0.5f, tiles.y);
  /* All eight loads share this, so that a CPU takes only one number out of a vector for them. */
  uint i = x.first * GST_CL_LEVELS + level.first;
  float above = gst_cl_read_curves (curves + y.first * tiles.x * GST_CL_LEVELS, i, level, x);
  float below = gst_cl_read_curves (curves + y.second * tiles.x * GST_CL_LEVELS, i, level, x);
  float after = above + (below - above) * y.share;

  if (!is_rgb)
    return (float4) ((after - luma.w) * (1.f / luma.x), c.y, c.z, c.w);

  float lift = (after - before) * (1.f / (luma.x + luma.y + luma.z));
  return (float4) (c.x + lift, c.y + lift, c.z + lift, c.w);
}
