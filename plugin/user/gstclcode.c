/* Follows the properties that give a user's code. Files are read when they are named, code is built
 * when it changes, and new uniforms alone cost neither. */
#include "gstclcode.h"

#include "gstclcodetext.h"
#include "gstclresult.h"
#include "gstclroute.h"
#include "gstclpixel.h"

#define MAX_ITERATIONS 65536
#define MAX_RESULT_BYTES (256 << 20)
#define MAX_PIXELS_PER_ITEM 1024

struct _GstCLCode {
  GstCLCommon *common;
  guint most_inputs, iterations;
  /* What the properties ask for. NULL if it could not be read. */
  GstCLCodeText *text;
  /* Built from `text`, if that has a kernel and it compiled. */
  GstCLKernel *kernel;
  GstCLTables *tables;
  /* The unused uniforms that have had their warning. */
  GHashTable *reported;

  /* The last that was whole. */
  GstCLRunnable running;
  /* NULL when it must be made again. */
  GstCLRoute *route;
  /* The history is for outputs of this shape. It outlasts an edit, so that state can be tuned. */
  GstCLHistory history;
  GstCLFrameInfo remembered;
};

void
gst_cl_code_class_init (gpointer element_class, gboolean has_inputs)
{
  static const gchar *const texts[][2] = {
    { "pixel", "OpenCL C statements that change c, the pixel as float4 RGBA" },
    { "pixel-location", "A file of such statements" },
    { "source", "OpenCL C: a kernel, or with pixel code its helper functions" },
    { "location", "A file of such code" },
    { "kernel", "The kernel to run, if there are several" },
    { "build-options", "Options for the OpenCL compiler" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    gst_cl_class_add_string (element_class, texts[i][0], texts[i][1]);
  gst_cl_class_add_property (element_class,
      g_param_spec_boxed ("uniforms", NULL,
          "Named values for the code, such as \"u,gain=1.5,tint=<1.0,0.8,0.6>\"",
          GST_TYPE_STRUCTURE, GST_CL_PARAM_LIVE));
  if (has_inputs)
    gst_cl_class_add_property (element_class,
        g_param_spec_uint ("planes", NULL,
            "A bit mask of the planes that a kernel runs on; the others are copied", 0, 15, 15,
            GST_CL_PARAM_LIVE));
  gst_cl_class_add_int (element_class, "iterations",
      "How many times the code runs for each frame, each time on its last output", 1,
      MAX_ITERATIONS, 1);
  gst_cl_class_add_int (element_class, "result-size",
      "How many bytes a kernel's argument \"result\" has", 0, MAX_RESULT_BYTES, 0);
  gst_cl_class_add_boolean (element_class, "post-messages", "Post each result on the bus", FALSE);
  gst_cl_class_add_property (element_class,
      gst_param_spec_array ("local-size", NULL,
          "The shape of a kernel's work-groups, such as <16,16>. The launch is rounded up to it",
          g_param_spec_int ("side", NULL, NULL, 1, G_MAXUINT16, 1, G_PARAM_READWRITE),
          GST_CL_PARAM_LIVE));
  gst_cl_class_add_int (element_class, "pixels-per-item",
      "How many pixels of a row each of a kernel's work-items makes", 1, MAX_PIXELS_PER_ITEM, 1);
}

GstCLCode *
gst_cl_code_new (GstCLCommon *common, guint most_inputs)
{
  GstCLCode *code = g_new0 (GstCLCode, 1);

  code->common = common;
  code->most_inputs = most_inputs;
  code->tables = gst_cl_tables_new ();
  code->reported = g_hash_table_new (NULL, NULL);
  return code;
}

/* Takes over both. */
static void
set_running (GstCLCode *code, GstCLStep *step, GstCLBoundKernel *call)
{
  g_clear_pointer (&code->route, gst_cl_route_free);
  g_clear_pointer (&code->running.step, gst_cl_step_unref);
  g_clear_pointer (&code->running.call, gst_cl_bound_kernel_free);
  code->running = (GstCLRunnable){ step, call, code->iterations };
}

static void
forget_text (GstCLCode *code)
{
  g_clear_pointer (&code->text, gst_cl_code_text_free);
  g_clear_pointer (&code->kernel, gst_cl_kernel_unref);
}

/* Starts `previous` and the state again. */
void
gst_cl_code_forget (GstCLCode *code)
{
  gst_cl_history_clear (&code->history);
}

void
gst_cl_code_free (GstCLCode *code)
{
  set_running (code, NULL, NULL);
  forget_text (code);
  gst_cl_code_forget (code);
  g_hash_table_unref (code->tables);
  g_hash_table_unref (code->reported);
  g_free (code);
}

static gboolean
check_inputs (const GstCLRunnable *runnable, guint n_inputs, GError **error)
{
  const gchar *has = n_inputs == 1 ? "input" : "inputs";

  if (runnable->step && runnable->step->op->user->n_inputs > n_inputs)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "The code reads input(%u), and the element has %u %s, counted from 0",
        runnable->step->op->user->n_inputs - 1, n_inputs, has);
  if (!runnable->call)
    return TRUE;

  const GstCLArgument *spare =
      gst_cl_bound_kernel_find (runnable->call, GST_CL_ROLE_INPUT, (gint) n_inputs);
  if (spare)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "Cannot bind the kernel's argument \"%s\" (%s). It has no value: the element has %u %s, "
        "and no uniform of that name",
        spare->name, spare->type_name, n_inputs, has);
  return n_inputs > 0 || gst_cl_bound_kernel_find (runnable->call, GST_CL_ROLE_OUTPUT, 0) ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "A source's kernel needs a write_only image2d_t, or a global pointer called dst");
}

static gboolean
set_table (GstCLCode *code, GstCLStep *step, guint i, const GValue *value, GError **error)
{
  const gchar *name = gst_cl_op_param (step->op, i)->name;
  g_autoptr (GBytes) data =
      gst_cl_data_from_value (value, name, gst_cl_type_vector ("float", 1), sizeof (gfloat), error);
  g_autoptr (GstCLStorage) table =
      data ? gst_cl_tables_get_buffer (code->tables, name, data, code->common->arena, error) : NULL;

  if (!table)
    return FALSE;

  gsize length = g_bytes_get_size (data) / sizeof (gfloat);
  gst_cl_step_set_table (step, name, table);
  GST_CL_STEP_SET (step, gst_cl_op_param (step->op, i + 1)->name, length);
  return TRUE;
}

static gboolean
load_pixel (GstCLCode *code, const GstStructure *uniforms, GError **error)
{
  static const GstCLFrameInfo no_frame;
  const GstCLCodeText *text = code->text;
  const GstCLStep *old = code->running.step;
  g_autoptr (GstCLOp) op =
      gst_cl_pixel_op_new (text->statements, text->source, text->flags, uniforms, error);

  if (!op)
    return FALSE;
  if ((!old || old->op->digest != op->digest) &&
      !gst_cl_pass_check_op (code->common->arena->context, op, error))
    return FALSE;

  g_autoptr (GstCLStep) step = gst_cl_step_new (op, &no_frame, &no_frame);
  for (guint i = 0; uniforms && i < op->params->len; i++) {
    const GstCLParam *param = gst_cl_op_param (op, i);
    const GValue *value = gst_structure_get_value (uniforms, param->name);

    if (value && param->kind == GST_CL_PARAM_TABLE && !set_table (code, step, i, value, error))
      return FALSE;
    if (value && param->kind == GST_CL_PARAM_NUMBER && param->type.scalar->is_float &&
        !gst_cl_step_set_value (step, param, value, error))
      return FALSE;
  }
  if (!check_inputs (&(GstCLRunnable){ step }, code->most_inputs, error))
    return FALSE;
  set_running (code, g_steal_pointer (&step), NULL);
  return TRUE;
}

static gboolean
read_options (const GstCLSettings *settings, GstCLKernelOptions *options, GError **error)
{
  gdouble local[2] = { 0, 1 };
  guint n_local = gst_cl_settings_get_numbers (settings, "local-size", local, 2);

  *options = (GstCLKernelOptions){
    .planes = gst_cl_settings_get (settings, "planes")
        ? gst_cl_settings_get_int (settings, "planes")
        : ~0,
    .iterations = gst_cl_settings_get_int (settings, "iterations"),
    .result_size = gst_cl_settings_get_int (settings, "result-size"),
    .local_size = { (size_t) local[0], n_local ? (size_t) local[1] : 0 },
    .pixels_per_item = gst_cl_settings_get_int (settings, "pixels-per-item"),
  };
  return n_local <= 2 ||
      GST_CL_FAIL (
          error, GST_CL_ERROR_SETTINGS, "local-size has %u numbers, and must have 1 or 2", n_local);
}

static gboolean
load_kernel (GstCLCode *code, const GstStructure *uniforms, GError **error)
{
  const GstCLSettings *settings = code->common->settings;
  GstCLArena *arena = code->common->arena;
  GstCLKernelOptions options;

  if (!code->kernel)
    code->kernel = gst_cl_kernel_new (arena, code->text->source, code->text->flags,
        gst_cl_settings_get_string (settings, "kernel"), error);
  if (!code->kernel || !read_options (settings, &options, error))
    return FALSE;

  g_autoptr (GstCLBoundKernel) call =
      gst_cl_bound_kernel_new (code->kernel, uniforms, options, code->tables, arena, error);
  if (!call || !check_inputs (&(GstCLRunnable){ .call = call }, code->most_inputs, error))
    return FALSE;
  set_running (code, NULL, g_steal_pointer (&call));
  return TRUE;
}

static gboolean
uses (const GstCLRunnable *running, const gchar *uniform)
{
  for (guint i = 0; running->step && i < running->step->op->params->len; i++) {
    if (g_str_equal (gst_cl_op_param (running->step->op, i)->name, uniform))
      return TRUE;
  }
  return running->call && gst_cl_bound_kernel_uses (running->call, uniform);
}

static void
report_unused (GstCLCode *code, const GstStructure *uniforms)
{
  for (gint i = 0; uniforms && i < gst_structure_n_fields (uniforms); i++) {
    const gchar *name = gst_structure_nth_field_name (uniforms, i);

    if (uses (&code->running, name) ||
        !g_hash_table_add (code->reported, (gpointer) g_intern_string (name)))
      continue;

    g_autoptr (GError) warning =
        g_error_new (GST_CL_ERROR_SETTINGS, "Nothing uses the uniform \"%s\"", name);
    gst_cl_post (code->common->element, GST_MESSAGE_WARNING, warning);
  }
}

/* As GstCLBaseFilterClass.load(). */
gboolean
gst_cl_code_load (GstCLCode *code, gboolean first, GError **error)
{
  const GstCLSettings *settings = code->common->settings;
  const GstStructure *uniforms = g_value_get_boxed (gst_cl_settings_get (settings, "uniforms"));

  code->iterations = gst_cl_settings_get_int (settings, "iterations");
  if (first) {
    set_running (code, NULL, NULL);
    gst_cl_code_forget (code);
    g_hash_table_remove_all (code->tables);
  }
  if (first || gst_cl_code_text_changed (settings))
    forget_text (code);
  if (!code->text)
    code->text = gst_cl_code_text_read (settings, error);
  if (!code->text)
    return FALSE;

  if (code->text->statements) {
    if (!load_pixel (code, uniforms, error))
      return FALSE;
  } else if (code->text->has_source) {
    if (!load_kernel (code, uniforms, error))
      return FALSE;
  } else {
    set_running (code, NULL, NULL);
  }
  report_unused (code, uniforms);
  return TRUE;
}

/* For an element whose pixel code is not in its properties, and never changes. */
gboolean
gst_cl_code_load_fixed (GstCLCode *code, const gchar *statements, const gchar *helpers,
    const GstStructure *uniforms, GError **error)
{
  code->iterations = 1;
  if (!code->text)
    code->text = gst_cl_code_text_new (statements, helpers, error);
  return code->text && load_pixel (code, uniforms, error);
}

/* This and the next are for an element that is no GstCLBaseFilter. It starts the common too, and
 * after a failure, which it posts, stops it again. */
GstCLCode *
gst_cl_code_start (GstCLCommon *common, guint most_inputs)
{
  GstCLCode *code = gst_cl_code_new (common, most_inputs);
  g_autoptr (GError) error = NULL;

  if (gst_cl_common_start (common, &error) && gst_cl_code_load (code, TRUE, &error))
    return code;
  gst_cl_client_fail (common->client, error);
  gst_cl_code_free (code);
  gst_cl_common_stop (common);
  return NULL;
}

void
gst_cl_code_follow_settings (GstCLCode *code, guint n_inputs)
{
  g_autoptr (GError) refusal = NULL;

  /* So an edit that needs more is refused, and does not stop the stream. */
  code->most_inputs = n_inputs;
  if (gst_cl_settings_take_snapshot (code->common->settings) &&
      !gst_cl_code_load (code, FALSE, &refusal))
    gst_cl_post (code->common->element, GST_MESSAGE_WARNING, refusal);
}

static gboolean
ensure_route (GstCLCode *code, GstCLMemory *const *inputs, guint n_inputs,
    const GstCLFrameInfo *out, GError **error)
{
  if (code->route && gst_cl_route_fits (code->route, inputs, n_inputs, out))
    return TRUE;

  g_clear_pointer (&code->route, gst_cl_route_free);
  if (check_inputs (&code->running, n_inputs, error))
    code->route = gst_cl_route_new (code->common, &code->running, inputs, n_inputs, out, error);
  if (!code->route)
    return FALSE;
  if (!gst_cl_frame_info_equal (&code->remembered, gst_cl_route_get_made (code->route)))
    gst_cl_code_forget (code);
  code->remembered = *gst_cl_route_get_made (code->route);
  return TRUE;
}

/* Returns the frame for `output`, which has its timestamps and gets the kernel's result. */
GstCLMemory *
gst_cl_code_run (GstCLCode *code, GstCLMemory *const *inputs, guint n_inputs,
    const GstCLFrameInfo *out, GstBuffer *output, GError **error)
{
  g_autoptr (GBytes) result = NULL;

  if (!ensure_route (code, inputs, n_inputs, out, error))
    return NULL;

  GstCLMemory *frame = gst_cl_route_run (code->route, inputs, &code->history, &result, error);
  if (frame && result)
    gst_cl_result_publish (code->common, output, result);
  return frame;
}
