/* The text of a user's code, read from whichever properties give it. */
#include "gstclcodetext.h"

#include "gstclsource.h"

/* Leaves *result NULL if neither property is set. */
static gboolean
read_either (const GstCLSettings *settings, const gchar *text_property, const gchar *file_property,
    const GstCLOptions *options, gchar **result, GError **error)
{
  const gchar *text = gst_cl_settings_get_string (settings, text_property);
  const gchar *file = gst_cl_settings_get_string (settings, file_property);

  if (text && file)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "Both %s and %s are set. Set only one",
        text_property, file_property);
  if (!text && !file)
    return TRUE;
  *result = text ? gst_cl_source_from_text (text, text_property, options, error)
                 : gst_cl_source_from_file (file, options, error);
  return *result != NULL;
}

GstCLCodeText *
gst_cl_code_text_new (const gchar *statements, const gchar *helpers, GError **error)
{
  g_autoptr (GstCLOptions) options = gst_cl_options_parse (NULL, NULL);
  GstCLCodeText *text = g_new0 (GstCLCodeText, 1);

  text->flags = g_strdup (options->flags);
  text->statements = gst_cl_source_from_text (statements, "statements", options, error);
  text->source =
      text->statements ? gst_cl_source_from_text (helpers, "helpers", options, error) : NULL;
  if (!text->source)
    g_clear_pointer (&text, gst_cl_code_text_free);
  return text;
}

GstCLCodeText *
gst_cl_code_text_read (const GstCLSettings *settings, GError **error)
{
  g_autoptr (GstCLOptions) options =
      gst_cl_options_parse (gst_cl_settings_get_string (settings, "build-options"), error);
  g_autofree gchar *statements = NULL;
  g_autofree gchar *source = NULL;

  if (!options || !read_either (settings, "pixel", "pixel-location", options, &statements, error) ||
      !read_either (settings, "source", "location", options, &source, error))
    return NULL;

  GstCLCodeText *text = g_new0 (GstCLCodeText, 1);
  text->statements = g_steal_pointer (&statements);
  text->source = g_strconcat (options->defines, source, NULL);
  text->has_source = source != NULL;
  text->flags = g_strdup (options->flags);
  return text;
}

gboolean
gst_cl_code_text_changed (const GstCLSettings *settings)
{
  static const gchar *const names[] = { "pixel", "pixel-location", "source", "location", "kernel",
    "build-options" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (gst_cl_settings_changed (settings, names[i]))
      return TRUE;
  }
  return FALSE;
}

void
gst_cl_code_text_free (GstCLCodeText *text)
{
  g_free (text->statements);
  g_free (text->source);
  g_free (text->flags);
  g_free (text);
}
