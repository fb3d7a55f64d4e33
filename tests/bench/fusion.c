/* Pairs of elements, fused and not. No pair may lose by fusing. */
#include "bench.h"

#include <math.h>

#define TO(caps) " ! video/x-raw(memory:CLMemory)," caps
#define WARP "clwarp homography=\"<1.1,0.1,-90,0.05,1.1,-90,0.00002,0.00003,1>\""
#define LEAST_RATIO 0.9
#define N_ROUNDS 5

typedef struct {
  const gchar *name, *work;
  /* The input is a third as wide and high as 1080p. */
  gboolean enlarges;
} Half;

static const Half firsts[] = {
  { "gain", "clfilter pixel=\"c.xyz *= 1.01f\"" },
  { "balance", "clbalance saturation=1.2 gamma=1.1" },
  { "LUT", "cllut location=lut.cube" },
  { "waves", "clfilter pixel=\"c.xyz = pow (fabs (sin (c.xyz * 9)), 1.3f)\"" },
  { "loop", "clfilter pixel=\"for (int i = 0; i < 40; i++) c = c * (1 - c) * 3.2f\"" },
  { "five taps", FIVE_TAPS },
  { "crop", "clcrop left=100 top=60" },
  { "mirror", "clflip video-direction=horiz" },
  { "turn", "clflip video-direction=90r" },
  { "shrink", "clconvert" TO ("width=1600,height=900") },
  { "warp", WARP },
  { "blur", "clblur" },
};

static const Half seconds[] = {
  { "gain", "clfilter pixel=\"c.xyz *= 0.99f\"" },
  { "enlarge", "clconvert" TO ("width=1920,height=1080"), TRUE },
  { "nearest", "clconvert method=nearest-neighbour" TO ("width=1920,height=1080"), TRUE },
  { "shrink", "clconvert" TO ("width=1280,height=720") },
  { "warp", WARP },
  { "five taps", FIVE_TAPS },
  { "turn", "clflip video-direction=90r" },
  { "I420", "clconvert" TO ("format=I420,chroma-site=cosited") },
  { "BGRx", "clconvert" TO ("format=BGRx") },
  { "balance", "clbalance saturation=1.2" },
  { "blur", "clblur" },
  { "tensor", "cltensor width=640 height=640 ! other/tensors(memory:CLMemory)" },
  { "tile", "clcompositor sink_0::width=1920 sink_0::height=1080 sink_0::alpha=0.5", TRUE },
};

/* How many times as fast the pair is when the plugin may fuse it. */
static gdouble
compare (const gchar *format, const Half *first, const Half *second, const Device *device)
{
  g_autofree gchar *work = g_strconcat (first->work, " ! ", second->work, NULL);
  Shape shape = { format, second->enlarges ? 640 : 1920, second->enlarges ? 360 : 1080 };
  Streams streams = { shape, work, .seconds = device->is_gpu ? 0.05 : 0.4 };
  gdouble ratio = compare_streams (streams, "GST_CL_FUSE", device), ratios[N_ROUNDS];

  if (ratio >= LEAST_RATIO)
    return ratio;
  /* Where a pipeline's frames happen to lie counts too, so a loss is timed with new ones. */
  for (guint i = 0; i < N_ROUNDS; i++)
    ratios[i] = compare_streams (streams, "GST_CL_FUSE", device);
  qsort (ratios, N_ROUNDS, sizeof *ratios, compare_numbers);
  return ratios[N_ROUNDS / 2];
}

/* Returns the least ratio. */
static gdouble
print_row (const gchar *format, const Half *first, const Device *device)
{
  gdouble least = INFINITY;

  printf ("| %s %s |", format, first->name);
  for (guint s = 0; s < G_N_ELEMENTS (seconds); s++) {
    g_autofree gchar *name = g_strdup_printf ("%s %s, %s", format, first->name, seconds[s].name);

    if (is_chosen (name)) {
      gdouble ratio = compare (format, first, &seconds[s], device);

      least = fmin (least, isfinite (ratio) ? ratio : 0);
      printf (" %.2f", ratio);
    }
    fputs (" |", stdout);
  }
  putchar ('\n');
  return least;
}

void
print_fusion (const Device *device, gboolean with_peers)
{
  static const gchar *const formats[] = { "RGBA", "NV12" };
  gchar *folder = enter_data_folder ();
  gdouble least = INFINITY;

  fputs ("\nDevice time with GST_CL_FUSE=0 over device time without\n\n| First, then |", stdout);
  for (guint s = 0; s < G_N_ELEMENTS (seconds); s++)
    printf (" %s |", seconds[s].name);
  fputs ("\n|---|", stdout);
  for (guint s = 0; s < G_N_ELEMENTS (seconds); s++)
    fputs ("--:|", stdout);
  putchar ('\n');
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (guint i = 0; i < G_N_ELEMENTS (firsts); i++)
      least = fmin (least, IN_CHILD (gdouble, print_row (formats[f], &firsts[i], device)));
  }
  leave_data_folder (folder);
  printf ("\nThe least is %.2f (%s)\n", least, verdict (least >= LEAST_RATIO, FALSE));
}
