/* Copies a frame on the host. One thread cannot keep up with a PCIe bus; four nearly can. */
#include "gstclcopy.h"

#include <string.h>

#define MAX_THREADS 4
#define BAND_BYTES (384 << 10)

/* The caller and its helpers take bands of rows until none is left, so nobody waits for a helper
 * that has not started. A late helper touches only this structure. */
typedef struct {
  guint8 *target;
  GstCLPixels source;
  GstCLFrameInfo info;
  guint n_bands;
  gint next_band;

  GMutex lock;
  GCond finished;
  guint n_finished;
} Copy;

static void
copy_band (const Copy *copy, guint band)
{
  const GstCLLayout *layout = &copy->info.layout;

  for (guint p = 0; copy->info.format->planes[p]; p++) {
    GstCLPlane plane = gst_cl_frame_info_plane (&copy->info, p);
    gsize first = (gsize) plane.rows * band / copy->n_bands;
    gsize rows = (gsize) plane.rows * (band + 1) / copy->n_bands - first;
    gssize stride = copy->source.stride[p];
    const guint8 *from = copy->source.data[p] + (gssize) first * stride;
    guint8 *to = copy->target + layout->offset[p] + first * layout->stride[p];

    if (stride == (gssize) plane.row_bytes && layout->stride[p] == plane.row_bytes) {
      memcpy (to, from, rows * plane.row_bytes);
      continue;
    }
    for (gsize row = 0; row < rows; row++)
      memcpy (to + row * layout->stride[p], from + (gssize) row * stride, plane.row_bytes);
  }
}

static void
copy_bands (Copy *copy)
{
  guint band;

  while ((band = g_atomic_int_add (&copy->next_band, 1)) < copy->n_bands) {
    copy_band (copy, band);
    g_mutex_lock (&copy->lock);
    if (++copy->n_finished == copy->n_bands)
      g_cond_signal (&copy->finished);
    g_mutex_unlock (&copy->lock);
  }
}

static void
copy_clear (Copy *copy)
{
  g_mutex_clear (&copy->lock);
  g_cond_clear (&copy->finished);
}

static void
help (gpointer copy, gpointer unused)
{
  copy_bands (copy);
  g_atomic_rc_box_release_full (copy, (GDestroyNotify) copy_clear);
}

static gpointer
new_helpers (gpointer unused)
{
  return g_thread_pool_new (
      help, NULL, MIN (MAX_THREADS, g_get_num_processors ()) - 1, FALSE, NULL);
}

/* `target` gets the layout that `info` has. */
void
gst_cl_copy_pixels (guint8 *target, const GstCLPixels *source, const GstCLFrameInfo *info)
{
  static GOnce once = G_ONCE_INIT;
  GThreadPool *helpers = g_once (&once, new_helpers, NULL);
  Copy *copy = g_atomic_rc_box_alloc0 (sizeof *copy);

  copy->target = target;
  copy->source = *source;
  copy->info = *info;
  copy->n_bands = MAX (1, info->layout.size / BAND_BYTES);
  g_mutex_init (&copy->lock);
  g_cond_init (&copy->finished);

  guint n_helpers = MIN ((guint) g_thread_pool_get_max_threads (helpers), copy->n_bands / 2);
  for (guint i = 0; i < n_helpers; i++)
    g_thread_pool_push (helpers, g_atomic_rc_box_acquire (copy), NULL);
  copy_bands (copy);

  g_mutex_lock (&copy->lock);
  while (copy->n_finished < copy->n_bands)
    g_cond_wait (&copy->finished, &copy->lock);
  g_mutex_unlock (&copy->lock);
  g_atomic_rc_box_release_full (copy, (GDestroyNotify) copy_clear);
}
