/* Jobs in flight, and the thread that waits for them. */
#include "gstcljob.h"

#include "gstclcontext.h"
#include "gstcltracer.h"
#include "gstclwait.h"

/* For small frames, waking a thread takes longer than the device does. So a thread that wants a job
 * polls for so long and ends jobs itself. If that was in vain, it does not for so many waits. */
#define HELP_US 40
#define WAITS_WITHOUT_HELP 32
#define DOZE_US 100

/* Counted apart from its context, because releasing what a job held can drop the context's last
 * reference. */
struct _GstCLWaiter {
  GThread *thread;
  gboolean poll;
  gint saw_failure;
  /* Held by whoever looks for jobs to end. It is taken before `lock`. */
  GMutex ending;

  GMutex lock;
  GCond changed;
  /* Each queue runs in order, so only its head can be the next to end. An application's events
   * end in any order, so each counts as a head. */
  GQueue queues[GST_CL_N_QUEUES];
  gint has_new_head;
  /* With no job left, or while it is helped, it dozes, and only after that it sleeps. A new job
   * wakes it only from sleep. */
  enum {
    AWAKE,
    DOZING,
    ASLEEP
  } state;
  gboolean was_helped;
  gboolean stopping;
};

GstCLJob *
gst_cl_job_ref (GstCLJob *job)
{
  return g_atomic_rc_box_acquire (job);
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
  g_atomic_rc_box_release_full (job, (GDestroyNotify) job_clear);
}

static gboolean
job_succeeded (const GstCLJob *job, GError **error)
{
  return gst_cl_check (job->status, "Work on the OpenCL device", error);
}

/* Takes over `event`, whose queue must have been flushed. */
GstCLJob *
gst_cl_job_new (GstCLClient *client, GstCLQueue queue, cl_event event)
{
  GstCLJob *job = g_atomic_rc_box_new0 (GstCLJob);

  job->queue = queue;
  job->event = event;
  job->client = gst_cl_client_ref (client);
  return job;
}

static void
wake (GstCLWaiter *waiter)
{
  waiter->state = AWAKE;
  g_cond_signal (&waiter->changed);
}

/* For a thread that is about to wait for a job. */
void
gst_cl_waiter_hurry (GstCLWaiter *waiter)
{
  GST_CL_HOLD (&waiter->lock);

  if (waiter->state == DOZING)
    wake (waiter);
}

/* Hands the job to the waiter. Takes over `held` and `traces`, and frees them when the job ends. */
void
gst_cl_job_start (GstCLJob *job, GPtrArray *held, GSList *traces)
{
  GstCLWaiter *waiter = job->client->context->waiter;
  GstCLQueue queue = job->queue;

  job->started = g_get_monotonic_time ();
  job->held = held;
  job->traces = traces;
  job->link.data = gst_cl_job_ref (job);
  gst_cl_client_begin_job (job->client);

  g_mutex_lock (&waiter->lock);
  g_queue_push_tail_link (&waiter->queues[queue], &job->link);
  if (waiter->queues[queue].length == 1 || queue == GST_CL_QUEUE_APPLICATION)
    g_atomic_int_set (&waiter->has_new_head, TRUE);
  if (waiter->state == ASLEEP)
    wake (waiter);
  g_mutex_unlock (&waiter->lock);
}

/* The order matters: an error is on the bus, and storage is back with its client, before any thread
 * that waits for the job wakes. */
static void
end_job (GstCLWaiter *waiter, GstCLJob *job, cl_int status)
{
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&waiter->lock);
  g_queue_unlink (&waiter->queues[job->queue], &job->link);
  g_mutex_unlock (&waiter->lock);

  job->status = status;
  job->client->last_job_us = g_get_monotonic_time () - job->started;
  if (!job_succeeded (job, &error)) {
    g_atomic_int_set (&waiter->saw_failure, TRUE);
    job->was_posted = gst_cl_client_fail (job->client, error);
  }
  g_clear_slist (&job->traces, (GDestroyNotify) gst_cl_trace_finish);
  g_clear_pointer (&job->held, g_ptr_array_unref);
  gst_cl_client_end_job (job->client, &job->ended);
  gst_cl_job_unref (job);
}

static void
end_head_if_done (GstCLWaiter *waiter, GstCLQueue queue)
{
  g_mutex_lock (&waiter->lock);
  GstCLJob *head = g_queue_peek_head (&waiter->queues[queue]);
  waiter->was_helped = TRUE;
  g_mutex_unlock (&waiter->lock);

  if (head && gst_cl_event_has_ended (head->event))
    end_job (waiter, head, gst_cl_event_wait (head->event));
}

static void
help (GstCLWaiter *waiter, GstCLJob *job)
{
  static const GstCLQueue in_order[] = { GST_CL_QUEUE_UPLOAD, GST_CL_QUEUE_COMPUTE,
    GST_CL_QUEUE_DOWNLOAD };

  if (job->client->waits_without_help > 0) {
    job->client->waits_without_help--;
    return;
  }
  if (!waiter->poll || !g_mutex_trylock (&waiter->ending))
    return;

  gint64 end = g_get_monotonic_time () + HELP_US;
  while (!g_atomic_int_get (&job->ended) && g_get_monotonic_time () < end) {
    for (guint i = 0; i < G_N_ELEMENTS (in_order); i++)
      end_head_if_done (waiter, in_order[i]);
  }
  g_mutex_unlock (&waiter->ending);
  if (!g_atomic_int_get (&job->ended))
    job->client->waits_without_help = WAITS_WITHOUT_HELP;
}

gboolean
gst_cl_job_wait (GstCLJob *job, GError **error)
{
  if (!g_atomic_int_get (&job->ended))
    help (job->client->context->waiter, job);
  if (!g_atomic_int_get (&job->ended))
    gst_cl_client_wait_job (job->client, &job->ended);
  if (job->was_posted)
    return GST_CL_FAIL (
        error, GST_CL_ERROR_POSTED, "%s could not make the frame", job->client->name);
  return job_succeeded (job, error);
}

static gboolean
has_jobs (const GstCLWaiter *waiter)
{
  guint count = 0;

  for (guint queue = 0; queue < GST_CL_N_QUEUES; queue++)
    count += waiter->queues[queue].length;
  return count > 0;
}

/* Returns FALSE when it is time to stop. */
static gboolean
wait_for_jobs (GstCLWaiter *waiter)
{
  GST_CL_HOLD (&waiter->lock);

  if (waiter->poll && !has_jobs (waiter)) {
    waiter->state = DOZING;
    do {
      waiter->was_helped = FALSE;
      if (!waiter->stopping)
        g_cond_wait_until (&waiter->changed, &waiter->lock, g_get_monotonic_time () + DOZE_US);
    } while (waiter->was_helped && waiter->state == DOZING);
  }
  while (!has_jobs (waiter) && !waiter->stopping) {
    waiter->state = ASLEEP;
    g_cond_wait (&waiter->changed, &waiter->lock);
  }
  waiter->state = AWAKE;
  return has_jobs (waiter);
}

/* Lists the jobs that may end next. */
static void
get_heads (GstCLWaiter *waiter, GPtrArray *heads)
{
  GST_CL_HOLD (&waiter->lock);

  g_ptr_array_set_size (heads, 0);
  g_atomic_int_set (&waiter->has_new_head, FALSE);
  for (guint queue = 0; queue < GST_CL_N_QUEUES; queue++) {
    for (GList *link = waiter->queues[queue].head; link;
         link = queue == GST_CL_QUEUE_APPLICATION ? link->next : NULL)
      g_ptr_array_add (heads, link->data);
  }
}

static void
waiter_clear (GstCLWaiter *waiter)
{
  g_mutex_clear (&waiter->lock);
  g_mutex_clear (&waiter->ending);
  g_cond_clear (&waiter->changed);
}

static gpointer
waiter_run (gpointer data)
{
  GstCLWaiter *waiter = data;
  g_autoptr (GPtrArray) heads = g_ptr_array_new ();
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (cl_event));

  while (wait_for_jobs (waiter)) {
    GST_CL_HOLD (&waiter->ending);

    get_heads (waiter, heads);
    if (heads->len == 0)
      continue;

    GstCLJob **jobs = (GstCLJob **) heads->pdata;
    cl_int status;

    g_array_set_size (events, 0);
    for (guint i = 0; i < heads->len; i++)
      g_array_append_val (events, jobs[i]->event);

    /* An application's event may not end until it has had a frame whose job is in another queue. */
    gboolean poll = waiter->poll || jobs[heads->len - 1]->queue == GST_CL_QUEUE_APPLICATION;
    gint ended = gst_cl_wait_any (
        (cl_event *) events->data, events->len, poll, &waiter->has_new_head, &status);
    if (ended >= 0)
      end_job (waiter, jobs[ended], status);
  }
  g_atomic_rc_box_release_full (waiter, (GDestroyNotify) waiter_clear);
  return NULL;
}

/* Without `poll`, all jobs but the application's must be in one queue. */
GstCLWaiter *
gst_cl_waiter_new (gboolean poll)
{
  GstCLWaiter *waiter = g_atomic_rc_box_new0 (GstCLWaiter);

  waiter->poll = poll;
  g_mutex_init (&waiter->lock);
  g_mutex_init (&waiter->ending);
  g_cond_init (&waiter->changed);
  waiter->thread = g_thread_new ("cl-waiter", waiter_run, g_atomic_rc_box_acquire (waiter));
  return waiter;
}

void
gst_cl_waiter_stop (GstCLWaiter *waiter)
{
  g_mutex_lock (&waiter->lock);
  waiter->stopping = TRUE;
  g_cond_signal (&waiter->changed);
  g_mutex_unlock (&waiter->lock);

  if (waiter->thread == g_thread_self ())
    g_thread_unref (waiter->thread);
  else
    g_thread_join (waiter->thread);
  g_atomic_rc_box_release_full (waiter, (GDestroyNotify) waiter_clear);
}

gboolean
gst_cl_waiter_saw_failure (GstCLWaiter *waiter)
{
  return g_atomic_int_get (&waiter->saw_failure);
}

guint
gst_cl_waiter_count_jobs (GstCLWaiter *waiter, GstCLQueue queue)
{
  GST_CL_HOLD (&waiter->lock);

  return waiter->queues[queue].length;
}
