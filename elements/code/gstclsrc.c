/* clsrc: clfilter with no input. */
#include "gstclelements.h"

#include "base/gstclcaps.h"
#include "base/gstcllive.h"
#include "base/gstcloutput.h"
#include "user/gstclcode.h"
#include "user/gstclcodecaps.h"
#include "user/gstcluniform.h"

#include <gst/base/gstpushsrc.h>

#define GST_TYPE_CL_SRC (gst_cl_src_get_type ())
G_DECLARE_FINAL_TYPE (GstCLSrc, gst_cl_src, GST, CL_SRC, GstPushSrc)

struct _GstCLSrc {
  GstPushSrc parent;
  GstCLCommon *common;
  GstCLPlanner planner;
  GstCLShapes shapes;
  /* The object lock guards changes to these, for the latency query. */
  gint fps_n, fps_d;
  /* Where the next frame starts or, when playing backwards, ends. */
  GstClockTime position;
  gboolean backwards;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (GstCLSrc, gst_cl_src, GST_TYPE_PUSH_SRC,
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, gst_cl_uniforms_child_proxy_init))
GST_ELEMENT_REGISTER_DEFINE (clsrc, "clsrc", GST_RANK_NONE, GST_TYPE_CL_SRC)

static gboolean
gst_cl_src_start (GstBaseSrc *base)
{
  return gst_cl_planner_start (&GST_CL_SRC (base)->planner);
}

static gboolean
gst_cl_src_stop (GstBaseSrc *base)
{
  gst_cl_planner_stop (&GST_CL_SRC (base)->planner);
  return TRUE;
}

static GstCaps *
gst_cl_src_get_caps (GstBaseSrc *base, GstCaps *filter)
{
  g_autoptr (GstCLSettings) settings = gst_cl_settings_copy_latest (gst_cl_settings_of (base));

  return gst_cl_caps_filter (
      gst_cl_code_limit_caps (settings, gst_pad_get_pad_template_caps (base->srcpad)), filter);
}

/* As videotestsrc. */
static GstCaps *
gst_cl_src_fixate (GstBaseSrc *base, GstCaps *caps)
{
  caps = gst_caps_make_writable (gst_caps_truncate (caps));

  GstStructure *video = gst_caps_get_structure (caps, 0);
  gst_structure_fixate_field_string (video, "format", "RGBA");
  gst_structure_fixate_field_nearest_int (video, "width", 320);
  gst_structure_fixate_field_nearest_int (video, "height", 240);
  gst_structure_fixate_field_nearest_fraction (video, "framerate", 30, 1);
  if (gst_structure_has_field (video, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (video, "pixel-aspect-ratio", 1, 1);
  gst_structure_set (video, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  return gst_caps_fixate (caps);
}

static gboolean
find_output (GstElement *element, GstCLFrameInfo *out, GError **error)
{
  if (!gst_cl_settings_changed (gst_cl_settings_of (element), "format"))
    return TRUE;

  g_autoptr (GstCaps) possible = gst_cl_src_get_caps (GST_BASE_SRC (element), NULL);
  g_autoptr (GstCaps) caps = gst_pad_peer_query_caps (GST_BASE_SRC_PAD (element), possible);
  if (gst_caps_is_empty (caps))
    return GST_CL_FAIL (
        error, GST_CL_ERROR_SETTINGS, "The elements after this one do not take the new format");
  caps = gst_cl_src_fixate (GST_BASE_SRC (element), caps);
  return gst_cl_frame_info_from_caps (out, caps);
}

static gboolean
gst_cl_src_set_caps (GstBaseSrc *base, GstCaps *caps)
{
  GstCLSrc *self = GST_CL_SRC (base);

  GST_OBJECT_LOCK (self);
  gst_structure_get_fraction (
      gst_caps_get_structure (caps, 0), "framerate", &self->fps_n, &self->fps_d);
  GST_OBJECT_UNLOCK (self);
  gst_cl_common_renew (self->common);
  return gst_cl_frame_info_from_caps (&self->shapes.out, caps);
}

static gboolean
gst_cl_src_decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  return gst_cl_output_decide_allocation (GST_CL_SRC (base)->common, query);
}

static GstClockTime
start_of (const GstCLSrc *self, guint64 frame)
{
  return gst_util_uint64_scale (frame, self->fps_d * GST_SECOND, self->fps_n);
}

static gboolean
gst_cl_src_query (GstBaseSrc *base, GstQuery *query)
{
  GstCLSrc *self = GST_CL_SRC (base);

  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY && gst_base_src_is_live (base)) {
    GST_CL_HOLD (GST_OBJECT_GET_LOCK (self));

    gst_query_set_latency (query, TRUE, self->fps_n ? start_of (self, 1) : 0, GST_CLOCK_TIME_NONE);
    return TRUE;
  }
  return gst_cl_common_answer (self->common, query) ||
      GST_BASE_SRC_CLASS (gst_cl_src_parent_class)->query (base, query);
}

static gboolean
gst_cl_src_is_seekable (GstBaseSrc *base)
{
  return TRUE;
}

static gboolean
gst_cl_src_do_seek (GstBaseSrc *base, GstSegment *segment)
{
  GstCLSrc *self = GST_CL_SRC (base);

  self->backwards = segment->rate < 0;
  /* The stream has no end to start from. */
  if (self->backwards && !GST_CLOCK_TIME_IS_VALID (segment->stop))
    segment->position = segment->stop =
        MAX (GST_CLOCK_TIME_IS_VALID (self->position) ? self->position : 0, segment->start);
  segment->time = segment->start;
  self->position = segment->position;
  gst_cl_planner_forget (&self->planner);
  return TRUE;
}

static void
gst_cl_src_get_times (GstBaseSrc *base, GstBuffer *buffer, GstClockTime *start, GstClockTime *end)
{
  *start = gst_base_src_is_live (base) ? GST_BUFFER_PTS (buffer) : GST_CLOCK_TIME_NONE;
  *end = GST_CLOCK_TIME_NONE;
}

/* A frame rate of 0 gives one still picture. */
static GstFlowReturn
gst_cl_src_create (GstPushSrc *base, GstBuffer **buffer)
{
  GstCLSrc *self = GST_CL_SRC (base);
  g_autoptr (GstBuffer) output = gst_buffer_new ();
  g_autoptr (GError) error = NULL;

  if (gst_cl_client_has_failed (self->common->client))
    return GST_FLOW_ERROR;
  if (!GST_CLOCK_TIME_IS_VALID (self->position) ||
      (self->backwards && self->position <= GST_BASE_SRC (self)->segment.start))
    return GST_FLOW_EOS;

  /* Starts are rounded down, by less than a nanosecond. */
  guint64 number = gst_util_uint64_scale_ceil (
      self->position + !self->backwards, self->fps_n, self->fps_d * GST_SECOND);
  number -= number > 0;
  GST_BUFFER_OFFSET (output) = self->common->time.index = number;
  GST_BUFFER_PTS (output) = self->fps_n ? start_of (self, number) : self->position;
  self->position = self->fps_n ? start_of (self, number + 1) : GST_CLOCK_TIME_NONE;
  if (self->fps_n)
    GST_BUFFER_DURATION (output) = self->position - GST_BUFFER_PTS (output);
  if (self->fps_n && self->backwards)
    self->position = GST_BUFFER_PTS (output);

  GstSegment whole;
  gst_segment_init (&whole, GST_FORMAT_TIME);
  gst_cl_common_set_time (self->common, &whole, GST_BUFFER_PTS (output));
  if (gst_cl_planner_follow_settings (&self->planner, &self->shapes, find_output, FALSE) &&
      self->planner.plan && !gst_cl_frame_info_equal (self->planner.plan->out, &self->shapes.out))
    gst_base_src_negotiate (GST_BASE_SRC (self));
  gst_cl_live_begin_frame (self->common, GST_BUFFER_DURATION (output));

  g_autoptr (GstCLNode) frame =
      gst_cl_planner_run (&self->planner, &self->shapes, NULL, NULL, output, &error);
  if (!frame || !gst_cl_output_finish (self->common, frame, output, &error))
    return gst_cl_common_report (self->common, error);
  *buffer = g_steal_pointer (&output);
  return GST_FLOW_OK;
}

static void
gst_cl_src_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (g_str_equal (pspec->name, "is-live"))
    gst_base_src_set_live (GST_BASE_SRC (object), g_value_get_boolean (value));
  gst_cl_settings_set_property (object, id, value, pspec);
}

static void
gst_cl_src_class_init (GstCLSrcClass *klass)
{
  GstBaseSrcClass *source = GST_BASE_SRC_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL source",
      "Source/Video/Hardware", "Makes video with OpenCL C", GST_CL_AUTHOR);
  gst_cl_class_add_pad (
      klass, "src", GST_TYPE_PAD, gst_cl_format_caps (GST_CL_CAPS_DEVICE, GST_CL_FORMATS_RAW));
  gst_cl_common_class_init (klass);
  gst_cl_code_class_init (klass, FALSE);
  gst_cl_class_add_property (klass,
      g_param_spec_boolean ("is-live", NULL, "Make each frame when it is due", FALSE,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  G_OBJECT_CLASS (klass)->set_property = gst_cl_src_set_property;
  source->start = gst_cl_src_start;
  source->stop = gst_cl_src_stop;
  source->get_caps = gst_cl_src_get_caps;
  source->fixate = gst_cl_src_fixate;
  source->set_caps = gst_cl_src_set_caps;
  source->decide_allocation = gst_cl_src_decide_allocation;
  source->query = gst_cl_src_query;
  source->is_seekable = gst_cl_src_is_seekable;
  source->do_seek = gst_cl_src_do_seek;
  source->get_times = gst_cl_src_get_times;
  GST_PUSH_SRC_CLASS (klass)->create = gst_cl_src_create;
}

static void
gst_cl_src_init (GstCLSrc *self)
{
  self->common = gst_cl_common_new (self);
  gst_cl_uniforms_init (self->common);
  self->planner = (GstCLPlanner){ self->common, &gst_cl_code_funcs };
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}
