/* Sends frames of grey or Bayer through a rig, and reads what comes out. */
#include "samples.h"

#include <math.h>

static gboolean
is_grey (const Samples *frame)
{
  return g_str_has_prefix (frame->format, "GRAY");
}

guint
samples_top (const Samples *frame)
{
  return frame->format[4] ? (1U << g_ascii_strtoull (frame->format + 4, NULL, 10)) - 1 : 255;
}

Samples *
samples_new (const gchar *format, gint width, gint height)
{
  Samples *frame = g_malloc0 (sizeof (Samples) + sizeof (guint16) * width * height);

  *frame = (Samples){ format, width, height };
  return frame;
}

Samples *
samples_noise (const gchar *format, guint seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Samples *frame = samples_new (format, WIDTH, HEIGHT);

  FOR_EACH_PIXEL (frame, x, y)
    CODE (frame, x, y) = g_rand_int (random) & samples_top (frame);
  return frame;
}

static gsize
stride_of (const Samples *frame)
{
  gsize bytes = samples_top (frame) > 255 ? 2 : 1;

  return is_grey (frame) ? GST_ROUND_UP_4 (frame->width * bytes)
                         : GST_ROUND_UP_4 (frame->width) * bytes;
}

/* Where the low byte of a sample is, or its high one. */
static gsize
byte_of (const Samples *frame, gint x, gint y, gboolean high)
{
  return y * stride_of (frame) +
      (samples_top (frame) > 255 ? 2 * x + (high != g_str_has_suffix (frame->format, "BE")) : x);
}

void
samples_push (Rig *rig, const gchar *source, const Samples *frame)
{
  GstAppSrc *element = GST_APP_SRC (rig_element (rig, source));
  gsize size = stride_of (frame) * frame->height;
  guint8 *data = g_malloc0 (size);
  g_autoptr (GstCaps) caps = gst_caps_new_simple (is_grey (frame) ? "video/x-raw" : "video/x-bayer",
      "format", G_TYPE_STRING, frame->format, "width", G_TYPE_INT, frame->width, "height",
      G_TYPE_INT, frame->height, "framerate", GST_TYPE_FRACTION, 30, 1, NULL);

  FOR_EACH_PIXEL (frame, x, y) {
    data[byte_of (frame, x, y, TRUE)] = CODE (frame, x, y) >> 8;
    data[byte_of (frame, x, y, FALSE)] = CODE (frame, x, y) & 255;
  }
  gst_app_src_set_caps (element, caps);
  gst_app_src_push_buffer (element, gst_buffer_new_wrapped (data, size));
}

/* The output must have the input's format. */
Samples *
samples_process (Rig *rig, const Samples *input)
{
  Samples *frame = samples_new (input->format, input->width, input->height);
  GstMapInfo map;

  samples_push (rig, "in", input);

  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  fail_unless_equals_string (
      gst_structure_get_string (gst_caps_get_structure (gst_sample_get_caps (sample), 0), "format"),
      input->format);
  fail_unless (gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ));
  fail_unless_equals_int (map.size, stride_of (frame) * frame->height);
  FOR_EACH_PIXEL (frame, x, y)
    CODE (frame, x, y) = map.data[byte_of (frame, x, y, FALSE)] |
        (samples_top (frame) > 255 ? map.data[byte_of (frame, x, y, TRUE)] << 8 : 0);
  gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  return frame;
}

/* Only rounding may differ, and floats of 24 bits can move a tie by a fiftieth of a code. */
void
assert_code (const Samples *frame, gint x, gint y, gdouble exact)
{
  if (fabs (CODE (frame, x, y) - MIN (exact, samples_top (frame))) > 0.52)
    fail ("%s has %u at %d, %d, and not %.2f", frame->format, CODE (frame, x, y), x, y, exact);
}
