/* Lets helper functions see what pixel code sees. OpenCL C has no global variables, so the
 * functions that need any get them as further parameters, and their calls as further arguments. */
#pragma once

#include "gstcloutline.h"

/* A variable of the statements. */
typedef struct {
  gchar *type, *name;
  /* Only our own macros use it, so no code can shadow or change it. */
  gboolean is_hidden;
} GstCLVariable;

typedef struct {
  const GPtrArray *tokens;
  const GArray *outline;
  /* The names of the functions that get the variables. */
  GHashTable *functions;
  /* Of GstCLVariable. */
  GArray *variables;
} GstCLHelpers;

void gst_cl_helpers_init (
    GstCLHelpers *helpers, const GPtrArray *tokens, const GArray *outline, GHashTable *offered);
void gst_cl_helpers_clear (GstCLHelpers *helpers);
void gst_cl_helpers_share (
    GstCLHelpers *helpers, const gchar *type, const gchar *name, gboolean is_hidden);

void gst_cl_helpers_write_copies (const GstCLHelpers *helpers, GString *text);
gchar *gst_cl_helpers_rewrite (
    const GstCLHelpers *helpers, const gchar *source, const GPtrArray *tokens);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLHelpers, gst_cl_helpers_clear)
