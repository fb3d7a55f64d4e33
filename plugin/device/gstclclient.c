/* Counts a client's jobs in flight, and posts its first failure. */
#include "gstclclient.h"

#include "gstclcontext.h"
#include "gstcljob.h"

/* With no element, the client is the application. */
GstCLClient *
gst_cl_client_new (GstCLContext *context, GstElement *element)
{
  GstCLClient *client = g_atomic_rc_box_new0 (GstCLClient);

  client->context = context;
  client->fuses = TRUE;
  g_weak_ref_init (&client->element, element);
  client->name = element ? gst_element_get_name (element) : g_strdup ("application");
  g_mutex_init (&client->lock);
  g_cond_init (&client->job_ended);
  return client;
}

GstCLClient *
gst_cl_client_ref (GstCLClient *client)
{
  return g_atomic_rc_box_acquire (client);
}

static void
client_clear (GstCLClient *client)
{
  g_weak_ref_clear (&client->element);
  g_free (client->name);
  g_mutex_clear (&client->lock);
  g_cond_clear (&client->job_ended);
}

void
gst_cl_client_unref (GstCLClient *client)
{
  g_atomic_rc_box_release_full (client, (GDestroyNotify) client_clear);
}

/* Posts an error or a warning. The whole text is the message, since few programs show the rest. */
void
gst_cl_post (GstElement *element, GstMessageType type, const GError *error)
{
  gst_element_message_full (element, type, error->domain, error->code,
      g_utf8_make_valid (error->message, -1), NULL, __FILE__, GST_FUNCTION, __LINE__);
}

/* Downstream ignores a failed map and goes on to EOS, so the error is posted here and now. Returns
 * whether the client has an element to say so. */
gboolean
gst_cl_client_fail (GstCLClient *client, const GError *error)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&client->element);

  GST_WARNING ("%s", error->message);
  if (g_atomic_int_compare_and_exchange (&client->failing, FALSE, TRUE)) {
    if (element && !g_error_matches (error, GST_CL_ERROR_POSTED))
      gst_cl_post (element, GST_MESSAGE_ERROR, error);
    g_atomic_int_set (&client->failed, TRUE);
  }
  return element != NULL;
}

gboolean
gst_cl_client_has_failed (GstCLClient *client)
{
  return g_atomic_int_get (&client->failed);
}

void
gst_cl_client_begin_job (GstCLClient *client)
{
  g_mutex_lock (&client->lock);
  client->in_flight++;
  g_mutex_unlock (&client->lock);
}

/* Sets the job's flag, `ended`, and wakes whoever waits for it or for room. */
void
gst_cl_client_end_job (GstCLClient *client, gint *ended)
{
  g_mutex_lock (&client->lock);
  client->in_flight--;
  g_atomic_int_set (ended, TRUE);
  gboolean is_awaited = client->n_waiting > 0;
  g_mutex_unlock (&client->lock);
  if (is_awaited)
    g_cond_broadcast (&client->job_ended);
}

static void
wait_for_an_end (GstCLClient *client)
{
  gst_cl_waiter_hurry (client->context->waiter);
  client->n_waiting++;
  g_cond_wait (&client->job_ended, &client->lock);
  client->n_waiting--;
}

void
gst_cl_client_wait_job (GstCLClient *client, const gint *ended)
{
  g_mutex_lock (&client->lock);
  while (!*ended)
    wait_for_an_end (client);
  g_mutex_unlock (&client->lock);
}

void
gst_cl_client_wait (GstCLClient *client, guint most_in_flight)
{
  g_mutex_lock (&client->lock);
  while (client->in_flight > most_in_flight)
    wait_for_an_end (client);
  g_mutex_unlock (&client->lock);
}
