/* Work in flight, and the thread that retires it. */
#include "gstcljob.h"

#include "gstcltracer.h"
#include "gstclwait.h"

/* Counted apart from its context, because retiring a job can drop the context's last reference. */
struct _GstCLRetirer {
  GThread *thread;
  gboolean poll;
  gint saw_failure;

  GMutex lock;
  GCond changed;
  /* Each lane is an in-order queue, so only its head can be the next to end. */
  GQueue lanes[GST_CL_N_LANES];
  gint has_new_head;
  gboolean is_idle, stopping;
};

GstCLJob *
gst_cl_job_ref (GstCLJob *job)
{
  return gst_cl_box_ref (job);
}

static void
job_clear (GstCLJob *job)
{
  clReleaseEvent (job->event);
  gst_cl_client_unref (job->client);
}

void
gst_cl_job_unref (GstCLJob *job)
{
  gst_cl_box_unref (job, (GDestroyNotify) job_clear);
}

static gboolean
job_succeeded (const GstCLJob *job, GError **error)
{
  return gst_cl_check (job->status, "Work on the OpenCL device", error);
}

gboolean
gst_cl_job_wait (GstCLJob *job, GError **error)
{
  if (!g_atomic_int_get (&job->ended))
    gst_cl_client_wait_job (job->client, &job->ended);
  if (job->was_posted)
    return GST_CL_FAIL (error, GST_CL_ERROR_POSTED, "%s could not make the frame",
        gst_cl_client_get_name (job->client));
  return job_succeeded (job, error);
}

/* Takes over `event`, whose queue must have been flushed, and `held` and `traces`, which it frees
 * when it ends.
 */
GstCLJob *
gst_cl_job_start (GstCLRetirer *retirer, GstCLClient *client, GstCLLane lane, cl_event event,
    GstCLList *held, GSList *traces)
{
  GstCLJob *job = gst_cl_box_new (sizeof *job);

  job->lane = lane;
  job->event = event;
  job->client = gst_cl_client_ref (client);
  job->held = held;
  job->traces = traces;
  job->link.data = gst_cl_job_ref (job);
  gst_cl_client_begin_job (client);

  g_mutex_lock (&retirer->lock);
  g_queue_push_tail_link (&retirer->lanes[lane], &job->link);
  if (retirer->lanes[lane].length == 1)
    g_atomic_int_set (&retirer->has_new_head, TRUE);
  /* A signal is a system call, even if nobody waits. */
  if (retirer->is_idle)
    g_cond_signal (&retirer->changed);
  retirer->is_idle = FALSE;
  g_mutex_unlock (&retirer->lock);
  return job;
}

/* The order matters: an error is on the bus, and storage is back in its arena, before any waiter
 * wakes. */
static void
retire (GstCLRetirer *retirer, GstCLJob *job, cl_int status)
{
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&retirer->lock);
  g_queue_unlink (&retirer->lanes[job->lane], &job->link);
  g_mutex_unlock (&retirer->lock);

  job->status = status;
  if (!job_succeeded (job, &error)) {
    g_atomic_int_set (&retirer->saw_failure, TRUE);
    job->was_posted = gst_cl_client_fail (job->client, error);
  }
  g_clear_slist (&job->traces, (GDestroyNotify) gst_cl_trace_finish);
  g_clear_pointer (&job->held, gst_cl_list_free);
  gst_cl_client_end_job (job->client, &job->ended);
  gst_cl_job_unref (job);
}

/* Sleeps until there is work. Returns how many lanes have some, or 0 when it is time to stop. */
static guint
get_heads (GstCLRetirer *retirer, GstCLJob **heads)
{
  GST_CL_HOLD (&retirer->lock);

  for (;;) {
    guint n_heads = 0;

    g_atomic_int_set (&retirer->has_new_head, FALSE);
    for (guint lane = 0; lane < GST_CL_N_LANES; lane++) {
      if (retirer->lanes[lane].head)
        heads[n_heads++] = retirer->lanes[lane].head->data;
    }
    if (n_heads > 0 || retirer->stopping)
      return n_heads;
    retirer->is_idle = TRUE;
    g_cond_wait (&retirer->changed, &retirer->lock);
  }
}

static void
retirer_clear (GstCLRetirer *retirer)
{
  g_mutex_clear (&retirer->lock);
  g_cond_clear (&retirer->changed);
}

static gpointer
retirer_run (gpointer data)
{
  GstCLRetirer *retirer = data;
  GstCLJob *heads[GST_CL_N_LANES];
  guint n_heads;

  while ((n_heads = get_heads (retirer, heads)) > 0) {
    cl_event events[GST_CL_N_LANES];
    cl_int status;

    for (guint i = 0; i < n_heads; i++)
      events[i] = heads[i]->event;

    /* An application's event may not end until it has had a frame that is still to be retired. */
    gboolean poll = retirer->poll || heads[n_heads - 1]->lane == GST_CL_LANE_FOREIGN;
    gint ended = gst_cl_wait_any (events, n_heads, poll, &retirer->has_new_head, &status);
    if (ended >= 0)
      retire (retirer, heads[ended], status);
  }
  g_atomic_rc_box_release_full (retirer, (GDestroyNotify) retirer_clear);
  return NULL;
}

/* Without `poll`, all jobs but the application's must be in one lane. */
GstCLRetirer *
gst_cl_retirer_new (gboolean poll)
{
  GstCLRetirer *retirer = g_atomic_rc_box_new0 (GstCLRetirer);

  retirer->poll = poll;
  g_mutex_init (&retirer->lock);
  g_cond_init (&retirer->changed);
  retirer->thread = g_thread_new ("cl-retirer", retirer_run, g_atomic_rc_box_acquire (retirer));
  return retirer;
}

void
gst_cl_retirer_stop (GstCLRetirer *retirer)
{
  g_mutex_lock (&retirer->lock);
  retirer->stopping = TRUE;
  g_cond_signal (&retirer->changed);
  g_mutex_unlock (&retirer->lock);

  if (retirer->thread == g_thread_self ())
    g_thread_unref (retirer->thread);
  else
    g_thread_join (retirer->thread);
  g_atomic_rc_box_release_full (retirer, (GDestroyNotify) retirer_clear);
}

gboolean
gst_cl_retirer_saw_failure (GstCLRetirer *retirer)
{
  return g_atomic_int_get (&retirer->saw_failure);
}

guint
gst_cl_retirer_count_jobs (GstCLRetirer *retirer, GstCLLane lane)
{
  GST_CL_HOLD (&retirer->lock);

  return retirer->lanes[lane].length;
}
