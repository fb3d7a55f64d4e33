/* A user's code: the properties that give it, and running it on a frame's inputs. */
#pragma once

#include "base/gstclcommon.h"
#include "gstclarguments.h"
#include "memory/gstclmemory.h"

typedef struct _GstCLCode GstCLCode;

void gst_cl_code_class_init (gpointer element_class, gboolean has_inputs);

GstCLCode *gst_cl_code_new (GstCLCommon *common, guint most_inputs);
GstCLCode *gst_cl_code_start (GstCLCommon *common, guint most_inputs);
void gst_cl_code_free (GstCLCode *code);

gboolean gst_cl_code_load (GstCLCode *code, gboolean first, GError **error);
gboolean gst_cl_code_load_fixed (GstCLCode *code, const gchar *statements, const gchar *helpers,
    const GstStructure *uniforms, GError **error);
void gst_cl_code_follow_settings (GstCLCode *code, guint n_inputs);
void gst_cl_code_forget (GstCLCode *code);

GstCLMemory *gst_cl_code_run (GstCLCode *code, GstCLMemory *const *inputs, guint n_inputs,
    const GstCLFrameInfo *out, GstBuffer *output, GError **error);
