/* An operation is an OpenCL C function on float4 colour that knows nothing of format or storage.
 * What it is given follows from the names of its parameters:
 *
 *   GST_CL_INPUT    lets it read pixels, with the macros of kernels/reading.cl
 *   GST_CL_GROUP    for GST_CL_OP_IN_GROUPS: gives it `result` and `shared`
 *   float4 c        the first input's pixel at `pos`
 *   int2 pos        the position in the output
 *   int2 size       the size of the first input
 *   uint index      the frame's number
 *   uint iteration  which time round this is for the frame
 *   float time      the frame's stream time in seconds
 *
 * The element supplies any other: a float, int or uint, a vector of them, or a table, which is a
 * `global const float *`. An `int` or `intN` that is declared const is compiled in, so each of its
 * values is a program of its own.
 *
 * An operation that makes a tensor finds which item it is at in GST_CL_ITEM. */
#pragma once

#include "device/gstclcache.h"
#include "gstcltype.h"

#define GST_CL_MAX_OP_INPUTS 9
/* Of one operation: the ints that are compiled in. */
#define GST_CL_MAX_CONSTANTS 6
/* How far away a neighbour may be, in pixels along each axis. */
#define GST_CL_NEARBY 8

typedef enum {
  /* Returns the output's colour, from `c`. */
  GST_CL_OP_POINT,
  /* Returns the position in the input, from `pos`. It must lie inside. */
  GST_CL_OP_MOVE,
  /* Returns the output's colour, from any pixels of the input. */
  GST_CL_OP_GATHER,
} GstCLOpKind;

typedef enum {
  /* It treats all components alike, so it gets them as stored and not as RGB. Moves always do. */
  GST_CL_OP_ANY_SPACE = 1 << 0,
  /* A gather of so many pixels that computing earlier operations for each would cost more than a
   * pass of their own, unless it reads a tile. */
  GST_CL_OP_WIDE = 1 << 1,
  /* It gets Y, U and V as 8-bit codes over 255: the input's own, or limited-range BT.601 from RGB.
   */
  GST_CL_OP_YUV = 1 << 2,
  /* It gets its first input as stored. Its other inputs and its result are as its output is stored.
   */
  GST_CL_OP_CONVERTS = GST_CL_OP_ANY_SPACE | 1 << 3,
  /* A point that uses `c` only in its step's `rows`. */
  GST_CL_OP_MASKS = 1 << 4,
  /* A gather that does much of the same work for pixels above each other. */
  GST_CL_OP_SHARES_ROWS = 1 << 5,
  /* A gather that reads no further than its step's `reach` to either side of pos.x, and does so
   * with GST_CL_FETCH_BESIDE. */
  GST_CL_OP_HAS_REACH = 1 << 6,
  /* A gather that reads with GST_CL_SAMPLE, which is cheapest straight from a stored frame. */
  GST_CL_OP_SAMPLES = 1 << 7,
  /* Its result lies among its inputs, so it does not magnify their rounding. Moves never do. */
  GST_CL_OP_AVERAGES = 1 << 8,
  /* Its second input is the element's own input, before any of the element's steps. */
  GST_CL_OP_READS_ORIGINAL = 1 << 9,
  /* Its second input is its own result for the frame before, and `index` is how many frames have
   * gone into that. At 0 that input means nothing. */
  GST_CL_OP_RECURSIVE = 1 << 10,
  /* A move that reads a column of its input for a row of its output. */
  GST_CL_OP_TRANSPOSES = 1 << 11,
  /* A gather that makes a table, such as a histogram, and returns nothing. A group of work-items
   * runs it together for each row, which is pos.y. kernels/group.cl has the macros for that. No
   * step can be fused after it, so its node must be stored. */
  GST_CL_OP_IN_GROUPS = 1 << 12,
  /* A gather with a reach that only chooses among its taps, for each component. It is written for
   * gst_cl_value, so that on 8-bit pixels it needs no floats. */
  GST_CL_OP_ONLY_COMPARES = 1 << 13,
  /* A gather that reads with GST_CL_ADD_TAP alone. */
  GST_CL_OP_COVERS = 1 << 14,
  /* In YUV, its chroma owes nothing to luma, and is the same for all pixels that share a sample. */
  GST_CL_OP_KEEPS_GRIDS = 1 << 15,
  /* A gather that does one thing in the even rows of a grid, and another in the odd ones. */
  GST_CL_OP_ALTERNATES = 1 << 16,
  /* One that does so in columns too, on a Bayer mosaic. Where GST_CL_TOP_CODE is defined, it can
   * read the source's integers with gst_cl_src_code(). */
  GST_CL_OP_ON_MOSAIC = GST_CL_OP_ALTERNATES | GST_CL_OP_HAS_REACH | 1 << 17,
  /* A gather that has more to do for a few pixels, and leaves that out where gst_cl_inside is true.
   * A function with the same parameters, and "_is_on_seam" after its name, says which they are. */
  GST_CL_OP_HAS_SEAMS = 1 << 18,
  /* A move along a row that counts in pairs of pixels where GST_CL_MOVES_PAIRS is true. Only then
   * does a CPU's compiler see that the addresses of subsampled chroma follow each other. */
  GST_CL_OP_MOVES_PAIRS = 1 << 19,
  /* A gather that reads no column but pos.x. */
  GST_CL_OP_KEEPS_COLUMNS = 1 << 20,
  /* A move that keeps neighbours side by side, as a crop or a flip does. */
  GST_CL_OP_RIGID = 1 << 21,
  /* A move that reads each row from its end. */
  GST_CL_OP_MIRRORS = 1 << 22,
} GstCLOpFlags;

typedef enum {
  GST_CL_PARAM_INPUT,
  GST_CL_PARAM_GROUP,
  GST_CL_PARAM_COLOR,
  GST_CL_PARAM_POSITION,
  GST_CL_PARAM_TABLE,
  /* From here on they take words of the pass's numbers. */
  GST_CL_PARAM_SIZE,
  GST_CL_PARAM_INDEX,
  GST_CL_PARAM_ITERATION,
  GST_CL_PARAM_TIME,
  GST_CL_PARAM_NUMBER,
} GstCLParamKind;

typedef struct {
  gchar *name;
  GstCLParamKind kind;
  GstCLType type;
  gboolean is_compiled_in;
  /* Its first word among the operation's, or its place among the tables. */
  guint place;
  /* If it is compiled in, its first place among the constants. */
  guint first_constant;
} GstCLParam;

/* A guess at what a user's code reads with at(): how many taps within GST_CL_NEARBY pixels, and how
 * many rows up or down they go. Only speed depends on it. */
typedef struct {
  gint n_taps, rows;
  /* Whether it takes more than one component of any. */
  gboolean takes_vectors;
} GstCLNeighbours;

/* What a user's operation has beside the function's name. */
typedef struct {
  gchar *prototype;
  gchar *definition;
  gchar *flags;
  /* The names that the helpers declare, and all names in the helpers and the definition. */
  GHashTable *declared, *used;
  gboolean has_previous, has_state, sets_alpha;
  /* Whether it reads other places than a pixel's neighbours, or earlier frames. */
  gboolean reads_elsewhere;
  GstCLNeighbours neighbours;
  /* How many inputs it reads by a number that is written out. The operation's last `n_unscaled`
   * inputs are the element's first, at their own size. */
  guint n_inputs, n_unscaled;
} GstCLUserCode;

/* What the scheduler must know of an operation, beside its parameters. */
typedef struct {
  GstCLOpKind kind;
  GstCLOpFlags flags;
  /* Its own work for a pixel, where adding a number to each component is 1. 0 stands for 4. */
  guint cost;
  /* How many pixels of its first input it reads for one of its own. 0 stands for 1. */
  guint taps;
  /* 0 stands for 1. Each input may have its own format and size. */
  guint n_inputs;
} GstCLOpTraits;

/* Immutable. Equal code is always the same GstCLOp, so its address identifies it. */
typedef struct {
  GstCLCached cached;
  GstCLOpTraits traits;
  gchar *function;
  /* Code that operations may share: a file of kernels/, or a user's helpers. */
  gchar *library;
  /* NULL for a built-in operation. */
  GstCLUserCode *user;
  GArray *params;
  guint n_words, n_tables, n_constants;
} GstCLOp;

/* An element keeps one of these, static, for each function of kernels/ that it uses. */
typedef struct {
  const gchar *file;
  const gchar *function;
  GstCLOpTraits traits;

  /*< private >*/
  GstCLOp *op;
} GstCLBuiltin;

const gchar *gst_cl_builtin_read_file (const gchar *file);
void gst_cl_builtin_paste (GString *text, const gchar *file);
const GstCLOp *gst_cl_builtin_get_op (GstCLBuiltin *builtin);

GstCLOp *gst_cl_op_new (
    GstCLOpTraits traits, const gchar *function, const gchar *library, GstCLUserCode *user);
const GstCLParam *gst_cl_op_find_param (const GstCLOp *op, const gchar *name);
gboolean gst_cl_op_can_share_program (const GstCLOp *a, const GstCLOp *b);

/* In these two, `op` may be NULL. */
static inline gboolean
gst_cl_op_is (const GstCLOp *op, GstCLOpKind kind)
{
  return op && op->traits.kind == kind;
}

static inline gboolean
gst_cl_op_has (const GstCLOp *op, GstCLOpFlags flags)
{
  return op && (op->traits.flags & flags) == flags;
}

static inline const GstCLParam *
gst_cl_op_param (const GstCLOp *op, guint index)
{
  return &g_array_index (op->params, GstCLParam, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLOp, gst_cl_cached_unref)
