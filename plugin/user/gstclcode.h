/* A user's code: the properties that give it, and the functions of a filter that runs it. */
#pragma once

#include "base/gstclplanner.h"

extern const GstCLFilterFuncs gst_cl_code_funcs;

void gst_cl_code_class_init (gpointer element_class, gboolean has_inputs);
gboolean gst_cl_code_stretches (GstElement *element);
gboolean gst_cl_code_load_fixed (GstElement *element, const gchar *statements, const gchar *helpers,
    const GstStructure *uniforms, gboolean first, GError **error);
