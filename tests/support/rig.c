/* Runs a pipeline for a test. */
#include "rig.h"

#define PATIENCE (120 * GST_SECOND)

/* All that GStreamer has of integers, but for the tiled and the paletted ones. */
const gchar *const *
all_formats (void)
{
  static const gchar *names[256];
  guint n_formats, count = 0;
  const GstVideoFormat *formats = gst_video_formats_raw (&n_formats);

  for (guint i = 0; i < n_formats; i++) {
    const GstVideoFormatInfo *format = gst_video_format_get_info (formats[i]);

    if (!GST_VIDEO_FORMAT_INFO_IS_TILED (format) && !GST_VIDEO_FORMAT_INFO_HAS_PALETTE (format))
      names[count++] = format->name;
  }
  return names;
}

/* The bin owns it. */
GstElement *
rig_element (Rig *rig, const gchar *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (rig->pipeline), name);

  return element;
}

static Rig *
parse (const gchar *description)
{
  g_autoptr (GError) error = NULL;
  Rig *rig = g_new0 (Rig, 1);

  rig->pipeline = gst_parse_launch (description, &error);
  fail_if (error != NULL, "%s: %s", description, error ? error->message : "");
  rig->in = (GstAppSrc *) rig_element (rig, "in");
  rig->out = (GstAppSink *) rig_element (rig, "out");
  if (rig->in)
    g_object_set (rig->in, "format", GST_FORMAT_TIME, NULL);
  if (rig->out)
    g_object_set (rig->out, "sync", FALSE, "enable-last-sample", FALSE, NULL);
  return rig;
}

/* A whole pipeline, not started. */
Rig *
rig_parse (const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree gchar *description = g_strdup_vprintf (format, args);
  va_end (args);
  return parse (description);
}

/* The given elements between an appsrc with its upload and a download with its appsink, playing. */
Rig *
rig_new (const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree gchar *middle = g_strdup_vprintf (format, args);
  va_end (args);

  Rig *rig =
      rig_parse ("appsrc name=in ! clupload name=up ! %s ! cldownload ! appsink name=out", middle);
  rig_play (rig);
  return rig;
}

static GstMessage *
pop (Rig *rig, GstMessageType types, GstClockTime timeout)
{
  return gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (rig->pipeline), timeout, types);
}

static gchar *
text_of (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  gst_structure_get (gst_message_get_structure (message), "gerror", G_TYPE_ERROR, &error, NULL);
  return g_strdup (error->message);
}

/* Leaves the complaint on the bus, and drops any other messages before it. */
gboolean
rig_has_complaint (Rig *rig)
{
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_peek (GST_ELEMENT_BUS (rig->pipeline));

    if (!message || GST_MESSAGE_TYPE (message) & (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING))
      return message != NULL;
    gst_message_unref (pop (rig, GST_MESSAGE_ANY, 0));
  }
}

/* Empties the bus, whose messages hold their elements. */
void
rig_assert_no_complaint (Rig *rig)
{
  GstMessage *message = pop (rig, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING, 0);

  /* A source adds its own error to any that stops it. */
  while (message && rig->has_failed && GST_IS_BASE_SRC (GST_MESSAGE_SRC (message))) {
    gst_message_unref (message);
    message = pop (rig, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING, 0);
  }
  if (message)
    fail ("%s: %s %s", GST_MESSAGE_SRC_NAME (message), text_of (message),
        gst_structure_get_string (gst_message_get_structure (message), "debug"));
}

void
rig_play (Rig *rig)
{
  if (gst_element_set_state (rig->pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    rig_assert_no_complaint (rig);
    fail ("the pipeline did not start, and gave no reason");
  }
}

/* Adds a source to a pipeline that has given a frame. The pipeline may still be on its way to
 * PLAYING then, and would start the source before it is linked. */
void
rig_add_source (Rig *rig, GstElement *source)
{
  gst_element_get_state (rig->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  fail_unless (gst_bin_add (GST_BIN (rig->pipeline), source));
}

/* For a pipeline whose further complaints are of no interest. */
void
rig_stop_and_forget (Rig *rig)
{
  gst_element_set_state (rig->pipeline, GST_STATE_NULL);
}

void
rig_free (Rig *rig)
{
  rig_assert_no_complaint (rig);
  gst_element_set_state (rig->pipeline, GST_STATE_NULL);
  /* A bin finishes prerolling on a thread of GStreamer's, which must not be the one to free it. */
  for (guint i = 0; GST_OBJECT_REFCOUNT_VALUE (rig->pipeline) > 1 && i < 1000; i++)
    g_usleep (1000);
  gst_object_unref (rig->pipeline);
  g_free (rig);
}

/* Pushes a shallow copy. */
void
rig_push_to (Rig *rig, const gchar *source, const GstVideoInfo *info, GstBuffer *buffer,
    GstClockTime pts, GstClockTime duration)
{
  GstAppSrc *element = GST_APP_SRC (rig_element (rig, source));
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);
  GstBuffer *copy = gst_buffer_copy (buffer);

  GST_BUFFER_PTS (copy) = pts;
  GST_BUFFER_DURATION (copy) = duration;
  gst_app_src_set_caps (element, caps);
  fail_unless_equals_int (gst_app_src_push_buffer (element, copy), GST_FLOW_OK);
}

/* Into "in", with the next timestamp. */
void
rig_push (Rig *rig, const GstVideoInfo *info, GstBuffer *buffer)
{
  rig_push_to (rig, "in", info, buffer, gst_util_uint64_scale (rig->n_pushed++, GST_SECOND, 30),
      GST_BUFFER_DURATION (buffer));
}

void
rig_flush (Rig *rig)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig_element (rig, "up"), "sink");
  g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);

  fail_unless (gst_pad_send_event (pad, gst_event_new_flush_start ()));
  fail_unless (gst_pad_send_event (pad, gst_event_new_flush_stop (FALSE)));
  fail_unless (gst_pad_send_event (pad, g_steal_pointer (&segment)));
}

GstSample *
rig_pull_from (Rig *rig, const gchar *sink)
{
  GstAppSink *element = GST_APP_SINK (rig_element (rig, sink));
  GQueue warnings = G_QUEUE_INIT;
  GstSample *sample = NULL;

  for (GstClockTime waited = 0; !sample && waited < PATIENCE; waited += GST_SECOND) {
    sample = gst_app_sink_try_pull_sample (element, GST_SECOND);
    for (GstMessage *message;
         !sample && (message = pop (rig, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING, 0));) {
      if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
        fail ("%s", text_of (message));
      g_queue_push_tail (&warnings, message);
    }
  }
  fail_unless (sample != NULL, "no frame reached %s", sink);
  /* A test may yet ask for these. */
  while (warnings.length > 0)
    gst_bus_post (GST_ELEMENT_BUS (rig->pipeline), g_queue_pop_head (&warnings));
  return sample;
}

GstBuffer *
rig_pull (Rig *rig)
{
  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");

  return gst_buffer_ref (gst_sample_get_buffer (sample));
}

GstBuffer *
rig_process (Rig *rig, const GstVideoInfo *info, GstBuffer *buffer)
{
  rig_push (rig, info, buffer);
  return rig_pull (rig);
}

/* The same where the output's caps, which go in *out, are not the input's. */
GstBuffer *
rig_convert (Rig *rig, const GstVideoInfo *info, GstBuffer *input, GstVideoInfo *out)
{
  rig_push (rig, info, input);

  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  fail_unless (gst_video_info_from_caps (out, gst_sample_get_caps (sample)));
  return gst_buffer_ref (gst_sample_get_buffer (sample));
}

/* Sends the picture through in that format. */
Picture *
rig_filter_picture (Rig *rig, const gchar *format, const Picture *picture)
{
  GstVideoInfo in = video_info (format, picture->width, picture->height, NULL), out;
  g_autoptr (GstBuffer) input = picture_write (picture, &in, CHROMA_SITED);
  g_autoptr (GstBuffer) output = rig_convert (rig, &in, input, &out);

  return picture_read (&out, output, CHROMA_SITED);
}

/* Compares with what tests/data/opencv.py made of the photograph. */
void
rig_check_photograph (Rig *rig, const gchar *reference, gint margin, gdouble least_psnr)
{
  g_autofree gchar *name = g_strconcat ("opencv/", reference, NULL);
  g_autoptr (Picture) photograph = picture_load ("coffee"), expected = picture_load (name);
  g_autoptr (Picture) actual = rig_filter_picture (rig, "RGBx", photograph);
  gdouble psnr = picture_psnr (actual, expected, margin);

  GST_INFO ("%s: %.1f dB", reference, psnr);
  fail_unless (psnr >= least_psnr, "%s: %.1f dB", reference, psnr);
}

static GstPadProbeReturn
drop_reconfigure (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_EVENT_TYPE (info->data) == GST_EVENT_RECONFIGURE ? GST_PAD_PROBE_DROP
                                                              : GST_PAD_PROBE_OK;
}

/* Makes the sink take only such frames from now on. */
void
rig_ask_for (Rig *rig, const GstVideoInfo *info)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (rig->out), "sink");

  g_autoptr (GstPad) first = gst_pad_get_peer (GST_BASE_SRC_PAD (rig->in));
  /* A source that is just back from its last frame would try its old caps against the new sink. */
  gulong probe =
      gst_pad_add_probe (first, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, drop_reconfigure, NULL, NULL);

  gst_app_sink_set_caps (rig->out, caps);
  gst_pad_push_event (pad, gst_event_new_reconfigure ());
  gst_pad_remove_probe (first, probe);
}

/* What GStreamer's own elements make of one frame. */
GstBuffer *
run_stock (const gchar *elements, const GstVideoInfo *info, GstBuffer *input, GstVideoInfo *out)
{
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! %s ! appsink name=out", elements);

  rig_play (rig);
  return rig_convert (rig, info, input, out);
}

/* Waits for the end of the stream. */
void
rig_finish (Rig *rig)
{
  if (rig->in)
    gst_app_src_end_of_stream (rig->in);

  g_autoptr (GstMessage) message =
      pop (rig, GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING, PATIENCE);
  fail_unless (message != NULL, "the stream did not end");
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_EOS)
    fail ("%s: %s", GST_MESSAGE_SRC_NAME (message), text_of (message));
}

void
rig_set (Rig *rig, const gchar *element, const gchar *property, const gchar *value)
{
  gst_util_set_object_arg (G_OBJECT (rig_element (rig, element)), property, value);
}

/* One of the counts of the element "up". */
guint
rig_count (Rig *rig, const gchar *name)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 count = 0;

  g_object_get (rig_element (rig, "up"), "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, name, &count));
  return count;
}

/* The next error or warning must be this one, and have all the given words. */
void
rig_expect_message (Rig *rig, GstMessageType type, const gchar *element, ...)
{
  g_autoptr (GstMessage) message = pop (rig, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING, PATIENCE);
  fail_unless (message != NULL, "%s did not complain", element);

  g_autofree gchar *text = text_of (message);
  const gchar *words;
  va_list args;

  fail_unless (
      GST_MESSAGE_TYPE (message) == type && g_str_equal (GST_MESSAGE_SRC_NAME (message), element),
      "%s from %s: %s", GST_MESSAGE_TYPE_NAME (message), GST_MESSAGE_SRC_NAME (message), text);
  rig->has_failed |= type == GST_MESSAGE_ERROR;
  va_start (args, element);
  while ((words = va_arg (args, const gchar *)))
    fail_unless (strstr (text, words) != NULL, "no \"%s\" in: %s", words, text);
  va_end (args);
}

/* A plain pipeline must fail to start, in these words. */
void
expect_no_start (const gchar *words, const gchar *more_words)
{
  g_autoptr (Rig) rig =
      rig_parse ("videotestsrc ! clupload ! " INVERT " ! cldownload name=first ! fakesink");

  fail_unless_equals_int (
      gst_element_set_state (rig->pipeline, GST_STATE_PLAYING), GST_STATE_CHANGE_FAILURE);
  rig_expect_message (rig, GST_MESSAGE_ERROR, "first", words, more_words, NULL);
}

void
assert_frames_close (
    const GstVideoInfo *info, GstBuffer *actual, GstBuffer *expected, guint tolerance)
{
  guint difference = frames_differ_by (info, actual, expected);

  fail_unless (difference <= tolerance, "%s %dx%d is off by %u codes", GST_VIDEO_INFO_NAME (info),
      info->width, info->height, difference);
}

void
assert_same_bytes (GstBuffer *actual, GstBuffer *expected)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (expected, &map, GST_MAP_READ));
  fail_unless_equals_uint64 (gst_buffer_get_size (actual), map.size);
  fail_unless (gst_buffer_memcmp (actual, 0, map.data, map.size) == 0, "the bytes differ");
  gst_buffer_unmap (expected, &map);
}

/* Sends one frame of noise through. */
void
rig_check_filter (Rig *rig, const GstVideoInfo *info, PixelFunc reference, guint tolerance)
{
  g_autoptr (GstBuffer) input = noise_frame (info, rig->n_pushed);
  g_autoptr (GstBuffer) expected =
      reference == unchanged ? gst_buffer_ref (input) : frame_filter (info, input, reference);
  g_autoptr (GstBuffer) actual = rig_process (rig, info, input);

  assert_frames_close (info, actual, expected, tolerance);
}

Color
unchanged (const Picture *input, gint x, gint y)
{
  return PIXEL (input, x, y);
}

Color
inverted (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ 1 - c.r, 1 - c.g, 1 - c.b, c.a };
}

void
add_region (GstBuffer *buffer, const gchar *label, gint x, gint y, gint width, gint height)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, label, x, y, width, height);
}

/* Such as "face 1,2 3x4;car 0,0 8x8;". */
gchar *
describe_regions (GstBuffer *buffer)
{
  GString *text = g_string_new (NULL);
  GstVideoRegionOfInterestMeta *region;
  gpointer state = NULL;

  while ((region = (GstVideoRegionOfInterestMeta *) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)))
    g_string_append_printf (text, "%s %u,%u %ux%u;", g_quark_to_string (region->roi_type),
        region->x, region->y, region->w, region->h);
  return g_string_free (text, FALSE);
}
