/* Gives a frame the form that a hand-written kernel wants. */
#include "gstclform.h"

#include "gstclnode.h"
#include "memory/gstclimage.h"

/* Planes start on pages, because each is passed as a sub-buffer. */
static GstCLLayout
padded_layout (GstCLForm form, const GstCLFrameInfo *info)
{
  GstCLLayout layout = { 0 };

  for (guint p = 0; info->format->planes[p]; p++) {
    GstCLPlane plane = gst_cl_frame_info_plane (info, p);

    layout.offset[p] = gst_cl_round_up (layout.size, GST_CL_PAGE_SIZE);
    layout.stride[p] = gst_cl_round_up (
        gst_cl_round_up (plane.units, form.columns) * gst_cl_format_unit_bytes (info->format, p),
        GST_CL_ROW_ALIGNMENT);
    layout.size = layout.offset[p] + layout.stride[p] * gst_cl_round_up (plane.rows, form.rows);
  }
  return layout;
}

GstCLStorage *
gst_cl_form_new_storage (
    GstCLForm form, const GstCLFrameInfo *info, GstCLArena *arena, GError **error)
{
  if (form.is_image)
    return gst_cl_storage_new (arena, GST_CL_STORAGE_IMAGE, info, error);

  GstCLLayout layout = padded_layout (form, info);
  return gst_cl_storage_new_linear (arena, GST_CL_STORAGE_BUFFER, &layout, error);
}

static gboolean
has_form (GstCLEnd end, GstCLForm form, GstCLContext *context)
{
  /* Images that are not direct go through a pass, to lose what their format could not hold. */
  if (!end.storage || form.is_image || gst_cl_end_is_image (end))
    return form.is_image && gst_cl_end_is_image (end) && gst_cl_image_is_direct (context, end.info);

  const GstCLLayout *has = &end.storage->layout;
  GstCLLayout least = padded_layout (form, end.info);
  gboolean fits = (guintptr) end.storage->data % GST_CL_ROW_ALIGNMENT == 0;

  /* Equal strides, so that a kernel may use one index for its input and its output. */
  for (guint p = 0; end.info->format->planes[p]; p++) {
    gsize rows = gst_cl_round_up (gst_cl_frame_info_plane (end.info, p).rows, form.rows);

    fits = fits && has->offset[p] % GST_CL_PAGE_SIZE == 0 && has->stride[p] == least.stride[p] &&
        has->offset[p] + rows * has->stride[p] <= has->size;
  }
  return fits;
}

/* Pending steps are computed straight into the form. */
GstCLStorage *
gst_cl_form_get (GstCLForm form, GstCLMemory *frame, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLRecipe) recipe = gst_cl_recipe_of (frame, arena, error);
  GstCLPass pass;
  GstCLBatch batch;

  if (!recipe)
    return NULL;
  gst_cl_recipe_get_pass (recipe, &pass);
  if (pass.n_steps == 0 && has_form (pass.source, form, arena->context))
    return gst_cl_storage_ref (pass.source.storage);

  gst_cl_batch_begin (&batch, arena, GST_CL_QUEUE_COMPUTE);
  g_autoptr (GstCLStorage) target =
      gst_cl_form_new_storage (form, &frame->info, arena, &batch.error);
  pass.target.storage = target;
  gst_cl_pass_enqueue (&pass, &batch);
  return gst_cl_batch_submit (&batch, error) ? g_steal_pointer (&target) : NULL;
}
