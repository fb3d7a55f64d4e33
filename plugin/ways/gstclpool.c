/* A video pool whose memory lies in blocks. Strides, alignment and metas are the parent's work. */
#include "gstclpool.h"

#include "memory/gstclblock.h"

struct _GstCLHostPool {
  GstVideoBufferPool parent;
  GstCLContext *context;
};

G_DEFINE_FINAL_TYPE (GstCLHostPool, gst_cl_host_pool, GST_TYPE_VIDEO_BUFFER_POOL)

/* Swaps the parent's memory, which was never touched, for a block of the same size. If no block is
 * to be had the plain memory still works. */
static GstFlowReturn
gst_cl_host_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstCLContext *context = GST_CL_HOST_POOL (pool)->context;
  GstFlowReturn flow =
      GST_BUFFER_POOL_CLASS (gst_cl_host_pool_parent_class)->alloc_buffer (pool, buffer, params);

  if (flow != GST_FLOW_OK)
    return flow;

  GstMemory *plain = gst_buffer_peek_memory (*buffer, 0);
  if (!gst_memory_is_type (plain, GST_ALLOCATOR_SYSMEM))
    return flow;

  gsize size = GST_ROUND_UP_N (plain->maxsize, (gsize) GST_CL_PAGE_SIZE);
  GstCLBlock *block = gst_cl_block_new (context, size, NULL);
  if (block) {
    GstMemory *memory =
        gst_memory_new_wrapped (0, block->data, size, plain->offset, plain->size, NULL, NULL);

    gst_cl_block_attach (block, memory);
    gst_buffer_replace_all_memory (*buffer, memory);
    context->counts[GST_CL_COUNT_ALLOCATIONS]++;
  }
  return flow;
}

static void
gst_cl_host_pool_finalize (GObject *object)
{
  gst_object_unref (GST_CL_HOST_POOL (object)->context);
  G_OBJECT_CLASS (gst_cl_host_pool_parent_class)->finalize (object);
}

static void
gst_cl_host_pool_class_init (GstCLHostPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_host_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->alloc_buffer = gst_cl_host_pool_alloc_buffer;
}

static void
gst_cl_host_pool_init (GstCLHostPool *self)
{
}

GstBufferPool *
gst_cl_host_pool_new (GstCLContext *context)
{
  GstCLHostPool *self = gst_object_ref_sink (g_object_new (GST_TYPE_CL_HOST_POOL, NULL));

  self->context = gst_object_ref (context);
  return GST_BUFFER_POOL (self);
}
