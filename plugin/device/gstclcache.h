/* A table of things that are costly to make. When it is full, those that were used longest ago go
 * first, unless somebody still holds them. */
#pragma once

#include "gstclerror.h"

typedef struct _GstCLCache GstCLCache;

typedef struct {
  gconstpointer data;
  gsize size;
} GstCLCacheKey;

/* The first member of anything that is cached. */
typedef struct {
  gint refcount;
  GDestroyNotify clear;
  GstCLCacheKey key;
  GList link;
} GstCLCached;

gpointer gst_cl_cached_new (gsize size, GDestroyNotify clear);
gpointer gst_cl_cached_ref (gpointer object);
void gst_cl_cached_unref (gpointer object);

GstCLCache *gst_cl_cache_new (guint capacity);
void gst_cl_cache_free (GstCLCache *cache);
gpointer gst_cl_cache_find (GstCLCache *cache, gconstpointer key, gsize key_size);
gpointer gst_cl_cache_add (GstCLCache *cache, gconstpointer key, gsize key_size, gpointer object);
