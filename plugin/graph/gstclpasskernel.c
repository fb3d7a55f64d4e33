/* Finds the kernel for a key, or has it generated and built. */
#include "gstclpasskernel.h"

#include "generator/gstclgenerator.h"
#include "gstclnumbers.h"

#include <string.h>

/* The copy holds its operations, so that no other code can come to have their addresses. */
GstCLKey *
gst_cl_key_copy (const GstCLKey *key)
{
  for (guint i = 0; i < key->n_steps; i++) {
    if (key->steps[i].op)
      gst_cl_cached_ref ((GstCLOp *) key->steps[i].op);
  }
  return memcpy (g_new0 (GstCLKey, 1), key, gst_cl_key_size (key));
}

void
gst_cl_key_free (GstCLKey *key)
{
  for (guint i = 0; i < key->n_steps; i++)
    g_clear_pointer ((GstCLOp **) &key->steps[i].op, gst_cl_cached_unref);
  g_free (key);
}

gboolean
gst_cl_key_equal (const GstCLKey *a, const GstCLKey *b)
{
  return a->n_steps == b->n_steps && memcmp (a, b, gst_cl_key_size (a)) == 0;
}

static void
kernel_clear (GstCLPassKernel *kernel)
{
  g_clear_pointer (&kernel->handle, clReleaseKernel);
  gst_cl_key_free (kernel->key);
}

/* NULL unless it has been made. */
GstCLPassKernel *
gst_cl_pass_kernel_find (GstCLContext *context, const GstCLKey *key)
{
  return gst_cl_cache_find (context->kernels, key, gst_cl_key_size (key));
}

static GstCLProgram *
get_program (GstCLContext *context, GstCLBuilder *builder, const GstCLKey *key, gboolean check_only,
    GError **error)
{
  g_autofree gchar *options = NULL;
  g_autofree gchar *source = gst_cl_generate (key, &options);

  return gst_cl_builder_get (
      context, builder, &(GstCLProgramText){ source, options, check_only }, error);
}

typedef struct {
  size_t sides[2];
} Group;

/* Fixed, because left to choose, a CPU's driver compiles again for each frame size. */
static Group
choose_group (const GstCLKey *key)
{
  gboolean has_shared_memory = gst_cl_key_works_in_groups (key) || key->n_tiles > 0;
  gboolean has_many_rows = key->item_rows > GST_CL_ITEM_ROWS;

  if (key->for_cpu)
    return (Group){ { 1, has_shared_memory || has_many_rows ? 1 : 8 } };
  if (has_shared_memory)
    return (Group){ { key->n_tiles > 0 ? GST_CL_TILE_COLUMNS (FALSE) : 256, 1 } };
  /* Each column then reads a cache line of its own, and a load takes a turn for each line. */
  if (gst_cl_key_transposes (key))
    return (Group){ { 8, 32 } };
  return (Group){ { 128, has_many_rows ? 1 : 2 } };
}

/* `builder` is as for gst_cl_builder_get(). */
GstCLPassKernel *
gst_cl_pass_kernel_get (
    GstCLContext *context, GstCLBuilder *builder, const GstCLKey *key, GError **error)
{
  g_autoptr (GstCLPassKernel) kernel = gst_cl_pass_kernel_find (context, key);
  g_autoptr (GstCLProgram) program =
      kernel ? NULL : get_program (context, builder, key, FALSE, error);
  size_t most;
  cl_int status;

  if (!program)
    return g_steal_pointer (&kernel);

  kernel = gst_cl_cached_new (sizeof *kernel, (GDestroyNotify) kernel_clear);
  kernel->key = gst_cl_key_copy (key);
  kernel->handle = clCreateKernel (program->handle, "gst_cl_pass", &status);
  if (!gst_cl_check (status, "clCreateKernel", error) ||
      !GST_CL_CALL (error, clGetKernelWorkGroupInfo, kernel->handle, context->device->id,
          CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL))
    return NULL;

  Group wanted = choose_group (key);
  for (guint i = 0; i < 2; i++) {
    kernel->local_size[i] = MIN (MIN (wanted.sides[i], most), context->max_group_sides[i]);
    most /= kernel->local_size[i];
  }
  kernel->local_size[2] = 1;
  context->n_kernels_made++;
  return gst_cl_cache_add (context->kernels, key, gst_cl_key_size (key), g_steal_pointer (&kernel));
}

/* Compiles a user's operation alone, so that its errors come from its own element. In a live stream
 * on a GPU this builds the operation's stand-in in the background, and so may be
 * GST_CL_ERROR_NOT_YET.
 */
gboolean
gst_cl_pass_kernel_check_op (
    GstCLClient *client, const GstCLOp *op, gchar **warnings, GError **error)
{
  GstCLContext *context = client->context;
  GstCLBuilder *builder = gst_cl_builder_for_background (client);
  GstCLArgumentCount count = { 0 };

  gst_cl_argument_count_add (&count, op);
  if (!gst_cl_argument_count_fits (&count, context, FALSE))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "The code uses %u numbers and %u tables, more than fit in the %zu bytes of arguments that "
        "%s takes",
        op->n_words, op->n_tables, context->max_argument_bytes, context->device->name);

  gboolean is_generic = builder && gst_cl_argument_count_fits (&count, context, TRUE);
  GstCLFrameKey frame = { { is_generic ? NULL : gst_cl_format_find ("RGBA") },
    GST_CL_ACCESS_BUFFER };
  GstCLKey key = {
    .n_others = count.n_others, .n_steps = 1, frame, frame, .steps = { { op, frame.encoding } }
  };

  key.item_rows = 1;
  key.target.is_tensor = is_generic;
  key.uses_fma = is_generic && context->traits & GST_CL_DRIVER_FAST_FMA;
  for (guint i = 0; i < key.n_others; i++)
    key.others[i] = frame;

  g_autoptr (GstCLProgram) program = get_program (context, builder, &key, !is_generic, error);
  *warnings = program ? g_strdup (program->warnings) : NULL;
  return program != NULL;
}
