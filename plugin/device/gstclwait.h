/* The one place where the host waits for the device. */
#pragma once

#include "gstclerror.h"

void gst_cl_nap (gint64 waiting_since);
gboolean gst_cl_event_has_ended (cl_event event);
cl_int gst_cl_event_wait (cl_event event);
gint gst_cl_wait_any (
    const cl_event *events, guint n_events, gboolean poll, const gint *interrupt, cl_int *status);
