/* Reads the files that users name in properties. */
#include "gstclfile.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define ERROR_READ GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ
#define UTF8_BOM "\xEF\xBB\xBF"

/* A NUL follows the bytes. */
GBytes *
gst_cl_file_read (const gchar *path, gsize limit, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GStatBuf status;
  gchar *contents;
  gsize size;

  if (g_stat (path, &status) != 0)
    g_set_error (error, GST_CL_ERROR_NOT_FOUND, "Cannot read \"%s\": %s", path, g_strerror (errno));
  else if (!S_ISREG (status.st_mode))
    g_set_error (error, ERROR_READ, "Cannot read \"%s\": it is not a regular file", path);
  else if ((guint64) status.st_size > limit)
    g_set_error (error, ERROR_READ,
        "\"%s\" has %" G_GUINT64_FORMAT " bytes, and the limit is %" G_GSIZE_FORMAT, path,
        (guint64) status.st_size, limit);
  else if (!g_file_get_contents (path, &contents, &size, &cause))
    g_set_error_literal (error, ERROR_READ, cause->message);
  else
    return g_bytes_new_take (contents, size);
  return NULL;
}

/* The text comes without its byte-order mark, and its lines end in LF. */
gchar *
gst_cl_file_read_text (const gchar *path, gsize limit, GError **error)
{
  g_autoptr (GBytes) bytes = gst_cl_file_read (path, limit, error);

  if (!bytes)
    return NULL;

  gsize size;
  const gchar *text = g_bytes_get_data (bytes, &size);
  if (size == 0)
    return g_strdup ("");
  if (strlen (text) != size) {
    g_set_error (error, ERROR_READ, "\"%s\" is not plain text: save it as UTF-8", path);
    return NULL;
  }

  g_autoptr (GRegex) line_end = g_regex_new ("\r\n?", G_REGEX_RAW, 0, NULL);
  text += g_str_has_prefix (text, UTF8_BOM) ? strlen (UTF8_BOM) : 0;
  return g_regex_replace_literal (line_end, text, -1, 0, "\n", 0, error);
}
