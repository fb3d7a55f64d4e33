/* GstCLMemory: one frame with all its planes. It is pending, on the device, on the host, or several
 * of those. The memory is only a handle; storage is what gets recycled. */
#pragma once

#include "gstclstorage.h"

#define GST_CL_MEMORY_TYPE "CLMemory"

/* A frame that has not been computed. It is the head of a box. */
typedef struct _GstCLPending GstCLPending;
struct _GstCLPending {
  /* Starts the computation, once. The result can be transferred, and the frame keeps it too. */
  GstCLStorage *(*compute) (GstCLPending *pending, GstCLArena *arena, GError **error);
  GDestroyNotify unref;
};

typedef struct {
  GstMemory parent;
  GstCLFrameInfo info;
  /* The maker's. It pays for whatever a plain map needs. */
  GstCLArena *arena;

  /*< private >*/
  /* Guards the rest. Each of the three is either NULL or holds the frame's present pixels. */
  GMutex lock;
  /* Stays after it is computed: if it went, what the next filter fuses with would depend on which
   * branch of a tee came first. */
  GstCLPending *pending;
  GstCLStorage *device;
  GstCLStorage *host;
  guint n_writers;
} GstCLMemory;

GstCLMemory *gst_cl_memory_new_pending (
    GstCLArena *arena, const GstCLFrameInfo *info, GstCLPending *pending);
GstCLMemory *gst_cl_memory_new_on_device (
    GstCLArena *arena, const GstCLFrameInfo *info, GstCLStorage *device);
GstCLMemory *gst_cl_memory_of (GstBuffer *buffer);

gboolean gst_cl_memory_is_pending (GstCLMemory *memory);
GstCLPending *gst_cl_memory_get_pending (GstCLMemory *memory);
GstCLStorage *gst_cl_memory_get_device (GstCLMemory *memory, GstCLArena *arena, GError **error);
gboolean gst_cl_memory_is_only_on_host (GstCLMemory *memory);
void gst_cl_memory_replace (GstCLMemory *memory, GstCLStorage *device);
GstCLStorage *gst_cl_memory_get_exclusive (GstCLMemory *memory);
GstCLStorage *gst_cl_memory_read_tensor (GstCLMemory *memory, GstCLArena *arena, GError **error);
GstCLMemory *gst_cl_memory_download (GstCLMemory *memory, GstCLArena *arena, GError **error);

static inline GstCLMemory *
gst_cl_memory_ref (GstCLMemory *memory)
{
  return (GstCLMemory *) gst_memory_ref (&memory->parent);
}

static inline void
gst_cl_memory_unref (GstCLMemory *memory)
{
  gst_memory_unref (&memory->parent);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLMemory, gst_cl_memory_unref)
