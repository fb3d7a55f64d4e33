/* Builds a user's kernel, and learns its arguments. */
#include "gstclkernel.h"

#include "device/gstclbuilder.h"
#include "graph/gstclscheduler.h"
#include "gstcloutline.h"
#include "memory/gstcltransfer.h"

#include <string.h>

GstCLKernel *
gst_cl_kernel_ref (GstCLKernel *kernel)
{
  return g_atomic_rc_box_acquire (kernel);
}

static void
kernel_clear (GstCLKernel *kernel)
{
  for (guint i = 0; i < kernel->n_arguments; i++) {
    g_free (kernel->arguments[i].name);
    g_free (kernel->arguments[i].type_name);
  }
  g_free (kernel->arguments);
  g_free (kernel->name);
  g_free (kernel->source);
  g_free (kernel->flags);
  g_free (kernel->warnings);
  for (guint i = 0; i < G_N_ELEMENTS (kernel->handles); i++)
    g_clear_pointer (&kernel->handles[i], clReleaseKernel);
}

void
gst_cl_kernel_unref (GstCLKernel *kernel)
{
  g_atomic_rc_box_release_full (kernel, (GDestroyNotify) kernel_clear);
}

/* Returns the arguments of the kernel `wanted`, or of the only one, and its name in *name. */
static GVariant *
choose (GVariant *signatures, const gchar *wanted, gchar **name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  gsize n_kernels = g_variant_n_children (signatures);

  for (gsize i = 0; i < n_kernels; i++) {
    g_autoptr (GVariant) arguments = NULL;
    const gchar *candidate;

    g_variant_get_child (signatures, i, "{&s@*}", &candidate, &arguments);
    if (wanted ? g_str_equal (wanted, candidate) : n_kernels == 1) {
      *name = g_strdup (candidate);
      return g_steal_pointer (&arguments);
    }
    g_string_append_printf (names, "%s%s", i ? ", " : "", candidate);
  }

  if (n_kernels == 0)
    g_set_error (error, GST_CL_ERROR_SETTINGS,
        "The code has no kernel. If it is helper functions, set pixel too");
  else if (wanted)
    g_set_error (error, GST_CL_ERROR_SETTINGS, "The code has no kernel \"%s\". It has: %s", wanted,
        names->str);
  else
    g_set_error (error, GST_CL_ERROR_SETTINGS,
        "The code has several kernels, so set kernel to one of: %s", names->str);
  return NULL;
}

static gboolean
read_image (GstCLArgument *argument, const gchar *type, cl_uint access)
{
  static const gchar *const images[] = { "image1d_t", "image2d_t", "image3d_t" };

  for (guint i = 0; i < G_N_ELEMENTS (images); i++) {
    if (g_str_has_suffix (type, images[i]))
      argument->n_dimensions = i + 1;
  }
  if (access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY) {
    argument->kind = GST_CL_ARGUMENT_WRITE_IMAGE;
    return argument->n_dimensions == 2;
  }
  argument->kind = GST_CL_ARGUMENT_READ_IMAGE;
  return argument->n_dimensions > 0 && access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

/* If only the compiler knows the argument's size, adds the statement that asks it to `probe`. */
static gboolean
read_argument (GstCLArgument *argument, GVariant *arguments, guint index, const GPtrArray *tokens,
    GString *probe, GError **error)
{
  cl_uint address, access;

  g_variant_get_child (
      arguments, index, "(ssuu)", &argument->name, &argument->type_name, &address, &access);
  /* PoCL's macros rename whatever is called as a built-in function is, such as `step`. */
  if (g_str_has_prefix (argument->name, "_cl_"))
    memmove (argument->name, argument->name + 4, strlen (argument->name) - 3);

  g_autofree gchar *bare = g_strstrip (g_strdelimit (g_strdup (argument->type_name), "*", ' '));
  g_autofree gchar *type = gst_cl_tokens_resolve_type (tokens, bare);
  gboolean is_image = access != CL_KERNEL_ARG_ACCESS_NONE && strstr (type, "image");
  if (is_image && !read_image (argument, type, access))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "The kernel's argument \"%s\" is a%s %s, but must be a number, a struct, a pointer, a "
        "sampler_t, a "
        "write_only image2d_t, or a read_only image1d_t, image2d_t or image3d_t",
        argument->name, access == CL_KERNEL_ARG_ACCESS_READ_WRITE ? " read_write" : "",
        argument->type_name);
  if (is_image)
    return TRUE;
  if (g_str_equal (type, "sampler_t")) {
    argument->kind = GST_CL_ARGUMENT_SAMPLER;
    argument->size = sizeof (cl_sampler);
    return TRUE;
  }

  argument->kind = address == CL_KERNEL_ARG_ADDRESS_GLOBAL ? GST_CL_ARGUMENT_GLOBAL
      : address == CL_KERNEL_ARG_ADDRESS_CONSTANT          ? GST_CL_ARGUMENT_CONSTANT
      : address == CL_KERNEL_ARG_ADDRESS_LOCAL             ? GST_CL_ARGUMENT_LOCAL
                                                           : GST_CL_ARGUMENT_VALUE;
  if (gst_cl_type_parse (g_str_equal (type, "void") ? "uchar" : type, &argument->type)) {
    argument->size = gst_cl_type_size (argument->type);
  } else {
    argument->type = (GstCLType){ NULL };
    g_string_append_printf (probe, "  gst_cl_sizes[%u] = sizeof (%s);\n", index, bare);
  }
  return TRUE;
}

static gboolean
has_either (GHashTable *names, const gchar *verb)
{
  g_autofree gchar *plain = g_strconcat (verb, "_imagei", NULL);
  g_autofree gchar *positive = g_strconcat (verb, "_imageui", NULL);

  return g_hash_table_contains (names, plain) || g_hash_table_contains (names, positive);
}

/* With kernels/codes.cl before it, if it may need that. */
static gchar *
complete (const gchar *source, guint spare_bits)
{
  if (!strstr (source, "_imagei") && !strstr (source, "_imageui"))
    return g_strdup (source);
  return g_strdup_printf ("#define GST_CL_SPARE_BITS %u\n%s%s", spare_bits,
      gst_cl_builtin_read_file ("codes.cl"), source);
}

static GstCLProgram *
build (GstCLClient *client, const gchar *source, const gchar *flags, GError **error)
{
  g_autofree gchar *text = complete (source, 0);

  return gst_cl_builder_get (client->context, gst_cl_builder_for_background (client),
      &(GstCLProgramText){ text, flags }, error);
}

/* Runs a kernel of one work-item, and returns the table that it has filled in. */
static GBytes *
run_probe (GstCLClient *client, cl_kernel handle, gsize size, GError **error)
{
  GstCLFrameInfo info = gst_cl_frame_info_of_table (size);
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  g_autoptr (GArray) launches = gst_cl_launches_new ();
  GstCLPlaneLaunch *launch = gst_cl_launches_add (launches, handle);

  launch->global_size[0] = launch->global_size[1] = 1;
  g_array_append_vals (launch->values, &(GstCLValue){ GST_CL_VALUE_OUTPUT }, 1);

  g_autoptr (GstCLNode) node =
      gst_cl_node_new_kernel (&info, (GstCLStorageSpec){ 0 }, inputs, launches);
  g_autoptr (GstCLStorage) table = gst_cl_scheduler_compute (node, client, error);
  return table ? gst_cl_transfer_read_bytes (client, table, error) : NULL;
}

static cl_kernel
create (const GstCLProgram *program, const gchar *name, GError **error)
{
  cl_int status;
  cl_kernel handle = clCreateKernel (program->handle, name, &status);

  return gst_cl_check (status, "clCreateKernel", error) ? handle : NULL;
}

/* OpenCL has no query for the size of a struct, and not every driver checks it. So a second program
 * computes it. */
static gboolean
measure_structs (GstCLKernel *kernel, GstCLClient *client, const gchar *source, const gchar *flags,
    const gchar *probe, GError **error)
{
  g_autofree gchar *text = g_strdup_printf (
      "%s\nkernel void gst_cl_probe (global uint *gst_cl_sizes)\n{\n%s}\n", source, probe);
  g_autoptr (GstCLProgram) program = build (client, text, flags, error);
  cl_kernel handle = program ? create (program, "gst_cl_probe", error) : NULL;

  if (!handle)
    return FALSE;

  g_autoptr (GBytes) bytes =
      run_probe (client, handle, kernel->n_arguments * sizeof (cl_uint), error);
  clReleaseKernel (handle);
  for (guint i = 0; bytes && i < kernel->n_arguments; i++) {
    if (kernel->arguments[i].size == 0 && kernel->arguments[i].n_dimensions == 0)
      kernel->arguments[i].size = MAX (((const cl_uint *) g_bytes_get_data (bytes, NULL))[i], 1);
  }
  return bytes != NULL;
}

static void
read_habits (GstCLKernel *kernel, const GPtrArray *tokens)
{
  static const gchar *const positions[] = { "get_global_id", "get_group_id", NULL };
  static const gchar *const columns[] = { "x", "col", "column", NULL };
  static const gchar *const third[] = { "z", "s2", NULL };
  g_autoptr (GArray) outline = gst_cl_outline_new (tokens);
  g_autoptr (GHashTable) reached = gst_cl_outline_reach (outline, kernel->name);

  /* A kernel that a macro defines is not in the outline. */
  if (g_hash_table_size (reached) == 1)
    gst_cl_tokens_add_used (tokens, FALSE, reached);
  kernel->reads_codes = has_either (reached, "read");
  kernel->writes_codes = has_either (reached, "write");
  kernel->ignores_rows = TRUE;
  for (guint k = 0; k < outline->len; k++) {
    const GstCLDefinition *definition = &g_array_index (outline, GstCLDefinition, k);

    for (guint i = definition->body;
         g_hash_table_contains (reached, definition->name) && i < definition->end; i++) {
      const gchar *text = gst_cl_tokens_text (tokens, i);

      kernel->ignores_rows &=
          !g_strv_contains (positions, text) || *gst_cl_tokens_text (tokens, i + 2) == '0';
      kernel->swaps_axes |= g_str_equal (text, "get_global_id") &&
          *gst_cl_tokens_text (tokens, i + 2) == '1' &&
          *gst_cl_tokens_text (tokens, i - 1) == '=' &&
          g_strv_contains (columns, gst_cl_tokens_text (tokens, i - 2));
      kernel->names_blue |=
          *text == '.' && g_strv_contains (third, gst_cl_tokens_text (tokens, i + 1));
    }
  }
}

/* Kernels from libraries often leave types and sizes to macros. */
static void
suggest_options (GError **error)
{
  if (error &&
      g_regex_match_simple ("undeclared identifier|unknown type name|is undefined",
          (*error)->message, G_REGEX_RAW, 0)) {
    GError *longer = g_error_new ((*error)->domain, (*error)->code,
        "%s\nIf the code expects macros, define them with build-options=\"-DNAME=VALUE\"",
        (*error)->message);

    g_clear_error (error);
    *error = longer;
  }
}

/* `name` may be NULL if the source has one kernel. The error may be GST_CL_ERROR_NOT_YET. */
GstCLKernel *
gst_cl_kernel_new (
    GstCLClient *client, const gchar *source, const gchar *flags, const gchar *name, GError **error)
{
  g_autoptr (GstCLProgram) program = build (client, source, flags, error);
  if (!program) {
    suggest_options (error);
    return NULL;
  }

  g_autoptr (GstCLKernel) kernel = g_atomic_rc_box_new0 (GstCLKernel);
  g_autoptr (GVariant) arguments = choose (program->signatures, name, &kernel->name, error);
  if (!arguments)
    return NULL;

  g_autoptr (GPtrArray) tokens = gst_cl_tokens_new (source);
  g_autoptr (GString) probe = g_string_new (NULL);
  read_habits (kernel, tokens);
  kernel->source = g_strdup (source);
  kernel->flags = g_strdup (flags);
  kernel->warnings = g_strdup (program->warnings);
  kernel->n_arguments = g_variant_n_children (arguments);
  kernel->arguments = g_new0 (GstCLArgument, kernel->n_arguments);
  for (guint i = 0; i < kernel->n_arguments; i++) {
    if (!read_argument (&kernel->arguments[i], arguments, i, tokens, probe, error))
      return NULL;
  }
  if (probe->len > 0 && !measure_structs (kernel, client, source, flags, probe->str, error))
    return NULL;

  cl_device_id device = client->context->device->id;
  kernel->handles[0] = create (program, kernel->name, error);
  if (!kernel->handles[0] ||
      !GST_CL_CALL (error, clGetKernelWorkGroupInfo, kernel->handles[0], device,
          CL_KERNEL_WORK_GROUP_SIZE, sizeof kernel->max_group, &kernel->max_group, NULL) ||
      !GST_CL_CALL (error, clGetKernelWorkGroupInfo, kernel->handles[0], device,
          CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof kernel->required_group, kernel->required_group,
          NULL))
    return NULL;
  return g_steal_pointer (&kernel);
}

/* The kernel owns it. It may wait for a build. */
cl_kernel
gst_cl_kernel_get_handle (
    GstCLKernel *kernel, guint spare_bits, GstCLClient *client, GError **error)
{
  if (kernel->handles[spare_bits])
    return kernel->handles[spare_bits];

  g_autofree gchar *text = complete (kernel->source, spare_bits);
  g_autoptr (GstCLProgram) program =
      gst_cl_program_get (client->context, &(GstCLProgramText){ text, kernel->flags }, error);
  return kernel->handles[spare_bits] = program ? create (program, kernel->name, error) : NULL;
}
