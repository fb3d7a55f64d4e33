/* Sets a kernel's arguments, and launches it. */
#include "gstcllaunch.h"

#include "gstclnumbers.h"

/* A kernel whose arguments are being set, one after the other. */
typedef struct {
  GstCLBatch *batch;
  cl_kernel kernel;
  cl_uint n_set;
} Launch;

static void
add_argument (Launch *launch, gsize size, gconstpointer value)
{
  GST_CL_BATCH_CALL (launch->batch, clSetKernelArg, launch->kernel, launch->n_set++, size, value);
}

static void
enqueue (Launch *launch, guint n_dimensions, const size_t *global_size, const size_t *local_size)
{
  GST_CL_ENQUEUE (launch->batch, clEnqueueNDRangeKernel, launch->kernel, n_dimensions, NULL,
      global_size, local_size[0] ? local_size : NULL);
}

/* A generic kernel may take more images than the frame has, and has a buffer even for a blank one.
 */
static void
add_objects (Launch *launch, GstCLStorage *storage, guint count)
{
  if (storage)
    gst_cl_batch_read (launch->batch, storage);
  for (guint i = 0; i < count; i++)
    add_argument (launch, sizeof (cl_mem),
        storage ? &storage->objects[storage->objects[i] ? i : 0] : &(cl_mem){ NULL });
}

/* Follows a pass's numbers. kernels/group.cl promises a group so much. */
static void
add_shared_memory (Launch *launch, const GstCLKey *key, gsize tile_bytes)
{
  if (gst_cl_key_works_in_groups (key))
    add_argument (launch, 4096 * sizeof (cl_float), NULL);
  else if (key->n_tiles > 0)
    add_argument (launch, tile_bytes, NULL);
}

/* The work-items across and down. */
static void
count_items (const GstCLPass *pass, const GstCLTiles *tiles, size_t items[2])
{
  const GstCLKey *key = pass->kernel->key;
  const GstCLFrameInfo *out = &pass->target.info;
  const size_t *local_size = pass->kernel->local_size;

  if (tiles->count > 0) {
    items[0] = (out->width + tiles->patch_width - 1) / tiles->patch_width * local_size[0];
    items[1] = (out->height + tiles->patch_height - 1) / tiles->patch_height;
    return;
  }

  gst_cl_numbers_get_grid (&pass->target, items);
  if (gst_cl_frame_key_is_irregular (&key->target)) {
    items[0] = gst_cl_frame_info_plane (out, 0).units;
    items[1] = out->height;
  }
  if (key->copies_words)
    items[0] = (items[0] + 3) / 4;
  items[0] = gst_cl_round_up (
      key->for_cpu || gst_cl_key_works_in_groups (key) ? 1 : items[0], local_size[0]);
  items[1] = gst_cl_round_up ((items[1] + key->item_rows - 1) / key->item_rows, local_size[1]);
}

static gchar *
list_owners (const GstCLPass *pass)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < pass->n_nodes; i++) {
    if (i == 0 || pass->nodes[i]->owner != pass->nodes[i - 1]->owner)
      g_string_append_printf (names, "%s%s", i ? "+" : "", pass->nodes[i]->owner->name);
  }
  return g_string_free (names, names->len == 0);
}

/* The pass must have its kernel and its storage, and all its inputs their results. */
void
gst_cl_launch_pass (GstCLBatch *batch, const GstCLPass *pass)
{
  const GstCLContext *context = batch->client->context;
  const GstCLKey *key = pass->kernel->key;
  Launch launch = { batch, pass->kernel->handle };
  GstCLView others[GST_CL_MAX_OP_INPUTS - 1];
  guint32 numbers[GST_CL_MAX_NUMBERS_BYTES / sizeof (guint32)];
  size_t items[3] = { [2] = MAX (pass->target.info.n_items, 1) };
  GstCLTiles tiles;

  add_objects (&launch, pass->source.storage, gst_cl_frame_key_n_objects (&key->source));
  for (guint i = 0, count = gst_cl_pass_get_others (pass, others); i < count; i++)
    add_objects (&launch, others[i].storage, gst_cl_frame_key_n_objects (&key->others[i]));
  for (guint i = 0; i < pass->n_nodes; i++) {
    for (guint k = gst_cl_step_n_inputs (pass->nodes[i]->step); k < pass->nodes[i]->n_inputs; k++)
      add_objects (&launch, pass->nodes[i]->inputs[k]->result, 1);
  }
  gst_cl_batch_write (batch, pass->target.storage);
  add_objects (&launch, pass->target.storage, gst_cl_frame_key_n_objects (&key->target));
  gst_cl_tiles_plan (&tiles, pass, context);
  add_argument (&launch, gst_cl_numbers_write (pass, key, &tiles, context, numbers), numbers);
  add_shared_memory (&launch, key, tiles.bytes);
  count_items (pass, &tiles, items);
  enqueue (&launch, 3, items, pass->kernel->local_size);
  pass->kernel->has_run = TRUE;
  gst_cl_batch_count_launch (batch, context->is_traced ? list_owners (pass) : NULL);
}

/* A buffer that nothing reads may be NULL, but an image may not. */
static void
add_unused_frame (Launch *launch, const GstCLFrameKey *frame)
{
  g_autoptr (GstCLStorage) images = NULL;

  if (frame->access == GST_CL_ACCESS_IMAGE && !launch->batch->error) {
    GstCLFrameInfo info =
        gst_cl_frame_info_resized (&(GstCLFrameInfo){ frame->encoding.format }, 4, 4);

    images = gst_cl_storage_new_target (
        launch->batch->client, GST_CL_STORAGE_IMAGE, &info, &launch->batch->error);
  }
  add_objects (launch, images, gst_cl_frame_key_n_objects (frame));
}

/* Launches the kernel for a frame of no pixels. PoCL generates its code only at the first launch.
 */
void
gst_cl_launch_empty (GstCLBatch *batch, GstCLPassKernel *kernel)
{
  static const guint8 zeros[GST_CL_MAX_NUMBERS_BYTES];
  const GstCLKey *key = kernel->key;
  Launch launch = { batch, kernel->handle };

  add_unused_frame (&launch, &key->source);
  for (guint i = 0; i < key->n_others; i++)
    add_unused_frame (&launch, &key->others[i]);
  for (guint i = 0; i < key->n_steps; i++)
    add_objects (&launch, NULL, key->steps[i].op ? key->steps[i].op->n_tables : 0);
  add_unused_frame (&launch, &key->target);
  add_argument (&launch, gst_cl_numbers_get_size (key), zeros);
  add_shared_memory (&launch, key, sizeof (cl_float4));
  enqueue (&launch, 3, kernel->local_size, kernel->local_size);
  kernel->has_run = TRUE;
}

/* A user's kernel gets a pointer to the plane itself, and so a sub-buffer. OpenCL makes none of
 * another. */
static void
add_plane (Launch *launch, GstCLStorage *storage, guint plane, gboolean writes)
{
  GstCLBatch *batch = launch->batch;
  gboolean is_image = storage->kind == GST_CL_STORAGE_IMAGE;
  gsize offset = is_image ? 0 : storage->layout.offset[plane];
  cl_mem object = storage->objects[is_image ? plane : 0];
  cl_int status;

  (writes ? gst_cl_batch_write : gst_cl_batch_read) (batch, storage);
  if (offset > 0 && !batch->error) {
    object = clCreateSubBuffer (storage->parent ? storage->parent : object, 0,
        CL_BUFFER_CREATE_TYPE_REGION,
        &(cl_buffer_region){ storage->origin + offset, storage->layout.size - offset }, &status);
    if (gst_cl_check (status, "clCreateSubBuffer", &batch->error))
      gst_cl_batch_adopt (batch, object);
  }
  add_argument (launch, sizeof object, &object);
}

static void
copy_plane (GstCLBatch *batch, const GstCLFrameInfo *info, guint plane, GstCLStorage *from,
    GstCLStorage *to)
{
  const size_t origin[3] = { 0 };
  size_t region[3];

  gst_cl_batch_read (batch, from);
  gst_cl_batch_write (batch, to);
  gst_cl_image_get_region (info, plane, region);
  if (to->kind == GST_CL_STORAGE_IMAGE)
    GST_CL_ENQUEUE (batch, clEnqueueCopyImage, from->objects[plane], to->objects[plane], origin,
        origin, region);
  else
    GST_CL_ENQUEUE (batch, clEnqueueCopyBuffer, from->objects[0], to->objects[0],
        from->layout.offset[plane], to->layout.offset[plane], to->layout.stride[plane] * region[1]);
}

/* Runs a node of a user's kernel, whose inputs must have their results. */
void
gst_cl_launch_kernel (GstCLBatch *batch, const GstCLNode *node, GstCLStorage *target)
{
  for (guint p = 0; p < node->parts->len; p++) {
    const GstCLPlaneLaunch *plane = &g_array_index (node->parts, GstCLPlaneLaunch, p);
    Launch launch = { batch, plane->kernel };

    if (!plane->kernel) {
      copy_plane (batch, &node->info, p, node->inputs[0]->result, target);
      continue;
    }
    for (guint i = 0; i < plane->values->len; i++) {
      const GstCLValue *value = &g_array_index (plane->values, GstCLValue, i);

      if (value->kind <= GST_CL_VALUE_LOCAL)
        add_argument (
            &launch, value->size, value->bytes ? g_bytes_get_data (value->bytes, NULL) : NULL);
      else
        add_plane (&launch,
            value->kind == GST_CL_VALUE_OUTPUT ? target : node->inputs[value->input]->result,
            value->plane, value->kind != GST_CL_VALUE_INPUT);
    }
    enqueue (&launch, 2, plane->global_size, plane->local_size);
    gst_cl_batch_count_launch (batch, NULL);
  }
}
