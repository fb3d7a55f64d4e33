/* The ways in. Each turns a mapped buffer into host storage, from which the transfer starts. */
#include "gstclimport.h"

#include "gstclmapping.h"
#include "gstcltransfer.h"

typedef struct {
  GstCLClient *client;
  const GstCLFrameInfo *info;
  /* A way that borrows the buffer takes over this mapping. */
  GstCLMapping *mapping;

  /* Set if the whole frame lies in one system memory, aligned as kernels need. */
  GstMemory *root;
  guint8 *base;
  GstCLLayout layout;
} Import;

/* Returns NULL and no error where the way does not apply. */
typedef GstCLStorage *(*Way) (Import *import, GError **error);

static G_DEFINE_QUARK (GstCLSeenBy, seen_by);
static G_DEFINE_QUARK (GstCLPoolBound, pool_bound);
static G_DEFINE_QUARK (GstCLPoolLoan, pool_loan);

/* A pool that has never lent a buffer has neither. Unsetting its qdata would free memory. */
#define LENT GINT_TO_POINTER (1)
#define RETURNED GINT_TO_POINTER (2)

static void
find_root (Import *import)
{
  const GstCLMapping *mapping = import->mapping;
  GstMemory *memory = mapping->maps[0].memory;

  if (!memory || !gst_memory_is_type (memory, GST_ALLOCATOR_SYSMEM))
    return;

  import->base = mapping->maps[0].data - memory->offset;
  import->layout.size = memory->offset + memory->size;
  for (guint p = 0; import->info->format->planes[p]; p++) {
    guint word = gst_cl_frame_info_plane (import->info, p).word_bytes;
    gsize offset = mapping->pixels.data[p] - import->base;
    gssize stride = mapping->pixels.stride[p];

    if (mapping->maps[p].memory != memory || stride < 0 ||
        ((guintptr) import->base | offset | stride) % word != 0)
      return;
    import->layout.offset[p] = offset;
    import->layout.stride[p] = stride;
  }
  /* Kernels take offsets as 32-bit numbers. */
  if (memory->maxsize <= G_MAXUINT32)
    import->root = memory->parent ? memory->parent : memory;
}

/* The root's block on our context, made now if `adopt`. Overlapping blocks would be undefined
 * behaviour, so a root has one at most. */
static GstCLBlock *
root_block (Import *import, gboolean adopt)
{
  GstCLContext *context = import->client->context;
  GstCLBlock *block = gst_cl_block_of (import->root);

  if (!block && adopt) {
    block = gst_cl_block_adopt (context, import->base, import->root->maxsize);
    if (block && !gst_cl_block_attach (block, import->root))
      g_clear_pointer (&block, gst_cl_block_free);
  }
  return block && block->context == context ? block : NULL;
}

static GstCLStorage *
borrow (Import *import, const GstCLBlock *block, GDestroyNotify give_back)
{
  return gst_cl_storage_new_borrowed (
      import->client, block, &import->layout, g_steal_pointer (&import->mapping), give_back);
}

/* One transfer takes everything between the first row and the last, so a small window of a large
 * picture is better staged. */
static gboolean
suits_one_transfer (const Import *import)
{
  gsize start;

  return import->root && !gst_cl_context_shares_memory (import->client->context) &&
      gst_cl_layout_trim (&import->layout, import->info, &start).size / 2 <=
      import->info->layout.size;
}

/* Memory from our pool, or pinned in place on an earlier round. */
static GstCLStorage *
way_pinned (Import *import, GError **error)
{
  GstCLBlock *block = suits_one_transfer (import) ? root_block (import, FALSE) : NULL;

  return block ? borrow (import, block, (GDestroyNotify) gst_cl_mapping_free) : NULL;
}

/* Pinning costs more than a copy, so it is for memory that comes round again. */
static GstCLStorage *
way_pin_in_place (Import *import, GError **error)
{
  if (!suits_one_transfer (import) || import->root != import->mapping->maps[0].memory ||
      GST_MEMORY_IS_READONLY (import->root))
    return NULL;

  GstMiniObject *root = GST_MINI_OBJECT (import->root);
  gpointer first_seen_by = gst_mini_object_get_qdata (root, seen_by_quark ());
  if (!first_seen_by) {
    gst_mini_object_set_qdata (root, seen_by_quark (), import->client, NULL);
    return NULL;
  }
  /* Outside a pool, a sighting by another stream is likely the same frame behind a tee. */
  if (first_seen_by != import->client && !import->mapping->buffer->pool)
    return NULL;
  return root_block (import, TRUE) ? way_pinned (import, error) : NULL;
}

/* The most buffers in the buffer's pool, or 0. Asking copies the pool's configuration, which does
 * not change while it has buffers, so the buffer remembers the answer. */
static guint
pool_bound (GstBuffer *buffer)
{
  if (!buffer->pool)
    return 0;

  gpointer known = gst_mini_object_get_qdata (GST_MINI_OBJECT (buffer), pool_bound_quark ());
  if (known)
    return GPOINTER_TO_UINT (known) - 1;

  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);
  guint most = 0;
  gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &most);
  gst_mini_object_set_qdata (
      GST_MINI_OBJECT (buffer), pool_bound_quark (), GUINT_TO_POINTER (most + 1), NULL);
  return most;
}

static gboolean
begin_pool_loan (GstBufferPool *pool)
{
  return g_object_replace_qdata (G_OBJECT (pool), pool_loan_quark (), RETURNED, LENT, NULL, NULL) ||
      g_object_replace_qdata (G_OBJECT (pool), pool_loan_quark (), NULL, LENT, NULL, NULL);
}

static void
end_pool_loan (GstCLMapping *mapping)
{
  g_object_set_qdata (G_OBJECT (mapping->buffer->pool), pool_loan_quark (), RETURNED);
  gst_cl_mapping_free (mapping);
}

/* A wrapped buffer is held for as long as anybody holds the frame, which can be until more frames
 * arrive. So a bounded pool lends only one buffer at a time, and never its only one. */
static GstCLStorage *
way_wrapped (Import *import, GError **error)
{
  if (!import->root || !gst_cl_context_shares_memory (import->client->context))
    return NULL;

  GstBuffer *buffer = import->mapping->buffer;
  guint bound = pool_bound (buffer);
  GstCLBlock *block = bound == 1 ? NULL : root_block (import, TRUE);
  if (!block)
    return NULL;
  if (bound == 0)
    return borrow (import, block, (GDestroyNotify) gst_cl_mapping_free);
  if (!begin_pool_loan (buffer->pool))
    return NULL;
  return borrow (import, block, (GDestroyNotify) end_pool_loan);
}

static GstCLStorage *
way_staged (Import *import, GError **error)
{
  GstCLStorage *host =
      gst_cl_storage_new (import->client, GST_CL_STORAGE_HOST, import->info, error);

  if (host)
    gst_cl_copy_pixels (host->data, &import->mapping->pixels, import->info);
  return host;
}

static const struct {
  const gchar *name;
  Way try;
} ways[] = {
  { "pinned", way_pinned },
  { "pinned in place", way_pin_in_place },
  { "wrapped", way_wrapped },
  { "staged", way_staged },
};

/* Starts the upload of the frame `info` whose corner is at (x, y) in the buffer's picture. */
GstCLStorage *
gst_cl_import (GstCLClient *client, GstBuffer *buffer, const GstCLFrameInfo *info, guint x, guint y,
    GError **error)
{
  Import import = {
    .client = client, .info = info, .mapping = gst_cl_mapping_new (buffer, info, x, y, error)
  };
  g_autoptr (GstCLStorage) host = NULL;

  if (!import.mapping)
    return NULL;
  find_root (&import);
  for (guint i = 0; !host && i < G_N_ELEMENTS (ways); i++) {
    host = ways[i].try (&import, error);
    if (host)
      GST_TRACE ("upload: %s", ways[i].name);
  }
  g_clear_pointer (&import.mapping, gst_cl_mapping_free);
  return host ? gst_cl_transfer_to_device (client, host, info, error) : NULL;
}
