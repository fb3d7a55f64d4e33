/* Times NVIDIA's NPP, as a stream of calls with one wait after them. Its libraries are loaded at
 * run time, so the build needs no CUDA. */
#include "bench.h"

#include <dlfcn.h>
#include <math.h>

#define N_CALLS 300
#define WIDTH 1920
#define HEIGHT 1080
#define STEP (4 * WIDTH)
#define MOST_TAPS 61

/* NppiSize and NppiPoint, NppiRect, and NppStreamContext. */
typedef struct {
  gint x, y;
} Pair;

typedef struct {
  gint x, y, width, height;
} Rect;

typedef struct {
  gpointer stream;
  gint device, n_processors, threads_a_processor, threads_a_block;
  gsize shared_bytes;
  gint major, minor, flags, reserved;
} Stream;

enum {
  NEAREST = 1,
  LINEAR = 2,
  CUBIC = 4,
  SUPER = 8,
  LANCZOS = 16
};
enum {
  ABOUT_THE_VERTICAL = 1,
  REPLICATE = 2
};

static const Pair whole = { WIDTH, HEIGHT }, smaller = { 1280, 720 }, origin = { 0, 0 };
static const Rect all = { 0, 0, WIDTH, HEIGHT }, all_smaller = { 0, 0, 1280, 720 };

static Stream stream;
/* On the device. Each can hold a frame. */
static guint8 *in, *out, *between, *map_x, *map_y, *taps;

static gpointer
find (const gchar *name)
{
  gpointer function = dlsym (RTLD_DEFAULT, name);

  if (!function)
    g_error ("CUDA has no %s", name);
  return function;
}

static void
check (gint status, const gchar *name)
{
  if (status != 0)
    g_error ("%s returned %d", name, status);
}

/* Without a prototype, each argument must have its parameter's very type. */
#define CUDA(name, ...) \
  do { \
    static gint (*function) (); \
    function = function ? function : (gint (*) ()) find (#name); \
    check (function (__VA_ARGS__), #name); \
  } while (0)
#define NPP(name, ...) CUDA (nppi##name##_Ctx, __VA_ARGS__, stream)

static void
convert (gint unused)
{
  const guint8 *planes[] = { in, in + (gsize) WIDTH * HEIGHT };

  NPP (NV12ToRGB_8u_P2C3R, planes, WIDTH, out, 3 * WIDTH, whole);
}

static void
resize (gint method)
{
  NPP (Resize_8u_C4R, in, STEP, whole, all, out, 4 * smaller.x, smaller, all_smaller, method);
}

static void
crop (gint margin)
{
  NPP (Copy_8u_C4R, in + (gsize) margin * (STEP + 4), STEP, out, STEP - 4 * margin,
      (Pair){ WIDTH - margin, HEIGHT - margin });
}

static void
flip (gint unused)
{
  NPP (Mirror_8u_C4R, in, STEP, out, STEP, whole, ABOUT_THE_VERTICAL);
}

static void
erode (gint radius)
{
  if (radius == 1)
    NPP (Erode3x3Border_8u_C4R, in, STEP, whole, origin, out, STEP, whole, REPLICATE);
  else
    NPP (FilterMinBorder_8u_C4R, in, STEP, whole, origin, out, STEP, whole,
        (Pair){ 2 * radius + 1, 2 * radius + 1 }, (Pair){ radius, radius }, REPLICATE);
}

/* The weights are all alike, which takes no less time. */
static void
blur (gint sigma)
{
  NPP (FilterRowBorder32f_8u_C4R, in, STEP, whole, origin, between, STEP, whole, taps,
      6 * sigma + 1, 3 * sigma, REPLICATE);
  NPP (FilterColumnBorder32f_8u_C4R, between, STEP, whole, origin, out, STEP, whole, taps,
      6 * sigma + 1, 3 * sigma, REPLICATE);
}

static void
blur_at_once (gint sigma)
{
  NPP (FilterGaussAdvancedBorder_8u_C4R, in, STEP, whole, origin, out, STEP, whole, 6 * sigma + 1,
      taps, REPLICATE);
}

/* It leaves out the edge. */
static void
median (gint radius)
{
  NPP (FilterMedian_8u_C4R, in + (gsize) radius * (STEP + 4), STEP, out, STEP,
      (Pair){ WIDTH - 2 * radius, HEIGHT - 2 * radius }, (Pair){ 2 * radius + 1, 2 * radius + 1 },
      (Pair){ radius, radius }, between);
}

static void
warp (gint method)
{
  static const gdouble homography[] = { 1.1, 0.1, -90, 0.05, 1.1, -90, 0.00002, 0.00003, 1 };

  NPP (WarpPerspective_8u_C4R, in, whole, STEP, all, out, STEP, all, homography, method);
}

static void
remap (gint method)
{
  NPP (Remap_8u_C4R, in, whole, STEP, all, map_x, STEP, map_y, STEP, out, STEP, whole, method);
}

/* The first call's matrix has the balance in it. */
static void
camera (gint sigma)
{
  static const gfloat to_rgb[] = { 1.16F, 0, 2.15F, -294, 1.16F, -0.26F, -0.64F, 96, 1.16F, 2.53F,
    0, -343 };
  static const gfloat to_yuv[] = { 0.18F, 0.61F, 0.06F, 16, -0.1F, -0.34F, 0.44F, 128, 0.44F, -0.4F,
    -0.04F, 128 };
  guint8 *planes[] = { out, out + (gsize) smaller.x * smaller.y };
  gint step = 3 * WIDTH, steps[] = { smaller.x, smaller.x };

  NPP (YUV422ToRGB_8u_ColorTwist32f_C2C3R, in, 2 * WIDTH, between, step, whole, to_rgb);
  NPP (Mirror_8u_C3R, between, step, out, step, whole, ABOUT_THE_VERTICAL);
  NPP (FilterRowBorder32f_8u_C3R, out, step, whole, origin, between, step, whole, taps,
      6 * sigma + 1, 3 * sigma, REPLICATE);
  NPP (FilterColumnBorder32f_8u_C3R, between, step, whole, origin, out, step, whole, taps,
      6 * sigma + 1, 3 * sigma, REPLICATE);
  NPP (Resize_8u_C3R, out, step, whole, all, between, 3 * smaller.x, smaller, all_smaller, LINEAR);
  NPP (RGBToNV12_8u_ColorTwist32f_C3P2R, between, 3 * smaller.x, planes, steps, smaller, to_yuv);
}

/* Where NPP has two ways to do an operation, the faster counts. */
static const struct {
  const gchar *operation;
  void (*call) (gint);
  gint setting;
  /* Its picture is not ours. It repeats chroma, or its filter does not widen to shrink. */
  gboolean is_another_job;
} jobs[] = {
  { "NV12 to RGBA", convert, 0, TRUE },
  { "to 720p, nearest", resize, NEAREST },
  { "to 720p, bilinear", resize, LINEAR },
  { "to 720p, bilinear2", resize, SUPER },
  { "to 720p, catrom", resize, CUBIC, TRUE },
  { "to 720p, lanczos", resize, LANCZOS, TRUE },
  { "crop", crop, 100 },
  { "flip", flip },
  { "blur, sigma 2", blur, 2 },
  { "blur, sigma 2", blur_at_once, 2 },
  { "blur, sigma 10", blur, 10 },
  { "blur, sigma 10", blur_at_once, 10 },
  { "erode, radius 1", erode, 1 },
  { "erode, radius 5", erode, 5 },
  { "median, radius 1", median, 1 },
  { "median, radius 2", median, 2 },
  { "warp", warp, LINEAR },
  { "warp, catrom", warp, CUBIC },
  { "undistort", remap, LINEAR },
  { CAMERA_CHAIN, camera, 2 },
};

static gboolean
load (void)
{
  static const gchar *const libraries[] = { "cudart", "nppc", "nppicc", "nppidei", "nppif", "nppig",
    "nppim" };

  for (guint i = 0; i < G_N_ELEMENTS (libraries); i++) {
    g_autofree gchar *name = g_strdup_printf ("lib%s.so.13", libraries[i]);

    if (!dlopen (name, RTLD_LAZY | RTLD_GLOBAL))
      return FALSE;
  }
  return TRUE;
}

/* With the numbers of cudaDeviceAttr. */
static void
describe_stream (void)
{
  gint shared_bytes = 0;

  CUDA (cudaDeviceGetAttribute, &stream.n_processors, 16, 0);
  CUDA (cudaDeviceGetAttribute, &stream.threads_a_processor, 39, 0);
  CUDA (cudaDeviceGetAttribute, &stream.threads_a_block, 1, 0);
  CUDA (cudaDeviceGetAttribute, &shared_bytes, 8, 0);
  CUDA (cudaDeviceGetAttribute, &stream.major, 75, 0);
  CUDA (cudaDeviceGetAttribute, &stream.minor, 76, 0);
  stream.shared_bytes = shared_bytes;
}

static guint8 *
upload (gfloat (*value) (gint x, gint y))
{
  const gsize size = (gsize) STEP * HEIGHT;
  g_autofree gfloat *values = g_malloc (size);
  guint8 *device = NULL;

  for (gint i = 0; i < WIDTH * HEIGHT; i++)
    values[i] = value (i % WIDTH, i / WIDTH);
  CUDA (cudaMalloc, &device, size);
  CUDA (cudaMemcpy, device, values, size, 1);
  return device;
}

static gfloat
noise (gint x, gint y)
{
  return (gfloat) g_random_double ();
}

static gfloat
column_of (gint x, gint y)
{
  return 90 + 0.9F * (gfloat) x;
}

static gfloat
row_of (gint x, gint y)
{
  return 50 + 0.9F * (gfloat) y;
}

static gfloat
weight (gint x, gint y)
{
  return 1.F / MOST_TAPS;
}

static gdouble
time_calls (void (*call) (gint), gint setting)
{
  gdouble started = seconds_now ();

  for (gint i = 0; i < N_CALLS; i++)
    call (setting);
  CUDA (cudaStreamSynchronize, NULL);
  return (seconds_now () - started) * 1e3 / N_CALLS;
}

/* As the tracer times a pass: by the device's clock before and after each call. */
static gdouble
time_each_call (void (*call) (gint), gint setting)
{
  gpointer before = NULL, after = NULL;
  gdouble total = 0;

  CUDA (cudaEventCreate, &before);
  CUDA (cudaEventCreate, &after);
  for (gint i = 0; i < N_CALLS; i++) {
    gfloat ms = 0;

    /* This keeps the device busy meanwhile, so that the host's time is not counted. */
    blur (10);
    CUDA (cudaEventRecord, before, NULL);
    call (setting);
    CUDA (cudaEventRecord, after, NULL);
    CUDA (cudaEventSynchronize, after);
    CUDA (cudaEventElapsedTime, &ms, before, after);
    total += ms;
  }
  return total / N_CALLS;
}

/* Milliseconds for a frame, or NAN if NPP is missing or has no such job. The process ends after
 * this, so nothing is released. */
static gdouble
time_job (const gchar *operation, const Device *device, gdouble (*timer) (void (*) (gint), gint))
{
  gdouble least = NAN;

  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    if (!g_str_equal (jobs[i].operation, operation) || !strstr (device->name, "NVIDIA") || !load ())
      continue;
    if (!in) {
      describe_stream ();
      in = upload (noise), out = upload (noise), between = upload (noise);
      map_x = upload (column_of), map_y = upload (row_of), taps = upload (weight);
    }
    for (guint round = 0; round < 3; round++)
      least = fmin (least, timer (jobs[i].call, jobs[i].setting));
  }
  return least;
}

gdouble
time_npp (const gchar *operation, const Device *device)
{
  return time_job (operation, device, time_calls);
}

gdouble
time_npp_as_traced (const gchar *operation, const Device *device)
{
  return time_job (operation, device, time_each_call);
}

gboolean
npp_does_another_job (const gchar *operation)
{
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    if (g_str_equal (jobs[i].operation, operation))
      return jobs[i].is_another_job;
  }
  return FALSE;
}
