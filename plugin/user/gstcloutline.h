/* The functions and macros of a user's code, and which names each of them needs from outside. */
#pragma once

#include "generator/gstcltokens.h"

typedef struct {
  const gchar *name;
  gboolean is_macro;
  /* Tokens: its name, the first of its body, and the one after its last. */
  guint start, body, end;
  /* The names of its parameters, and those in its body that it does not declare itself. The second
   * errs towards too many. */
  GHashTable *parameters, *needs;
} GstCLDefinition;

/* An array of GstCLDefinition. The tokens must outlive it. */
GArray *gst_cl_outline_new (const GPtrArray *tokens);
GHashTable *gst_cl_outline_reach (const GArray *outline, const gchar *name);
