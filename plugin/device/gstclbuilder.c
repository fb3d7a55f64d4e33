/* Builds the programs of a live stream in the background. Each element has a builder of its own, so
 * that no stream's programs queue behind another's. */
#include "gstclbuilder.h"

#define MAX_THREADS 8

typedef struct {
  gchar *key;
  GstCLProgramText text;
  GError *error;
} Request;

static void
request_free (Request *request)
{
  g_free (request->key);
  g_free ((gchar *) request->text.source);
  g_free ((gchar *) request->text.options);
  g_clear_error (&request->error);
  g_free (request);
}

static void
build (Request *request, GstCLBuilder *builder)
{
  GError *error = NULL;
  g_autoptr (GstCLProgram) program = gst_cl_program_get (builder->context, &request->text, &error);
  GST_CL_HOLD (&builder->lock);

  request->error = error;
  if (program)
    g_hash_table_remove (builder->requests, request->key);
  else
    g_clear_pointer ((gchar **) &request->text.source, g_free);
}

/* The context must outlive it. */
GstCLBuilder *
gst_cl_builder_new (GstCLContext *context)
{
  GstCLBuilder *builder = g_new0 (GstCLBuilder, 1);

  builder->context = context;
  context->n_builders++;
  /* Half of the cores are left to the streams. */
  builder->threads = g_thread_pool_new ((GFunc) build, builder,
      CLAMP ((gint) g_get_num_processors () / 2, 1, MAX_THREADS), FALSE, NULL);
  builder->requests =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) request_free);
  builder->kept = g_hash_table_new_full (NULL, NULL, gst_cl_cached_unref, NULL);
  g_mutex_init (&builder->lock);
  return builder;
}

/* Drops the builds that have not begun, and waits for the others: a process that exits under a
 * driver's compiler may crash. */
void
gst_cl_builder_free (GstCLBuilder *builder)
{
  g_thread_pool_free (builder->threads, TRUE, TRUE);
  builder->context->n_builders--;
  g_hash_table_unref (builder->requests);
  g_hash_table_unref (builder->kept);
  g_clear_pointer (&builder->foreseen, g_ptr_array_unref);
  g_mutex_clear (&builder->lock);
  g_free (builder);
}

/* Without a builder this waits for the program. With one it never waits: the error is then
 * GST_CL_ERROR_NOT_YET until the program is in memory, or its build has failed. */
GstCLProgram *
gst_cl_builder_get (
    GstCLContext *context, GstCLBuilder *builder, const GstCLProgramText *text, GError **error)
{
  if (!builder)
    return gst_cl_program_get (context, text, error);

  g_autofree gchar *key = gst_cl_program_make_key (context, text);
  GST_CL_HOLD (&builder->lock);
  GstCLProgram *program = gst_cl_program_find (context, key);
  Request *request = g_hash_table_lookup (builder->requests, key);

  if (program)
    return program;
  if (!request) {
    request = g_new (Request, 1);
    *request = (Request){ g_steal_pointer (&key),
      { g_strdup (text->source), g_strdup (text->options), text->check_only } };
    g_hash_table_insert (builder->requests, request->key, request);
    g_thread_pool_push (builder->threads, request, NULL);
  }
  if (request->error)
    g_propagate_error (error, g_error_copy (request->error));
  else
    g_set_error (error, GST_CL_ERROR_NOT_YET, "The program is being built");
  return NULL;
}

/* For the client's streaming thread: what to give gst_cl_builder_get(). */
GstCLBuilder *
gst_cl_builder_for_background (GstCLClient *client)
{
  return client->builder && client->builder->has_started &&
          gst_cl_context_builds_in_background (client->context)
      ? client->builder
      : NULL;
}

/* Takes over a kernel that was built ahead, so that its cache does not drop it. It may be NULL. */
void
gst_cl_builder_keep (GstCLBuilder *builder, gpointer cached)
{
  if (cached)
    g_hash_table_add (builder->kept, cached);
}

/* Whether a stream on a CPU should stop for a build, rather than go on with slower kernels. */
gboolean
gst_cl_builder_would_rather_wait (GstCLBuilder *builder)
{
  return !gst_cl_context_builds_in_background (builder->context) &&
      (builder->is_late || builder->n_kernels_seen != builder->context->n_kernels_made);
}
