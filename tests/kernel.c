/* Hand-written kernels: what their images hold, and how their arguments are bound. */
#include "support/rig.h"

/* Mirrors each plane, or with `mark` puts a different constant in each channel. */
#define MIRROR \
  "clfilter uniforms=\"u,mark=0\" source=\"" \
  "kernel void k (read_only image2d_t in, int mark, write_only image2d_t out) {" HERE \
  "  float4 c = read_imagef (in, (int2) (get_global_size (0) - 1 - p.x, p.y));" \
  "  write_imagef (out, p, mark ? (float4) (0.2f, 0.4f, 0.6f, 0.8f) : c); }\""

static Color
mirrored (const Picture *input, gint x, gint y)
{
  return PIXEL (input, input->width - 1 - x, y);
}

static Color
marked (const Picture *input, gint x, gint y)
{
  return (Color){ 0.2, 0.4, 0.6, 0.8 };
}

/* A plane's components fill its image's channels in order. */
static void
check_marks (Rig *rig, const GstVideoInfo *info)
{
  g_autoptr (GstBuffer) input = noise_frame (info, 1);
  g_autoptr (GstBuffer) output = rig_process (rig, info, input);
  guint channels[GST_VIDEO_MAX_PLANES] = { 0 };
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, output, GST_MAP_READ));
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    gdouble expected = 0.2 * ++channels[info->finfo->plane[c]] * ((1 << info->finfo->depth[c]) - 1);

    fail_unless (ABS (frame_code (&frame, c, 1, 1) - expected) <= 1, "%s component %u is %u",
        GST_VIDEO_INFO_NAME (info), c, frame_code (&frame, c, 1, 1));
  }
  gst_video_frame_unmap (&frame);
}

GST_START_TEST (a_kernel_runs_on_every_kind_of_plane)
{
  static const gchar *const formats[] = { "RGBA", "BGRA", "ABGR", "xRGB", "RGB", "GBR", "RGBA64_LE",
    "GRAY16_LE", "NV12", "NV21", "A420", "AYUV", "YUY2", "P010_10LE", "I420_10LE" };
  g_autoptr (Rig) rig = rig_new (MIRROR " name=it");

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (!is_in_sweep (i, 2))
      continue;

    GstVideoInfo info = video_info (formats[i], 34, 7, NULL);

    rig_set (rig, "it", "uniforms", "u,mark=0");
    rig_check_filter (rig, &info, mirrored, 0);
    rig_set (rig, "it", "uniforms", "u,mark=1");
    if (g_str_equal (formats[i], "YUY2"))
      rig_check_filter (rig, &info, marked, 1);
    else
      check_marks (rig, &info);
  }
}
GST_END_TEST

GST_START_TEST (planes_outside_the_mask_are_copied)
{
  GstVideoInfo info = video_info ("NV12", 34, 8, NULL);
  g_autoptr (Rig) rig = rig_new (MIRROR " planes=2");
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (GstBuffer) expected = frame_filter (&info, input, mirrored);
  g_autofree guint8 *luma = g_malloc (info.offset[1]);

  gst_buffer_fill (expected, 0, luma, gst_buffer_extract (input, 0, luma, info.offset[1]));

  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
  assert_same_bytes (output, expected);
}
GST_END_TEST

GST_START_TEST (kernels_and_pixel_code_mix_on_the_device)
{
  GstVideoInfo rgba = video_info ("RGBA", 34, 8, NULL), rgb = video_info ("RGB", 34, 8, NULL);
  g_autoptr (Rig) rig = rig_new (INVERT " ! " MIRROR " ! " MIRROR " ! " INVERT);

  rig_check_filter (rig, &rgba, unchanged, 0);
  rig_check_filter (rig, &rgb, unchanged, 0);
  fail_unless_equals_int (rig_count (rig, "uploads"), 2);
  fail_unless_equals_int (rig_count (rig, "downloads"), 2);
}
GST_END_TEST

static Color answer;

static Color
answered (const Picture *input, gint x, gint y)
{
  return answer;
}

GST_START_TEST (uniforms_take_the_declared_type)
{
  const gchar *path = scratch_file ("types.cl",
      "\xEF\xBB\xBFtypedef unsigned char byte;\r\ntypedef byte level;\r\n"
      "kernel void other (write_only image2d_t dst) { }\r\n"
      "kernel void types (write_only image2d_t dst, uint frame, level a, short2 b, float3 c,\r\n"
      "    ulong d, uint e, float2 f) {" HERE "\r\n"
      "  write_imagef (dst, p, (float4) (a + b.x - b.y, c.x + c.y + c.z + f.x + f.y,\r\n"
      "      (d & 255) + (e >> 28), frame * STEP) / 255); }\r\n");
  GstVideoInfo info = video_info ("RGBA", 5, 3, NULL);
  g_autoptr (Rig) rig = rig_new ("clfilter name=it location=%s kernel=types build-options=-DSTEP=9 "
                                 "uniforms=\"u,a=200.0,b=<3,-4.0f>,c=<1,2.5,3.5f>,"
                                 "d=(guint64)9007199254740999,e=0xf0000000,f=2\"",
      path);

  answer = (Color){ 207 / 255., 11 / 255., 22 / 255., 0 };
  rig_check_filter (rig, &info, answered, 0);

  guint builds = rig_count (rig, "builds");
  rig_set (rig, "it", "uniforms", "u,a=true,b=<1,1>,c=<0,0,1>,d=2,e=0,f=<1,2>");
  answer = (Color){ 1 / 255., 4 / 255., 2 / 255., 9 / 255. };
  rig_check_filter (rig, &info, answered, 0);
  fail_unless_equals_int (rig_count (rig, "builds"), builds);
}
GST_END_TEST

static Suite *
kernel_suite (void)
{
  Suite *suite = suite_create ("kernel");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_kernel_runs_on_every_kind_of_plane);
  tcase_add_test (tcase, planes_outside_the_mask_are_copied);
  tcase_add_test (tcase, kernels_and_pixel_code_mix_on_the_device);
  tcase_add_test (tcase, uniforms_take_the_declared_type);
  return suite;
}

GST_CHECK_MAIN (kernel)
