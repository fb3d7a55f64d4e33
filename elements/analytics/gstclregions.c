/* clregions: attaches an application's detections to the frames that they belong to. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "base/gstclregion.h"

#define GST_TYPE_CL_REGIONS (gst_cl_regions_get_type ())
G_DECLARE_FINAL_TYPE (GstCLRegions, gst_cl_regions, GST, CL_REGIONS, GstCLBaseFilter)

struct _GstCLRegions {
  GstCLBaseFilter parent;
  /* For the streaming thread: the latest frame's timestamp. */
  GstClockTime position;

  /* Guards the rest. */
  GMutex lock;
  GCond changed;
  /* From a timestamp to an array of regions. Of those before `position`, only the last is kept. */
  GTree *results;
  gboolean flushing;
  /* Upstream's latency, or GST_CLOCK_TIME_NONE if it is not live. */
  GstClockTime latency;
};

G_DEFINE_FINAL_TYPE (GstCLRegions, gst_cl_regions, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clregions, "clregions", GST_RANK_NONE, GST_TYPE_CL_REGIONS)

#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cl_regions_parent_class)

static gint
compare_times (gconstpointer a, gconstpointer b, gpointer unused)
{
  GstClockTime first = *(const GstClockTime *) a, second = *(const GstClockTime *) b;

  return (first > second) - (first < second);
}

static GstClockTime
time_of (GTreeNode *result)
{
  return *(const GstClockTime *) g_tree_node_key (result);
}

static GstCLRegion
read_box (GVariant *box, gint id)
{
  g_autoptr (GVariant) label = g_variant_get_child_value (box, 0);
  gdouble numbers[5] = { [4] = -1 };

  for (gsize i = 1; i < g_variant_n_children (box); i++)
    g_variant_get_child (box, i, "d", &numbers[i - 1]);

  GstCLRegion region = gst_cl_region_around (numbers[0], numbers[1], numbers[2], numbers[3]);
  region.label = g_quark_from_string (g_variant_get_string (label, NULL));
  region.id = id;
  region.confidence = (gfloat) numbers[4];
  return region;
}

static gboolean
gst_cl_regions_push (GstCLRegions *self, GstClockTime timestamp, GVariant *boxes)
{
  const gchar *type = boxes ? g_variant_get_type_string (boxes) : "NULL";

  if (!g_str_equal (type, "a(sdddd)") && !g_str_equal (type, "a(sddddd)")) {
    GST_ELEMENT_WARNING (self, LIBRARY, SETTINGS,
        ("push-regions takes a(sdddd): a label, x, y, width and height, and optionally a "
         "confidence. It got %s",
            type),
        (NULL));
    return FALSE;
  }

  GST_CL_HOLD (&self->lock);
  GArray *regions = g_tree_lookup (self->results, &timestamp);
  if (!regions) {
    regions = g_array_new (FALSE, FALSE, sizeof (GstCLRegion));
    g_tree_insert (self->results, g_memdup2 (&timestamp, sizeof timestamp), regions);
  }
  for (gsize i = 0; i < g_variant_n_children (boxes); i++) {
    g_autoptr (GVariant) box = g_variant_get_child_value (boxes, i);
    GstCLRegion region = read_box (box, (gint) regions->len);

    g_array_append_val (regions, region);
  }
  g_cond_broadcast (&self->changed);
  return TRUE;
}

/* When live, the wait counts from when the frame was due here, so that waits do not add up. */
static gint64
find_deadline (GstCLRegions *self, GstClockTime wait)
{
  GstClockTime due = gst_segment_to_running_time (
      &GST_BASE_TRANSFORM (self)->segment, GST_FORMAT_TIME, self->position);
  GstClockTime now = gst_element_get_current_running_time (GST_ELEMENT (self));
  GST_CL_HOLD (&self->lock);

  if (GST_CLOCK_TIME_IS_VALID (self->latency) && GST_CLOCK_TIME_IS_VALID (due) &&
      GST_CLOCK_TIME_IS_VALID (now) && now > due + self->latency)
    wait -= MIN (wait, now - due - self->latency);
  return g_get_monotonic_time () + (gint64) GST_TIME_AS_USECONDS (wait);
}

/* Forgets all but the latest result up to `position`, and returns that. */
static GTreeNode *
catch_up (GstCLRegions *self)
{
  GTreeNode *first, *second;

  while ((first = g_tree_node_first (self->results)) && (second = g_tree_node_next (first)) &&
      time_of (second) <= self->position)
    g_tree_remove (self->results, g_tree_node_key (first));
  return first && time_of (first) <= self->position ? first : NULL;
}

static GstCLNode *
gst_cl_regions_process (GstElement *element, const GstCLPlan *plan, GstCLNode *const *frames,
    GstBuffer *input, GstBuffer *output, GError **error)
{
  GstCLRegions *self = GST_CL_REGIONS (element);

  self->position = GST_BUFFER_PTS (input);

  gint64 deadline = find_deadline (self, gst_cl_settings_get_uint64 (plan->settings, "wait"));
  GST_CL_HOLD (&self->lock);
  /* A result for a later frame means that the detector has skipped this one. */
  while (!self->flushing && !g_tree_lower_bound (self->results, &self->position) &&
      g_cond_wait_until (&self->changed, &self->lock, deadline))
    continue;

  GTreeNode *result = catch_up (self);
  if (!result ||
      self->position - time_of (result) > gst_cl_settings_get_uint64 (plan->settings, "hold")) {
    gst_cl_meta_add (output, GST_CL_UNCHECKED_META);
    return gst_cl_node_ref (frames[0]);
  }

  const GArray *regions = g_tree_node_value (result);
  for (guint i = 0; i < regions->len; i++) {
    GstCLRegion region = g_array_index (regions, GstCLRegion, i);

    if (gst_cl_region_clip (&region, plan->in))
      gst_cl_region_attach (&region, output);
  }
  return gst_cl_node_ref (frames[0]);
}

static void
set_flushing (GstCLRegions *self, gboolean flushing)
{
  GST_CL_HOLD (&self->lock);

  self->flushing = flushing;
  g_cond_broadcast (&self->changed);
}

/* Timestamps may come round again. Results up to `last` are for frames that have gone. */
static void
forget_until (GstCLRegions *self, GstClockTime last)
{
  GST_CL_HOLD (&self->lock);

  for (GTreeNode *first; (first = g_tree_node_first (self->results)) && time_of (first) <= last;)
    g_tree_remove (self->results, g_tree_node_key (first));
  self->position = GST_CLOCK_TIME_NONE;
}

static gboolean
gst_cl_regions_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstCLRegions *self = GST_CL_REGIONS (transform);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    set_flushing (self, type == GST_EVENT_FLUSH_START);
  if (type == GST_EVENT_FLUSH_STOP)
    forget_until (self, GST_CLOCK_TIME_NONE);
  else if (type == GST_EVENT_SEGMENT && GST_CLOCK_TIME_IS_VALID (self->position))
    forget_until (self, self->position);
  return PARENT->sink_event (transform, event);
}

static GstStateChangeReturn
gst_cl_regions_change_state (GstElement *element, GstStateChange change)
{
  if (change == GST_STATE_CHANGE_READY_TO_PAUSED || change == GST_STATE_CHANGE_PAUSED_TO_READY)
    set_flushing (GST_CL_REGIONS (element), change == GST_STATE_CHANGE_PAUSED_TO_READY);

  GstStateChangeReturn result = GST_ELEMENT_CLASS (PARENT)->change_state (element, change);
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
    forget_until (GST_CL_REGIONS (element), GST_CLOCK_TIME_NONE);
  return result;
}

static gboolean
gst_cl_regions_query (GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  GstCLRegions *self = GST_CL_REGIONS (transform);
  GstClockTime least, most, wait;
  gboolean live;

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

  g_tree_unref (self->results);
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
  self->results = g_tree_new_full (compare_times, NULL, g_free, (GDestroyNotify) g_array_unref);
  self->position = self->latency = GST_CLOCK_TIME_NONE;
}
