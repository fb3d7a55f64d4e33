/* Builds OpenCL programs, each at most once for a context and, through the disk cache, a driver. */
#include "gstclprogram.h"

#include "gstcldiskcache.h"

#include <string.h>

/* The driver's binary, the signatures and the warnings. It is part of the key, so a change is only
 * a miss. */
#define ENTRY_TYPE "(ay" GST_CL_SIGNATURES_TYPE "s)"

static void
program_clear (GstCLProgram *program)
{
  g_clear_pointer (&program->handle, clReleaseProgram);
  g_clear_pointer (&program->signatures, g_variant_unref);
  g_free (program->warnings);
}

static GstCLProgram *
program_new (void)
{
  return gst_cl_cached_new (sizeof (GstCLProgram), (GDestroyNotify) program_clear);
}

/* Rewrites "<kernel>:N" as the file and line that the source's #line directives make of line N. */
static gboolean
relocate (const GMatchInfo *match, GString *result, gpointer lines)
{
  g_autofree gchar *digits = g_match_info_fetch (match, 1);
  guint64 line = MIN (g_ascii_strtoull (digits, NULL, 10), g_strv_length (lines));

  for (guint64 mark = line - 1; line > 0 && mark > 0; mark--) {
    const gchar *text = ((gchar **) lines)[mark - 1];
    gchar *rest;

    if (!g_str_has_prefix (text, "#line "))
      continue;

    guint64 first = g_ascii_strtoull (text + strlen ("#line "), &rest, 10);
    g_autofree gchar *label = g_strstrip (g_strdelimit (g_strdup (rest), "\"", ' '));
    g_autofree gchar *file = g_strcompress (label);
    g_string_append_printf (result, "%s:%" G_GUINT64_FORMAT, file, first + line - mark - 1);
    return FALSE;
  }
  g_string_append (result, digits);
  return FALSE;
}

/* NVIDIA's compiler ignores #line in its messages, so we apply it. */
static gchar *
read_log (GstCLContext *context, cl_program handle, const gchar *source)
{
  g_autoptr (GRegex) place = g_regex_new ("<kernel>:(\\d+)", G_REGEX_RAW, 0, NULL);
  g_auto (GStrv) lines = g_strsplit (source, "\n", -1);
  size_t size = 0;

  clGetProgramBuildInfo (handle, context->device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree gchar *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (handle, context->device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return g_regex_replace_eval (place, g_strstrip (log), -1, 0, 0, relocate, lines, NULL);
}

/* Drivers also log remarks that are about no line. */
static gchar *
read_warnings (GstCLContext *context, cl_program handle, const gchar *source)
{
  g_autofree gchar *log = read_log (context, handle, source);
  g_auto (GStrv) lines = g_strsplit (log, "\n", -1);
  g_autoptr (GString) kept = g_string_new (NULL);

  for (gchar **line = lines; *line; line++) {
    if (g_regex_match_simple ("^(?=.*warning: ).*:\\d+:\\d+", *line, G_REGEX_RAW, 0))
      g_string_append_printf (kept, "\n%s", *line);
  }
  return g_utf8_make_valid (kept->str, -1);
}

static gboolean
build (GstCLContext *context, cl_program handle, const GstCLProgramText *text, GError **error)
{
  g_autofree gchar *options = g_strconcat ("-cl-kernel-arg-info ", text->options, NULL);
  cl_int status = clBuildProgram (handle, 1, &context->device->id, options, NULL, NULL);

  if (status != CL_BUILD_PROGRAM_FAILURE && status != CL_INVALID_BUILD_OPTIONS)
    return gst_cl_check (status, "clBuildProgram", error);

  g_autofree gchar *log = read_log (context, handle, text->source);
  if (status == CL_INVALID_BUILD_OPTIONS)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "The OpenCL compiler refuses the build-options \"%s\":\n%s", text->options, log);
  /* Rusticl fails so on an unknown option too, and does not name it. */
  return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
      "The OpenCL code does not compile:\n%s\nThe options were: %s", log, options);
}

static gboolean
add_signature (GVariantBuilder *signatures, cl_kernel kernel, GError **error)
{
#define READ(what, value) \
  GST_CL_CALL (error, clGetKernelArgInfo, kernel, i, what, sizeof (value), &(value), NULL)
  g_auto (GVariantBuilder) arguments = G_VARIANT_BUILDER_INIT ((const GVariantType *) "a(ssuu)");
  gchar kernel_name[1024];
  cl_uint n_arguments;

  if (!GST_CL_CALL (error, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, sizeof kernel_name,
          kernel_name, NULL) ||
      !GST_CL_CALL (error, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof n_arguments,
          &n_arguments, NULL))
    return FALSE;

  for (cl_uint i = 0; i < n_arguments; i++) {
    gchar name[1024], type[1024];
    cl_uint address, access;

    if (!READ (CL_KERNEL_ARG_NAME, name) || !READ (CL_KERNEL_ARG_TYPE_NAME, type) ||
        !READ (CL_KERNEL_ARG_ADDRESS_QUALIFIER, address) ||
        !READ (CL_KERNEL_ARG_ACCESS_QUALIFIER, access))
      return FALSE;
    g_variant_builder_add (&arguments, "(ssuu)", name, type, address, access);
  }
  g_variant_builder_add (signatures, "{sa(ssuu)}", kernel_name, &arguments);
  return TRUE;
#undef READ
}

static GVariant *
read_signatures (cl_program handle, GError **error)
{
  g_auto (GVariantBuilder) signatures =
      G_VARIANT_BUILDER_INIT ((const GVariantType *) GST_CL_SIGNATURES_TYPE);
  cl_uint n_kernels = 0;

  if (!GST_CL_CALL (error, clCreateKernelsInProgram, handle, 0, NULL, &n_kernels))
    return NULL;

  g_autofree cl_kernel *kernels = g_new0 (cl_kernel, n_kernels);
  if (n_kernels > 0 &&
      !GST_CL_CALL (error, clCreateKernelsInProgram, handle, n_kernels, kernels, NULL))
    return NULL;

  gboolean ok = TRUE;
  for (guint i = 0; i < n_kernels; i++) {
    ok = ok && add_signature (&signatures, kernels[i], error);
    clReleaseKernel (kernels[i]);
  }
  return ok ? g_variant_ref_sink (g_variant_builder_end (&signatures)) : NULL;
}

/* An ENTRY_TYPE, or NULL if the driver gives no binary. */
static GVariant *
pack (const GstCLProgram *program, const GstCLProgramText *text)
{
  g_autofree guchar *binary = NULL;
  size_t size = 0;

  if (!text->check_only) {
    clGetProgramInfo (program->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    binary = g_malloc (size);
    if (!binary ||
        clGetProgramInfo (program->handle, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) !=
            CL_SUCCESS)
      return NULL;
  }
  return g_variant_ref_sink (
      g_variant_new ("(@ay@*s)", g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, binary, size, 1),
          program->signatures, program->warnings));
}

/* NULL if `entry` is, or if the driver refuses it. */
static GstCLProgram *
unpack (GstCLContext *context, GVariant *entry, const GstCLProgramText *text)
{
  if (!entry)
    return NULL;

  g_autoptr (GstCLProgram) program = program_new ();
  program->signatures = g_variant_get_child_value (entry, 1);
  g_variant_get_child (entry, 2, "s", &program->warnings);
  if (text->check_only)
    return g_steal_pointer (&program);

  g_autoptr (GVariant) bytes = g_variant_get_child_value (entry, 0);
  gsize size;
  const guchar *binary = g_variant_get_fixed_array (bytes, &size, 1);
  program->handle = clCreateProgramWithBinary (
      context->handle, 1, &context->device->id, &size, &binary, NULL, NULL);
  if (!program->handle || !build (context, program->handle, text, NULL))
    return NULL;
  return g_steal_pointer (&program);
}

static void
dump (const gchar *key, const GstCLProgramText *text)
{
  const gchar *folder = g_getenv ("GST_CL_DUMP_DIR");

  if (!folder || !*folder || text->check_only)
    return;

  g_autofree gchar *path = g_strdup_printf ("%s/%.16s.cl", folder, key);
  g_autoptr (GError) error = NULL;
  g_mkdir_with_parents (folder, 0777);
  if (!g_file_set_contents (path, text->source, -1, &error))
    g_printerr ("GST_CL_DUMP_DIR: %s\n", error->message);
}

/* Builds the source in the OpenCL context `where`. Sets *entry if that is wanted, and saves it. */
static GstCLProgram *
compile (GstCLContext *context, cl_context where, const gchar *key, const GstCLProgramText *text,
    GVariant **entry, GError **error)
{
  g_autoptr (GstCLProgram) program = program_new ();
  gboolean saves = gst_cl_disk_cache_is_writable ();
  cl_int status;

  GST_DEBUG_OBJECT (context, "building program %.16s", key);
  program->handle =
      clCreateProgramWithSource (where, 1, &(const gchar *){ text->source }, NULL, &status);
  if (!gst_cl_check (status, "clCreateProgramWithSource", error))
    return NULL;
  context->counts[GST_CL_COUNT_BUILDS]++;
  if (!build (context, program->handle, text, error))
    return NULL;
  program->warnings = read_warnings (context, program->handle, text->source);
  program->signatures = read_signatures (program->handle, error);
  if (!program->signatures)
    return NULL;

  g_autoptr (GVariant) packed = saves || entry ? pack (program, text) : NULL;
  if (saves && packed)
    gst_cl_disk_cache_save (key, packed);
  if (entry)
    *entry = g_steal_pointer (&packed);
  return g_steal_pointer (&program);
}

/* Builds where that holds up no live stream. NULL without an error if there is no such place. */
static GstCLProgram *
compile_aside (
    GstCLContext *context, const gchar *key, const GstCLProgramText *text, GError **error)
{
  cl_context where = context->n_builders > 0 && gst_cl_context_builds_in_background (context)
      ? gst_cl_build_context_enter (&context->for_builds, context->device)
      : NULL;
  g_autoptr (GVariant) entry = NULL;

  if (!where)
    return NULL;

  GstCLProgram *built = compile (context, where, key, text, &entry, error);
  g_clear_pointer (&built, gst_cl_cached_unref);
  gst_cl_build_context_leave (&context->for_builds);
  return unpack (context, entry, text);
}

static GstCLProgram *
make_program (GstCLContext *context, const gchar *key, const GstCLProgramText *text, GError **error)
{
  g_autoptr (GVariant) entry = gst_cl_disk_cache_load (key, G_VARIANT_TYPE (ENTRY_TYPE));
  GError *failure = NULL;

  dump (key, text);

  GstCLProgram *program = unpack (context, entry, text);
  if (!program)
    program = compile_aside (context, key, text, &failure);
  if (!program && !failure)
    program = compile (context, context->handle, key, text, NULL, &failure);
  if (failure)
    g_propagate_error (error, failure);
  return program;
}

gchar *
gst_cl_program_make_key (GstCLContext *context, const GstCLProgramText *text)
{
  const gchar *parts[] = { (ENTRY_TYPE), text->check_only ? "check" : "run", context->device->name,
    context->device->driver, text->options, text->source };
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    g_checksum_update (sum, (const guchar *) parts[i], (gssize) strlen (parts[i]) + 1);
  return g_strdup (g_checksum_get_string (sum));
}

/* NULL unless the program is in memory. */
GstCLProgram *
gst_cl_program_find (GstCLContext *context, const gchar *key)
{
  return gst_cl_cache_find (context->programs, key, strlen (key));
}

/* Builds the program if need be. A thread waits for no build but that of its own program. */
GstCLProgram *
gst_cl_program_get (GstCLContext *context, const GstCLProgramText *text, GError **error)
{
  g_autofree gchar *key = gst_cl_program_make_key (context, text);

  GST_OBJECT_LOCK (context);
  while (g_hash_table_contains (context->building, key))
    g_cond_wait (&context->built, GST_OBJECT_GET_LOCK (context));
  g_hash_table_add (context->building, key);
  GST_OBJECT_UNLOCK (context);

  GstCLProgram *program = gst_cl_program_find (context, key);
  if (!program)
    program = make_program (context, key, text, error);
  if (program)
    program = gst_cl_cache_add (context->programs, key, strlen (key), program);

  GST_CL_HOLD (GST_OBJECT_GET_LOCK (context));
  g_hash_table_remove (context->building, key);
  g_cond_broadcast (&context->built);
  return program;
}
