/* An operation is an OpenCL C function on float4 colour that knows nothing of format or storage.
 * What it is given follows from the names of its parameters:
 *
 *   GST_CL_INPUT  lets a gather use GST_CL_FETCH and GST_CL_SAMPLE, and any operation GST_CL_SIDE
 *   float4 c      the input's pixel at `pos`
 *   int2 pos      the position in the output
 *   int2 size     the size of the input
 *   uint index    the frame's number
 *   uint iteration  which time round this is for the frame
 *   float time    the frame's stream time in seconds
 *
 * The element supplies any other: a float, int or uint, a vector of them, or a table, which is a
 * `global const float *`. An `int` or `intN` that is declared const is compiled in, so each of its
 * values is a program of its own.
 * A gather that has an `int reach` promises to fetch no further than that to either side of pos.x.
 * It does so with GST_CL_FETCH_BESIDE.
 *
 * One that makes a tensor finds which item it is at in GST_CL_ITEM.
 *
 * Beside its input an operation may read sides: further frames of its output's size, in any format.
 */
#pragma once

#include "gstcltype.h"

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
   * pass of their own. */
  GST_CL_OP_WIDE = 1 << 1,
  /* It gets Y, U and V as 8-bit codes over 255: the input's own, or limited-range BT.601 from RGB.
   */
  GST_CL_OP_YUV = 1 << 2,
  /* It gets its input as stored, and its sides and its result are as its output stores them. */
  GST_CL_OP_CONVERTS = GST_CL_OP_ANY_SPACE | 1 << 3,
  /* A point that does not use `c` outside its `int4 picture`, a corner and a size. */
  GST_CL_OP_MASKS = 1 << 4,
  /* A gather that does much of the same work for pixels above each other. */
  GST_CL_OP_SHARES_ROWS = 1 << 5,
} GstCLOpFlags;

typedef enum {
  GST_CL_PARAM_INPUT,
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
} GstCLParam;

/* What a user's operation has beside the function's name. */
typedef struct {
  gchar *prototype;
  gchar *definition;
  gchar *flags;
  /* The names that the helpers declare, and all names in the helpers and the definition. */
  GHashTable *declared, *used;
  gboolean has_previous, has_state;
  /* How many inputs it reads by a number that is written out. */
  guint n_inputs;
} GstCLUserCode;

/* Immutable once it is finished. */
typedef struct {
  GstCLOpKind kind;
  GstCLOpFlags flags;
  gchar *function;
  /* Code that operations may share: a file of kernels/, or a user's helpers. */
  gchar *library;
  /* NULL for a built-in operation. */
  GstCLUserCode *user;
  GArray *params;
  guint n_words, n_tables, n_sides;
  /* Equal for operations with equal code. */
  guint64 digest;
} GstCLOp;

/* An element keeps one of these, static, for each function of kernels/ that it uses. */
typedef struct {
  const gchar *file;
  const gchar *function;
  GstCLOpKind kind;
  GstCLOpFlags flags;
  guint n_sides;

  /*< private >*/
  GstCLOp *op;
} GstCLBuiltin;

const GstCLOp *gst_cl_builtin_get_op (GstCLBuiltin *builtin);

GstCLOp *gst_cl_op_new (GstCLOpKind kind, GstCLOpFlags flags, guint n_sides, const gchar *function,
    const gchar *library, const gchar *declaration, GstCLUserCode *user);
GstCLOp *gst_cl_op_ref (const GstCLOp *op);
void gst_cl_op_unref (GstCLOp *op);
const GstCLParam *gst_cl_op_find_param (const GstCLOp *op, const gchar *name);
gboolean gst_cl_op_can_share_program (const GstCLOp *a, const GstCLOp *b);

guint64 gst_cl_digest_of_texts (const gchar *const *texts);

static inline const GstCLParam *
gst_cl_op_param (const GstCLOp *op, guint index)
{
  return &g_array_index (op->params, GstCLParam, index);
}

/* Digests have 64 well-mixed bits, and are trusted to tell programs apart. */
static inline guint64
gst_cl_digest_add (guint64 digest, guint64 value)
{
  digest = (digest ^ value) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) + 1;
  digest = (digest ^ digest >> 32) * G_GUINT64_CONSTANT (0xd6e8feb86659fd93);
  return digest ^ digest >> 32;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLOp, gst_cl_op_unref)
