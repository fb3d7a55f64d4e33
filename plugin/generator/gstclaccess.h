/* Writes the OpenCL C that reads and writes one format in one kind of storage. Nothing else in a
 * generated program knows either. */
#pragma once

#include "memory/gstclstorage.h"

/* A frame that a pass reads or writes. */
typedef struct {
  const GstCLFrameInfo *info;
  /* NULL for a blank frame, which reads as opaque black. */
  GstCLStorage *storage;
  /* For a window of a larger frame in a buffer, its corner, which is on the chroma grid. */
  gint x, y;
  /* Its pixels are four bytes, and are moved without being unpacked. */
  gboolean as_words;
} GstCLEnd;

static inline gboolean
gst_cl_end_is_image (GstCLEnd end)
{
  return end.storage && end.storage->kind == GST_CL_STORAGE_IMAGE;
}

/* The format that is really in the storage. */
const GstCLFormat *gst_cl_end_format (GstCLEnd end);
guint gst_cl_end_n_objects (GstCLEnd end);
gboolean gst_cl_end_has_pairs (GstCLEnd end);

/* `name` is the frame's field in gst_cl_numbers. */
void gst_cl_access_write_params (
    GString *text, GstCLEnd end, const gchar *name, gboolean writes, gboolean may_alias);
void gst_cl_access_write_args (GString *text, GstCLEnd end, const gchar *name);
void gst_cl_access_write_loads (GString *text, GstCLEnd end, const gchar *name);
void gst_cl_access_write_pair_loads (GString *text, GstCLEnd end, const gchar *name);
void gst_cl_access_write_stores (GString *text, GstCLEnd end, const gchar *name);
