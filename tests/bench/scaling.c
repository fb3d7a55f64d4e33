/* Latency, and how time and memory grow with the streams, the pixels and the filters. */
#include "bench.h"

#define GAIN "clfilter pixel=\"c.xyz *= 1.01f\" ! "
#define OUT "cldownload ! queue max-size-buffers=4 max-size-bytes=0"

void
print_latency (const Device *device, gboolean with_peers)
{
  const Workload *camera = workloads;

  while (!g_str_equal (camera->name, "camera"))
    camera++;

  g_autofree gchar *work =
      g_strdup_printf ("%s ! cldownload ! video/x-raw,format=%s,width=%d,height=%d", camera->work,
          camera->out.format, camera->out.width, camera->out.height);
  Load load = IN_CHILD (Load, run_streams ((Streams){ camera->in, work, 1, 6, .paced = TRUE }));
  printf ("\ncamera at 60 frames a second, source to mapped output, 99th percentile: %.2f ms",
      load.latency_ms);
  if (device->is_gpu)
    printf (" (%s)", verdict (load.fps > 0 && load.latency_ms <= 1, load.latency_ms <= 0.4));
  puts ("");
}

static void
print_streams (const Device *device)
{
  static const guint counts[] = { 1, 8, 64 };
  /* On a shared CPU one round can be half as fast again as the next. */
  guint n_rounds = device->is_gpu ? 1 : 20;
  Load mean[G_N_ELEMENTS (counts)] = { 0 };

  for (guint round = 0; round < n_rounds; round++) {
    for (guint i = 0; i < G_N_ELEMENTS (counts); i++) {
      Load load = IN_CHILD (
          Load, run_streams ((Streams){ { "NV12", 1920, 1080 }, GAIN OUT, counts[i], 2 }));

      load.fps = mean[i].fps + load.fps / n_rounds;
      load.least_fps = mean[i].least_fps + load.least_fps / n_rounds;
      mean[i] = load;
    }
  }
  puts ("\n| 1080p streams | Frames/s | Of one stream's | Slowest, of the mean | Frames held | "
        "While steady | Peak MiB |\n|--:|--:|--:|--:|--:|--:|--:|");
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++) {
    Load load = mean[i];
    guint count = counts[i];
    gdouble alone = mean[0].fps;

    printf ("| %u | %.0f | %.0f%% (%s) | %.0f%% | %u | +%u | %.0f |\n", count, load.fps,
        100 * load.fps / alone, verdict (load.fps >= 0.9 * alone, FALSE),
        100 * load.least_fps * count / load.fps, load.allocations, load.steady_allocations,
        load.peak_mib);
  }
}

static void
print_sizes (void)
{
  static const gint heights[] = { 720, 1080, 2160, 4320 };

  puts ("\n| NV12 | Frames/s | ms a megapixel | Frames held | Peak MiB |\n|---|--:|--:|--:|--:|");
  for (guint i = 0; i < G_N_ELEMENTS (heights); i++) {
    Shape shape = { "NV12", heights[i] * 16 / 9, heights[i] };
    Load load = IN_CHILD (Load, run_streams ((Streams){ shape, GAIN OUT, 1, 1 }));

    printf ("| %dx%d | %.0f | %.3f | %u | %.0f |\n", shape.width, shape.height, load.fps,
        1e9 / load.fps / shape.width / shape.height, load.allocations, load.peak_mib);
  }
}

/* Every filter is different, and no cache of ours or of the driver's has seen it. */
static void
print_chains (void)
{
  puts (
      "\n| Filters, 1080p | First frame, cold, ms | ms a frame | Frames held |\n|--:|--:|--:|--:|");
  for (guint length = 10; length <= 80; length *= 2) {
    g_autoptr (GString) work = g_string_new (NULL);

    for (guint i = 0; i < length; i++)
      g_string_append_printf (work, "clfilter pixel=\"c.xyz *= 1.00%uf\" ! ", g_random_int ());
    g_string_append (work, OUT);

    Load load =
        IN_CHILD (Load, run_streams ((Streams){ { "RGBA", 1920, 1080 }, work->str, 1, 0.5 }));
    printf ("| %u | %.0f | %.3f | %u |\n", length, load.first_frame_ms, 1e3 / load.fps,
        load.allocations);
  }
}

void
print_scaling (const Device *device, gboolean with_peers)
{
  print_streams (device);
  print_sizes ();
  print_chains ();
}
