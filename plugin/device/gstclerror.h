/* The OpenCL headers, the debug category, and errors that name the failed call. */
#pragma once

#include <gst/cl/gstclcontext.h>

GST_DEBUG_CATEGORY_EXTERN (gst_cl_debug);
#define GST_CAT_DEFAULT gst_cl_debug

/* Errors are in GStreamer's own domains, so that they go on the bus as they are. */
#define GST_CL_ERROR_SETTINGS GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS
#define GST_CL_ERROR_NOT_FOUND GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND
#define GST_CL_ERROR_UNSUPPORTED GST_STREAM_ERROR, GST_STREAM_ERROR_NOT_IMPLEMENTED
/* One buffer is unusable, and the stream can go on without it. */
#define GST_CL_ERROR_BAD_BUFFER GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT

/* The failure of other work, which its own element has posted. */
#define GST_CL_ERROR_POSTED GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SHUTDOWN

/* The program is being built in the background. Ask again with the next frame. */
#define GST_CL_ERROR_NOT_YET GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_BUSY
/* A stop or a seek has made the frame pointless. */
#define GST_CL_ERROR_FLUSHING GST_CORE_ERROR, GST_CORE_ERROR_STATE_CHANGE

/* Sets *error and is FALSE: `return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "...")`. */
#define GST_CL_FAIL(error, ...) (g_set_error (error, __VA_ARGS__), FALSE)

/* Calls an OpenCL function that returns a status, and is TRUE if it succeeded. */
#define GST_CL_CALL(error, function, ...) gst_cl_check (function (__VA_ARGS__), #function, error)

/* Holds a mutex to the end of the block. */
#define GST_CL_HOLD(mutex) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) G_PASTE (locker, __LINE__) = g_mutex_locker_new (mutex)

/* Remembers how something that is tried once in a process went. It starts as all 0. */
typedef struct {
  gsize has_tried;
  GError *failure;
} GstCLOnce;

gboolean gst_cl_once (GstCLOnce *once, gboolean (*attempt) (GError **error), GError **error);

void gst_cl_debug_init (void);
gboolean gst_cl_check (cl_int status, const gchar *call, GError **error);

gboolean gst_cl_check_not_flushing (GstPad *pad, GError **error);
gboolean gst_cl_getenv_choice (
    const gchar *variable, const gchar *const *choices, gint *choice, GError **error);
