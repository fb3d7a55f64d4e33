/* A node is a frame or a table, whether or not it has been computed. It says how it is made of
 * other nodes, its inputs, so the nodes of a frame are a graph. Making a node launches nothing and
 * cannot fail. What a node stands for never changes, so the branches of a tee can each build on the
 * same one.
 */
#pragma once

#include "gstclstep.h"
#include "memory/gstclspec.h"

typedef enum {
  /* Opaque black, which takes no memory. */
  GST_CL_NODE_BLANK,
  /* Storage whose bytes are all 0. */
  GST_CL_NODE_ZEROS,
  /* Pixels in storage: its input's, or with no input, ones that were given. */
  GST_CL_NODE_STORED,
  /* A step applied to its inputs. If the first of them is a step too, the two may be fused. */
  GST_CL_NODE_STEP,
  /* What a user's kernel writes. */
  GST_CL_NODE_KERNEL,
  /* One frame into which each input is computed, in order, at a place of its own. */
  GST_CL_NODE_LAYERS,
} GstCLNodeKind;

/* Where an input of a node of layers goes. The corner is on the chroma grid. */
typedef struct {
  gint x, y;
  /* The input's last step gets what lies there already as its second input. */
  gboolean blends;
} GstCLWindow;

/* An argument of a user's kernel. */
typedef struct {
  enum {
    GST_CL_VALUE_BYTES,
    GST_CL_VALUE_LOCAL,
    GST_CL_VALUE_OUTPUT,
    GST_CL_VALUE_INPUT,
    /* An input that the kernel also writes, and that nothing else reads meanwhile. */
    GST_CL_VALUE_CHANGED_INPUT,
  } kind;
  guint input, plane;
  /* For bytes and for local memory. */
  gsize size;
  GBytes *bytes;
} GstCLValue;

/* How a user's kernel makes one plane. Without a kernel, the plane is copied from the first input.
 */
typedef struct {
  /* Not retained, so the node must be computed before the kernel is released. */
  cl_kernel kernel;
  GArray *values;
  /* The local size is 0 to let the driver choose. */
  size_t global_size[2], local_size[2];
} GstCLPlaneLaunch;

struct _GstCLNode {
  GstCLNodeKind kind;
  GstCLFrameInfo info;
  GstCLStorageSpec spec;

  /* For a step. The owner is the element that added it, and is only set for the tracer. */
  GstCLStep *step;
  GstCLFrameTime time;
  GstCLClient *owner;
  /* For a kernel a GstCLPlaneLaunch for each plane, and for layers a GstCLWindow for each input. */
  GArray *parts;
  /* For a kernel that writes no frame: the node has the storage of its first input. */
  gboolean passes_input_on;
  /* At most so many launches are still needed. */
  guint n_launches;

  /* The context's graph lock guards the rest. Once there is a result, all nodes but steps let go of
   * their inputs. A step keeps them, so that what is fused with it never depends on which branch of
   * a tee came first. Its inputs are the operation's frames, and then its tables. */
  GstCLStorage *_Atomic result;
  guint n_inputs;
  GstCLNode *inputs[];
};

/* All of these return a new reference, and take over no node. */
GstCLNode *gst_cl_node_new_blank (gint width, gint height);
GstCLNode *gst_cl_node_new_zeros (const GstCLFrameInfo *info, GstCLStorageSpec spec);
GstCLNode *gst_cl_node_new_given (const GstCLFrameInfo *info, GstCLStorage *storage);
GstCLNode *gst_cl_node_new_table (GstCLStorage *storage);
GstCLNode *gst_cl_node_new_step (
    const GstCLStep *step, GstCLNode *const *inputs, GstCLFrameTime time, GstCLClient *client);
GstCLNode *gst_cl_node_new_kernel (
    const GstCLFrameInfo *info, GstCLStorageSpec spec, const GPtrArray *inputs, GArray *launches);
GstCLNode *gst_cl_node_new_layers (
    const GstCLFrameInfo *info, const GPtrArray *inputs, GArray *windows);

GstCLNode *gst_cl_node_apply (GstCLNode *node, const GstCLStep *step, GstCLClient *client);
GstCLNode *gst_cl_node_convert (GstCLNode *node, const GstCLFrameInfo *info, GstCLClient *client);
GstCLNode *gst_cl_node_store (GstCLNode *node);
GstCLNode *gst_cl_node_store_as (GstCLNode *node, GstCLStorageSpec spec);
GstCLNode *gst_cl_node_relabel (GstCLNode *node, const GstCLFrameInfo *info);

GArray *gst_cl_launches_new (void);
GstCLPlaneLaunch *gst_cl_launches_add (GArray *launches, cl_kernel kernel);

GstCLNode *gst_cl_node_ref (GstCLNode *node);
void gst_cl_node_unref (GstCLNode *node);
void gst_cl_node_take (GstCLNode **place, GstCLNode *node);
void gst_cl_node_drop_inputs (GstCLNode *node);
gsize gst_cl_node_count_held_bytes (const GstCLNode *node);

static inline guint
gst_cl_node_count_launches (const GstCLNode *node)
{
  return node->result ? 0 : node->n_launches;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLNode, gst_cl_node_unref)
