/* Runs equal pipelines side by side, in a process of their own. */
#include "bench.h"

#include <sys/resource.h>

#define PACE_US (G_USEC_PER_SEC / 60)
#define SETTLING_FRAMES 12
#define LEAST_TURNS 7

typedef struct {
  GstElement *pipeline;
  gint frames;
  /* When paced. The stream has one thread. */
  gdouble sent;
  GArray *latencies;
  /* When it takes turns with another. After each frame it waits for an item of this. */
  GAsyncQueue *permits;
} Stream;

static _Atomic guint64 device_ns;

static void
on_trace (GstDebugCategory *category, GstDebugLevel level, const gchar *file, const gchar *function,
    gint line, GObject *object, GstDebugMessage *message, gpointer unused)
{
  const gchar *text = gst_debug_message_get (message);

  if (g_str_has_prefix (text, "cl-pass,"))
    device_ns += g_ascii_strtoull (strrchr (text, ')') + 1, NULL, 10);
}

static gpointer
start_tracer (gpointer unused)
{
  GstPluginFeature *tracer =
      gst_plugin_feature_load (gst_registry_lookup_feature (gst_registry_get (), "cl"));

  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (on_trace, NULL, NULL);
  gst_debug_set_threshold_for_name ("GST_TRACER", GST_LEVEL_TRACE);
  return g_object_new (gst_tracer_factory_get_tracer_type (GST_TRACER_FACTORY (tracer)), NULL);
}

static void
ensure_tracer (void)
{
  static GOnce tracer = G_ONCE_INIT;

  g_once (&tracer, start_tracer, NULL);
}

static GstPadProbeReturn
pace (GstPad *pad, GstPadProbeInfo *info, gpointer stream)
{
  g_usleep (PACE_US - g_get_monotonic_time () % PACE_US);
  ((Stream *) stream)->sent = seconds_now ();
  return GST_PAD_PROBE_OK;
}

static void
on_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Stream *stream)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return;
  gst_buffer_unmap (buffer, &map);
  if (g_atomic_int_add (&stream->frames, 1) >= SETTLING_FRAMES && stream->latencies)
    g_array_append_vals (stream->latencies, &(gdouble){ seconds_now () - stream->sent }, 1);
  if (stream->permits)
    g_async_queue_pop (stream->permits);
}

static void
start (Stream *stream, const Streams *streams, GstBuffer *picture)
{
  g_autofree gchar *text =
      g_strdup_printf ("recyclingsrc name=source ! clupload name=up ! %s ! "
                       "fakesink name=sink signal-handoffs=true enable-last-sample=false",
          streams->work);

  stream->pipeline = gst_parse_launch (text, NULL);

  g_autoptr (Source) source =
      TEST_SOURCE (gst_bin_get_by_name (GST_BIN (stream->pipeline), "source"));
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (stream->pipeline), "sink");
  source->info = shape_info (streams->in);
  source->picture = picture;
  g_signal_connect (sink, "handoff", G_CALLBACK (on_frame), stream);
  if (streams->paced) {
    stream->latencies = g_array_new (FALSE, FALSE, sizeof (gdouble));
    gst_pad_add_probe (GST_BASE_SRC_PAD (source), GST_PAD_PROBE_TYPE_BUFFER, pace, stream, NULL);
  }
  gst_element_set_state (stream->pipeline, GST_STATE_PLAYING);
}

/* Ends the process, whose result is then 0, if the stream fails. */
static void
await (Stream *stream, gint frames)
{
  while (g_atomic_int_get (&stream->frames) < frames) {
    GstMessage *failure = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (stream->pipeline), GST_MSECOND, GST_MESSAGE_ERROR);

    if (failure) {
      gst_printerrln ("%" GST_PTR_FORMAT, failure);
      _exit (1);
    }
  }
}

static guint
count_allocations (const Stream *stream)
{
  g_autoptr (GstElement) upload = gst_bin_get_by_name (GST_BIN (stream->pipeline), "up");
  g_autoptr (GstStructure) stats = NULL;
  guint64 count = 0;

  g_object_get (upload, "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, "allocations", &count);
  return count;
}

gint
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (*(const gdouble *) a > *(const gdouble *) b) -
      (*(const gdouble *) a < *(const gdouble *) b);
}

/* Any bytes are a picture in the formats here. noise_frame() takes many seconds over v210. */
static GstBuffer *
random_bytes (gsize size)
{
  guint32 *words = g_new (guint32, size / 4 + 1);

  for (gsize i = 0; i <= size / 4; i++)
    words[i] = g_random_int ();
  return gst_buffer_new_wrapped (words, size);
}

/* The pipelines are left paused, with their device open. The process soon ends. */
Load
run_streams (Streams streams)
{
  GstVideoInfo info = shape_info (streams.in);
  GstBuffer *picture = random_bytes (info.size);
  Stream *all = g_new0 (Stream, streams.count);
  g_autofree gint *before = g_new (gint, streams.count);
  Load load = { .least_fps = G_MAXDOUBLE };
  gdouble started = seconds_now ();
  struct rusage usage;

  if (streams.traced)
    ensure_tracer ();
  for (guint i = 0; i < streams.count; i++)
    start (&all[i], &streams, picture);
  await (&all[0], 1);
  load.first_frame_ms = (seconds_now () - started) * 1e3;
  for (guint i = 0; i < streams.count; i++)
    await (&all[i], SETTLING_FRAMES);
  g_usleep ((gulong) (streams.seconds * G_USEC_PER_SEC / 3));

  guint allocations = count_allocations (&all[0]);
  guint64 busy = device_ns;
  started = seconds_now ();
  for (guint i = 0; i < streams.count; i++)
    before[i] = g_atomic_int_get (&all[i].frames);
  g_usleep ((gulong) (streams.seconds * G_USEC_PER_SEC));
  await (&all[0], MAX (g_atomic_int_get (&all[0].frames) + 1, before[0] + 8));

  gdouble elapsed = seconds_now () - started;
  for (guint i = 0; i < streams.count; i++) {
    gdouble fps = (g_atomic_int_get (&all[i].frames) - before[i]) / elapsed;

    load.fps += fps;
    load.least_fps = MIN (load.least_fps, fps);
  }
  load.device_ms = (gdouble) (device_ns - busy) * 1e-6 / (load.fps * elapsed);
  load.allocations = count_allocations (&all[0]);
  load.steady_allocations = load.allocations - allocations;
  getrusage (RUSAGE_SELF, &usage);
  load.peak_mib = (gdouble) usage.ru_maxrss / 1024;
  if (streams.paced) {
    gst_element_set_state (all[0].pipeline, GST_STATE_NULL);
    g_array_sort (all[0].latencies, compare_numbers);
    load.latency_ms =
        g_array_index (all[0].latencies, gdouble, all[0].latencies->len * 99 / 100) * 1e3;
  }
  for (guint i = 0; !streams.paced && i < streams.count; i++) {
    gst_element_set_state (all[i].pipeline, GST_STATE_PAUSED);
    gst_element_get_state (all[i].pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  }
  return load;
}

/* Lets a stream that waits make so many frames, and returns the device's time for them. */
static gdouble
make_frames (Stream *stream, gint count)
{
  gint last = g_atomic_int_get (&stream->frames) + count;
  guint64 busy = device_ns;

  for (gint i = 0; i < count; i++)
    g_async_queue_push (stream->permits, stream);
  await (stream, last);
  return (gdouble) (device_ns - busy);
}

/* A turn's first frames are not counted. One fills a CPU's caches. A GPU that has been idle takes
 * a few microseconds longer over a short kernel. */
static gdouble
take_turn (Stream *stream, const Device *device)
{
  make_frames (stream, device->is_gpu ? 8 : 1);
  return make_frames (stream, device->is_gpu ? 8 : 2);
}

/* The device's time for one stream with `variable` set to 0, over that for one with it set to 1. A
 * shared machine's speed changes from second to second, so the two take short turns, and this is
 * the median of those. The pipelines are left waiting. */
gdouble
compare_streams (Streams streams, const gchar *variable, const Device *device)
{
  GstVideoInfo info = shape_info (streams.in);
  GstBuffer *picture = random_bytes (info.size);
  Stream *both = g_new0 (Stream, 2);
  g_autoptr (GArray) ratios = g_array_new (FALSE, FALSE, sizeof (gdouble));

  ensure_tracer ();
  for (guint i = 0; i < 2; i++) {
    g_setenv (variable, i ? "1" : "0", TRUE);
    both[i].permits = g_async_queue_new ();
    start (&both[i], &streams, picture);
    await (&both[i], 1);
    make_frames (&both[i], SETTLING_FRAMES);
  }
  for (gdouble end = seconds_now () + streams.seconds;
       ratios->len < LEAST_TURNS || seconds_now () < end;) {
    gdouble first = take_turn (&both[0], device), ratio = first / take_turn (&both[1], device);

    g_array_append_val (ratios, ratio);
  }
  g_array_sort (ratios, compare_numbers);
  return g_array_index (ratios, gdouble, ratios->len / 2);
}
