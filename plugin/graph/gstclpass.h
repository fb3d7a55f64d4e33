/* A pass is one launch of a generated kernel: it reads a frame, applies a run of steps, and writes
 * a frame. */
#pragma once

#include "generator/gstclkey.h"
#include "gstclnode.h"

/* A frame as a pass reads or writes it. */
typedef struct {
  GstCLFrameInfo info;
  GstCLAccess access;
  /* Set just before the launch, and NULL for a blank frame. */
  GstCLStorage *storage;
  /* For a window of a larger frame in a buffer, its corner. */
  gint x, y;
} GstCLView;

typedef struct _GstCLPassKernel GstCLPassKernel;

/* It holds no reference but to its kernel, and is used under the context's graph lock. */
typedef struct {
  GstCLView source, target;
  /* NULL if the source is what the pass before it wrote. */
  GstCLNode *source_node;
  /* Whether the target is only for the pass after it. */
  gboolean goes_on;
  /* The last step's second input is the target. */
  gboolean in_place;
  /* It is a part of a pass that keeps its chroma grid, though the frames between may not. */
  gboolean repeats_chroma;
  /* It takes the place of a faster pass whose kernel is not built. */
  gboolean is_stand_in;
  guint n_nodes;
  GstCLNode *nodes[GST_CL_MAX_STEPS];
  GstCLPassKernel *kernel;
} GstCLPass;

gboolean gst_cl_view_can_load_pairs (const GstCLView *view);

void gst_cl_pass_init (GstCLPass *pass, GstCLNode *node, GstCLStorageSpec target);
void gst_cl_pass_split (
    GstCLPass *pass, guint n_before, const GstCLFrameInfo *between, GstCLPass *before);
void gst_cl_pass_add (const GstCLPass *pass, GArray *passes);
void gst_cl_pass_add_stand_ins (const GstCLPass *pass, GArray *passes);

const GstCLStep *gst_cl_pass_get_step (
    const GstCLPass *pass, guint index, const GstCLContext *context);
guint gst_cl_pass_get_others (const GstCLPass *pass, GstCLView *others);
gboolean gst_cl_pass_keeps_chroma (const GstCLPass *pass);
gboolean gst_cl_pass_works_on_codes (const GstCLPass *pass, const GstCLContext *context);
GstCLFrameKey gst_cl_pass_describe_view (const GstCLPass *pass, const GstCLView *view);
void gst_cl_pass_get_key (const GstCLPass *pass, const GstCLContext *context, GstCLKey *key);
