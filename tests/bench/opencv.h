/* OpenCV as a peer. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The name of the line for the four filters of the workload camera. */
#define CAMERA_CHAIN "camera's four filters"

/* Milliseconds for a 1080p frame, or NAN if it has no such job or refuses the GPU. With no name, it
 * runs its own code on all cores. */
gdouble time_opencv (const gchar *operation, const gchar *gpu_name);

G_END_DECLS
