/* Finds or builds a pass's kernel, and launches it. This runs for every frame, so the common path
 * builds no string and allocates nothing. */
#include "gstclpass.h"

#include "device/gstclcache.h"
#include "device/gstclprogram.h"
#include "generator/gstclgenerator.h"

/* These two match gst_cl_frame and gst_cl_numbers in kernels/prelude.cl. */
typedef struct {
  cl_int width, height;
  cl_int chroma_width, chroma_height;
  cl_uint offset[GST_CL_MAX_PLANES], stride[GST_CL_MAX_PLANES];
} GstCLPassFrame;

typedef struct {
  GstCLPassFrame src, dst;
  cl_int gathered_width, gathered_height;
  /* The frames of however many sides there are, and then the steps' words. */
  guint32 rest[GST_CL_MAX_SIDES * sizeof (GstCLPassFrame) / sizeof (guint32) + GST_CL_MAX_WORDS];
} GstCLPassNumbers;

typedef struct {
  /* Held from the first argument to the launch: streams with the same structure share a kernel. */
  GMutex lock;
  cl_kernel handle;
  size_t local_size[3];
} Kernel;

/* Whether one kernel can take steps with so many words, tables and sides between them. */
gboolean
gst_cl_pass_has_room (GstCLContext *context, guint n_words, guint n_tables, guint n_sides)
{
  gsize bytes = offsetof (GstCLPassNumbers, rest) + n_sides * sizeof (GstCLPassFrame) +
      n_words * sizeof (guint32) +
      (n_tables + (2 + n_sides) * GST_CL_MAX_PLANES) * sizeof (cl_ulong);

  return bytes <= context->max_argument_bytes && n_words <= GST_CL_MAX_WORDS &&
      n_tables <= GST_CL_MAX_TABLES;
}

static void
kernel_clear (Kernel *kernel)
{
  g_clear_pointer (&kernel->handle, clReleaseKernel);
  g_mutex_clear (&kernel->lock);
}

static void
kernel_unref (Kernel *kernel)
{
  g_atomic_rc_box_release_full (kernel, (GDestroyNotify) kernel_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Kernel, kernel_unref)

static gpointer
make_kernel (GstCLContext *context, gconstpointer key, gpointer data, GError **error)
{
  const GstCLPass *pass = data;
  g_autofree gchar *flags = NULL;
  g_autofree gchar *source = gst_cl_generate_pass (pass, &flags);
  g_autoptr (GstCLProgram) program = gst_cl_program_get (context, source, flags, error);

  if (!program)
    return NULL;

  g_autoptr (Kernel) kernel = g_atomic_rc_box_new0 (Kernel);
  size_t most;
  cl_int status;

  g_mutex_init (&kernel->lock);
  kernel->handle = clCreateKernel (program->handle, "gst_cl_pass", &status);
  if (!gst_cl_check (status, "clCreateKernel", error) ||
      !GST_CL_CALL (error, clGetKernelWorkGroupInfo, kernel->handle, context->device->id,
          CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL))
    return NULL;

  /* Fixed, because left to choose, a CPU's driver compiles again for each frame size. */
  kernel->local_size[0] = pass->for_cpu ? 1 : MIN (64, most);
  kernel->local_size[1] = MIN (pass->for_cpu ? 8 : 4, most / kernel->local_size[0]);
  kernel->local_size[2] = 1;
  return g_steal_pointer (&kernel);
}

static guint64
add_info (guint64 digest, const GstCLFrameInfo *info)
{
  const GstCLColor *color = &info->color;
  guint flags = color->matrix << 4 | color->limited_range << 3 | color->cosited_x << 2 |
      color->cosited_y << 1 | info->interlaced;

  return gst_cl_digest_add (gst_cl_digest_add (digest, (guintptr) info->format), flags);
}

static guint64
add_end (guint64 digest, GstCLEnd end)
{
  return add_info (gst_cl_digest_add (digest, gst_cl_end_is_image (end) + !!end.storage), end.info);
}

/* Covers all that the generator looks at. Sizes and numbers are arguments, and not part of it. */
static guint64
structure_of (const GstCLPass *pass)
{
  guint64 digest = add_end (
      add_end (4 * pass->shares_rows + 2 * pass->loads_pairs + pass->in_place, pass->source),
      pass->target);

  for (guint i = 0; i < pass->n_sides; i++)
    digest = add_end (digest, pass->sides[i]);
  for (guint i = 0; i < pass->n_steps; i++) {
    const GstCLStep *step = pass->steps[i];

    digest = gst_cl_digest_add (digest, gst_cl_step_digest (step));
    digest = add_info (digest, &step->out);
  }
  return digest;
}

static GstCLPassFrame
describe_frame (GstCLEnd end)
{
  const GstCLFormat *format = gst_cl_end_format (end);
  GstCLPassFrame frame = { end.info->width, end.info->height, end.info->width, end.info->height };

  for (guint p = 0; end.storage && format->planes[p]; p++) {
    gsize x = end.x, y = end.y;

    if (gst_cl_format_plane_is_subsampled (format, p)) {
      GstCLPlane plane = gst_cl_frame_info_plane (end.info, p);

      frame.chroma_width = (cl_int) plane.units;
      frame.chroma_height = (cl_int) plane.rows;
      x >>= format->sub_x;
      y >>= format->sub_y;
    }
    frame.stride[p] = end.storage->layout.stride[p];
    frame.offset[p] = end.storage->layout.offset[p] + y * frame.stride[p] +
        x * gst_cl_format_unit_bytes (format, p);
  }
  return frame;
}

/* Returns how many bytes of `numbers` the kernel takes. */
static gsize
fill_numbers (const GstCLPass *pass, GstCLPassNumbers *numbers)
{
  const GstCLStep *gather = gst_cl_pass_find (pass, GST_CL_OP_GATHER);
  GstCLPassFrame *sides = (GstCLPassFrame *) numbers->rest;
  guint32 *words = (guint32 *) (sides + pass->n_sides);
  guint n_words = 0;

  numbers->src = describe_frame (pass->source);
  numbers->dst = describe_frame (pass->target);
  numbers->gathered_width = gather ? gather->in.width : numbers->src.width;
  numbers->gathered_height = gather ? gather->in.height : numbers->src.height;
  for (guint i = 0; i < pass->n_sides; i++)
    sides[i] = describe_frame (pass->sides[i]);
  words[0] = 0;
  for (guint i = 0; i < pass->n_steps; i++) {
    gst_cl_step_get_words (pass->steps[i], pass->moments[i], &words[n_words]);
    n_words += gst_cl_step_n_words (pass->steps[i]);
  }
  return (guint8 *) (words + MAX (n_words, 1)) - (guint8 *) numbers;
}

static void
set_objects (GstCLBatch *batch, cl_kernel kernel, cl_uint *index, GstCLStorage *storage)
{
  if (!storage)
    return;
  gst_cl_batch_read (batch, storage);
  for (guint i = 0; i < GST_CL_MAX_PLANES && storage->objects[i]; i++)
    GST_CL_BATCH_CALL (
        batch, clSetKernelArg, kernel, (*index)++, sizeof (cl_mem), &storage->objects[i]);
}

static void
launch (const GstCLPass *pass, Kernel *kernel, GstCLBatch *batch)
{
  GstCLPassNumbers numbers;
  gsize numbers_size = fill_numbers (pass, &numbers);
  guint item_rows = gst_cl_generate_item_rows (pass);
  size_t size[3] = { pass->for_cpu ? 1 : numbers.dst.chroma_width,
    (numbers.dst.chroma_height + item_rows - 1) / item_rows, MAX (pass->target.info->n_items, 1) };
  cl_uint index = 0;

  for (guint i = 0; i < 2; i++)
    size[i] = (size[i] + kernel->local_size[i] - 1) / kernel->local_size[i] * kernel->local_size[i];

  GST_CL_HOLD (&kernel->lock);
  set_objects (batch, kernel->handle, &index, pass->source.storage);
  for (guint i = 0; i < pass->n_sides; i++)
    set_objects (batch, kernel->handle, &index, pass->sides[i].storage);
  for (guint i = 0; i < pass->n_steps; i++) {
    for (guint k = 0; k < gst_cl_step_n_tables (pass->steps[i]); k++)
      set_objects (batch, kernel->handle, &index, pass->steps[i]->tables[k]);
  }
  set_objects (batch, kernel->handle, &index, pass->target.storage);
  GST_CL_BATCH_CALL (batch, clSetKernelArg, kernel->handle, index, numbers_size, &numbers);
  GST_CL_ENQUEUE (batch, clEnqueueNDRangeKernel, kernel->handle, 3, NULL, size, kernel->local_size);
}

/* Padding bytes are left out, because a store sets them. */
static gboolean
only_moves_words (const GstCLPass *pass)
{
  const GstCLFrameInfo *in = pass->source.info;
  gboolean only = in->format->depth == 8 && strchr (in->format->planes[0], 'A') &&
      pass->source.storage && !gst_cl_end_is_image (pass->source) &&
      !gst_cl_end_is_image (pass->target);

  for (guint i = 0; only && i < pass->n_steps; i++) {
    const GstCLFrameInfo *out = &pass->steps[i]->out;

    only = gst_cl_step_is (pass->steps[i], GST_CL_OP_MOVE) && out->format == in->format &&
        memcmp (&out->color, &in->color, sizeof in->color) == 0;
  }
  return only;
}

static gchar *
list_owners (const GstCLPass *pass)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < pass->n_steps; i++) {
    if (i == 0 || pass->owners[i] != pass->owners[i - 1])
      g_string_append_printf (
          names, "%s%s", i ? "+" : "", gst_cl_client_get_name (pass->owners[i]));
  }
  return g_string_free (names, names->len == 0);
}

void
gst_cl_pass_enqueue (GstCLPass *pass, GstCLBatch *batch)
{
  static GstCLCacheClass kernels = { .name = "gst-cl-passes",
    .hash = g_int64_hash,
    .equal = g_int64_equal,
    .make = make_kernel,
    .unref = (GDestroyNotify) kernel_unref };
  GstCLContext *context = batch->arena->context;

  if (batch->error)
    return;
  const GstCLStep *gather = gst_cl_pass_find (pass, GST_CL_OP_GATHER);
  pass->for_cpu = context->loops_over_rows;
  pass->shares_rows = !pass->for_cpu && gather && (gather->op->flags & GST_CL_OP_SHARES_ROWS) &&
      !pass->in_place && !gst_cl_end_format (pass->target)->sub_x &&
      pass->target.info->height >= GST_CL_ITEM_ROWS;
  pass->loads_pairs = pass->for_cpu && gather && gst_cl_end_has_pairs (pass->source);
  pass->source.as_words = pass->target.as_words = pass->for_cpu && only_moves_words (pass);

  guint64 structure = structure_of (pass);
  g_autoptr (Kernel) kernel =
      gst_cl_cache_get (context, &kernels, &structure, sizeof structure, pass, &batch->error);
  if (!kernel)
    return;
  gst_cl_batch_write (batch, pass->target.storage);
  launch (pass, kernel, batch);
  gst_cl_batch_count_launch (batch, context->is_traced ? list_owners (pass) : NULL);
}

/* Compiles a user's operation alone, so that its errors come from its own element. */
gboolean
gst_cl_pass_check_op (GstCLContext *context, const GstCLOp *op, GError **error)
{
  if (!gst_cl_pass_has_room (context, op->n_words, op->n_tables, op->n_sides))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "The code uses %u numbers and %u tables, more than fit in the %zu bytes of arguments that "
        "%s takes",
        op->n_words, op->n_tables, context->max_argument_bytes, context->device->name);

  g_autofree gchar *flags = NULL;
  g_autofree gchar *source = gst_cl_generate_check (op, &flags);
  return gst_cl_program_check (context, source, flags, error);
}
