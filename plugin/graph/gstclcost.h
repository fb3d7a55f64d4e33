/* Decides by cost where steps that could be one kernel are better off as several. */
#pragma once

#include "gstclpass.h"

void gst_cl_cost_add_passes (const GstCLPass *run, const GstCLContext *context, GArray *passes);
GstCLNode *gst_cl_cost_share (GstCLNode *node, gdouble n_readers, const GstCLContext *context);
