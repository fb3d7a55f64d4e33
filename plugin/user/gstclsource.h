/* Turns a user's code and options into one text that depends on no other file. */
#pragma once

#include "device/gstclerror.h"

typedef struct {
  /* The -D options, as #define lines. As options they would reach the code of other elements. */
  gchar *defines;
  GPtrArray *include_folders;
  /* The rest, for the compiler. */
  gchar *flags;
} GstCLOptions;

GstCLOptions *gst_cl_options_parse (const gchar *build_options, GError **error);
void gst_cl_options_free (GstCLOptions *options);

gchar *gst_cl_source_from_text (
    const gchar *text, const gchar *label, const GstCLOptions *options, GError **error);
gchar *gst_cl_source_from_file (const gchar *path, const GstCLOptions *options, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLOptions, gst_cl_options_free)
