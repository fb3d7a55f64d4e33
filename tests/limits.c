/* Input at and past the limits, numbers that are none, and files that a fuzzer made. */
#include "support/rig.h"

#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>
#include <utime.h>

GST_START_TEST (a_frame_past_the_limit_is_refused_with_the_number)
{
  static const gchar *const sizes[][2] = { { "width=16385,height=2", "16385x2" },
    { "width=2,height=20000", "2x20000" } };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (Rig) rig = rig_parse (
        "videotestsrc ! video/x-raw,%s ! clupload name=it ! clblur ! cldownload ! fakesink",
        sizes[i][0]);

    gst_element_set_state (rig->pipeline, GST_STATE_PLAYING);
    rig_expect_message (rig, GST_MESSAGE_ERROR, "it", sizes[i][1], "16384", NULL);
    gst_element_set_state (rig->pipeline, GST_STATE_NULL);
  }
}
GST_END_TEST

GST_START_TEST (a_file_past_its_limit_is_refused_unread)
{
  static const gchar *const readers[][2] = { { "clfilter location=", "16777216" },
    { "cllut location=", "1073741824" },
    { "clfilter pixel=\"c.x = t[0]\" uniforms=u,t=", "1073741824" },
    { "clundistort location=", "limit" } };
  const gchar *path = scratch_file ("huge", "");

  fail_unless (truncate (path, G_MAXINT) == 0);
  for (guint i = 0; i < G_N_ELEMENTS (readers); i++) {
    g_autofree gchar *element = g_strconcat (readers[i][0], path, " name=it", NULL);

    EXPECT_REFUSAL (element, "2147483647", readers[i][1]);
  }
}
GST_END_TEST

/* GLib refuses a number that is out of range, as it does for stock elements. */
GST_START_TEST (no_property_takes_nan_or_infinity)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl");
  guint n_tried = 0, count;

  for (GList *feature = features; feature; feature = feature->next) {
    if (!GST_IS_ELEMENT_FACTORY (feature->data))
      continue;

    g_autoptr (GstElement) element =
        gst_object_ref_sink (gst_element_factory_create (feature->data, NULL));
    g_autofree GParamSpec **properties =
        g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);
    for (guint i = 0; i < 2 * count; i++) {
      GParamSpec *pspec = properties[i / 2];
      GValue value = G_VALUE_INIT;

      if (GST_IS_PARAM_SPEC_ARRAY_LIST (pspec))
        pspec = GST_PARAM_SPEC_ARRAY_LIST (pspec)->element_spec;
      if (!pspec || pspec->value_type != G_TYPE_DOUBLE)
        continue;
      g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), i % 2 ? NAN : INFINITY);
      fail_unless (g_param_value_validate (pspec, &value), "%s", properties[i / 2]->name);
      n_tried++;
    }
  }
  gst_plugin_feature_list_free (features);
  fail_unless (n_tried > 40);
}
GST_END_TEST

/* Under a checking driver, this also shows that nothing is read out of bounds. */
GST_START_TEST (absurd_numbers_are_harmless)
{
  static const gchar *const filters[] = {
    "clwarp homography=\"<1e30,0,0,0,1e-30,0,1,1,1e-30>\" off-edge-pixels=wrap",
    "clwarp angle=3e38",
    "clundistort camera-matrix=\"<1e-20,0,8,0,1e-20,4,0,0,1>\" "
    "distortion=\"<1e30,-1e30,1e30,1e30>\"",
    "clfilter pixel=\"c = sample(v, -v / 0) + at(v, v) + lookup(t, v)\" "
    "uniforms=\"u,v=(double)nan,t=<0,1>\"",
    "clredact margin=10 regions=\"<-1e30,-1e30,3e30,3e30>\""
  };
  GstVideoInfo info = video_info ("RGBA", 16, 8, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);

  add_region (input, "all", G_MININT, G_MAXINT, -1, -1);
  add_region (input, "wide", -5, 1, G_MAXINT, 3);
  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autoptr (Rig) rig = rig_new ("%s", filters[i]);
    g_autoptr (GstBuffer) first = rig_process (rig, &info, input),
                          second = rig_process (rig, &info, input);

    assert_same_bytes (first, second);
  }
  EXPECT_REFUSAL ("clwarp name=it homography=\"<1,2,3,2,4,6,0,0,1>\"", "singular");
}
GST_END_TEST

GST_START_TEST (a_uniform_never_becomes_code)
{
  GstVideoInfo info = video_info ("RGBA", 4, 4, NULL);
  g_autoptr (Rig) rig =
      rig_new ("clfilter name=it pixel=\"c *= gain\" uniforms=\"u,gain=1,gain-c.x:y/z+1=0\"");

  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "Nothing uses", NULL);
  rig_check_filter (rig, &info, unchanged, 0);

  guint builds = rig_count (rig, "builds");
  rig_set (rig, "it", "uniforms", "u,gain=\"1; c = 0\"");
  rig_check_filter (rig, &info, unchanged, 0);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "not a number", NULL);
  fail_unless_equals_int (rig_count (rig, "builds"), builds);
}
GST_END_TEST

static guint
count_files (void)
{
  g_autoptr (GDir) folder = g_dir_open (scratch_folder (), 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder))
    count++;
  return count;
}

GST_START_TEST (the_cache_is_private_and_bounded)
{
  GstVideoInfo info = video_info ("RGBA", 4, 4, NULL);
  const gchar *paths[3];

  g_setenv ("GST_CL_CACHE_DIR", scratch_folder (), TRUE);
  for (gint i = 0; i < 3; i++) {
    g_autofree gchar *name = g_strnfill (64, "xab"[i]);

    paths[i] = scratch_file (name, "");
    fail_unless (
        truncate (paths[i], 200 << 20) == 0 && g_utime (paths[i], &(struct utimbuf){ i, i }) == 0);
  }
  for (gint mode = 0770; mode >= 0700; mode -= 070) {
    g_chmod (scratch_folder (), mode);

    g_autoptr (Rig) rig = rig_new ("clfilter pixel=\"c *= %d / %d\"", mode, mode);
    rig_check_filter (rig, &info, unchanged, 0);
    fail_unless_equals_int (count_files (), mode == 0770 ? 3 : 4);
  }
  /* The oldest entry has gone, and the older file that is none has not. */
  fail_unless (g_access (paths[0], F_OK) == 0 && g_access (paths[1], F_OK) != 0 &&
      g_access (paths[2], F_OK) == 0);
}
GST_END_TEST

/* Those whose names start with "good" load. The others get an error that names the file. */
GST_START_TEST (the_fuzzers_files_load_or_are_refused)
{
  g_autofree gchar *path = g_build_filename (g_getenv ("G_TEST_SRCDIR"), "data", "fuzz", NULL);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GstVideoInfo info = video_info ("RGBA", 16, 8, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);

  for (const gchar *name; (name = g_dir_read_name (folder));) {
    g_autofree gchar *element = g_strdup_printf ("%s name=it location=%s/%s",
        g_str_has_suffix (name, ".cube") ? "cllut" : "clundistort", path, name);

    if (!g_str_has_prefix (name, "good")) {
      EXPECT_REFUSAL (element, name);
      continue;
    }

    g_autoptr (Rig) rig = rig_new ("%s", element);
    g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
    fail_unless (frames_differ_by (&info, output, input) > 0);
  }
}
GST_END_TEST

GST_START_TEST (yaml_that_would_take_quadratic_time_is_refused)
{
  static const gchar *const files[][3] = { { "b: ", "[ \"]\", ", "32" },
    { "b:\n", "- &a%u 1\n", "256" }, { "b:\n", "- ", "32" } };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autoptr (GString) text = g_string_new (files[i][0]);

    for (guint k = 0; k < 40000; k++)
      g_string_append_printf (text, files[i][1], k);

    g_autofree gchar *element =
        g_strdup_printf ("clundistort name=it location=%s", scratch_file ("a.yaml", text->str));
    EXPECT_REFUSAL (element, "a.yaml", "more than", files[i][2]);
  }
}
GST_END_TEST

static Suite *
limits_suite (void)
{
  Suite *suite = suite_create ("limits");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_frame_past_the_limit_is_refused_with_the_number);
  tcase_add_test (tcase, a_file_past_its_limit_is_refused_unread);
  tcase_add_test (tcase, no_property_takes_nan_or_infinity);
  tcase_add_test (tcase, absurd_numbers_are_harmless);
  tcase_add_test (tcase, a_uniform_never_becomes_code);
  tcase_add_test (tcase, the_cache_is_private_and_bounded);
  tcase_add_test (tcase, the_fuzzers_files_load_or_are_refused);
  tcase_add_test (tcase, yaml_that_would_take_quadratic_time_is_refused);
  return suite;
}

GST_CHECK_MAIN (limits)
