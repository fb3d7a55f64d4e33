/* The longest gap in a live stream's output, when something changes and no program is cached. */
#include "bench.h"

#define PERIOD_MS (1000. / 30)
#define MAX_PERIODS 3
#define FRAMES_BEFORE 15
#define SECONDS_AFTER 5
#define CAPS "video/x-raw,format=NV12,width=640,height=360,framerate=30/1"
#define CAMERA "videotestsrc is-live=true ! capsfilter name=camera caps=" CAPS " ! "
#define TILE "it.sink_1 videotestsrc is-live=true ! " CAPS " ! clupload ! it.sink_0 clcompositor"

typedef struct {
  const gchar *name, *pipeline;
  /* A property of the element "it" and its new value. Or "join" or "start", and elements. */
  const gchar *change, *value;
  /* PoCL holds up every launch while it builds, and this needs a build. */
  gboolean needs_gpu;
} Case;

static const Case cases[] = {
  { "first redaction", "clupload ! clbalance hue=0.1 ! clredact name=it", "regions",
      "<99,99,200,200>" },
  { "sigma from 1 to 5", "clupload ! clblur name=it sigma=1", "sigma", "5" },
  { "first text", "clupload ! textoverlay name=it ! cloverlay", "text", "Camera" },
  { "first turn", "clupload ! clflip name=it ! clbalance gamma=1.2", "video-direction", "180" },
  { "a tile's first move", "clupload ! " TILE " name=it sink_1::width=320 sink_1::height=180",
      "sink_1::xpos", "33" },
  { "a tile fades", "clupload ! " TILE " name=it", "sink_1::alpha", "0.5" },
  { "a source joins a mix", "clupload ! " TILE " name=it", "join",
      "videotestsrc is-live=true ! " CAPS " ! clupload" },
  { "another format joins", "clupload ! " TILE " name=it", "join",
      "videotestsrc is-live=true ! video/x-raw,format=BGRA,framerate=30/1 ! clupload ! clblur",
      TRUE },
  { "new pixel code", "clupload ! clblur ! clfilter name=it pixel=\"c.x = 0\"", "pixel",
      "c = 1 - at (1, 1)", TRUE },
  { "new caps", "clupload ! clbalance hue=0.1 ! clsharpen ! clconvert ! video/x-raw(ANY),width=320",
      "caps", "video/x-raw,format=BGRA,width=800,height=600,framerate=30/1", TRUE },
  { "another stream starts", "clupload ! clbalance hue=0.1", "start",
      "videotestsrc ! clupload ! clblur sigma=5 ! clmorph operation=median radius=2 ! "
      "clwarp angle=1 ! cldownload ! fakesink",
      TRUE },
};

typedef struct {
  _Atomic gint frames;
  _Atomic gdouble last;
  /* Both are 0 if the stream failed. */
  _Atomic gdouble first_frame_ms, gap_ms;
} Gaps;

static void
on_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Gaps *gaps)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return;
  gst_buffer_unmap (buffer, &map);

  gdouble now = seconds_now (), ms = (now - gaps->last) * 1e3;
  if (gaps->frames++ == 0)
    gaps->first_frame_ms = ms;
  else
    gaps->gap_ms = MAX (gaps->gap_ms, ms);
  gaps->last = now;
}

static void
change (GstBin *pipeline, const Case *test)
{
  g_autoptr (GstElement) it =
      gst_bin_get_by_name (pipeline, g_str_equal (test->change, "caps") ? "camera" : "it");
  g_autoptr (GObject) child = NULL;
  GParamSpec *property;

  if (g_str_equal (test->change, "start")) {
    gst_element_set_state (gst_parse_launch (test->value, NULL), GST_STATE_PLAYING);
  } else if (g_str_equal (test->change, "join")) {
    GstElement *source = gst_parse_bin_from_description (test->value, TRUE, NULL);

    gst_bin_add (pipeline, source);
    gst_element_link (source, it);
    gst_element_sync_state_with_parent (source);
  } else if (GST_IS_CHILD_PROXY (it) &&
      gst_child_proxy_lookup (GST_CHILD_PROXY (it), test->change, &child, &property)) {
    gst_util_set_object_arg (child, property->name, test->value);
  } else {
    gst_util_set_object_arg (G_OBJECT (it), test->change, test->value);
  }
}

/* The process ends after this, so nothing is released. */
static Gaps
watch (const Case *test, const gchar *empty_folder)
{
  g_autofree gchar *text = g_strconcat (CAMERA, test->pipeline,
      " ! cldownload ! fakesink name=sink signal-handoffs=true sync=false", NULL);
  static Gaps gaps;

  g_setenv ("GST_CL_CACHE_DIR", empty_folder, TRUE);
  g_setenv ("POCL_CACHE_DIR", empty_folder, TRUE);
  g_setenv ("CUDA_CACHE_PATH", empty_folder, TRUE);

  GstElement *pipeline = gst_parse_launch (text, NULL);
  g_signal_connect (
      gst_bin_get_by_name (GST_BIN (pipeline), "sink"), "handoff", G_CALLBACK (on_frame), &gaps);
  gaps.last = seconds_now ();
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  GstMessage *failure = NULL;
  while (!failure && gaps.frames < FRAMES_BEFORE)
    failure =
        gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MSECOND, GST_MESSAGE_ERROR);
  if (!failure) {
    change (GST_BIN (pipeline), test);
    failure = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), SECONDS_AFTER * GST_SECOND, GST_MESSAGE_ERROR);
  }
  if (failure) {
    gst_printerrln ("%" GST_PTR_FORMAT, failure);
    return (Gaps){ 0 };
  }
  return (Gaps){ .first_frame_ms = gaps.first_frame_ms,
    .gap_ms = MAX (gaps.gap_ms, (seconds_now () - gaps.last) * 1e3) };
}

void
print_live (const Device *device, gboolean with_peers)
{
  puts ("\n| Live at 30 frames/s, cold caches | First frame, s | Longest gap, ms |\n|---|--:|--:|");
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++) {
    if (!is_chosen (test->name))
      continue;

    g_autofree gchar *folder = g_dir_make_tmp ("gst-cl-bench-XXXXXX", NULL);
    Gaps gaps = IN_CHILD (Gaps, watch (test, folder));

    printf ("| %s | %.1f | %.0f", test->name, gaps.first_frame_ms * 1e-3, gaps.gap_ms);
    if (device->is_gpu || !test->needs_gpu)
      printf (" (%s)", verdict (gaps.gap_ms > 0 && gaps.gap_ms <= MAX_PERIODS * PERIOD_MS, FALSE));
    puts (" |");
    g_spawn_sync (NULL, (gchar *[]){ "rm", "-rf", folder, NULL }, NULL, G_SPAWN_SEARCH_PATH, NULL,
        NULL, NULL, NULL, NULL, NULL);
  }
}
