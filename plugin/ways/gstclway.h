/* A way in brings one kind of memory onto the device. It owns its caps, the pool that it offers
 * upstream, and the waits that the memory's own API asks for. */
#pragma once

#include "memory/gstclstorage.h"

/* The frame `info` whose corner is at (x, y) in the buffer's picture, on the chroma grid. */
typedef struct {
  GstCLClient *client;
  GstBuffer *buffer;
  const GstCLFrameInfo *info;
  guint x, y;
} GstCLImport;

/* Only `feature` is required. Without `import`, the memory is mapped like system memory. */
typedef struct {
  const gchar *feature;
  /* The allocator's name for such memory, which may also come under plain caps. */
  const gchar *memory_type;
  /* If the memory has caps of another form too: those for the same video, and back. */
  GstCaps *(*to_own_caps) (const GstCaps *video);
  void (*to_plain_caps) (GstStructure *video);
  /* Whether a source that can also give system memory should give that. */
  gboolean is_last_resort;
  /* A pool for upstream, with its configuration set, or NULL. */
  GstBufferPool *(*new_pool) (GstCLClient *client, GstElement *element, GstCaps *caps, gsize size);
  /* If this fails for any way but system memory, the frame goes through a map. */
  GstCLStorage *(*import) (const GstCLImport *import, GError **error);
} GstCLWay;

extern const GstCLWay gst_cl_way_system, gst_cl_way_dma_buf, gst_cl_way_cuda;

GstCaps *gst_cl_ways_get_caps (const GstCaps *video);
GstCaps *gst_cl_ways_get_plain_caps (const GstCaps *caps);
GstCaps *gst_cl_ways_narrow_caps (GstCaps *offer, const GstCaps *upstream);
void gst_cl_ways_propose_pool (GstCLClient *client, GstElement *element, GstQuery *query);
GstCLStorage *gst_cl_ways_import (const GstCLImport *import, GError **error);

gboolean gst_cl_caps_name_memory (const GstCaps *caps, const gchar *feature);
GstCaps *gst_cl_caps_in_memory (const GstCaps *caps, const gchar *feature);
