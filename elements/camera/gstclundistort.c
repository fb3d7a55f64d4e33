/* clundistort: removes a lens's distortion, and rectifies a stereo pair, as OpenCV and ROS do. It
 * also makes views and panoramas from a fisheye or a 360 degree camera. */
#include "gstclelements.h"

#include "base/gstclmeasure.h"
#include "gstclcalibration.h"
#include "gstclremap.h"
#include "gstclsighting.h"

#include <math.h>

#define REFUSE(error, ...) GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, __VA_ARGS__)
#define NAME_A_LENS \
  "Set location or camera-matrix, or lens-angle for a fisheye, or model=equirectangular"
#define SAMPLES (GST_CL_OP_ANY_SPACE | GST_CL_OP_SAMPLES | GST_CL_OP_AVERAGES)

#define GST_TYPE_CL_UNDISTORT (gst_cl_undistort_get_type ())
G_DECLARE_FINAL_TYPE (GstCLUndistort, gst_cl_undistort, GST, CL_UNDISTORT, GstCLBaseFilter)

struct _GstCLUndistort {
  GstCLBaseFilter parent;
  /* As the file has it, and with the properties applied. */
  GstCLLens file, lens;
  gboolean doubted;
};

G_DEFINE_FINAL_TYPE (GstCLUndistort, gst_cl_undistort, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clundistort, "clundistort", GST_RANK_NONE, GST_TYPE_CL_UNDISTORT)

enum {
  RECTIFY_AUTO,
  RECTIFY_TRUE,
  RECTIFY_FALSE
};

/* Each property that is set overrides the file. */
static gboolean
override (GstCLLens *lens, const GstCLSettings *settings, GError **error)
{
  GstCLLens set = { gst_cl_settings_get_int (settings, "model") };
  guint n_matrix = gst_cl_settings_get_numbers (settings, "camera-matrix", lens->matrix, 9);
  guint n_size = gst_cl_settings_get_numbers (settings, "calibration-size", lens->size, 2);

  set.n_distortion = gst_cl_settings_get_numbers (
      settings, "distortion", set.distortion, GST_CL_LENS_COEFFICIENTS);
  if (n_matrix > 0)
    lens->n_matrix = n_matrix;
  if (set.model != GST_CL_LENS_UNKNOWN)
    lens->model = set.model;
  /* Four coefficients fit both models, and files of both kinds often name neither. */
  if (lens->model == GST_CL_LENS_UNKNOWN && lens->n_distortion == 4)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "%s has 4 coefficients and names no model. Set model to fisheye or pinhole",
        gst_cl_settings_get_string (settings, "location"));
  if (set.n_distortion > 0) {
    memcpy (lens->distortion, set.distortion, sizeof set.distortion);
    lens->n_distortion = set.n_distortion;
  }
  return n_size == 0 || (n_size == 2 && lens->size[0] >= 1 && lens->size[1] >= 1) ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "calibration-size must be <width,height>");
}

static gboolean
read_files (const GstCLSettings *settings, GstCLLens *lens, GError **error)
{
  const gchar *location = gst_cl_settings_get_string (settings, "location");
  const gchar *extrinsics = gst_cl_settings_get_string (settings, "rectification-location");
  const gchar *rectification = extrinsics ? extrinsics : location;
  gint camera = gst_cl_settings_get_int (settings, "camera"),
       rectify = gst_cl_settings_get_int (settings, "rectify");

  if (location && !gst_cl_calibration_read (location, camera, lens, error))
    return FALSE;
  if (rectify == RECTIFY_FALSE)
    return TRUE;
  if (rectification && !gst_cl_calibration_read_rectification (rectification, camera, lens, error))
    return FALSE;
  if (!lens->has_rectification && (extrinsics || rectify == RECTIFY_TRUE))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "%s has no rectification and projection matrices. Those of a pair need camera to be set",
        rectification ? rectification : "Without a file it");
  /* A pair's first camera may be neither turned nor shifted, and must still get the pair's matrix.
   */
  lens->has_rectification &= rectify == RECTIFY_TRUE || extrinsics || lens->is_one_of_several ||
      gst_cl_lens_is_stereo (lens);
  return TRUE;
}

/* Whether the lens is one that needs no calibration. */
static gboolean
is_ideal (const GstCLSettings *settings)
{
  return gst_cl_settings_get_double (settings, "lens-angle") > 0 ||
      gst_cl_settings_get_int (settings, "model") == GST_CL_LENS_EQUIRECTANGULAR;
}

static gboolean
reframes (const GstCLSettings *settings)
{
  return is_ideal (settings) || gst_cl_viewpoint_is_framed (settings);
}

/* There must be one account of the lens at most, and one if there is to be a view through it. */
static gboolean
check_lens (const GstCLLens *lens, const GstCLSettings *settings, GError **error)
{
  gboolean is_calibrated = lens->n_matrix > 0 || lens->n_distortion > 0 || lens->has_rectification;
  gboolean has_angle = gst_cl_settings_get_double (settings, "lens-angle") > 0;
  gdouble circle[3];
  guint n_circle = gst_cl_settings_get_numbers (settings, "lens-circle", circle, 3);

  if (n_circle > 0 && (n_circle != 3 || circle[2] < 1))
    return REFUSE (error, "lens-circle must be <x,y,radius>, in pixels");
  if (is_calibrated && (is_ideal (settings) || n_circle > 0))
    return REFUSE (error,
        "%s and a calibration both describe the lens. Unset that, or else location, camera-matrix "
        "and distortion",
        has_angle          ? "lens-angle"
            : n_circle > 0 ? "lens-circle"
                           : "model=equirectangular");
  if ((has_angle || n_circle > 0) && lens->model != GST_CL_LENS_UNKNOWN &&
      lens->model != GST_CL_LENS_FISHEYE)
    return REFUSE (
        error, "lens-angle and lens-circle describe a fisheye, and model says that it is none");
  if (n_circle > 0 && !has_angle)
    return REFUSE (error, "lens-circle needs lens-angle: how many degrees the lens sees across it");
  if (is_calibrated)
    return gst_cl_lens_check (lens, error);
  return is_ideal (settings) ||
      !(gst_cl_viewpoint_is_turned (settings) || gst_cl_viewpoint_is_framed (settings)) ||
      REFUSE (error, "A view needs a lens. " NAME_A_LENS);
}

static gboolean
gst_cl_undistort_load (GstElement *element, const GstCLSettings *settings, GstCLClient *client,
    gboolean first, GError **error)
{
  GstCLUndistort *self = GST_CL_UNDISTORT (element);
  gboolean reads = first || gst_cl_settings_changed (settings, "location") ||
      gst_cl_settings_changed (settings, "rectification-location") ||
      gst_cl_settings_changed (settings, "camera") || gst_cl_settings_changed (settings, "rectify");
  GstCLLens file = reads ? (GstCLLens){ 0 } : self->file;

  if (reads && !read_files (settings, &file, error))
    return FALSE;

  GstCLLens lens = file;
  if (!override (&lens, settings, error) || !check_lens (&lens, settings, error) ||
      !gst_cl_viewpoint_check (settings, error))
    return FALSE;
  if (reads && file.is_one_of_several && !file.has_rectification &&
      gst_cl_settings_get_int (settings, "rectify") == RECTIFY_AUTO)
    gst_cl_common_warn_once (GST_CL_BASE_TRANSFORM (self)->common,
        "The file has several cameras and no rectification, so their rows will not line up. Set "
        "rectification-location to a file from OpenCV's stereoRectify, or set rectify=false");
  self->file = file;
  self->lens = lens;
  self->doubted &= !reads;
  return TRUE;
}

/* With no size given the calibration is taken to be for this frame, which its centre can belie. */
static void
doubt_size (GstCLUndistort *self, const GstCLFrameInfo *info)
{
  const gdouble *m = self->lens.matrix;

  if (self->doubted || self->lens.size[0] > 0 ||
      (fabs (m[2] / info->width - 0.5) < 0.1 && fabs (m[5] / info->height - 0.5) < 0.1))
    return;

  g_autoptr (GError) warning = g_error_new (GST_CL_ERROR_SETTINGS,
      "The calibration gives no image size, and its centre at %.0f, %.0f is not that of a %dx%d "
      "frame. Set calibration-size to the <width,height> that it was made at",
      m[2], m[5], info->width, info->height);
  gst_cl_post (GST_ELEMENT (self), GST_MESSAGE_WARNING, warning);
  self->doubted = TRUE;
}

/* A fisheye whose circle is round on a screen, and whose radius grows evenly with the angle. */
static GstCLLens
make_fisheye (const GstCLSettings *settings, const gdouble size[2], const GstCLFrameInfo *in)
{
  gdouble aspect = gst_cl_pixel_aspect (in);
  gdouble reach = fmax (gst_cl_settings_get_double (settings, "lens-angle"), 1e-3) / 360 * G_PI;
  gdouble circle[] = { (in->width - 1) / 2., (in->height - 1) / 2.,
    fmin (in->width * aspect, in->height) / 2 };

  if (gst_cl_settings_get_numbers (settings, "lens-circle", circle, 3) > 0 && size[0] > 0) {
    circle[0] = (circle[0] + 0.5) * in->width / size[0] - 0.5;
    circle[1] = (circle[1] + 0.5) * in->height / size[1] - 0.5;
    circle[2] *= in->height / size[1];
  }
  return (GstCLLens){ GST_CL_LENS_FISHEYE,
    { circle[2] / reach / aspect, 0, circle[0], 0, circle[2] / reach, circle[1], 0, 0, 1 },
    .reach = reach };
}

/* The lens at the input's size. */
static GstCLLens
fit_lens (const GstCLUndistort *self, const GstCLPlan *plan)
{
  const GstCLFrameInfo *in = plan->in;
  GstCLLens lens = self->lens;

  if (lens.model == GST_CL_LENS_EQUIRECTANGULAR)
    lens = (GstCLLens){ lens.model,
      { in->width / (2 * G_PI), 0, (in->width - 1) / 2., 0, in->height / G_PI,
          (in->height - 1) / 2., 0, 0, 1 },
      .reach = G_PI };
  else if (is_ideal (plan->settings))
    lens = make_fisheye (plan->settings, lens.size, in);
  else
    lens.reach = gst_cl_lens_find_reach (&lens);
  if (lens.model == GST_CL_LENS_UNKNOWN)
    lens.model = GST_CL_LENS_PINHOLE;
  lens.zoom = gst_cl_settings_get_double (plan->settings, "zoom");
  return gst_cl_lens_resized (&lens, in->width, in->height);
}

static gboolean
has_centre_in (const GstCLLens *lens, const GstCLFrameInfo *in)
{
  return lens->matrix[2] >= 0 && lens->matrix[2] < in->width && lens->matrix[5] >= 0 &&
      lens->matrix[5] < in->height;
}

/* The numbers that both operations have. */
static void
set_cameras (GstCLStep *step, const GstCLViewpoint *view)
{
  const GstCLLens *lens = &view->lens;
  const gdouble *m = lens->matrix;
  gdouble tilt[3][3];

  gst_cl_lens_get_tilt (lens, tilt);
  GST_CL_STEP_SET (step, "view", view->focal[0], view->focal[1], view->skew);
  gst_cl_step_set (step, "view_centre", view->centre, 2);
  gst_cl_step_set (step, "row_x", view->turn[0], 3);
  gst_cl_step_set (step, "row_y", view->turn[1], 3);
  gst_cl_step_set (step, "row_w", view->turn[2], 3);
  GST_CL_STEP_SET (step, "shear", tilt[0][0], tilt[1][0], tilt[1][1]);
  gst_cl_step_set (step, "depth", tilt[2], 3);
  gst_cl_step_set (step, "prism", lens->distortion + 8, 4);
  GST_CL_STEP_SET (step, "focal", m[0], m[4], m[1]);
  GST_CL_STEP_SET (step, "centre", m[2], m[5]);
  gst_cl_step_set (step, "k", lens->distortion, 4);
  gst_cl_step_set (step, "more_k", lens->distortion + 4, 4);
}

/* A step for any kind of view and of lens, and so the stand-in for every other. */
static GstCLStep *
new_any_view (const GstCLPlan *plan, GstCLScaleMethod method)
{
  static GstCLBuiltin look = { "warp.cl", "gst_cl_look", { GST_CL_OP_GATHER, SAMPLES, 35, 4 } };
  GstCLStep *step = gst_cl_step_new (gst_cl_builtin_get_op (&look), plan->in, plan->out);

  gst_cl_remap_set_method (step, method);
  GST_CL_STEP_SET (step, "kinds", GST_CL_REMAP_ANY, GST_CL_REMAP_ANY);
  return step;
}

/* The view's step, changed to give each pixel's place along an axis of the input: 1 for x, 2 for y.
 */
static GstCLStep *
new_mapping (
    const GstCLStep *view, const GstCLFrameInfo *blank, const GstCLFrameInfo *map, gint axis)
{
  GstCLStep *step = gst_cl_step_copy (view, blank, map);

  GST_CL_STEP_SET (step, "maps", axis);
  /* So that all methods share a program. */
  if (gst_cl_op_find_param (step->op, "taps"))
    GST_CL_STEP_SET (step, "taps", 1, 1);
  return step;
}

static GstCLNode *
new_map (const GstCLPlan *plan, const GstCLStep *view, const GstCLFrameInfo *map, gint axis)
{
  g_autoptr (GstCLNode) blank = gst_cl_node_new_blank (plan->in->width, plan->in->height);
  g_autoptr (GstCLStep) step = new_mapping (view, &blank->info, map, axis);

  if (view->stand_in)
    step->stand_in = new_mapping (view->stand_in, &blank->info, map, axis);
  return gst_cl_measure_run (plan, step, blank);
}

/* Takes over `view`. A CPU reads where a pixel lies sooner than it can work that out, so there
 * the view's step makes two maps, which last as long as the plan. */
static GstCLStep *
add_view (GstCLPlan *plan, GstCLStep *view, GstCLScaleMethod method, gboolean is_sphere)
{
  static GstCLBuiltin remap = { "warp.cl", "gst_cl_remap",
    { GST_CL_OP_GATHER, SAMPLES | GST_CL_OP_HAS_SEAMS, 14, 4 } };
  const GstCLContext *context = plan->common->client->context;
  GstCLFrameInfo map = gst_cl_table_info (plan->out->width, plan->out->height);

  if (!context->loops_over_rows || map.layout.size > context->max_allocation)
    return gst_cl_plan_add_step (plan, view);

  g_autoptr (GstCLNode) map_x = new_map (plan, view, &map, 1);
  g_autoptr (GstCLNode) map_y = new_map (plan, view, &map, 2);
  GstCLStep *step = gst_cl_plan_add (plan, &remap, plan->out);

  gst_cl_step_unref (view);
  gst_cl_remap_set_method (step, method);
  gst_cl_step_set_table (step, "map_x", map_x);
  gst_cl_step_set_table (step, "map_y", map_y);
  GST_CL_STEP_SET (step, "map_width", map.width);
  GST_CL_STEP_SET (step, "any_sphere", is_sphere);
  GST_CL_STEP_SET (step, "sphere", GST_CL_REMAP_ANY);
  step->stand_in = gst_cl_step_copy (step, &step->in, &step->out);
  GST_CL_STEP_SET (step, "sphere", is_sphere);
  return step;
}

static GstCLStep *
add_any_view (GstCLPlan *plan, GstCLScaleMethod method)
{
  return add_view (plan, new_any_view (plan, method), method, FALSE);
}

static void
set_view (GstCLStep *step, const GstCLViewpoint *view, gdouble reach)
{
  set_cameras (step, view);
  GST_CL_STEP_SET (step, "any_kinds", view->projection, view->lens.model);
  GST_CL_STEP_SET (
      step, "reach", view->lens.model == GST_CL_LENS_PINHOLE ? pow (tan (reach), 2) : reach);
}

static void
plan_view (GstCLPlan *plan, const GstCLViewpoint *view, GstCLScaleMethod method)
{
  GstCLStep *step = new_any_view (plan, method);
  GstCLPlacement placement = gst_cl_remap_get_placement (method);

  set_view (step, view, view->lens.reach);
  step->stand_in = gst_cl_step_copy (step, &step->in, &step->out);
  GST_CL_STEP_SET (step, "kinds", view->projection, view->lens.model);
  add_view (plan, step, method, view->lens.model == GST_CL_LENS_EQUIRECTANGULAR);
  gst_cl_sighting_follow (&placement, view);
  gst_cl_plan_place (plan, placement);
}

static GstCLBuiltin undistort = { "warp.cl", "gst_cl_undistort",
  { GST_CL_OP_GATHER, SAMPLES, 25, 4 } };

/* A calibration's own view takes less work. As OpenCV's, it goes on where the polynomial folds. */
static void
plan_own_view (GstCLPlan *plan, GstCLViewpoint *view)
{
  GstCLLens *lens = &view->lens;
  GstCLStep *step = gst_cl_step_new (gst_cl_builtin_get_op (&undistort), plan->in, plan->out);
  gboolean is_full = lens->has_rectification;

  for (guint i = 8; i < GST_CL_LENS_COEFFICIENTS; i++)
    is_full |= lens->distortion[i] != 0;
  GST_CL_STEP_SET (step, "fisheye", lens->model == GST_CL_LENS_FISHEYE);
  GST_CL_STEP_SET (step, "full", is_full);
  set_cameras (step, view);
  gst_cl_step_set_color (step, "outside", (const gdouble[4]){ 0 });
  step->keeps_chroma = FALSE;
  step->stand_in = new_any_view (plan, GST_CL_SCALE_BILINEAR);
  set_view (step->stand_in, view, G_PI_2);
  add_view (plan, step, GST_CL_SCALE_BILINEAR, FALSE);
  lens->folds = gst_cl_lens_folds (lens, plan->in->width, plan->in->height);
  gst_cl_plan_place (
      plan, (GstCLPlacement){ { { 1 }, { 0, 1 } }, 1, gst_cl_lens_straighten, lens });
}

static gboolean
gst_cl_undistort_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  GstCLUndistort *self = GST_CL_UNDISTORT (element);
  GstCLScaleMethod method = gst_cl_settings_get_int (plan->settings, "method");
  gboolean is_calibrated = self->lens.n_matrix > 0;

  if (!is_calibrated && !is_ideal (plan->settings))
    return !gst_cl_remap_resizes (plan) ||
        REFUSE (error,
            "With no lens the size cannot change. " NAME_A_LENS ". Or add clconvert to scale");
  if (!gst_cl_plan_require_progressive (plan, "undistorted", error))
    return FALSE;
  if (is_calibrated)
    doubt_size (self, plan->in);

  GstCLViewpoint *view = plan->data = g_new (GstCLViewpoint, 1);
  plan->free_data = g_free;
  view->lens = fit_lens (self, plan);
  if (!is_calibrated && !has_centre_in (&view->lens, plan->in))
    return REFUSE (error,
        "The centre of lens-circle is outside the %dx%d frame. If it was measured at another size, "
        "set calibration-size",
        plan->in->width, plan->in->height);
  gst_cl_viewpoint_aim (view, plan, is_calibrated);
  if (method != GST_CL_SCALE_BILINEAR || reframes (plan->settings) ||
      gst_cl_viewpoint_is_turned (plan->settings) || gst_cl_remap_resizes (plan))
    plan_view (plan, view, method);
  else
    plan_own_view (plan, view);
  return TRUE;
}

static void
gst_cl_undistort_foresee (GstElement *element, GstCLPlan *plan)
{
  gst_cl_remap_foresee (plan, add_any_view);
  /* A GPU makes its stand-ins from the steps themselves. */
  if (gst_cl_plan_foresees_any_caps (plan)) {
    gst_cl_plan_add (plan, &undistort, plan->out)->keeps_chroma = FALSE;
    gst_cl_plan_foresee (plan);
  }
}

static void
gst_cl_undistort_class_init (GstCLUndistortClass *klass)
{
  static const GEnumValue models[] = { { GST_CL_LENS_UNKNOWN,
                                           "As the file says; without one, pinhole", "auto" },
    { GST_CL_LENS_PINHOLE, "Radial and tangential", "pinhole" },
    { GST_CL_LENS_FISHEYE, "Equidistant", "fisheye" },
    { GST_CL_LENS_EQUIRECTANGULAR, "A whole sphere, from a 360 degree camera", "equirectangular" },
    { 0 } };
  static const GEnumValue choices[] = { { RECTIFY_AUTO, "For one of a stereo pair", "auto" },
    { RECTIFY_TRUE, "Always", "true" }, { RECTIFY_FALSE, "Never", "false" }, { 0 } };
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL lens correction",
      "Filter/Effect/Video/Hardware",
      "Removes a lens's distortion, or makes a view from a fisheye or 360 degree camera",
      GST_CL_AUTHOR);
  gst_cl_class_add_string (
      klass, "location", "A calibration file from OpenCV, ROS, Kalibr, EuRoC, VINS or Gyroflow");
  gst_cl_class_add_int (klass, "camera",
      "Which of a file's several cameras, from 0; -1 where it has one", -1, 255, -1);
  gst_cl_class_add_enum (klass, "rectify",
      "Whether to apply the rectification and projection matrices", "GstCLRectify", choices,
      RECTIFY_AUTO);
  gst_cl_class_add_string (
      klass, "rectification-location", "A file with those matrices, if they are not in the other");
  gst_cl_class_add_numbers (klass, "camera-matrix", "<fx,0,cx, 0,fy,cy, 0,0,1>");
  gst_cl_class_add_numbers (
      klass, "distortion", "4, 5, 8, 12 or 14 coefficients, in OpenCV's order");
  gst_cl_class_add_numbers (klass, "calibration-size",
      "The <width,height> that the calibration was made at; by default the file's, or else the "
      "frame's");
  gst_cl_class_add_enum (
      klass, "model", "The kind of lens", "GstCLLensModel", models, GST_CL_LENS_UNKNOWN);
  gst_cl_class_add_number (klass, "zoom", "Multiplies the output's focal length", 0.01, 100, 1);
  gst_cl_class_add_number (klass, "lens-angle",
      "For a fisheye with no calibration: the degrees that it sees across its circle", 0, 360, 0);
  gst_cl_class_add_numbers (klass, "lens-circle",
      "That circle's <x,y,radius> in pixels; by default the largest that fits the frame");
  gst_cl_viewpoint_add_properties (klass);
  gst_cl_remap_class_init (filter, reframes);
  filter->funcs.load = gst_cl_undistort_load;
  filter->funcs.plan = gst_cl_undistort_plan;
  filter->funcs.foresee = gst_cl_undistort_foresee;
}

static void
gst_cl_undistort_init (GstCLUndistort *self)
{
}
