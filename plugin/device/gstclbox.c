/* Keeps spare boxes, in bins whose sizes are powers of two. */
#include "gstclbox.h"

#include "gstclerror.h"

#include <stddef.h>
#include <string.h>

/* In one bin. ASan sees a use after free only in memory that is really freed. */
#ifdef __SANITIZE_ADDRESS__
#define MAX_SPARE_BYTES 0
#else
#define MAX_SPARE_BYTES (1 << 20)
#endif

typedef struct _Header Header;
struct _Header {
  _Alignas(max_align_t) Header *next_spare;
  _Atomic guint refcount;
  guint bin;
};

static struct {
  GMutex lock;
  Header *spares;
  gsize spare_bytes;
} bins[8 * sizeof (gsize)];

static Header *
take_spare (guint bin)
{
  GST_CL_HOLD (&bins[bin].lock);
  Header *header = bins[bin].spares;

  if (header) {
    bins[bin].spares = header->next_spare;
    bins[bin].spare_bytes -= (gsize) 1 << bin;
  }
  return header;
}

static gboolean
keep_spare (Header *header)
{
  guint bin = header->bin;
  GST_CL_HOLD (&bins[bin].lock);
  gsize bytes = bins[bin].spare_bytes + ((gsize) 1 << bin);

  if (bytes > MAX_SPARE_BYTES)
    return FALSE;
  header->next_spare = bins[bin].spares;
  bins[bin].spares = header;
  bins[bin].spare_bytes = bytes;
  return TRUE;
}

gpointer
gst_cl_box_new (gsize size)
{
  guint bin = g_bit_storage (sizeof (Header) + size - 1);
  Header *header = take_spare (bin);

  if (!header)
    header = g_malloc (MAX_SPARE_BYTES > 0 ? (gsize) 1 << bin : sizeof (Header) + size);
  *header = (Header){ .refcount = 1, .bin = bin };
  return memset (header + 1, 0, size);
}

gpointer
gst_cl_box_ref (gpointer box)
{
  ((Header *) box - 1)->refcount++;
  return box;
}

void
gst_cl_box_unref (gpointer box, GDestroyNotify clear)
{
  Header *header = (Header *) box - 1;

  if (--header->refcount > 0)
    return;
  if (clear)
    clear (box);
  if (!keep_spare (header))
    g_free (header);
}
