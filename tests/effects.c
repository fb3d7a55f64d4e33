/* What ported effects need: `format`, single uniforms, helpers that read pixels, inputs at their
 * own size, and one element's result as another's table. */
#include "support/rig.h"

#include <gst/controller/controller.h>

#define DEVICE "video/x-raw(memory:CLMemory)"

static const gchar *const each_element[] = {
  "videotestsrc ! video/x-raw,format=GRAY16_LE ! clupload ! clconvert ! clfilter",
  "videotestsrc ! video/x-raw,format=I420 ! clupload ! clmultifilter", "clsrc"
};

/* Pulls until the format is that one, and returns the first pixel. */
static Color
await_format (Rig *rig, const gchar *format)
{
  for (guint i = 0; i < 100; i++) {
    g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
    GstVideoInfo info;

    fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
    if (g_str_equal (GST_VIDEO_INFO_NAME (&info), format)) {
      g_autoptr (Picture) picture =
          picture_read (&info, gst_sample_get_buffer (sample), CHROMA_REPEAT);

      return picture->pixels[0];
    }
  }
  fail ("no frame was %s", format);
  return (Color){ 0 };
}

GST_START_TEST (format_sets_the_output_and_can_change_while_playing)
{
  for (guint i = 0; i < G_N_ELEMENTS (each_element); i++) {
    g_autoptr (Rig) rig = rig_parse (
        "%s name=it format=bgra pixel=\"c = (float4) (1, 0, 0, 0.2)\" ! cldownload ! "
        "appsink name=out max-buffers=1 caps=\"video/x-raw,format={ARGB,I420,BGRA,GRAY16_LE}\"",
        each_element[i]);

    rig_play (rig);
    Color c = await_format (rig, "BGRA");
    fail_unless (c.r == 1 && c.g == 0 && c.a == 0.2);
    rig_set (rig, "it", "format", "ARGB");
    c = await_format (rig, "ARGB");
    fail_unless (c.r == 1 && c.g == 0 && c.a == 0.2);

    rig_set (rig, "it", "format", "NV12");
    for (guint k = 0; k < 10; k++)
      await_format (rig, "ARGB");
    rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "do not take", NULL);
  }
  EXPECT_REFUSAL ("clfilter name=it format=RGBZ", "format", "RGBZ");
}
GST_END_TEST

static guint
next_code (Rig *rig, guint component)
{
  GstVideoInfo info = video_info ("RGBA", 4, 4, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1), output = rig_process (rig, &info, input);

  return code_at (&info, output, component, 0, 0);
}

/* The parser of GStreamer 1.22.0 keeps a reference to each child whose property it sets. */
static void
excuse_leak (Rig *rig, const gchar *uniform)
{
  g_autoptr (GObject) child =
      gst_child_proxy_get_child_by_name (GST_CHILD_PROXY (rig_element (rig, "it")), uniform);

  GST_OBJECT_FLAG_SET (child, GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

GST_START_TEST (a_uniform_is_set_alone)
{
  for (guint i = 0; i < G_N_ELEMENTS (each_element); i++) {
    g_autoptr (Rig) rig =
        rig_parse ("%s name=it format=RGBA gain::value=0.2 tint::y=1 uniforms=\"u,tint=<0,0,1>\" "
                   "pixel=\"c.xyz = gain * tint\" ! cldownload ! appsink name=out max-buffers=1",
            each_element[i]);
    gdouble gain = 0, blue = 0;

    excuse_leak (rig, "gain");
    excuse_leak (rig, "tint");
    rig_play (rig);
    Color c = await_format (rig, "RGBA");
    fail_unless (c.r == 0 && c.g == 0.2 && c.b == 0.2);
    gst_child_proxy_get (
        GST_CHILD_PROXY (rig_element (rig, "it")), "gain::value", &gain, "tint::z", &blue, NULL);
    fail_unless (gain == 0.2 && blue == 1);
  }
}
GST_END_TEST

/* From 0 at the start, by 10 a frame. */
static void
bind_ramp (Rig *rig, const gchar *uniform)
{
  g_autoptr (GObject) child =
      gst_child_proxy_get_child_by_name (GST_CHILD_PROXY (rig_element (rig, "it")), uniform);
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 0, 0);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp), GST_SECOND, 300);
  gst_object_add_control_binding (GST_OBJECT (child),
      gst_direct_control_binding_new_absolute (GST_OBJECT (child), "value", ramp));
}

GST_START_TEST (a_uniform_follows_a_control_source_with_no_build)
{
  static const gchar *const codes[] = { "pixel=\"c.xy = (float2) (level, other) / 255\"",
    "source=\"kernel void k (write_only image2d_t dst, float level, int other) {" HERE
    "write_imagef (dst, p, (float4) (level, other, 0, 0) / 255); }\"" };

  for (guint i = 0; i < G_N_ELEMENTS (codes); i++) {
    g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clupload name=up ! clfilter name=it %s "
                                     "uniforms=u,other=7 ! cldownload ! appsink name=out",
        codes[i]);

    bind_ramp (rig, "level");
    rig_play (rig);
    fail_unless_equals_int (next_code (rig, 0), 0);

    guint builds = rig_count (rig, "builds");
    fail_unless_equals_int (next_code (rig, 0), 10);
    rig_set (rig, "it", "uniforms", "u,other=9");
    fail_unless_equals_int (next_code (rig, 1), 9);
    fail_unless_equals_int (next_code (rig, 0), 30);
    fail_unless_equals_int (rig_count (rig, "builds"), builds);

    /* Broken code is tried once, and the old code goes on following. */
    rig_set (rig, "it", i ? "source" : "pixel", "oops");
    next_code (rig, 0);
    rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "oops", NULL);
    fail_unless_equals_int (next_code (rig, 0), 50);
    fail_unless_equals_int (next_code (rig, 0), 60);
    fail_unless_equals_int (rig_count (rig, "builds"), builds + 1);
  }
}
GST_END_TEST

static Color
by_helpers (const Picture *input, gint x, gint y)
{
  Color near = color_mix (picture_at (input, x - 1, y), picture_at (input, x + 1, y), 0.5);
  Color c = color_mix (near, picture_sample (input, x + 0.75, y + 0.5), 0.25);

  return (Color){ c.r * 0.5, c.g * 0.5, 0.1 + (x + 0.5) / input->width / 2, 0.4 + 0.25 };
}

GST_START_TEST (helpers_use_pixels_variables_and_uniforms)
{
  GstVideoInfo info = video_info ("RGBA", 19, 5, NULL);
  const gchar *helpers = scratch_file ("helpers.cl",
      "#define NEIGHBOUR(dx) at (dx, 0)\n"
      "#define SMOOTH() smooth ()\n"
      "float4 near (void);\n"
      "float4 smooth () { return mix (near (), sample (pos.x + 0.75, pos.y + 0.5), share); }\n"
      "float4 near (void) { float pos = 0.5; return mix (NEIGHBOUR (-1), at (1, 0), pos); }\n"
      "static inline float ramp (float share) { return 3 * time + uv.x * share; }\n"
      "constant float gain = 0.25;\n"
      "float last (void) { float time[2] = { 0, gain }, index = 1; return curve[curve_length - 1] "
      "+ time[1] * index; }\n");
  g_autoptr (Rig) rig =
      rig_new ("clfilter location=%s uniforms=\"u,share=0.25,gain=0.5,curve=<0,0.4>\" "
               "pixel=\"float time = 9; "
               "c = (float4) (SMOOTH ().xy * gain, ramp (0.5), last ())\" ! clfilter "
               "source=\"float4 near (void) { return at (0, 0); }\" pixel=\"c = near ()\"",
          helpers);

  rig->n_pushed = 1;
  rig_check_filter (rig, &info, by_helpers, 1);
  EXPECT_REFUSAL ("clfilter name=it pixel=\"c = f ()\" source=\"float4 f (void) {\n return at (0, "
                  "0) * oops; }\"",
      "source:2", "oops");
}
GST_END_TEST

GST_START_TEST (pixel_code_reads_inputs_at_their_own_size)
{
  GstVideoInfo info = video_info ("RGBA", 9, 5, NULL), out;
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Picture) small = picture_read (&info, input, CHROMA_REPEAT),
                      large = picture_new (27, 10);
  g_autoptr (Rig) rig = rig_new (INVERT
      " ! tee name=t ! queue ! m.sink_0 t. ! queue ! clcrop left=4 ! m.sink_1 "
      "clmultifilter name=m pixel=\"c = (float4) (1 - input_at(0, pos * input_size(0) / size).x, "
      "1 - input_sample(0, uv * convert_float2(input_size(0))).y, 1 - input_at(1, pos.x, pos.y).z, "
      "input_size(1).x / 255.0)\" ! " DEVICE ",width=27,height=10");

  FOR_EACH_PIXEL (large, x, y)
    PIXEL (large, x, y) = (Color){ PIXEL (small, x / 3, y / 2).r,
      picture_sample (small, (x + 0.5) / 3, (y + 0.5) / 2).g, picture_at (small, x + 4, y).b,
      5 / 255. };

  g_autoptr (GstBuffer) output = rig_convert (rig, &info, input, &out),
                        expected = picture_write (large, &out, CHROMA_REPEAT);
  assert_frames_close (&out, output, expected, 1);
  EXPECT_REFUSAL (
      "clfilter name=it pixel=\"c = input_at(index, 0, 0)\"", "input_at", "written out");
  EXPECT_REFUSAL ("clfilter name=it pixel=\"c = input_at(1, 0, 0)\"", "1 input");
}
GST_END_TEST

static Color
equalised (const Picture *input, gint x, gint y)
{
  gdouble darker = 0;

  FOR_EACH_PIXEL (input, u, v)
    darker += PIXEL (input, u, v).g <= PIXEL (input, x, y).g;
  darker /= input->width * input->height;
  return (Color){ darker, darker, darker, 1 };
}

GST_START_TEST (results_are_tables_of_later_elements)
{
  GstVideoInfo info = video_info ("GRAY8", 32, 16, NULL);
  g_autoptr (Rig) rig =
      rig_new ("clfilter name=counts location=%s result-size=1024 result-on-device=true ! queue ! "
               "clfilter name=sums location=%s uniforms=u,counts=result:counts result-size=1024 "
               "result-on-device=true ! "
               "clfilter pixel=\"c.xyz = lookup(curve, c.x)\" uniforms=u,curve=result:sums",
          example ("histogram.cl"), example ("cumulate.cl"));

  for (guint i = 0; i < 4; i++)
    rig_check_filter (rig, &info, equalised, 1);

  g_autoptr (GstBuffer) input = noise_frame (&info, 1), output = rig_process (rig, &info, input);
  fail_if (gst_buffer_get_custom_meta (output, "GstCLResultMeta"));
}
GST_END_TEST

#define GIVES_INTS \
  "clfilter name=a result-size=8 source=\"kernel void k (global int *result) { result[0] = -3; " \
  "result[1] = 54; }\""

GST_START_TEST (a_result_is_converted_to_floats_or_refused)
{
  g_autoptr (Rig) rig = rig_new (GIVES_INTS " result-on-device=true ! clfilter pixel=\"c.x = (t[0] "
                                            "+ t[1] + t_length) / 255\" uniforms=u,t=result:a");

  fail_unless_equals_int (next_code (rig, 0), 53);
  EXPECT_REFUSAL (GIVES_INTS " ! clfilter name=it pixel=\"c.x = t[0]\" uniforms=u,t=result:a",
      "no result:a", "result-on-device=true");
  EXPECT_REFUSAL (GIVES_INTS
      " result-on-device=true ! clfilter name=it uniforms=u,t=result:a result-size=1 "
      "source=\"kernel void k (global const uchar *t, global uchar *result) { }\"",
      "holds int", "uchar");
}
GST_END_TEST

static Suite *
effects_suite (void)
{
  Suite *suite = suite_create ("effects");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, format_sets_the_output_and_can_change_while_playing);
  tcase_add_test (tcase, a_uniform_is_set_alone);
  tcase_add_test (tcase, a_uniform_follows_a_control_source_with_no_build);
  tcase_add_test (tcase, helpers_use_pixels_variables_and_uniforms);
  tcase_add_test (tcase, pixel_code_reads_inputs_at_their_own_size);
  tcase_add_test (tcase, results_are_tables_of_later_elements);
  tcase_add_test (tcase, a_result_is_converted_to_floats_or_refused);
  return suite;
}

GST_CHECK_MAIN (effects)
