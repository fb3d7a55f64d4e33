/* Maps a buffer that is not ours, and checks that the frame lies inside it. */
#pragma once

#include "gstclcopy.h"
#include "gstclway.h"

typedef struct {
  GstBuffer *buffer;
  GstCLPixels pixels;
  GstMapInfo maps[GST_CL_MAX_PLANES];

  /*< private >*/
  GstVideoMeta *meta;
  guint n_maps;
} GstCLMapping;

GstCLMapping *gst_cl_mapping_new (const GstCLImport *import, GError **error);
void gst_cl_mapping_free (GstCLMapping *mapping);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLMapping, gst_cl_mapping_free)
