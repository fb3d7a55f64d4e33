/* clregions: attaches an application's detections to the frames that they belong to. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "gstclresults.h"

#include <math.h>

#define GST_TYPE_CL_REGIONS (gst_cl_regions_get_type ())
G_DECLARE_FINAL_TYPE (GstCLRegions, gst_cl_regions, GST, CL_REGIONS, GstCLBaseFilter)

struct _GstCLRegions {
  GstCLBaseFilter parent;
  /* For the streaming thread: the latest frame's size. */
  gint width, height;

  /* Guards the rest. */
  GMutex lock;
  GCond changed;
  GstCLResults *results;
  gboolean flushing;
  /* Upstream's latency, or GST_CLOCK_TIME_NONE if it is not live. */
  GstClockTime latency;
};

G_DEFINE_FINAL_TYPE (GstCLRegions, gst_cl_regions, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clregions, "clregions", GST_RANK_NONE, GST_TYPE_CL_REGIONS)

#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cl_regions_parent_class)

static gboolean
read_box (GVariant *box, GstCLRegion *region)
{
  g_autoptr (GVariant) label = g_variant_get_child_value (box, 0);
  gdouble numbers[5] = { [4] = -1 };

  for (gsize i = 1; i < g_variant_n_children (box); i++)
    g_variant_get_child (box, i, "d", &numbers[i - 1]);
  *region = gst_cl_region_around (numbers[0], numbers[1], numbers[2], numbers[3]);
  region->label = g_quark_from_string (g_variant_get_string (label, NULL));
  region->confidence = (gfloat) numbers[4];
  return numbers[2] >= 0 && numbers[3] >= 0 && !isnan (numbers[0] + numbers[2]) &&
      !isnan (numbers[1] + numbers[3]);
}

/* Appends those that can be read, even if it fails. */
static gboolean
read_boxes (GVariant *boxes, GArray *regions, GError **error)
{
  const gchar *type = boxes ? g_variant_get_type_string (boxes) : "NULL";

  if (!g_str_equal (type, "a(sdddd)") && !g_str_equal (type, "a(sddddd)"))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "push-regions takes a(sdddd): a label, x, y, width and height, and optionally a "
        "confidence. It got %s",
        type);
  for (gsize i = 0; i < g_variant_n_children (boxes); i++) {
    g_autoptr (GVariant) box = g_variant_get_child_value (boxes, i);
    GstCLRegion region;

    if (read_box (box, &region))
      g_array_append_val (regions, region);
    else if (!*error)
      g_set_error (error, GST_CL_ERROR_SETTINGS,
          "Box %zu of push-regions has a negative size or a NaN, so its frame counts as unchecked",
          i + 1);
  }
  return !*error;
}

static gboolean
gst_cl_regions_push (GstCLRegions *self, GstClockTime timestamp, GVariant *boxes)
{
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (GstCLRegion));
  g_autoptr (GError) error = NULL;
  gboolean is_whole = read_boxes (boxes, regions, &error);

  if (error)
    gst_cl_post (GST_ELEMENT (self), GST_MESSAGE_WARNING, error);

  g_mutex_lock (&self->lock);
  gboolean fits = gst_cl_results_add (self->results, timestamp, regions, is_whole);
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  if (!fits)
    gst_cl_common_warn_once (GST_CL_BASE_TRANSFORM (self)->common,
        "Over %d results or %d boxes wait for their frames, so the furthest ahead are dropped. Are "
        "their timestamps those of the frames?",
        GST_CL_MAX_RESULTS, GST_CL_MAX_RESULT_BOXES);
  return is_whole && fits;
}

/* When live, the wait counts from when the frame was due here, so that waits do not add up. */
static gint64
find_deadline (GstCLRegions *self, GstClockTime timestamp, GstClockTime wait)
{
  GstClockTime due =
      gst_segment_to_running_time (&GST_BASE_TRANSFORM (self)->segment, GST_FORMAT_TIME, timestamp);
  GstClockTime now = gst_element_get_current_running_time (GST_ELEMENT (self));
  GST_CL_HOLD (&self->lock);

  if (GST_CLOCK_TIME_IS_VALID (self->latency) && GST_CLOCK_TIME_IS_VALID (due) &&
      GST_CLOCK_TIME_IS_VALID (now) && now > due + self->latency)
    wait -= MIN (wait, now - due - self->latency);
  return g_get_monotonic_time () + (gint64) GST_TIME_AS_USECONDS (wait);
}

/* Waits for the frame's result, and attaches it. Returns whether it is known to be the right one.
 */
static gboolean
attach_result (GstCLRegions *self, const GstCLPlan *plan, GstBuffer *output, gboolean *is_distinct)
{
  GstClockTime timestamp = GST_BUFFER_PTS (output);
  gint64 deadline =
      find_deadline (self, timestamp, gst_cl_settings_get_uint64 (plan->settings, "wait"));
  gboolean is_sure;
  GST_CL_HOLD (&self->lock);

  if (self->width && (self->width != plan->in->width || self->height != plan->in->height))
    gst_cl_results_change_geometry (self->results);
  self->width = plan->in->width;
  self->height = plan->in->height;
  *is_distinct = gst_cl_results_go_to (self->results, timestamp);
  while (!self->flushing && gst_cl_results_are_due (self->results) &&
      g_cond_wait_until (&self->changed, &self->lock, deadline))
    continue;

  g_autoptr (GArray) regions = gst_cl_results_take (
      self->results, gst_cl_settings_get_uint64 (plan->settings, "hold"), &is_sure);
  for (guint i = 0; regions && i < regions->len; i++) {
    GstCLRegion region = g_array_index (regions, GstCLRegion, i);

    region.id = (gint) i;
    if (gst_cl_region_clip (&region, plan->in))
      gst_cl_region_attach (&region, output);
  }
  return is_sure;
}

static GstCLNode *
gst_cl_regions_process (GstElement *element, const GstCLPlan *plan, GstCLNode *const *frames,
    GstBuffer *input, GstBuffer *output, GError **error)
{
  gboolean is_distinct;
  gboolean is_sure = attach_result (GST_CL_REGIONS (element), plan, output, &is_distinct);

  if (!is_distinct && !is_sure)
    gst_cl_common_warn_once (plan->common,
        "A frame has no timestamp, or that of the frame before, so no result can be known to be "
        "its own. " GST_CL_UNCHECKED_FATE);

  /* A result does not make up for another detector's miss. */
  GstCLMarks marks = gst_cl_marks_read (input, GST_BASE_TRANSFORM_SINK_PAD (element));
  gst_cl_marks_write (
      (GstCLMarks){ is_sure, !is_sure || marks.unchecked, .reason = marks.reason }, output);
  return gst_cl_node_ref (frames[0]);
}

static void
set_flushing (GstCLRegions *self, gboolean flushing)
{
  GST_CL_HOLD (&self->lock);

  self->flushing = flushing;
  g_cond_broadcast (&self->changed);
}

static gboolean
gst_cl_regions_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstCLRegions *self = GST_CL_REGIONS (transform);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    set_flushing (self, type == GST_EVENT_FLUSH_START);

  g_mutex_lock (&self->lock);
  if (type == GST_EVENT_FLUSH_STOP)
    gst_cl_results_clear (self->results, TRUE);
  if (type == GST_EVENT_SEGMENT) {
    const GstSegment *segment;

    gst_event_parse_segment (event, &segment);
    gst_cl_results_start_segment (self->results, segment->rate < 0);
  }
  g_mutex_unlock (&self->lock);
  return PARENT->sink_event (transform, event);
}

static GstStateChangeReturn
gst_cl_regions_change_state (GstElement *element, GstStateChange change)
{
  if (change == GST_STATE_CHANGE_READY_TO_PAUSED || change == GST_STATE_CHANGE_PAUSED_TO_READY)
    set_flushing (GST_CL_REGIONS (element), change == GST_STATE_CHANGE_PAUSED_TO_READY);

  GstStateChangeReturn result = GST_ELEMENT_CLASS (PARENT)->change_state (element, change);
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY) {
    GST_CL_HOLD (&GST_CL_REGIONS (element)->lock);

    gst_cl_results_clear (GST_CL_REGIONS (element)->results, FALSE);
  }
  return result;
}

static gboolean
gst_cl_regions_query (GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  GstCLRegions *self = GST_CL_REGIONS (transform);
  GstClockTime least, most, wait;
  gboolean live;

  if (direction == GST_PAD_SRC && gst_cl_marks_are_asked_for (query))
    return TRUE;
  if (!PARENT->query (transform, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY || direction != GST_PAD_SRC)
    return TRUE;

  g_object_get (self, "wait", &wait, NULL);
  gst_query_parse_latency (query, &live, &least, &most);
  /* Frames wait upstream, so this adds no room of its own. */
  gst_query_set_latency (query, live, least + wait, most);

  GST_CL_HOLD (&self->lock);
  self->latency = live ? least : GST_CLOCK_TIME_NONE;
  return TRUE;
}

static gboolean
gst_cl_regions_load (GstElement *element, const GstCLSettings *settings, GstCLClient *client,
    gboolean first, GError **error)
{
  if (!first && gst_cl_settings_changed (settings, "wait"))
    gst_element_post_message (
        GST_ELEMENT (element), gst_message_new_latency (GST_OBJECT (element)));
  return TRUE;
}

static void
gst_cl_regions_finalize (GObject *object)
{
  GstCLRegions *self = GST_CL_REGIONS (object);

  gst_cl_results_free (self->results);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  G_OBJECT_CLASS (PARENT)->finalize (object);
}

static void
gst_cl_regions_class_init (GstCLRegionsClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL region attacher",
      "Filter/Analyzer/Video/Hardware", "Attaches an application's detections to frames",
      GST_CL_AUTHOR);
  gst_cl_class_add_time (
      klass, "hold", "How long a result stays on later frames, in nanoseconds", 0);
  gst_cl_class_add_time (
      klass, "wait", "The longest that a frame waits for its result, in nanoseconds", 0);
  g_signal_new_class_handler ("push-regions", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (gst_cl_regions_push), NULL, NULL, NULL,
      G_TYPE_BOOLEAN, 2, G_TYPE_UINT64, G_TYPE_VARIANT);
  G_OBJECT_CLASS (klass)->finalize = gst_cl_regions_finalize;
  GST_ELEMENT_CLASS (klass)->change_state = gst_cl_regions_change_state;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_regions_sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->query = gst_cl_regions_query;
  filter->funcs.load = gst_cl_regions_load;
  filter->funcs.process = gst_cl_regions_process;
}

static void
gst_cl_regions_init (GstCLRegions *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->results = gst_cl_results_new ();
  self->latency = GST_CLOCK_TIME_NONE;
}
