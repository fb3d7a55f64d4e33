/* With its first frame, an element of a live stream builds the stand-ins for every step that it can
 * foresee. From then on the scheduler runs those wherever a fused kernel is missing. */
#include "gstcllive.h"

#include "device/gstclbuilder.h"
#include "graph/gstclcanvas.h"
#include "graph/gstclscheduler.h"
#include "gstcloutput.h"

#include <gst/base/gstaggregator.h>

/* The first frames may come before upstream can answer a latency query. */
#define MAX_QUERIES 30
/* After so many slow frames in a row, a stream counts as late. */
#define SLOW_FRAMES 30

static gboolean
is_live_mixer (GstElement *element)
{
  return GST_IS_AGGREGATOR (element) &&
      GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (GST_AGGREGATOR (element)));
}

static gboolean
note_live_mixer (GstElement *element, gpointer found)
{
  *(gboolean *) found |= gst_cl_common_of (element) && is_live_mixer (element);
  return TRUE;
}

/* Returns FALSE if upstream cannot say yet. Frames for a live mix count as live, whatever their
 * source, because the mixer would wait for their kernels. */
static gboolean
ask_if_live (GstCLCommon *common, gboolean *is_live)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (common->element, "sink");
  g_autoptr (GstQuery) query = gst_query_new_latency ();

  *is_live = is_live_mixer (common->element);
  gst_cl_output_visit_downstream (common->output, note_live_mixer, is_live);
  if (*is_live || GST_IS_AGGREGATOR (common->element))
    return *is_live;
  if (!(sink ? gst_pad_peer_query (sink, query) : gst_pad_query (common->output, query)))
    return FALSE;
  gst_query_parse_latency (query, is_live, NULL, NULL);
  return TRUE;
}

static void
find_out_if_live (GstCLCommon *common)
{
  GstCLClient *client = common->client;
  gboolean is_live;

  common->live.n_queries =
      ask_if_live (common, &is_live) ? MAX_QUERIES : common->live.n_queries + 1;
  if (!is_live)
    return;

  GST_CL_HOLD (&client->context->graph_lock);
  client->builder = gst_cl_builder_new (client->context);
}

/* A source that is slower than it says makes frames late too, but leaves the device idle. */
static void
watch_pace (GstCLCommon *common, GstClockTime duration)
{
  gint64 now = g_get_monotonic_time (), period = (gint64) GST_TIME_AS_USECONDS (duration);
  gboolean is_slow = GST_CLOCK_TIME_IS_VALID (duration) && period > 0 &&
      now - common->live.last_frame_us > period + period / 10 &&
      common->client->last_job_us > period / 2;

  common->live.last_frame_us = now;
  common->live.n_slow = CLAMP (common->live.n_slow + (is_slow ? 1 : -1), 0, SLOW_FRAMES);
  common->client->builder->is_late = common->live.n_slow == SLOW_FRAMES;
}

/* What any input may come to need with new caps: a copy, a flat colour, and the crop of a meta. */
static void
foresee_any_input (GstCLClient *client)
{
  g_autoptr (GstCLNode) blank = gst_cl_node_new_blank (1, 1);
  g_autoptr (GstCLNode) flat = gst_cl_node_new_flat (&blank->info, (const gdouble[4]){ 0 }, client);
  g_autoptr (GstCLStep) crop = gst_cl_step_new_crop (&blank->info, &blank->info, 0, 0);
  g_autoptr (GstCLNode) cropped = gst_cl_node_apply (flat, crop, client);
  g_autoptr (GstCLNode) copy = gst_cl_node_convert (cropped, &blank->info, client);

  gst_cl_scheduler_foresee (copy, client);
}

void
gst_cl_live_begin_frame (GstCLCommon *common, GstClockTime duration)
{
  GstCLClient *client = common->client;

  if (!client->builder && common->builds_ahead && common->live.n_queries < MAX_QUERIES)
    find_out_if_live (common);
  if (!client->builder)
    return;
  watch_pace (common, duration);
  if (common->live.has_foreseen)
    return;
  gst_cl_scheduler_foresee (NULL, client);
  if (gst_cl_context_builds_in_background (client->context))
    foresee_any_input (client);
}

gboolean
gst_cl_live_end_frame (GstCLCommon *common, GError **error)
{
  GstCLBuilder *builder = common->client->builder;
  gboolean was_foreseeing = gst_cl_live_is_foreseeing (common);

  if (!builder)
    return TRUE;
  if (was_foreseeing && !gst_cl_scheduler_build_ahead (common->client, common->output, error))
    return FALSE;
  common->live.has_foreseen = TRUE;
  builder->has_started = TRUE;
  /* If the frame goes to an application, its map may still build the fused kernel. */
  if (!was_foreseeing || !common->may_be_mapped)
    builder->n_kernels_seen = common->client->context->n_kernels_made;
  return TRUE;
}
