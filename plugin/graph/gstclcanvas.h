/* A canvas makes one frame of layers. Each layer is a pass that computes its pending steps straight
 * into its part of the frame, and a layer that others hide is never computed. */
#pragma once

#include "gstclnode.h"

/* As compositor's. */
typedef enum {
  GST_CL_OPERATOR_SOURCE,
  GST_CL_OPERATOR_OVER,
  GST_CL_OPERATOR_ADD,
} GstCLOperator;

typedef struct _GstCLCanvas GstCLCanvas;

GstCLCanvas *gst_cl_canvas_new (GstCLNode *background, GstCLClient *client);
GstCLCanvas *gst_cl_canvas_new_checker (
    const GstCLFrameInfo *info, const gdouble even[4], const gdouble odd[4], GstCLClient *client);
void gst_cl_canvas_free (GstCLCanvas *canvas);

void gst_cl_canvas_add (GstCLCanvas *canvas, GstCLNode *picture, gint64 x, gint64 y,
    gdouble opacity, GstCLOperator mode);
GstCLNode *gst_cl_canvas_paint (GstCLCanvas *canvas);
void gst_cl_canvas_foresee (const GstCLFrameInfo *info, const GstCLFrameInfo *picture,
    gboolean on_squares, GstCLClient *client);

GstCLNode *gst_cl_node_new_flat (
    const GstCLFrameInfo *info, const gdouble rgba[4], GstCLClient *client);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLCanvas, gst_cl_canvas_free)
