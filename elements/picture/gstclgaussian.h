/* The steps of a Gaussian blur. */
#pragma once

#include "base/gstclplan.h"

#define GST_CL_MAX_SIGMA 100

void gst_cl_plan_add_blur (GstCLPlan *plan, gdouble sigma);
void gst_cl_plan_add_unsharp_mask (GstCLPlan *plan, gdouble sigma);
