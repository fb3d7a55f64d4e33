/* Makes the noise, and sees what a kernel has left of it. */
#include "gstclprobe.h"

#include "graph/gstclscheduler.h"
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

/* A node whose storage is as the kernel's output would be, and longer. */
GstCLNode *
gst_cl_probe_new (
    GstCLClient *client, GstCLStorageSpec spec, const GstCLFrameInfo *info, GError **error)
{
  GstCLLayout layout = gst_cl_spec_get_layout (spec, info);
  gsize size = layout.size + GUARD_BYTES * gst_cl_round_up (info->width, spec.columns);
  guint8 *noise = g_malloc (size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (noise, size);

  for (gsize i = 0; i < size; i++)
    noise[i] = noise_at (i);

  GstCLStorage *storage = gst_cl_storage_new_table (client, bytes, error);
  if (storage) {
    storage->layout = layout;
    storage->layout.size = size;
  }
  return gst_cl_node_new_table (storage);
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

/* `written` is the node of the kernel that ran on the noise. Writing past the frame is an error,
 * and leaving some of it unwritten a warning. */
gboolean
gst_cl_probe_check (GstCLCommon *common, GstCLNode *written, const GstCLBoundKernel *bound,
    GstCLStorageSpec spec, const GstCLFrameInfo *info, GError **error)
{
  g_autoptr (GstCLStorage) device = gst_cl_scheduler_compute (written, common->client, error);
  g_autofree guint8 *bytes = g_malloc (written->info.layout.size);
  const GstCLArgument *output = gst_cl_bound_kernel_find (bound, GST_CL_ROLE_OUTPUT, 0);

  if (!device ||
      !gst_cl_transfer_directly (common->client, device, &written->info, bytes, FALSE, error))
    return FALSE;

  g_autofree gchar *facts = g_strdup_printf (
      "\"%s\" is a %s and points at %s, whose first plane has %u bytes for a pixel. There is a "
      "work-item for every %u pixels, at get_global_id(0) and get_global_id(1). Choose another "
      "format, or set pixels-per-item",
      output->name, output->type_name, info->format->name,
      gst_cl_format_unit_bytes (info->format, 0) >>
          gst_cl_format_plane_is_subsampled (info->format, 0),
      bound->options.pixels_per_item);
  spec.item_bytes = 0;

  GstCLLayout layout = gst_cl_spec_get_layout (spec, info);
  for (gsize i = layout.size; i < device->layout.size; i++) {
    if (bytes[i] != noise_at (i))
      return GST_CL_FAIL (
          error, GST_CL_ERROR_SETTINGS, "The kernel writes past the end of the frame. %s", facts);
  }
  for (guint p = 0; info->format->planes[p]; p++) {
    if (bound->options.planes >> p & 1 &&
        count_unwritten (bytes, &layout, info, p) > MOST_UNWRITTEN) {
      gst_cl_common_warn_once (common,
          "The kernel leaves part of plane %u unwritten, where old frames may show. %s", p, facts);
      break;
    }
  }
  return TRUE;
}
