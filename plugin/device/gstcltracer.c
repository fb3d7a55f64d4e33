/* The tracer "cl". GStreamer's hooks know nothing of a device, so it uses none: that it exists
 * makes contexts time their commands. */
#include "gstcltracer.h"

struct _GstCLTracer {
  GstTracer parent;
};

G_DEFINE_FINAL_TYPE (GstCLTracer, gst_cl_tracer, GST_TYPE_TRACER)

static GstTracerRecord *pass_record, *transfer_record, *fallback_record;
static gint active;

#define FIELD(name, type, description) \
  name, GST_TYPE_STRUCTURE, \
      gst_structure_new ( \
          "value", "type", G_TYPE_GTYPE, type, "description", G_TYPE_STRING, description, NULL)
#define TIME FIELD ("time", G_TYPE_UINT64, "nanoseconds on the device")

static void
gst_cl_tracer_class_init (GstCLTracerClass *klass)
{
  pass_record = gst_tracer_record_new ("cl-pass.class",
      FIELD ("elements", G_TYPE_STRING, "the elements that are fused into it"), TIME, NULL);
  transfer_record = gst_tracer_record_new ("cl-transfer.class",
      FIELD ("element", G_TYPE_STRING, "the element that asked for it"),
      FIELD ("direction", G_TYPE_STRING, "upload or download"),
      FIELD ("bytes", G_TYPE_UINT64, "its size"),
      FIELD ("way", G_TYPE_STRING, "pinned, staged, pageable, free, shared or copied"), TIME, NULL);
  fallback_record = gst_tracer_record_new ("cl-fallback.class",
      FIELD ("element", G_TYPE_STRING, "the element whose frames go through the host"),
      FIELD ("reason", G_TYPE_STRING, "why their memory is not shared"), NULL);
  GST_OBJECT_FLAG_SET (fallback_record, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  GST_OBJECT_FLAG_SET (pass_record, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  GST_OBJECT_FLAG_SET (transfer_record, GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

static void
gst_cl_tracer_init (GstCLTracer *self)
{
  g_atomic_int_set (&active, TRUE);
}

gboolean
gst_cl_tracer_is_active (void)
{
  return g_atomic_int_get (&active);
}

/* Logs the trace, whose commands must have ended, and frees it. */
void
gst_cl_trace_finish (GstCLTrace *trace)
{
  cl_ulong start = 0, end = 0;

  clGetEventProfilingInfo (trace->first, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
  clGetEventProfilingInfo (trace->last, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);

  guint64 time = start && end > start ? end - start : 0;
  if (trace->direction)
    gst_tracer_record_log (
        transfer_record, trace->elements, trace->direction, trace->bytes, trace->way, time);
  else
    gst_tracer_record_log (pass_record, trace->elements, time);
  clReleaseEvent (trace->first);
  clReleaseEvent (trace->last);
  g_free (trace->elements);
  g_free (trace);
}

/* For a frame that another API hands over or takes. */
void
gst_cl_trace_untimed (
    const GstCLClient *client, const gchar *direction, const gchar *way, guint64 bytes)
{
  if (gst_cl_tracer_is_active ())
    gst_tracer_record_log (transfer_record, client->name, direction, bytes, way, (guint64) 0);
}

/* Says why frames of another API go through the host, each time the reason changes. */
void
gst_cl_trace_fallback (GstCLClient *client, const GError *reason)
{
  guint hash = g_str_hash (reason->message);

  if (hash == client->last_fallback)
    return;
  client->last_fallback = hash;
  GST_INFO ("%s takes frames through the host: %s", client->name, reason->message);
  if (gst_cl_tracer_is_active ())
    gst_tracer_record_log (fallback_record, client->name, reason->message);
}
