/* Labelled boxes. A buffer has them as region metas or, where GStreamer has GstAnalytics, as its
 * detections. */
#include "gstclregion.h"

#include "gstclinput.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif
#include <math.h>

static gint
limited (gdouble position)
{
  return (gint) fmin (fmax (position, -GST_CL_REGION_LIMIT), GST_CL_REGION_LIMIT);
}

/* The pixels that the box touches. */
GstCLRegion
gst_cl_region_around (gdouble x, gdouble y, gdouble width, gdouble height)
{
  gint left = limited (floor (x)), top = limited (floor (y));

  return (GstCLRegion){ left, top, width > 0 ? limited (ceil (x + width)) - left : 0,
    height > 0 ? limited (ceil (y + height)) - top : 0, .confidence = -1 };
}

/* Returns whether anything is left. */
gboolean
gst_cl_region_clip (GstCLRegion *region, const GstCLFrameInfo *frame)
{
  region->width = MIN (region->x + region->width, frame->width) - MAX (region->x, 0);
  region->height = MIN (region->y + region->height, frame->height) - MAX (region->y, 0);
  region->x = MAX (region->x, 0);
  region->y = MAX (region->y, 0);
  return region->width > 0 && region->height > 0;
}

GHashTable *
gst_cl_region_set_new (void)
{
  return g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
}

/* Returns whether the set had no such box with that label. */
gboolean
gst_cl_region_set_add (GHashTable *set, const GstCLRegion *region)
{
  return g_hash_table_add (set, g_bytes_new (region, offsetof (GstCLRegion, id)));
}

static gboolean
is_region_meta (const GstMeta *meta)
{
  return meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
}

gboolean
gst_cl_meta_has_regions (const GstMeta *meta)
{
#ifdef HAVE_ANALYTICS
  if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE)
    return TRUE;
#endif
  return is_region_meta (meta);
}

/* As the kind of meta that it came from, or else as a region meta. It must be clipped. */
void
gst_cl_region_attach (const GstCLRegion *region, GstBuffer *buffer)
{
#ifdef HAVE_ANALYTICS
  if (region->meta && !is_region_meta (region->meta)) {
    GstAnalyticsRelationMeta *all = gst_buffer_get_analytics_relation_meta (buffer);

    gst_analytics_relation_meta_add_od_mtd (
        all ? all : gst_buffer_add_analytics_relation_meta (buffer), region->label, region->x,
        region->y, region->width, region->height, region->confidence, &(GstAnalyticsODMtd){ 0 });
    return;
  }
#endif
  const GstVideoRegionOfInterestMeta *origin = (const GstVideoRegionOfInterestMeta *) region->meta;
  GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta_id (
      buffer, region->label, region->x, region->y, region->width, region->height);

  meta->id = region->id;
  meta->parent_id = origin ? origin->parent_id : meta->parent_id;
  for (GList *param = origin ? origin->params : NULL; param; param = param->next)
    gst_video_region_of_interest_meta_add_param (meta, gst_structure_copy (param->data));
  if (region->confidence >= 0)
    gst_video_region_of_interest_meta_add_param (meta,
        gst_structure_new (
            "detection", "confidence", G_TYPE_DOUBLE, (gdouble) region->confidence, NULL));
}

static void
add (GArray *regions, GstCLRegion region, const GstMeta *meta, GQuark label, gint id)
{
  region.meta = meta;
  region.label = label;
  region.id = id;
  g_array_append_vals (regions, &region, 1);
}

#ifdef HAVE_ANALYTICS
static void
add_detections (GArray *regions, GstMeta *meta)
{
  gpointer state = NULL;
  GstAnalyticsODMtd found;

  while (gst_analytics_relation_meta_iterate (
      (GstAnalyticsRelationMeta *) meta, &state, gst_analytics_od_mtd_get_mtd_type (), &found)) {
    gint x, y, width, height;
    gfloat confidence;

    gst_analytics_od_mtd_get_location (&found, &x, &y, &width, &height, &confidence);

    GstCLRegion region = gst_cl_region_around (x, y, width, height);
    region.confidence = confidence;
    add (regions, region, meta, gst_analytics_od_mtd_get_obj_type (&found), (gint) found.id);
  }
}
#endif

/* All the regions of the buffer, unclipped, as its metas have them. */
GArray *
gst_cl_regions_read (GstBuffer *buffer)
{
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (GstCLRegion));
  gpointer state = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta (buffer, &state))) {
    const GstVideoRegionOfInterestMeta *box = (const GstVideoRegionOfInterestMeta *) meta;

    /* Detectors put negative corners in these unsigned fields. */
    if (is_region_meta (meta))
      add (regions, gst_cl_region_around ((gint) box->x, (gint) box->y, box->w, box->h), meta,
          box->roi_type, box->id);
#ifdef HAVE_ANALYTICS
    else if (gst_cl_meta_has_regions (meta))
      add_detections (regions, meta);
#endif
  }
  return regions;
}

static gboolean
is_listed (GQuark label, GStrv labels)
{
  for (guint i = 0; label && labels[i]; i++) {
    if (g_ascii_strcasecmp (g_quark_to_string (label), labels[i]) == 0)
      return TRUE;
  }
  return FALSE;
}

/* Those with one of the labels, or all if that is NULL, in the pixels of the input's frame. */
GArray *
gst_cl_regions_select (GstBuffer *buffer, const GstCLFrameInfo *frame, GStrv labels)
{
  const GstVideoCropMeta *crop = gst_cl_input_get_crop (buffer, frame);
  GArray *regions = gst_cl_regions_read (buffer);
  guint kept = 0;

  for (guint i = 0; i < regions->len; i++) {
    GstCLRegion region = g_array_index (regions, GstCLRegion, i);

    region.x -= crop ? (gint) crop->x : 0;
    region.y -= crop ? (gint) crop->y : 0;
    if (!labels || is_listed (region.label, labels))
      g_array_index (regions, GstCLRegion, kept++) = region;
  }
  regions->len = kept;
  return regions;
}

void
gst_cl_class_add_labels (gpointer klass)
{
  gst_cl_class_add_string (
      klass, "labels", "Only regions with one of these labels, separated by commas; unset for all");
}

GStrv
gst_cl_settings_get_labels (const GstCLSettings *settings)
{
  const gchar *text = gst_cl_settings_get_string (settings, "labels");
  GStrv labels = text ? g_strsplit (text, ",", -1) : NULL;

  for (guint i = 0; labels && labels[i]; i++)
    g_strstrip (labels[i]);
  return labels;
}

/* An array of any number of <x,y,width,height>, each in an array of its own or not. */
void
gst_cl_class_add_boxes (gpointer klass, const gchar *name, const gchar *blurb)
{
  gst_cl_class_add_property (
      klass, gst_param_spec_array (name, NULL, blurb, NULL, GST_CL_PARAM_LIVE));
}

static gboolean
flatten (const GValue *value, const gchar *name, GArray *numbers, GError **error)
{
  if (!GST_VALUE_HOLDS_ARRAY (value)) {
    GValue number = G_VALUE_INIT;

    if (!g_value_transform (value, g_value_init (&number, G_TYPE_FLOAT)))
      return GST_CL_FAIL (
          error, GST_CL_ERROR_SETTINGS, "\"%s\" holds something that is not a number", name);
    g_array_append_vals (numbers, &(gfloat){ g_value_get_float (&number) }, 1);
    return TRUE;
  }
  for (guint i = 0; i < gst_value_array_get_size (value); i++) {
    if (!flatten (gst_value_array_get_value (value, i), name, numbers, error))
      return FALSE;
  }
  return numbers->len % 4 == 0 ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "Each box of \"%s\" needs four numbers: <x,y,width,height>", name);
}

/* Replaces *boxes, unless it fails. */
gboolean
gst_cl_settings_get_boxes (
    const GstCLSettings *settings, const gchar *name, GArray **boxes, GError **error)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (gfloat));
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (GstCLRegion));

  if (!flatten (gst_cl_settings_get (settings, name), name, numbers, error))
    return FALSE;
  for (guint i = 0; i < numbers->len; i += 4) {
    const gfloat *box = &g_array_index (numbers, gfloat, i);

    if (!isfinite (box[0] + box[1] + box[2] + box[3]) || box[2] < 0 || box[3] < 0)
      return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "Box %u of \"%s\" is no <x,y,width,height>: its size is negative or not a number",
          i / 4 + 1, name);
    add (found, gst_cl_region_around (box[0], box[1], box[2], box[3]), NULL, 0, 0);
  }
  g_clear_pointer (boxes, g_array_unref);
  *boxes = g_steal_pointer (&found);
  return TRUE;
}
