/* The last argument of a generated kernel: one structure with the frames' sizes and layouts, and
 * the steps' numbers. */
#pragma once

#include "gstcltiles.h"

#define GST_CL_MAX_NUMBERS_BYTES 8192

/* What some steps add to a kernel's arguments. */
typedef struct {
  guint n_words, n_tables, n_others, n_tiles;
} GstCLArgumentCount;

void gst_cl_argument_count_add (GstCLArgumentCount *count, const GstCLOp *op);
gboolean gst_cl_argument_count_fits (
    const GstCLArgumentCount *count, const GstCLContext *context, gboolean is_generic);

void gst_cl_numbers_get_grid (const GstCLView *view, gsize size[2]);
gsize gst_cl_numbers_write (const GstCLPass *pass, const GstCLKey *key, const GstCLTiles *tiles,
    const GstCLContext *context, guint32 *numbers);
gsize gst_cl_numbers_get_size (const GstCLKey *key);
