/* Keeps a live stream from waiting for the compiler. Every element calls these around each frame.
 */
#pragma once

#include "gstclcommon.h"

void gst_cl_live_begin_frame (GstCLCommon *common, GstClockTime duration);
gboolean gst_cl_live_end_frame (GstCLCommon *common, GError **error);

/* Has the next frame foresee again, after new caps or new code. */
static inline void
gst_cl_live_renew (GstCLCommon *common)
{
  common->live.has_foreseen = FALSE;
}

/* Whether this is a frame for which to call gst_cl_scheduler_foresee(). */
static inline gboolean
gst_cl_live_is_foreseeing (const GstCLCommon *common)
{
  return common->client->builder && !common->live.has_foreseen;
}
