/* Errors that name the failed call or the bad setting. */
#include "gstclerror.h"

GST_DEBUG_CATEGORY (gst_cl_debug);

/* An application may call the library before the plugin is loaded. */
void
gst_cl_debug_init (void)
{
  static gsize done;

  if (g_once_init_enter (&done)) {
    GST_DEBUG_CATEGORY_INIT (gst_cl_debug, "opencl", 0, "OpenCL elements");
    g_once_init_leave (&done, TRUE);
  }
}

static const gchar *
status_name (cl_int status)
{
#define NAME(code) [-(code)] = #code
  static const gchar *const names[] = { NAME (CL_DEVICE_NOT_FOUND), NAME (CL_DEVICE_NOT_AVAILABLE),
    NAME (CL_COMPILER_NOT_AVAILABLE), NAME (CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAME (CL_OUT_OF_RESOURCES), NAME (CL_OUT_OF_HOST_MEMORY), NAME (CL_MEM_COPY_OVERLAP),
    NAME (CL_IMAGE_FORMAT_MISMATCH), NAME (CL_IMAGE_FORMAT_NOT_SUPPORTED),
    NAME (CL_BUILD_PROGRAM_FAILURE), NAME (CL_MAP_FAILURE),
    NAME (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST), NAME (CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    NAME (CL_INVALID_VALUE), NAME (CL_INVALID_PLATFORM), NAME (CL_INVALID_DEVICE),
    NAME (CL_INVALID_CONTEXT), NAME (CL_INVALID_COMMAND_QUEUE), NAME (CL_INVALID_HOST_PTR),
    NAME (CL_INVALID_MEM_OBJECT), NAME (CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    NAME (CL_INVALID_IMAGE_SIZE), NAME (CL_INVALID_SAMPLER), NAME (CL_INVALID_BINARY),
    NAME (CL_INVALID_BUILD_OPTIONS), NAME (CL_INVALID_PROGRAM),
    NAME (CL_INVALID_PROGRAM_EXECUTABLE), NAME (CL_INVALID_KERNEL_NAME), NAME (CL_INVALID_KERNEL),
    NAME (CL_INVALID_ARG_INDEX), NAME (CL_INVALID_ARG_VALUE), NAME (CL_INVALID_ARG_SIZE),
    NAME (CL_INVALID_KERNEL_ARGS), NAME (CL_INVALID_WORK_DIMENSION),
    NAME (CL_INVALID_WORK_GROUP_SIZE), NAME (CL_INVALID_WORK_ITEM_SIZE),
    NAME (CL_INVALID_EVENT_WAIT_LIST), NAME (CL_INVALID_EVENT), NAME (CL_INVALID_OPERATION),
    NAME (CL_INVALID_BUFFER_SIZE), NAME (CL_INVALID_GLOBAL_WORK_SIZE),
    NAME (CL_INVALID_IMAGE_DESCRIPTOR), NAME (CL_INVALID_COMPILER_OPTIONS) };
#undef NAME

  if (status < 0 && status > -(cl_int) G_N_ELEMENTS (names) && names[-status])
    return names[-status];
  return "an error of the driver's own";
}

gboolean
gst_cl_check (cl_int status, const gchar *call, GError **error)
{
  if (G_LIKELY (status == CL_SUCCESS))
    return TRUE;

  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
    return GST_CL_FAIL (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "Out of %s memory: %s failed with %s (%d)",
        status == CL_OUT_OF_HOST_MEMORY ? "host" : "device", call, status_name (status), status);
  return GST_CL_FAIL (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED, "%s failed with %s (%d)",
      call, status_name (status), status);
}

/* Sets *choice to the place of the variable's value in `choices`. An unset variable leaves it. */
gboolean
gst_cl_getenv_choice (
    const gchar *variable, const gchar *const *choices, gint *choice, GError **error)
{
  const gchar *value = g_getenv (variable);

  if (!value || !*value)
    return TRUE;
  for (gint i = 0; choices[i]; i++) {
    if (g_ascii_strcasecmp (value, choices[i]) == 0) {
      *choice = i;
      return TRUE;
    }
  }

  g_autofree gchar *list = g_strjoinv (", ", (gchar **) choices);
  return GST_CL_FAIL (
      error, GST_CL_ERROR_SETTINGS, "%s is \"%s\", but must be one of: %s", variable, value, list);
}

/* For long work on a frame that will go out through `pad`. */
gboolean
gst_cl_check_not_flushing (GstPad *pad, GError **error)
{
  GST_CL_HOLD (GST_OBJECT_GET_LOCK (pad));

  return !GST_PAD_IS_FLUSHING (pad) || GST_CL_FAIL (error, GST_CL_ERROR_FLUSHING, "Flushing");
}

/* Only the first call makes the attempt. Every call gives its result. */
gboolean
gst_cl_once (GstCLOnce *once, gboolean (*attempt) (GError **error), GError **error)
{
  if (g_once_init_enter (&once->has_tried)) {
    attempt (&once->failure);
    g_once_init_leave (&once->has_tried, TRUE);
  }
  if (once->failure)
    g_propagate_error (error, g_error_copy (once->failure));
  return !once->failure;
}
