/* From NVIDIA's decoder to its encoder and scaler. Every frame of a clip, which FFmpeg makes and no
 * two of whose frames are alike, must have the bytes that it has through system memory. */
#include "support/cuda.h"

#define N_FRAMES 60
#define N_STREAMS 8
#define WORK "clupload name=up ! clbalance saturation=1.2 ! clconvert ! cldownload"
#define DECODE "h264parse ! nvh264dec"
#define AS_CUDA "appsink name=out max-buffers=3 caps=" IN_CUDA
#define SCALE "cudascale ! " IN_CUDA ",width=640,height=360 ! appsink name=out max-buffers=3"
#define ENCODE "nvjpegenc ! appsink name=out max-buffers=3"

typedef struct {
  guint64 frames[N_FRAMES];
} Sums;

/* A seek can land on any frame of a clip that has only key frames. */
static const gchar *
make_clip (gint key_interval)
{
  const gchar *path = scratch_file ("clip.h264", "");
  g_autofree gchar *command = g_strdup_printf (
      "ffmpeg -v error -y -f lavfi -i testsrc2=size=1920x1080:rate=30 -frames:v %d -c:v libx264 "
      "-preset veryfast -g %d %s",
      N_FRAMES, key_interval, path);
  gint status;

  fail_unless (g_spawn_command_line_sync (command, NULL, NULL, &status, NULL) && status == 0);
  return path;
}

static guint64
add_bytes (guint64 sum, const guint8 *bytes, gsize size)
{
  for (gsize i = 0; i < size; i++)
    sum = sum * 31 + bytes[i];
  return sum;
}

/* Of a JPEG's bytes, or of NV12 without its padding. */
static guint64
pull_sum (Rig *rig)
{
  g_autoptr (GstSample) sample = rig_pull_from (rig, "out");
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  gboolean is_raw = gst_structure_has_name (
      gst_caps_get_structure (gst_sample_get_caps (sample), 0), "video/x-raw");
  guint64 sum = 0;
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  if (!is_raw || !meta)
    sum = add_bytes (0, map.data, map.size);
  for (guint p = 0; is_raw && meta && p < 2; p++) {
    for (gsize row = 0; row < meta->height >> p; row++)
      sum = add_bytes (sum, map.data + meta->offset[p] + row * meta->stride[p], meta->width);
  }
  gst_buffer_unmap (buffer, &map);
  return sum;
}

static Sums
through_host (const gchar *clip, const gchar *consumer)
{
  Rig *rig = rig_parse ("filesrc location=%s ! " DECODE " ! video/x-raw ! " WORK
                        " ! video/x-raw ! cudaupload ! " IN_CUDA " ! %s",
      clip, consumer);
  Sums sums;

  rig_play (rig);
  for (guint i = 0; i < N_FRAMES; i++) {
    sums.frames[i] = pull_sum (rig);
    fail_if (i > 0 && sums.frames[i] == sums.frames[i - 1]);
  }
  fail_unless (rig_count (rig, "uploaded-bytes") >= N_FRAMES * 1920 * 1080 * 3 / 2);
  rig_free (rig);
  shim_assert_all_released (consumer);
  return sums;
}

/* All the streams run at once, so that each has to wait for the GPU. */
static void
check_streams (const gchar *clip, const gchar *decoder, const gchar *consumer, const Sums *sums)
{
  Rig *rigs[N_STREAMS];

  for (guint k = 0; k < N_STREAMS; k++) {
    rigs[k] = rig_parse ("filesrc location=%s ! %s ! " WORK " ! %s", clip, decoder, consumer);
    gst_app_sink_set_max_buffers (rigs[k]->out, k % 2 ? 3 : 0);
    rig_play (rigs[k]);
  }
  for (guint i = 0; i < N_FRAMES * N_STREAMS; i++)
    fail_unless (pull_sum (rigs[i % N_STREAMS]) == sums->frames[i / N_STREAMS],
        "%s to %s: frame %u differs", decoder, consumer, i / N_STREAMS);
  fail_unless (rig_count (rigs[0], "uploaded-bytes") + rig_count (rigs[0], "downloaded-bytes") == 0,
      "%s to %s: pixels crossed the bus", decoder, consumer);
  for (guint k = 0; k < N_STREAMS; k++)
    rig_free (rigs[k]);
}

GST_START_TEST (every_decoder_set_up_gives_the_hosts_bytes)
{
  static const gchar *const decoders[] = { DECODE, DECODE " ! queue",
    DECODE " num-output-surfaces=0",
    DECODE " ! tee name=t ! queue ! fakesink async=false t. ! queue" };
  const gchar *clip = make_clip (20);
  Sums sums = through_host (clip, AS_CUDA);

  for (guint i = 0; i < G_N_ELEMENTS (decoders); i++)
    check_streams (clip, decoders[i], AS_CUDA, &sums);
}
GST_END_TEST

GST_START_TEST (decodebin_shares_too)
{
  const gchar *clip = make_clip (20);
  Sums sums = through_host (clip, ENCODE);

  check_streams (clip, "decodebin", ENCODE, &sums);
}
GST_END_TEST

GST_START_TEST (an_encoder_and_a_scaler_get_the_hosts_bytes)
{
  static const gchar *const consumers[] = { ENCODE, SCALE, "queue ! " SCALE };
  const gchar *clip = make_clip (20);

  for (guint i = 0; i < G_N_ELEMENTS (consumers); i++) {
    Sums sums = through_host (clip, consumers[i]);

    check_streams (clip, DECODE, consumers[i], &sums);
  }
}
GST_END_TEST

/* A few frames must follow each other, from wherever the stream is. */
static void
check_some_frames (Rig *rig, const Sums *sums, guint count)
{
  guint64 sum = pull_sum (rig);
  guint at = 0;

  while (at < N_FRAMES && sums->frames[at] != sum)
    at++;
  fail_unless (at < N_FRAMES, "a frame is none of the clip's");
  for (guint i = at + 1; i < MIN (at + count, N_FRAMES); i++)
    fail_unless (pull_sum (rig) == sums->frames[i], "frame %u differs", i);
}

static void
seek (Rig *rig, GstClockTime time)
{
  fail_unless (
      gst_element_seek_simple (rig->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (gint64) time));
}

GST_START_TEST (frames_are_right_through_200_seeks_and_stops)
{
  const gchar *clip = make_clip (1);
  Sums sums = through_host (clip, AS_CUDA);
  Rig *rig = rig_parse (
      "filesrc location=%s ! " DECODE " ! " WORK " ! queue max-size-buffers=2 ! " AS_CUDA, clip);

  rig_play (rig);
  check_some_frames (rig, &sums, N_FRAMES);
  for (guint i = 0; i < 200; i++) {
    if (i % 4 == 3) {
      gst_element_set_state (rig->pipeline, GST_STATE_READY);
      rig_play (rig);
      gst_element_get_state (rig->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
    }
    /* After a stop too, because the stock elements keep a few frames through one. */
    seek (rig, i % 4 == 3 ? 0 : i * 7 % 30 * GST_SECOND / 30);
    check_some_frames (rig, &sums, 1 + i % 5);
  }
  assert_nothing_crossed (rig);
  rig_free (rig);
  shim_assert_all_released ("the seeks");
}
GST_END_TEST

static void
play_for (Rig *rig, const Sums *sums, gint64 seconds)
{
  for (gint64 end = g_get_monotonic_time () + seconds * G_USEC_PER_SEC;
       g_get_monotonic_time () < end;) {
    check_some_frames (rig, sums, N_FRAMES);
    seek (rig, 0);
    rig_assert_no_complaint (rig);
  }
  gst_element_get_state (rig->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
}

/* The slack is for pools, which grow by a few frames until every queue has been full once.
 * Each frame of CUDAMemory that is shared has a descriptor and an OpenCL object. */
GST_START_TEST (a_long_run_grows_nothing)
{
  const gchar *clip = make_clip (20), *seconds = g_getenv ("SOAK_SECONDS");
  Sums sums = through_host (clip, ENCODE);
  g_autoptr (Rig) rig = rig_parse ("filesrc location=%s ! " DECODE " ! " WORK " ! " ENCODE, clip);

  rig_play (rig);
  play_for (rig, &sums, 3);

  gint objects = shim_references;
  guint frames = rig_count (rig, "uploads");
  Usage before = usage ();
  play_for (rig, &sums, MAX (seconds ? g_ascii_strtoll (seconds, NULL, 10) : 0, 3));
  g_print ("%u frames: the heap grew by %zd bytes, and OpenCL's objects by %d\n",
      rig_count (rig, "uploads") - frames, usage ().heap - before.heap, shim_references - objects);
  before.descriptors += 8;
  assert_flat_since (before, 4 << 20);
  fail_unless (shim_references <= objects + 16);
  assert_nothing_crossed (rig);
}
GST_END_TEST

static Suite *
decoder_suite (void)
{
  Suite *suite = suite_create ("decoder");
  TCase *tcase = cuda_add_case (suite, TRUE);

  if (!cuda_is_shared ()) {
    g_print ("Not run: the suite for NVIDIA's decoder, which takes GStreamer 1.24 or newer.\n");
    exit (SKIPPED);
  }
  tcase_add_test (tcase, every_decoder_set_up_gives_the_hosts_bytes);
  tcase_add_test (tcase, decodebin_shares_too);
  tcase_add_test (tcase, an_encoder_and_a_scaler_get_the_hosts_bytes);
  tcase_add_test (tcase, frames_are_right_through_200_seeks_and_stops);
  tcase_add_test (tcase, a_long_run_grows_nothing);
  return suite;
}

GST_CHECK_MAIN (decoder)
