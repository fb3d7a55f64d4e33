/* The process has one pool of shells, because each pool takes two descriptors. It has a stack of
 * its own, because the parent's queue makes system calls. */
#include "gstclshell.h"

#include "device/gstclerror.h"

#define MAX_SPARES 1024

#define GST_TYPE_CL_SHELL_POOL (gst_cl_shell_pool_get_type ())
G_DECLARE_FINAL_TYPE (GstCLShellPool, gst_cl_shell_pool, GST, CL_SHELL_POOL, GstBufferPool)

struct _GstCLShellPool {
  GstBufferPool parent;
  GMutex lock;
  GstBuffer *spares[MAX_SPARES];
  guint n_spares;
};

G_DEFINE_FINAL_TYPE (GstCLShellPool, gst_cl_shell_pool, GST_TYPE_BUFFER_POOL)

static GstFlowReturn
gst_cl_shell_pool_acquire_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstCLShellPool *self = GST_CL_SHELL_POOL (pool);
  GST_CL_HOLD (&self->lock);

  *buffer = self->n_spares > 0 ? self->spares[--self->n_spares] : gst_buffer_new ();
  GST_BUFFER_FLAGS (*buffer) = 0;
  return GST_FLOW_OK;
}

static gboolean
keep_spare (GstCLShellPool *self, GstBuffer *buffer)
{
  GST_CL_HOLD (&self->lock);

  if (self->n_spares == MAX_SPARES)
    return FALSE;
  GST_BUFFER_FLAG_SET (buffer, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  self->spares[self->n_spares++] = buffer;
  return TRUE;
}

/* The parent has taken off all metas but those that claim to be a pool's. */
static void
gst_cl_shell_pool_release_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  gst_buffer_remove_all_memory (buffer);
  if (gst_buffer_iterate_meta (buffer, &(gpointer){ NULL }) ||
      !keep_spare (GST_CL_SHELL_POOL (pool), buffer))
    gst_buffer_unref (buffer);
}

static void
gst_cl_shell_pool_class_init (GstCLShellPoolClass *klass)
{
  GST_BUFFER_POOL_CLASS (klass)->acquire_buffer = gst_cl_shell_pool_acquire_buffer;
  GST_BUFFER_POOL_CLASS (klass)->release_buffer = gst_cl_shell_pool_release_buffer;
}

static void
gst_cl_shell_pool_init (GstCLShellPool *self)
{
  g_mutex_init (&self->lock);
  GST_OBJECT_FLAG_SET (self, GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

static gpointer
new_pool (gpointer unused)
{
  GstBufferPool *pool = gst_object_ref_sink (g_object_new (GST_TYPE_CL_SHELL_POOL, NULL));

  gst_buffer_pool_set_config (pool, gst_buffer_pool_get_config (pool));
  gst_buffer_pool_set_active (pool, TRUE);
  return pool;
}

GstBuffer *
gst_cl_shell_new (void)
{
  static GOnce once = G_ONCE_INIT;
  GstBuffer *buffer = NULL;

  gst_buffer_pool_acquire_buffer (g_once (&once, new_pool, NULL), &buffer, NULL);
  return buffer;
}
