/* Reads .cube files. */
#include "gstclcube.h"

#include "base/gstclfile.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The sizes are the format's own limits, and the largest table fits in such a file. */
#define MAX_1D_SIZE 65536
#define MAX_3D_SIZE 256
#define MAX_FILE_BYTES (1 << 30)
/* Black and white in video range, as DaVinci Resolve has them: codes of 10 bits. */
#define VIDEO_BLACK (64. / 1023)
#define VIDEO_SPAN (876. / 1023)
#define BLANKS " \t\f\v"

typedef struct {
  const gchar *path;
  guint line;
  GstCLCube *cube;
  /* DOMAIN_MIN and DOMAIN_MAX, which belong to whichever table comes first. */
  GstCLCubeGrid domain;
  guint domain_line;
  gboolean takes_video_range, gives_video_range;
  GArray *rows;
} Reader;

G_GNUC_PRINTF (3, 4)
static gboolean
refuse (const Reader *reader, GError **error, const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree gchar *reason = g_strdup_vprintf (format, args);
  va_end (args);
  return GST_CL_FAIL (
      error, GST_CL_ERROR_SETTINGS, "%s, line %u: %s", reader->path, reader->line, reason);
}

/* The rest of the line must be exactly `count` numbers. */
static gboolean
read_numbers (
    const Reader *reader, const gchar *text, gdouble *numbers, guint count, GError **error)
{
  guint found = 0;

  while (*(text += strspn (text, BLANKS))) {
    gsize length = strcspn (text, BLANKS);
    gchar *end;
    gdouble number = g_ascii_strtod (text, &end);

    if (end != text + length || !(fabs (number) <= FLT_MAX))
      return refuse (reader, error, "\"%.*s\" is not a number%s", (gint) MIN (length, 40), text,
          *end == ',' ? "; write a point for decimals, and blanks between numbers" : "");
    if (found < count)
      numbers[found] = number;
    found++;
    text = end;
  }
  return found == count ||
      refuse (reader, error, "there are %u numbers, and must be %u", found, count);
}

static gboolean
read_size (Reader *reader, const gchar *text, GstCLCubeGrid *grid, guint most, GError **error)
{
  gdouble size = 0;

  if (!read_numbers (reader, text, &size, 1, error))
    return FALSE;
  if (grid->size || reader->rows->len)
    return refuse (reader, error, "a table's size must be given once, before any row");
  if (size < 2 || size > most || size != floor (size))
    return refuse (
        reader, error, "the size is %.0f, and must be a whole number from 2 to %u", size, most);
  grid->size = (guint) size;
  return TRUE;
}

static gboolean
read_range (Reader *reader, const gchar *text, GstCLCubeGrid *grid, GError **error)
{
  gdouble range[2] = { 0 };

  if (!read_numbers (reader, text, range, 2, error))
    return FALSE;
  for (guint i = 0; i < 3; i++) {
    grid->low[i] = range[0];
    grid->high[i] = range[1];
  }
  return range[0] < range[1] || refuse (reader, error, "the range's end must be above its start");
}

static gboolean
read_keyword (Reader *reader, const gchar *line, GError **error)
{
  gsize length = strcspn (line, BLANKS "\"");
  g_autofree gchar *keyword = g_ascii_strup (line, (gssize) MIN (length, 40));
  const gchar *rest = line + length;
  GstCLCube *cube = reader->cube;

  if (g_str_equal (keyword, "TITLE"))
    return TRUE;
  if (g_str_equal (keyword, "LUT_1D_SIZE"))
    return read_size (reader, rest, &cube->curves, MAX_1D_SIZE, error);
  if (g_str_equal (keyword, "LUT_3D_SIZE"))
    return read_size (reader, rest, &cube->lattice, MAX_3D_SIZE, error);
  if (g_str_equal (keyword, "LUT_1D_INPUT_RANGE"))
    return read_range (reader, rest, &cube->curves, error);
  if (g_str_equal (keyword, "LUT_3D_INPUT_RANGE"))
    return read_range (reader, rest, &cube->lattice, error);

  gboolean is_in = g_str_equal (keyword, "LUT_IN_VIDEO_RANGE");
  if (is_in || g_str_equal (keyword, "LUT_OUT_VIDEO_RANGE")) {
    *(is_in ? &reader->takes_video_range : &reader->gives_video_range) = TRUE;
    return !rest[strspn (rest, BLANKS)] ||
        refuse (reader, error, "%s stands alone on its line", keyword);
  }

  gboolean is_min = g_str_equal (keyword, "DOMAIN_MIN");
  if (!is_min && !g_str_equal (keyword, "DOMAIN_MAX"))
    return refuse (reader, error, "\"%.*s\" is neither a number nor a keyword that cllut knows",
        (gint) MIN (length, 40), line);
  reader->domain_line = reader->line;
  return read_numbers (reader, rest, is_min ? reader->domain.low : reader->domain.high, 3, error);
}

static guint
rows_wanted (const GstCLCube *cube)
{
  return cube->curves.size + cube->lattice.size * cube->lattice.size * cube->lattice.size;
}

static gboolean
read_row (Reader *reader, const gchar *line, GError **error)
{
  guint wanted = rows_wanted (reader->cube);
  gdouble numbers[3] = { 0 };

  if (!read_numbers (reader, line, numbers, 3, error))
    return FALSE;
  if (wanted == 0)
    return refuse (reader, error, "a row comes before LUT_1D_SIZE or LUT_3D_SIZE");
  if (reader->rows->len == wanted)
    return refuse (
        reader, error, "there are more rows than the %u that the size calls for", wanted);

  gfloat row[3] = { (gfloat) numbers[0], (gfloat) numbers[1], (gfloat) numbers[2] };
  g_array_append_vals (reader->rows, row, 1);
  return TRUE;
}

static gboolean
finish (Reader *reader, GError **error)
{
  GstCLCube *cube = reader->cube;
  GstCLCubeGrid *first = cube->curves.size ? &cube->curves : &cube->lattice;

  if (rows_wanted (cube) == 0)
    return refuse (reader, error, "the file ends without LUT_1D_SIZE or LUT_3D_SIZE");
  if (reader->rows->len < rows_wanted (cube))
    return refuse (
        reader, error, "the file ends after %u of %u rows", reader->rows->len, rows_wanted (cube));
  if (!reader->domain_line)
    return TRUE;

  reader->line = reader->domain_line;
  reader->domain.size = first->size;
  *first = reader->domain;
  for (guint i = 0; i < 3; i++) {
    if (first->low[i] >= first->high[i])
      return refuse (reader, error, "DOMAIN_MAX must be above DOMAIN_MIN");
  }
  return TRUE;
}

/* Makes the tables take and give full range. */
static void
undo_video_range (const Reader *reader)
{
  GstCLCube *cube = reader->cube;
  GstCLCubeGrid *first = cube->curves.size ? &cube->curves : &cube->lattice;
  gfloat *numbers = (gfloat *) reader->rows->data;

  for (guint i = 0; reader->takes_video_range && i < 3; i++) {
    first->low[i] = (first->low[i] - VIDEO_BLACK) / VIDEO_SPAN;
    first->high[i] = (first->high[i] - VIDEO_BLACK) / VIDEO_SPAN;
  }
  for (guint i = cube->lattice.size ? 3 * cube->curves.size : 0;
       reader->gives_video_range && i < 3 * reader->rows->len; i++)
    numbers[i] = (gfloat) ((numbers[i] - VIDEO_BLACK) / VIDEO_SPAN);
}

static GBytes *
read_cube (const gchar *path, GstCLCube *cube, GError **error)
{
  const GstCLCubeGrid unit = { .high = { 1, 1, 1 } };
  g_autofree gchar *text = gst_cl_file_read_text (path, MAX_FILE_BYTES, error);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, 3 * sizeof (gfloat));
  Reader reader = { .path = path, .cube = cube, .domain = unit, .rows = rows };

  if (!text)
    return NULL;

  *cube = (GstCLCube){ unit, unit };
  for (gchar *line = text, *next; *line || reader.line == 0; line = next) {
    next = line + strcspn (line, "\n");
    next += *next != '\0';
    line[strcspn (line, "#\n")] = '\0';
    line += strspn (line, BLANKS);
    reader.line++;
    if (*line && !(g_ascii_isalpha (*line) ? read_keyword : read_row) (&reader, line, error))
      return NULL;
  }
  if (!finish (&reader, error))
    return NULL;
  undo_video_range (&reader);

  gsize size = (gsize) rows->len * g_array_get_element_size (rows);
  return g_bytes_new_take (g_array_steal (rows, NULL), size);
}

GBytes *
gst_cl_cube_read (const gchar *path, GstCLCube *cube, GError **error)
{
  static const gchar *const others[][2] = { { ".png", "a PNG picture" },
    { ".jpg", "a JPEG picture" }, { ".tif", "a TIFF picture" }, { ".tiff", "a TIFF picture" },
    { ".3dl", "a .3dl table" }, { ".csp", "a .csp table" }, { ".spi1d", "a .spi1d table" },
    { ".spi3d", "a .spi3d table" }, { ".clf", "a .clf table" }, { ".look", "a .look table" },
    { ".m3d", "a .m3d table" }, { ".icc", "an ICC profile" } };
  g_autofree gchar *name = g_ascii_strdown (path, -1);
  g_autoptr (GError) cause = NULL;
  GBytes *rows = read_cube (path, cube, &cause);

  for (guint i = 0;
       !rows && !g_error_matches (cause, GST_CL_ERROR_NOT_FOUND) && i < G_N_ELEMENTS (others);
       i++) {
    if (g_str_has_suffix (name, others[i][0])) {
      g_set_error (error, GST_CL_ERROR_SETTINGS,
          "\"%s\" is %s, and cllut reads only .cube files. Export the table as one", path,
          others[i][1]);
      return NULL;
    }
  }
  if (!rows)
    g_propagate_error (error, g_steal_pointer (&cause));
  return rows;
}
