/* The one place where the host waits for the device.
 *
 * NVIDIA's blocking waits spin and its event callbacks come 20 ms late, so on a GPU we poll. */
#include "gstclwait.h"

/* A nap is an eighth of the time waited so far, so it makes us at most that late, and the number
 * of polls hardly grows with a kernel's length. */
#define NAP_DIVISOR 8
#define MIN_NAP_US 15
#define MAX_NAP_US 4000

/* Sleeps between two polls of a wait that began at that monotonic time. */
void
gst_cl_nap (gint64 waiting_since)
{
  gint64 nap = (g_get_monotonic_time () - waiting_since) / NAP_DIVISOR;

  g_usleep (CLAMP (nap, MIN_NAP_US, MAX_NAP_US));
}

static cl_int
status_of (cl_event event)
{
  cl_int status = CL_COMPLETE;
  cl_int result =
      clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);

  return result == CL_SUCCESS ? status : result;
}

gboolean
gst_cl_event_has_ended (cl_event event)
{
  return status_of (event) <= CL_COMPLETE;
}

/* Returns its result. This is needed after polling too, which is no synchronisation point. */
cl_int
gst_cl_event_wait (cl_event event)
{
  cl_int status = clWaitForEvents (1, &event);
  cl_int cause = status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? status_of (event) : 0;

  return cause < 0 ? cause : status;
}

static gint
poll_any (const cl_event *events, guint n_events, const gint *interrupt)
{
  gint64 start = g_get_monotonic_time ();

  while (!interrupt || !g_atomic_int_get (interrupt)) {
    for (guint i = 0; i < n_events; i++) {
      if (gst_cl_event_has_ended (events[i]))
        return (gint) i;
    }
    gst_cl_nap (start);
  }
  return -1;
}

/* Returns the index of an event that has ended, with its result in *status, or -1 once *interrupt
 * is set. Without `poll` the driver is trusted to sleep, and the event is always the first. The
 * events' queues must have been flushed. */
gint
gst_cl_wait_any (
    const cl_event *events, guint n_events, gboolean poll, const gint *interrupt, cl_int *status)
{
  gint ended = poll ? poll_any (events, n_events, interrupt) : 0;

  if (ended >= 0)
    *status = gst_cl_event_wait (events[ended]);
  return ended;
}
