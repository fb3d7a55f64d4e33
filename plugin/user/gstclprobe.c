/* Makes the scratch memory, and sees what a kernel has made of it. */
#include "gstclprobe.h"

#include "graph/gstclscheduler.h"
#include "gstcladvice.h"
#include "memory/gstcltransfer.h"

#include <math.h>
#include <string.h>

/* For each pixel of a row: the widest vector that a work-item could store there. */
#define GUARD_BYTES GST_CL_MAX_TYPE_BYTES
/* Beside the bytes that equal the noise by chance. A kernel that skips a thin border passes. */
#define MOST_UNWRITTEN 0.02

static guint8
noise_at (gsize offset)
{
  guint32 hash = (guint32) offset * 0x9e3779b1;

  return (hash ^ hash >> 15) * 0x85ebca6b >> 24;
}

/* Takes over the bytes. The node has that frame, or is a table if `info` has no format. */
static GstCLNode *
upload (GstCLClient *client, guint8 *bytes, const GstCLLayout *layout, const GstCLFrameInfo *info,
    GError **error)
{
  g_autoptr (GBytes) owned = g_bytes_new_take (bytes, layout->size);
  GstCLStorage *storage = gst_cl_storage_new_table (client, owned, error);

  if (storage)
    storage->layout = *layout;
  return storage ? gst_cl_node_new_given (info, storage) : NULL;
}

/* Returns all the bytes of the node's storage, and then room for as many again `times` over. */
static guint8 *
download (GstCLClient *client, GstCLNode *node, gsize times, GError **error)
{
  g_autoptr (GstCLStorage) device = gst_cl_scheduler_compute (node, client, error);
  GstCLFrameInfo whole = gst_cl_frame_info_of_table (device ? device->layout.size : 0);
  g_autofree guint8 *bytes = g_malloc (whole.layout.size * (1 + times));

  return device && gst_cl_transfer_directly (client, device, &whole, bytes, FALSE, error)
      ? g_steal_pointer (&bytes)
      : NULL;
}

static GstCLNode *
new_output (const GstCLProbe *probe, GstCLStorageSpec spec, GError **error)
{
  GstCLLayout layout = gst_cl_spec_get_layout (spec, probe->out);

  layout.size += GUARD_BYTES * gst_cl_round_up (probe->out->width, spec.columns);

  GstCLFrameInfo table = gst_cl_frame_info_of_table (layout.size);
  guint8 *noise = g_malloc (layout.size);
  for (gsize i = 0; i < layout.size; i++)
    noise[i] = noise_at (i);
  return upload (probe->common->client, noise, &layout, &table, error);
}

/* A copy of the input, with `filler` in every byte after its last row. */
static GstCLNode *
new_input (GstCLClient *client, GstCLNode *input, guint8 filler, GError **error)
{
  guint8 *bytes = download (client, input, GST_CL_PROBE_REACH - 1, error);

  if (!bytes)
    return NULL;

  GstCLLayout layout = input->result->layout;
  gsize end = 0;
  for (guint p = 0; input->info.format->planes[p]; p++) {
    GstCLPlane plane = gst_cl_frame_info_plane (&input->info, p);

    end = MAX (end, layout.offset[p] + (plane.rows - 1) * layout.stride[p] + plane.row_bytes);
  }
  layout.size *= GST_CL_PROBE_REACH;
  memset (bytes + end, filler, layout.size - end);
  return upload (client, bytes, &layout, &input->info, error);
}

/* Returns the bytes of the output, and their number in *size. The run leaves no trace. */
static guint8 *
run_once (
    const GstCLProbe *probe, GstCLStorageSpec spec, guint8 filler, gsize *size, GError **error)
{
  GstCLClient *client = probe->common->client;
  g_autoptr (GPtrArray) nodes = g_ptr_array_new (),
                        made = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_node_unref);

  for (guint i = 0; i < probe->nodes->len; i++) {
    GstCLRole role = probe->bound->bindings[i].role;
    GstCLNode *node = probe->nodes->pdata[i];

    if (node && role == GST_CL_ROLE_RESULT)
      node = gst_cl_node_new_zeros (&node->info, node->spec);
    if (node && role == GST_CL_ROLE_INPUT && !node->spec.is_image &&
        !(node = new_input (client, node, filler, error)))
      return NULL;
    if (node != probe->nodes->pdata[i])
      g_ptr_array_add (made, node);
    g_ptr_array_add (nodes, node);
  }

  g_autoptr (GstCLNode) output = new_output (probe, spec, error);
  g_autoptr (GstCLNode) written = output ? probe->run (probe->data, nodes, output) : NULL;
  *size = output ? output->info.layout.size : 0;
  return written ? download (client, written, 0, error) : NULL;
}

static gboolean
is_same_plane (const guint8 *a, const guint8 *b, const GstCLLayout *layout,
    const GstCLFrameInfo *info, guint p)
{
  GstCLPlane plane = gst_cl_frame_info_plane (info, p);

  for (gsize y = 0, at = layout->offset[p]; y < plane.rows; y++, at += layout->stride[p]) {
    if (memcmp (a + at, b + at, plane.row_bytes) != 0)
      return FALSE;
  }
  return TRUE;
}

/* The share of a plane's samples that are still noise, less what chance explains. */
static gdouble
count_unwritten (
    const guint8 *bytes, const GstCLLayout *layout, const GstCLFrameInfo *info, guint p)
{
  const gchar *unit = info->format->planes[p];
  GstCLPlane plane = gst_cl_frame_info_plane (info, p);
  gsize sample_bytes = gst_cl_format_sample_bytes (info->format), n_samples = strlen (unit);
  gdouble all = 0, same = 0;

  for (gsize y = 0; y < plane.rows; y++) {
    for (gsize x = 0, at = layout->offset[p] + y * layout->stride[p]; x < plane.row_bytes; x++) {
      gboolean counts = unit[x / sample_bytes % n_samples] != 'x';

      all += counts;
      same += counts && bytes[at + x] == noise_at (at + x);
    }
  }
  return (same - all / 256 - 6 * sqrt (all / 256) - 2) / all;
}

/* Writing past the frame is an error. Leaving some of it unwritten is a warning, and so is reading
 * past an input, which also sets *overreads. */
gboolean
gst_cl_probe_run (const GstCLProbe *probe, gboolean *overreads, GError **error)
{
  const GstCLBoundKernel *bound = probe->bound;
  const GstCLArgument *output = gst_cl_bound_kernel_find (bound, GST_CL_ROLE_OUTPUT, 0);
  GstCLStorageSpec spec = gst_cl_bound_kernel_get_spec (bound, output);
  GstCLClient *client = probe->common->client;
  gsize size;

  for (guint i = 0; i < probe->nodes->len; i++) {
    if (probe->nodes->pdata[i] && !gst_cl_scheduler_start (probe->nodes->pdata[i], client, error))
      return FALSE;
  }

  /* Bytes of 0x3f make ordinary floats. */
  client->is_uncounted = TRUE;
  g_autofree guint8 *first = run_once (probe, spec, 0, &size, error);
  g_autofree guint8 *second = first ? run_once (probe, spec, 0x3f, &size, error) : NULL;
  client->is_uncounted = FALSE;
  if (!second)
    return FALSE;
  spec.item_bytes = 0;

  g_autofree gchar *remedy = gst_cl_advice_get_remedy (bound, output, probe->out);
  GstCLLayout layout = gst_cl_spec_get_layout (spec, probe->out);
  for (gsize i = layout.size; i < size; i++) {
    if (first[i] != noise_at (i))
      return GST_CL_FAIL (
          error, GST_CL_ERROR_SETTINGS, "The kernel writes past the end of the frame. %s", remedy);
  }

  gint unwritten = -1;
  *overreads = FALSE;
  for (guint p = 0; probe->out->format->planes[p]; p++) {
    *overreads |= !is_same_plane (first, second, &layout, probe->out, p);
    if (unwritten < 0 && bound->options.planes >> p & 1 &&
        count_unwritten (first, &layout, probe->out, p) > MOST_UNWRITTEN)
      unwritten = (gint) p;
  }
  if (unwritten >= 0)
    gst_cl_common_warn_once (probe->common,
        "The kernel leaves part of plane %d unwritten, where old frames may show. %s", unwritten,
        remedy);
  if (*overreads)
    gst_cl_common_warn_once (probe->common,
        "The kernel reads past the end of its input, so some of its output is wrong. Either it was "
        "written for more bytes a pixel than this format has, or it expects a border, and must "
        "clamp "
        "its indices");
  return TRUE;
}
