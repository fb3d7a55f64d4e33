/* The text of a user's code, read from whichever properties give it. */
#include "gstclcodetext.h"

#include "gstcloutline.h"
#include "gstclsource.h"

#include <string.h>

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
  if (text && !strpbrk (text, "=(;#") && g_file_test (text, G_FILE_TEST_IS_REGULAR))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "%s takes code, and \"%s\" is a file. Set %s to it", text_property, text, file_property);
  if (file && strpbrk (file, "=;") && !g_file_test (file, G_FILE_TEST_EXISTS))
    return GST_CL_FAIL (error, GST_CL_ERROR_NOT_FOUND,
        "There is no file \"%s\". If that is code, set %s to it, and not %s", file,
        strchr (file, '{') ? text_property : "pixel", file_property);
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

/* Whether the code has one of the words outside its directives. NULL stands for any. */
static gboolean
has_word (const gchar *code, const gchar *const *words)
{
  g_autoptr (GPtrArray) tokens = gst_cl_tokens_new (code);

  for (guint i = 0; i < tokens->len; i++) {
    const GstCLToken *token = tokens->pdata[i];

    if (!token->in_directive && (!words || g_strv_contains (words, token->text)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_function (const gchar *code)
{
  static const gchar *const keywords[] = { "if", "for", "while", "switch", NULL };
  g_autoptr (GPtrArray) tokens = gst_cl_tokens_new (code);
  g_autoptr (GArray) outline = gst_cl_outline_new (tokens);

  for (guint i = 0; i < outline->len; i++) {
    const GstCLDefinition *definition = &g_array_index (outline, GstCLDefinition, i);

    if (!definition->is_macro && !g_strv_contains (keywords, definition->name))
      return TRUE;
  }
  return FALSE;
}

/* For code that is in the wrong property, where the compiler's errors would not say so. */
static gboolean
check_kinds (
    const GstCLSettings *settings, const gchar *statements, const gchar *source, GError **error)
{
  static const gchar *const kernel[] = { "kernel", "__kernel", NULL },
                            *const color[] = { "c", NULL };
  gboolean is_file =
      gst_cl_settings_get_string (settings, statements ? "pixel-location" : "location") != NULL;
  const gchar *for_pixels = is_file ? "pixel-location" : "pixel",
              *for_kernels = is_file ? "location" : "source";

  if (statements && has_word (statements, kernel) && has_function (statements))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "%s takes statements for one pixel, and this is a kernel. Set %s to it", for_pixels,
        for_kernels);
  if (!statements && source && !has_word (source, kernel) && !has_function (source) &&
      has_word (source, color))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "%s takes a kernel, and this looks like statements for one pixel. Set %s to it",
        for_kernels, for_pixels);
  return TRUE;
}

GstCLCodeText *
gst_cl_code_text_read (const GstCLSettings *settings, GError **error)
{
  g_autoptr (GstCLOptions) options =
      gst_cl_options_parse (gst_cl_settings_get_string (settings, "build-options"), error);
  g_autofree gchar *statements = NULL;
  g_autofree gchar *source = NULL;

  if (!options || !read_either (settings, "pixel", "pixel-location", options, &statements, error) ||
      !read_either (settings, "source", "location", options, &source, error) ||
      !check_kinds (settings, statements, source, error))
    return NULL;

  GstCLCodeText *text = g_new0 (GstCLCodeText, 1);
  text->is_blank = statements && !has_word (statements, NULL);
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
