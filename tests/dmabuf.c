/* Linear dma-bufs. They are real where there is /dev/udmabuf, as in the machine of emulated.sh.
 * Elsewhere a memfd stands in, and ioctl() below answers for it. */
#include "support/real.h"
#include "support/rig.h"
#include "support/shim.h"

#include <fcntl.h>
#include <gst/allocators/allocators.h>
#include <linux/dma-buf.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define DMA_BUF "video/x-raw(memory:DMABuf)"
#define PADDING 62
#define FLIP "clflip video-direction=180"

static _Atomic gint n_starts, n_ends, n_staged;

static gboolean
are_real (void)
{
  return access ("/dev/udmabuf", R_OK | W_OK) == 0;
}

int
ioctl (int fd, unsigned long request, ...)
{
  va_list args;

  va_start (args, request);
  gpointer argument = va_arg (args, gpointer);
  va_end (args);
  if (request != DMA_BUF_IOCTL_SYNC)
    return REAL_IN (RTLD_NEXT, ioctl) (fd, request, argument);
  if (((struct dma_buf_sync *) argument)->flags & DMA_BUF_SYNC_END)
    n_ends++;
  else
    n_starts++;
  return are_real () ? REAL_IN (RTLD_NEXT, ioctl) (fd, request, argument) : 0;
}

static void
count_staged (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message, gpointer unused)
{
  n_staged += g_str_equal (gst_debug_message_get (message), "upload: staged");
}

static GstMemory *
allocate (gsize size)
{
  g_autoptr (GstAllocator) allocator = gst_dmabuf_allocator_new ();
  gint fd = memfd_create ("frame", MFD_ALLOW_SEALING);

  size = GST_ROUND_UP_N (size, (gsize) getpagesize ());
  fail_if (ftruncate (fd, (off_t) size) || fcntl (fd, F_ADD_SEALS, F_SEAL_SHRINK));
  if (are_real ()) {
    gint device = open ("/dev/udmabuf", O_RDWR), pages = fd;

    fd = ioctl (device, UDMABUF_CREATE, &(struct udmabuf_create){ pages, .size = size });
    close (pages);
    close (device);
  }
  fail_unless (fd >= 0);
  return gst_dmabuf_allocator_alloc (allocator, fd, size);
}

/* With padded rows, and if `apart`, with a dma-buf for each plane. */
static GstBuffer *
new_dma_buffer (const GstVideoInfo *info, gboolean apart)
{
  GstBuffer *buffer = gst_buffer_new ();
  gsize offsets[GST_VIDEO_MAX_PLANES], size = 0;
  gint strides[GST_VIDEO_MAX_PLANES];

  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++) {
    strides[p] = GST_ROUND_UP_16 (info->stride[p] + PADDING);
    offsets[p] = size;
    size += GST_ROUND_UP_N ((gsize) strides[p] * info->height, (gsize) getpagesize ());
    if (apart)
      gst_buffer_append_memory (buffer, allocate (size - offsets[p]));
  }
  if (!apart)
    gst_buffer_append_memory (buffer, allocate (size));
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_INFO_FORMAT (info), info->width,
      info->height, GST_VIDEO_INFO_N_PLANES (info), offsets, strides);
  return buffer;
}

static void
fill (GstBuffer *buffer, const GstVideoInfo *info, GstBuffer *pixels)
{
  GstVideoFrame from, to;

  fail_unless (gst_video_frame_map (&from, info, pixels, GST_MAP_READ) &&
      gst_video_frame_map (&to, info, buffer, GST_MAP_WRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF) &&
      gst_video_frame_copy (&to, &from));
  gst_video_frame_unmap (&from);
  gst_video_frame_unmap (&to);
}

static GstCaps *
dma_caps (const GstVideoInfo *info, const gchar *drm_format)
{
  GstCaps *caps = gst_video_info_to_caps (info);

  gst_caps_set_features_simple (
      caps, gst_caps_features_from_string (GST_CAPS_FEATURE_MEMORY_DMABUF));
  if (drm_format)
    gst_caps_set_simple (
        caps, "format", G_TYPE_STRING, "DMA_DRM", "drm-format", G_TYPE_STRING, drm_format, NULL);
  return caps;
}

/* As a camera does, this fills the one buffer anew as soon as it is back. Returns how many frames
 * were copied on the host. */
static guint
check_frames (const gchar *work, const GstVideoInfo *info, GstCaps *caps, gboolean apart)
{
  g_autoptr (Rig) plain = rig_new ("%s", work), rig = rig_new ("%s", work);
  g_autoptr (GstBuffer) input = new_dma_buffer (info, apart);
  guint n_mapped = 0;

  gst_app_src_set_caps (rig->in, caps);
  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) pixels = noise_frame (info, i),
                          expected = rig_process (plain, info, pixels);

    while (!gst_buffer_is_writable (input) || !gst_buffer_is_all_memory_writable (input))
      g_usleep (1000);
    fail_unless_equals_int (n_starts, n_ends);
    fill (input, info, pixels);

    gint starts = n_starts, staged = n_staged;
    gst_app_src_push_buffer (rig->in, gst_buffer_ref (input));
    g_autoptr (GstBuffer) output = rig_pull (rig);
    assert_frames_close (info, output, expected, 0);
    fail_unless (n_staged > staged || n_starts > starts, "it was read with no sync");
    n_mapped += n_staged - staged;
  }
  return n_mapped;
}

static gboolean
works_in_place (void)
{
  const gchar *traits = g_getenv ("GST_CL_TRAITS");

  return !is_discrete () && !(traits && strstr (traits, "-in-place"));
}

GST_START_TEST (a_device_that_shares_memory_reads_in_place)
{
  GstVideoInfo info = video_info ("NV12", 66, 18, NULL);
  g_autoptr (GstCaps) plain = gst_video_info_to_caps (&info), named = dma_caps (&info, NULL);

  /* v4l2src gives dma-bufs under plain caps too. */
  fail_unless_equals_int (check_frames (FLIP, &info, plain, FALSE), works_in_place () ? 0 : 4);
  fail_unless_equals_int (check_frames (FLIP, &info, named, FALSE), works_in_place () ? 0 : 4);
  fail_unless_equals_int (check_frames (FLIP, &info, named, TRUE), 4);
}
GST_END_TEST

GST_START_TEST (low_bits_are_stretched_straight_from_the_cameras_buffer)
{
  GstVideoInfo info = video_info ("GRAY16_LE", 66, 18, NULL);
  g_autoptr (GstCaps) caps = dma_caps (&info, NULL);

  fail_unless_equals_int (
      check_frames ("clupload significant-bits=15", &info, caps, FALSE), works_in_place () ? 0 : 4);
}
GST_END_TEST

GST_START_TEST (linear_drm_formats_are_taken_and_tiled_ones_are_refused)
{
  static const gchar *const formats[][2] = { { "NV12", "NV12" }, { "I420", "YU12" },
    { "YUY2", "YUYV" }, { "BGRx", "XR24" }, { "RGB", "BG24" }, { "GRAY8", "R8  " } };
  GstVideoInfo info;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    info = video_info (formats[i][0], 66, 18, NULL);
    g_autoptr (GstCaps) caps = dma_caps (&info, formats[i][1]);

    check_frames ("identity", &info, caps, FALSE);
  }

  g_autoptr (GstCaps) tiled = dma_caps (&info, "NV12:0x0100000000000002");
  g_autoptr (Rig) rig = rig_new ("identity");
  gst_app_src_set_caps (rig->in, tiled);
  gst_app_src_push_buffer (rig->in, new_dma_buffer (&info, FALSE));
  rig_expect_message (rig, GST_MESSAGE_WARNING, "up", "NV12:0x01", "system memory", NULL);
  rig_stop_and_forget (rig);
}
GST_END_TEST

/* From 1.24 on, GStreamer has a table of its own. */
GST_START_TEST (the_drm_names_agree_with_gstreamers)
{
  guint32 (*from_string) (const gchar *, guint64 *) =
      dlsym (RTLD_DEFAULT, "gst_video_dma_drm_fourcc_from_string");
  GstVideoFormat (*to_format) (guint32) =
      dlsym (RTLD_DEFAULT, "gst_video_dma_drm_fourcc_to_format");
  guint count = 0;

  for (guint i = 0; all_formats ()[i]; i++) {
    g_autoptr (Rig) rig = rig_parse (
        "clupload name=up ! video/x-raw(memory:CLMemory),format=%s ! fakesink", all_formats ()[i]);
    g_autoptr (GstCaps) drm = gst_caps_from_string (DMA_BUF ",format=DMA_DRM");
    g_autoptr (GstCaps) taken = gst_pad_query_caps (rig_element (rig, "up")->sinkpads->data, drm);

    if (gst_caps_is_empty (taken))
      continue;

    GstVideoFormat format = to_format (
        from_string (gst_structure_get_string (gst_caps_get_structure (taken, 0), "drm-format"),
            &(guint64){ 0 }));
    if (format != GST_VIDEO_FORMAT_UNKNOWN) {
      fail_unless_equals_string (gst_video_format_to_string (format), all_formats ()[i]);
      count++;
    }
  }
  fail_unless (count >= 15);
}
GST_END_TEST

GST_START_TEST (an_import_is_checked_against_a_map_and_given_up_if_it_differs)
{
  GstVideoInfo info = video_info ("NV12", 66, 18, NULL);
  g_autoptr (GstCaps) caps = dma_caps (&info, NULL);

  /* The shim's import is a map. */
  g_setenv ("GST_CL_DEVICE", "cpu", TRUE);
  shim_imports = SHIM_DMA_BUF;
  for (guint is_wrong = 0; is_wrong < 2; is_wrong++) {
    shim_imported = 0;
    shim_imports_wrongly = is_wrong > 0;
    fail_unless_equals_int (check_frames (FLIP, &info, caps, FALSE), is_wrong ? 4 : 0);
    fail_unless_equals_int (shim_imported, 1);
    shim_assert_all_released ("imports");
  }
}
GST_END_TEST

/* A decoder picks by its own preference from what both sides can do. */
GST_START_TEST (a_source_that_has_system_memory_too_is_offered_no_dma_buf)
{
  static const struct {
    const gchar *source;
    gboolean is_offered;
  } cases[] = { { DMA_BUF ",format=NV12; video/x-raw,format=NV12", FALSE },
    { DMA_BUF ",format=DMA_DRM,drm-format=NV12; video/x-raw", FALSE },
    { DMA_BUF ",format=NV12; video/x-raw,format=NV12_4L4", TRUE },
    { DMA_BUF ",format=NV12", TRUE } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_parse (
        "capsfilter name=source caps=\"%s\" ! queue ! clupload ! fakesink", cases[i].source);
    GstPad *pad = rig_element (rig, "source")->srcpads->data;
    g_autoptr (GstCaps) dma = gst_caps_from_string (DMA_BUF),
                        allowed = gst_pad_get_allowed_caps (pad);
    g_autoptr (GstCaps) unfiltered = gst_pad_peer_query_caps (pad, NULL);

    fail_if (gst_caps_is_empty (allowed));
    fail_unless_equals_int (gst_caps_can_intersect (allowed, dma), cases[i].is_offered);
    fail_unless_equals_int (gst_caps_can_intersect (unfiltered, dma), cases[i].is_offered);
  }
}
GST_END_TEST

/* The kernel's virtual camera, whose picture is still once its text is off. */
GST_START_TEST (a_cameras_frames_are_those_that_it_gives_through_a_map)
{
  GstVideoInfo info = video_info ("NV12", 320, 180, NULL);
  g_autoptr (GstBuffer) expected = NULL;

  for (guint shares = 0; shares < 2; shares++) {
    g_autoptr (Rig) rig =
        rig_parse ("v4l2src io-mode=%s extra-controls=c,osd_text_mode=2 num-buffers=12 ! "
                   "video/x-raw,format=NV12,width=320,height=180 ! clupload name=up ! " FLIP
                   " ! cldownload ! appsink name=out",
            shares ? "dmabuf" : "mmap");

    n_starts = n_staged = 0;
    rig_play (rig);
    for (guint i = 0; i < 12; i++) {
      g_autoptr (GstBuffer) output = rig_pull (rig);

      if (!expected)
        expected = gst_buffer_ref (output);
      assert_frames_close (&info, output, expected, 0);
    }
    fail_unless (code_at (&info, expected, 0, 0, 0) != code_at (&info, expected, 0, 319, 0));
    /* The camera lends one buffer at a time, and is faster than this machine. */
    fail_unless (!shares || (n_starts >= 12 && n_staged < 12));
  }
}
GST_END_TEST

static Suite *
dmabuf_suite (void)
{
  Suite *suite = suite_create ("dmabuf");
  TCase *tcase = suite_add_case (suite);

  /* A memfd for a dma-buf can be read in place only in the host's own memory. */
  if (!is_discrete ())
    g_setenv ("GST_CL_DEVICE", "cpu", TRUE);
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (count_staged, NULL, NULL);
  gst_debug_set_threshold_for_name ("opencl", GST_LEVEL_TRACE);
  if (dlsym (RTLD_DEFAULT, "gst_video_dma_drm_fourcc_to_format"))
    tcase_add_test (tcase, the_drm_names_agree_with_gstreamers);
  if (g_getenv ("TEST_EMULATED")) {
    g_assert_true (are_real ());
    tcase_add_test (tcase, a_cameras_frames_are_those_that_it_gives_through_a_map);
  }
  tcase_add_test (tcase, a_device_that_shares_memory_reads_in_place);
  tcase_add_test (tcase, low_bits_are_stretched_straight_from_the_cameras_buffer);
  tcase_add_test (tcase, linear_drm_formats_are_taken_and_tiled_ones_are_refused);
  tcase_add_test (tcase, an_import_is_checked_against_a_map_and_given_up_if_it_differs);
  tcase_add_test (tcase, a_source_that_has_system_memory_too_is_offered_no_dma_buf);
  return suite;
}

GST_CHECK_MAIN (dmabuf)
