/* Finds the moving areas in clmotion's grid of scores. */
#pragma once

#include "base/gstclregion.h"

/* A cell's side, in samples of the small copy. kernels/motion.cl has the same number. */
#define GST_CL_MOTION_SAMPLES 4

/* A cell's scores are means over its samples of the frame, f, and the background, b. From them
 * follows how far f is from any gain and offset of b. Each is a plane of the grid. */
typedef enum {
  GST_CL_MOTION_F,
  GST_CL_MOTION_B,
  GST_CL_MOTION_FF,
  GST_CL_MOTION_BB,
  GST_CL_MOTION_FB,
  GST_CL_MOTION_N_MOMENTS,
} GstCLMotionMoment;

typedef struct _GstCLMotionGrid GstCLMotionGrid;

GstCLMotionGrid *gst_cl_motion_grid_new (gint columns, gint rows, gint cell_size);
void gst_cl_motion_grid_free (GstCLMotionGrid *grid);

gboolean gst_cl_motion_grid_fits (
    const GstCLMotionGrid *grid, gint columns, gint rows, gint cell_size);
void gst_cl_motion_grid_ignore (GstCLMotionGrid *grid, const GArray *boxes);
void gst_cl_motion_grid_restart (GstCLMotionGrid *grid);
GArray *gst_cl_motion_grid_find (
    GstCLMotionGrid *grid, const gfloat *scores, gfloat threshold, gfloat rate, gboolean *is_relit);
