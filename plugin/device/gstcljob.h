/* A job is work that the device has been given. Each context has one thread, its retirer, that
 * waits for jobs and releases what they held. Every other thread waits for the retirer. */
#pragma once

#include "gstclclient.h"
#include "gstcllist.h"

typedef enum {
  GST_CL_LANE_UPLOAD,
  GST_CL_LANE_COMPUTE,
  GST_CL_LANE_DOWNLOAD,
  /* An application's events, which belong to no queue of ours. */
  GST_CL_LANE_FOREIGN,
  GST_CL_N_LANES,
} GstCLLane;

typedef struct {
  GstCLLane lane;
  cl_event event;
  /* Atomic. Once it is set, `status` is final and nothing is held. */
  gint ended;
  cl_int status;

  /*< private >*/
  GList link;
  gboolean was_posted;
  GstCLClient *client;
  GstCLList *held;
  GSList *traces;
} GstCLJob;

typedef struct _GstCLRetirer GstCLRetirer;

GstCLRetirer *gst_cl_retirer_new (gboolean poll);
void gst_cl_retirer_stop (GstCLRetirer *retirer);
gboolean gst_cl_retirer_saw_failure (GstCLRetirer *retirer);
guint gst_cl_retirer_count_jobs (GstCLRetirer *retirer, GstCLLane lane);

GstCLJob *gst_cl_job_start (GstCLRetirer *retirer, GstCLClient *client, GstCLLane lane,
    cl_event event, GstCLList *held, GSList *traces);
GstCLJob *gst_cl_job_ref (GstCLJob *job);
void gst_cl_job_unref (GstCLJob *job);
gboolean gst_cl_job_wait (GstCLJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLJob, gst_cl_job_unref)
