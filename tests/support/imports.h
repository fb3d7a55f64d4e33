/* Between the two files of the shim. */
#pragma once

#include "real.h"
#include "shim.h"

#include <CL/cl.h>

#define REAL(name) REAL_IN (dlopen ("libOpenCL.so.1", RTLD_NOW), name)
#define FAILURE CL_MEM_OBJECT_ALLOCATION_FAILURE

gboolean shim_fails (const gchar *call);

gboolean imports_describe_device (cl_device_id device, cl_device_info what, gpointer value);
void imports_check_use (cl_mem buffer);
