#include "cuda.h"

#include <gst/cl/cl.h>

gboolean
cuda_is_real (void)
{
  return g_strcmp0 (g_getenv ("TEST_CUDA"), "stand-in") != 0;
}

/* Whether CUDAMemory can stay on the device, which it cannot with GStreamer 1.22. */
gboolean
cuda_is_shared (void)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return minor >= 24;
}

static void
set_up (void)
{
  shim_imports = cuda_is_real () ? 0 : SHIM_OPAQUE_FD;
}

/* Ends the program if there is nothing to run the suite on. */
TCase *
cuda_add_case (Suite *suite, gboolean needs_gpu)
{
  g_autoptr (GstElementFactory) factory =
      gst_element_factory_find (needs_gpu ? "nvh264dec" : "cudaupload");

  if (!factory) {
    g_print ("Not run: the suites for an NVIDIA GPU, because GStreamer finds none.\n");
    exit (SKIPPED);
  }
  gst_cl_register (NULL);

  TCase *tcase = suite_add_case (suite);
  tcase_add_checked_fixture (tcase, set_up, NULL);
  return tcase;
}

/* The counts are the context's, so no other rig may have used the device since it was opened. */
void
assert_nothing_crossed (Rig *rig)
{
  if (cuda_is_shared ())
    fail_unless_equals_int (
        rig_count (rig, "uploaded-bytes") + rig_count (rig, "downloaded-bytes"), 0);
}
