/* clcrop: cuts pixels off the sides, as videocrop. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"

#define GST_TYPE_CL_CROP (gst_cl_crop_get_type ())
G_DECLARE_FINAL_TYPE (GstCLCrop, gst_cl_crop, GST, CL_CROP, GstCLBaseFilter)

struct _GstCLCrop {
  GstCLBaseFilter parent;
};

G_DEFINE_FINAL_TYPE (GstCLCrop, gst_cl_crop, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clcrop, "clcrop", GST_RANK_NONE, GST_TYPE_CL_CROP)

/* For a side whose cut is whatever makes the size that downstream asks for. */
#define AUTOMATIC (-1)

typedef struct {
  const gchar *size, *near, *far;
} Axis;

static const Axis across = { "width", "left", "right" }, down = { "height", "top", "bottom" };

static gint64
fixed_cut (const GstCLSettings *settings, const Axis *axis)
{
  return (gint64) MAX (gst_cl_settings_get_int (settings, axis->near), 0) +
      MAX (gst_cl_settings_get_int (settings, axis->far), 0);
}

static void
map_axis (
    GstStructure *video, const GstCLSettings *settings, const Axis *axis, GstPadDirection direction)
{
  gboolean automatic = gst_cl_settings_get_int (settings, axis->near) == AUTOMATIC ||
      gst_cl_settings_get_int (settings, axis->far) == AUTOMATIC;
  gint64 cut = fixed_cut (settings, axis), more = automatic ? GST_CL_MAX_SIZE : 0;

  if (direction == GST_PAD_SINK)
    gst_cl_caps_add_to_size (video, axis->size, -cut - more, -cut);
  else
    gst_cl_caps_add_to_size (video, axis->size, cut, cut + more);
}

static GstCaps *
gst_cl_crop_map_caps (
    GstCLBaseFilter *base, const GstCLSettings *settings, GstPadDirection direction, GstCaps *caps)
{
  GstCaps *other = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (other); i++) {
    map_axis (gst_caps_get_structure (other, i), settings, &across, direction);
    map_axis (gst_caps_get_structure (other, i), settings, &down, direction);
  }
  return other;
}

static gboolean
find_start (
    const GstCLSettings *settings, const Axis *axis, gint in, gint out, gint *start, GError **error)
{
  gint near = gst_cl_settings_get_int (settings, axis->near);
  gint far = gst_cl_settings_get_int (settings, axis->far);

  *start = near != AUTOMATIC ? near : far != AUTOMATIC ? in - out - far : (in - out) / 2;
  return fixed_cut (settings, axis) + out <= in ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "%s=%d and %s=%d leave nothing of a %s of %d",
          axis->near, near, axis->far, far, axis->size, in);
}

static gboolean
gst_cl_crop_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  const GstCLFrameInfo *in = plan->in, *out = plan->out;
  gint x, y;

  if (!find_start (plan->settings, &across, in->width, out->width, &x, error) ||
      !find_start (plan->settings, &down, in->height, out->height, &y, error))
    return FALSE;
  if (in->interlaced && y % 2 != 0)
    return GST_CL_FAIL (error, GST_CL_ERROR_UNSUPPORTED,
        "Cutting %d rows off the top of interlaced video would swap its fields. Cut an even number",
        y);

  if (!gst_cl_frame_info_equal (in, out))
    gst_cl_plan_add_step (plan, gst_cl_step_new_crop (in, out, x, y));
  gst_cl_plan_place (plan, gst_cl_placement_shift (-x, -y));
  return TRUE;
}

static void
gst_cl_crop_foresee (GstElement *element, GstCLPlan *plan)
{
  /* On the chroma grid, and off it. */
  for (gint x = 0; x < 2; x++)
    gst_cl_plan_add_step (plan, gst_cl_step_new_crop (plan->in, plan->out, x, 0));
  gst_cl_plan_foresee (plan);
}

static void
gst_cl_crop_class_init (GstCLCropClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);
  const gchar *sides[] = { across.near, across.far, down.near, down.far };

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL cropper",
      "Filter/Effect/Video/Hardware", "Cuts pixels off the sides of video", GST_CL_AUTHOR);
  for (guint i = 0; i < G_N_ELEMENTS (sides); i++)
    gst_cl_class_add_int (klass, sides[i],
        "Pixels to cut off this side, or -1 to let the caps decide", AUTOMATIC, G_MAXINT, 0);
  filter->map_caps = gst_cl_crop_map_caps;
  filter->funcs.plan = gst_cl_crop_plan;
  filter->funcs.foresee = gst_cl_crop_foresee;
}

static void
gst_cl_crop_init (GstCLCrop *self)
{
}
