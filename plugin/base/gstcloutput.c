/* Decides whether later elements may fuse with a frame, and whether it may stay pending. */
#include "gstcloutput.h"

#include "graph/gstclcost.h"
#include "graph/gstclmemory.h"
#include "graph/gstclscheduler.h"
#include "gstcllive.h"

/* A frame is small if its inputs have more than so many times its bytes. */
#define SMALL 8
/* Bounds a job, and the frames that a pending one holds. */
#define MAX_PENDING_LAUNCHES 8
/* Ends a walk round a loop of elements. */
#define MAX_DEPTH 256

typedef struct {
  GstCLVisitFunc visit;
  gpointer data;
  guint depth;
} Visit;

static gboolean
visit_peer (GstPad *pad, gpointer data)
{
  Visit further = *(Visit *) data;
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) element = peer ? gst_pad_get_parent_element (peer) : NULL;

  if (peer && ++further.depth < MAX_DEPTH &&
      (!element || GST_IS_BIN (element) || further.visit (element, further.data)))
    gst_pad_forward (peer, visit_peer, &further);
  return FALSE;
}

/* Visits the elements that the frames of a source pad reach, through bins and every branch. */
void
gst_cl_output_visit_downstream (GstPad *pad, GstCLVisitFunc visit, gpointer data)
{
  visit_peer (pad, &(Visit){ visit, data });
}

static gboolean
count_reader (GstElement *element, gpointer data)
{
  GstCLCommon *common = data;
  gboolean is_ours = gst_cl_common_of (element) != NULL;
  gboolean is_sink = GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK);

  common->n_readers += is_ours || is_sink;
  common->may_be_mapped |= is_sink;
  return !is_ours;
}

/* Frames come from the element's own storage and have the default layout, whatever downstream
 * offers. This is also asked whenever a branch has been linked. */
gboolean
gst_cl_output_decide_allocation (GstCLCommon *common, GstQuery *query)
{
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  common->knows_readers = FALSE;
  return TRUE;
}

/* Returns the node that goes out for `frame`. */
GstCLNode *
gst_cl_output_prepare (GstCLCommon *common, GstCLNode *frame, GError **error)
{
  GstCLClient *client = common->client;

  if (!common->knows_readers) {
    common->n_readers = common->may_be_mapped = 0;
    gst_cl_output_visit_downstream (common->output, count_reader, common);
    common->knows_readers = TRUE;
  }

  /* Whoever keeps a small frame should not keep its inputs too. */
  g_autoptr (GstCLNode) node =
      gst_cl_node_count_held_bytes (frame) > SMALL * frame->info.layout.size
      ? gst_cl_node_store (frame)
      : gst_cl_cost_share (frame, common->n_readers, client->context);
  if (gst_cl_live_is_foreseeing (common)) {
    g_autoptr (GstCLNode) in_buffer = node->spec.is_image
        ? gst_cl_node_convert (node, &node->info, client)
        : gst_cl_node_ref (node);

    gst_cl_scheduler_foresee (in_buffer, client);
  }
  if (gst_cl_node_count_launches (node) > MAX_PENDING_LAUNCHES &&
      !gst_cl_scheduler_start (node, client, error))
    return NULL;
  return g_steal_pointer (&node);
}

/* For an element that is no GstCLBaseTransform: puts the frame into `output`, and ends it. */
gboolean
gst_cl_output_finish (GstCLCommon *common, GstCLNode *frame, GstBuffer *output, GError **error)
{
  g_autoptr (GstCLNode) node = gst_cl_output_prepare (common, frame, error);

  if (!node)
    return FALSE;
  gst_buffer_append_memory (output, &gst_cl_memory_new (common->client, node)->parent);
  return gst_cl_live_end_frame (common, error);
}
