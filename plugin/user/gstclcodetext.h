/* The text of a user's code, read from whichever properties give it. */
#pragma once

#include "base/gstclsettings.h"

typedef struct {
  /* NULL without pixel code. */
  gchar *statements;
  /* The kernel or the helpers, after the -D options. */
  gchar *source;
  gboolean has_source;
  /* Set if there is pixel code, and it is only blanks and comments. */
  gboolean is_blank;
  gchar *flags;
} GstCLCodeText;

GstCLCodeText *gst_cl_code_text_new (const gchar *statements, const gchar *helpers, GError **error);
GstCLCodeText *gst_cl_code_text_read (const GstCLSettings *settings, GError **error);
gboolean gst_cl_code_text_changed (const GstCLSettings *settings);
void gst_cl_code_text_free (GstCLCodeText *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLCodeText, gst_cl_code_text_free)
