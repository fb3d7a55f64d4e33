/* Decides what a user's code sees where its inputs and its output differ.
 *
 * Pixel code sees every input at the output's size. A kernel sees each at its own size: plane by
 * plane where the planes correspond, and otherwise as RGBA. */
#include "gstclroute.h"

#include "base/gstclscale.h"
#include "memory/gstclimage.h"

struct _GstCLRoute {
  GstCLCommon *common;
  const GstCLRunnable *runnable;
  guint n_inputs;
  /* From each input to what the code sees, and from what the code makes to the output. */
  GstCLPlan *before[GST_CL_MAX_INPUTS], *after;
  /* For pixel code, between those. */
  GstCLStep *step;
};

static GstCLFrameInfo
in_floats (const GstCLFrameInfo *info)
{
  return gst_cl_frame_info_in_floats (info, info->width, info->height);
}

static gboolean
is_one_rgb_image (const GstCLFrameInfo *info)
{
  const GstCLFormat *view = gst_cl_image_view_format (info->format);

  return view->model == GST_CL_MODEL_RGB && !view->planes[1];
}

static gboolean
planes_correspond (const GstCLFrameInfo *in, const GstCLFrameInfo *out)
{
  const GstCLFormat *a = gst_cl_image_view_format (in->format);
  const GstCLFormat *b = gst_cl_image_view_format (out->format);

  /* An output of one or two channels is measurements, which are taken from luma as it is. */
  if (gst_cl_format_n_colors (b) < 3)
    return a->model != GST_CL_MODEL_RGB || !a->planes[1];
  return a->model == b->model && a->sub_x == b->sub_x && a->sub_y == b->sub_y &&
      ((!a->planes[1] && !b->planes[1]) || g_strv_equal (a->planes, b->planes));
}

static gboolean
is_image (const GstCLBoundKernel *call, GstCLRole role, guint number)
{
  const GstCLArgument *argument = gst_cl_bound_kernel_find (call, role, (gint) number);

  return argument && argument->n_dimensions > 0;
}

/* Changes `seen`, which starts as the inputs, and returns what the kernel makes. */
static GstCLFrameInfo
view_for_call (const GstCLBoundKernel *call, GstCLFrameInfo *seen, const GstCLFrameInfo *out)
{
  gboolean by_plane = TRUE;
  GstCLFrameInfo made = *out;

  if (!gst_cl_bound_kernel_find (call, GST_CL_ROLE_OUTPUT, 0))
    return seen[0];
  for (guint i = 0; i < call->n_inputs && is_image (call, GST_CL_ROLE_OUTPUT, 0); i++)
    by_plane =
        by_plane && (!is_image (call, GST_CL_ROLE_INPUT, i) || planes_correspond (&seen[i], out));

  if (by_plane) {
    /* The kernel knows nothing of a change of range or matrix. */
    if (call->n_inputs > 0 && seen[0].format == out->format)
      made.color = seen[0].color;
    return made;
  }
  for (guint i = 0; i < call->n_inputs; i++) {
    if (is_image (call, GST_CL_ROLE_INPUT, i) && !is_one_rgb_image (&seen[i]))
      seen[i] = in_floats (&seen[i]);
  }
  return is_one_rgb_image (out) ? made : in_floats (out);
}

static GstCLPlan *
plan_between (
    GstCLCommon *common, const GstCLFrameInfo *in, const GstCLFrameInfo *out, GError **error)
{
  GstCLPlan *plan = gst_cl_plan_new (common, in, out);

  if (!gst_cl_plan_add_scale (plan, GST_CL_SCALE_BILINEAR, out, error))
    g_clear_pointer (&plan, gst_cl_plan_free);
  return plan;
}

/* `runnable` must outlive the route. With no inputs, the first is taken to be blank. */
GstCLRoute *
gst_cl_route_new (GstCLCommon *common, const GstCLRunnable *runnable, GstCLMemory *const *inputs,
    guint n_inputs, const GstCLFrameInfo *out, GError **error)
{
  g_autoptr (GstCLRoute) route = g_new0 (GstCLRoute, 1);
  g_autofree GstCLFrameInfo *seen = g_new (GstCLFrameInfo, MAX (n_inputs, 1));
  GstCLFrameInfo made = *out;

  route->common = common;
  route->runnable = runnable;
  route->n_inputs = n_inputs;
  seen[0] = in_floats (out);
  for (guint i = 0; i < n_inputs; i++) {
    seen[i] = inputs[i]->info;
    if (runnable->step && (seen[i].width != out->width || seen[i].height != out->height))
      seen[i] = gst_cl_frame_info_in_floats (&seen[i], out->width, out->height);
  }

  if (runnable->step)
    route->step = gst_cl_step_copy (runnable->step, &seen[0], out);
  else
    made = runnable->call ? view_for_call (runnable->call, seen, out) : seen[0];

  for (guint i = 0; i < n_inputs; i++) {
    route->before[i] = plan_between (common, &inputs[i]->info, &seen[i], error);
    if (!route->before[i])
      return NULL;
  }
  route->after = plan_between (common, &made, out, error);
  return route->after ? g_steal_pointer (&route) : NULL;
}

void
gst_cl_route_free (GstCLRoute *route)
{
  for (guint i = 0; i < route->n_inputs; i++)
    g_clear_pointer (&route->before[i], gst_cl_plan_free);
  g_clear_pointer (&route->after, gst_cl_plan_free);
  g_clear_pointer (&route->step, gst_cl_step_unref);
  g_free (route);
}

gboolean
gst_cl_route_fits (
    const GstCLRoute *route, GstCLMemory *const *inputs, guint n_inputs, const GstCLFrameInfo *out)
{
  gboolean fits = n_inputs == route->n_inputs && gst_cl_frame_info_equal (route->after->out, out);

  for (guint i = 0; fits && i < n_inputs; i++)
    fits = gst_cl_frame_info_equal (route->before[i]->in, &inputs[i]->info);
  return fits;
}

const GstCLFrameInfo *
gst_cl_route_get_made (const GstCLRoute *route)
{
  return route->after->in;
}

static GstCLMemory *
launch (const GstCLRoute *route, GstCLScene *scene, GError **error)
{
  if (route->runnable->call)
    return gst_cl_launch_call (route->runnable->call, scene, error);
  if (route->n_inputs == 0)
    scene->inputs[0] =
        gst_cl_recipe_new_blank (scene->out->width, scene->out->height, scene->arena);
  return route->step ? gst_cl_launch_pixel (route->step, route->runnable->iterations, scene, error)
                     : gst_cl_memory_ref (scene->inputs[0]);
}

GstCLMemory *
gst_cl_route_run (const GstCLRoute *route, GstCLMemory *const *inputs, GstCLHistory *history,
    GBytes **result, GError **error)
{
  GstCLScene scene = { route->common->arena, route->common->moment, history,
    .out = route->after->in };
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < route->n_inputs; i++) {
    scene.inputs[i] = gst_cl_plan_apply (route->before[i], inputs[i], error);
    ok = scene.inputs[i] != NULL;
  }

  g_autoptr (GstCLMemory) made = ok ? launch (route, &scene, error) : NULL;
  for (guint i = 0; i < MAX (route->n_inputs, 1); i++)
    g_clear_pointer (&scene.inputs[i], gst_cl_memory_unref);
  *result = scene.result;
  return made ? gst_cl_plan_apply (route->after, made, error) : NULL;
}
