/* A pass on a CPU. A work-item is one row, or the rows of one chroma row, and takes it a chunk at a
 * time in short loops that the compiler can vectorise.
 *
 * Loops step by a unit of GST_CL_UNIT pixels. That is 2 wherever chroma is subsampled, so that
 * every address is linear in the loop's counter.
 *
 * Users' code is written on whole vectors, which would stop any loop that it is in from being
 * vectorised. So each piece of it, from GST_CL_USER_LOOPS, gets a loop to itself, between
 * gst_cl_head() and gst_cl_tail(). */

/* With tiles, a row of a patch is one chunk. gstcltiles.c has the same number. */
#define GST_CL_CHUNK (GST_CL_N_TILES ? 256 / GST_CL_UNIT : 128)
#define GST_CL_TAPS_Y GST_CL_TAPS (GST_CL_DST_CHROMA_Y)
/* Where the work is light and no chroma is averaged, going through a chunk would cost as much
 * again. LLVM stores no pairs of smaller pixels from such a loop. */
#if GST_CL_DST_CHROMA_X == GST_CL_CHROMA_FULL && !defined GST_CL_USER_LOOPS && GST_CL_ONE_PIXEL && \
    (GST_CL_UNIT == 1 || GST_CL_DST_UNIT_BYTES >= 4)
#define GST_CL_STORES_AT_ONCE 1
#else
#define GST_CL_STORES_AT_ONCE 0
#endif
/* Left to itself, LLVM uses only half of an AVX-512 register. */
#if defined __AVX512F__ && GST_CL_SAMPLES_WORDS
#define GST_CL_VECTORIZE _Pragma ("clang loop vectorize_width(16) interleave_count(2)")
#elif defined __AVX512F__
#define GST_CL_VECTORIZE _Pragma ("clang loop vectorize_width(16) interleave_count(1)")
#elif GST_CL_MANY_PIXELS || GST_CL_STORES_AT_ONCE && GST_CL_UNIT == 2
/* Two vectors of these at once do not fit in the registers. */
#define GST_CL_VECTORIZE _Pragma ("clang loop interleave_count(1)")
#elif GST_CL_SAMPLES
/* Left to itself, LLVM does not vectorise a sample that only some pixels need. */
#define GST_CL_VECTORIZE _Pragma ("clang loop vectorize_width(8) interleave_count(2)")
#else
#define GST_CL_VECTORIZE _Pragma ("clang loop interleave_count(2)")
#endif

/* A pixel that is made from one other is one long chain of instructions, so several vectors must be
 * under way. With a ring, that is so in the loops after the gather. */
#define GST_CL_IS_CHAIN (GST_CL_ONE_PIXEL && GST_CL_CAN_REPEAT || GST_CL_HAS_RING)
#if defined __AVX512F__ && GST_CL_IS_CHAIN && GST_CL_UNIT == 1
#define GST_CL_VECTORIZE_CHAIN _Pragma ("clang loop vectorize_width(16) interleave_count(4)")
#define GST_CL_OVERLAP 64
#elif defined __AVX512F__ && GST_CL_IS_CHAIN && GST_CL_HAS_POINTS
#define GST_CL_VECTORIZE_CHAIN _Pragma ("clang loop vectorize_width(16) interleave_count(2)")
#define GST_CL_OVERLAP 32
#else
#define GST_CL_VECTORIZE_CHAIN GST_CL_VECTORIZE
#endif

/* Interpolated chroma reaches into the next unit. With a clamp it is loaded sample by sample. */
#if GST_CL_ONLY_OWN_COLUMN && \
    (GST_CL_SRC_CHROMA_X == GST_CL_CHROMA_CENTRED || GST_CL_SRC_CHROMA_X == GST_CL_CHROMA_COSITED)
#define GST_CL_REACH 2
#endif
/* GST_CL_OVERLAP is how many units a loop takes at once, if it leaves none over for a slow one. */
#if (defined GST_CL_REACH || GST_CL_IS_CHAIN) && !defined GST_CL_OVERLAP
#define GST_CL_OVERLAP 16
#endif

/* One pixel of each of a chunk's units, by component. Unit -1 is the last of the chunk before, and
 * unit 0 starts a cache line. */
#define GST_CL_LINE_START 16
typedef float gst_cl_line[4][GST_CL_LINE_START + GST_CL_CHUNK];
typedef gst_cl_line gst_cl_row[GST_CL_UNIT];

/* The units of a chunk. When the width is odd the row's last unit has one pixel, and is not whole.
 */
typedef struct {
  int first, count, whole;
} gst_cl_units;

/* From the unit `first` up to the pixel `end`, or as many as a chunk takes. */
GST_CL_INLINE gst_cl_units
gst_cl_units_between (int first, int end)
{
  return (gst_cl_units){ first, min (GST_CL_CHUNK, (end + GST_CL_UNIT - 1) / GST_CL_UNIT - first),
    min (GST_CL_CHUNK, end / GST_CL_UNIT - first) };
}

/* With an int for `i`, LLVM gathers the taps of cosited chroma one by one. */
GST_CL_INLINE void
gst_cl_put (gst_cl_line line, gst_cl_column i, float4 c)
{
  line[0][GST_CL_LINE_START + i] = c.x;
  line[1][GST_CL_LINE_START + i] = c.y;
  line[2][GST_CL_LINE_START + i] = c.z;
  line[3][GST_CL_LINE_START + i] = c.w;
}

GST_CL_INLINE float4
gst_cl_get (gst_cl_line line, gst_cl_column i)
{
  return (float4) (line[0][GST_CL_LINE_START + i], line[1][GST_CL_LINE_START + i],
      line[2][GST_CL_LINE_START + i], line[3][GST_CL_LINE_START + i]);
}

#if GST_CL_STORES_AT_ONCE
#define GST_CL_KEEP(dx, i, c) \
  gst_cl_dst_full (GST_CL_OUT, GST_CL_UNIT *(units.first + (i)) + (dx), y, c)
#else
#define GST_CL_KEEP(dx, i, c) gst_cl_put (row[dx], i, c)
#endif

#define GST_CL_COMPUTE_PIXEL(dx, color) \
  { \
    int x = GST_CL_UNIT * (units.first + i) + dx; \
    float4 c = color; \
    GST_CL_KEEP (dx, i, c); \
  }
#if GST_CL_UNIT == 2
#define GST_CL_COMPUTE_UNIT(color) GST_CL_COMPUTE_PIXEL (0, color) GST_CL_COMPUTE_PIXEL (1, color)
#else
#define GST_CL_COMPUTE_UNIT(color) GST_CL_COMPUTE_PIXEL (0, color)
#endif
#define GST_CL_COMPUTE_UNITS(begin, end, color) \
  GST_CL_VECTORIZE_CHAIN \
  for (int i = begin; i < end; i++) { \
    GST_CL_COMPUTE_UNIT (color) \
  }

/* For bilinear samples. Pixels of fewer bytes fill too few lines of the cache for it to pay. */
GST_CL_INLINE void
gst_cl_prefetch_below (GST_CL_INPUT, gst_cl_units units, int y)
{
#if GST_CL_CAN_REPEAT && GST_CL_SAMPLES_WORDS
  int below = min (y + 1, gst_cl_n->dst.height - 1);

#pragma nounroll
  for (int i = 0; i < GST_CL_UNIT * units.whole; i += 8) {
    const bool gst_cl_ahead = true;

    gst_cl_head (GST_CL_ARGS, GST_CL_UNIT * units.first + i, 0, below);
  }
#endif
}

GST_CL_INLINE void
gst_cl_compute_head (GST_CL_BOTH, gst_cl_row row, gst_cl_units units, int y)
{
#if GST_CL_N_TILES && GST_CL_UNIT == 2
  /* Taken in pairs, every tap of a tile would have to be sorted into even and odd. */
  float flat[4][2 * GST_CL_CHUNK];

  GST_CL_VECTORIZE
  for (int i = 0; i < units.count + units.whole; i++) {
    float4 c = gst_cl_head (GST_CL_ARGS, 2 * units.first + i, 0, y);

    flat[0][i] = c.x, flat[1][i] = c.y, flat[2][i] = c.z, flat[3][i] = c.w;
  }
#define GST_CL_FLAT(k, x) flat[k][(gst_cl_column) (x) -2 * units.first]
#define GST_CL_HEAD(x) \
  (float4) (GST_CL_FLAT (0, x), GST_CL_FLAT (1, x), GST_CL_FLAT (2, x), GST_CL_FLAT (3, x))
#else
#define GST_CL_HEAD(x) gst_cl_head (GST_CL_ARGS, x, 0, y)
#endif

  /* The units from `begin` to `end` are computed many at a time, and the rest pixel by pixel. */
  int begin = 0, end = units.whole;

#ifdef GST_CL_REACH
  /* After a crop, the target's edge may be the source's, though it is at a lower column. */
  int width = GST_CL_ONE_PIXEL ? gst_cl_n->dst.width : gst_cl_n->gathered_width;

  begin = clamp ((GST_CL_REACH + GST_CL_UNIT - 1) / GST_CL_UNIT - units.first, 0, end);
  end = clamp ((width - GST_CL_REACH) / GST_CL_UNIT - units.first, begin, end);
#endif
#ifdef GST_CL_MASKS_ROWS
  if ((uint) (y - gst_cl_n->first_row) >= gst_cl_n->n_rows) {
    GST_CL_COMPUTE_UNITS (begin, end, gst_cl_masked (GST_CL_ARGS, 0.f, x, y));
  } else
#endif
  {
    gst_cl_prefetch_below (GST_CL_ARGS, units, y);
#if defined GST_CL_REACH || defined GST_CL_HAS_SEAMS
    const bool gst_cl_inside = true;
#endif
#ifdef GST_CL_OVERLAP
    /* The units that fill no vector go in a second turn, which overlaps the first. */
    int spare = end - begin < GST_CL_OVERLAP ? 0 : (end - begin) % GST_CL_OVERLAP;

#pragma nounroll
    for (int turn = 0; turn <= (spare > 0); turn++) {
      int from = turn ? end - GST_CL_OVERLAP : begin, to = turn ? end : end - spare;

      GST_CL_COMPUTE_UNITS (from, to, GST_CL_HEAD (x));
    }
#else
    GST_CL_COMPUTE_UNITS (begin, end, GST_CL_HEAD (x));
#endif
  }
#ifdef GST_CL_HAS_SEAMS
  /* The pixels on a seam are computed again, in full. Counting them is vectorised. */
  int left = GST_CL_UNIT * units.first, n_on_seam = 0;

  for (int n = 0; n < GST_CL_UNIT * end; n++)
    n_on_seam += gst_cl_is_on_seam (GST_CL_ARGS, left + n, y);
  for (int n = 0; n_on_seam > 0 && n < GST_CL_UNIT * end; n++) {
    if (gst_cl_is_on_seam (GST_CL_ARGS, left + n, y)) {
      float4 c = gst_cl_head (GST_CL_ARGS, left + n, 0, y);

      GST_CL_KEEP (n % GST_CL_UNIT, n / GST_CL_UNIT, c);
      n_on_seam--;
    }
  }
#endif
#if GST_CL_UNIT == 2 || defined GST_CL_REACH
  int n_skipped = GST_CL_UNIT * (end - begin);

#pragma clang loop vectorize(disable) unroll(disable)
  for (int n = 0; n < units.count + (GST_CL_UNIT - 1) * units.whole - n_skipped; n++) {
    int pixel = n < GST_CL_UNIT * begin ? n : n + n_skipped;
    float4 c = GST_CL_HEAD (GST_CL_UNIT * units.first + pixel);

    GST_CL_KEEP (pixel % GST_CL_UNIT, pixel / GST_CL_UNIT, c);
  }
#endif
}

/* Whole pixels are packed straight into the target, where nothing is left to do to them. */
#ifdef GST_CL_DST_ORDER
#define GST_CL_STORES_PIXELS 1
#else
#define GST_CL_STORES_PIXELS 0
#endif

/* A loop that changes a chunk in place cannot overlap itself. It goes on into the chunk's spare
 * room instead, with the position of the last pixel. */
#if GST_CL_IS_CHAIN
#define GST_CL_PADDED_COUNT ((count + GST_CL_OVERLAP - 1) & -GST_CL_OVERLAP)
#define GST_CL_PADDED_X (x + GST_CL_UNIT * min (i, count - 1))
#else
#define GST_CL_PADDED_COUNT count
#define GST_CL_PADDED_X (x + GST_CL_UNIT * i)
#endif

#define GST_CL_USER_LOOP(function) \
  _Pragma ("unroll 4") for (int i = 0; i < count; i++) pixels[i] = \
      function (GST_CL_ARGS, pixels[i], x + GST_CL_UNIT * i, y);
#define GST_CL_JOIN \
  gst_cl_join_components ( \
      pixels, 1, &row[dx][0][GST_CL_LINE_START], GST_CL_LINE_START + GST_CL_CHUNK, count)
#define GST_CL_PART_AND(function) \
  gst_cl_part_components ( \
      &row[dx][0][GST_CL_LINE_START], GST_CL_LINE_START + GST_CL_CHUNK, pixels, count); \
  GST_CL_VECTORIZE_CHAIN \
  for (int i = 0; i < GST_CL_PADDED_COUNT; i++) \
  gst_cl_put (row[dx], i, function (GST_CL_ARGS, gst_cl_get (row[dx], i), GST_CL_PADDED_X, y))
#define GST_CL_LOOP_BETWEEN(function) \
  GST_CL_PART_AND (function); \
  GST_CL_JOIN;

GST_CL_INLINE void
gst_cl_compute_row (GST_CL_BOTH, gst_cl_row row, gst_cl_units units, int y)
{
#if !GST_CL_BY_PIXEL && !defined GST_CL_SRC_ORDER
  gst_cl_compute_head (GST_CL_BOTH_ARGS, row, units, y);
#endif
#ifdef GST_CL_USER_LOOPS
#pragma nounroll
  for (int dx = 0; dx < GST_CL_UNIT; dx++) {
    int count = dx ? units.whole : units.count, x = GST_CL_UNIT * units.first + dx;
    float4 pixels[GST_CL_CHUNK] __attribute__ ((aligned (64)));

#if GST_CL_BY_PIXEL || defined GST_CL_SRC_ORDER
    gst_cl_compute_pixels (GST_CL_ARGS, pixels, x, y, count);
#else
    GST_CL_JOIN;
#endif
    GST_CL_USER_LOOPS
#if GST_CL_STORES_PIXELS
    gst_cl_store_pixels (GST_CL_OUT, pixels, x, y, count);
#else
    GST_CL_PART_AND (gst_cl_tail);
#endif
  }
#endif
}

/* Computes a row of the chunk, with the taps that lie outside the frame as gst_cl_tap_inside() has
 * them. */
GST_CL_INLINE void
gst_cl_fill_row (GST_CL_BOTH, gst_cl_row row, gst_cl_units units, int y)
{
#if GST_CL_DST_CHROMA_X == GST_CL_CHROMA_COSITED
  if (units.first > 0)
    gst_cl_put (row[1], -1, gst_cl_get (row[1], (units.first - 1) % GST_CL_CHUNK));
#endif
  gst_cl_compute_row (GST_CL_BOTH_ARGS, row, units, y);
#if GST_CL_DST_CHROMA_X == GST_CL_CHROMA_COSITED
  if (units.first == 0)
    gst_cl_put (row[1], -1, gst_cl_get (row[units.whole > 0], 0));
  if (units.whole < units.count)
    gst_cl_put (row[1], units.whole, gst_cl_get (row[1], units.whole - 1));
#elif GST_CL_DST_CHROMA_X != GST_CL_CHROMA_FULL
  if (units.whole < units.count)
    gst_cl_put (row[1], units.whole, gst_cl_get (row[0], units.whole));
#endif
}

#if GST_CL_DST_CHROMA_X != GST_CL_CHROMA_FULL
GST_CL_INLINE float4
gst_cl_unit_chroma (private gst_cl_row *rows, gst_cl_column i)
{
  float4 chroma = -0.f;

  GST_CL_UNROLL
  for (int j = 0; j < GST_CL_TAPS_Y; j++) {
    GST_CL_UNROLL
    for (int tap = 0; tap < GST_CL_TAPS (GST_CL_DST_CHROMA_X); tap++)
      chroma = gst_cl_add_scaled (chroma, gst_cl_get (rows[j][tap > 0], i - (tap == 2)),
          gst_cl_tap_weight (tap, GST_CL_DST_CHROMA_X) *
              gst_cl_tap_weight (j, GST_CL_DST_CHROMA_Y));
  }
  return chroma;
}
#endif

/* Stores a row's full-size components. Where chroma lies between them, it goes in the same loop. */
GST_CL_INLINE void
gst_cl_store_row (GST_CL_OUTPUT, private gst_cl_row *row, gst_cl_units units, int y)
{
  if (GST_CL_STORES_PIXELS)
    return;
  GST_CL_VECTORIZE
  for (int i = 0; i < (GST_CL_DST_PACKED ? units.count : units.whole); i++) {
    gst_cl_dst_full (GST_CL_OUT, GST_CL_UNIT * (units.first + i), y, gst_cl_get ((*row)[0], i));
#if GST_CL_UNIT == 2
    gst_cl_dst_full (GST_CL_OUT, 2 * (units.first + i) + 1, y, gst_cl_get ((*row)[1], i));
#endif
#if GST_CL_DST_PACKED
    gst_cl_dst_chroma (GST_CL_OUT, units.first + i, y, gst_cl_unit_chroma (row, i));
#endif
  }
#if GST_CL_UNIT == 2 && !GST_CL_DST_PACKED
  if (units.whole < units.count)
    gst_cl_dst_full (
        GST_CL_OUT, 2 * (units.first + units.whole), y, gst_cl_get ((*row)[0], units.whole));
#endif
}

/* Stores the chroma that has planes of its own. */
GST_CL_INLINE void
gst_cl_store_chroma_row (GST_CL_OUTPUT, private gst_cl_row *rows, gst_cl_units units, int v)
{
#if GST_CL_DST_CHROMA_X != GST_CL_CHROMA_FULL && !GST_CL_DST_PACKED
  GST_CL_VECTORIZE
  for (int i = 0; i < units.count; i++)
    gst_cl_dst_chroma (GST_CL_OUT, units.first + i, v, gst_cl_unit_chroma (rows, i));
#endif
}

/* Fetches the pixels from `left` up to `right` of the target's first plane into the cache. */
GST_CL_INLINE void
gst_cl_prefetch_target (GST_CL_OUTPUT, int left, int right, int y)
{
#if GST_CL_DST_IS_BUFFER
  const int bytes = GST_CL_DST_UNIT_BYTES >> GST_CL_DST_PACKED;
  const bool gst_cl_ahead = true;

#pragma nounroll
  for (int at = left * bytes; at < right * bytes; at += 64)
    GST_CL_PREFETCH (GST_CL_ROW (dst, 0, y) + at);
#endif
}

#if !GST_CL_N_TILES && !GST_CL_HAS_RING && GST_CL_ITEM_ROWS == 1

/* Not inlined, this compiles a third sooner on PoCL, and runs a third slower. */
GST_CL_INLINE void
gst_cl_make_row (GST_CL_KERNEL_PARAMETERS, int v)
{
  GST_CL_BEGIN;
  int width = gst_cl_n->dst.width, height = gst_cl_n->dst.height;
  gst_cl_row rows[GST_CL_TAPS_Y] __attribute__ ((aligned (64)));

#if GST_CL_STORES_AT_ONCE
  gst_cl_compute_row (GST_CL_BOTH_ARGS, rows[0],
      (gst_cl_units){ 0, (width + GST_CL_UNIT - 1) / GST_CL_UNIT, width / GST_CL_UNIT }, v);
#else
  for (int first = 0; first * GST_CL_UNIT < width;) {
    int rest = (width + GST_CL_UNIT - 1) / GST_CL_UNIT - first;
    /* The last chunk must be long enough for its loops to overlap. */
    bool is_halved = rest > GST_CL_CHUNK && rest <= GST_CL_CHUNK * 3 / 2;
    gst_cl_units units =
        gst_cl_units_between (first, is_halved ? (first + GST_CL_CHUNK / 2) * GST_CL_UNIT : width);

    first += units.count;
#pragma nounroll
    for (int j = 0; j < GST_CL_TAPS_Y; j++) {
      int y = gst_cl_tap_position (v, j, GST_CL_DST_CHROMA_Y);

      gst_cl_fill_row (
          GST_CL_BOTH_ARGS, rows[j], units, gst_cl_tap_inside (y, height, GST_CL_DST_CHROMA_Y));
      if (j < 2 && y < height)
        gst_cl_store_row (GST_CL_OUT, &rows[j], units, y);
    }
    gst_cl_store_chroma_row (GST_CL_OUT, rows, units, v);
  }
#endif
}

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS)
{
  if (get_global_id (1) < gst_cl_values.dst.chroma_height)
    gst_cl_make_row (GST_CL_KERNEL_ARGS, get_global_id (1));
}

#endif
