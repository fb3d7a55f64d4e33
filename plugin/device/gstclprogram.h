/* Builds OpenCL programs, each at most once for a context and, through the disk cache, a driver. */
#pragma once

#include "gstclcontext.h"

/* For each kernel's name, each argument's name, type name, address space and access qualifier. */
#define GST_CL_SIGNATURES_TYPE "a{sa(ssuu)}"

typedef struct {
  GstCLCached cached;
  /* NULL if it was only checked. */
  cl_program handle;
  /* Kept apart, because only a program built from source need know its arguments. */
  GVariant *signatures;
  /* The compiler's warnings about lines of the source, or "". */
  gchar *warnings;
} GstCLProgram;

typedef struct {
  /* It must be complete: the caches know nothing of included files. */
  const gchar *source;
  const gchar *options;
  /* Nobody will run it, so the caches keep only the fact that it compiles. */
  gboolean check_only;
} GstCLProgramText;

gchar *gst_cl_program_make_key (GstCLContext *context, const GstCLProgramText *text);
GstCLProgram *gst_cl_program_find (GstCLContext *context, const gchar *key);
GstCLProgram *gst_cl_program_get (
    GstCLContext *context, const GstCLProgramText *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLProgram, gst_cl_cached_unref)
