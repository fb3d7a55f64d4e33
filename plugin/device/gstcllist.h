/* An array that grows, for code that runs for every frame. Unlike a GArray it lives in boxes. */
#pragma once

#include "gstclbox.h"

typedef struct {
  union {
    gpointer data;
    gpointer *pdata;
  };
  guint len;

  /*< private >*/
  guint room;
  gsize item_size;
  GDestroyNotify free_pointer;
  gint64 first_items[24];
} GstCLList;

GstCLList *gst_cl_list_new (gsize item_size);
GstCLList *gst_cl_list_new_of_pointers (GDestroyNotify free_pointer);
void gst_cl_list_free (GstCLList *list);

/* Copies the item to the end. */
void gst_cl_list_add (GstCLList *list, gconstpointer item);

static inline void
gst_cl_list_add_pointer (GstCLList *list, gpointer pointer)
{
  gst_cl_list_add (list, &pointer);
}

#define GST_CL_LIST_AT(list, type, index) (((type *) (list)->data)[index])

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLList, gst_cl_list_free)
