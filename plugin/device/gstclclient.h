/* A client is one user of a context: an element from its start to its stop, or the application. It
 * counts the user's jobs in flight, posts its first failure, and keeps its idle storage. */
#pragma once

#include "gstclerror.h"

typedef struct _GstCLBuilder GstCLBuilder;

typedef struct {
  /* No reference, so that a job which is ending never frees the context. Storage and frames hold
   * one of their own. */
  GstCLContext *context;
  gchar *name;
  /* FALSE if GST_CL_FUSE=0. */
  gboolean fuses;
  /* Set while its launches, transfers and allocations are for no frame, and so are left out of
   * `stats`. */
  _Atomic gboolean is_uncounted;
  /* From submitting to ending, of the job that ended last. */
  _Atomic gint64 last_job_us;
  /* For gstcljob.c. */
  _Atomic gint waits_without_help;
  /* NULL unless the stream is live. The streaming thread changes it under the context's graph lock.
   */
  GstCLBuilder *builder;
  /* For the streaming thread: how the driver's import of a dma-buf compared with a map, and the
   * hash of the last reason that the tracer gave for taking frames through the host. */
  enum {
    GST_CL_IMPORTS_UNCHECKED,
    GST_CL_IMPORTS_RIGHT,
    GST_CL_IMPORTS_WRONG
  } imports;
  guint last_fallback;

  /*< private >*/
  /* Weak, because frames outlive their pipeline. */
  GWeakRef element;
  /* `failed` follows once the error is on the bus, so that upstream's own error comes after it. */
  gint failing, failed;

  /* Guards the rest, and the counts in the client's storage. */
  GMutex lock;
  GCond job_ended;
  guint in_flight;
  /* GLib makes a system call for a broadcast even if nobody waits. */
  guint n_waiting;
  /* For gstclstorage.c. Storage from before the present generation is not recycled. */
  GQueue idle;
  guint generation;
  gboolean is_closed;
} GstCLClient;

GstCLClient *gst_cl_client_new (GstCLContext *context, GstElement *element);
GstCLClient *gst_cl_client_ref (GstCLClient *client);
void gst_cl_client_unref (GstCLClient *client);

gboolean gst_cl_client_fail (GstCLClient *client, const GError *error);
gboolean gst_cl_client_has_failed (GstCLClient *client);

void gst_cl_client_begin_job (GstCLClient *client);
void gst_cl_client_end_job (GstCLClient *client, gint *ended);
void gst_cl_client_wait_job (GstCLClient *client, const gint *ended);
void gst_cl_client_wait (GstCLClient *client, guint most_in_flight);

void gst_cl_post (GstElement *element, GstMessageType type, const GError *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLClient, gst_cl_client_unref)
