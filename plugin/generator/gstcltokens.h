/* Just enough reading of OpenCL C to learn its names. The compiler does the rest. */
#pragma once

#include "device/gstclerror.h"

typedef struct {
  /* Where it lies in the source. */
  gsize start, end;
  guint line;
  gboolean in_directive, starts_directive;
  gchar text[];
} GstCLToken;

GPtrArray *gst_cl_tokens_new (const gchar *source);
gboolean gst_cl_token_is_name (const GstCLToken *token);
const gchar *gst_cl_tokens_text (const GPtrArray *tokens, guint index);
gboolean gst_cl_tokens_directive_at (const GPtrArray *tokens, guint index, const gchar *name);

GHashTable *gst_cl_names_new (void);
void gst_cl_names_add_all (GHashTable *names, GHashTable *more);
gboolean gst_cl_names_meet (GHashTable *a, GHashTable *b);
void gst_cl_tokens_add_used (const GPtrArray *tokens, gboolean directives_only, GHashTable *names);
void gst_cl_tokens_add_macros (const GPtrArray *tokens, GHashTable *names);
void gst_cl_tokens_add_declared (const GPtrArray *tokens, GHashTable *names);
gchar *gst_cl_tokens_resolve_type (const GPtrArray *tokens, const gchar *type);
