/* clmotion. At 320x240 its cells are 16 pixels. */
#include "support/rig.h"

#include <stdio.h>

#define CELL 16
#define SIDE 40

/* The photograph under some light, with noise of sigma 10 and a white square if x is not -1. */
static GstBuffer *
scene (const GstVideoInfo *info, gdouble gain, gdouble offset, gint left, gint top)
{
  g_autoptr (Picture) photograph = picture_load ("coffee"),
                      picture = picture_new (info->width, info->height);

  FOR_EACH_PIXEL (picture, x, y) {
    gboolean square = left >= 0 && x >= left && x < left + SIDE && y >= top && y < top + SIDE;
    gdouble grey = square ? 1
                          : 0.1 +
            0.6 *
                PIXEL (photograph, x * photograph->width / info->width,
                    y * photograph->height / info->height)
                    .g;

    grey = grey * gain + offset +
        (g_random_double () + g_random_double () + g_random_double () - 1.5) * 20 / 255;
    PIXEL (picture, x, y) = (Color){ grey, grey, grey, 1 };
  }
  return picture_write (picture, info, CHROMA_REPEAT);
}

static gchar *
find (Rig *rig, gdouble gain, gdouble offset, gint left, gint top)
{
  GstVideoInfo info = video_info ("NV12", 320, 240, NULL);
  g_autoptr (GstBuffer) input = scene (&info, gain, offset, left, top);
  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);

  return describe_regions (output);
}

static Rig *
start (const gchar *properties)
{
  Rig *rig =
      rig_parse ("appsrc name=in ! clupload name=up ! clmotion %s ! appsink name=out", properties);

  g_random_set_seed (1);
  rig_play (rig);
  return rig;
}

/* The square is there from the first frame, so the background starts with its ghost. */
GST_START_TEST (a_moving_square_is_found_within_one_cell)
{
  g_autoptr (Rig) rig = start ("");

  for (gint i = 0; i < 45; i++) {
    gint left = 20 + 5 * i, top = 30 + 3 * i, x, y, width, height, length = 0;
    g_autofree gchar *found = find (rig, 1, 0, left, top);

    /* Until then the ghost is being uncovered, which is motion too. */
    if (i < 10)
      continue;
    sscanf (found, "motion %d,%d %dx%d;%n", &x, &y, &width, &height, &length);
    fail_unless (length > 0 && !found[length], "frame %d: %s", i, found);
    fail_unless (ABS (x - left) <= CELL && ABS (y - top) <= CELL &&
            ABS (x + width - left - SIDE) <= CELL && ABS (y + height - top - SIDE) <= CELL,
        "at %d,%d: %s", left, top, found);
  }
  fail_unless_equals_int (rig_count (rig, "downloads"), 0);
}
GST_END_TEST

GST_START_TEST (noise_a_fade_and_a_switched_light_are_no_motion)
{
  g_autoptr (Rig) rig = start ("");

  for (gint i = 0; i < 60; i++) {
    gdouble gain = i < 15 ? 1 : i < 45 ? 1 - (i - 15) / 33. : 0.9;
    g_autofree gchar *found = find (rig, gain, i < 50 ? 0 : 0.2, -1, -1);

    fail_unless_equals_string (found, "");
  }

  g_autofree gchar *found = find (rig, 0.9, 0.1, 160, 16);
  fail_unless_equals_string (found, "motion 160,16 48x48;");
}
GST_END_TEST

GST_START_TEST (small_and_ignored_areas_do_not_count)
{
  static const gchar *const cases[][2] = { { "min-area=2304", "motion 160,16 48x48;" },
    { "min-area=2305", "" }, { "ignore-regions=\"<<0,0,4,4>,<150,0,100,100>>\"", "" },
    { "ignore-regions=\"<0,0,170,99>\"", "motion 176,16 32x48;" }, { "threshold=0.95", "" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = start (cases[i][0]);

    g_free (find (rig, 1, 0, -1, -1));
    g_autofree gchar *found = find (rig, 1, 0, 160, 16);
    fail_unless_equals_string (found, cases[i][1]);
  }
  EXPECT_REFUSAL (
      "clmotion name=it ignore-regions=\"<<1,2,3>>\"", "ignore-regions", "four numbers");
}
GST_END_TEST

static GstPadProbeReturn
note (GstPad *pad, GstPadProbeInfo *info, gpointer seen)
{
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER || GST_EVENT_TYPE (info->data) == GST_EVENT_GAP)
    g_string_append_c (seen, info->type & GST_PAD_PROBE_TYPE_BUFFER ? 'F' : '.');
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (the_gate_turns_still_frames_into_gaps_and_says_so)
{
  GstVideoInfo info = video_info ("NV12", 320, 240, NULL);
  g_autoptr (GString) seen = g_string_new (NULL), said = g_string_new (NULL);
  g_autoptr (Rig) rig = start ("gate=true hold=90000000");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (rig->out), "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, note, seen, NULL);
  for (gint i = 0; i < 14; i++) {
    g_autoptr (GstBuffer) input = scene (&info, 1, 0, i < 6 ? -1 : 10 * MIN (i, 8), 50);

    rig_push (rig, &info, input);
  }
  gst_app_src_end_of_stream (rig->in);
  for (GstSample *sample; (sample = gst_app_sink_pull_sample (rig->out));)
    gst_sample_unref (sample);
  fail_unless_equals_string (seen->str, "FFF...FFFFF...");

  for (GstMessage *message;
       (message = gst_bus_pop_filtered (GST_ELEMENT_BUS (rig->pipeline), GST_MESSAGE_ELEMENT));) {
    g_autofree gchar *text = gst_structure_to_string (gst_message_get_structure (message));

    g_string_append (said, text);
    gst_message_unref (message);
  }
  fail_unless_equals_string (said->str,
      "cl-motion, moving=(boolean)true, timestamp=(guint64)200000000;"
      "cl-motion, moving=(boolean)false, timestamp=(guint64)366666666;");
}
GST_END_TEST

/* Only a background that has learnt the square shows it leaving. */
GST_START_TEST (the_learning_rate_decides_what_the_background_is)
{
  for (gint rate = 0; rate < 2; rate++) {
    g_autoptr (Rig) rig = start (rate ? "learning-rate=1" : "learning-rate=0");

    g_free (find (rig, 1, 0, -1, -1));
    g_free (find (rig, 1, 0, 160, 16));
    g_autofree gchar *found = find (rig, 1, 0, -1, -1);
    fail_unless_equals_string (found, rate ? "motion 160,16 48x48;" : "");
  }
}
GST_END_TEST

/* The frames of the photograph in which something moves, as a character for each. Its light is a
 * function of `uv` and `index`, and it has noise. */
static gchar *
watch (const gchar *light, guint n_frames)
{
  GstVideoInfo info = video_info ("RGBA", 320, 240, NULL);
  g_autoptr (Picture) photograph = picture_load ("coffee"), picture = picture_new (320, 240);
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clupload ! clfilter pixel=\"uint h = (pos.x + "
                                   "320 * (pos.y + 240 * index)) * 2654435761u; "
                                   "h = (h ^ h >> 15) * 2246822519u; c.xyz = c.xyz * (%s) + ((h >> "
                                   "24) - 127.5) / 2000\" ! clmotion ! appsink name=out",
      light);
  GString *seen = g_string_new (NULL);

  FOR_EACH_PIXEL (picture, x, y)
    PIXEL (picture, x, y) =
        PIXEL (photograph, x * photograph->width / 320, y * photograph->height / 240);

  g_autoptr (GstBuffer) input = picture_write (picture, &info, CHROMA_REPEAT);
  rig_play (rig);
  for (guint i = 0; i < n_frames; i++) {
    g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
    g_autofree gchar *found = describe_regions (output);

    g_string_append_c (seen, *found ? 'M' : '.');
  }
  return g_string_free (seen, FALSE);
}

GST_START_TEST (an_uneven_light_and_one_that_clips_are_no_motion)
{
  static const gchar *const lights[] = { "index < 5 ? 0.7 : 1.2 - length(uv - 0.5)",
    "index < 5 ? 1 : 2", "clamp(1 + (index - 5.0) / 30, 1.0, 2.0)", "index < 3 ? 0 : 1" };

  for (guint i = 0; i < G_N_ELEMENTS (lights); i++) {
    g_autofree gchar *seen = watch (lights[i], 50);

    /* A picture that comes out of black is new, once. */
    fail_if (strchr (seen + (i == 3 ? 4 : 0), 'M'), "%s: %s", lights[i], seen);
  }

  /* So is a small spot of light. */
  g_autofree gchar *seen =
      watch ("index < 5 ? 0.7 : 0.7 + 0.6 * exp(-30 * dot(uv - 0.5, uv - 0.5))", 700);
  fail_if (strchr (seen + 20, 'M'), "%s", seen);
}
GST_END_TEST

GST_START_TEST (what_leaves_the_first_frame_leaves_no_ghost)
{
  g_autoptr (Rig) rig = start ("");

  g_free (find (rig, 1, 0, 32, 32));
  for (gint i = 0; i < 3; i++) {
    g_autofree gchar *found = find (rig, 1, 0, 160, 16 + 64 * i);
    g_autofree gchar *expected = g_strdup_printf ("motion 160,%d 48x48;", 16 + 64 * i);

    fail_unless_equals_string (found, expected);
  }
}
GST_END_TEST

static Suite *
motion_suite (void)
{
  Suite *suite = suite_create ("motion");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_moving_square_is_found_within_one_cell);
  tcase_add_test (tcase, noise_a_fade_and_a_switched_light_are_no_motion);
  tcase_add_test (tcase, small_and_ignored_areas_do_not_count);
  tcase_add_test (tcase, the_gate_turns_still_frames_into_gaps_and_says_so);
  tcase_add_test (tcase, the_learning_rate_decides_what_the_background_is);
  tcase_add_test (tcase, an_uneven_light_and_one_that_clips_are_no_motion);
  tcase_add_test (tcase, what_leaves_the_first_frame_leaves_no_ghost);
  return suite;
}

GST_CHECK_MAIN (motion)
