/* The steps that scale a frame and put borders round it. */
#pragma once

#include "gstclplan.h"
#include "gstcltaps.h"

void gst_cl_class_add_scale_method (gpointer klass);

gboolean gst_cl_plan_add_scale (
    GstCLPlan *plan, GstCLScaleMethod method, const GstCLFrameInfo *out, GError **error);
void gst_cl_plan_foresee_scale (GstCLPlan *plan, const GstCLFrameInfo *out);
void gst_cl_plan_add_border (
    GstCLPlan *plan, const GstCLFrameInfo *out, gint x, gint y, guint64 argb);
