/* Finds a role for each of a hand-written kernel's arguments. A uniform of its name comes first. */
#include "gstclarguments.h"

#include <string.h>

#define REFUSE(error, ...) GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, __VA_ARGS__)

typedef struct {
  const gchar *name;
  GstCLRole role;
} Name;

static const Name numbers[] = { { "index", GST_CL_ROLE_INDEX },
  { "iteration", GST_CL_ROLE_ITERATION }, { "time", GST_CL_ROLE_TIME },
  { "plane", GST_CL_ROLE_PLANE }, { "width", GST_CL_ROLE_WIDTH }, { "height", GST_CL_ROLE_HEIGHT },
  { NULL } };
static const Name suffixes[] = { { "_length", GST_CL_ROLE_LENGTH }, { "_width", GST_CL_ROLE_WIDTH },
  { "_height", GST_CL_ROLE_HEIGHT }, { "_stride", GST_CL_ROLE_STRIDE }, { NULL } };
static const Name pointers[] = { { "dst", GST_CL_ROLE_OUTPUT },
  { "previous", GST_CL_ROLE_PREVIOUS }, { "result", GST_CL_ROLE_RESULT }, { NULL } };

static gboolean
look_up (const Name *names, const gchar *name, GstCLRole *role)
{
  for (; name && names->name; names++) {
    if (g_str_equal (names->name, name)) {
      *role = names->role;
      return TRUE;
    }
  }
  return FALSE;
}

/* The argument whose name is the first `length` letters of `name`, or -1. */
static gint
index_of (const GstCLKernel *kernel, const gchar *name, gsize length)
{
  for (guint i = 0; i < kernel->n_arguments; i++) {
    if (strncmp (kernel->arguments[i].name, name, length) == 0 &&
        !kernel->arguments[i].name[length])
      return (gint) i;
  }
  return -1;
}

static gboolean
has_argument (const GstCLKernel *kernel, const gchar *name)
{
  return index_of (kernel, name, strlen (name)) >= 0;
}

static gboolean
bind_value (GstCLBound *bound, const GstCLArgument *argument, const GValue *value, GError **error)
{
  guint8 bytes[GST_CL_MAX_TYPE_BYTES] = { 0 };

  if (argument->type.scalar) {
    if (!gst_cl_value_convert (value, argument->name, argument->type, bytes, error))
      return FALSE;
    bound->bytes = g_bytes_new (bytes, argument->size);
    return TRUE;
  }

  bound->bytes = gst_cl_data_from_value (value, argument->name, argument->type, 1, error);
  return bound->bytes &&
      (g_bytes_get_size (bound->bytes) == argument->size ||
          REFUSE (error, "The uniform has %zu bytes, but the struct has %zu, padding included",
              g_bytes_get_size (bound->bytes), argument->size));
}

static gboolean
bind_scratch (GstCLBound *bound, const GstCLArgument *argument, const GValue *value,
    const GstCLContext *context, GError **error)
{
  cl_uint length = 0;

  if (!gst_cl_value_convert (value, argument->name, gst_cl_type_vector ("uint", 1), &length, error))
    return FALSE;
  *bound = (GstCLBound){ GST_CL_ROLE_SCRATCH, .length = length };
  return (length > 0 && length <= context->max_local_bytes / argument->size) ||
      REFUSE (error, "Its length is %u, and the local memory of %s holds 1 to %zu", length,
          context->device->name, (gsize) context->max_local_bytes / argument->size);
}

static gboolean
bind_uniform (GstCLBound *bound, const GstCLArgument *argument, const GstStructure *uniforms,
    GstCLTables *tables, GstCLArena *arena, GError **error)
{
  const GValue *value = gst_structure_get_value (uniforms, argument->name);
  const GstCLContext *context = arena->context;

  if (argument->kind == GST_CL_ARGUMENT_VALUE)
    return bind_value (bound, argument, value, error);
  if (argument->kind == GST_CL_ARGUMENT_LOCAL)
    return bind_scratch (bound, argument, value, context, error);

  bound->role = GST_CL_ROLE_TABLE;
  if (argument->kind == GST_CL_ARGUMENT_READ_IMAGE) {
    bound->table = gst_cl_tables_get_image (
        tables, argument->name, uniforms, argument->n_dimensions, arena, error);
    return bound->table != NULL;
  }

  g_autoptr (GBytes) data =
      gst_cl_data_from_value (value, argument->name, argument->type, argument->size, error);
  if (!data)
    return FALSE;
  if (argument->kind == GST_CL_ARGUMENT_CONSTANT &&
      g_bytes_get_size (data) > context->max_constant_bytes)
    return REFUSE (error,
        "The uniform has %zu bytes, and the constant memory of %s holds %zu. Make it global const",
        g_bytes_get_size (data), context->device->name, (gsize) context->max_constant_bytes);
  bound->length = g_bytes_get_size (data) / argument->size;
  bound->table = gst_cl_tables_get_buffer (tables, argument->name, data, arena, error);
  return bound->table != NULL;
}

static gboolean
is_input_pointer (const gchar *name)
{
  return g_str_equal (name, "src") ||
      (g_str_has_prefix (name, "src") &&
          g_ascii_string_to_unsigned (name + 3, 10, 0, G_MAXUINT, NULL, NULL));
}

static gboolean
bind_memory (
    GstCLBoundKernel *call, GstCLBound *bound, const GstCLArgument *argument, GError **error)
{
  const gchar *name = argument->name;
  gboolean is_global = argument->kind == GST_CL_ARGUMENT_GLOBAL;

  if (argument->kind == GST_CL_ARGUMENT_WRITE_IMAGE) {
    gboolean is_state = g_str_equal (name, "next_state");

    bound->role = is_state ? GST_CL_ROLE_NEXT_STATE : GST_CL_ROLE_OUTPUT;
  } else if (argument->n_dimensions == 2 && g_str_equal (name, "previous")) {
    bound->role = GST_CL_ROLE_PREVIOUS;
  } else if (argument->n_dimensions == 2 && g_str_equal (name, "state") &&
      has_argument (call->kernel, "next_state")) {
    bound->role = GST_CL_ROLE_STATE;
  } else if (argument->n_dimensions == 2 || (is_global && is_input_pointer (name))) {
    *bound = (GstCLBound){ GST_CL_ROLE_INPUT, (gint) call->n_inputs++ };
  } else if (!is_global || !look_up (pointers, name, &bound->role)) {
    return REFUSE (error, "It has no value. Give it %s in uniforms%s",
        argument->kind == GST_CL_ARGUMENT_LOCAL ? "a length" : "an array, bytes or a file's name",
        is_global ? ", or call it src, dst or result" : "");
  }

  if (bound->role == GST_CL_ROLE_OUTPUT &&
      gst_cl_bound_kernel_find (call, bound->role, 0) != argument)
    return REFUSE (error, "The kernel has an output already. A second one must be next_state");
  if (bound->role != GST_CL_ROLE_RESULT)
    return call->n_inputs <= GST_CL_MAX_INPUTS ||
        REFUSE (error, "A kernel has at most %d inputs", GST_CL_MAX_INPUTS);
  bound->length = call->options.result_size / argument->size;
  return bound->length > 0 ||
      REFUSE (error, "Set result-size to how many bytes it has, at least %zu", argument->size);
}

/* NAME_length and its like, where NAME is an argument that has such a thing. */
static gboolean
bind_description (const GstCLBoundKernel *call, GstCLBound *bound, const gchar *name)
{
  const gchar *suffix = strrchr (name, '_');

  if (!look_up (suffixes, suffix, &bound->role))
    return FALSE;
  bound->of = index_of (call->kernel, name, suffix - name);
  if (bound->of < 0)
    return FALSE;

  const GstCLBound *other = &call->bound[bound->of];
  if (bound->role == GST_CL_ROLE_LENGTH)
    return other->length > 0;
  return other->role >= GST_CL_ROLE_INPUT && other->role <= GST_CL_ROLE_PREVIOUS &&
      (bound->role != GST_CL_ROLE_STRIDE || !call->kernel->arguments[bound->of].n_dimensions);
}

static gboolean
bind_number (GstCLBoundKernel *call, guint i, GError **error)
{
  const GstCLArgument *argument = &call->kernel->arguments[i];
  GstCLBound *bound = &call->bound[i];
  gboolean is_scalar = argument->type.scalar && argument->type.width == 1;
  /* FFmpeg's program_opencl passes the frame's number second, whatever it is called. */
  gboolean may_be_index = is_scalar && i == 1 &&
      call->kernel->arguments[0].kind == GST_CL_ARGUMENT_WRITE_IMAGE &&
      g_str_equal (argument->type.scalar->name, "uint");

  bound->of = -1;
  if (is_scalar &&
      (look_up (numbers, argument->name, &bound->role) ||
          bind_description (call, bound, argument->name)) &&
      !(may_be_index && bound->role == GST_CL_ROLE_TIME))
    return TRUE;
  bound->role = GST_CL_ROLE_INDEX;
  return may_be_index ||
      REFUSE (error, "It has no value. Give it %s in uniforms",
          argument->type.scalar ? "one" : "bytes or a file's name");
}

static gboolean
bind (GstCLBoundKernel *call, guint i, const GstStructure *uniforms, GstCLTables *tables,
    GstCLArena *arena, GError **error)
{
  const GstCLArgument *argument = &call->kernel->arguments[i];
  gboolean ok;

  if (uniforms && gst_structure_has_field (uniforms, argument->name) &&
      argument->kind != GST_CL_ARGUMENT_WRITE_IMAGE)
    ok = bind_uniform (&call->bound[i], argument, uniforms, tables, arena, error);
  else if (argument->kind == GST_CL_ARGUMENT_VALUE)
    ok = bind_number (call, i, error);
  else
    ok = bind_memory (call, &call->bound[i], argument, error);
  if (!ok)
    g_prefix_error (error, "Cannot bind the kernel's argument \"%s\" (%s). ", argument->name,
        argument->type_name);
  return ok;
}

static gboolean
check_frames (const GstCLBoundKernel *call, GError **error)
{
  const GstCLArgument *input = gst_cl_bound_kernel_find (call, GST_CL_ROLE_INPUT, 0);
  const GstCLArgument *output = gst_cl_bound_kernel_find (call, GST_CL_ROLE_OUTPUT, 0);

  if (!output && !gst_cl_bound_kernel_find (call, GST_CL_ROLE_RESULT, 0))
    return REFUSE (error,
        "The kernel \"%s\" has no output. Give it a write_only image2d_t, or a global pointer "
        "called dst or result",
        call->kernel->name);
  if (input && output && call->options.iterations > 1 &&
      input->n_dimensions != output->n_dimensions)
    return REFUSE (error,
        "With iterations, \"%s\" and \"%s\" swap, so both must be images or both pointers",
        input->name, output->name);
  return TRUE;
}

static gboolean
choose_local_size (GstCLBoundKernel *call, GError **error)
{
  const GstCLKernel *kernel = call->kernel;
  const size_t *required = kernel->required_group;
  size_t *local = call->options.local_size;

  if (local[0] == 0)
    memcpy (local, required, sizeof call->options.local_size);
  if (required[0] && (local[0] != required[0] || local[1] != required[1] || required[2] != 1))
    return REFUSE (error, "local-size is <%zu,%zu>, but the kernel requires %zu by %zu by %zu",
        local[0], local[1], required[0], required[1], required[2]);
  return local[0] * local[1] <= kernel->max_group ||
      REFUSE (error, "local-size is <%zu,%zu>, but a group of this kernel has at most %zu items",
          local[0], local[1], kernel->max_group);
}

GstCLBoundKernel *
gst_cl_bound_kernel_new (GstCLKernel *kernel, const GstStructure *uniforms,
    GstCLKernelOptions options, GstCLTables *tables, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLBoundKernel) call =
      g_malloc0 (sizeof (GstCLBoundKernel) + kernel->n_arguments * sizeof (GstCLBound));

  call->kernel = gst_cl_kernel_ref (kernel);
  call->options = options;
  /* Values come last, since they may describe the others. */
  for (gint values = FALSE; values <= TRUE; values++) {
    for (guint i = 0; i < kernel->n_arguments; i++) {
      if ((kernel->arguments[i].kind == GST_CL_ARGUMENT_VALUE) == values &&
          !bind (call, i, uniforms, tables, arena, error))
        return NULL;
    }
  }
  return check_frames (call, error) && choose_local_size (call, error) ? g_steal_pointer (&call)
                                                                       : NULL;
}

void
gst_cl_bound_kernel_free (GstCLBoundKernel *call)
{
  for (guint i = 0; i < call->kernel->n_arguments; i++) {
    g_clear_pointer (&call->bound[i].bytes, g_bytes_unref);
    g_clear_pointer (&call->bound[i].table, gst_cl_storage_unref);
  }
  gst_cl_kernel_unref (call->kernel);
  g_free (call);
}

/* The first argument with that role, or NULL. `of` is an input's number, and otherwise 0. */
const GstCLArgument *
gst_cl_bound_kernel_find (const GstCLBoundKernel *call, GstCLRole role, gint of)
{
  for (guint i = 0; i < call->kernel->n_arguments; i++) {
    if (call->bound[i].role == role && call->bound[i].of == of)
      return &call->kernel->arguments[i];
  }
  return NULL;
}

gboolean
gst_cl_bound_kernel_uses (const GstCLBoundKernel *call, const gchar *uniform)
{
  gsize length = strlen (uniform);
  gint i = index_of (call->kernel, uniform, length);

  if (i < 0 && g_str_has_suffix (uniform, "_shape"))
    i = index_of (call->kernel, uniform, length - strlen ("_shape"));
  return i >= 0 && call->bound[i].role <= GST_CL_ROLE_SCRATCH;
}
