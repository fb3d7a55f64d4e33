/* A list starts in its own box, and moves its items to another when they outgrow that. */
#include "gstcllist.h"

#include <string.h>

GstCLList *
gst_cl_list_new (gsize item_size)
{
  GstCLList *list = gst_cl_box_new (sizeof *list);

  list->data = list->first_items;
  list->room = sizeof list->first_items / item_size;
  list->item_size = item_size;
  return list;
}

/* `free_pointer` may be NULL. It is called for each that is set, from the last to the first. */
GstCLList *
gst_cl_list_new_of_pointers (GDestroyNotify free_pointer)
{
  GstCLList *list = gst_cl_list_new (sizeof (gpointer));

  list->free_pointer = free_pointer;
  return list;
}

static void
drop_data (GstCLList *list)
{
  if (list->data != list->first_items)
    gst_cl_box_unref (list->data, NULL);
}

void
gst_cl_list_free (GstCLList *list)
{
  for (guint i = list->len; list->free_pointer && i-- > 0;)
    g_clear_pointer (&list->pdata[i], list->free_pointer);
  drop_data (list);
  gst_cl_box_unref (list, NULL);
}

void
gst_cl_list_add (GstCLList *list, gconstpointer item)
{
  if (list->len == list->room) {
    list->room = 2 * list->room + 1;

    gpointer data = gst_cl_box_new (list->room * list->item_size);
    memcpy (data, list->data, list->len * list->item_size);
    drop_data (list);
    list->data = data;
  }
  memcpy ((guint8 *) list->data + list->len++ * list->item_size, item, list->item_size);
}
