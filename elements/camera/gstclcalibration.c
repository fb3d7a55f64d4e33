/* Reads calibration files. OpenCV fixes no names for the keys, so several are known for each. */
#include "gstclcalibration.h"

#include "base/gstclfile.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <yaml.h>

#define MAX_FILE_BYTES (16 << 20)
#define MAX_NUMBERS 16
/* libyaml takes time in the square of each. */
#define MAX_DEPTH 32
#define MAX_ANCHORS 256

#define NAMES(...) ((const gchar *const[]){ __VA_ARGS__, NULL })

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_document_t, yaml_document_delete)

typedef struct {
  const gchar *path;
  yaml_document_t *document;
} Reader;

typedef struct {
  gdouble values[MAX_NUMBERS];
  guint count;
} Numbers;

static gboolean
refuse (const Reader *reader, const yaml_node_t *node, const gchar *reason, GError **error)
{
  g_autofree gchar *text = node->type == YAML_SCALAR_NODE
      ? g_strdup_printf ("\"%.40s\" ", (const gchar *) node->data.scalar.value)
      : g_strdup ("");

  return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "%s, line %zu: %s%s", reader->path,
      node->start_mark.line + 1, text, reason);
}

/* In any letter case, and with or without underscores. */
static gboolean
is_one_of (const yaml_node_t *node, const gchar *const *names)
{
  if (node->type != YAML_SCALAR_NODE)
    return FALSE;

  g_autoptr (GString) plain =
      g_string_ascii_down (g_string_new ((const gchar *) node->data.scalar.value));
  g_string_replace (plain, "_", "", 0);
  return g_strv_contains (names, plain->str);
}

static yaml_node_t *
find (const Reader *reader, const yaml_node_t *mapping, const gchar *const *names)
{
  if (!mapping || mapping->type != YAML_MAPPING_NODE)
    return NULL;
  for (yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
       pair < mapping->data.mapping.pairs.top; pair++) {
    if (is_one_of (yaml_document_get_node (reader->document, pair->key), names))
      return yaml_document_get_node (reader->document, pair->value);
  }
  return NULL;
}

/* A number, or lists of them `depth` deep. */
static gboolean
append (
    const Reader *reader, const yaml_node_t *node, guint depth, Numbers *numbers, GError **error)
{
  if (node->type == YAML_SEQUENCE_NODE && depth > 0) {
    for (yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
      if (!append (
              reader, yaml_document_get_node (reader->document, *item), depth - 1, numbers, error))
        return FALSE;
    }
    return TRUE;
  }
  if (node->type != YAML_SCALAR_NODE)
    return refuse (reader, node, "numbers were expected", error);

  const gchar *text = (const gchar *) node->data.scalar.value;
  gchar *end;
  gdouble number = g_ascii_strtod (text, &end);
  if (end == text || *end || !(fabs (number) <= FLT_MAX))
    return refuse (reader, node, "is not a number", error);
  if (numbers->count == MAX_NUMBERS)
    return refuse (reader, node, "is a number too many", error);
  numbers->values[numbers->count++] = number;
  return TRUE;
}

/* Appends the key's numbers, if it is there. They may be a matrix with rows, cols and data. */
static gboolean
read_key (const Reader *reader, const gchar *const *names, Numbers *numbers, GError **error)
{
  const yaml_node_t *node = find (reader, yaml_document_get_root_node (reader->document), names);
  const yaml_node_t *data = find (reader, node, NAMES ("data"));
  const yaml_node_t *rows = find (reader, node, NAMES ("rows")),
                    *columns = find (reader, node, NAMES ("cols"));
  Numbers shape = { 0 };

  if (node && !append (reader, data ? data : node, 2, numbers, error))
    return FALSE;
  if (!data || !rows || !columns)
    return TRUE;
  return append (reader, rows, 0, &shape, error) && append (reader, columns, 0, &shape, error) &&
      (shape.values[0] * shape.values[1] == numbers->count ||
          refuse (reader, data,
              "there are not rows times cols numbers. Decimals need a point, not a comma", error));
}

static gboolean
read_model (const Reader *reader, GstCLLens *lens, GError **error)
{
  const yaml_node_t *root = yaml_document_get_root_node (reader->document);
  const yaml_node_t *name = find (reader, root, NAMES ("distortionmodel"));
  const yaml_node_t *flag = find (reader, root, NAMES ("fisheyemodel"));

  if (flag)
    lens->model =
        is_one_of (flag, NAMES ("0", "false")) ? GST_CL_LENS_PINHOLE : GST_CL_LENS_FISHEYE;
  else if (name && is_one_of (name, NAMES ("plumbbob", "rationalpolynomial", "radtan", "pinhole")))
    lens->model = GST_CL_LENS_PINHOLE;
  else if (name && is_one_of (name, NAMES ("equidistant", "fisheye", "kannalabrandt")))
    lens->model = GST_CL_LENS_FISHEYE;
  else if (name)
    return refuse (
        reader, name, "is none of plumb_bob, rational_polynomial and equidistant", error);
  return TRUE;
}

static gboolean
read_lens (const Reader *reader, GstCLLens *lens, GError **error)
{
  Numbers matrix = { 0 }, distortion = { 0 }, size = { 0 };

  if (!read_key (reader, NAMES ("cameramatrix", "k", "mtx"), &matrix, error) ||
      !read_key (reader, NAMES ("distortioncoefficients", "distcoeffs", "distcoeff", "dist", "d"),
          &distortion, error) ||
      !read_key (reader, NAMES ("imagewidth", "width"), &size, error) ||
      !read_key (reader, NAMES ("imageheight", "height"), &size, error) ||
      (size.count == 0 && !read_key (reader, NAMES ("resolution", "imagesize"), &size, error)) ||
      !read_model (reader, lens, error))
    return FALSE;
  if (matrix.count == 0 || distortion.count == 0)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "%s has no %s. It must be YAML, from OpenCV or ROS", reader->path,
        matrix.count == 0 ? "camera_matrix" : "distortion_coefficients");
  if (size.count != 0 && (size.count != 2 || size.values[0] < 1 || size.values[1] < 1))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
        "%s must have both image_width and image_height, above 0", reader->path);

  /* OpenCV writes all 14 coefficients even where only 8 were estimated. */
  while (
      distortion.count > GST_CL_LENS_COEFFICIENTS && distortion.values[distortion.count - 1] == 0)
    distortion.count--;
  memcpy (lens->matrix, matrix.values, sizeof lens->matrix);
  memcpy (lens->distortion, distortion.values, sizeof lens->distortion);
  memcpy (lens->size, size.values, sizeof lens->size);
  lens->n_matrix = matrix.count;
  lens->n_distortion = distortion.count;
  return TRUE;
}

/* A fault in the YAML is left for the parser to describe. */
static gboolean
check_limits (const gchar *path, const gchar *text, GError **error)
{
  g_auto (yaml_parser_t) scanner = { 0 };
  gint depth = 0, n_anchors = 0;
  yaml_token_t token;

  yaml_parser_initialize (&scanner);
  yaml_parser_set_input_string (&scanner, (const guchar *) text, strlen (text));
  while (depth <= MAX_DEPTH && n_anchors <= MAX_ANCHORS && yaml_parser_scan (&scanner, &token) &&
      token.type != YAML_NO_TOKEN) {
    yaml_token_type_t type = token.type;

    depth += type == YAML_FLOW_SEQUENCE_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN ||
        type == YAML_BLOCK_SEQUENCE_START_TOKEN || type == YAML_BLOCK_MAPPING_START_TOKEN;
    depth -= depth > 0 &&
        (type == YAML_FLOW_SEQUENCE_END_TOKEN || type == YAML_FLOW_MAPPING_END_TOKEN ||
            type == YAML_BLOCK_END_TOKEN);
    n_anchors += type == YAML_ANCHOR_TOKEN || type == YAML_TAG_DIRECTIVE_TOKEN;
    yaml_token_delete (&token);
  }
  if (depth > MAX_DEPTH)
    return GST_CL_FAIL (
        error, GST_CL_ERROR_SETTINGS, "%s nests more than %d brackets or levels", path, MAX_DEPTH);
  return n_anchors <= MAX_ANCHORS ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "%s has more than %d anchors and tag directives",
          path, MAX_ANCHORS);
}

gboolean
gst_cl_calibration_read (const gchar *path, GstCLLens *lens, GError **error)
{
  g_autofree gchar *text = gst_cl_file_read_text (path, MAX_FILE_BYTES, error);
  g_auto (yaml_parser_t) parser = { 0 };
  g_auto (yaml_document_t) document = { 0 };

  if (!text)
    return FALSE;

  /* OpenCV's first line is not YAML. This makes it a comment. */
  gchar *directive = strstr (text, "%YAML");
  if (directive)
    *directive = '#';
  if (!check_limits (path, text, error))
    return FALSE;
  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, (const guchar *) text, strlen (text));
  if (!yaml_parser_load (&parser, &document))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "%s, line %zu is not YAML: %s", path,
        parser.problem_mark.line + 1, parser.problem ? parser.problem : "out of memory");
  return read_lens (&(Reader){ path, &document }, lens, error);
}
