/* The base of filters from device frames to device frames. */
#include "gstclbasefilter.h"

#include "gstclfixate.h"

typedef struct {
  /* NULL when it must be made again. */
  GstCLPlan *plan;
  /* Atomic. This thread negotiates with the snapshot that its next plan will be made from. */
  gpointer streaming_thread;
} GstCLBaseFilterPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstCLBaseFilter, gst_cl_base_filter, GST_TYPE_CL_BASE_TRANSFORM)
#define parent_class gst_cl_base_filter_parent_class

static GstCLBaseFilterPrivate *
private_of (gpointer self)
{
  return gst_cl_base_filter_get_instance_private (GST_CL_BASE_FILTER (self));
}

static GstCLSettings *
settings_of (gpointer self)
{
  return GST_CL_BASE_TRANSFORM (self)->common->settings;
}

static void
forget (gpointer self)
{
  if (GST_CL_BASE_FILTER_GET_CLASS (self)->forget)
    GST_CL_BASE_FILTER_GET_CLASS (self)->forget (self);
}

static gboolean
load (GstCLBaseTransform *base, gboolean first, GError **error)
{
  GstCLBaseFilter *self = GST_CL_BASE_FILTER (base);
  GstCLBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (self);
  GstCLBaseFilterPrivate *priv = private_of (self);

  g_clear_pointer (&priv->plan, gst_cl_plan_free);
  return !klass->load || klass->load (self, settings_of (self), base->common->arena, first, error);
}

static gboolean
gst_cl_base_filter_open (GstCLBaseTransform *base, GError **error)
{
  forget (base);
  return load (base, TRUE, error);
}

static gboolean
gst_cl_base_filter_stop (GstBaseTransform *transform)
{
  GstCLBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (transform);
  GstCLBaseFilterPrivate *priv = private_of (transform);

  g_clear_pointer (&priv->plan, gst_cl_plan_free);
  forget (transform);
  g_atomic_pointer_set (&priv->streaming_thread, NULL);
  if (klass->unload)
    klass->unload (GST_CL_BASE_FILTER (transform));
  return GST_BASE_TRANSFORM_CLASS (parent_class)->stop (transform);
}

static gboolean
gst_cl_base_filter_set_caps (GstBaseTransform *transform, GstCaps *in, GstCaps *out)
{
  GstCLBaseTransform *base = GST_CL_BASE_TRANSFORM (transform);

  g_clear_pointer (&private_of (transform)->plan, gst_cl_plan_free);
  if (!GST_BASE_TRANSFORM_CLASS (parent_class)->set_caps (transform, in, out))
    return FALSE;
  /* Downstream may name a colour space where upstream named none. */
  if (!GST_CL_BASE_FILTER_GET_CLASS (transform)->converts)
    base->out.color = base->in.color;
  return TRUE;
}

static GstCaps *
gst_cl_base_filter_transform_caps (
    GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstCLBaseFilter *self = GST_CL_BASE_FILTER (transform);
  GstCLBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (self);
  GstCLBaseFilterPrivate *priv = private_of (self);

  if (!klass->map_caps || (klass->reluctant && gst_cl_caps_asking_for_unconverted ()))
    return gst_cl_caps_filter (gst_caps_ref (caps), filter);

  gboolean streaming = g_atomic_pointer_get (&priv->streaming_thread) == g_thread_self ();
  g_autoptr (GstCLSettings) latest =
      streaming ? NULL : gst_cl_settings_copy_latest (settings_of (self));
  return gst_cl_caps_filter (
      klass->map_caps (self, latest ? latest : settings_of (self), direction, caps), filter);
}

static GstCaps *
gst_cl_base_filter_fixate_caps (
    GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *choices)
{
  GstCLBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (transform);
  g_autoptr (GstCaps) owned = choices;

  if (!klass->converts)
    return gst_cl_caps_fixate_size (caps, owned);

  g_autoptr (GstCaps) wanted = klass->reluctant
      ? gst_caps_ref (owned)
      : gst_cl_caps_prefer_unconverted (transform->srcpad, owned);
  return gst_cl_caps_fixate_conversion (caps, wanted);
}

/* For the streaming thread, when something other than a property changes what the filter does. */
void
gst_cl_base_filter_replan (GstCLBaseFilter *self)
{
  GstBaseTransform *transform = GST_BASE_TRANSFORM (self);

  g_clear_pointer (&private_of (self)->plan, gst_cl_plan_free);
  if (!GST_CL_BASE_FILTER_GET_CLASS (self)->map_caps)
    return;

  g_autoptr (GstCaps) in = gst_pad_get_current_caps (transform->sinkpad);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (transform->srcpad);
  g_autoptr (GstCaps) still_possible =
      in && out ? gst_cl_base_filter_transform_caps (transform, GST_PAD_SINK, in, out) : NULL;
  if (still_possible && gst_caps_is_empty (still_possible))
    gst_base_transform_reconfigure_src (transform);
}

static void
follow_settings (GstCLBaseFilter *self)
{
  GstCLBaseFilterPrivate *priv = private_of (self);
  g_autoptr (GError) refusal = NULL;

  g_atomic_pointer_set (&priv->streaming_thread, g_thread_self ());
  if (!gst_cl_settings_take_snapshot (settings_of (self)))
    return;
  if (!load (GST_CL_BASE_TRANSFORM (self), FALSE, &refusal))
    gst_cl_post (GST_ELEMENT (self), GST_MESSAGE_WARNING, refusal);
  gst_cl_base_filter_replan (self);
}

static gboolean
gst_cl_base_filter_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    follow_settings (GST_CL_BASE_FILTER (transform));
  else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    forget (transform);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (transform, event);
}

/* Comes before renegotiation. */
static void
gst_cl_base_filter_before_transform (GstBaseTransform *transform, GstBuffer *input)
{
  gst_cl_common_set_time (
      GST_CL_BASE_TRANSFORM (transform)->common, &transform->segment, GST_BUFFER_PTS (input));
  follow_settings (GST_CL_BASE_FILTER (transform));
}

static gboolean
ensure_plan (GstCLBaseTransform *base, GError **error)
{
  GstCLBaseFilter *self = GST_CL_BASE_FILTER (base);
  GstCLBaseFilterPrivate *priv = private_of (self);

  if (priv->plan)
    return TRUE;

  g_autoptr (GstCLPlan) plan = gst_cl_plan_new (base->common, &base->in, &base->out);
  GstCLBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (self);
  if (klass->plan && !klass->plan (self, plan, error))
    return FALSE;
  base->placement = plan->placement;
  priv->plan = g_steal_pointer (&plan);
  return TRUE;
}

static GstCLMemory *
gst_cl_base_filter_process (GstCLBaseTransform *base, GstCLMemory *frame, GstBuffer *input,
    GstBuffer *output, GError **error)
{
  GstCLBaseFilter *self = GST_CL_BASE_FILTER (base);
  GstCLBaseFilterClass *klass = GST_CL_BASE_FILTER_GET_CLASS (self);

  if (!ensure_plan (base, error))
    return NULL;

  const GstCLPlan *plan = private_of (self)->plan;
  GstCLMemory *result = klass->process ? klass->process (self, plan, frame, input, output, error)
                                       : gst_cl_plan_apply (plan, frame, error);
  base->common->moment.index++;
  return result;
}

static void
gst_cl_base_filter_class_init (GstCLBaseFilterClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLBaseTransformClass *base_class = GST_CL_BASE_TRANSFORM_CLASS (klass);

  transform_class->stop = gst_cl_base_filter_stop;
  transform_class->set_caps = gst_cl_base_filter_set_caps;
  transform_class->transform_caps = gst_cl_base_filter_transform_caps;
  transform_class->fixate_caps = gst_cl_base_filter_fixate_caps;
  transform_class->sink_event = gst_cl_base_filter_sink_event;
  transform_class->before_transform = gst_cl_base_filter_before_transform;
  base_class->open = gst_cl_base_filter_open;
  base_class->process = gst_cl_base_filter_process;
  gst_cl_base_transform_class_add_pads (base_class,
      gst_cl_format_caps (GST_CL_CAPS_DEVICE, GST_CL_FORMATS_RAW),
      gst_cl_format_caps (GST_CL_CAPS_DEVICE, GST_CL_FORMATS_RAW));
  gst_type_mark_as_plugin_api (GST_TYPE_CL_BASE_FILTER, 0);
}

static void
gst_cl_base_filter_init (GstCLBaseFilter *self)
{
}
