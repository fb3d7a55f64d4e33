/* Bad input and a bad driver each get one error that names the cause. */
#include "support/rig.h"
#include "support/shim.h"

#define KERNEL(arguments) "clfilter name=it source=\"kernel void k (" arguments ") { }\""
#define OUT "write_only image2d_t dst"

GST_START_TEST (a_compile_error_has_the_users_line_numbers)
{
  const gchar *path = scratch_file ("broken.cl",
      "#if 0\n#include \"long.h\"\n#endif\n#include \"long.h\"\nkernel void k (" OUT
      ") {\n  oops;\n}\n");
  g_autofree gchar *kernel = g_strdup_printf ("clfilter name=it location=%s", path);
  g_autofree gchar *helped = g_strdup_printf ("%s pixel=\"c = c\"", kernel);

  scratch_file ("long.h", "\n\n\n\n\n\n\n\n");
  EXPECT_REFUSAL (
      INVERT " ! clfilter name=it pixel=\"c = c;\n\nc = oops\" ! " INVERT, "pixel:3:", "oops");
  EXPECT_REFUSAL (kernel, "broken.cl:6:", "oops");
  EXPECT_REFUSAL (helped, "broken.cl:6:", "oops");
  EXPECT_REFUSAL ("clfilter name=it source=\"#include <absent.h>\"", "source:1:", "absent.h");
}
GST_END_TEST

GST_START_TEST (a_file_that_cannot_be_read_is_named)
{
  const gchar *path = scratch_file ("wide.cl", "");
  g_autofree gchar *wide = g_strdup_printf ("clfilter name=it location=%s", path);

  fail_unless (g_file_set_contents (path, "\xFF\xFEk\0", 4, NULL));
  EXPECT_REFUSAL ("clfilter name=it location=/no/such.cl", "/no/such.cl");
  EXPECT_REFUSAL ("clfilter name=it pixel-location=/dev/zero", "/dev/zero", "not a regular file");
  EXPECT_REFUSAL (wide, "wide.cl", "UTF-8");
  EXPECT_REFUSAL ("clfilter name=it source=x location=y", "source", "location");
}
GST_END_TEST

GST_START_TEST (an_argument_that_cannot_be_bound_is_named)
{
#define TYPED KERNEL (OUT ", float2 gain, uchar level")
  EXPECT_REFUSAL (TYPED, "\"gain\"", "float2", "no value");
  EXPECT_REFUSAL (TYPED " uniforms=\"u,gain=<1,2,3>\"", "\"gain\"", "3 numbers");
  EXPECT_REFUSAL (TYPED " uniforms=\"u,gain=high\"", "\"gain\"", "high", "not a number");
  EXPECT_REFUSAL (TYPED " uniforms=\"u,gain=1,level=256\"", "\"level\"", "out of range");
  EXPECT_REFUSAL (TYPED " kernel=other", "\"other\"", "It has: k");
  EXPECT_REFUSAL (KERNEL (OUT ", local float *scratch"), "\"scratch\"", "float*");
  EXPECT_REFUSAL (KERNEL (OUT ", write_only image2d_t more"), "\"more\"");
  EXPECT_REFUSAL (KERNEL ("read_only image2d_t src"), "no output", "write_only");
  EXPECT_REFUSAL (
      "clfilter name=it source=\"kernel void a (int n) { } kernel void b (int n) { }\"", "several");
  EXPECT_REFUSAL ("clfilter name=it source=\"float f (float x) { return x; }\"", "no kernel");
  EXPECT_REFUSAL (INVERT " name=it build-options=-nonsense", "-nonsense");
  EXPECT_REFUSAL ("clfilter name=it pixel=\"c.x = time\" uniforms=\"u,time=1\"", "\"time\"");
  EXPECT_REFUSAL ("clfilter name=it pixel=\"c *= v\" uniforms=\"u,v=<1,2,3,4,5>\"", "\"v\"", "5");
}
GST_END_TEST

GST_START_TEST (an_unused_uniform_gets_one_warning)
{
  GstVideoInfo info = video_info ("RGBA", 4, 4, NULL);
  g_autoptr (Rig) rig = rig_new (INVERT " name=it uniforms=\"u,xyz=1\"");

  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "\"xyz\"", NULL);
  rig_set (rig, "it", "uniforms", "u,xyz=2");
  rig_check_filter (rig, &info, inverted, 0);
}
GST_END_TEST

GST_START_TEST (a_device_that_does_not_exist_gets_the_list)
{
  EXPECT_REFUSAL ("clfilter name=it device=abacus", "\"abacus\"", "\n  0: ");
  EXPECT_REFUSAL ("clfilter name=it device=99", "\"99\"", "\n  0: ");
}
GST_END_TEST

GST_START_TEST (a_bad_environment_variable_is_named)
{
  static const gchar *const variables[] = { "GST_CL_STORAGE", "GST_CL_FUSE", "GST_CL_DEVICE_KIND",
    "GST_CL_PINNED_MIB", "GST_CL_BUILD_AHEAD" };

  for (guint i = 0; i < G_N_ELEMENTS (variables); i++) {
    g_setenv (variables[i], "maybe", TRUE);
    expect_no_start (variables[i], "maybe");
    g_unsetenv (variables[i]);
  }
}
GST_END_TEST

GST_START_TEST (a_late_failure_reaches_the_bus_before_eos)
{
  GstVideoInfo info = video_info ("RGBA", 16, 16, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) bystander = rig_new (INVERT);
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clupload name=up ! fakesink");

  rig_check_filter (bystander, &info, inverted, 0);
  rig_play (rig);
  shim_fail_work = TRUE;
  rig_push (rig, &info, input);
  gst_app_src_end_of_stream (rig->in);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (rig->pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  fail_unless_equals_int (GST_MESSAGE_TYPE (message), GST_MESSAGE_ERROR);
  fail_unless_equals_string (GST_MESSAGE_SRC_NAME (message), "up");
  shim_fail_work = FALSE;

  /* Others carry on, and the next pipeline has a new context. */
  rig_check_filter (bystander, &info, inverted, 0);
  g_autoptr (Rig) next = rig_new (INVERT);
  rig_check_filter (next, &info, inverted, 0);
  fail_unless_equals_int (rig_count (next, "uploads"), 1);
}
GST_END_TEST

static GstBusSyncReply
delay_the_cause (GstBus *bus, GstMessage *message, gpointer unused)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR &&
      !GST_IS_BASE_SRC (GST_MESSAGE_SRC (message)))
    g_usleep (200000);
  return GST_BUS_PASS;
}

/* Most programs show only the first error, and a source's says nothing of the cause. */
GST_START_TEST (a_late_failure_reaches_the_bus_before_the_sources_error)
{
  g_autoptr (Rig) rig = rig_parse ("videotestsrc is-live=true ! clupload name=up ! fakesink");

  gst_bus_set_sync_handler (GST_ELEMENT_BUS (rig->pipeline), delay_the_cause, NULL, NULL);
  shim_fail_work = TRUE;
  rig_play (rig);
  rig_expect_message (rig, GST_MESSAGE_ERROR, "up", "Work on the OpenCL device", NULL);
}
GST_END_TEST

GST_START_TEST (a_failed_map_is_reported_by_the_filter)
{
  GstVideoInfo info = video_info ("RGBA", 16, 16, NULL);
  g_autoptr (Rig) rig =
      rig_parse ("appsrc name=in ! clupload ! " INVERT " name=it ! appsink name=out");
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  GstMapInfo map;

  rig_play (rig);
  g_autoptr (GstBuffer) pending = rig_process (rig, &info, input);
  shim_fail_allocations = TRUE;
  fail_if (gst_buffer_map (pending, &map, GST_MAP_READ));
  rig_expect_message (rig, GST_MESSAGE_ERROR, "it", "Out of device memory", NULL);
}
GST_END_TEST

static Suite *
errors_suite (void)
{
  Suite *suite = suite_create ("errors");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_compile_error_has_the_users_line_numbers);
  tcase_add_test (tcase, a_file_that_cannot_be_read_is_named);
  tcase_add_test (tcase, an_argument_that_cannot_be_bound_is_named);
  tcase_add_test (tcase, an_unused_uniform_gets_one_warning);
  tcase_add_test (tcase, a_device_that_does_not_exist_gets_the_list);

  tcase_add_test (tcase, a_bad_environment_variable_is_named);
  tcase_add_test (tcase, a_late_failure_reaches_the_bus_before_eos);
  tcase_add_test (tcase, a_late_failure_reaches_the_bus_before_the_sources_error);
  tcase_add_test (tcase, a_failed_map_is_reported_by_the_filter);
  return suite;
}

GST_CHECK_MAIN (errors)
