/* The base of every element with one input and one output. It derives from GstBaseTransform because
 * GstVideoFilter maps every frame. */
#include "gstclbasetransform.h"

#include "gstcllive.h"
#include "gstclmismatch.h"
#include "gstcloutput.h"

G_DEFINE_ABSTRACT_TYPE (GstCLBaseTransform, gst_cl_base_transform, GST_TYPE_BASE_TRANSFORM)
#define parent_class gst_cl_base_transform_parent_class

static gboolean
gst_cl_base_transform_start (GstBaseTransform *transform)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (transform);

  self->has_uploaded = FALSE;
  self->in = self->out = (GstCLFrameInfo){ 0 };
  return gst_cl_common_start (self->common);
}

static gboolean
gst_cl_base_transform_stop (GstBaseTransform *transform)
{
  gst_clear_buffer (&GST_CL_BASE_TRANSFORM (transform)->unfinished);
  gst_cl_common_stop (GST_CL_BASE_TRANSFORM (transform)->common);
  return TRUE;
}

static gboolean
read_caps (GstCLBaseTransform *self, GstCLFrameInfo *info, const GstCaps *caps)
{
  g_autoptr (GError) error = NULL;

  if (gst_cl_frame_info_read_caps (info, caps, &error))
    return TRUE;
  if (error)
    gst_cl_common_warn_once (self->common, "%s", error->message);
  *info = (GstCLFrameInfo){ 0 };
  return FALSE;
}

static gboolean
gst_cl_base_transform_set_caps (GstBaseTransform *transform, GstCaps *in, GstCaps *out)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (transform);

  self->input_on_device = gst_cl_caps_are_on_device (in);
  self->output_on_device = gst_cl_caps_are_on_device (out);
  if (gst_base_transform_is_passthrough (transform))
    return TRUE;
  gst_cl_common_renew (self->common);
  /* Output that is no video keeps the input's metas as they are. */
  return read_caps (self, &self->in, in) &&
      read_caps (self, &self->out, gst_cl_caps_are_tensors (out) ? in : out);
}

static gboolean
is_shut (GstPad *pad)
{
  GST_CL_HOLD (GST_OBJECT_GET_LOCK (pad));
  return !GST_PAD_IS_ACTIVE (pad);
}

static gboolean
gst_cl_base_transform_query (
    GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  /* GStreamer lets this through to an element that has stopped. A stop that begins after the check
   * waits for the stream lock, which the query holds. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION && is_shut (transform->sinkpad))
    return FALSE;

  /* Frames that pass through have not been on the device. */
  gboolean is_involved =
      GST_QUERY_TYPE (query) != GST_QUERY_CUSTOM || !gst_base_transform_is_passthrough (transform);

  return (is_involved && gst_cl_common_answer (GST_CL_BASE_TRANSFORM (transform)->common, query)) ||
      GST_BASE_TRANSFORM_CLASS (parent_class)->query (transform, direction, query);
}

static gboolean
gst_cl_base_transform_propose_allocation (
    GstBaseTransform *transform, GstQuery *decide_query, GstQuery *query)
{
  GType consumes = GST_CL_BASE_TRANSFORM_GET_CLASS (transform)->consumes;

  if (gst_base_transform_is_passthrough (transform))
    return GST_BASE_TRANSFORM_CLASS (parent_class)->propose_allocation (transform, NULL, query);
  if (consumes)
    gst_query_add_allocation_meta (query, consumes, NULL);
  gst_cl_input_propose_allocation (GST_CL_BASE_TRANSFORM (transform)->common, query);
  return TRUE;
}

static gboolean
gst_cl_base_transform_decide_allocation (GstBaseTransform *transform, GstQuery *query)
{
  return gst_cl_output_decide_allocation (GST_CL_BASE_TRANSFORM (transform)->common, query);
}

static void
explain_refusal (GstBaseTransform *transform, GstCaps *caps)
{
  g_autoptr (GstCaps) possible = GST_BASE_TRANSFORM_GET_CLASS (transform)->transform_caps (
      transform, GST_PAD_SINK, caps, NULL);
  g_autoptr (GError) error = gst_cl_mismatch_explain (transform->srcpad, possible);

  if (error)
    gst_cl_client_fail (GST_CL_BASE_TRANSFORM (transform)->common->client, error);
}

static gboolean
gst_cl_base_transform_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  gboolean is_eos = GST_EVENT_TYPE (event) == GST_EVENT_EOS;
  gboolean precedes_frames = GST_EVENT_IS_STICKY (event) && !is_eos;
  g_autoptr (GstEvent) kept = gst_event_ref (event);
  GstCaps *caps;

  /* So that a late failure reaches the bus before EOS does. */
  if (is_eos)
    gst_cl_client_wait (GST_CL_BASE_TRANSFORM (transform)->common->client, 0);
  if (GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (transform, event))
    return TRUE;

  /* A stop shuts the source pad first. Upstream would turn a refusal then into a stream error,
   * whereas its next frame will tell it that we are flushing. */
  if (is_shut (transform->srcpad))
    return precedes_frames;
  if (GST_EVENT_TYPE (kept) == GST_EVENT_CAPS) {
    gst_event_parse_caps (kept, &caps);
    explain_refusal (transform, caps);
  }
  return FALSE;
}

static gboolean
is_format_warning (GstMessage *message)
{
  g_autoptr (GError) warning = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning (message, &warning, NULL);
  return g_error_matches (warning, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT);
}

/* The parent warns "not negotiated" when a stop or a seek is all that keeps its caps from going
 * out. It tries again with the next frame, and a bad buffer would have been discarded anyway. */
static gboolean
gst_cl_base_transform_post_message (GstElement *element, GstMessage *message)
{
  if (!is_format_warning (message) ||
      gst_cl_check_not_flushing (GST_BASE_TRANSFORM_SRC_PAD (element), NULL))
    return GST_ELEMENT_CLASS (parent_class)->post_message (element, message);
  gst_message_unref (message);
  return TRUE;
}

static void
note_upload (GstCLBaseTransform *self, GstBuffer *input)
{
  GstCLMemory *frame = gst_cl_memory_of (input);

  if (frame && !gst_cl_memory_is_only_on_host (frame))
    return;
  self->has_uploaded = TRUE;
  gst_cl_common_check_round_trip (self->common, GST_BASE_TRANSFORM_SINK_PAD (self));
}

/* Returns `memory` itself, with a new reference, if the element leaves the frame as it is. */
static GstCLMemory *
process (GstCLBaseTransform *self, GstCLMemory *memory, GstBuffer *input, GstBuffer *output,
    GError **error)
{
  GstCLBaseTransformClass *klass = GST_CL_BASE_TRANSFORM_GET_CLASS (self);
  GstCLClient *client = self->common->client;

  if (!klass->process)
    return gst_cl_memory_ref (memory);

  g_autoptr (GstCLNode) frame = gst_cl_memory_get_node (memory, client, error);
  g_autoptr (GstCLNode) made = frame ? klass->process (self, frame, input, output, error) : NULL;
  g_autoptr (GstCLNode) result = made ? gst_cl_output_prepare (self->common, made, error) : NULL;
  if (!result)
    return NULL;
  return result == frame ? gst_cl_memory_ref (memory) : gst_cl_memory_new (client, result);
}

/* NULL without an error is a gap. */
static GstCLMemory *
make_frame (GstCLBaseTransform *self, GstBuffer *input, GstBuffer *output, GError **error)
{
  GstCLBaseTransformClass *klass = GST_CL_BASE_TRANSFORM_GET_CLASS (self);
  GstCLCommon *common = self->common;

  if (self->input_on_device && gst_cl_common_follow (common, input) && klass->open &&
      !klass->open (self, error))
    return NULL;
  if (klass->process && !self->has_uploaded)
    note_upload (self, input);
  gst_cl_live_begin_frame (common, GST_BUFFER_DURATION (input));

  g_autoptr (GstCLMemory) memory = gst_cl_input_get_memory (common, input, &self->in, error);
  return memory ? process (self, memory, input, output, error) : NULL;
}

static void
remove_metas (GstBuffer *buffer, GType api)
{
  for (GstMeta *meta; (meta = gst_buffer_get_meta (buffer, api));)
    gst_buffer_remove_meta (buffer, meta);
}

static void
copy_metas (GstCLBaseTransform *self, GstBuffer *input, GstBuffer *output)
{
  GType consumes = GST_CL_BASE_TRANSFORM_GET_CLASS (self)->consumes;
  GstCLMarks marks = gst_cl_meta_copy (
      self->common, output, &self->out, &(GstCLMetaSource){ input, &self->in, self->placement });
  GstCLMarks own = gst_cl_marks_read (output, NULL);

  /* An element that marks frames itself speaks for the whole picture. */
  if (!own.unmarked) {
    marks.unmarked = FALSE;
    gst_cl_marks_add (&marks, own);
  }
  gst_cl_marks_write (marks, output);
  if (consumes)
    remove_metas (output, consumes);
  /* Closed captions are a stream of bytes, which must not be repeated. */
  if (self->part > 0)
    remove_metas (output, GST_VIDEO_CAPTION_META_API_TYPE);
}

/* Puts the frame into the memory that the output's caps name. */
static GstBuffer *
deliver (GstCLBaseTransform *self, GstCLMemory *frame, GstBuffer *input, GstBuffer *output,
    GError **error)
{
  GstCLClient *client = self->common->client;

  if (self->export) {
    g_autoptr (GstCLNode) node = gst_cl_memory_get_linear_node (frame, client, error);

    return node ? self->export(self, node, error) : NULL;
  }
  if (self->output_on_device && frame == gst_cl_memory_of (input) &&
      (GST_BUFFER_FLAGS (input) & ~GST_BUFFER_FLAG_TAG_MEMORY) == GST_BUFFER_FLAGS (output) &&
      !gst_buffer_iterate_meta (output, &(gpointer){ NULL }))
    return gst_buffer_ref (input);

  GstCLMemory *memory = self->output_on_device ? gst_cl_memory_ref (frame)
                                               : gst_cl_memory_download (frame, client, error);
  if (!memory)
    return NULL;
  gst_buffer_append_memory (output, &memory->parent);
  return gst_buffer_ref (output);
}

static void
copy_times (GstBuffer *output, GstBuffer *input)
{
  gst_buffer_copy_into (output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
}

/* May return `input` itself, with no new reference. */
static GstBuffer *
make_output (GstCLBaseTransform *self, GstBuffer *input, GError **error)
{
  g_autoptr (GstBuffer) draft = gst_buffer_new ();

  copy_times (draft, input);
  gst_cl_frame_info_follow_buffer (&self->in, input);
  gst_cl_frame_info_follow_buffer (&self->out, input);

  g_autoptr (GstCLMemory) frame = make_frame (self, input, draft, error);
  g_autoptr (GstBuffer) output = frame ? deliver (self, frame, input, draft, error) : NULL;
  gst_clear_buffer (&draft);
  if (*error || !gst_cl_live_end_frame (self->common, error) || !output)
    return NULL;
  if (output == input)
    return input;
  if (self->export)
    copy_times (output, input);
  copy_metas (self, input, output);
  return g_steal_pointer (&output);
}

/* A frame is made whole rather than filled in, so all the work is here and none in transform(). */
static GstFlowReturn
gst_cl_base_transform_prepare_output_buffer (
    GstBaseTransform *transform, GstBuffer *input, GstBuffer **output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (transform);
  g_autoptr (GError) error = NULL;

  if (gst_cl_client_has_failed (self->common->client))
    return GST_FLOW_ERROR;

  GstClockTime pts = GST_BUFFER_PTS (input), duration = GST_BUFFER_DURATION (input);
  *output =
      gst_base_transform_is_passthrough (transform) ? input : make_output (self, input, &error);
  if (*output)
    return GST_FLOW_OK;

  GstFlowReturn flow = error ? gst_cl_common_report (self->common, error) : GST_FLOW_OK;
  if (flow != GST_FLOW_OK)
    return flow;
  if (!error && !self->skips && GST_CLOCK_TIME_IS_VALID (pts))
    gst_pad_push_event (transform->srcpad, gst_event_new_gap (pts, duration));
  return GST_BASE_TRANSFORM_FLOW_DROPPED;
}

/* The parent calls this until it gives no buffer. */
static GstFlowReturn
gst_cl_base_transform_generate_output (GstBaseTransform *transform, GstBuffer **output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (transform);

  self->part = transform->queued_buf ? 0 : self->part + 1;
  if (transform->queued_buf)
    gst_buffer_replace (&self->unfinished, transform->queued_buf);
  else if (self->unfinished)
    transform->queued_buf = gst_buffer_ref (self->unfinished);
  self->has_more = self->skips = FALSE;

  GstFlowReturn flow = GST_BASE_TRANSFORM_CLASS (parent_class)->generate_output (transform, output);
  if (!self->has_more)
    gst_clear_buffer (&self->unfinished);
  return flow;
}

static GstFlowReturn
gst_cl_base_transform_transform (GstBaseTransform *transform, GstBuffer *input, GstBuffer *output)
{
  return GST_FLOW_OK;
}

static void
gst_cl_base_transform_class_init (GstCLBaseTransformClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_cl_common_class_init (klass);
  GST_ELEMENT_CLASS (klass)->post_message = gst_cl_base_transform_post_message;
  transform_class->start = gst_cl_base_transform_start;
  transform_class->stop = gst_cl_base_transform_stop;
  transform_class->set_caps = gst_cl_base_transform_set_caps;
  transform_class->query = gst_cl_base_transform_query;
  transform_class->propose_allocation = gst_cl_base_transform_propose_allocation;
  transform_class->decide_allocation = gst_cl_base_transform_decide_allocation;
  transform_class->sink_event = gst_cl_base_transform_sink_event;
  transform_class->prepare_output_buffer = gst_cl_base_transform_prepare_output_buffer;
  transform_class->generate_output = gst_cl_base_transform_generate_output;
  transform_class->transform = gst_cl_base_transform_transform;
  gst_type_mark_as_plugin_api (GST_TYPE_CL_BASE_TRANSFORM, 0);
}

static void
gst_cl_base_transform_init (GstCLBaseTransform *self)
{
  self->common = gst_cl_common_new (self);
  self->placement = gst_cl_placement_shift (0, 0);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}

/* Takes over the caps. */
void
gst_cl_base_transform_class_add_pads (GstCLBaseTransformClass *klass, GstCaps *sink, GstCaps *src)
{
  gst_cl_class_add_pad (klass, "sink", GST_TYPE_PAD, sink);
  gst_cl_class_add_pad (klass, "src", GST_TYPE_PAD, src);
}
