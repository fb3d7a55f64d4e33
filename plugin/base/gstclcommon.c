/* Finds an element's context, and shares it with its neighbours.
 *
 * GStreamer's usual order is not enough for one `device` to rule a chain: sinks start first, and a
 * bin hands its one cached context to whoever asks. So an `auto` element first asks only for a
 * device that somebody chose, and an element with a choice opens it to answer. */
#include "gstclcommon.h"

#include "device/gstclbuilder.h"
#include "graph/gstclmemory.h"
#include "gstcllive.h"
#include "gstclmeta.h"

/* A field of the query. */
#define CHOSEN_ONLY "gst-cl-chosen-only"
/* A query for the nearest element upstream that had the frames on a given context. */
#define LAST_ON_DEVICE "gst-cl-last-on-device"

static G_DEFINE_QUARK (GstCLCommon, common);

static void keep_context (GstCLCommon *common, GstCLContext *context);

GstCLCommon *
gst_cl_common_of (gpointer element)
{
  return g_object_get_qdata (element, common_quark ());
}

static void
read_stats (GObject *element, GValue *value)
{
  GstCLCommon *common = gst_cl_common_of (element);
  GST_CL_HOLD (GST_OBJECT_GET_LOCK (element));

  if (common->context)
    g_value_take_boxed (value, gst_cl_context_get_stats (common->context));
  else
    g_value_set_boxed (value, common->last_stats);
}

/* Lets go of the context in the NULL state. Its counts stay readable as they are then. */
static void
state_changed (GstElement *element, GstState old, GstState state, GstState pending)
{
  if (state == GST_STATE_NULL)
    keep_context (gst_cl_common_of (element), NULL);
}

GParamSpec *
gst_cl_common_new_device_pspec (void)
{
  return g_param_spec_string ("device", "Device",
      "The OpenCL device: auto, gpu, cpu, an index, or part of a name", "auto",
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY);
}

GParamSpec *
gst_cl_common_new_stats_pspec (void)
{
  return g_param_spec_boxed ("stats", "Statistics",
      "The device in use, and its counts of uploads, downloads, kernel runs, allocations, builds "
      "and bytes across the bus",
      GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
}

void
gst_cl_common_class_init (gpointer element_class)
{
  gst_cl_debug_init ();
  gst_cl_meta_register ();
  GST_ELEMENT_CLASS (element_class)->state_changed = state_changed;
  gst_cl_class_add_property (element_class, gst_cl_common_new_device_pspec ());
  gst_cl_class_add_reading (element_class, gst_cl_common_new_stats_pspec (), read_stats);
}

static void
common_free (GstCLCommon *common)
{
  gst_clear_object (&common->context);
  gst_clear_structure (&common->last_stats);
  g_hash_table_unref (common->warnings);
  g_free (common);
}

/* The element owns it. */
GstCLCommon *
gst_cl_common_new (gpointer element)
{
  GstCLCommon *common = g_new0 (GstCLCommon, 1);

  common->element = element;
  common->settings = gst_cl_settings_of (element);
  common->warnings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  common->last_stats = gst_cl_context_get_stats (NULL);
  g_object_set_qdata_full (element, common_quark (), common, (GDestroyNotify) common_free);
  return common;
}

/* The element's choice of device, or NULL for auto. */
static gchar *
chosen_device (GstCLCommon *common)
{
  g_autofree gchar *device = NULL;

  g_object_get (common->element, "device", &device, NULL);
  return device && *device && g_ascii_strcasecmp (device, "auto") != 0 ? g_steal_pointer (&device)
                                                                       : NULL;
}

static GstCLContext *
unwrap_context (GstContext *wrapper)
{
  GstCLContext *context = NULL;

  if (wrapper)
    gst_structure_get (
        gst_context_get_structure (wrapper), "context", GST_TYPE_CL_CONTEXT, &context, NULL);
  if (context && !gst_cl_context_is_healthy (context))
    gst_clear_object (&context);
  return context;
}

static GstCLContext *
given_context (GstElement *element)
{
  g_autoptr (GstContext) wrapper = gst_element_get_context (element, GST_CL_CONTEXT_TYPE);

  return unwrap_context (wrapper);
}

/* Stops at the first answer. */
static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer query)
{
  return !gst_pad_peer_query (pad, query);
}

static GstCLContext *
ask_neighbours (GstElement *element, gboolean chosen_only)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CL_CONTEXT_TYPE);
  GstContext *wrapper = NULL;

  gst_structure_set (
      gst_query_writable_structure (query), CHOSEN_ONLY, G_TYPE_BOOLEAN, chosen_only, NULL);
  gst_element_foreach_src_pad (element, ask_peer, query);
  gst_query_parse_context (query, &wrapper);
  if (!wrapper) {
    gst_element_foreach_sink_pad (element, ask_peer, query);
    gst_query_parse_context (query, &wrapper);
  }
  return unwrap_context (wrapper);
}

static const gchar *
default_device (void)
{
  const gchar *device = g_getenv ("GST_CL_DEVICE");

  return device && *device ? device : "auto";
}

static GstCLContext *
find_context (GstElement *element, GError **error)
{
  GstCLContext *context = ask_neighbours (element, TRUE);

  if (!context)
    context = given_context (element);
  if (!context)
    context = ask_neighbours (element, FALSE);
  if (context)
    return context;

  gst_element_post_message (
      element, gst_message_new_need_context (GST_OBJECT (element), GST_CL_CONTEXT_TYPE));
  context = given_context (element);
  if (context)
    return context;

  context = gst_cl_context_open (default_device (), error);
  if (context)
    gst_element_post_message (element,
        gst_message_new_have_context (GST_OBJECT (element), gst_cl_context_wrap (context, FALSE)));
  return context;
}

static void
keep_context (GstCLCommon *common, GstCLContext *context)
{
  GST_OBJECT_LOCK (common->element);
  g_autoptr (GstCLContext) old = common->context;
  common->context = context ? gst_object_ref (context) : NULL;
  if (old && !context) {
    gst_structure_free (common->last_stats);
    common->last_stats = gst_cl_context_get_stats (old);
  }
  GST_OBJECT_UNLOCK (common->element);
}

/* Waits for the client's builds and jobs. Frames that it made keep working. */
static void
close_client (GstCLCommon *common)
{
  g_autoptr (GstCLClient) client = g_steal_pointer (&common->client);

  if (!client)
    return;
  g_mutex_lock (&client->context->graph_lock);
  GstCLBuilder *builder = g_steal_pointer (&client->builder);
  g_mutex_unlock (&client->context->graph_lock);

  g_clear_pointer (&builder, gst_cl_builder_free);
  gst_cl_client_wait (client, 0);
  gst_cl_storage_free_idle (client, TRUE);
}

static void
move_to (GstCLCommon *common, GstCLContext *context)
{
  close_client (common);
  keep_context (common, context);
  common->client = gst_cl_client_new (context, common->element);
  common->client->fuses = common->fuses;
  memset (&common->live, 0, sizeof common->live);
}

/* For a change of caps. */
void
gst_cl_common_renew (GstCLCommon *common)
{
  gst_cl_storage_free_idle (common->client, FALSE);
  gst_cl_live_renew (common);
}

/* Returns whether the element has moved to the context of `input`, whose caps are on the device. */
gboolean
gst_cl_common_follow (GstCLCommon *common, GstBuffer *input)
{
  const GstCLMemory *frame = gst_cl_memory_of (input);

  if (!common->follows || !frame || frame->client->context == common->client->context)
    return FALSE;
  move_to (common, frame->client->context);
  return TRUE;
}

/* Whether the element's device was picked by a property, the environment or the application. */
static gboolean
is_device_chosen (GstCLCommon *common)
{
  g_autoptr (GstCLContext) neighbours = ask_neighbours (common->element, TRUE);
  g_autoptr (GstContext) given = gst_element_get_context (common->element, GST_CL_CONTEXT_TYPE);

  return !common->follows || neighbours || (given && gst_context_is_persistent (given)) ||
      g_ascii_strcasecmp (default_device (), "auto") != 0;
}

/* Moves to the device on which another API has the frames, unless somebody chose the present one.
 */
void
gst_cl_common_follow_uuid (GstCLCommon *common, const GstCLUuid *uuid)
{
  if (gst_cl_device_has_uuid (common->client->context->device, uuid) || is_device_chosen (common))
    return;

  g_autofree gchar *device = gst_cl_device_find_by_uuid (uuid);
  g_autoptr (GstCLContext) context = device ? gst_cl_context_open (device, NULL) : NULL;
  if (context)
    move_to (common, context);
}

gboolean
gst_cl_common_has_started (GstCLCommon *common)
{
  GST_CL_HOLD (GST_OBJECT_GET_LOCK (common->element));

  return common->started;
}

static void
set_started (GstCLCommon *common, gboolean started)
{
  GST_OBJECT_LOCK (common->element);
  common->started = started;
  g_hash_table_remove_all (common->warnings);
  GST_OBJECT_UNLOCK (common->element);
}

static gboolean
read_environment (GstCLCommon *common, GError **error)
{
  static const gchar *const storages[] = { "buffer", "image", NULL };
  static const gchar *const off_on[] = { "0", "1", NULL };

  common->fuses = common->builds_ahead = TRUE;
  /* GST_CL_STORAGE has no effect. It is accepted, so that what sets it keeps working. */
  return gst_cl_getenv_choice ("GST_CL_STORAGE", storages, &(gint){ 0 }, error) &&
      gst_cl_getenv_choice ("GST_CL_FUSE", off_on, &common->fuses, error) &&
      gst_cl_getenv_choice ("GST_CL_BUILD_AHEAD", off_on, &common->builds_ahead, error);
}

/* A failure is posted. */
gboolean
gst_cl_common_start (GstCLCommon *common)
{
  g_autofree gchar *device = chosen_device (common);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstCLContext) context =
      device ? gst_cl_context_open (device, &error) : find_context (common->element, &error);

  if (!context || !read_environment (common, &error)) {
    gst_cl_post (common->element, GST_MESSAGE_ERROR, error);
    return FALSE;
  }
  common->output = common->element->srcpads->data;
  common->follows = device == NULL;
  common->time = (GstCLFrameTime){ 0 };
  if (common->sync_values)
    common->sync_values (common->element, 0);
  gst_cl_settings_reset (common->settings);
  move_to (common, context);
  set_started (common, TRUE);
  return TRUE;
}

void
gst_cl_common_stop (GstCLCommon *common)
{
  set_started (common, FALSE);
  close_client (common);
}

/* Brings `time` and the controlled properties to the next frame. A frame without a timestamp keeps
 * those of the one before. */
void
gst_cl_common_set_time (GstCLCommon *common, const GstSegment *segment, GstClockTime pts)
{
  GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts)
      : GST_CLOCK_TIME_NONE;

  if (GST_CLOCK_TIME_IS_VALID (time)) {
    common->time.time = (gfloat) ((gdouble) time / GST_SECOND);
    gst_object_sync_values (GST_OBJECT (common->element), time);
    if (common->sync_values)
      common->sync_values (common->element, time);
  }
}

/* Posts why a frame could not be made. One bad buffer is only a warning, and GST_FLOW_OK. */
GstFlowReturn
gst_cl_common_report (GstCLCommon *common, const GError *error)
{
  if (g_error_matches (error, GST_CL_ERROR_FLUSHING))
    return GST_FLOW_FLUSHING;
  if (g_error_matches (error, GST_CL_ERROR_BAD_BUFFER)) {
    gst_cl_post (common->element, GST_MESSAGE_WARNING, error);
    return GST_FLOW_OK;
  }
  gst_cl_client_fail (common->client, error);
  return GST_FLOW_ERROR;
}

/* Posts a warning, unless the element has posted the same one since it started. */
void
gst_cl_common_warn_once (GstCLCommon *common, const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autoptr (GError) warning = g_error_new_valist (GST_CL_ERROR_SETTINGS, format, args);
  va_end (args);

  GST_OBJECT_LOCK (common->element);
  gboolean is_new = g_hash_table_add (common->warnings, g_strdup (warning->message));
  GST_OBJECT_UNLOCK (common->element);
  if (is_new)
    gst_cl_post (common->element, GST_MESSAGE_WARNING, warning);
}

static GstCLContext *
context_to_offer (GstCLCommon *common, gboolean chosen_only)
{
  g_autofree gchar *device = chosen_device (common);
  GstCLContext *context = NULL;

  if (chosen_only && !device)
    return NULL;

  GST_OBJECT_LOCK (common->element);
  if (common->started)
    context = gst_object_ref (common->context);
  GST_OBJECT_UNLOCK (common->element);

  /* If this fails, the element says so when it starts. */
  return !context && device ? gst_cl_context_open (device, NULL) : context;
}

/* Warns if frames that reach `pad` on the host have been on the element's device before. */
void
gst_cl_common_check_round_trip (GstCLCommon *common, GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_custom (GST_QUERY_CUSTOM,
      gst_structure_new (
          LAST_ON_DEVICE, "context", GST_TYPE_CL_CONTEXT, common->client->context, NULL));
  const gchar *last = gst_pad_peer_query (pad, query)
      ? gst_structure_get_string (gst_query_get_structure (query), "element")
      : NULL;

  if (last)
    gst_cl_common_warn_once (common,
        "Frames go to the host and back between %s and %s, which takes longer than many filters. "
        "Use OpenCL elements there",
        last, GST_OBJECT_NAME (common->element));
}

static gboolean
answer_last_on_device (GstCLCommon *common, GstQuery *query)
{
  g_autoptr (GstCLContext) asked = NULL;

  gst_structure_get (gst_query_get_structure (query), "context", GST_TYPE_CL_CONTEXT, &asked, NULL);
  GST_CL_HOLD (GST_OBJECT_GET_LOCK (common->element));
  if (asked == common->context)
    gst_structure_set (gst_query_writable_structure (query), "element", G_TYPE_STRING,
        GST_OBJECT_NAME (common->element), NULL);
  return TRUE;
}

/* Returns FALSE for a query that the element should pass on. */
gboolean
gst_cl_common_answer (GstCLCommon *common, GstQuery *query)
{
  const gchar *type;
  gboolean chosen_only = FALSE;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM && gst_query_get_structure (query) &&
      gst_structure_has_name (gst_query_get_structure (query), LAST_ON_DEVICE))
    return answer_last_on_device (common, query);
  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, GST_CL_CONTEXT_TYPE))
    return FALSE;

  gst_structure_get_boolean (gst_query_get_structure (query), CHOSEN_ONLY, &chosen_only);
  g_autoptr (GstCLContext) context = context_to_offer (common, chosen_only);
  if (!context)
    return FALSE;

  g_autoptr (GstContext) wrapper = gst_cl_context_wrap (context, FALSE);
  gst_query_set_context (query, wrapper);
  return TRUE;
}
