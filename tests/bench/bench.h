/* What the parts of the benchmark share. docs/performance.md has the method. */
#pragma once

#include "opencv.h"
#include "support/picture.h"
#include "support/source.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define WARM_UP_FRAMES 20
#define LEAST_FRAMES 400
#define LEAST_SECONDS 0.5
/* A contender too slow for LEAST_FRAMES in this time is judged on what it did. */
#define MOST_SECONDS 15.0

#define FIVE_TAPS \
  "clfilter pixel=\"c = 5 * at (0, 0) - at (1, 0) - at (-1, 0) - at (0, 1) - at (0, -1)\""
#define CAMERA_FILTERS \
  "clbalance saturation=1.2 ! clflip video-direction=horiz ! clblur sigma=2 ! clconvert"

typedef struct {
  const gchar *format;
  gint width, height;
  /* Optional. */
  const gchar *more_caps;
} Shape;

/* The elements before, between and after the two places where a queue may go. */
typedef struct {
  const gchar *name;
  const gchar *upload, *work, *download;
} Chain;

typedef struct {
  const gchar *name;
  Shape in, out;
  /* Between clupload and cldownload. */
  const gchar *work;
  /* Returns the output that `input` should give, fused or not. */
  GstBuffer *(*reference) (
      const GstVideoInfo *in, const GstVideoInfo *out, GstBuffer *input, gboolean fused);
  /* Those whose elements are installed run. */
  Chain peers[4];
  /* How many times FFmpeg runs its gain kernel, or -1 if it is no peer. */
  gint ffmpeg_kernels;
  /* On a CPU device: the peer to beat, and by how much we must and aim to. */
  const gchar *cpu_peer;
  gdouble cpu_must, cpu_aim;
  /* If set, so many rows and columns of inputs go into the work's element, which is a mixer. */
  gint tiles;
  /* If set, FFmpeg runs these filters on the device in place of its gain kernel alone, and the
   * target on a GPU is to be near the limit and well ahead of that. */
  const gchar *ffmpeg_filters;
  /* Only the host's work for each frame counts, and the target on a GPU is the CUDA elements. */
  gboolean is_small;
} Workload;

/* fps is 0 for a run that failed. */
typedef struct {
  gdouble fps;
  gdouble cpu_ms;
  gdouble first_frame_ms;
} Result;

typedef struct {
  const Workload *workload;
  Chain chain;
  SourceMode mode;
  gboolean queues;
  /* If set, one output is checked against it. */
  GstBuffer *expected;
  GstBuffer *input;
} Trial;

typedef struct {
  gchar name[256];
  gboolean is_gpu;
  /* For FFmpeg. */
  guint platform, index;
} Device;

/* Every run has a process of its own, so that each pays for opening the device and none is slowed
 * by what another left. This one never calls OpenCL. */
#define IN_CHILD(type, expression) \
  ({ \
    type *shared = \
        mmap (NULL, sizeof (type), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0); \
    pid_t child = fork (); \
    if (child == 0) { \
      *shared = (expression); \
      _exit (0); \
    } \
    waitpid (child, NULL, 0); \
    type value = *shared; \
    munmap (shared, sizeof (type)); \
    value; \
  })

/* What a number of equal pipelines did. */
typedef struct {
  /* Of all together, and of the slowest. */
  gdouble fps, least_fps;
  gdouble first_frame_ms, peak_mib;
  guint allocations, steady_allocations;
  /* Only if the streams were traced, and only if they were paced. */
  gdouble device_ms, latency_ms;
} Load;

typedef struct {
  Shape in;
  /* All that follows clupload, but for the sink. */
  const gchar *work;
  guint count;
  gdouble seconds;
  gboolean traced, paced;
} Streams;

extern const Workload workloads[];

static inline const gchar *
verdict (gboolean must, gboolean aim)
{
  return !must ? "SHORT" : aim ? "aim" : "must";
}

/* Whether to run the line of a section that has this name. */
static inline gboolean
is_chosen (const gchar *name)
{
  const gchar *only = g_getenv ("GST_CL_BENCH_OPERATION");

  return !only || g_regex_match_simple (only, name, 0, 0);
}

GstVideoInfo shape_info (Shape shape);

static inline gint
n_inputs_of (const Workload *workload)
{
  return MAX (1, workload->tiles * workload->tiles);
}

gdouble seconds_now (void);
gdouble cpu_seconds_now (void);

Result time_pipeline (const Trial *trial);
Result time_limit (const Workload *workload, const Device *device);
Result time_ffmpeg (const Workload *workload, const Device *device);
gdouble time_ffmpeg_filter (const gchar *operation, const Device *device);
gdouble time_npp (const gchar *operation, const Device *device);
gdouble time_npp_as_traced (const gchar *operation, const Device *device);
gboolean npp_does_another_job (const gchar *operation);
gchar *enter_data_folder (void);
void leave_data_folder (gchar *folder);
Device find_device (void);
gdouble measure_copy_rate (const Device *device);
gint compare_numbers (gconstpointer a, gconstpointer b);
Load run_streams (Streams streams);
gdouble compare_streams (Streams streams, const gchar *variable, const Device *device);

void print_operations (const Device *device, gboolean with_peers);
void print_decoder (const Device *device, gboolean with_peers);
void print_fusion (const Device *device, gboolean with_peers);
void print_live (const Device *device, gboolean with_peers);
void print_latency (const Device *device, gboolean with_peers);
void print_scaling (const Device *device, gboolean with_peers);
