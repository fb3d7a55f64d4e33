/* A tile is a part of a gather's input that a pass computes once into local memory, and that the
 * gather then reads many times. With tiles, all steps of a separable filter are one pass. */
#pragma once

#include "gstclpass.h"

/* gst_cl_tile_numbers, of kernels/prelude.cl. */
typedef struct {
  GstCLFootprint footprint;
  /* Of the frame that it is a part of. */
  cl_int width, height;
  /* Its place in local memory, in rows. */
  cl_int first_row, n_rows;
} GstCLTile;

typedef struct {
  /* So many of the pass's last gathers read tiles. */
  guint count;
  /* The part of the target that one work-group makes, in pixels. */
  gint patch_width, patch_height;
  gsize bytes;
  GstCLTile each[GST_CL_MAX_TILES];
} GstCLTiles;

void gst_cl_tiles_plan (GstCLTiles *tiles, const GstCLPass *pass, const GstCLContext *context);
guint gst_cl_tiles_find_misfit (const GstCLPass *pass, const GstCLContext *context);
