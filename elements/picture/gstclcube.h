/* Reads .cube files, in Adobe's dialect and in DaVinci Resolve's. */
#pragma once

#include <glib.h>

typedef struct {
  /* Entries along each axis, or 0 if the file has no such table. */
  guint size;
  /* The red, green and blue inputs at the first entry and at the last. */
  gdouble low[3], high[3];
} GstCLCubeGrid;

typedef struct {
  /* The 1D table, which applies first, and the 3D one. */
  GstCLCubeGrid curves, lattice;
} GstCLCube;

/* Returns the rows of both tables in that order, three floats each. */
GBytes *gst_cl_cube_read (const gchar *path, GstCLCube *cube, GError **error);
