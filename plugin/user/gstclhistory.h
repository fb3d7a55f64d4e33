/* What a user's code keeps from frame to frame. A zeroed structure is an empty history. */
#pragma once

#include "memory/gstclmemory.h"

typedef struct {
  /* The last output, or NULL. */
  GstCLMemory *previous;
  /* For each plane, float RGBA pixels: the state and the next state. Unlike other storage they are
   * written again and again, which is safe because only the compute lane ever sees them. */
  GstCLStorage *states[GST_CL_MAX_PLANES][2];
} GstCLHistory;

void gst_cl_history_clear (GstCLHistory *history);
void gst_cl_history_set_previous (GstCLHistory *history, GstCLMemory *frame);
gboolean gst_cl_history_ensure_state (GstCLHistory *history, const GstCLFrameInfo *info,
    guint plane, GstCLStorageKind kind, GstCLArena *arena, GError **error);
void gst_cl_history_advance_state (GstCLHistory *history, guint plane);
