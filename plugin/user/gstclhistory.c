/* What a user's code keeps from frame to frame. */
#include "gstclhistory.h"

#include "memory/gstclimage.h"
#include "memory/gstclbatch.h"

void
gst_cl_history_clear (GstCLHistory *history)
{
  gst_cl_history_set_previous (history, NULL);
  for (guint p = 0; p < GST_CL_MAX_PLANES; p++) {
    g_clear_pointer (&history->states[p][0], gst_cl_storage_unref);
    g_clear_pointer (&history->states[p][1], gst_cl_storage_unref);
  }
}

/* Keeps a copy, which shares the frame's storage, so that downstream may write to its own. */
void
gst_cl_history_set_previous (GstCLHistory *history, GstCLMemory *frame)
{
  g_clear_pointer (&history->previous, gst_cl_memory_unref);
  history->previous = frame ? (GstCLMemory *) gst_memory_copy (&frame->parent, 0, -1) : NULL;
}

/* Makes the plane's state, all zero, unless it is there. Clear the history if `info` changes. */
gboolean
gst_cl_history_ensure_state (GstCLHistory *history, const GstCLFrameInfo *info, guint plane,
    GstCLStorageKind kind, GstCLArena *arena, GError **error)
{
  GstCLStorage **pair = history->states[plane];
  size_t size[3];
  GstCLBatch batch;

  if (pair[0] && pair[1] && pair[0]->kind == kind)
    return TRUE;

  gst_cl_image_get_region (info, plane, size);
  GstCLFrameInfo floats = gst_cl_frame_info_in_floats (info, (gint) size[0], (gint) size[1]);
  gst_cl_batch_begin (&batch, arena, GST_CL_QUEUE_COMPUTE);
  for (guint i = 0; i < 2; i++) {
    g_clear_pointer (&pair[i], gst_cl_storage_unref);
    pair[i] = batch.error ? NULL : gst_cl_storage_new (arena, kind, &floats, &batch.error);
    if (pair[i])
      gst_cl_batch_zero (&batch, pair[i]);
  }
  return gst_cl_batch_submit (&batch, error);
}

void
gst_cl_history_advance_state (GstCLHistory *history, guint plane)
{
  GstCLStorage **pair = history->states[plane], *old = pair[0];

  pair[0] = pair[1];
  pair[1] = old;
}
