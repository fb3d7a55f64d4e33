/* Chains of filters: how many launches they take, and that fusing changes no meaning. */
#include "support/rig.h"

#define SHIFT "clfilter pixel=\"c = at (1, 0)\""
#define GAIN(gain) "clfilter pixel=\"c = c * gain + bias\" uniforms=\"u," gain "\""

/* Sends one frame through the stages, and expects `n_passes` launches when fused. */
static void
check_chain (Rig *rig, GstVideoInfo info, const PixelFunc *stages, guint n_passes, guint tolerance)
{
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Picture) picture = picture_read (&info, input, CHROMA_REPEAT);
  g_autoptr (GstBuffer) expected = NULL;
  guint launches = rig_count (rig, "launches"), n_stages = 0;

  for (; stages[n_stages]; n_stages++) {
    Picture *next = picture_filter (picture, stages[n_stages]);

    g_free (picture);
    picture = next;
    gst_clear_buffer (&expected);
    expected = picture_write (picture, &info, CHROMA_REPEAT);
    if (is_fused ()) {
      picture_settle (picture, &info);
    } else {
      g_free (picture);
      picture = picture_read (&info, expected, CHROMA_REPEAT);
    }
  }

  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
  assert_frames_close (&info, output, expected, tolerance);
  fail_unless_equals_int (
      rig_count (rig, "launches") - launches, is_fused () ? n_passes : n_stages);
}

static void
check_rgba (const gchar *chain, const PixelFunc *stages, guint n_passes)
{
  g_autoptr (Rig) rig = rig_new ("%s", chain);

  check_chain (rig, video_info ("RGBA", 37, 11, NULL), stages, n_passes, 0);
}

static Color
shifted (const Picture *input, gint x, gint y)
{
  return picture_at (input, x + 1, y);
}

static Color
spread (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ c.r * 3 - 1, c.g, c.b / 2 + 0.3, c.a / 4 };
}

static Color
gathered_in (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ c.r / 4 + c.a / 2, c.g / 4 + 0.1, c.b / 4, c.a };
}

GST_START_TEST (a_format_between_filters_clamps_and_drops_colour_and_alpha)
{
  static const gchar *const formats[] = { "RGBA", "NV12", "GRAY8" };
  g_autoptr (Rig) rig =
      rig_new (GAIN ("gain=<3,1,0.5,0.25>,bias=<-1,0,0.3,0>") " ! clfilter pixel=\"c.xyz = c.xyz * "
                                                              "gain + (float3) (c.w / 2, 0.1, 0)\" "
                                                              "uniforms=\"u,gain=0.25\"");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    check_chain (rig, video_info (formats[i], 37, 11, NULL),
        (PixelFunc[]){ spread, gathered_in, NULL }, 1, 1);
}
GST_END_TEST

GST_START_TEST (a_pass_has_one_gather)
{
  check_rgba (
      INVERT " ! " SHIFT " ! " INVERT, (PixelFunc[]){ inverted, shifted, inverted, NULL }, 1);
  check_rgba (SHIFT " ! " SHIFT, (PixelFunc[]){ shifted, shifted, NULL }, 2);
  /* A gather with a loop does not recompute what came before for each of its pixels. */
  check_rgba (INVERT " ! clfilter pixel=\"for (int i = 0; i < 2; i++) c = at (i, 0)\"",
      (PixelFunc[]){ inverted, shifted, NULL }, 2);
}
GST_END_TEST

#define HELPED(name, body) \
  "clfilter pixel=\"c.xyz = " name " (c.xyz)\" source=\"float3 " name " (float3 v) { return " body \
  "; }\""

GST_START_TEST (only_helpers_that_clash_split_a_pass)
{
  check_rgba (HELPED ("f", "1 - v") " ! " HELPED ("g", "v") " ! " HELPED ("f", "1 - v"),
      (PixelFunc[]){ inverted, unchanged, inverted, NULL }, 1);
  check_rgba (
      HELPED ("f", "1 - v") " ! " HELPED ("f", "v"), (PixelFunc[]){ inverted, unchanged, NULL }, 2);
  /* The first filter's macro must not reach the second. */
  check_rgba ("clfilter pixel=\"c = c\" build-options=-DFLIP ! "
              "clfilter pixel=\"#ifndef FLIP\nc.xyz = 1 - c.xyz;\n#endif\"",
      (PixelFunc[]){ unchanged, inverted, NULL }, 2);
  check_rgba (INVERT " build-options=-cl-mad-enable ! " INVERT,
      (PixelFunc[]){ inverted, inverted, NULL }, 2);
}
GST_END_TEST

static gchar *
repeat (const gchar *element, guint times)
{
  GString *chain = g_string_new (element);

  for (guint i = 1; i < times; i++)
    g_string_append_printf (chain, " ! %s", element);
  return g_string_free (chain, FALSE);
}

GST_START_TEST (a_chain_past_any_limit_is_split)
{
  g_autoptr (GString) sum = g_string_new ("1");
  g_autoptr (GString) uniforms = g_string_new ("u");
  GstVideoInfo info = video_info ("RGBA", 37, 11, NULL);

  /* 40 numbers each: 31 such filters are more than any driver takes in one kernel. */
  for (guint i = 0; i < 10; i++) {
    g_string_append_printf (sum, " + v%u.w", i);
    g_string_append_printf (uniforms, ",v%u=<1,2,3,0>", i);
  }

  g_autofree gchar *heavy = g_strdup_printf (
      "clfilter pixel=\"c.xyz = %s - c.xyz\" uniforms=\"%s\"", sum->str, uniforms->str);
  for (guint i = 0; i < 2; i++) {
    g_autofree gchar *chain = i ? repeat (heavy, 31) : repeat (INVERT, 65);
    g_autoptr (Rig) rig = rig_new ("%s", chain);

    rig_check_filter (rig, &info, inverted, 0);
    fail_unless (rig_count (rig, "launches") > 1);
    fail_unless (rig_count (rig, "launches") < 10 || !is_fused ());
  }
}
GST_END_TEST

GST_START_TEST (one_upload_and_download_across_queues_bins_and_tees)
{
  GstVideoInfo info = video_info ("RGBA", 37, 11, NULL);
  g_autoptr (Rig) rig =
      rig_parse ("appsrc name=in ! clupload name=up ! queue ! " INVERT " name=first "
                 "( queue name=inside ! " SHIFT " ! " INVERT
                 " name=last ) first. ! inside. last. ! tee name=t "
                 "t. ! queue ! cldownload ! appsink name=out t. ! queue ! cldownload ! appsink "
                 "name=other sync=false");

  rig_play (rig);
  for (guint i = 0; i < 5; i++) {
    rig_check_filter (rig, &info, shifted, 0);
    gst_sample_unref (rig_pull_from (rig, "other"));
  }
  fail_unless_equals_int (rig_count (rig, "uploads"), 5);
  fail_unless_equals_int (rig_count (rig, "downloads"), 5);
  fail_unless_equals_int (rig_count (rig, "launches"), is_fused () ? 5 : 15);
}
GST_END_TEST

static Color
shifted_by_seven (const Picture *input, gint x, gint y)
{
  return picture_at (input, x + 7, y);
}

/* Of the three branches one needs the frame, one reads it in a further pass, and one fuses. */
GST_START_TEST (the_passes_before_a_tee_run_once)
{
  GstVideoInfo info = video_info ("RGBA", 37, 11, NULL);
  g_autofree gchar *chain = repeat (SHIFT, 6);
  g_autoptr (Rig) rig =
      rig_parse ("appsrc name=in ! clupload name=up ! %s ! tee name=t "
                 "t. ! queue ! cldownload ! appsink name=plain sync=false "
                 "t. ! queue ! " SHIFT " ! cldownload ! appsink name=out "
                 "t. ! queue ! " INVERT " ! cldownload ! appsink name=fused sync=false",
          chain);

  rig_play (rig);
  for (guint i = 0; i < 50; i++) {
    rig_check_filter (rig, &info, shifted_by_seven, 0);
    gst_sample_unref (rig_pull_from (rig, "plain"));
    gst_sample_unref (rig_pull_from (rig, "fused"));
  }
  fail_unless_equals_int (rig_count (rig, "launches"), 50 * (6 + 2));
}
GST_END_TEST

static Color
darkened_and_restored (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  /* Unfused, the frame in between is black. */
  return is_fused () ? c : (Color){ 0 };
}

static GstPadProbeReturn
compute_now (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  guint8 byte;

  fail_unless_equals_int (gst_buffer_extract (GST_PAD_PROBE_INFO_BUFFER (info), 0, &byte, 1), 1);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (looking_at_a_frame_does_not_change_what_fuses)
{
  GstVideoInfo info = video_info ("RGBA", 37, 11, NULL);
  g_autoptr (Rig) rig =
      rig_new (GAIN ("gain=0.001,bias=0") " name=it ! " GAIN ("gain=1000,bias=0"));
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig_element (rig, "it"), "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, compute_now, NULL, NULL);
  rig_check_filter (rig, &info, darkened_and_restored, 0);
}
GST_END_TEST

/* It changes nothing, but the scheduler cannot know that. */
#define COSTLY \
  "clfilter pixel=\"for (int i = 0; i < 2; i++) for (int k = 0; k < 2; k++) for (int n = 0; n < " \
  "2; n++) c.xyz = 1 - c.xyz\""

/* Fused, the code would run 36 times for each input pixel. Beside such code it costs little to
 * refine the frame between, so the picture is the one that fusing would have given. */
GST_START_TEST (costly_code_is_not_fused_with_an_enlargement)
{
  GstVideoInfo in = video_info ("NV12", 320, 180, "colorimetry=bt709"),
               out = video_info ("NV12", 960, 540, "colorimetry=bt709");
  g_autoptr (GstBuffer) input = noise_frame (&in, 1);
  g_autoptr (Picture) small = picture_read (&in, input, CHROMA_SITED),
                      large = picture_new (out.width, out.height);
  g_autoptr (Rig) rig = rig_new (COSTLY " ! video/x-raw(memory:CLMemory),width=320 ! clconvert");

  picture_settle (small, &in);
  FOR_EACH_PIXEL (large, x, y)
    PIXEL (large, x, y) = picture_sample (small, (x + 0.5) / 3, (y + 0.5) / 3);
  rig_ask_for (rig, &out);

  g_autoptr (GstBuffer) expected = picture_write (large, &out, CHROMA_SITED),
                        output = rig_process (rig, &in, input);
  fail_unless_equals_int (rig_count (rig, "launches"), 2);
  if (is_fused ())
    assert_frames_close (&out, output, expected, 1);
}
GST_END_TEST

GST_START_TEST (costly_code_before_a_tee_runs_once_and_cheap_code_in_each_branch)
{
  GstVideoInfo info = video_info ("RGBA", 640, 360, NULL);

  for (guint costly = 0; costly < 2; costly++) {
    g_autoptr (Rig) rig =
        rig_parse ("appsrc name=in ! clupload name=up ! clfilter pixel=\"%s\" ! tee name=t t. ! "
                   "queue ! " INVERT " ! cldownload ! appsink name=out t. ! queue ! " INVERT
                   " ! cldownload ! appsink name=other sync=false",
            costly ? "for (int i = 0; i < 2; i++) c = c" : "c = c");

    rig_play (rig);
    rig_check_filter (rig, &info, inverted, 0);
    gst_sample_unref (rig_pull_from (rig, "other"));
    fail_unless_equals_int (rig_count (rig, "launches"), costly || !is_fused () ? 3 : 2);
  }
}
GST_END_TEST

static Suite *
fusion_suite (void)
{
  Suite *suite = suite_create ("fusion");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_format_between_filters_clamps_and_drops_colour_and_alpha);
  tcase_add_test (tcase, a_pass_has_one_gather);
  tcase_add_test (tcase, only_helpers_that_clash_split_a_pass);
  tcase_add_test (tcase, a_chain_past_any_limit_is_split);
  tcase_add_test (tcase, one_upload_and_download_across_queues_bins_and_tees);
  tcase_add_test (tcase, the_passes_before_a_tee_run_once);
  tcase_add_test (tcase, looking_at_a_frame_does_not_change_what_fuses);
  tcase_add_test (tcase, costly_code_is_not_fused_with_an_enlargement);
  tcase_add_test (tcase, costly_code_before_a_tee_runs_once_and_cheap_code_in_each_branch);
  return suite;
}

GST_CHECK_MAIN (fusion)
