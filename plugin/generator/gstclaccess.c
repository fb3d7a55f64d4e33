/* Writes loads and stores from the format table.
 *
 * A frame has up to two grids: "full" for the components that every pixel has, and "chroma" for
 * subsampled U and V. Each gets a function that reads or writes its components of a float4, with
 * the highest code as 1. */
#include "gstclaccess.h"

#include "gstclirregular.h"

#include <string.h>

/* In a unit, a sample that belongs to the other grid. */
#define OTHER_GRID '-'

static const gchar *const word_types[] = { [1] = "uchar", [2] = "ushort", [4] = "uint" };

/* One plane as one grid sees it. */
typedef struct {
  const GstCLFormat *format;
  const gchar *frame;
  guint plane;
  gchar letters[5];
  guint n_samples, sample_bytes, word_bytes;
  guint top;
} Unit;

typedef void (*UnitWriter) (GString *text, const Unit *unit);

/* Returns whether the plane has any of the grid's samples. */
static gboolean
unit_init (Unit *unit, const GstCLFormat *format, const gchar *frame, guint plane, gboolean chroma)
{
  *unit = (Unit){ .format = format, .frame = frame, .plane = plane };
  g_strlcpy (unit->letters, format->planes[plane], sizeof unit->letters);
  for (gchar *letter = unit->letters; *letter; letter++) {
    if (chroma != (format->sub_x && (*letter == 'U' || *letter == 'V')))
      *letter = OTHER_GRID;
  }
  /* YUY2's unit holds two pixels. */
  if (!chroma && gst_cl_format_plane_is_subsampled (format, plane))
    unit->letters[2] = '\0';

  unit->n_samples = strlen (unit->letters);
  unit->sample_bytes = gst_cl_format_sample_bytes (format);
  unit->word_bytes =
      unit->n_samples == 3 ? unit->sample_bytes : MIN (4, unit->n_samples * unit->sample_bytes);
  if (gst_cl_format_is_float (format))
    unit->word_bytes = unit->sample_bytes;
  unit->top = (1U << format->depth) - 1;
  return strspn (unit->letters, (gchar[]){ OTHER_GRID, '\0' }) < unit->n_samples;
}

static void
write_pointer (GString *text, const Unit *unit, const gchar *qualifier, guint word_bytes)
{
  const gchar *type = word_types[word_bytes];

  if (gst_cl_format_is_float (unit->format))
    type = word_bytes == 2 ? "half" : "float";
  g_string_append_printf (text,
      "  global %s%s *p%u = (global %s%s *) GST_CL_ROW (%s, %u, y) + x * %u;\n", qualifier, type,
      unit->plane, qualifier, type, unit->frame, unit->plane,
      unit->n_samples * unit->sample_bytes / word_bytes);
}

/* For RGB of four bytes: appends the swizzle that makes RGBA of the bytes of so many pixels. */
static void
append_order (GString *text, const GstCLFormat *format, guint n_pixels)
{
  guint places[4] = { 0 };

  for (guint i = 0; i < 4; i++)
    places[gst_cl_component_of (format->planes[0][i]) & 3] = i;
  g_string_append_c (text, 's');
  for (guint i = 0; i < 4 * n_pixels; i++)
    g_string_append_printf (text, "%x", i / 4 * 4 + places[i % 4]);
}

/* Where a CPU takes one pixel at a time, one instruction widens all four bytes. */
static void
write_word_load (GString *text, const GstCLFormat *format)
{
  g_string_append_printf (text,
      "#if GST_CL_BY_PIXEL && !GST_CL_HAS_RING\n  return (1.f / 255) * __builtin_convertvector "
      "(as_uchar4 (*p0 | %uu).",
      gst_cl_access_padding (format));
  append_order (text, format, 1);
  g_string_append (text, ", float4);\n#endif\n");
}

static void
write_buffer_load (GString *text, const Unit *unit)
{
  write_pointer (text, unit, "const ", unit->word_bytes);
  g_string_append_printf (text, "  GST_CL_PREFETCH (p%u);\n", unit->plane);
  if (gst_cl_format_has_rgb_words (unit->format))
    write_word_load (text, unit->format);
  for (guint i = 0; i < unit->n_samples; i++) {
    gint component = gst_cl_component_of (unit->letters[i]);
    guint byte = i * unit->sample_bytes;

    if (component < 0)
      continue;
    if (unit->format->type == GST_CL_SAMPLE_F16)
      g_string_append_printf (text, "  c.s%d = vload_half (%u, p%u);\n", component, i, unit->plane);
    else if (gst_cl_format_is_float (unit->format))
      g_string_append_printf (text, "  c.s%d = p%u[%u];\n", component, unit->plane, i);
    else if (unit->sample_bytes == 1 && strchr (unit->letters, OTHER_GRID) && unit->n_samples == 2)
      g_string_append_printf (text,
          "  c.s%d = gst_cl_unquantize_byte (GST_CL_HALF_UNIT (p%u, x), %u);\n", component,
          unit->plane, byte);
    else if (unit->sample_bytes == 1)
      g_string_append_printf (text, "  c.s%d = gst_cl_unquantize_byte (p%u[%u], %u);\n", component,
          unit->plane, byte / unit->word_bytes, byte % unit->word_bytes);
    else
      g_string_append_printf (text, "  c.s%d = gst_cl_unquantize (p%u[%u] >> %u & %u, 1.f / %u);\n",
          component, unit->plane, byte / unit->word_bytes,
          byte % unit->word_bytes * 8 + unit->format->shift, unit->top, unit->top);
  }
}

/* A CPU's compiler takes each address out of a vector by itself. So both rows share one, and it is
 * found in 32 bits, which can be done for a whole vector at once. */
static void
write_pair_load (GString *text, const Unit *unit)
{
  guint bytes = unit->n_samples * unit->sample_bytes;

  g_string_append_printf (text,
      "  at = (uint) y.first * gst_cl_n->%s.stride[%u] + x.first * %uu;\n", unit->frame,
      unit->plane, bytes);
  g_string_append_printf (text,
      "  above = GST_CL_LOAD_PAIR (GST_CL_ROW (%s, %u, 0) + at, %u);\n"
      "  below = GST_CL_LOAD_PAIR (GST_CL_ROW (%s, %u, y.second - y.first) + at, %u);\n",
      unit->frame, unit->plane, bytes, unit->frame, unit->plane, bytes);
  for (guint i = 0; i < unit->n_samples; i++) {
    gint component = gst_cl_component_of (unit->letters[i]);

    if (component >= 0)
      g_string_append_printf (text,
          "  c.s%d = gst_cl_blend_pairs (above, below, %u, %u, x.share, y.share);\n", component,
          i * unit->sample_bytes * 8 + unit->format->shift, unit->top);
  }
}

static void
write_image_load (GString *text, const Unit *unit)
{
  guint spare_bits = -unit->format->depth % 8;

  g_string_append_printf (text,
      "  float4 p%u = read_imagef (gst_cl_%s_%u, gst_cl_sampler, (int2) ((int) x, y));\n",
      unit->plane, unit->frame, unit->plane);
  for (guint i = 0; i < unit->n_samples; i++) {
    gint component = gst_cl_component_of (unit->letters[i]);

    if (component < 0)
      continue;

    guint channel = gst_cl_image_channel_of (unit->format, unit->plane, component);
    if (spare_bits == 0)
      g_string_append_printf (text, "  c.s%d = p%u.s%u;\n", component, unit->plane, channel);
    else
      g_string_append_printf (text,
          "  c.s%d = ((int) (p%u.s%u * 65535.f + 0.5f) >> %u) * (1.f / %u);\n", component,
          unit->plane, channel, spare_bits, unit->top);
  }
}

static void
write_buffer_store (GString *text, const Unit *unit)
{
  /* A word would cover the other grid's samples. */
  guint word_bytes = strchr (unit->letters, OTHER_GRID) ? unit->sample_bytes : unit->word_bytes;
  guint per_word = word_bytes / unit->sample_bytes;

  write_pointer (text, unit, "", word_bytes);
  for (guint i = 0; i < unit->n_samples; i++) {
    gint component = gst_cl_component_of (unit->letters[i]);
    guint shift = i % per_word * unit->sample_bytes * 8 + unit->format->shift;

    if (unit->letters[i] == OTHER_GRID)
      continue;
    if (unit->format->type == GST_CL_SAMPLE_F16) {
      g_string_append_printf (text, "  vstore_half (c.s%d, %u, p%u);\n", component, i, unit->plane);
      continue;
    }
    if (i % per_word == 0)
      g_string_append_printf (text, "  p%u[%u] = ", unit->plane, i / per_word);
    if (gst_cl_format_is_float (unit->format))
      g_string_append_printf (text, "c.s%d", component);
    else if (component < 0)
      g_string_append_printf (text, "%uu << %u", unit->top, shift);
    else
      g_string_append_printf (
          text, "gst_cl_quantize (c.s%d, %u) << %u", component, unit->top, shift);
    g_string_append (text, (i + 1) % per_word == 0 ? ";\n" : " | ");
  }
}

/* We round, and not the driver, so that both storages give the same bytes. */
static void
write_image_store (GString *text, const Unit *unit)
{
  guint spare_bits = -unit->format->depth % 8;

  g_string_append_printf (text, "  float4 p%u = (float4) (0.f, 0.f, 0.f, 1.f);\n", unit->plane);
  for (guint i = 0; i < unit->n_samples; i++) {
    gint component = gst_cl_component_of (unit->letters[i]);

    if (component < 0)
      continue;

    g_string_append_printf (text, "  p%u.s%u = ", unit->plane,
        gst_cl_image_channel_of (unit->format, unit->plane, component));
    if (unit->format->type == GST_CL_SAMPLE_F16)
      g_string_append_printf (text, "gst_cl_round_to_half (c.s%d);\n", component);
    else if (gst_cl_format_is_float (unit->format))
      g_string_append_printf (text, "c.s%d;\n", component);
    else
      g_string_append_printf (text, "(int) (gst_cl_quantize (c.s%d, %u) << %u) * (1.f / %u);\n",
          component, unit->top, spare_bits, (1U << 8 * unit->sample_bytes) - 1);
  }
  g_string_append_printf (text, "  write_imagef (gst_cl_%s_%u, (int2) (x, y), p%u);\n", unit->frame,
      unit->plane, unit->plane);
}

static void
write_grid (GString *text, const GstCLFrameKey *frame, const gchar *name, gboolean chroma,
    UnitWriter write_unit)
{
  const GstCLFormat *format = gst_cl_frame_key_format (frame);
  Unit unit;

  for (guint p = 0; frame->access != GST_CL_ACCESS_BLANK && format->planes[p]; p++) {
    if (unit_init (&unit, format, name, p, chroma))
      write_unit (text, &unit);
  }
}

/* Calls one of kernels/generic.cl's functions, such as gst_cl_read_buffer(). */
static void
write_generic (GString *text, const GstCLFrameKey *frame, const gchar *name, const gchar *verb,
    gboolean chroma)
{
  g_string_append_printf (text, "  c = gst_cl_%s_%s (", verb,
      frame->access == GST_CL_ACCESS_IMAGE ? "images" : "buffer");
  gst_cl_access_write_args (text, frame, name);
  g_string_append_printf (text, "&gst_cl_n->%s, %d, x, y, c);\n", name, chroma);
}

void
gst_cl_access_write_loads (GString *text, const GstCLFrameKey *frame, const gchar *name)
{
  for (gint chroma = 0; chroma < 2; chroma++) {
    g_string_append_printf (text,
        "GST_CL_INLINE float4 gst_cl_%s_%s (GST_CL_INPUT, gst_cl_column x, int y)\n{\n"
        "  float4 c = (float4) (0.f, 0.f, 0.f, 1.f);\n",
        name, chroma ? "chroma" : "full");
    if (gst_cl_frame_key_is_generic (frame))
      write_generic (text, frame, name, "read", chroma);
    else if (gst_cl_frame_key_is_irregular (frame))
      gst_cl_irregular_write_load (text, frame->encoding.format, name, chroma);
    else
      write_grid (text, frame, name, chroma,
          frame->access == GST_CL_ACCESS_IMAGE ? write_image_load : write_buffer_load);
    g_string_append (text, "  return c;\n}\n");
  }
}

/* As the loads, but between two spans. */
void
gst_cl_access_write_pair_loads (GString *text, const GstCLFrameKey *frame, const gchar *name)
{
  for (gint chroma = 0; chroma < 2; chroma++) {
    g_string_append_printf (text,
        "GST_CL_INLINE float4 gst_cl_%s_%s_pairs (GST_CL_INPUT, gst_cl_span x, gst_cl_span y)\n{\n"
        "  float4 c = (float4) (0.f, 0.f, 0.f, 1.f);\n  gst_cl_pair above, below;\n  uint at;\n",
        name, chroma ? "chroma" : "full");
    write_grid (text, frame, name, chroma, write_pair_load);
    g_string_append (text, "  return c;\n}\n");
  }
}

/* For a frame of one component. Writes nothing unless that is plain integers in a buffer. */
void
gst_cl_access_write_code_load (GString *text, const GstCLFrameKey *frame, const gchar *name)
{
  const GstCLFormat *format = frame->encoding.format;

  if (!format || frame->access != GST_CL_ACCESS_BUFFER || gst_cl_format_is_irregular (format) ||
      gst_cl_format_is_float (format))
    return;
  g_string_append_printf (text,
      "#define GST_CL_TOP_CODE %u\n"
      "GST_CL_INLINE int gst_cl_%s_code (GST_CL_INPUT, int x, int dx, int y)\n{\n"
      "  return gst_cl_load_unit (GST_CL_ROW (%s, 0, y), x, dx, %u, gst_cl_inside) >> %u & "
      "GST_CL_TOP_CODE;\n}\n",
      (1U << format->depth) - 1, name, name, gst_cl_format_sample_bytes (format), format->shift);
}

/* For pixels of four bytes with alpha, defines GST_CL_SRC_CODES (word) as a float4 of their codes.
 */
void
gst_cl_access_define_codes (GString *text, const GstCLFrameKey *frame)
{
  const gchar *unit = frame->encoding.format->planes[0];
  guint shifts[4] = { 0 };

  if (strlen (unit) != 4 || !strchr (unit, 'A') || frame->encoding.format->depth != 8)
    return;
  for (guint i = 0; i < 4; i++)
    shifts[gst_cl_component_of (unit[i]) & 3] = 8 * i;
  g_string_append (text, "#define GST_CL_SRC_CODES(word) (float4) (");
  for (guint i = 0; i < 4; i++)
    g_string_append_printf (text, "(int) (word >> %u & 255)%s", shifts[i], i < 3 ? ", " : ")\n");
}

/* The bits of a pixel of bytes that only stand for alpha. */
guint
gst_cl_access_padding (const GstCLFormat *format)
{
  const gchar *unit = format->planes[0], *padding = strchr (unit, 'x');

  return padding ? 255U << 8 * (padding - unit) : 0;
}

/* For RGB of four bytes in a buffer. Defines MACRO_ORDER as the swizzle that makes RGBA of the
 * bytes of four pixels, and MACRO_PADDING as its padding. */
void
gst_cl_access_define_order (GString *text, const gchar *macro, const GstCLFrameKey *frame)
{
  if (frame->access != GST_CL_ACCESS_BUFFER ||
      !gst_cl_format_has_rgb_words (frame->encoding.format))
    return;
  g_string_append_printf (text, "#define %s_PADDING %uu\n#define %s_ORDER ", macro,
      gst_cl_access_padding (frame->encoding.format), macro);
  append_order (text, frame->encoding.format, 4);
  g_string_append_c (text, '\n');
}

void
gst_cl_access_write_stores (GString *text, const GstCLFrameKey *frame, const gchar *name)
{
  for (gint chroma = 0; chroma < 2; chroma++) {
    g_string_append_printf (text,
        "GST_CL_INLINE void gst_cl_%s_%s (GST_CL_OUTPUT, int x, int y, float4 c)\n{\n", name,
        chroma ? "chroma" : "full");
    if (gst_cl_frame_key_is_generic (frame))
      write_generic (text, frame, name, "write", chroma);
    else
      write_grid (text, frame, name, chroma,
          frame->access == GST_CL_ACCESS_IMAGE ? write_image_store : write_buffer_store);
    g_string_append (text, "}\n");
  }
}

/* Each is followed by a comma. */
void
gst_cl_access_write_params (GString *text, const GstCLFrameKey *frame, const gchar *name,
    gboolean writes, gboolean may_alias)
{
  for (guint p = 0; p < gst_cl_frame_key_n_objects (frame); p++) {
    if (frame->access == GST_CL_ACCESS_IMAGE)
      g_string_append_printf (
          text, "%s image2d_t gst_cl_%s_%u, ", writes ? "write_only" : "read_only", name, p);
    else
      g_string_append_printf (text, "global %suchar *%sgst_cl_%s, ", writes ? "" : "const ",
          may_alias ? "" : "restrict ", name);
  }
}

void
gst_cl_access_write_args (GString *text, const GstCLFrameKey *frame, const gchar *name)
{
  for (guint p = 0; p < gst_cl_frame_key_n_objects (frame); p++) {
    if (frame->access == GST_CL_ACCESS_IMAGE)
      g_string_append_printf (text, "gst_cl_%s_%u, ", name, p);
    else
      g_string_append_printf (text, "gst_cl_%s, ", name);
  }
}

/* Defines MACRO_X and MACRO_Y as the frame's two GstCLChroma, and MACRO_IS_QUARTER. */
void
gst_cl_access_define_chroma (
    GString *text, const gchar *macro, const GstCLFrameKey *frame, const gchar *name)
{
  g_string_append_printf (text, "#define %s_IS_QUARTER %d\n", macro,
      frame->encoding.format && gst_cl_format_has_quarter_chroma (frame->encoding.format));
  if (gst_cl_frame_key_is_generic (frame))
    g_string_append_printf (text,
        "#define %s_X gst_cl_n->%s.chroma_x\n#define %s_Y gst_cl_n->%s.chroma_y\n", macro, name,
        macro, name);
  else
    g_string_append_printf (
        text, "#define %s_X %d\n#define %s_Y %d\n", macro, frame->chroma_x, macro, frame->chroma_y);
}
