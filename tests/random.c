/* Random chains against the reference. TEST_SEED and TEST_CHAINS give others, and more. */
#include "support/rig.h"

#include <math.h>

#define MAX_STAGES 6

typedef enum {
  GAIN,
  SWAP,
  BRIGHTEN_BY_POSITION,
  NEIGHBOUR,
  MIRROR,
  CROP,
  TURN,
  CONVERT,
  N_KINDS
} Kind;

typedef struct {
  Kind kind;
  gint number;
  GstVideoInfo in, out;
} Stage;

static guint
setting (const gchar *variable, guint initial)
{
  return g_getenv (variable) ? g_ascii_strtoull (g_getenv (variable), NULL, 10) : initial;
}

static gboolean
is_subsampled (const GstVideoInfo *info)
{
  return info->finfo->w_sub[1] > 0;
}

static GstVideoInfo
info_like (const gchar *format, gint width, gint height)
{
  GstVideoInfo info = video_info (format, width, height, NULL);

  return GST_VIDEO_INFO_IS_YUV (&info)
      ? video_info (format, width, height, "colorimetry=bt709,chroma-site=jpeg")
      : info;
}

/* Subsampled formats have the most ways to go wrong, so they get a second chance. */
static GstVideoInfo
any_format (GRand *dice, gint width, gint height)
{
  gint n_formats = (gint) g_strv_length ((gchar **) all_formats ());
  GstVideoInfo info =
      info_like (all_formats ()[g_rand_int_range (dice, 0, n_formats)], width, height);

  return is_subsampled (&info)
      ? info
      : info_like (all_formats ()[g_rand_int_range (dice, 0, n_formats)], width, height);
}

static Stage
any_stage (GRand *dice, const GstVideoInfo *in)
{
  Stage stage = { g_rand_int_range (dice, 0, N_KINDS), g_rand_int_range (dice, 1, 9), *in, *in };

  if (stage.kind == CROP && MIN (in->width, in->height) <= stage.number)
    stage.kind = GAIN;
  if (stage.kind == CROP)
    stage.out =
        info_like (GST_VIDEO_INFO_NAME (in), in->width - stage.number, in->height - stage.number);
  else if (stage.kind == TURN)
    stage.out = info_like (GST_VIDEO_INFO_NAME (in), in->height, in->width);
  else if (stage.kind == CONVERT)
    stage.out = any_format (dice, in->width, in->height);
  return stage;
}

static void
describe (GString *text, const Stage *stage)
{
  static const gchar *const elements[N_KINDS] = { "clfilter pixel=\"c *= n / 10\" uniforms=u,n=#",
    "clfilter pixel=\"c.xyz = c.yzx\"", "clfilter pixel=\"c.xy += uv / 2\"",
    "clfilter pixel=\"c = at(#, -1)\"", "clflip video-direction=horiz", "clcrop left=# bottom=#",
    "clflip video-direction=ul-lr", "clconvert" };
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&stage->out);

  gst_caps_set_features_simple (caps, gst_caps_features_from_string ("memory:CLMemory"));

  g_autofree gchar *wanted = gst_caps_to_string (caps);
  g_string_append_printf (
      text, "%s%s ! capsfilter caps=\"%s\"", text->len ? " ! " : "", elements[stage->kind], wanted);
  g_strdelimit (text->str, "#", (gchar) ('0' + stage->number));
}

static Color
reference (const Stage *stage, const Picture *in, gint x, gint y)
{
  Color c = picture_at (in, x, y);
  gdouble gain = stage->number / 10.;

  switch (stage->kind) {
    case GAIN:
      return (Color){ c.r * gain, c.g * gain, c.b * gain, c.a * gain };
    case SWAP:
      return (Color){ c.g, c.b, c.r, c.a };
    case BRIGHTEN_BY_POSITION:
      return (Color){ c.r + (x + 0.5) / in->width / 2, c.g + (y + 0.5) / in->height / 2, c.b, c.a };
    case NEIGHBOUR:
      return picture_at (in, x + stage->number, y - 1);
    case MIRROR:
      return PIXEL (in, in->width - 1 - x, y);
    case CROP:
      return PIXEL (in, x + stage->number, y);
    case TURN:
      return PIXEL (in, y, x);
    default:
      return c;
  }
}

/* Whether pixels that share a chroma sample before the stage share one after it. */
static gboolean
keeps_chroma_grid (const Stage *stage)
{
  const GstVideoFormatInfo *format = stage->in.finfo;

  switch (stage->kind) {
    case MIRROR:
      return stage->in.width % (1 << format->w_sub[1]) == 0;
    case CROP:
      return stage->number % (1 << format->w_sub[1]) == 0;
    case TURN:
      return format->w_sub[1] == format->h_sub[1];
    default:
      return TRUE;
  }
}

/* A pass interpolates chroma only along an axis whose grid changes. */
static Chroma
chroma_of (const Stage *stages, guint count)
{
  const GstVideoFormatInfo *in = stages[0].in.finfo, *out = stages[count - 1].out.finfo;
  gboolean keeps = in->w_sub[1] == out->w_sub[1], moves = FALSE;

  for (guint i = 0; i < count; i++) {
    keeps = keeps && keeps_chroma_grid (&stages[i]);
    moves = moves || stages[i].kind == MIRROR || stages[i].kind == CROP || stages[i].kind == TURN;
  }
  if (keeps && in->h_sub[1] == out->h_sub[1])
    return CHROMA_REPEAT;
  return keeps && !moves ? CHROMA_REPEAT_ACROSS : CHROMA_SITED;
}

/* A pass has one gather, and ends at a frame that is far smaller than its input. */
static guint
find_end_of_pass (const Stage *stages, guint first, guint count)
{
  gboolean gathers = stages[first].kind == NEIGHBOUR;
  guint end = first + 1;

  for (; is_fused () && end < count; end++) {
    if ((gathers && stages[end].kind == NEIGHBOUR) ||
        stages[first].in.size > 8 * stages[end].in.size)
      break;
    gathers |= stages[end].kind == NEIGHBOUR;
  }
  return end;
}

/* What the stages make as one pass. */
static GstBuffer *
expect (const Stage *stages, guint count, GstBuffer *input)
{
  Chroma chroma = chroma_of (stages, count);
  g_autoptr (Picture) picture = picture_read (&stages[0].in, input, chroma);

  for (guint i = 0; i < count; i++) {
    g_autoptr (Picture) before = picture;

    picture = picture_new (stages[i].out.width, stages[i].out.height);
    FOR_EACH_PIXEL (picture, x, y)
      PIXEL (picture, x, y) = reference (&stages[i], before, x, y);
    /* In 4:1:1, each pixel's chroma is stored before four are averaged. */
    if (i + 1 < count || stages[i].out.finfo->w_sub[1] == 2)
      picture_settle (picture, &stages[i].out);
  }
  return picture_write (picture, &stages[count - 1].out, chroma);
}

static GstBuffer *
with_any_strides (GRand *dice, const GstVideoInfo *info, GstBuffer *plain)
{
  GstVideoAlignment padding = { 2 * g_rand_int_range (dice, 0, 3), g_rand_int_range (dice, 0, 3),
    2 * g_rand_int_range (dice, 0, 3), g_rand_int_range (dice, 0, 40) };
  GstVideoInfo padded = *info;
  GstVideoFrame from, to;

  /* GStreamer cannot pad these on the left. */
  if (info->finfo->pixel_stride[0] == 0 || info->finfo->w_sub[1] == 2)
    return gst_buffer_ref (plain);
  fail_unless (gst_video_info_align (&padded, &padding));

  GstBuffer *buffer = gst_buffer_new_allocate (NULL, padded.size, NULL);
  gst_buffer_memset (buffer, 0, 0xAA, padded.size);
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_INFO_FORMAT (info), info->width,
      info->height, GST_VIDEO_INFO_N_PLANES (info), padded.offset, padded.stride);
  fail_unless (gst_video_frame_map (&from, info, plain, GST_MAP_READ) &&
      gst_video_frame_map (&to, info, buffer, GST_MAP_WRITE));
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++) {
    for (gssize y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, p); y++)
      memcpy ((guint8 *) to.data[p] + y * padded.stride[p],
          (guint8 *) from.data[p] + y * info->stride[p],
          (gsize) GST_ROUND_UP_N (GST_VIDEO_INFO_COMP_WIDTH (info, p),
              info->finfo->n_planes == 1 && is_subsampled (info) ? 2 : 1) *
              GST_VIDEO_INFO_COMP_PSTRIDE (info, p));
  }
  gst_video_frame_unmap (&from);
  gst_video_frame_unmap (&to);
  return buffer;
}

static GstBuffer *
run (const Stage *stages, guint count, GstBuffer *input, GString *text)
{
  g_string_truncate (text, 0);
  for (guint i = 0; i < count; i++)
    describe (text, &stages[i]);

  g_autoptr (Rig) rig = rig_new ("%s", text->str);
  return rig_process (rig, &stages[0].in, input);
}

/* Atomic. Whether the estimate of cost has ended a pass. The reference does not know where, nor
 * how the frame between is then rounded. */
static gint was_split;

static void
note_split (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message, gpointer data)
{
  if (strstr (gst_debug_message_get (message), "fused, it would cost"))
    g_atomic_int_set (&was_split, TRUE);
}

/* Each pass is checked from what the last one really gave, so that no rounding adds up. The whole
 * chain must then give the same bytes. Returns FALSE if such a split kept it from being checked. */
static gboolean
check_chain (guint seed)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
  g_autoptr (GString) text = g_string_new (NULL);
  gint width = g_rand_int_range (dice, 1, g_rand_boolean (dice) ? 40 : 300);
  GstVideoInfo info = any_format (dice, width, g_rand_int_range (dice, 1, 20));
  guint count = g_rand_int_range (dice, 1, MAX_STAGES + 1);
  Stage stages[MAX_STAGES];

  for (guint i = 0; i < count; i++)
    stages[i] = any_stage (dice, i > 0 ? &stages[i - 1].out : &info);

  for (guint i = 0; i < count; i++) {
    if (!video_info_is_sound (&stages[i].in) || !video_info_is_sound (&stages[i].out))
      return TRUE;
  }

  g_autoptr (GstBuffer) plain = noise_frame (&info, seed),
                        padded = with_any_strides (dice, &info, plain);
  g_autoptr (GstBuffer) so_far = gst_buffer_ref (plain);
  for (guint first = 0, end; first < count; first = end) {
    end = find_end_of_pass (stages, first, count);

    g_autoptr (GstBuffer) input = so_far, expected = expect (stages + first, end - first, input);
    g_atomic_int_set (&was_split, FALSE);
    so_far = run (stages + first, end - first, input, text);

    gboolean matches = frames_differ_by (&stages[end - 1].out, so_far, expected) <= 1;
    if (!matches && g_atomic_int_get (&was_split))
      return FALSE;
    fail_unless (
        matches, "seed %u: %s ! %s", seed, GST_VIDEO_INFO_NAME (&stages[first].in), text->str);
  }

  g_autoptr (GstBuffer) whole = run (stages, count, padded, text);
  fail_unless (frames_differ_by (&stages[count - 1].out, whole, so_far) == 0, "seed %u: %s", seed,
      text->str);
  return TRUE;
}

GST_START_TEST (random_chains_match_the_reference)
{
  guint count = setting ("TEST_CHAINS", is_exhaustive () ? 40 : 8), n_split = 0;

  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (note_split, NULL, NULL);
  gst_debug_set_threshold_for_name ("opencl", GST_LEVEL_LOG);
  for (guint i = 0; i < count; i++)
    n_split += !check_chain (setting ("TEST_SEED", is_discrete () ? 101 : 1) + i);
  gst_debug_unset_threshold_for_name ("opencl");
  gst_debug_remove_log_function (note_split);
  gst_debug_add_log_function (gst_debug_log_default, NULL, NULL);
  fail_unless (
      n_split <= count / 16, "%u of %u chains were split, and so not checked", n_split, count);
}
GST_END_TEST

static gint changing;

static gpointer
change_properties (gpointer rig)
{
  static const gchar *const changes[][3] = { { "a", "hue", "0.#" }, { "a", "gamma", "1.#" },
    { "b", "left", "#" }, { "b", "bottom", "#" }, { "c", "method", "0" }, { "c", "method", "1" },
    { "d", "uniforms", "u,n=#" }, { "e", "sigma", "1.#" }, { "e", "sigma", "0" },
    { "f", "regions", "<#,#,1#,#>" } };
  g_autoptr (GRand) dice = g_rand_new_with_seed (setting ("TEST_SEED", 1));

  while (g_atomic_int_get (&changing)) {
    const gchar *const *change = changes[g_rand_int_range (dice, 0, G_N_ELEMENTS (changes))];
    g_autofree gchar *value =
        g_strdelimit (g_strdup (change[2]), "#", (gchar) g_rand_int_range (dice, '1', '9'));

    rig_set (rig, change[0], change[1], value);
    g_usleep (g_rand_int_range (dice, 0, 300));
  }
  return NULL;
}

/* No setting changes white, so every frame can be checked against its own caps. */
GST_START_TEST (a_chain_survives_another_thread_changing_it)
{
  GstVideoInfo info = video_info ("RGBx", 40, 24, NULL), out;
  g_autoptr (GstBuffer) white = flat_frame (&info, (Color){ 1, 1, 1, 1 });
  g_autoptr (Rig) rig =
      rig_new ("clbalance name=a hue=0.1 gamma=1.1 brightness=0.5 ! clcrop name=b left=1 ! queue ! "
               "clflip name=c ! "
               "clfilter name=d pixel=\"c += n\" uniforms=u,n=1 ! clblur name=e ! clredact name=f");

  g_atomic_int_set (&changing, TRUE);

  GThread *thread = g_thread_new ("changer", change_properties, rig);
  for (guint i = 0; i < setting ("TEST_CHAINS", 8) * 40; i++) {
    g_autoptr (GstBuffer) output = rig_convert (rig, &info, white, &out),
                          expected = flat_frame (&out, (Color){ 1, 1, 1, 1 });

    fail_unless_equals_int (gst_buffer_get_size (output), out.size);
    assert_frames_close (&out, output, expected, 0);
  }
  g_atomic_int_set (&changing, FALSE);
  g_thread_join (thread);
}
GST_END_TEST

static Suite *
random_suite (void)
{
  Suite *suite = suite_create ("random");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, random_chains_match_the_reference);
  tcase_add_test (tcase, a_chain_survives_another_thread_changing_it);
  return suite;
}

GST_CHECK_MAIN (random)
