/* Finds a frame in its memory without a map, and keeps a bounded pool from running dry. */
#include "gstclloan.h"

static G_DEFINE_QUARK (GstCLPoolBound, pool_bound);
static G_DEFINE_QUARK (GstCLPoolLoan, pool_loan);

/* A pool that has never lent a buffer has neither. Unsetting its qdata would free memory. */
#define LENT GINT_TO_POINTER (1)
#define RETURNED GINT_TO_POINTER (2)

static gboolean
locate (const GstCLImport *import, GstMemory *memory, GstCLLayout *layout)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (import->buffer);
  const GstCLFrameInfo *info = import->info;

  /* Kernels take offsets as 32-bit numbers. */
  if (memory->maxsize > G_MAXUINT32 ||
      (meta && meta->n_planes != gst_cl_format_n_planes (info->format)))
    return FALSE;
  *layout = (GstCLLayout){ .size = memory->offset + memory->size };
  for (guint p = 0; info->format->planes[p]; p++) {
    GstCLPlane plane = gst_cl_frame_info_plane (info, p);
    gsize start = meta ? meta->offset[p] : info->layout.offset[p];
    gsize stride = meta ? (gsize) MAX (meta->stride[p], 0) : info->layout.stride[p];
    gsize offset = memory->offset + start +
        gst_cl_format_corner (info->format, p, import->x, import->y, (gint64) stride);

    if (start > memory->size || stride < plane.row_bytes ||
        (offset | stride) % plane.word_bytes != 0 ||
        offset + (plane.rows - 1) * stride + plane.row_bytes > layout->size)
      return FALSE;
    layout->offset[p] = offset;
    layout->stride[p] = stride;
  }
  return TRUE;
}

/* Returns the one memory that holds the whole frame as kernels need it. The layout counts from the
 * start of that memory's allocation. */
GstMemory *
gst_cl_loan_locate (const GstCLImport *import, GstCLLayout *layout, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (import->buffer, 0);

  if (locate (import, memory, layout))
    return memory->parent ? memory->parent : memory;
  g_set_error (error, GST_CL_ERROR_UNSUPPORTED,
      "The planes do not lie in one memory, top down and aligned to their samples");
  return NULL;
}

/* The most buffers in the buffer's pool, or 0. Asking copies the pool's configuration, which does
 * not change while it has buffers, so the buffer remembers the answer. */
static guint
pool_bound (GstBuffer *buffer)
{
  if (!buffer->pool)
    return 0;

  gpointer known = gst_mini_object_get_qdata (GST_MINI_OBJECT (buffer), pool_bound_quark ());
  if (known)
    return GPOINTER_TO_UINT (known) - 1;

  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);
  guint most = 0;
  gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &most);
  gst_mini_object_set_qdata (
      GST_MINI_OBJECT (buffer), pool_bound_quark (), GUINT_TO_POINTER (most + 1), NULL);
  return most;
}

static gboolean
take_turn (GObject *pool)
{
  return g_object_replace_qdata (pool, pool_loan_quark (), RETURNED, LENT, NULL, NULL) ||
      g_object_replace_qdata (pool, pool_loan_quark (), NULL, LENT, NULL, NULL);
}

/* Holds the buffer until gst_cl_loan_end(). That is for as long as anybody holds the frame, which
 * can be until more frames arrive. So a bounded pool lends only one buffer at a time, and never its
 * only one. */
gboolean
gst_cl_loan_begin (GstBuffer *buffer, GError **error)
{
  guint bound = pool_bound (buffer);

  if (bound == 1 || (bound > 1 && !take_turn (G_OBJECT (buffer->pool))))
    return GST_CL_FAIL (error, GST_CL_ERROR_UNSUPPORTED,
        "Upstream's pool has only %u buffers, and cannot spare another", bound);
  gst_buffer_ref (buffer);
  return TRUE;
}

void
gst_cl_loan_end (GstBuffer *buffer)
{
  if (pool_bound (buffer) > 0)
    g_object_set_qdata (G_OBJECT (buffer->pool), pool_loan_quark (), RETURNED);
  gst_buffer_unref (buffer);
}
