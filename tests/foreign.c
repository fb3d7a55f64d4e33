/* Kernels as textbooks, samples and other libraries write them. */
#include "support/rig.h"

#define KERNEL(parameters, body) \
  "clfilter name=it source=\"kernel void k (" parameters ") {" HERE body "}\""
#define IMAGES "read_only image2d_t a, write_only image2d_t b"
#define TEXTBOOK(type) \
  KERNEL ("global const " type " *in, global " type " *out, int width", \
      "out[p.y * width + p.x] = ~in[p.y * width + p.x];")
#define CAPS(fields) " ! video/x-raw(memory:CLMemory)," fields

/* Expects every code of every component to be function (code, highest code). */
static void
check_codes (Rig *rig, const gchar *format, gint width, guint (*function) (guint, guint))
{
  GstVideoInfo info = video_info (format, width, 6, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1), output = rig_process (rig, &info, input);

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&info, c); y++) {
      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (&info, c); x++) {
        guint expected =
            function (code_at (&info, input, c, x, y), (1U << info.finfo->depth[c]) - 1);

        if (code_at (&info, output, c, x, y) != expected)
          fail ("%s: component %u at %d,%d is %u, not %u", format, c, x, y,
              code_at (&info, output, c, x, y), expected);
      }
    }
  }
}

static guint
halved_plus_100 (guint code, guint top)
{
  return code / 2 + 100;
}

static guint
doubled_less_100 (guint code, guint top)
{
  return CLAMP (2 * (gint) code - 100, 0, (gint) top);
}

static guint
negated (guint code, guint top)
{
  return top - code;
}

static void
check_complaint (const gchar *elements, const gchar *format, GstMessageType type,
    const gchar *words, const gchar *more_words)
{
  GstVideoInfo info = video_info (format, 128, 16, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig = rig_new ("%s", elements);

  rig_push (rig, &info, input);
  rig_expect_message (rig, type, "it", words, more_words, NULL);
  if (type == GST_MESSAGE_WARNING)
    gst_buffer_unref (rig_pull (rig));
  rig_stop_and_forget (rig);
}

GST_START_TEST (integer_reads_and_writes_see_the_formats_codes)
{
  static const gchar *const formats[] = { "GRAY8", "BGRA", "NV12", "GRAY16_LE", "P010_10LE",
    "I420_10LE" };
  g_autoptr (Rig) positive =
      rig_new (KERNEL (IMAGES, "write_imageui (b, p, read_imageui (a, p) / 2 + 100);"));
  g_autoptr (Rig) either = rig_new (
      KERNEL (IMAGES ", sampler_t s", "write_imagei (b, p, read_imagei (a, s, p) * 2 - 100);"));

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    check_codes (positive, formats[i], 34, halved_plus_100);
    check_codes (either, formats[i], 34, doubled_less_100);
  }
}
GST_END_TEST

GST_START_TEST (integers_see_converted_frames_as_rgba_and_floats_get_a_warning)
{
  GstVideoInfo info = video_info ("YUY2", 34, 6, NULL);
  g_autoptr (GstBuffer) input = flat_frame (&info, (Color){ 0.8, 0.4, 0.2, 1 }),
                        expected = flat_frame (&info, (Color){ 0.2, 0.6, 0.8, 1 });
  g_autoptr (Rig) rig =
      rig_new (KERNEL (IMAGES, "write_imageui (b, p, 255 - read_imageui (a, p));"));
  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);

  assert_frames_close (&info, output, expected, 1);
  check_complaint (
      KERNEL (IMAGES, "write_imageui (b, p, read_imageui (a, p));") " format=RGBA_F32LE", "RGBA",
      GST_MESSAGE_WARNING, "\"b\" is RGBA_F32LE", "write_imagef");
  check_complaint (KERNEL (IMAGES, "write_imageui (b, p, read_imageui (a, p));") " format=P016_LE",
      "P010_10LE", GST_MESSAGE_ERROR, "10 and 16 bits", NULL);
}
GST_END_TEST

static Color
shifted (const Picture *input, gint x, gint y)
{
  return picture_at (input, x + 3, y);
}

static Color
between (const Picture *input, gint x, gint y)
{
  return color_mix (picture_at (input, x + 2, y), picture_at (input, x + 3, y), 0.5);
}

static Color
wrapped (const Picture *input, gint x, gint y)
{
  return PIXEL (input, (x + 3) % input->width, y);
}

GST_START_TEST (a_sampler_is_nearest_and_clamped_unless_a_uniform_says)
{
  GstVideoInfo info = video_info ("RGBA", 16, 8, NULL);
  g_autoptr (Rig) rig = rig_new (KERNEL (IMAGES ", sampler_t s, float2 scale, float dx",
      "write_imagef (b, p, read_imagef (a, s, (convert_float2 (p) + (float2) (dx, 0.5f)) / "
      "scale));") " uniforms=u,scale=1,dx=3.25");

  rig_check_filter (rig, &info, shifted, 0);
  rig_set (rig, "it", "uniforms", "u,scale=1,dx=3,s=linear");
  rig_check_filter (rig, &info, between, 1);
  rig_set (
      rig, "it", "uniforms", "u,scale=<16,8>,dx=3.5,s=\"CLK_NORMALIZED_COORDS_TRUE | Repeat\"");
  rig_check_filter (rig, &info, wrapped, 0);
  rig_set (rig, "it", "uniforms", "u,scale=1,dx=0,s=repeat");
  rig_check_filter (rig, &info, wrapped, 0);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "\"s\"", "must be normalized", NULL);
  rig_set (rig, "it", "uniforms", "u,scale=1,dx=0,s=cubic");
  rig_check_filter (rig, &info, wrapped, 0);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "it", "\"s\"", "nearest, linear", NULL);
}
GST_END_TEST

GST_START_TEST (packed_rows_suit_a_kernel_with_no_stride)
{
  g_autoptr (Rig) bytes = rig_new (TEXTBOOK ("uchar") " packed-rows=true");
  g_autoptr (Rig) pixels = rig_new (TEXTBOOK (
      "uchar4") " packed-rows=true ! clflip method=rotate-180 ! clflip method=rotate-180");
  g_autoptr (Rig) padded = rig_new (TEXTBOOK ("uchar"));
  GstVideoInfo info = video_info ("GRAY8", 160, 6, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);

  check_codes (bytes, "GRAY8", 160, negated);
  check_codes (bytes, "I420", 34, negated);
  check_codes (pixels, "RGBA", 37, negated);

  /* At this width there is no padding to warn of. */
  check_codes (padded, "GRAY8", 256, negated);
  rig_assert_no_complaint (padded);
  gst_buffer_unref (rig_process (padded, &info, input));
  rig_expect_message (padded, GST_MESSAGE_WARNING, "it", "no stride", "packed-rows=true", NULL);
  rig_expect_message (padded, GST_MESSAGE_WARNING, "it", "unwritten", NULL);
  rig_stop_and_forget (padded);
}
GST_END_TEST

GST_START_TEST (opencvs_names_bind)
{
  g_autoptr (Rig) rig =
      rig_new (KERNEL ("global const uchar *srcptr, int src_step, int src_offset, global uchar "
                       "*dst, int dst_step, int dst_offset, int dst_rows, int dst_cols, int cols",
          "if (p.x < dst_cols && p.y < dst_rows && cols == dst_cols) dst[mad24 (p.y, dst_step, "
          "dst_offset + p.x)] = ~srcptr[mad24 (p.y, src_step, src_offset + p.x)];") " local-size="
                                                                                    "\"<8,8>\"");

  check_codes (rig, "I420", 34, negated);
}
GST_END_TEST

GST_START_TEST (the_tutorials_negative_is_whole_in_any_format)
{
  static const gchar *const formats[] = { "NV12", "RGBA", "I420", "GRAY16_LE" };

  for (gint per_item = 1; per_item <= 16; per_item += 15) {
    g_autoptr (Rig) rig =
        rig_new ("clfilter location=%s pixels-per-item=%d", example ("negative.cl"), per_item);

    for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
      check_codes (rig, formats[i], 322, negated);
  }
}
GST_END_TEST

GST_START_TEST (a_kernel_that_does_not_fit_the_format_is_found_out)
{
  static const gchar *const sixteen =
      KERNEL ("global const uchar *src, global uchar *dst, int dst_stride",
          "((global uchar16 *) (dst + p.y * dst_stride))[p.x] = 7;");
  g_autofree gchar *spaced = g_strconcat (sixteen, " pixels-per-item=16", NULL);

  check_complaint (sixteen, "NV12", GST_MESSAGE_ERROR, "past the end", "pixels-per-item");
  check_complaint (spaced, "NV12", GST_MESSAGE_WARNING, "plane 1 unwritten", "NV12");
  check_complaint (KERNEL ("global uchar4 *dst, int width", "dst[p.y * width + p.x] = 0;"), "GRAY8",
      GST_MESSAGE_ERROR, "past the end", "format=RGBA");
  check_complaint (TEXTBOOK ("uchar4") " format=RGBA", "GRAY8", GST_MESSAGE_WARNING,
      "\"in\" is a uchar4*", "(memory:CLMemory),format=RGBA");
  check_complaint (KERNEL ("global const uchar *src, global uchar *dst, int width",
                       "dst[p.y * width + p.x] = src[3 * (p.y * width + p.x)];"),
      "GRAY8", GST_MESSAGE_WARNING, "reads past the end", "more bytes a pixel");
  check_complaint (KERNEL (IMAGES, "write_imagef (b, p, read_imagef (a, p).z);"), "I420",
      GST_MESSAGE_WARNING, "each plane of I420", "planes=7");
  check_complaint (
      KERNEL (IMAGES, "int x = get_global_id (1); write_imagef (b, (int2) (x, p.x % 16), 0);"),
      "RGBA", GST_MESSAGE_WARNING, "counts rows", "Swap");
  check_complaint (TEXTBOOK ("uchar"), "RGBA", GST_MESSAGE_WARNING, "unwritten", "format=GRAY8");
  check_complaint ("clfilter name=it source=\"kernel void k (global uchar4 *dst) { "
                   "dst[get_global_id (0)] = 0; }\"",
      "RGBA", GST_MESSAGE_WARNING, "unwritten", "get_global_id(1)");
  check_complaint (KERNEL ("global const float *src, global uchar4 *dst, int width",
                       "dst[p.y * width + p.x] = src[p.x] > 0;"),
      "RGBA", GST_MESSAGE_WARNING, "\"src\" is a float*", "GRAY_F32LE");
}
GST_END_TEST

GST_START_TEST (code_that_makes_its_own_size_keeps_the_pixel_aspect)
{
  static const struct {
    const gchar *elements;
    gint n, d;
  } cases[] = { { KERNEL (IMAGES, "write_imagef (b, p, 0);"), 1, 1 },
    { "clmultifilter source=\"kernel void k (write_only image2d_t b) {" HERE
      "write_imagef (b, p, 0); }\"",
        1, 1 },
    { "clfilter pixel=\"c = input_at(0, pos)\"", 1, 1 }, { INVERT, 3, 2 } };
  GstVideoInfo info = video_info ("RGBA", 240, 80, NULL), out;
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new ("%s" CAPS ("width=320,height=160"), cases[i].elements);

    gst_buffer_unref (rig_convert (rig, &info, input, &out));
    fail_unless (out.par_n == cases[i].n && out.par_d == cases[i].d, "%s: %d/%d", cases[i].elements,
        out.par_n, out.par_d);
  }
}
GST_END_TEST

static Suite *
foreign_suite (void)
{
  Suite *suite = suite_create ("foreign");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, integer_reads_and_writes_see_the_formats_codes);
  tcase_add_test (tcase, integers_see_converted_frames_as_rgba_and_floats_get_a_warning);
  tcase_add_test (tcase, a_sampler_is_nearest_and_clamped_unless_a_uniform_says);
  tcase_add_test (tcase, packed_rows_suit_a_kernel_with_no_stride);
  tcase_add_test (tcase, opencvs_names_bind);
  tcase_add_test (tcase, the_tutorials_negative_is_whole_in_any_format);
  tcase_add_test (tcase, a_kernel_that_does_not_fit_the_format_is_found_out);
  tcase_add_test (tcase, code_that_makes_its_own_size_keeps_the_pixel_aspect);
  return suite;
}

GST_CHECK_MAIN (foreign)
