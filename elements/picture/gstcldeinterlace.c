/* cldeinterlace: makes a whole frame of each field, or of one field of each frame. */
#include "gstclelements.h"

#include "base/gstcltemporalfilter.h"
#include "graph/gstclscheduler.h"
#include "gstclfieldcaps.h"

#define GST_TYPE_CL_DEINTERLACE (gst_cl_deinterlace_get_type ())
G_DECLARE_FINAL_TYPE (
    GstCLDeinterlace, gst_cl_deinterlace, GST, CL_DEINTERLACE, GstCLTemporalFilter)

struct _GstCLDeinterlace {
  GstCLTemporalFilter parent;
  /* From the caps. A period is 0 if they have no rate. */
  GstClockTime in_period, out_period;
  gboolean is_top_first;
};

G_DEFINE_FINAL_TYPE (GstCLDeinterlace, gst_cl_deinterlace, GST_TYPE_CL_TEMPORAL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cldeinterlace, "cldeinterlace", GST_RANK_NONE, GST_TYPE_CL_DEINTERLACE)

#define FIELD_FLAGS \
  (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF | \
      GST_VIDEO_BUFFER_FLAG_ONEFIELD)
#define BY_GRID (GST_CL_OP_ANY_SPACE | GST_CL_OP_KEEPS_GRIDS)

enum {
  METHOD_ADAPTIVE,
  METHOD_LINEAR
};
enum {
  ORDER_AUTO,
  ORDER_TOP_FIRST,
  ORDER_BOTTOM_FIRST
};
/* The inputs of the adaptive operation. The earlier and the later field have the present one's
 * rows.
 */
enum {
  PRESENT,
  BEFORE,
  AFTER,
  EARLIER,
  LATER,
  N_FIELDS
};

static gint
setting (gpointer self, const gchar *name)
{
  return gst_cl_settings_get_int (GST_CL_BASE_TRANSFORM (self)->common->settings, name);
}

static gboolean
is_alternate (gpointer self)
{
  return GST_CL_BASE_TRANSFORM (self)->in.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
}

/* Whether any frame of these caps may be deinterlaced. */
static gboolean
is_active (gpointer self)
{
  gint mode = setting (self, "mode");

  return mode == GST_CL_DEINTERLACE_FORCED ||
      (mode != GST_CL_DEINTERLACE_DISABLED && GST_CL_BASE_TRANSFORM (self)->in.interlace_mode);
}

static gboolean
gst_cl_deinterlace_looks_around (GstCLTemporalFilter *self)
{
  return is_active (self) && setting (self, "method") == METHOD_ADAPTIVE;
}

static GstCaps *
gst_cl_deinterlace_map_caps (
    GstCLBaseFilter *base, const GstCLSettings *settings, GstPadDirection direction, GstCaps *caps)
{
  return gst_cl_field_caps_map (settings, direction, caps);
}

/* Our own order has the higher rate first. */
static GstCaps *
gst_cl_deinterlace_fixate_caps (
    GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *choices)
{
  g_autoptr (GstCaps) own =
      GST_BASE_TRANSFORM_GET_CLASS (transform)->transform_caps (transform, direction, caps, NULL);

  choices = gst_cl_caps_filter (choices, own);
  return gst_caps_is_empty (choices) ? choices : gst_caps_fixate (choices);
}

static GstClockTime
period_of (const GstCaps *caps)
{
  gint n = 0, d = 1;

  gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &n, &d);
  return n > 0 ? gst_util_uint64_scale_int (GST_SECOND, d, n) : 0;
}

static gboolean
gst_cl_deinterlace_set_caps (GstBaseTransform *transform, GstCaps *in, GstCaps *out)
{
  GstCLDeinterlace *self = GST_CL_DEINTERLACE (transform);
  const gchar *order = gst_structure_get_string (gst_caps_get_structure (in, 0), "field-order");

  self->in_period = period_of (in);
  self->out_period = period_of (out);
  self->is_top_first = g_strcmp0 (order, "top-field-first") == 0;
  return GST_BASE_TRANSFORM_CLASS (gst_cl_deinterlace_parent_class)->set_caps (transform, in, out);
}

static gboolean
gst_cl_deinterlace_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  if (!is_active (element))
    return TRUE;

  GstCLPlacement placement = gst_cl_placement_smear (2 * gst_cl_frame_info_grid_y (plan->out));
  if (setting (element, "method") == METHOD_ADAPTIVE)
    placement.doubt = "Deinterlacing mixes in other frames, so regions may not cover what they "
                      "should. Put cldeinterlace before the detector.";
  gst_cl_plan_place (plan, placement);
  return TRUE;
}

/* 0 if the buffer's first field is the top one, and otherwise 1. */
static gint
first_parity (GstCLDeinterlace *self, GstBuffer *buffer)
{
  gboolean is_flagged = GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);

  if (is_alternate (self))
    return !is_flagged;
  if (setting (self, "tff") != ORDER_AUTO)
    return setting (self, "tff") == ORDER_BOTTOM_FIRST;
  return !(is_flagged || self->is_top_first || !GST_CL_BASE_TRANSFORM (self)->in.interlace_mode);
}

static gboolean
has_one_field (GstCLDeinterlace *self, GstBuffer *buffer)
{
  return is_alternate (self) || GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_ONEFIELD);
}

/* The buffer with the field that is so many after the one of `input` with that parity, or NULL. */
static GstBuffer *
find_field (GstCLDeinterlace *self, GstBuffer *input, gint parity, gint distance)
{
  gint from_first = distance + (parity != first_parity (self, input));
  gint n_buffers = is_alternate (self) ? distance : from_first < 0 ? -1 : from_first / 2;
  GstBuffer *buffer =
      n_buffers == 0 ? input : gst_cl_temporal_filter_get_buffer (&self->parent, n_buffers);

  return buffer &&
          (!has_one_field (self, buffer) ||
              first_parity (self, buffer) == ((parity ^ distance) & 1))
      ? buffer
      : NULL;
}

/* Where the stream starts or ends, one side stands in for the other. Returns FALSE if too little is
 * at hand to tell motion from detail. */
static gboolean
find_fields (GstCLDeinterlace *self, GstBuffer **fields, gint parity)
{
  static const gint distances[N_FIELDS] = { 0, -1, 1, -2, 2 };

  for (guint i = BEFORE; i < N_FIELDS; i++)
    fields[i] = find_field (self, fields[PRESENT], parity, distances[i]);

  gboolean has_both = fields[BEFORE] && fields[AFTER];
  for (guint i = BEFORE; i < N_FIELDS; i += 2) {
    fields[i] = fields[i] ? fields[i] : fields[i + 1];
    fields[i + 1] = fields[i + 1] ? fields[i + 1] : fields[i];
  }
  if (has_both && !fields[EARLIER])
    fields[EARLIER] = fields[LATER] = fields[PRESENT];
  return fields[BEFORE] && fields[EARLIER];
}

/* The input as the operations read it. */
static GstCLFrameInfo
as_rows (const GstCLPlan *plan)
{
  GstCLFrameInfo rows = *plan->in;

  rows.interlaced = FALSE;
  return rows;
}

/* The result is stored: fused with a step that interpolates chroma, it would read the inputs'
 * chroma so too, across the fields. */
static GstCLNode *
new_frame (const GstCLPlan *plan, gint method, GstCLNode *const *fields, gint parity,
    gboolean is_one_sided)
{
  static GstCLBuiltin builtins[] = {
    [METHOD_ADAPTIVE] = { "deinterlace.cl", "gst_cl_deinterlace_adaptive",
        { GST_CL_OP_GATHER, BY_GRID | GST_CL_OP_WIDE | GST_CL_OP_ALTERNATES, 80, 4, N_FIELDS } },
    [METHOD_LINEAR] = { "deinterlace.cl", "gst_cl_deinterlace_linear",
        { GST_CL_OP_GATHER, BY_GRID | GST_CL_OP_AVERAGES, 6, 2 } },
  };
  g_autoptr (GstCLStep) step = gst_cl_step_new (
      gst_cl_builtin_get_op (&builtins[method]), &fields[PRESENT]->info, plan->out);

  step->keeps_chroma = TRUE;
  GST_CL_STEP_SET (step, "parity", parity);
  GST_CL_STEP_SET (step, "height", plan->out->height);
  GST_CL_STEP_SET (step, "halved", plan->in->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE);
  GST_CL_STEP_SET (step, "sub_y", plan->out->format->sub_y);
  /* Where one field is both before and after, only the far ones can show motion. */
  if (method == METHOD_ADAPTIVE)
    GST_CL_STEP_SET (step, "far_weight", is_one_sided ? 8 : 0.45);

  g_autoptr (GstCLNode) pending =
      gst_cl_node_new_step (step, fields, (GstCLFrameTime){ 0 }, plan->common->client);
  return gst_cl_node_store (pending);
}

static GstCLNode *
deinterlace (
    GstCLDeinterlace *self, const GstCLPlan *plan, GstBuffer *input, gint parity, GError **error)
{
  GstBuffer *buffers[N_FIELDS] = { input };
  gint method = setting (self, "method") == METHOD_ADAPTIVE && find_fields (self, buffers, parity)
      ? METHOD_ADAPTIVE
      : METHOD_LINEAR;
  g_autoptr (GPtrArray) fields =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_node_unref);
  GstCLFrameInfo rows = as_rows (plan);

  for (guint i = 0; i < (method == METHOD_ADAPTIVE ? N_FIELDS : 1); i++) {
    g_autoptr (GError) bad = NULL;
    g_autoptr (GstCLNode) frame =
        gst_cl_input_get_node (plan->common, buffers[i], &rows, i == PRESENT ? error : &bad);

    /* Another buffer that is bad gets its warning in its own turn. */
    if (!frame)
      return i == PRESENT
          ? NULL
          : new_frame (plan, METHOD_LINEAR, (GstCLNode **) fields->pdata, parity, FALSE);
    g_ptr_array_add (fields, gst_cl_node_store (frame));
  }
  return new_frame (
      plan, method, (GstCLNode **) fields->pdata, parity, buffers[BEFORE] == buffers[AFTER]);
}

/* Gives the output the first or the second half of its time. */
static void
halve_time (GstCLDeinterlace *self, GstBuffer *output, gboolean is_second)
{
  GstClockTime whole =
      GST_BUFFER_DURATION_IS_VALID (output) ? GST_BUFFER_DURATION (output) : self->in_period;
  GstBuffer *other = gst_cl_temporal_filter_get_buffer (&self->parent, 1);

  if (whole == 0 && other && GST_BUFFER_PTS_IS_VALID (other) &&
      GST_BUFFER_PTS (other) > GST_BUFFER_PTS (output))
    whole = GST_BUFFER_PTS (other) - GST_BUFFER_PTS (output);
  if (is_second && GST_BUFFER_PTS_IS_VALID (output))
    GST_BUFFER_PTS (output) += whole / 2;
  if (whole > 0)
    GST_BUFFER_DURATION (output) = is_second ? whole - whole / 2 : whole / 2;
  GST_BUFFER_DTS (output) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET (output) = GST_BUFFER_OFFSET_END (output) = GST_BUFFER_OFFSET_NONE;
}

/* Returns the parity of the field that the output shows, or -1 if there is to be none, and gives
 * the output that field's time. */
static gint
choose_field (GstCLDeinterlace *self, GstBuffer *input, GstBuffer *output)
{
  GstCLBaseTransform *base = GST_CL_BASE_TRANSFORM (self);
  GstCLFields fields = setting (self, "fields");
  gint first = first_parity (self, input);

  if (fields == GST_CL_FIELDS_AUTO)
    fields = self->in_period && self->in_period == self->out_period ? GST_CL_FIELDS_TOP
                                                                    : GST_CL_FIELDS_ALL;
  if (is_alternate (self) && fields != GST_CL_FIELDS_ALL) {
    if (GST_BUFFER_DURATION_IS_VALID (output))
      GST_BUFFER_DURATION (output) *= 2;
    return first == (fields == GST_CL_FIELDS_BOTTOM) ? first : -1;
  }
  if (has_one_field (self, input))
    return first;
  if (fields != GST_CL_FIELDS_ALL)
    return fields == GST_CL_FIELDS_BOTTOM;

  gboolean is_second = (base->part > 0) != (base->parent.segment.rate < 0);
  base->has_more = base->part == 0;
  if (base->part > 0)
    GST_BUFFER_FLAG_UNSET (output, GST_BUFFER_FLAG_DISCONT);
  halve_time (self, output, is_second);
  return first ^ is_second;
}

static GstCLNode *
gst_cl_deinterlace_process (GstElement *element, const GstCLPlan *plan, GstCLNode *const *frames,
    GstBuffer *input, GstBuffer *output, GError **error)
{
  GstCLDeinterlace *self = GST_CL_DEINTERLACE (element);

  if (!is_active (self))
    return gst_cl_node_ref (frames[0]);
  GST_BUFFER_FLAG_UNSET (output, FIELD_FLAGS);

  /* A progressive frame of a mixed stream, whose layout may be another. */
  if (!plan->in->interlaced && !is_alternate (self) &&
      setting (self, "mode") != GST_CL_DEINTERLACE_FORCED)
    return gst_cl_frame_info_equal (plan->in, plan->out)
        ? gst_cl_node_ref (frames[0])
        : gst_cl_node_convert (frames[0], plan->out, plan->common->client);

  gint parity = choose_field (self, input, output);
  GST_CL_BASE_TRANSFORM (self)->skips = parity < 0;
  return parity < 0 ? NULL : deinterlace (self, plan, input, parity, error);
}

static void
gst_cl_deinterlace_foresee (GstElement *element, GstCLPlan *plan)
{
  GstCLFrameInfo rows = as_rows (plan);
  g_autoptr (GstCLNode) any = gst_cl_node_new_given (&rows, NULL);

  for (gint method = 0; method < 2 && (is_active (element) || gst_cl_plan_foresees_any_caps (plan));
       method++) {
    for (gint parity = 0; parity < 2; parity++) {
      g_autoptr (GstCLNode) frame = new_frame (
          plan, method, (GstCLNode *[N_FIELDS]){ any, any, any, any, any }, parity, FALSE);

      gst_cl_scheduler_foresee (frame, plan->common->client);
    }
  }
}

static void
add_properties (GstCLDeinterlaceClass *klass)
{
  static const GEnumValue methods[] = {
    { METHOD_ADAPTIVE, "Use the frames before and after where little moves", "adaptive" },
    { METHOD_LINEAR, "Average the rows above and below, with no latency", "linear" }, { 0 }
  };
  static const GEnumValue modes[] = { { GST_CL_DEINTERLACE_AUTO,
                                          "Frames that are marked interlaced", "auto" },
    { GST_CL_DEINTERLACE_FORCED, "All frames", "interlaced" },
    { GST_CL_DEINTERLACE_DISABLED, "None", "disabled" },
    { GST_CL_DEINTERLACE_STRICT, "The same as auto", "auto-strict" }, { 0 } };
  static const GEnumValue fields[] = { { GST_CL_FIELDS_ALL, "Both, at twice the rate", "all" },
    { GST_CL_FIELDS_TOP, "The top one", "top" },
    { GST_CL_FIELDS_BOTTOM, "The bottom one", "bottom" },
    { GST_CL_FIELDS_AUTO, "Both if downstream takes that rate, or else the top one", "auto" },
    { 0 } };
  static const GEnumValue orders[] = { { ORDER_AUTO, "As the stream says", "auto" },
    { ORDER_TOP_FIRST, "The top one", "tff" }, { ORDER_BOTTOM_FIRST, "The bottom one", "bff" },
    { 0 } };

  gst_cl_class_add_enum (klass, "method", "How missing rows are filled in",
      "GstCLDeinterlaceMethod", methods, METHOD_ADAPTIVE);
  gst_cl_class_add_enum (klass, "mode", "Which frames are deinterlaced", "GstCLDeinterlaceMode",
      modes, GST_CL_DEINTERLACE_AUTO);
  gst_cl_class_add_enum (klass, "fields", "Which fields become frames", "GstCLDeinterlaceFields",
      fields, GST_CL_FIELDS_ALL);
  gst_cl_class_add_enum (klass, "tff", "Which field of a frame is the earlier",
      "GstCLDeinterlaceOrder", orders, ORDER_AUTO);
}

static void
gst_cl_deinterlace_class_init (GstCLDeinterlaceClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL deinterlacer",
      "Filter/Effect/Video/Deinterlace/Hardware", "Makes interlaced video progressive",
      GST_CL_AUTHOR);
  gst_cl_base_transform_class_add_pads (GST_CL_BASE_TRANSFORM_CLASS (klass),
      gst_cl_caps_with_alternate (GST_CL_FORMATS_RAW),
      gst_cl_caps_with_alternate (GST_CL_FORMATS_RAW));
  add_properties (klass);
  GST_BASE_TRANSFORM_CLASS (klass)->fixate_caps = gst_cl_deinterlace_fixate_caps;
  GST_BASE_TRANSFORM_CLASS (klass)->set_caps = gst_cl_deinterlace_set_caps;
  GST_CL_TEMPORAL_FILTER_CLASS (klass)->looks_around = gst_cl_deinterlace_looks_around;
  filter->map_caps = gst_cl_deinterlace_map_caps;
  filter->funcs.plan = gst_cl_deinterlace_plan;
  filter->funcs.process = gst_cl_deinterlace_process;
  filter->funcs.foresee = gst_cl_deinterlace_foresee;
}

static void
gst_cl_deinterlace_init (GstCLDeinterlace *self)
{
}
