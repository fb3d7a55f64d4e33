/* Random graphs of every element, between a detector and clredact, never show what was detected.
 *
 * Each graph plays twice, with faces of two colours. Wherever the outputs differ, the face has come
 * through, whatever the filters have done to it. TEST_SEED and TEST_CHAINS try other graphs. */
#include "support/onnx.h"
#include "support/rig.h"

#include <gst/base/gstbasetransform.h>

#define DEVICE "video/x-raw(memory:CLMemory)"
#define FRAME(n) gst_util_uint64_scale (n, GST_SECOND, 30)
#define LENGTH 6
/* Codes. A Gaussian's tail and the past that cldenoise mixes in are fainter. */
#define FAINT 12

/* What to try on each element. One that is not here runs with its defaults. */
static const gchar *const variants[][2] = {
  { "clbalance", "hue=0.4 contrast=1.2" },
  /* A face counts in what these measure, which changes all pixels a little but shows no face. */
  { "clautocolor", "white-balance=off max-gain=1.02" },
  { "clequalize", "tiles=\"<1,1>\" clip-limit=0.05" },
  /* It would move the two plays differently. Its own suite has regions under shake. */
  { "clstabilize", "max-shift=0 max-angle=0 zoom=1.3" },
  { "clblur", "sigma=1.5" },
  { "clsharpen", "sigma=1" },
  { "clmorph", "operation=dilate radius=2" },
  { "clmorph", "operation=close radius=1" },
  { "clcrop", "left=7 top=3" },
  { "clcrop", "right=9 bottom=6" },
  { "clflip", "method=clockwise" },
  { "clflip", "method=horizontal-flip" },
  { "clconvert", "method=nearest-neighbour ! " DEVICE ",width=45,height=33" },
  { "clconvert", "! " DEVICE ",format=NV12,width=100,height=60,pixel-aspect-ratio=1/1" },
  { "clconvert", "method=lanczos ! " DEVICE ",format=RGBA,width=50,height=70" },
  { "clconvert", "! " DEVICE ",format=YUY2" },
  { "clwarp", "angle=0.5" },
  { "clwarp", "homography=\"<1,0,20,0,1,0,0,0,1>\" off-edge-pixels=wrap" },
  { "clwarp", "homography=\"<0.6,0,12,0,0.6,9,0,0,1>\" off-edge-pixels=clamp" },
  { "clwarp", "homography=\"<1,0,0,0,1,-30,0,-0.04,1>\"" },
  { "clundistort",
      "camera-matrix=\"<50,0,32,0,50,24,0,0,1>\" distortion=\"<-0.2,0,0,0>\" "
      "calibration-size=\"<64,48>\"" },
  { "clundistort",
      "camera-matrix=\"<50,0,32,0,50,24,0,0,1>\" distortion=\"<-0.3,0,0,0>\" zoom=0.4 "
      "calibration-size=\"<64,48>\"" },
  { "clundistort",
      "camera-matrix=\"<30,0,32,0,30,24,0,0,1>\" model=fisheye zoom=0.6 "
      "calibration-size=\"<64,48>\"" },
  { "clundistort", "lens-angle=200 mount=ceiling pan=40 tilt=-50 method=catrom" },
  { "clundistort", "model=equirectangular projection=equirectangular pan=150 tilt=60" },
  { "clfilter", "pixel=\"c.xyz = 1 - c.zyx\"" },
  { "clfilter", "pixel=\"c = (at(-1, 0) + at(1, 1)) / 2\"" },
  { "clfilter", "pixel=\"c = sample(size.x - pos.x - 0.5, pos.y + 0.5)\"" },
  { "clfilter", "pixel=\"c = (c + previous(0, 0)) / 2\"" },
  { "clfilter", "pixel=\"c = input_at(0, pos.yx)\"" },
  { "clfilter",
      "source=\"kernel void k (read_only image2d_t a, write_only image2d_t b) {" HERE
      "write_imagef (b, p, read_imagef (a, p / 2)); }\"" },
  { "clmultifilter", "pixel=\"c = (c + input(1)) / 2\"" },
  { "clcompositor", "sink_1::xpos=13 sink_1::ypos=5 sink_1::alpha=0.5" },
  { "clcompositor", "sink_1::width=31 sink_1::height=23" },
  { "clinfer", "interval=2" },
  { "clinfer", "from-regions=true labels=face" },
  { "clredact", "mode=fill labels=none regions=\"<2,2,9,9>\"" },
  /* Stock elements that drop the regions, and that scale them. */
  { "clupload", "! cldownload ! videoconvert ! videoflip video-direction=90r ! clupload" },
  { "clupload", "! cldownload ! videoscale ! video/x-raw,width=90,height=90 ! clupload" },
  { "clupload",
      "! cldownload ! videoscale ! video/x-raw,width=90,height=90,pixel-aspect-ratio=1/1 ! "
      "clupload" },
};

typedef struct {
  GString *text;
  guint n_names;
  gboolean mixes;
  /* With `hold` the face stands still, since the user has then agreed to old results. */
  gboolean holds, is_nv12;
  guint32 seed;
} Graph;

/* The elements of the registry that take and give raw video on the device. They are sorted, so that
 * a seed is the same graph whether the registry was just made or was read from its cache. */
static GPtrArray *
list_filters (void)
{
  g_autoptr (GstCaps) device = gst_caps_from_string (DEVICE);
  GList *features =
      g_list_sort (gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl"),
          gst_plugin_feature_rank_compare_func);
  GPtrArray *filters = g_ptr_array_new_with_free_func (gst_object_unref);

  for (GList *link = features; link; link = link->next) {
    if (GST_IS_ELEMENT_FACTORY (link->data) &&
        gst_element_factory_can_sink_any_caps (link->data, device) &&
        gst_element_factory_can_src_any_caps (link->data, device))
      g_ptr_array_add (filters, gst_object_ref (link->data));
  }
  gst_plugin_feature_list_free (features);
  fail_unless (filters->len > 15);
  return filters;
}

static gboolean
has_several_inputs (GstElementFactory *factory)
{
  for (const GList *link = gst_element_factory_get_static_pad_templates (factory); link;
       link = link->next) {
    if (g_str_equal (((GstStaticPadTemplate *) link->data)->name_template, "sink_%u"))
      return TRUE;
  }
  return FALSE;
}

static const gchar *
pick_variant (const gchar *name, GRand *dice)
{
  const gchar *picked = "";

  for (gint i = 0, count = 0; i < (gint) G_N_ELEMENTS (variants); i++) {
    if (g_str_equal (variants[i][0], name) && g_rand_int_range (dice, 0, ++count) == 0)
      picked = variants[i][1];
  }
  return picked;
}

static GstElementFactory *
pick_filter (const GPtrArray *filters, GRand *dice)
{
  return filters->pdata[g_rand_int_range (dice, 0, (gint) filters->len)];
}

/* An element with several inputs gets the stream, and the stream through another filter. */
static void
add_element (Graph *graph, const GPtrArray *filters, GstElementFactory *factory, GRand *dice)
{
  const gchar *name = GST_OBJECT_NAME (factory);

  if (!has_several_inputs (factory)) {
    g_string_append_printf (graph->text, " ! %s %s", name, pick_variant (name, dice));
    if (g_str_equal (name, "clinfer"))
      g_string_append_printf (graph->text, " model=%s", plain_detector ());
    return;
  }

  guint n = graph->n_names++;
  graph->mixes = TRUE;
  g_string_append_printf (
      graph->text, " ! tee name=t%u ! queue ! m%u.sink_0 t%u. ! queue", n, n, n);
  add_element (graph, filters, pick_filter (filters, dice), dice);
  g_string_append_printf (
      graph->text, " ! m%u.sink_1 %s name=m%u %s", n, name, n, pick_variant (name, dice));
}

typedef struct {
  const Graph *graph;
  Rig *rig;
  /* The frame whose result is late, or -1. */
  gint64 late;
  gint late_width, late_height;
} Detector;

static void
push_result (const Detector *detector, gint64 number, gint width, gint height)
{
  gint n = detector->graph->holds ? 1 : (gint) number, margin = 2 * detector->graph->is_nv12;
  gint x = n * 14 % width * 3 / 4, y = n * 10 % height * 3 / 4, side = height / 4 + 2 * margin;
  gboolean taken;

  g_signal_emit_by_name (rig_element (detector->rig, "regions"), "push-regions", FRAME (number),
      g_variant_new_parsed ("[('face', %d, %d, %d, %d)]", (gdouble) x - margin,
          (gdouble) y - margin, (gdouble) side, (gdouble) side),
      &taken);
}

/* What becomes of a frame depends on the seed and its number alone. */
static GstPadProbeReturn
detect (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Detector *detector = data;
  GstBuffer *frame = probe->data;
  gint64 number = (gint64) GST_BUFFER_OFFSET (frame);
  g_autoptr (GRand) dice = g_rand_new_with_seed (detector->graph->seed * 1000 + (guint32) number);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  gint fate = g_rand_int_range (dice, 0, 10);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  if (detector->late >= 0)
    push_result (detector, detector->late, detector->late_width, detector->late_height);
  *detector = (Detector){ detector->graph, detector->rig, fate == 0 ? number : -1, info.width,
    info.height };
  if (fate > 2)
    push_result (detector, number, info.width, info.height);
  if (fate == 3 && !detector->graph->mixes) {
    g_autoptr (GstCaps) other = gst_caps_copy (caps);

    gst_caps_set_simple (other, "width", G_TYPE_INT, 160 - info.width, "height", G_TYPE_INT,
        120 - info.height, NULL);
    g_object_set (rig_element (detector->rig, "size"), "caps", other, NULL);
  }
  if (fate != 2)
    return GST_PAD_PROBE_OK;
  gst_pad_send_event (pad, gst_event_new_gap (GST_BUFFER_PTS (frame), GST_BUFFER_DURATION (frame)));
  return GST_PAD_PROBE_DROP;
}

static void
drop_warnings (Rig *rig)
{
  for (GstMessage *message; rig_has_complaint (rig); gst_message_unref (message)) {
    message = gst_bus_peek (GST_ELEMENT_BUS (rig->pipeline));
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      rig_assert_no_complaint (rig);
    gst_message_unref (gst_bus_pop (GST_ELEMENT_BUS (rig->pipeline)));
  }
}

static void
collect (Rig *rig, GPtrArray *samples)
{
  for (guint waited = 0; !gst_app_sink_is_eos (rig->out);) {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (rig->out, GST_SECOND);

    drop_warnings (rig);
    fail_unless (sample || waited++ < 120, "the stream did not end");
    /* appsink changes the last sample that it gave when the caps change. */
    if (sample)
      g_ptr_array_add (samples, gst_sample_copy (sample));
  }
}

/* Among tees a seek can reach a mixer twice, or after its own flush has. GstAggregator 1.22 then
 * ignores it, and leaks it. */
static GstPadProbeReturn
drop_repeated_seek (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  guint32 *last = data, number = gst_event_get_seqnum (probe->data);
  GstEventType type = GST_EVENT_TYPE (probe->data);

  if (type == GST_EVENT_SEEK && *last == number)
    return GST_PAD_PROBE_DROP;
  if (type == GST_EVENT_SEEK || type == GST_EVENT_FLUSH_START)
    *last = number;
  return GST_PAD_PROBE_OK;
}

/* The first segment, then an earlier one at twice the rate, then one backwards unless it mixes. */
static GPtrArray *
play (const Graph *graph, const gchar *color)
{
  static const gdouble segments[][2] = { { 1, 40 }, { 2, 20 }, { -1, 30 } };
  GPtrArray *samples = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  g_autoptr (Rig) rig = rig_parse ("clsrc name=source uniforms=\"u,face=%s,moves=%d\" pixel=\"int "
                                   "n = moves > 0 ? index : 1; int2 p = pos - "
                                   "n * (int2) (14, 10) %% size * 3 / 4; c.xyz = min(p.x, p.y) >= "
                                   "0 && max(p.x, p.y) < size.y / 4 ? face : "
                                   "0.4 + 0.2 * uv.x\" ! capsfilter name=size caps=\"" DEVICE
                                   ",format=%s,width=64,height=48\" ! "
                                   "clregions name=regions hold=%d %s ! clredact mode=fill "
                                   "labels=face fail-closed=true ! cldownload "
                                   "! appsink name=out async=false",
      color, !graph->holds, graph->is_nv12 ? "NV12" : "RGBA", graph->holds ? 1000000000 : 0,
      graph->text->str);
  Detector detector = { graph, rig, -1 };

  gst_pad_add_probe (GST_BASE_TRANSFORM_SINK_PAD (rig_element (rig, "regions")),
      GST_PAD_PROBE_TYPE_BUFFER, detect, &detector, NULL);
  for (guint i = 0; i < graph->n_names; i++) {
    g_autofree gchar *mixer = g_strdup_printf ("m%u", i);

    gst_pad_add_probe (rig_element (rig, mixer)->srcpads->data,
        GST_PAD_PROBE_TYPE_EVENT_BOTH | GST_PAD_PROBE_TYPE_EVENT_FLUSH, drop_repeated_seek,
        g_new0 (guint32, 1), g_free);
  }
  for (guint i = 0; i < (graph->mixes ? 2 : 3); i++) {
    GstEvent *seek =
        gst_event_new_seek (segments[i][0], GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
            FRAME (segments[i][1]), GST_SEEK_TYPE_SET, FRAME (segments[i][1] + LENGTH));

    /* A source keeps a seek until it starts. */
    fail_unless (
        gst_element_send_event (i == 0 ? rig_element (rig, "source") : rig->pipeline, seek));
    rig_play (rig);
    collect (rig, samples);
  }
  gst_element_set_state (rig->pipeline, GST_STATE_READY);
  drop_warnings (rig);
  return samples;
}

static gboolean
is_hidden (const GstVideoInfo *info, GstBuffer *frame)
{
  g_autoptr (GstBuffer) black = flat_frame (info, (Color){ .a = 1 });

  return frames_differ_by (info, frame, black) <= 1;
}

/* Returns the most that the face changes a code by, and counts the frames that are not all hidden.
 */
static guint
find_leak (const Graph *graph, guint *n_shown)
{
  g_autoptr (GPtrArray) first = play (graph, "<1,1,0>"), second = play (graph, "<0,0,1>");
  guint most = 0;

  fail_unless (first->len == second->len && first->len > 0, "%s", graph->text->str);
  for (guint i = 0; i < first->len; i++) {
    GstBuffer *a = gst_sample_get_buffer (first->pdata[i]),
              *b = gst_sample_get_buffer (second->pdata[i]);
    GstVideoInfo info;

    /* What clmotion finds depends on the colour, and can decide whether a frame is hidden. */
    fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (first->pdata[i])));
    if (is_hidden (&info, a) || is_hidden (&info, b))
      continue;
    most = MAX (most, frames_differ_by (&info, a, b));
    ++*n_shown;
  }
  return most;
}

static guint
number_from (const gchar *variable, guint otherwise)
{
  return g_getenv (variable) ? g_ascii_strtoull (g_getenv (variable), NULL, 10) : otherwise;
}

/* Each element starts a graph in turn. */
GST_START_TEST (no_graph_shows_a_face)
{
  g_autoptr (GPtrArray) filters = list_filters ();
  guint first = number_from ("TEST_SEED", is_discrete () ? 1000 : 0), n_shown = 0;
  guint count = number_from ("TEST_CHAINS", filters->len * (is_exhaustive () ? 8 : 1));

  for (guint seed = first; seed < first + count; seed++) {
    g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
    g_autoptr (GString) text = g_string_new (NULL);
    Graph graph = { text, .holds = seed % 3 == 0, seed % 4 == 1, seed };

    add_element (&graph, filters, filters->pdata[seed % filters->len], dice);
    for (gint more = g_rand_int_range (dice, 1, 3); more > 0; more--)
      add_element (&graph, filters, pick_filter (filters, dice), dice);
    GST_INFO ("seed %u:%s", seed, text->str);

    guint leak = find_leak (&graph, &n_shown);
    fail_unless (leak <= FAINT, "seed %u shows %u codes of the face:%s", seed, leak, text->str);
  }
  fail_unless (count < 10 || n_shown > 2 * count, "only %u frames were shown at all", n_shown);
}
GST_END_TEST

GST_START_TEST (a_false_promise_would_be_seen)
{
  g_autoptr (GString) text = g_string_new (
      " ! clfilter keeps-geometry=true pixel=\"c = sample(pos.x + 1.5, pos.y + 2.5)\"");

  fail_unless (find_leak (&(Graph){ text }, &(guint){ 0 }) > 200);
}
GST_END_TEST

static Suite *
privacy_suite (void)
{
  Suite *suite = suite_create ("privacy");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, no_graph_shows_a_face);
  tcase_add_test (tcase, a_false_promise_would_be_seen);
  return suite;
}

GST_CHECK_MAIN (privacy)
