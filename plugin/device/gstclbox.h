/* A box is counted memory for what is made and dropped with every frame. Boxes are recycled, so a
 * steady stream never enters malloc(), which may take a lock or a page fault. */
#pragma once

#include <glib.h>

/* Zeroed, with one reference. */
gpointer gst_cl_box_new (gsize size);
gpointer gst_cl_box_ref (gpointer box);
/* `clear`, which may be NULL, is called with the last reference. */
void gst_cl_box_unref (gpointer box, GDestroyNotify clear);
