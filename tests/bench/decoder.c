/* Times streams from NVIDIA's decoder that never leave the GPU, against the decoders alone. */
#include "bench.h"

#include <glib/gstdio.h>
#include <gst/cl/cl.h>

#define IN_CUDA "video/x-raw(memory:CUDAMemory)"
#define AT_720P IN_CUDA ",width=1280,height=720"
#define SINK "fakesink enable-last-sample=false"
#define SECONDS 2
/* The clip is this many times two seconds, which lasts for a run at 2,500 frames a second. */
#define N_REPEATS 200

typedef struct {
  const gchar *name;
  gint n_streams;
  /* What follows each decoder. With a mixer, that ends at one of its pads. */
  struct {
    const gchar *stream, *mixer;
  } ours, peer;
} Job;

typedef struct {
  Result result;
  guint64 bus_bytes;
} Outcome;

static const Job jobs[] = {
  { "transcode", 8,
      { "clupload ! clbalance saturation=1.2 ! clflip video-direction=horiz ! clconvert ! "
        "cldownload ! " AT_720P },
      { "cudaconvertscale video-direction=horiz ! " AT_720P } },
  { "infer", 8, { "clupload ! cltensor width=640 height=640 ! other/tensors(memory:CLMemory)" } },
  { "wall", 16,
      { "clupload ! queue max-size-buffers=3", "clcompositor name=mixer %s ! cldownload" },
      { "queue max-size-buffers=3", "cudacompositor name=mixer %s" } },
};

static gchar *
make_clip (const gchar *folder)
{
  gchar *path = g_build_filename (folder, "clip.h264", NULL);
  g_autofree gchar *command =
      g_strdup_printf ("ffmpeg -v error -y -f lavfi -i testsrc2=size=1920x1080:rate=30 "
                       "-frames:v 60 -c:v libx264 -preset veryfast -b:v 6M %s",
          path);
  g_autoptr (GString) repeated = g_string_new (NULL);
  g_autofree gchar *once = NULL;
  gsize size = 0;

  if (g_spawn_command_line_sync (command, NULL, NULL, NULL, NULL))
    g_file_get_contents (path, &once, &size, NULL);
  for (guint i = 0; once && i < N_REPEATS; i++)
    g_string_append_len (repeated, once, (gssize) size);
  g_file_set_contents (path, repeated->str, (gssize) repeated->len, NULL);
  return path;
}

static GstElement *
build (const gchar *clip, gint n_streams, const gchar *stream, const gchar *mixer)
{
  g_autoptr (GString) text = g_string_new (NULL), tiles = g_string_new (NULL);

  for (gint i = 0; i < n_streams; i++) {
    g_string_append_printf (text,
        "filesrc location=%s ! h264parse ! nvh264dec name=decoder%d ! %s ! ", clip, i, stream);
    g_string_append_printf (text, mixer ? "mixer.sink_%d " : SINK " name=sink%d ", i);
    g_string_append_printf (tiles,
        " sink_%d::xpos=%d sink_%d::ypos=%d sink_%d::width=960 sink_%d::height=540", i, i % 4 * 960,
        i, i / 4 * 540, i, i);
  }
  if (mixer) {
    g_string_append (text, mixer);
    g_string_replace (text, "%s", tiles->str, 1);
    g_string_append (text, " ! " IN_CUDA ",format=NV12,width=3840,height=2160 ! " SINK);
  }
  return gst_parse_launch_full (text->str, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);
}

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
take_pointer (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstCLFrame) frame = gst_cl_frame_map_cuda (info->data, &error);

  if (!frame)
    g_error ("%s", error->message);
  return GST_PAD_PROBE_OK;
}

static void
add_probe (GstElement *pipeline, const gchar *name, gint number, GstPadProbeCallback callback,
    gpointer data)
{
  g_autofree gchar *numbered = g_strdup_printf ("%s%d", name, number);
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), numbered);

  gst_pad_add_probe ((element->srcpads ? element->srcpads : element->sinkpads)->data,
      GST_PAD_PROBE_TYPE_BUFFER, callback, data, NULL);
}

static guint64
count_bus_bytes (GstElement *pipeline)
{
  g_autoptr (GstElement) upload = gst_bin_get_by_name (GST_BIN (pipeline), "clupload0");
  g_autoptr (GstStructure) stats = NULL;
  guint64 up = 0, down = 0;

  if (upload) {
    g_object_get (upload, "stats", &stats, NULL);
    gst_structure_get (stats, "uploaded-bytes", G_TYPE_UINT64, &up, "downloaded-bytes",
        G_TYPE_UINT64, &down, NULL);
  }
  return up + down;
}

/* Counts the frames that leave the decoders. The process soon ends, so nothing is stopped. */
static Outcome
run (const gchar *clip, gint n_streams, const gchar *stream, const gchar *mixer)
{
  GstElement *pipeline = build (clip, n_streams, stream, mixer);
  static gint n_frames;

  if (!pipeline)
    return (Outcome){ 0 };
  for (gint i = 0; i < n_streams; i++) {
    add_probe (pipeline, "decoder", i, count_frame, &n_frames);
    if (strstr (stream, "cltensor"))
      add_probe (pipeline, "sink", i, take_pointer, NULL);
  }
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  if (gst_element_get_state (pipeline, NULL, NULL, 60 * GST_SECOND) != GST_STATE_CHANGE_SUCCESS)
    return (Outcome){ 0 };
  g_usleep (G_USEC_PER_SEC / 2);

  gdouble started = seconds_now (), started_cpu = cpu_seconds_now ();
  gint before = g_atomic_int_get (&n_frames);
  if (gst_bus_timed_pop_filtered (
          GST_ELEMENT_BUS (pipeline), SECONDS * GST_SECOND, GST_MESSAGE_ERROR | GST_MESSAGE_EOS))
    return (Outcome){ 0 };

  gint count = g_atomic_int_get (&n_frames) - before;
  return (Outcome){ { count / (seconds_now () - started),
                        (cpu_seconds_now () - started_cpu) * 1e3 / count },
    count_bus_bytes (pipeline) };
}

static void
print_job (const Job *job, const gchar *clip, gboolean with_peers)
{
  Result limit = IN_CHILD (Outcome, run (clip, job->n_streams, IN_CUDA, NULL)).result, peer = { 0 };
  Outcome ours = IN_CHILD (Outcome, run (clip, job->n_streams, job->ours.stream, job->ours.mixer));
  gdouble of_limit = ours.result.fps / limit.fps, of_cpu = ours.result.cpu_ms / limit.cpu_ms;

  if (limit.fps == 0 || ours.result.fps == 0) {
    printf ("| %-9s | failed |\n", job->name);
    return;
  }
  if (with_peers && job->peer.stream)
    peer = IN_CHILD (Outcome, run (clip, job->n_streams, job->peer.stream, job->peer.mixer)).result;
  printf ("| %-9s | %8.0f | %6.0f | %6.0f | %3.0f%% (%s) | %" G_GUINT64_FORMAT
          " | %.3f | %.2fx (%s) |\n",
      job->name, ours.result.fps, limit.fps, peer.fps, of_limit * 100,
      verdict (
          of_limit >= 0.9 && ours.bus_bytes == 0, of_limit >= 0.98 && ours.result.fps >= peer.fps),
      ours.bus_bytes, ours.result.cpu_ms, of_cpu,
      verdict (of_cpu > 0 && of_cpu <= 2, of_cpu <= 1.3));
}

void
print_decoder (const Device *device, gboolean with_peers)
{
  g_autoptr (GstElementFactory) decoder = gst_element_factory_find ("nvh264dec");

  if (!decoder) {
    puts ("\nThere is no nvh264dec, so transcode, infer and wall were not run.");
    return;
  }

  g_autofree gchar *folder = g_dir_make_tmp ("gst-cl-bench-XXXXXX", NULL),
                   *clip = make_clip (folder);
  puts ("\n| Workload  | Frames/s |  Limit |   CUDA | Of the limit | Bus bytes | CPU ms | Of the "
        "limit's |\n"
        "|-----------|---------:|-------:|-------:|---|--:|--:|---|");
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    if (is_chosen (jobs[i].name))
      print_job (&jobs[i], clip, with_peers);
  }
  g_unlink (clip);
  g_rmdir (folder);
}
