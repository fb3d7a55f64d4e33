/* The kernels of passes, which all streams on a context share. */
#pragma once

#include "device/gstclbuilder.h"
#include "gstclpass.h"

struct _GstCLPassKernel {
  GstCLCached cached;
  GstCLKey *key;
  cl_kernel handle;
  size_t local_size[3];
  /* Under the context's graph lock. */
  gboolean has_run;
};

GstCLKey *gst_cl_key_copy (const GstCLKey *key);
void gst_cl_key_free (GstCLKey *key);
gboolean gst_cl_key_equal (const GstCLKey *a, const GstCLKey *b);

GstCLPassKernel *gst_cl_pass_kernel_find (GstCLContext *context, const GstCLKey *key);
GstCLPassKernel *gst_cl_pass_kernel_get (
    GstCLContext *context, GstCLBuilder *builder, const GstCLKey *key, GError **error);
gboolean gst_cl_pass_kernel_check_op (
    GstCLClient *client, const GstCLOp *op, gchar **warnings, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLKey, gst_cl_key_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLPassKernel, gst_cl_cached_unref)
