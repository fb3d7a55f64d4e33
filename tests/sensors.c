/* Samples in the low bits of 16, against integer arithmetic. */
#include "support/samples.h"
#include "support/shim.h"

static void
assert_stretched (Rig *rig, const gchar *format, guint bits)
{
  g_autoptr (Samples) input = samples_new (format, 256, 256);

  FOR_EACH_PIXEL (input, x, y)
    CODE (input, x, y) = (256 * y + x) & samples_top (input);

  g_autoptr (Samples) output = samples_process (rig, input);
  FOR_EACH_PIXEL (input, x, y)
    assert_code (
        output, x, y, (gdouble) CODE (input, x, y) * samples_top (input) / ((1 << bits) - 1));
}

GST_START_TEST (every_code_is_stretched_and_higher_ones_saturate)
{
  g_autoptr (Rig) rig = rig_new ("identity");

  assert_stretched (rig, "GRAY16_LE", 16);
  fail_unless_equals_int (rig_count (rig, "launches"), 0);
  for (guint bits = 10; bits <= 16; bits += 2) {
    g_object_set (rig_element (rig, "up"), "significant-bits", bits, NULL);
    assert_stretched (rig, "GRAY16_LE", bits);
  }
  fail_unless_equals_int (rig_count (rig, "launches"), 3);
  rig_set (rig, "up", "significant-bits", "12");
  assert_stretched (rig, "GRAY16_BE", 12);
  assert_stretched (rig, "rggb16le", 12);
  assert_stretched (rig, "rggb12le", 12);
}
GST_END_TEST

GST_START_TEST (the_stretch_joins_the_next_pass_and_saturates_there_too)
{
  g_autoptr (Samples) input = samples_noise ("GRAY16_LE", 1);
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clfilterbin name=up significant-bits=14 "
                                   "chain=\"clfilter pixel=c/=2\" ! appsink name=out");

  rig_play (rig);

  g_autoptr (Samples) output = samples_process (rig, input);
  FOR_EACH_PIXEL (input, x, y)
    assert_code (output, x, y, MIN (CODE (input, x, y), 16383) * 65535. / 16383 / 2);
  fail_unless_equals_int (rig_count (rig, "launches"), 1);
}
GST_END_TEST

GST_START_TEST (other_formats_pass_with_a_warning)
{
  static const gchar *const formats[] = { "GRAY8", "RGBA64_LE", "P016_LE" };
  g_autoptr (Rig) rig = rig_new ("identity");

  rig_set (rig, "up", "significant-bits", "12");
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    GstVideoInfo info = video_info (formats[i], 16, 8, NULL);
    g_autoptr (GstBuffer) input = noise_frame (&info, i), output = rig_process (rig, &info, input);

    assert_frames_close (&info, output, input, 0);
    rig_expect_message (rig, GST_MESSAGE_WARNING, "up", "significant-bits=12", formats[i], NULL);
  }
}
GST_END_TEST

GST_START_TEST (a_live_stream_takes_new_bits_with_no_build)
{
  g_autoptr (Rig) rig =
      rig_parse ("appsrc name=in is-live=true ! clupload name=up ! cldownload ! appsink name=out");

  rig_play (rig);
  /* No other test has this format, and so its kernel. */
  assert_stretched (rig, "gbrg14le", 14);
  shim_holds_builds = TRUE;
  rig_set (rig, "up", "significant-bits", "10");
  assert_stretched (rig, "gbrg14le", 10);
  shim_holds_builds = FALSE;
}
GST_END_TEST

static Suite *
sensors_suite (void)
{
  Suite *suite = suite_create ("sensors");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, every_code_is_stretched_and_higher_ones_saturate);
  tcase_add_test (tcase, the_stretch_joins_the_next_pass_and_saturates_there_too);
  tcase_add_test (tcase, other_formats_pass_with_a_warning);
  tcase_add_test (tcase, a_live_stream_takes_new_bits_with_no_build);
  return suite;
}

GST_CHECK_MAIN (sensors)
