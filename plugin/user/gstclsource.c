/* Reads users' code. Included files are pasted in, so that every cache, the drivers'
 * too, sees a change to one; #line keeps the compiler's messages pointing at the right place. */
#include "gstclsource.h"

#include "base/gstclfile.h"
#include "generator/gstcltokens.h"

#include <string.h>

#define MAX_SOURCE_BYTES (16 << 20)

typedef struct {
  const GstCLOptions *options;
  GString *text;
  /* Files that must not be pasted now: those that are open, and those with #pragma once. */
  GHashTable *barred;
} Expansion;

static gboolean paste_file (Expansion *expansion, const gchar *path, GError **error);

GstCLOptions *
gst_cl_options_parse (const gchar *build_options, GError **error)
{
  g_autoptr (GString) defines = g_string_new (NULL);
  g_autoptr (GString) flags = g_string_new (NULL);
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) words = NULL;

  if (build_options && !g_shell_parse_argv (build_options, NULL, &words, &cause) &&
      cause->code != G_SHELL_ERROR_EMPTY_STRING) {
    g_set_error (error, GST_CL_ERROR_SETTINGS, "Cannot read build-options: %s", cause->message);
    return NULL;
  }

  GstCLOptions *options = g_new0 (GstCLOptions, 1);
  options->include_folders = g_ptr_array_new_with_free_func (g_free);
  for (gchar **word = words; word && *word; word++) {
    gboolean is_define = g_str_has_prefix (*word, "-D");

    if ((!is_define && !g_str_has_prefix (*word, "-I")) || (!(*word)[2] && !word[1])) {
      g_string_append_printf (flags, "%s%s", flags->len ? " " : "", *word);
      continue;
    }

    const gchar *value = (*word)[2] ? *word + 2 : *++word;
    gint name_length = (gint) strcspn (value, "=");
    if (is_define)
      g_string_append_printf (defines, "#define %.*s %s\n", name_length, value,
          value[name_length] ? value + name_length + 1 : "1");
    else
      g_ptr_array_add (options->include_folders, g_strdup (value));
  }
  options->defines = g_strdup (defines->str);
  options->flags = g_strdup (flags->str);
  return options;
}

void
gst_cl_options_free (GstCLOptions *options)
{
  g_free (options->defines);
  g_ptr_array_unref (options->include_folders);
  g_free (options->flags);
  g_free (options);
}

static void
mark_line (GString *text, guint line, const gchar *label)
{
  g_autofree gchar *escaped = g_strescape (label, NULL);

  g_string_append_printf (text, "\n#line %u \"%s\"\n", line, escaped);
}

static gchar *
find_include (const GstCLOptions *options, const gchar *folder, const gchar *name)
{
  for (guint i = 0; i <= options->include_folders->len; i++) {
    g_autofree gchar *base =
        g_canonicalize_filename (i == 0 ? folder : options->include_folders->pdata[i - 1], NULL);
    g_autofree gchar *path = g_canonicalize_filename (name, base);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return g_steal_pointer (&path);
  }
  return NULL;
}

/* `name` is at the opening quote or bracket. Returns the length of it all, or 0 if it is neither.
 */
static gsize
include_length (const gchar *name)
{
  gsize length = strcspn (name + 1, "\">\n") + 1;

  return (*name == '"' || *name == '<') && name[length] && name[length] != '\n' ? length + 1 : 0;
}

static gboolean
paste_include (
    Expansion *expansion, const gchar *name, gsize length, const gchar *folder, GError **error)
{
  g_autofree gchar *file = length ? g_strndup (name + 1, length - 2) : NULL;
  g_autofree gchar *path = file ? find_include (expansion->options, folder, file) : NULL;

  if (path)
    return paste_file (expansion, path, error);

  /* An #if may rule this line out, which only the compiler can tell. */
  if (file)
    g_string_append_printf (expansion->text, "#error cannot find the included file \"%s\"", file);
  else
    g_string_append (expansion->text, "#error an included file must be named in quotes //");
  return TRUE;
}

static gboolean
paste (Expansion *expansion, const gchar *source, const gchar *label, const gchar *folder,
    gboolean *once, GError **error)
{
  g_autoptr (GPtrArray) tokens = gst_cl_tokens_new (source);
  gboolean has_includes = FALSE;
  gsize done = 0;

  mark_line (expansion->text, 1, label);
  for (guint i = 0; i + 1 < tokens->len; i++) {
    const GstCLToken *token = tokens->pdata[i], *word = tokens->pdata[i + 1];
    gboolean ends_branch = gst_cl_tokens_directive_at (tokens, i, "endif") ||
        gst_cl_tokens_directive_at (tokens, i, "else");

    if (gst_cl_tokens_directive_at (tokens, i, "include") && i + 2 < tokens->len) {
      const GstCLToken *name = tokens->pdata[i + 2];
      gsize length = include_length (source + name->start);

      g_string_append_len (expansion->text, source + done, (gssize) (token->start - done));
      if (!paste_include (expansion, source + name->start, length, folder, error))
        return FALSE;
      if (length)
        mark_line (expansion->text, name->line, label);
      done = name->start + length;
      has_includes = TRUE;
    } else if (ends_branch && has_includes) {
      /* The compiler skips a #line in a branch that is not taken, but counts the pasted lines. */
      g_string_append_len (expansion->text, source + done, (gssize) (word->end - done));
      mark_line (expansion->text, word->line, label);
      done = word->end;
    } else if (gst_cl_tokens_directive_at (tokens, i, "pragma") &&
        g_str_equal (gst_cl_tokens_text (tokens, i + 2), "once")) {
      g_string_append_len (expansion->text, source + done, (gssize) (token->start - done));
      done = ((const GstCLToken *) tokens->pdata[i + 2])->end;
      *once = TRUE;
    }
  }
  g_string_append_printf (expansion->text, "%s\n", source + done);
  return expansion->text->len <= MAX_SOURCE_BYTES ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "With its included files, %s is over the limit of %d bytes", label, MAX_SOURCE_BYTES);
}

static gboolean
paste_file (Expansion *expansion, const gchar *path, GError **error)
{
  g_autofree gchar *canonical = g_canonicalize_filename (path, NULL);
  g_autofree gchar *folder = g_path_get_dirname (canonical);
  gboolean once = FALSE;

  if (!g_hash_table_add (expansion->barred, g_strdup (canonical)))
    return TRUE;

  g_autofree gchar *source = gst_cl_file_read_text (path, MAX_SOURCE_BYTES, error);
  if (!source || !paste (expansion, source, path, folder, &once, error))
    return FALSE;
  if (!once)
    g_hash_table_remove (expansion->barred, canonical);
  return TRUE;
}

/* `text` is NULL to read the file `label`. */
static gchar *
expand (const gchar *text, const gchar *label, const GstCLOptions *options, GError **error)
{
  g_autoptr (GHashTable) barred = gst_cl_names_new ();
  Expansion expansion = { options, g_string_new (NULL), barred };
  gboolean once;
  gboolean ok = text ? paste (&expansion, text, label, ".", &once, error)
                     : paste_file (&expansion, label, error);

  return g_string_free (expansion.text, !ok);
}

/* The compiler's messages will call the text `label`. */
gchar *
gst_cl_source_from_text (
    const gchar *text, const gchar *label, const GstCLOptions *options, GError **error)
{
  return expand (text, label, options, error);
}

gchar *
gst_cl_source_from_file (const gchar *path, const GstCLOptions *options, GError **error)
{
  return expand (NULL, path, options, error);
}
