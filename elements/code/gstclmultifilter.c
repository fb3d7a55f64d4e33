/* clmultifilter: clfilter with several inputs. The first pad leads: there is an output for each of
 * its frames, with its timing and metas, until it ends. */
#include "gstclelements.h"

#include "base/gstclaggregator.h"
#include "user/gstclcode.h"
#include "base/gstclfixate.h"
#include "base/gstclmeta.h"
#include "base/gstclsyncpad.h"
#include "graph/gstclnode.h"

#define GST_TYPE_CL_MULTI_FILTER (gst_cl_multi_filter_get_type ())
G_DECLARE_FINAL_TYPE (GstCLMultiFilter, gst_cl_multi_filter, GST, CL_MULTI_FILTER, GstAggregator)

struct _GstCLMultiFilter {
  GstAggregator parent;
  GstCLCommon *common;
  GstCLCode *code;
  GstCLFrameInfo out;
};

G_DEFINE_FINAL_TYPE (GstCLMultiFilter, gst_cl_multi_filter, GST_TYPE_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (
    clmultifilter, "clmultifilter", GST_RANK_NONE, GST_TYPE_CL_MULTI_FILTER)

static gboolean
gst_cl_multi_filter_stop (GstAggregator *base)
{
  g_clear_pointer (&GST_CL_MULTI_FILTER (base)->code, gst_cl_code_free);
  gst_cl_common_stop (GST_CL_MULTI_FILTER (base)->common);
  return TRUE;
}

static gboolean
gst_cl_multi_filter_start (GstAggregator *base)
{
  GstCLMultiFilter *self = GST_CL_MULTI_FILTER (base);

  self->code = gst_cl_code_start (self->common, GST_CL_MAX_INPUTS);
  return self->code != NULL;
}

static GstFlowReturn
gst_cl_multi_filter_flush (GstAggregator *base)
{
  if (GST_CL_MULTI_FILTER (base)->code)
    gst_cl_code_forget (GST_CL_MULTI_FILTER (base)->code);
  return GST_FLOW_OK;
}

static gboolean
gst_cl_multi_filter_sink_event (GstAggregator *base, GstAggregatorPad *pad, GstEvent *event)
{
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    gst_cl_sync_pad_set_caps (GST_CL_SYNC_PAD (pad), caps);
    gst_pad_mark_reconfigure (base->srcpad);
  }
  return GST_AGGREGATOR_CLASS (gst_cl_multi_filter_parent_class)->sink_event (base, pad, event);
}

static GstFlowReturn
gst_cl_multi_filter_update_src_caps (GstAggregator *base, GstCaps *downstream, GstCaps **caps)
{
  g_autoptr (GPtrArray) pads = gst_cl_sync_pads_list (base);
  GstCLSyncPad *lead = pads->len > 0 ? pads->pdata[0] : NULL;

  if (!lead || !lead->caps)
    return lead && gst_aggregator_pad_is_eos (&lead->parent) ? GST_FLOW_EOS
                                                             : GST_AGGREGATOR_FLOW_NEED_DATA;

  g_autoptr (GstCaps) choices =
      gst_cl_caps_filter (gst_cl_caps_free_conversion (lead->caps), downstream);
  *caps = gst_cl_caps_fixate_conversion (lead->caps, choices);
  return GST_FLOW_OK;
}

static gboolean
gst_cl_multi_filter_negotiated_src_caps (GstAggregator *base, GstCaps *caps)
{
  GstCLMultiFilter *self = GST_CL_MULTI_FILTER (base);

  return gst_cl_frame_info_from_caps (&self->out, caps) && gst_cl_common_renew (self->common, NULL);
}

/* When live, the others are waited for only until the leading frame is due. */
static GstClockTime
gst_cl_multi_filter_get_next_time (GstAggregator *base)
{
  g_autoptr (GPtrArray) pads = gst_cl_sync_pads_list (base);

  return pads->len > 0 ? gst_cl_sync_pad_next_time (pads->pdata[0]) : GST_CLOCK_TIME_NONE;
}

static GstCLMemory *
run (GstCLMultiFilter *self, const GPtrArray *pads, GstBuffer *output, GError **error)
{
  static const gdouble black[4] = { 0, 0, 0, 1 };
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_memory_unref);

  if (pads->len > GST_CL_MAX_INPUTS) {
    g_set_error (error, GST_CL_ERROR_SETTINGS, "There are %u inputs, and the limit is %d",
        pads->len, GST_CL_MAX_INPUTS);
    return NULL;
  }
  if (gst_cl_common_follow (self->common, GST_CL_SYNC_PAD (pads->pdata[0])->held) &&
      !gst_cl_code_load (self->code, TRUE, error))
    return NULL;
  for (guint i = 0; i < pads->len; i++) {
    const GstCLSyncPad *pad = pads->pdata[i];
    GstCLMemory *frame = pad->held
        ? gst_cl_input_get_frame (self->common, pad->held, &pad->info, error)
        : gst_cl_recipe_new_flat (&self->out, black, self->common->arena);

    if (!frame)
      return NULL;
    g_ptr_array_add (frames, frame);
  }
  return gst_cl_code_run (
      self->code, (GstCLMemory **) frames->pdata, frames->len, &self->out, output, error);
}

static GstFlowReturn
push_output (GstCLMultiFilter *self, const GPtrArray *pads)
{
  GstSegment *segment = &GST_AGGREGATOR_PAD (self->parent.srcpad)->segment;
  const GstCLSyncPad *lead = pads->pdata[0];
  g_autoptr (GstBuffer) output = gst_buffer_new ();
  g_autoptr (GError) error = NULL;

  gst_buffer_copy_into (
      output, lead->held, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_DTS (output) = GST_CLOCK_TIME_NONE;
  if (GST_BUFFER_PTS_IS_VALID (output))
    GST_BUFFER_PTS (output) = segment->position =
        gst_segment_position_from_running_time (segment, GST_FORMAT_TIME, lead->start);
  gst_cl_common_set_time (self->common, segment, GST_BUFFER_PTS (output));
  gst_cl_code_follow_settings (self->code, pads->len);

  GstCLMemory *frame = run (self, pads, output, &error);
  if (!frame)
    return gst_cl_common_report (self->common, error);
  self->common->moment.index++;
  gst_buffer_append_memory (output, &frame->parent);
  gst_cl_meta_copy (output, lead->held, &self->out, &lead->info,
      gst_cl_placement_stretch (&lead->info, &self->out));
  return gst_aggregator_finish_buffer (&self->parent, g_steal_pointer (&output));
}

static GstFlowReturn
gst_cl_multi_filter_aggregate (GstAggregator *base, gboolean timeout)
{
  GstCLMultiFilter *self = GST_CL_MULTI_FILTER (base);
  g_autoptr (GPtrArray) pads = gst_cl_sync_pads_list (base);
  GstCLSyncPad *lead = pads->len > 0 ? pads->pdata[0] : NULL;
  GstClockTime time = lead ? gst_cl_sync_pad_next_time (lead) : GST_CLOCK_TIME_NONE;
  gboolean ready = GST_CLOCK_TIME_IS_VALID (time);

  if (gst_cl_client_has_failed (self->common->client))
    return GST_FLOW_ERROR;
  if (!ready && lead && gst_aggregator_pad_is_eos (&lead->parent)) {
    gst_cl_client_wait (self->common->client, 0);
    return GST_FLOW_EOS;
  }
  for (guint i = 1; ready && i < pads->len; i++)
    ready = gst_cl_sync_pad_catch_up (pads->pdata[i], time) || timeout;
  if (!ready)
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  return gst_cl_sync_pad_take (lead) ? push_output (self, pads) : GST_FLOW_OK;
}

static void
gst_cl_multi_filter_class_init (GstCLMultiFilterClass *klass)
{
  GstAggregatorClass *aggregator = GST_AGGREGATOR_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL filter with several inputs", "Filter/Editor/Video/Hardware",
      "Runs OpenCL C on the frames of several streams", GST_CL_AUTHOR);
  gst_cl_aggregator_class_init (klass, GST_TYPE_CL_SYNC_PAD, GST_CL_FORMATS_RAW);
  gst_cl_code_class_init (klass, TRUE);
  aggregator->start = gst_cl_multi_filter_start;
  aggregator->stop = gst_cl_multi_filter_stop;
  aggregator->flush = gst_cl_multi_filter_flush;
  aggregator->sink_event = gst_cl_multi_filter_sink_event;
  aggregator->update_src_caps = gst_cl_multi_filter_update_src_caps;
  aggregator->negotiated_src_caps = gst_cl_multi_filter_negotiated_src_caps;
  aggregator->get_next_time = gst_cl_multi_filter_get_next_time;
  aggregator->aggregate = gst_cl_multi_filter_aggregate;
}

static void
gst_cl_multi_filter_init (GstCLMultiFilter *self)
{
  self->common = gst_cl_common_new (self);
}
