/* What an element of a live stream has, so that it need not wait for the compiler. */
#pragma once

#include "gstclprogram.h"

struct _GstCLBuilder {
  GstCLContext *context;
  /* Set after the first frame, which may wait for any build. */
  _Atomic gboolean has_started;
  /* The scheduler's: the keys of the kernels to build ahead, or NULL. The graph lock guards it. */
  GPtrArray *foreseen;
  /* On a CPU nothing is built in the background. Set while the stream may wait for a build, because
   * it is late already. */
  _Atomic gboolean is_late;
  /* The context's n_kernels_made after the last frame. If that has risen, a build has just held up
   * the stream. */
  _Atomic guint n_kernels_seen;

  /*< private >*/
  GThreadPool *threads;
  GMutex lock;
  /* By key: the programs that are queued, being built, or failed. */
  GHashTable *requests;
  /* Only for the streaming thread. */
  GHashTable *kept;
};

GstCLBuilder *gst_cl_builder_new (GstCLContext *context);
void gst_cl_builder_free (GstCLBuilder *builder);

GstCLProgram *gst_cl_builder_get (
    GstCLContext *context, GstCLBuilder *builder, const GstCLProgramText *text, GError **error);
GstCLBuilder *gst_cl_builder_for_background (GstCLClient *client);
void gst_cl_builder_keep (GstCLBuilder *builder, gpointer cached);
gboolean gst_cl_builder_would_rather_wait (GstCLBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLBuilder, gst_cl_builder_free)
