/* Passes that keep tiles in local memory, and those that compare codes. The frames are several
 * patches wide and high, and end in the middle of one. */
#include "support/rig.h"

#include <math.h>

#define DEVICE "video/x-raw(memory:CLMemory)"

static gboolean
has_gpu_loops (void)
{
  return g_getenv ("GST_CL_DEVICE_KIND") != NULL;
}

/* As clblur does it, with colours weighted by alpha. */
static Picture *
blur_covered (const Picture *picture, gdouble sigma)
{
  g_autoptr (Picture) covered = picture_new (picture->width, picture->height);
  g_autoptr (Picture) alphas = picture_new (picture->width, picture->height);

  FOR_EACH_PIXEL (picture, x, y) {
    Color c = PIXEL (picture, x, y);

    PIXEL (covered, x, y) = (Color){ c.r * c.a, c.g * c.a, c.b * c.a, 1 };
    PIXEL (alphas, x, y) = (Color){ c.a, c.a, c.a, 1 };
  }

  g_autoptr (Picture) alpha = picture_blur (alphas, sigma);
  Picture *blurred = picture_blur (covered, sigma);
  FOR_EACH_PIXEL (blurred, x, y) {
    Color c = PIXEL (blurred, x, y);
    gdouble a = PIXEL (alpha, x, y).r;

    PIXEL (blurred, x, y) = (Color){ c.r / a, c.g / a, c.b / a, a };
  }
  return blurred;
}

GST_START_TEST (a_blur_has_no_seam_between_patches)
{
  static const struct {
    const gchar *format;
    gint width, height;
    gdouble sigma;
    /* On a GPU. What a CPU takes depends on the size of its cache. */
    guint launches;
  } cases[] = { { "RGBA", 531, 263, 2, 1 }, { "NV12", 513, 131, 2, 1 }, { "YUY2", 482, 5, 1, 1 },
    { "GRAY8", 401, 403, 5, 2 }, { "RGB", 4, 4, 3, 1 }, { "I420", 600, 390, 7, 2 },
    { "RGBA", 300, 3, 2, 2 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    if (i > 3 && !is_in_sweep (i, 3))
      continue;

    GstVideoInfo info = video_info (cases[i].format, cases[i].width, cases[i].height, NULL);
    g_autoptr (Rig) rig = rig_new ("clblur sigma=%d", (gint) cases[i].sigma);
    g_autoptr (GstBuffer) input = noise_frame (&info, i), output = rig_process (rig, &info, input);
    g_autoptr (Picture) picture = picture_read (&info, input, CHROMA_REPEAT);
    g_autoptr (Picture) blurred = blur_covered (picture, cases[i].sigma);
    g_autoptr (GstBuffer) expected = picture_write (blurred, &info, CHROMA_REPEAT);

    assert_frames_close (&info, output, expected, 1);
    if (has_gpu_loops ())
      fail_unless_equals_int (rig_count (rig, "launches"), cases[i].launches);
  }
}
GST_END_TEST

static GstBuffer *
run_chain (const gchar *chain, const GstVideoInfo *info, GstVideoInfo *out, guint *launches)
{
  g_autoptr (Rig) rig = rig_new ("%s", chain);
  g_autoptr (GstBuffer) input = noise_frame (info, 1);
  GstBuffer *output = rig_convert (rig, info, input, out);

  *launches = rig_count (rig, "launches");
  return output;
}

/* The suites `scale` and `cleanup` compare each filter with a reference, in small frames. */
GST_START_TEST (tiles_give_the_picture_of_separate_passes)
{
  static const struct {
    const gchar *format, *chain;
    gboolean only_on_gpu;
  } cases[] = {
    { "RGBx", "clconvert method=lanczos ! " DEVICE ",width=355,height=77", TRUE },
    { "NV12", "clconvert method=catrom ! " DEVICE ",width=1001,height=203,chroma-site=mpeg2",
        TRUE },
    { "GRAY16_LE", "clmorph operation=close radius=9" },
    { "RGBx", "clsharpen ! " INVERT },
    { "YUY2", "clbalance saturation=1.2 ! clflip video-direction=horiz ! clblur sigma=2" },
    { "Y444", "clconvert method=bilinear2 ! " DEVICE ",width=41,height=30", TRUE },
    { "RGBx", "clflip video-direction=90r ! clblur ! clflip video-direction=horiz" },
    { "I420", "clmorph radius=4" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    if ((cases[i].only_on_gpu && !has_gpu_loops ()) || (i > 4 && !is_in_sweep (i, 3)))
      continue;

    GstVideoInfo info = video_info (cases[i].format, 778, 141, NULL), out;
    guint fused_launches, launches;
    g_autoptr (GstBuffer) fused = run_chain (cases[i].chain, &info, &out, &fused_launches);

    g_setenv ("GST_CL_FUSE", "0", TRUE);
    g_autoptr (GstBuffer) apart = run_chain (cases[i].chain, &info, &out, &launches);
    g_setenv ("GST_CL_FUSE", "1", TRUE);
    assert_frames_close (&out, fused, apart, 1);
    fail_unless (fused_launches < launches, "%s takes %u launches", cases[i].chain, launches);
  }
}
GST_END_TEST

static gint
compare_codes (gconstpointer a, gconstpointer b)
{
  return *(const guint8 *) a - *(const guint8 *) b;
}

/* The code that has so large a share of the square's below it. */
static guint8
code_of_rank (
    const GstVideoFrame *frame, guint component, gint x, gint y, gint radius, gdouble share)
{
  gint side = 2 * radius + 1, count = side * side;
  guint8 codes[19 * 19];

  for (gint i = 0; i < count; i++)
    codes[i] =
        frame_code (frame, component, CLAMP (x + i % side - radius, 0, frame->info.width - 1),
            CLAMP (y + i / side - radius, 0, frame->info.height - 1));
  qsort (codes, count, 1, compare_codes);
  return codes[(gint) (share * (count - 1))];
}

static void
check_ranks (Rig *rig, const GstVideoInfo *info, gint radius, gdouble share)
{
  g_autoptr (GstBuffer) input = noise_frame (info, 1), output = rig_process (rig, info, input);
  GstVideoFrame in, out;

  fail_unless (gst_video_frame_map (&in, info, input, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&out, info, output, GST_MAP_READ));
  for (gint i = 0; i < info->width * info->height; i++) {
    gint x = i % info->width, y = i / info->width;

    for (guint k = 0; k < GST_VIDEO_INFO_N_COMPONENTS (info); k++) {
      if (frame_code (&out, k, x, y) != code_of_rank (&in, k, x, y, radius, share))
        fail ("%s of %d: %d,%d is wrong", GST_VIDEO_INFO_NAME (info), info->width, x, y);
    }
    if (GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_xBGR)
      fail_unless_equals_int (((const guint8 *) out.data[0])[(gsize) 4 * i], 255);
  }
  gst_video_frame_unmap (&in);
  gst_video_frame_unmap (&out);
}

/* The widths lie on each side of those at which a row has room for a vector. */
GST_START_TEST (codes_are_compared_exactly_at_any_width)
{
  static const struct {
    const gchar *format, *operation;
    gint radius;
    gdouble share;
  } cases[] = { { "RGBA", "erode", 1, 0 }, { "xBGR", "median", 1, 0.5 }, { "RGB", "dilate", 9, 1 },
    { "GRAY8", "median", 2, 0.5 }, { "AYUV", "median", 2, 0.5 }, { "BGRA", "erode", 6, 0 } };
  static const gint widths[] = { 1, 2, 9, 10, 11, 24, 25, 35, 36, 37, 131 };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    if (i > 2 && !is_in_sweep (i, 3))
      continue;

    g_autoptr (Rig) rig =
        rig_new ("clmorph operation=%s radius=%d", cases[i].operation, cases[i].radius);
    for (guint k = 0; k < G_N_ELEMENTS (widths); k++) {
      GstVideoInfo info = video_info (cases[i].format, widths[k], 8 + (gint) k, NULL);

      check_ranks (rig, &info, cases[i].radius, cases[i].share);
    }
  }
}
GST_END_TEST

static Suite *
tiles_suite (void)
{
  Suite *suite = suite_create ("tiles");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_blur_has_no_seam_between_patches);
  tcase_add_test (tcase, tiles_give_the_picture_of_separate_passes);
  tcase_add_test (tcase, codes_are_compared_exactly_at_any_width);
  return suite;
}

GST_CHECK_MAIN (tiles)
