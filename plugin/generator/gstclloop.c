/* Chooses the loop that a pass's kernel runs, among kernels/loop-NAME.cl, and defines its
 * constants. */
#include "gstclloop.h"

#include "gstclaccess.h"
#include "gstclirregular.h"

/* Whether its moves, if it has any, leave each row in its order or reversed, with its pairs whole.
 */
gboolean
gst_cl_key_moves_in_order (const GstCLKey *key)
{
  for (guint i = 0; i < key->n_steps; i++) {
    const GstCLOp *op = key->steps[i].op;

    if (gst_cl_op_is (op, GST_CL_OP_MOVE) &&
        !(key->moves_pairs && gst_cl_op_has (op, GST_CL_OP_MOVES_PAIRS)))
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_loop_define_shape (GString *text, const GstCLKey *key)
{
  gboolean is_generic = gst_cl_frame_key_is_generic (&key->target);
  const GstCLOp *gather = gst_cl_key_find (key, GST_CL_OP_GATHER);
  gboolean reads_in_order = !gather ? gst_cl_key_moves_in_order (key)
                                    : gst_cl_op_has (gather, GST_CL_OP_KEEPS_COLUMNS) &&
          key->n_tiles == 0 && !gst_cl_key_find (key, GST_CL_OP_MOVE);
  gboolean reads_one_pixel = !gather && key->n_others == 0;
  gboolean in_pairs = key->target.chroma_x || (reads_in_order && key->source.chroma_x) ||
      gst_cl_op_has (gather, GST_CL_OP_ON_MOSAIC);

  gst_cl_access_define_chroma (text, "GST_CL_SRC_CHROMA", &key->source, "src");
  gst_cl_access_define_chroma (text, "GST_CL_DST_CHROMA", &key->target, "dst");
  g_string_append_printf (text,
      "#define GST_CL_GENERIC %d\n#define GST_CL_FOR_CPU %d\n#define GST_CL_LOADS_PAIRS %d\n"
      "#define GST_CL_SHARES_ROWS %d\n#define GST_CL_UNIT %d\n#define GST_CL_ITEM_ROWS %u\n",
      is_generic, key->for_cpu, key->loads_pairs, key->shares_rows, in_pairs ? 2 : 1,
      key->n_tiles > 0 ? 1 : key->item_rows);
  g_string_append_printf (text,
      "#define GST_CL_ONE_PIXEL %d\n#define GST_CL_ONLY_OWN_COLUMN %d\n"
      "#define GST_CL_MANY_PIXELS %d\n#define GST_CL_DST_PACKED %s\n",
      reads_one_pixel, reads_in_order && key->n_others == 0, gst_cl_op_has (gather, GST_CL_OP_WIDE),
      is_generic ? "gst_cl_n->dst.is_packed"
          : gst_cl_format_plane_is_subsampled (gst_cl_frame_key_format (&key->target), 0) ? "1"
                                                                                          : "0");
  g_string_append_printf (text, "#define GST_CL_TAKES_TURNS %d\n#define GST_CL_FEW_REGISTERS %d\n",
      key->takes_turns, key->has_few_registers);
  g_string_append_printf (
      text, "#define GST_CL_N_TILES %u\n#define GST_CL_ON_CODES %d\n", key->n_tiles, key->on_codes);
  g_string_append_printf (text, "#define GST_CL_SAMPLES %d\n#define GST_CL_BY_PIXEL %d\n",
      gst_cl_op_has (gather, GST_CL_OP_SAMPLES), key->by_pixel);
  g_string_append_printf (text, "#define GST_CL_SAMPLES_WORDS %d\n#define GST_CL_HAS_POINTS %d\n",
      key->samples_words, gst_cl_key_find (key, GST_CL_OP_POINT) != NULL);
  g_string_append_printf (text,
      "#define GST_CL_HAS_RING %d\n#define GST_CL_RING_REACH %u\n#define GST_CL_RING_MARGIN %d\n",
      key->has_ring, key->ring_reach, GST_CL_NEARBY);
  g_string_append_printf (text, "#define GST_CL_MOVES_PAIRS %d\n", key->moves_pairs);
  g_string_append_printf (text, "#define GST_CL_GO_TO_ITEM %s\n",
      key->target.is_tensor
          ? "gst_cl_dst += (size_t) gst_cl_item * gst_cl_n->item_rows * gst_cl_n->dst.stride[0]"
          : "");
}

/* Says what the tiles hold: a gather's result has no more than its input has. */
void
gst_cl_loop_define_tiles (GString *text, const GstCLKey *key)
{
  const GstCLFormat *in = key->source.encoding.format;
  guint i = 0;

  for (; !gst_cl_op_is (key->steps[i].op, GST_CL_OP_GATHER); i++)
    in = key->steps[i].out.format;

  gboolean has_color = gst_cl_format_n_colors (in) > 1;
  for (; i < key->n_steps && gst_cl_op_is (key->steps[i].op, GST_CL_OP_GATHER); i++)
    has_color |= !gst_cl_op_has (key->steps[i].op, GST_CL_OP_ANY_SPACE) ||
        (i + 1 < key->n_steps && gst_cl_format_n_colors (key->steps[i].out.format) > 1);
  g_string_append_printf (text,
      "#define GST_CL_TILE_COLUMNS %d\n#define GST_CL_TILE_ROWS %d\n"
      "#define GST_CL_TILE_HAS_COLOR %d\n#define GST_CL_TILE_HAS_ALPHA %d\n#define "
      "GST_CL_TILE_IS_COVERED %d\n"
      "#define GST_CL_FILL_ROWS %u\n#define GST_CL_FOR_EACH_TILE(what)",
      GST_CL_TILE_COLUMNS (key->for_cpu), GST_CL_ITEM_ROWS, has_color, gst_cl_format_has_alpha (in),
      gst_cl_op_has (key->steps[i - 1].op, GST_CL_OP_COVERS), key->item_rows);
  for (guint tile = 0; tile < key->n_tiles; tile++)
    g_string_append_printf (text, " what (%u)", tile);
  g_string_append_c (text, '\n');
}

/* Whether each chroma sample of the target can be made from any one of its pixels. */
gboolean
gst_cl_key_keeps_grids (const GstCLKey *key)
{
  const GstCLFrameKey *in = &key->source, *out = &key->target;
  gboolean keeps = out->chroma_x == GST_CL_CHROMA_REPEATED &&
      out->chroma_y <= GST_CL_CHROMA_REPEATED && in->chroma_x == out->chroma_x &&
      in->chroma_y == out->chroma_y && !gst_cl_format_has_quarter_chroma (in->encoding.format);

  for (guint i = 0; keeps && i < key->n_steps; i++)
    keeps = key->steps[i].out.format->model == GST_CL_MODEL_YUV &&
        (!key->steps[i].op || gst_cl_op_has (key->steps[i].op, GST_CL_OP_KEEPS_GRIDS));
  return keeps;
}

/* Whether kernels/loop-direct.cl can make the pass, and is the faster loop for it. */
static gboolean
stores_directly (const GstCLKey *key)
{
  const GstCLOp *gather = gst_cl_key_find (key, GST_CL_OP_GATHER);
  gboolean can = key->for_cpu && !key->in_place && key->n_tiles == 0;

  for (guint i = 0; can && i < key->n_steps; i++) {
    const GstCLOp *op = key->steps[i].op;

    can = !op || !(op->user || gst_cl_op_has (op, GST_CL_OP_MASKS));
  }
  if (key->target.chroma_x != GST_CL_CHROMA_FULL)
    return can && gst_cl_key_keeps_grids (key);
  /* This makes a map, and reads nothing. */
  if (key->source.access == GST_CL_ACCESS_BLANK)
    return can && gst_cl_op_has (gather, GST_CL_OP_SAMPLES);
  /* Pixels of three bytes are stored faster by a loop that does nothing else. */
  return can && gst_cl_op_has (gather, GST_CL_OP_ALTERNATES) &&
      gst_cl_format_unit_bytes (key->target.encoding.format, 0) != 3;
}

/* For loops that store the bytes of a pixel together. */
static void
define_pixel (GString *text, const GstCLFormat *format)
{
  g_string_append_printf (text, "#define GST_CL_PIXEL_BYTES %zu\n#define GST_CL_PADDING %uu\n",
      strlen (format->planes[0]), gst_cl_access_padding (format));
}

static void
write_turn (GString *text, const GstCLKey *key)
{
  g_string_append_printf (text, "#define GST_CL_TURNS_WORDS %d\n", key->turns_words);
  if (key->turns_words) {
    define_pixel (text, key->target.encoding.format);
    gst_cl_builtin_paste (text, "vectors.cl");
  }
  gst_cl_builtin_paste (text, "loop-turn-cpu.cl");
}

void
gst_cl_loop_write (GString *text, const GstCLKey *key)
{
  if (gst_cl_key_works_in_groups (key)) {
    gst_cl_builtin_paste (text, "loop-group.cl");
    return;
  }
  if (key->on_codes) {
    define_pixel (text, key->target.encoding.format);
    gst_cl_builtin_paste (text, "loop-codes.cl");
    return;
  }
  if (gst_cl_frame_key_is_irregular (&key->target)) {
    g_string_append_printf (text, "#define GST_CL_DST_UNIT_PIXELS %u\n",
        gst_cl_format_unit_pixels (key->target.encoding.format, 0));
    gst_cl_builtin_paste (text, "loop-irregular.cl");
    gst_cl_irregular_write_store (text, key->target.encoding.format);
    return;
  }
  if (key->copies_words) {
    define_pixel (text, key->target.encoding.format);
    g_string_append_printf (text, "#define GST_CL_COPIES_ROWS %d\n", key->copies_rows);
    gst_cl_builtin_paste (text, "loop-copy-gpu.cl");
    return;
  }
  gst_cl_access_write_stores (text, &key->target, "dst");
  if (key->for_cpu)
    g_string_append_printf (text,
        "#define GST_CL_DST_UNIT_BYTES %u\n#define GST_CL_DST_IS_BUFFER %d\n",
        gst_cl_format_unit_bytes (key->target.encoding.format, 0),
        key->target.access != GST_CL_ACCESS_IMAGE);
  if (stores_directly (key)) {
    g_string_append_printf (text, "#define GST_CL_ALTERNATES %d\n",
        gst_cl_op_has (gst_cl_key_find (key, GST_CL_OP_GATHER), GST_CL_OP_ALTERNATES));
    gst_cl_builtin_paste (text, "loop-direct.cl");
    return;
  }
  gst_cl_builtin_paste (text, key->for_cpu ? "loop-cpu.cl" : "loop-gpu.cl");
  if (key->n_tiles > 0)
    gst_cl_builtin_paste (text, key->for_cpu ? "loop-tiles-cpu.cl" : "loop-tiles-gpu.cl");
  else if (key->has_ring)
    gst_cl_builtin_paste (text, "loop-ring-cpu.cl");
  else if (key->for_cpu && key->item_rows > 1)
    write_turn (text, key);
}
