/* Carries metas from an element's input to its output. */
#include "gstclmeta.h"

#include "gstclinput.h"
#include "gstclregion.h"

#include <math.h>

void
gst_cl_meta_register (void)
{
  static const gchar *const names[] = { GST_CL_RESULT_META, GST_CL_TENSOR_META,
    GST_CL_UNCHECKED_META };
  static gsize registered;

  if (g_once_init_enter (&registered)) {
    for (guint i = 0; i < G_N_ELEMENTS (names); i++)
      gst_meta_register_custom (names[i], (const gchar *[]){ NULL }, NULL, NULL, NULL);
    g_once_init_leave (&registered, TRUE);
  }
}

/* Returns the new meta's fields. */
GstStructure *
gst_cl_meta_add (GstBuffer *buffer, const gchar *name)
{
  return gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, name));
}

/* Appends a second placement. The first must be affine. */
void
gst_cl_placement_then (GstCLPlacement *placement, GstCLPlacement next)
{
  GstCLPlacement first = *placement;

  *placement = next;
  for (guint i = 0; i < 2; i++) {
    for (guint j = 0; j < 3; j++)
      placement->m[i][j] =
          next.m[i][0] * first.m[0][j] + next.m[i][1] * first.m[1][j] + (j == 2 ? next.m[i][2] : 0);
  }
}

/* Whether the whole input becomes the whole output, the same way up. */
static gboolean
only_scales (const GstCLPlacement *p, const GstCLFrameInfo *in, const GstCLFrameInfo *out)
{
  return !p->bend && p->m[0][2] == 0 && p->m[1][2] == 0 &&
      fabs (p->m[0][0] * in->width - out->width) < 0.5 &&
      fabs (p->m[1][1] * in->height - out->height) < 0.5;
}

/* The bounds of where the region's outline lands, along each axis. */
static void
find_bounds (
    const GstCLRegion *region, const GstCLPlacement *placement, gdouble low[2], gdouble high[2])
{
  guint n = placement->bend ? 8 : 1;

  low[0] = low[1] = INFINITY;
  high[0] = high[1] = -INFINITY;
  for (guint j = 0; j <= n; j++) {
    for (guint i = 0; i <= n; i += j % n == 0 ? 1 : n) {
      gdouble x = region->x + (gdouble) region->width * i / n,
              y = region->y + (gdouble) region->height * j / n;
      gdouble point[2];

      for (guint k = 0; k < 2; k++)
        point[k] = placement->m[k][0] * x + placement->m[k][1] * y + placement->m[k][2];
      if (placement->bend && !placement->bend (placement->bend_data, &point[0], &point[1]))
        continue;
      for (guint k = 0; k < 2; k++) {
        low[k] = fmin (low[k], point[k]);
        high[k] = fmax (high[k], point[k]);
      }
    }
  }
}

/* Clips bounds to the output. FALSE if they have left the picture. */
static gboolean
clip_side (gdouble low, gdouble high, gint size, gint *start, gint *length)
{
  if (low >= size || (high <= 0 && low < 0))
    return FALSE;
  *start = (gint) CLAMP (round (low), 0, size - 1);
  /* A small region does not shrink to nothing. */
  *length = (gint) MAX (MIN (round (high), size) - *start, high > low ? 1 : 0);
  return TRUE;
}

/* Gives the output the input's regions, of either kind of meta, where they have landed. */
static void
place_regions (
    GstBuffer *output, GstBuffer *input, const GstCLPlacement *placement, const GstCLFrameInfo *out)
{
  g_autoptr (GArray) regions = gst_cl_regions_read (input);

  for (guint i = 0; i < regions->len; i++) {
    GstCLRegion *region = &g_array_index (regions, GstCLRegion, i);
    gdouble low[2], high[2];

    find_bounds (region, placement, low, high);
    if (clip_side (low[0], high[0], out->width, &region->x, &region->width) &&
        clip_side (low[1], high[1], out->height, &region->y, &region->height))
      gst_cl_region_attach (region, output);
  }
}

static void
scale_meta (GstBuffer *output, GstMeta *meta, GstBuffer *input, const GstCLFrameInfo *out,
    const GstCLFrameInfo *in)
{
  GstVideoInfo from, to;
  GstVideoMetaTransform scale = { &from, &to };

  gst_video_info_set_format (&from, GST_VIDEO_FORMAT_RGBA, in->width, in->height);
  gst_video_info_set_format (&to, GST_VIDEO_FORMAT_RGBA, out->width, out->height);
  meta->info->transform_func (
      output, meta, input, gst_video_meta_transform_scale_get_quark (), &scale);
}

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (meta->info->api, g_quark_from_static_string (tag));
}

/* Whether the meta describes or holds something that the output does not have. */
static gboolean
is_outdated (const GstMeta *meta, const GstCLFrameInfo *out, const GstCLFrameInfo *in)
{
  GType api = meta->info->api;

  return api == GST_VIDEO_META_API_TYPE || api == GST_PARENT_BUFFER_META_API_TYPE ||
      has_tag (meta, GST_META_TAG_MEMORY_STR) ||
      (in->format != out->format && has_tag (meta, GST_META_TAG_VIDEO_COLORSPACE_STR));
}

/* The placement from the input buffer's whole picture, before its crop meta. */
static GstCLPlacement
with_crop (const GstVideoCropMeta *crop, GstCLPlacement placement)
{
  GstCLPlacement whole =
      gst_cl_placement_shift (crop ? -(gdouble) crop->x : 0, crop ? -(gdouble) crop->y : 0);

  gst_cl_placement_then (&whole, placement);
  return whole;
}

/* For one of several inputs, whose other metas say nothing of the output. */
void
gst_cl_meta_copy_regions (GstBuffer *output, GstBuffer *input, const GstCLFrameInfo *out,
    const GstCLFrameInfo *in, GstCLPlacement placement)
{
  GstCLPlacement whole = with_crop (gst_cl_input_get_crop (input, in), placement);

  place_regions (output, input, &whole, out);
  if (gst_buffer_get_custom_meta (input, GST_CL_UNCHECKED_META))
    gst_cl_meta_add (output, GST_CL_UNCHECKED_META);
}

/* Regions follow the picture. Other metas that depend on its geometry survive only plain scaling,
 * since GStreamer can tell them of nothing else. */
void
gst_cl_meta_copy (GstBuffer *output, GstBuffer *input, const GstCLFrameInfo *out,
    const GstCLFrameInfo *in, GstCLPlacement placement)
{
  const GstVideoCropMeta *crop = gst_cl_input_get_crop (input, in);
  GstCLPlacement whole = with_crop (crop, placement);
  GstMetaTransformCopy copy = { FALSE, 0, -1 };
  gpointer state = NULL;
  GstMeta *meta;

  gboolean scales = only_scales (&whole, in, out);
  gboolean still = scales && in->width == out->width && in->height == out->height;
  gboolean moves_regions = !still || crop, has_regions = FALSE;

  while ((meta = gst_buffer_iterate_meta (input, &state))) {
    if (!meta->info->transform_func || meta == (const GstMeta *) crop ||
        is_outdated (meta, out, in))
      continue;
    if (moves_regions && gst_cl_meta_has_regions (meta))
      has_regions = TRUE;
    else if (still ||
        (!has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR) &&
            (scales || !has_tag (meta, GST_META_TAG_VIDEO_ORIENTATION_STR))))
      meta->info->transform_func (output, meta, input, _gst_meta_transform_copy, &copy);
    else if (scales)
      scale_meta (output, meta, input, out, in);
  }
  if (has_regions)
    place_regions (output, input, &whole, out);
}
