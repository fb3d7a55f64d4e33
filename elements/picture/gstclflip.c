/* clflip: the eight orientations, chosen by a property or by the stream's tags, as videoflip. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"

#define GST_TYPE_CL_FLIP (gst_cl_flip_get_type ())
G_DECLARE_FINAL_TYPE (GstCLFlip, gst_cl_flip, GST, CL_FLIP, GstCLBaseFilter)

struct _GstCLFlip {
  GstCLBaseFilter parent;
  /* The orientation that the stream's tags ask for. Atomic. */
  gint tagged;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (GstCLFlip, gst_cl_flip, GST_TYPE_CL_BASE_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))
GST_ELEMENT_REGISTER_DEFINE (clflip, "clflip", GST_RANK_NONE, GST_TYPE_CL_FLIP)

enum {
  PROP_DIRECTION = 1,
  PROP_METHOD,
};

/* Whether each of the input's axes is walked backwards, and whether they swap. */
typedef struct {
  gboolean reverse_x, reverse_y, transpose;
} Turn;

static Turn
turn_of (GstCLBaseFilter *base, const GstCLSettings *settings)
{
  static const Turn turns[GST_VIDEO_ORIENTATION_CUSTOM + 1] = {
    [GST_VIDEO_ORIENTATION_90R] = { FALSE, TRUE, TRUE },
    [GST_VIDEO_ORIENTATION_180] = { TRUE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_90L] = { TRUE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_HORIZ] = { TRUE, FALSE, FALSE },
    [GST_VIDEO_ORIENTATION_VERT] = { FALSE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_UL_LR] = { FALSE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_UR_LL] = { TRUE, TRUE, TRUE },
  };
  gint direction = gst_cl_settings_get_int (settings, "video-direction");

  return turns[direction == GST_VIDEO_ORIENTATION_AUTO
          ? g_atomic_int_get (&GST_CL_FLIP (base)->tagged)
          : direction];
}

static GstCaps *
gst_cl_flip_map_caps (
    GstCLBaseFilter *base, const GstCLSettings *settings, GstPadDirection direction, GstCaps *caps)
{
  return turn_of (base, settings).transpose ? gst_cl_caps_transpose (caps) : gst_caps_ref (caps);
}

static void
add_turn (GstCLPlan *plan, Turn turn)
{
  static GstCLBuiltin rows = { "flip.cl", "gst_cl_flip_rows",
    { GST_CL_OP_MOVE, GST_CL_OP_RIGID | GST_CL_OP_MOVES_PAIRS, 1 } };
  static GstCLBuiltin mirror = { "flip.cl", "gst_cl_flip_mirror",
    { GST_CL_OP_MOVE, GST_CL_OP_RIGID | GST_CL_OP_MOVES_PAIRS | GST_CL_OP_MIRRORS, 2 } };
  static GstCLBuiltin transpose = { "flip.cl", "gst_cl_flip_transpose",
    { GST_CL_OP_MOVE, GST_CL_OP_RIGID | GST_CL_OP_TRANSPOSES, 1 } };
  const GstCLFrameInfo *in = plan->in;
  GstCLStep *step = gst_cl_plan_add (plan,
      turn.transpose       ? &transpose
          : turn.reverse_x ? &mirror
                           : &rows,
      plan->out);
  gint left = turn.reverse_x ? in->width : 0, top = turn.reverse_y ? in->height : 0;
  gint dx = turn.reverse_x ? -1 : 1, dy = turn.reverse_y ? -1 : 1;

  GST_CL_STEP_SET (step, "corner", MAX (left - 1, 0), MAX (top - 1, 0));
  GST_CL_STEP_SET (step, "step", dx, dy);
  step->keeps_pairs = left % 2 == 0;
  step->keeps_chroma = left % gst_cl_frame_info_grid_x (in) == 0 &&
      top % gst_cl_frame_info_grid_y (in) == 0 &&
      (!turn.transpose || in->format->sub_x == in->format->sub_y);
  gst_cl_plan_place (plan, (GstCLPlacement){ { { dx, 0, left }, { 0, dy, top } } });
  if (turn.transpose)
    gst_cl_plan_place (plan, (GstCLPlacement){ { { 0, 1 }, { 1, 0 } } });
}

static gboolean
gst_cl_flip_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  Turn turn = turn_of (GST_CL_BASE_FILTER (element), plan->settings);

  if (plan->in->interlaced && (turn.reverse_y || turn.transpose))
    return GST_CL_FAIL (error, GST_CL_ERROR_UNSUPPORTED,
        "Interlaced video can only be flipped horizontally. Add cldeinterlace before this element");
  if (turn.reverse_x || turn.reverse_y || turn.transpose)
    add_turn (plan, turn);
  return TRUE;
}

/* Under `auto`, the tag that goes on says that nothing is left to turn. */
static GstEvent *
take_orientation (GstCLFlip *self, GstEvent *event)
{
  GstVideoOrientationMethod tagged, direction;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  if (!gst_video_orientation_from_tag (tags, &tagged))
    return event;
  g_atomic_int_set (&self->tagged, tagged);
  gst_cl_base_filter_replan (GST_CL_BASE_FILTER (self));

  g_object_get (self, "video-direction", &direction, NULL);
  if (direction != GST_VIDEO_ORIENTATION_AUTO)
    return event;
  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  gst_event_unref (event);
  return gst_event_new_tag (tags);
}

static gboolean
gst_cl_flip_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstCLFlip *self = GST_CL_FLIP (transform);

  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    event = take_orientation (self, event);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    g_atomic_int_set (&self->tagged, GST_VIDEO_ORIENTATION_IDENTITY);
    gst_cl_base_filter_replan (GST_CL_BASE_FILTER (self));
  }
  return GST_BASE_TRANSFORM_CLASS (gst_cl_flip_parent_class)->sink_event (transform, event);
}

/* `method` is video-direction under videoflip's older names, with the same numbers. */
static void
gst_cl_flip_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_METHOD)
    g_object_set (object, "video-direction", g_value_get_enum (value), NULL);
  else
    gst_cl_settings_set_property (object, id, value, pspec);
}

static void
gst_cl_flip_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  gint direction;

  if (id != PROP_METHOD) {
    gst_cl_settings_get_property (object, id, value, pspec);
    return;
  }
  g_object_get (object, "video-direction", &direction, NULL);
  g_value_set_enum (value, direction == GST_VIDEO_ORIENTATION_CUSTOM ? 0 : direction);
}

static void
gst_cl_flip_foresee (GstElement *element, GstCLPlan *plan)
{
  for (gint i = 1; i < 8; i++)
    add_turn (plan, (Turn){ i & 1, i >> 1 & 1, i >> 2 });
  gst_cl_plan_foresee (plan);
}

static void
gst_cl_flip_class_init (GstCLFlipClass *klass)
{
  static const GEnumValue methods[] = { { 0, "No change", "none" },
    { 1, "Turn a quarter clockwise", "clockwise" }, { 2, "Turn by half", "rotate-180" },
    { 3, "Turn a quarter counterclockwise", "counterclockwise" },
    { 4, "Flip horizontally", "horizontal-flip" }, { 5, "Flip vertically", "vertical-flip" },
    { 6, "Flip about the upper left diagonal", "upper-left-diagonal" },
    { 7, "Flip about the upper right diagonal", "upper-right-diagonal" },
    { 8, "Follow the image-orientation tag", "automatic" }, { 0 } };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL flipper",
      "Filter/Effect/Video/Hardware", "Flips and turns video", GST_CL_AUTHOR);
  object_class->set_property = gst_cl_flip_set_property;
  object_class->get_property = gst_cl_flip_get_property;
  g_object_class_install_property (object_class, PROP_DIRECTION,
      g_param_spec_enum ("video-direction", "Video direction", "How to flip or turn the video",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_IDENTITY,
          GST_CL_PARAM_CONTROLLABLE));
  g_object_class_install_property (object_class, PROP_METHOD,
      g_param_spec_enum ("method", "Method", "The older name of video-direction",
          g_enum_register_static ("GstCLFlipMethod", methods), 0, GST_CL_PARAM_CONTROLLABLE));
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_flip_sink_event;
  GST_CL_BASE_FILTER_CLASS (klass)->map_caps = gst_cl_flip_map_caps;
  GST_CL_BASE_FILTER_CLASS (klass)->funcs.plan = gst_cl_flip_plan;
  GST_CL_BASE_FILTER_CLASS (klass)->funcs.foresee = gst_cl_flip_foresee;
}

static void
gst_cl_flip_init (GstCLFlip *self)
{
}
