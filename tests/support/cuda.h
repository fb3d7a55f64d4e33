/* For the suites about CUDA, which are linked with the library's insides. They run on NVIDIA's
 * driver, or with TEST_CUDA=stand-in, on support/driver and the shim. */
#pragma once

#include "rig.h"
#include "shim.h"

#undef GST_CAT_DEFAULT
#include "ways/gstclcudalib.h"
#undef GST_CAT_DEFAULT
#define GST_CAT_DEFAULT check_debug

#define IN_CUDA "video/x-raw(memory:CUDAMemory)"
/* The exit status that tells meson that a suite did not run. */
#define SKIPPED 77

gboolean cuda_is_real (void);
gboolean cuda_is_shared (void);
TCase *cuda_add_case (Suite *suite, gboolean needs_gpu);
void assert_nothing_crossed (Rig *rig);
