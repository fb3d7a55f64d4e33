/* GstCLMemory is how a frame travels in a GstBuffer. It is a node, a copy on the host, or both. It
 * is only a handle: storage is what gets recycled. */
#pragma once

#include "gstclnode.h"

#define GST_CL_MEMORY_TYPE "CLMemory"

typedef struct {
  GstMemory parent;
  GstCLFrameInfo info;
  /* Of the element that made it. The launches and the download for a plain map count as its work,
   * and it posts their errors. The memory also holds the client's context. */
  GstCLClient *client;

  /*< private >*/
  /* Guards the rest. The node and the host's copy are each NULL, or the frame's present pixels. */
  GMutex lock;
  GstCLNode *node;
  GstCLStorage *host;
  guint n_writers;
} GstCLMemory;

GstCLMemory *gst_cl_memory_new (GstCLClient *client, GstCLNode *node);
GstCLMemory *gst_cl_memory_new_stored (
    GstCLClient *client, const GstCLFrameInfo *info, GstCLStorage *device);
GstCLMemory *gst_cl_memory_of (GstBuffer *buffer);

GstCLNode *gst_cl_memory_get_node (GstCLMemory *memory, GstCLClient *client, GError **error);
GstCLNode *gst_cl_memory_get_linear_node (GstCLMemory *memory, GstCLClient *client, GError **error);
GstCLStorage *gst_cl_memory_get_device (GstCLMemory *memory, GError **error);
gboolean gst_cl_memory_is_only_on_host (GstCLMemory *memory);
GstCLStorage *gst_cl_memory_take_for_writing (
    GstCLMemory *memory, gboolean keeps_pixels, GError **error);
GstCLMemory *gst_cl_memory_download (GstCLMemory *memory, GstCLClient *client, GError **error);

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
