/* Runs the workloads named on the command line, or all, and prints their tables. */
#include "bench.h"

#define N_MODES 3
#define MAX_PEERS 5

typedef struct {
  const gchar *name;
  Result result;
} Peer;

typedef struct {
  const Workload *workload;
  Result limit, ours[N_MODES], unfused;
  Peer peers[MAX_PEERS];
  guint n_peers;
} Row;

static const struct {
  const gchar *name;
  void (*print) (const Device *device, gboolean with_peers);
} sections[] = { { "decoder", print_decoder }, { "latency", print_latency },
  { "operations", print_operations }, { "fusion", print_fusion }, { "live", print_live },
  { "scaling", print_scaling } };

static const gchar *const mode_names[N_MODES] = { "offered", "own", "fresh" };

static Result
better (Result a, Result b)
{
  Result best = a.fps >= b.fps ? a : b;

  /* The first run may have had a cold cache. */
  if (a.fps > 0 && b.fps > 0)
    best.first_frame_ms = MIN (a.first_frame_ms, b.first_frame_ms);
  return best;
}

/* With queues and without. A failure of ours is not hidden by the other run. */
static Result
time_trial (Trial trial, SourceMode mode)
{
  Result results[2];

  trial.mode = mode;
  for (trial.queues = 0; trial.queues < 2; trial.queues++) {
    results[trial.queues] = IN_CHILD (Result, time_pipeline (&trial));
    if (results[trial.queues].fps == 0)
      return (Result){ 0 };
  }
  return better (results[0], results[1]);
}

static void
add_peer (Row *row, const gchar *name, Result result)
{
  if (result.fps > 0)
    row->peers[row->n_peers++] = (Peer){ name, result };
}

static void
time_peers (Row *row, Trial trial, const Device *device)
{
  const Workload *workload = row->workload;

  for (const Chain *chain = workload->peers; chain->name; chain++) {
    Result best = { 0 };

    /* Without a GPU, GL would be a software renderer. */
    if (!device->is_gpu && !g_str_equal (chain->name, "CPU"))
      continue;
    trial.chain = *chain;
    for (SourceMode mode = 0; mode < N_MODES; mode++)
      best = better (best, time_trial (trial, mode));
    add_peer (row, chain->name, best);
  }
  if (device->is_gpu && workload->ffmpeg_kernels >= 0)
    add_peer (row, "FFmpeg", time_ffmpeg (workload, device));
}

static Row
measure (const Workload *workload, const Device *device, gboolean with_peers)
{
  GstVideoInfo in = shape_info (workload->in), out = shape_info (workload->out);
  g_autoptr (GstBuffer) input = noise_frame (&in, 1);
  g_autoptr (GstBuffer) expected = workload->reference (&in, &out, input, TRUE);
  Trial trial = { workload, { "gst-cl", "clupload", workload->work, "cldownload" }, .input = input,
    .expected = expected };
  Row row = { workload };

  for (SourceMode mode = 0; mode < N_MODES; mode++)
    row.ours[mode] = time_trial (trial, mode);
  if (device->is_gpu) {
    row.limit = IN_CHILD (Result, time_limit (workload, device));
  } else if (workload->ffmpeg_kernels > 1) {
    g_autoptr (GstBuffer) unfused = workload->reference (&in, &out, input, FALSE);

    trial.expected = unfused;
    g_setenv ("GST_CL_FUSE", "0", TRUE);
    row.unfused = time_trial (trial, SOURCE_OFFERED);
    g_unsetenv ("GST_CL_FUSE");
  }
  trial.expected = NULL;
  if (with_peers)
    time_peers (&row, trial, device);
  return row;
}

static void
print_start (const Row *row, const gchar *who, const gchar *mode, Result result)
{
  g_autofree gchar *name = g_strjoin (" ", who, mode, NULL);

  printf ("| %-9s | %-15s | %8.1f | %7.3f |", row->workload->name, name, result.fps, result.cpu_ms);
  printf (result.first_frame_ms > 0 ? " %6.0f |" : "        |", result.first_frame_ms);
}

static void
print_gpu_ratios (const Row *row, SourceMode mode)
{
  Result ours = row->ours[mode], peer = { 0 };
  gdouble least_cpu_ms = G_MAXDOUBLE, of_limit = ours.fps / row->limit.fps;

  for (guint i = 0; i < row->n_peers; i++) {
    if (row->peers[i].result.fps > peer.fps)
      peer = row->peers[i].result;
    if (!g_str_equal (row->peers[i].name, "CPU"))
      least_cpu_ms = MIN (least_cpu_ms, row->peers[i].result.cpu_ms);
  }
  printf (" %.0f%% of the limit", of_limit * 100);
  if (peer.fps == 0)
    return;

  gdouble times = ours.fps / peer.fps, of_cpu = ours.cpu_ms / least_cpu_ms;
  if (mode == SOURCE_FRESH) {
    printf (", %.2fx the best peer (%s)", times, verdict (times >= 1, times >= 1.4));
    return;
  }
  if (row->workload->is_small) {
    printf (", %.2fx the best peer (%s)", times, verdict (times >= 1, times >= 1.5));
    return;
  }
  if (row->workload->ffmpeg_filters) {
    printf (
        ", %.2fx FFmpeg (%s)", times, verdict (of_limit >= 0.9 && times >= 2.5, of_limit >= 0.97));
    return;
  }
  printf (", %.2fx the best peer (%s); %.2fx its CPU (%s)", times,
      verdict (of_limit >= 0.75 && (times >= 2.5 || of_limit >= 0.9), of_limit >= 0.95), of_cpu,
      verdict (of_cpu <= 1. / 3, of_cpu <= 0.1));
  if (mode == SOURCE_OFFERED && g_strcmp0 (row->peers[0].name, "CUDA") == 0) {
    gdouble of_first = ours.first_frame_ms / row->peers[0].result.first_frame_ms;

    printf ("; %.2fx CUDA's first frame (%s)", of_first, verdict (of_first <= 1.25, of_first <= 1));
  }
}

static void
print_cpu_ratios (const Row *row, SourceMode mode)
{
  const Workload *workload = row->workload;

  for (guint i = 0; i < row->n_peers; i++) {
    gdouble times = row->ours[mode].fps / row->peers[i].result.fps;

    printf (" %.2fx %s", times, row->peers[i].name);
    if (g_strcmp0 (row->peers[i].name, workload->cpu_peer) == 0)
      printf (" (%s)", verdict (times >= workload->cpu_must, times >= workload->cpu_aim));
  }
  if (row->unfused.fps > 0 && mode == SOURCE_OFFERED) {
    gdouble times = row->ours[mode].fps / row->unfused.fps;

    printf (" %.2fx unfused (%s)", times, verdict (times >= 1.1, times >= 3));
  }
}

/* Returns whether all our runs gave the right frame. */
static gboolean
print_row (const Row *row, const Device *device)
{
  gboolean right = TRUE;

  for (SourceMode mode = 0; mode < N_MODES; mode++) {
    print_start (row, "gst-cl", mode_names[mode], row->ours[mode]);
    (device->is_gpu ? print_gpu_ratios : print_cpu_ratios) (row, mode);
    puts (" |");
    right = right && row->ours[mode].fps > 0;
  }

  Peer others[] = { { "gst-cl unfused", row->unfused }, { "limit", row->limit } };
  for (guint i = 0; i < row->n_peers + 2; i++) {
    Peer other = i < 2 ? others[i] : row->peers[i - 2];

    if (other.result.fps > 0) {
      print_start (row, other.name, NULL, other.result);
      puts (" |");
    }
  }
  return right;
}

static gboolean
is_known (const gchar *name)
{
  gboolean known = FALSE;

  for (const Workload *workload = workloads; workload->name; workload++)
    known |= g_str_equal (workload->name, name);
  for (guint i = 0; i < G_N_ELEMENTS (sections); i++)
    known |= g_str_equal (sections[i].name, name);
  return known;
}

int
main (int argc, char **argv)
{
  gboolean with_peers = TRUE, right = TRUE;
  const GOptionEntry entries[] = { { "no-peers", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE,
                                       &with_peers, "Time only gst-cl and the limit" },
    { NULL } };
  g_autoptr (GOptionContext) options = g_option_context_new ("[WORKLOAD...]");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (options, entries, NULL);
  if (!g_option_context_parse (options, &argc, &argv, &error)) {
    g_printerr ("%s\n", error->message);
    return 2;
  }
  for (gint i = 1; i < argc; i++) {
    if (!is_known (argv[i])) {
      g_printerr ("There is no workload \"%s\"\n", argv[i]);
      return 2;
    }
  }
  gst_init (NULL, NULL);
  source_register ();
  setvbuf (stdout, NULL, _IOLBF, 0);

  Device device = IN_CHILD (Device, find_device ());
  if (!device.name[0]) {
    g_printerr ("The plugin is not in GST_PLUGIN_PATH, or it has no device\n");
    return 1;
  }

  g_autofree gchar *version = gst_version_string ();
  printf ("%s, %u cores, %s\n", device.name, g_get_num_processors (), version);
  const gchar *const *named = (const gchar *const *) argv + 1;
  const gchar *heading =
      "\n| Workload  | Run             | Frames/s |  CPU ms |  First | Ratios (target met) |\n"
      "|-----------|-----------------|---------:|--------:|-------:|---------------------|\n";
  for (const Workload *workload = workloads; workload->name; workload++) {
    if (argc == 1 ? device.is_gpu || !workload->is_small
                  : g_strv_contains (named, workload->name)) {
      Row row = measure (workload, &device, with_peers);

      fputs (heading, stdout);
      heading = "";
      right = print_row (&row, &device) && right;
    }
  }
  for (guint i = 0; i < G_N_ELEMENTS (sections); i++) {
    if (argc == 1 || g_strv_contains (named, sections[i].name))
      sections[i].print (&device, with_peers);
  }
  return !right;
}
