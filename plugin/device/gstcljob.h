/* A job is commands that the device has been given. Each context has one thread, its waiter, that
 * waits for jobs and releases what they held. Every other thread waits for that one. */
#pragma once

#include "gstclclient.h"

typedef enum {
  GST_CL_QUEUE_UPLOAD,
  GST_CL_QUEUE_COMPUTE,
  GST_CL_QUEUE_DOWNLOAD,
  /* An application's events, which belong to no queue of ours. */
  GST_CL_QUEUE_APPLICATION,
  GST_CL_N_QUEUES,
} GstCLQueue;

typedef struct {
  GstCLQueue queue;
  cl_event event;
  /* Atomic. Once it is set, `status` is final and nothing is held. */
  gint ended;
  cl_int status;

  /*< private >*/
  GList link;
  gint64 started;
  gboolean was_posted;
  GstCLClient *client;
  GPtrArray *held;
  GSList *traces;
} GstCLJob;

typedef struct _GstCLWaiter GstCLWaiter;

GstCLWaiter *gst_cl_waiter_new (gboolean poll);
void gst_cl_waiter_hurry (GstCLWaiter *waiter);
void gst_cl_waiter_stop (GstCLWaiter *waiter);
gboolean gst_cl_waiter_saw_failure (GstCLWaiter *waiter);
guint gst_cl_waiter_count_jobs (GstCLWaiter *waiter, GstCLQueue queue);

GstCLJob *gst_cl_job_new (GstCLClient *client, GstCLQueue queue, cl_event event);
void gst_cl_job_start (GstCLJob *job, GPtrArray *held, GSList *traces);
GstCLJob *gst_cl_job_ref (GstCLJob *job);
void gst_cl_job_unref (GstCLJob *job);
gboolean gst_cl_job_wait (GstCLJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLJob, gst_cl_job_unref)
