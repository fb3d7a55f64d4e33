/* The tracer "cl", which logs each pass and transfer with its time on the device. */
#pragma once

#include "gstclclient.h"

#define GST_TYPE_CL_TRACER (gst_cl_tracer_get_type ())
G_DECLARE_FINAL_TYPE (GstCLTracer, gst_cl_tracer, GST, CL_TRACER, GstTracer)

/* A run of commands in one queue. It owns its events and `elements`. */
typedef struct {
  cl_event first, last;
  gchar *elements;
  /* A transfer's direction and way. They are static, and NULL for a pass. */
  const gchar *direction, *way;
  guint64 bytes;
} GstCLTrace;

gboolean gst_cl_tracer_is_active (void);
void gst_cl_trace_finish (GstCLTrace *trace);
void gst_cl_trace_untimed (
    const GstCLClient *client, const gchar *direction, const gchar *way, guint64 bytes);
void gst_cl_trace_fallback (GstCLClient *client, const GError *reason);
