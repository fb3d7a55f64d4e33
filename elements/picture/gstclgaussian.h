/* The steps of a Gaussian blur. */
#pragma once

#include "base/gstclplan.h"

#define GST_CL_MAX_SIGMA 100

void gst_cl_plan_add_gaussian (GstCLPlan *plan, gdouble sigma, gboolean sharpens);
void gst_cl_plan_foresee_gaussian (GstCLPlan *plan, gboolean sharpens);
