/* What `pixel` code can use, and where it can come from. */
#include "support/rig.h"

#define BOM "\xEF\xBB\xBF"

static GstVideoInfo
rgba (void)
{
  return video_info ("RGBA", 37, 11, NULL);
}

static void
check (Rig *rig, PixelFunc reference, guint tolerance)
{
  GstVideoInfo info = rgba ();

  rig_check_filter (rig, &info, reference, tolerance);
}

static guint frame_number;

static Color
variables (const Picture *input, gint x, gint y)
{
  return (Color){ (x + 2. * y) / (input->width + 2 * input->height),
    (x + 0.5) / input->width * (y + 0.5) / input->height, frame_number / 4., frame_number / 3. };
}

GST_START_TEST (position_size_index_and_time_are_there)
{
  g_autoptr (Rig) rig = rig_new ("clfilter pixel=\"c = (float4) ((pos.x + 2.0 * pos.y) / "
                                 "(size.x + 2 * size.y), uv.x * uv.y, index / 4.0, time * 10);\"");

  for (frame_number = 0; frame_number < 4; frame_number++)
    check (rig, variables, 1);
}
GST_END_TEST

static Color
neighbours (const Picture *input, gint x, gint y)
{
  Color near = color_mix (picture_at (input, x - 2, y + 1), PIXEL (input, x, y), 0.25);

  return color_mix (near, picture_sample (input, x * 1.25 - 3, y + 0.75), 0.5);
}

GST_START_TEST (at_and_sample_read_neighbours_clamped_at_the_edge)
{
  g_autoptr (Rig) rig =
      rig_new ("clfilter pixel=\"c = mix (mix (at (-2, 1), c, 0.25), "
               "sample ((float2) (pos.x * 1.25 - 3, pos.y + 0.75)), 0.5) // end\"");
  GstVideoInfo nv12 = video_info ("NV12", 37, 11, NULL), dot = video_info ("RGBA", 1, 1, NULL);

  check (rig, neighbours, 1);
  rig_check_filter (rig, &nv12, neighbours, 1);
  rig_check_filter (rig, &dot, unchanged, 0);
}
GST_END_TEST

static Color
neighbour_turned_round (const Picture *input, gint x, gint y)
{
  Color c = color_mix (picture_at (input, x - 2, y + 1), PIXEL (input, x, y), 0.25);

  return (Color){ c.a, c.r, c.g, c.b };
}

/* A CPU loads such a neighbour as one word. Padding must count as opaque, whatever it holds. */
GST_START_TEST (at_reads_four_bytes_in_any_order)
{
  static const gchar *const formats[] = { "BGRA", "ARGB", "xBGR" };
  g_autoptr (Rig) rig = rig_new ("clfilter pixel=\"c = mix (at (-2, 1), c, 0.25).wxyz\"");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    GstVideoInfo info = video_info (formats[i], 261, 3, NULL);

    rig_check_filter (rig, &info, neighbour_turned_round, 1);
  }
}
GST_END_TEST

static Color tint;

static Color
tinted (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ c.r * tint.r, c.g * tint.g, c.b * tint.b, c.a * tint.a };
}

GST_START_TEST (uniforms_change_while_playing_with_no_build)
{
  g_autoptr (Rig) rig = rig_new ("clfilter name=it pixel=\"c.xyz *= tint; c.w *= gain\" "
                                 "uniforms=\"u,gain=0.5,tint=<1,0.5,0.25f>\"");

  tint = (Color){ 1, 0.5, 0.25, 0.5 };
  check (rig, tinted, 1);

  guint builds = rig_count (rig, "builds");
  rig_set (rig, "it", "uniforms", "other,tint=<0.5f,2,1.5>,gain=1");
  tint = (Color){ 0.5, 2, 1.5, 1 };
  check (rig, tinted, 1);
  fail_unless_equals_int (rig_count (rig, "builds"), builds);
}
GST_END_TEST

GST_START_TEST (files_work_as_editors_save_them)
{
  const gchar *statements = scratch_file ("a b/pixel.txt", BOM "\r\n// Invert.\rc = flip (c)\r\n");
  const gchar *helpers = scratch_file ("a b/helpers.cl",
      BOM
      "#include \"one.h\"\r\n#include \"one.h\"\r\n/* #include \"no.h\" */\r\n#include <far.h>\r\n"
      "float4 flip (float4 c) { return (float4) (one () * FAR * \\\r\n WHITE - c.xyz, c.w); }");

  scratch_file (
      "a b/one.h", BOM "#pragma once\r\n#include \"one.h\"\r\nfloat one (void) { return 1.0; }");
  scratch_file ("far/far.h", "#define FAR 1");

  g_autoptr (Rig) rig = rig_new (
      "clfilter pixel-location=\"%s\" location=\"%s\" build-options=\"-D WHITE=1.0 -I%s/far\"",
      statements, helpers, scratch_folder ());
  check (rig, inverted, 0);
}
GST_END_TEST

GST_START_TEST (an_edited_include_is_not_served_from_a_cache)
{
  const gchar *helpers = scratch_file ("helpers.cl", "#include \"edit.h\"");

  scratch_file ("edit.h", "#define EDIT(x) x");

  g_autoptr (Rig) rig =
      rig_new ("clfilter name=it pixel=\"c.xyz = EDIT (c.xyz)\" location=%s", helpers);
  check (rig, unchanged, 0);
  scratch_file ("edit.h", "#define EDIT(x) 1 - x");
  rig_set (rig, "it", "location", helpers);
  check (rig, inverted, 0);
}
GST_END_TEST

GST_START_TEST (code_is_swapped_between_frames_unless_it_is_broken)
{
  g_autoptr (Rig) rig = rig_new ("clfilter name=it");

  check (rig, unchanged, 0);
  fail_unless_equals_int (rig_count (rig, "launches"), 0);
  rig_set (rig, "it", "pixel", "c.xyz = 1 - c.xyz");
  check (rig, inverted, 0);
  rig_set (rig, "it", "pixel", "c = oops");
  check (rig, inverted, 0);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "oops", NULL);
  check (rig, inverted, 0);
  rig_set (rig, "it", "pixel", "");
  check (rig, unchanged, 0);
}
GST_END_TEST

static Suite *
pixel_suite (void)
{
  Suite *suite = suite_create ("pixel");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, position_size_index_and_time_are_there);
  tcase_add_test (tcase, at_and_sample_read_neighbours_clamped_at_the_edge);
  tcase_add_test (tcase, at_reads_four_bytes_in_any_order);
  tcase_add_test (tcase, uniforms_change_while_playing_with_no_build);
  tcase_add_test (tcase, files_work_as_editors_save_them);
  tcase_add_test (tcase, an_edited_include_is_not_served_from_a_cache);
  tcase_add_test (tcase, code_is_swapped_between_frames_unless_it_is_broken);
  return suite;
}

GST_CHECK_MAIN (pixel)
