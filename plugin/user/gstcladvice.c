/* Compares what code seems to expect with the frames that it gets. */
#include "gstcladvice.h"

static gboolean
takes_a_stride (const GstCLBoundKernel *bound)
{
  for (guint i = 0; i < bound->kernel->n_arguments; i++) {
    if (bound->bindings[i].role == GST_CL_ROLE_STRIDE)
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_padded_rows (
    const GstCLBoundKernel *bound, const GstCLArgument *argument, const GstCLFrameInfo *info)
{
  GstCLLayout layout =
      gst_cl_spec_get_layout (gst_cl_bound_kernel_get_spec (bound, argument), info);

  for (guint p = 0; info->format->planes[p]; p++) {
    if (bound->options.planes >> p & 1 &&
        layout.stride[p] != gst_cl_frame_info_plane (info, p).row_bytes)
      return TRUE;
  }
  return FALSE;
}

static void
advise_on_pointer (GstCLCommon *common, const GstCLBoundKernel *bound,
    const GstCLArgument *argument, const GstCLFrameInfo *info, gboolean is_input)
{
  const GstCLFormat *format = info->format;
  const GstCLScalar *scalar = argument->type.scalar;

  if (scalar && scalar->is_float && format->type != GST_CL_SAMPLE_F32)
    gst_cl_common_warn_once (common,
        "\"%s\" is a %s, but points at the bytes of %s. For floats, %s RGBA_F32LE or GRAY_F32LE",
        argument->name, argument->type_name, format->name,
        is_input ? "put clconvert and caps before the element, with the format" : "set format to");
  if (!takes_a_stride (bound) && has_padded_rows (bound, argument, info))
    gst_cl_common_warn_once (common,
        "The kernel takes no stride, and rows are padded to a multiple of 128 bytes. If it finds a "
        "pixel at y * width + x, set packed-rows=true");
}

static void
advise_on_frame (GstCLCommon *common, const GstCLBoundKernel *bound, GstCLRole role, guint number,
    const GstCLFrameInfo *info)
{
  const GstCLArgument *argument = gst_cl_bound_kernel_find (bound, role, (gint) number);
  gboolean is_input = role == GST_CL_ROLE_INPUT;

  if (argument && argument->n_dimensions == 0)
    advise_on_pointer (common, bound, argument, info, is_input);
  else if (argument && gst_cl_format_is_float (info->format) &&
      (is_input ? bound->kernel->reads_codes : bound->kernel->writes_codes))
    gst_cl_common_warn_once (common,
        "The kernel %s images as integers, but \"%s\" is %s, in which white is 1. Use a format of "
        "integers, or %s_imagef()",
        is_input ? "reads" : "writes", argument->name, info->format->name,
        is_input ? "read" : "write");
}

/* `seen` is the inputs as the code gets them, and `made` what it writes. */
void
gst_cl_advise_on_frames (GstCLCommon *common, const GstCLRunnable *runnable,
    const GstCLFrameInfo *seen, const GstCLFrameInfo *made)
{
  if (runnable->step && runnable->step->op->user->sets_alpha &&
      !gst_cl_format_has_alpha (made->format))
    gst_cl_common_warn_once (common,
        "The code sets alpha, and the output is %s, which has none. Set format=RGBA to keep it",
        made->format->name);
  if (!runnable->kernel)
    return;
  for (guint i = 0; i < runnable->kernel->n_inputs; i++)
    advise_on_frame (common, runnable->kernel, GST_CL_ROLE_INPUT, i, &seen[i]);
  advise_on_frame (common, runnable->kernel, GST_CL_ROLE_OUTPUT, 0, made);
}
