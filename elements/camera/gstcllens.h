/* OpenCV's two models of a lens. Pixel centres are at whole numbers. */
#pragma once

#include <glib.h>

#define GST_CL_LENS_COEFFICIENTS 8

typedef enum {
  GST_CL_LENS_UNKNOWN,
  GST_CL_LENS_PINHOLE,
  GST_CL_LENS_FISHEYE,
} GstCLLensModel;

/* A count of 0, or a size of 0, is a fact that nobody has given. */
typedef struct {
  GstCLLensModel model;
  gdouble matrix[9], distortion[GST_CL_LENS_COEFFICIENTS], size[2];
  guint n_matrix, n_distortion;
  gdouble zoom;
  /* As gst_cl_lens_folds() has found. */
  gboolean folds;
} GstCLLens;

gboolean gst_cl_lens_check (const GstCLLens *lens, GError **error);
GstCLLens gst_cl_lens_resized (const GstCLLens *lens, gint width, gint height);
gboolean gst_cl_lens_folds (const GstCLLens *lens, gint width, gint height);
gint gst_cl_lens_straighten (gconstpointer data, gdouble *x, gdouble *y);
