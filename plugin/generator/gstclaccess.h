/* Writes the OpenCL C that reads and writes one format in one kind of storage. Nothing else in a
 * generated program knows either. */
#pragma once

#include "gstclkey.h"

/* `name` is the frame's field in gst_cl_numbers. */
void gst_cl_access_write_params (GString *text, const GstCLFrameKey *frame, const gchar *name,
    gboolean writes, gboolean may_alias);
void gst_cl_access_write_args (GString *text, const GstCLFrameKey *frame, const gchar *name);
void gst_cl_access_write_loads (GString *text, const GstCLFrameKey *frame, const gchar *name);
void gst_cl_access_write_pair_loads (GString *text, const GstCLFrameKey *frame, const gchar *name);
void gst_cl_access_write_code_load (GString *text, const GstCLFrameKey *frame, const gchar *name);
guint gst_cl_access_padding (const GstCLFormat *format);
void gst_cl_access_define_order (GString *text, const gchar *macro, const GstCLFrameKey *frame);
void gst_cl_access_write_stores (GString *text, const GstCLFrameKey *frame, const gchar *name);
void gst_cl_access_define_chroma (
    GString *text, const gchar *macro, const GstCLFrameKey *frame, const gchar *name);
void gst_cl_access_define_codes (GString *text, const GstCLFrameKey *frame);
