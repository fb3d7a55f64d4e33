/* The start of every generated program: the types and the arithmetic of operations, loads and
 * stores.
 *
 * Built-in code computes on one component at a time. A single whole-vector expression would keep a
 * CPU's compiler from running the loop over several pixels at once. */

/* Hints on loops are only hints, and PoCL prints its count of warnings on the user's terminal. */
#pragma clang diagnostic ignored "-Wpass-failed"

#define GST_CL_INLINE static inline __attribute__ ((always_inline))
/* A generic kernel should be quick to build. */
#if GST_CL_GENERIC
#define GST_CL_UNROLL _Pragma ("nounroll")
#else
#define GST_CL_UNROLL _Pragma ("unroll")
#endif

/* How one axis of a frame's chroma is read or written. */
#define GST_CL_CHROMA_FULL 0 /* not subsampled */
#define GST_CL_CHROMA_REPEATED 1 /* repeated and averaged, which loses nothing */
#define GST_CL_CHROMA_CENTRED 2 /* interpolated, and sited between two pixels */
#define GST_CL_CHROMA_COSITED 3 /* interpolated, and sited on the even pixel */
#define GST_CL_CHROMA_FIELDS 4 /* repeated and averaged within each field */

/* These match the structures in gstclnumbers.c and gstcltiles.h, which explain the fields. */
typedef struct {
  int width, height;
  int chroma_width, chroma_height;
  uint offset[4], stride[4];
#if GST_CL_GENERIC
  int step[4];
  int chroma_x, chroma_y, is_packed, has_alpha, type, shift;
  uint top;
  float scale;
  int converts;
  float matrix[12];
#endif
} gst_cl_frame;

typedef struct {
  float ratio;
  int left, right, up, down;
  int width, height, first_row, n_rows;
} gst_cl_tile_numbers;

typedef struct {
  gst_cl_frame src, dst;
  int gathered_width, gathered_height;
  int reach, first_row, n_rows, item_rows;
#if GST_CL_N_TILES
  int patch_width, patch_height;
  gst_cl_tile_numbers tiles[GST_CL_N_TILES];
#endif
  GST_CL_OTHER_FRAMES
  uint word[GST_CL_N_WORDS];
} gst_cl_numbers;

/* With both factors unsigned, a GPU multiplies them in one instruction. */
#define GST_CL_ROW(frame, plane, y) \
  (gst_cl_##frame + gst_cl_n->frame.offset[plane] + \
      (size_t) (uint) (y) *gst_cl_n->frame.stride[plane])

/* As wide as an address on a CPU, so that its compiler need not allow for a sum that wraps. */
#if GST_CL_FOR_CPU
typedef ptrdiff_t gst_cl_column;
#else
typedef int gst_cl_column;
#endif

/* What a gather reads, if it `is_there`, in place of the source. On a GPU its rows start at `top`.
 * On a CPU they are a ring, which has the frame's row `newest` at `place`. */
typedef struct {
  bool is_there;
  local float *pixels;
  int left, top;
  int newest, place, n_rows;
} gst_cl_tile;

/* The pixels around the one at `x`, `y`, for a user's code on a CPU: see loop-ring-cpu.cl. `starts`
 * has the place of column 0 for each row, from GST_CL_RING_REACH above to as many below. */
#if GST_CL_HAS_RING
typedef struct {
  const float4 *pixels;
  const int *starts;
  int x, y;
} gst_cl_ring;
#endif

#define GST_CL_ITEM gst_cl_item

/* A CPU foresees only loads that follow each other, and waits for the others. So a loop has some of
 * the pixels that come next fetched into the cache: it hides gst_cl_ahead with a constant that is
 * true, computes them, and drops the result. The compiler keeps only what finds the addresses. */
#if GST_CL_FOR_CPU
enum {
  gst_cl_ahead = false
};
#endif
#if GST_CL_FOR_CPU && defined __x86_64__
#define GST_CL_PREFETCH(p) \
  (gst_cl_ahead ? __builtin_prefetch ((const void *) (size_t) (p)) : (void) 0)
#else
#define GST_CL_PREFETCH(p) (void) 0
#endif

/* Declares what GST_CL_ARGS and GST_CL_OUT need beside a kernel's parameters. */
#define GST_CL_BEGIN \
  const gst_cl_numbers *gst_cl_n = &gst_cl_values; \
  const bool gst_cl_inside = false; \
  const int gst_cl_item = get_global_id (2); \
  GST_CL_GO_TO_ITEM

constant sampler_t gst_cl_sampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

/* One instruction each, and `b` if `a` is NaN. */
#if GST_CL_FOR_CPU
#define GST_CL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GST_CL_MAX(a, b) ((a) > (b) ? (a) : (b))
#else
#define GST_CL_MIN fmin
#define GST_CL_MAX fmax
#endif

/* Unlike clamp(), this gives `low` for NaN everywhere. */
GST_CL_INLINE float
gst_cl_clamp (float x, float low, float high)
{
  x = GST_CL_MAX (x, low);
  return GST_CL_MIN (x, high);
}

/* A code times `scale`. NVIDIA's GPUs convert integers slowly, so there the code is put in the low
 * bits of 2 to the 23, and that is taken off again. The result is the same. */
GST_CL_INLINE float
gst_cl_unquantize (uint code, float scale)
{
#if GST_CL_USES_FMA
  return fma (as_float (code | 0x4b000000), scale, -0x1p23f * scale);
#else
  return (int) code * scale;
#endif
}

/* The same for byte `n` of a word. NVIDIA's compiler does not find the one instruction that takes
 * it out and puts the high bits on. */
GST_CL_INLINE float
gst_cl_unquantize_byte (uint word, const int n)
{
#if GST_CL_USES_FMA && defined __NV_CL_C_VERSION
  __asm__("prmt.b32 %0, %0, 0x4b000000, %1;" : "+r"(word) : "r"(0x7440 + n));
  return fma (as_float (word), 1.f / 255, -0x1p23f * (1.f / 255));
#else
  return gst_cl_unquantize (word >> 8 * n & 255, 1.f / 255);
#endif
}

/* For a number far from 0 and from infinity. NVIDIA's quick one is right but for the last bit. */
GST_CL_INLINE float
gst_cl_reciprocal (float x)
{
#ifdef __NV_CL_C_VERSION
  __asm__("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1.f / x;
#endif
}

/* A sample of an irregular format, which lies in two bytes at most. */
GST_CL_INLINE float
gst_cl_read_bits (global const uchar *unit, uint first_bit, uint n_bits, bool is_big_endian)
{
  uint skip = first_bit % 8, top = (1 << n_bits) - 1;
  uint a = unit[first_bit / 8], b = skip + n_bits > 8 ? unit[first_bit / 8 + 1] : 0;
  uint code = is_big_endian ? (a << 8 | b) >> (16 - skip - n_bits) : (a | b << 8) >> skip;

  return gst_cl_unquantize (code & top, 1.f / top);
}

/* Two neighbouring units of a plane. Bits past the end of either mean nothing. */
typedef struct {
  uint left, right;
} gst_cl_pair;

typedef ushort __attribute__ ((aligned (1))) gst_cl_any_ushort;
typedef uint __attribute__ ((aligned (1))) gst_cl_any_uint;

/* The two bytes at `p`, which are the pixel `x` of a format such as YUY2. Going backwards, LLVM
 * loads them one by one, unless they come from the same word as their chroma. */
#if GST_CL_MOVES_PAIRS
#define GST_CL_HALF_UNIT(p, x) (*(global const gst_cl_any_uint *) (p - (x & 1)) >> 16 * (x & 1))
#else
#define GST_CL_HALF_UNIT(p, x) *p
#endif

/* A unit has 1, 2 or 4 bytes. With AVX-512, LLVM loads by the instruction that gathers, whose time
 * goes by the number of addresses. Without, it would take a ulong apart slowly. */
GST_CL_INLINE gst_cl_pair
gst_cl_load_pair (global const uchar *p, int unit_bytes)
{
#ifdef __AVX512F__
  typedef ulong __attribute__ ((aligned (1))) any_ulong;

  if (unit_bytes == 4)
    return (gst_cl_pair){ *(global const any_ulong *) p, *(global const any_ulong *) p >> 32 };
#endif
  global const gst_cl_any_uint *words = (global const gst_cl_any_uint *) p;
  uint bits = unit_bytes == 1 ? *(global const gst_cl_any_ushort *) p : words[0];

  return (gst_cl_pair){ bits, unit_bytes == 4 ? words[1] : bits >> 8 * unit_bytes };
}

#define GST_CL_LOAD_PAIR(p, unit_bytes) (GST_CL_PREFETCH (p), gst_cl_load_pair (p, unit_bytes))

/* The unit at `x` + `dx`, of 1 or 2 bytes. A loop that takes two pixels at a time is faster if it
 * loads them `in_pairs` too. */
GST_CL_INLINE uint
gst_cl_load_unit (global const uchar *row, int x, int dx, int unit_bytes, bool in_pairs)
{
  if (!in_pairs)
    return unit_bytes == 1 ? row[x + dx] : ((global const ushort *) row)[x + dx];

  gst_cl_column own = (gst_cl_column) (x >> 1) + (((x & 1) + dx) >> 1);
  gst_cl_pair pair = gst_cl_load_pair (row + own * 2 * unit_bytes, unit_bytes);
  return (x + dx) & 1 ? pair.right : pair.left;
}

/* Interpolates the sample that starts at `bit` of each unit, and whose highest code is `top`. */
GST_CL_INLINE float
gst_cl_blend_pairs (
    gst_cl_pair above, gst_cl_pair below, int bit, int top, float across, float down)
{
  float a = (int) (above.left >> bit & top), b = (int) (above.right >> bit & top);
  float c = (int) (below.left >> bit & top), d = (int) (below.right >> bit & top);

  a += (b - a) * across;
  c += (d - c) * across;
  return (a + (c - a) * down) * (1.f / top);
}

GST_CL_INLINE int
gst_cl_clamp_index (int i, int count)
{
  i = i < count - 1 ? i : count - 1;
  return i > 0 ? i : 0;
}

/* gst_cl_inside is a constant, and true where a gather's reach cannot leave the row. Columns then
 * follow each other, and a CPU loads many at once. This gives a load's `x` and `dx`. */
#define GST_CL_COLUMN(x, dx, count) \
  (gst_cl_inside ? (x) : gst_cl_clamp_index ((x) + (dx), count)), (gst_cl_inside ? (dx) : 0)

GST_CL_INLINE float4
gst_cl_saturate (float4 c)
{
  return (float4) (gst_cl_clamp (c.x, 0.f, 1.f), gst_cl_clamp (c.y, 0.f, 1.f),
      gst_cl_clamp (c.z, 0.f, 1.f), gst_cl_clamp (c.w, 0.f, 1.f));
}

/* convert_uint_sat_rte() and rint() cost several times a whole pass on a CPU. */
GST_CL_INLINE uint
gst_cl_quantize (float x, float top)
{
  return (int) (gst_cl_clamp (x, 0.f, 1.f) * top + 0.5f);
}

/* An image of halves may round towards zero, as NVIDIA's do. */
GST_CL_INLINE float
gst_cl_round_to_half (float x)
{
  ushort bits;

  vstore_half (x, 0, (half *) &bits);
  return vload_half (0, (half *) &bits);
}

/* x to the power y for x in 0..1, to about six digits. pow() costs hundreds of passes on a CPU. */
GST_CL_INLINE float
gst_cl_power (float x, float y)
{
  int bits = as_int (gst_cl_clamp (x, FLT_MIN, 1.f));
  int twos = (bits - as_int (M_SQRT1_2_F)) >> 23;
  float mantissa = as_float (bits - twos * (1 << 23));
  float t = (mantissa - 1.f) / (mantissa + 1.f), tt = t * t;
  float log2_x =
      twos + 2.f * M_LOG2E_F * t * (1.f + tt * (1.f / 3 + tt * (1.f / 5 + tt * (1.f / 7))));
  float exponent = gst_cl_clamp (log2_x * y, -126.f, 0.f);
  int whole = (int) (exponent - 0.5f);
  float r = (exponent - whole) * M_LN2_F;
  float e_r = 1.f +
      r * (1.f + r * (0.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));

  return x > 0.f ? e_r * as_float ((whole + 127) << 23) : 0.f;
}

GST_CL_INLINE float4
gst_cl_pick (bool first, float4 a, float4 b)
{
  return (float4) (first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z, first ? a.w : b.w);
}

GST_CL_INLINE float4
gst_cl_lerp (float4 a, float4 b, float t)
{
  return (float4) (a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t,
      a.w + (b.w - a.w) * t);
}

GST_CL_INLINE float4
gst_cl_add_scaled (float4 sum, float4 c, float weight)
{
  return (float4) (sum.x + c.x * weight, sum.y + c.y * weight, sum.z + c.z * weight,
      sum.w + c.w * weight);
}

/* One row of a GstCLMatrix, applied to a colour. */
GST_CL_INLINE float
gst_cl_affine (float4 c, float4 row)
{
  return c.x * row.x + c.y * row.y + c.z * row.z + row.w;
}

/* Of a colour as stored, from 0 to 1. Where that is YUV, chroma is not even loaded. */
GST_CL_INLINE float
gst_cl_luma (float4 c, int is_rgb, float4 luma)
{
  return is_rgb ? gst_cl_affine (c, luma) : c.x * luma.x + luma.w;
}

/* Colours are weighted by alpha, so that a transparent pixel lends none to its neighbours. With
 * this added to alpha, pixels that are all transparent still keep their colour. */
#define GST_CL_LEAST_ALPHA 1e-7f

GST_CL_INLINE float4
gst_cl_cover (float4 c)
{
  float alpha = c.w + GST_CL_LEAST_ALPHA;

  return (float4) (c.x * alpha, c.y * alpha, c.z * alpha, alpha);
}

GST_CL_INLINE float4
gst_cl_add_covered (float4 sum, float4 c, float weight)
{
#if GST_CL_BY_PIXEL
  return sum + (float4) (c.xyz, 1.f) * (weight * (c.wwww + GST_CL_LEAST_ALPHA));
#else
  return gst_cl_add_scaled (
      sum, (float4) (c.x, c.y, c.z, 1.f), weight * (c.w + GST_CL_LEAST_ALPHA));
#endif
}

GST_CL_INLINE float4
gst_cl_uncover (float4 sum)
{
  float scale = sum.w != 0.f ? gst_cl_reciprocal (sum.w) : 0.f;

  return (float4) (sum.x * scale, sum.y * scale, sum.z * scale, sum.w - GST_CL_LEAST_ALPHA);
}

/* The two samples on either side of a position, and the share of the second. */
typedef struct {
  int first, second;
  float share;
} gst_cl_span;

/* Here sample i lies at position i. Where there are two samples, `second` is `first` + 1. */
GST_CL_INLINE gst_cl_span
gst_cl_span_at (float position, int count)
{
  gst_cl_span span;
  int last = count > 1 ? count - 2 : 0;

  position = gst_cl_clamp (position, 0.f, count - 1);
  span.first = (int) position < last ? (int) position : last;
  span.second = span.first + (count > 1);
  span.share = position - span.first;
  return span;
}

/* Interpolates `load (GST_CL_ARGS, x, y)` between two spans. */
#define GST_CL_BILINEAR(load, x, y) \
  gst_cl_lerp (gst_cl_lerp (load (GST_CL_ARGS, x.first, y.first), \
                   load (GST_CL_ARGS, x.second, y.first), x.share), \
      gst_cl_lerp ( \
          load (GST_CL_ARGS, x.first, y.second), load (GST_CL_ARGS, x.second, y.second), x.share), \
      y.share)
