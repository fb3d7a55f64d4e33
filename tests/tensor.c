/* cltensor. */
#include "support/rig.h"

#include <math.h>

typedef struct {
  GstSample *sample;
  GstMapInfo map;
  const gfloat *floats;
} Tensor;

static void
tensor_free (Tensor *tensor)
{
  gst_buffer_unmap (gst_sample_get_buffer (tensor->sample), &tensor->map);
  gst_sample_unref (tensor->sample);
  g_free (tensor);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tensor, tensor_free)

static Rig *
start (const gchar *properties)
{
  Rig *rig = rig_parse (
      "appsrc name=in ! clupload name=up ! cltensor name=it %s ! appsink name=out", properties);

  rig_play (rig);
  return rig;
}

static Tensor *
pull (Rig *rig)
{
  Tensor *tensor = g_new0 (Tensor, 1);

  tensor->sample = rig_pull_from (rig, "out");
  fail_unless (gst_buffer_map (gst_sample_get_buffer (tensor->sample), &tensor->map, GST_MAP_READ));
  tensor->floats = (const gfloat *) tensor->map.data;
  return tensor;
}

static Tensor *
process (Rig *rig, const GstVideoInfo *info, GstBuffer *input)
{
  rig_push (rig, info, input);
  gst_buffer_unref (input);
  return pull (rig);
}

static GVariant *
items_of (const Tensor *tensor)
{
  GstCustomMeta *meta =
      gst_buffer_get_custom_meta (gst_sample_get_buffer (tensor->sample), "GstCLTensorMeta");

  return g_value_get_variant (
      gst_structure_get_value (gst_custom_meta_get_structure (meta), "items"));
}

static gdouble
item_number (const Tensor *tensor, guint item, const gchar *field)
{
  g_autoptr (GVariant) fields = g_variant_get_child_value (items_of (tensor), item);
  g_autoptr (GVariant) number = g_variant_lookup_value (fields, field, NULL);

  return strchr (field, '-') ? g_variant_get_double (number) : g_variant_get_int32 (number);
}

/* Planar floats against a picture, in codes. */
static gdouble
worst_error (const gfloat *planes, const Picture *expected)
{
  gsize area = (gsize) expected->width * expected->height;
  gdouble worst = 0;

  for (gsize i = 0; i < area; i++) {
    Color c = expected->pixels[i];

    worst = fmax (worst,
        fmax (fabs (planes[i] - c.r),
            fmax (fabs (planes[area + i] - c.g), fabs (planes[2 * area + i] - c.b))));
  }
  return worst * 255;
}

GST_START_TEST (a_frame_and_a_crop_are_within_one_code_of_opencv)
{
  g_autoptr (Picture) photograph = picture_load ("coffee");
  g_autoptr (Picture) whole = picture_load ("opencv/resize"),
                      part = picture_load ("opencv/resize-crop");
  GstVideoInfo info = video_info ("RGB", photograph->width, photograph->height, NULL);
  g_autoptr (GstBuffer) input = picture_write (photograph, &info, CHROMA_REPEAT);
  g_autoptr (Rig) rig = start ("width=131 height=77 fit=stretch");

  add_region (input, "cup", 30, 20, 100, 50);
  g_autoptr (Tensor) of_frame = process (rig, &info, gst_buffer_ref (input));
  fail_unless (worst_error (of_frame->floats, whole) <= 1);
  fail_unless_equals_int (rig_count (rig, "launches"), 1);

  rig_set (rig, "it", "from-regions", "true");
  g_autoptr (Tensor) of_region = process (rig, &info, gst_buffer_ref (input));
  fail_unless (worst_error (of_region->floats, part) <= 1);
}
GST_END_TEST

GST_START_TEST (every_method_and_yuv_give_what_clconvert_does)
{
  static const gchar *const cases[][2] = { { "nearest-neighbour", "RGBx" }, { "bilinear2", "RGBx" },
    { "catrom", "RGBx" }, { "lanczos", "RGBx" }, { "bilinear", "NV12" } };
  GstVideoInfo out = video_info ("RGBx", 23, 61, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    if (!is_in_sweep (i, 2))
      continue;

    GstVideoInfo info = video_info (cases[i][1], 70, 40, NULL);
    g_autofree gchar *properties =
        g_strdup_printf ("width=23 height=61 fit=stretch method=%s", cases[i][0]);
    g_autoptr (Rig) rig = start (properties);
    g_autoptr (Rig) converter = rig_new ("clconvert add-borders=false method=%s", cases[i][0]);
    g_autoptr (GstBuffer) input = noise_frame (&info, i);

    rig_ask_for (converter, &out);
    g_autoptr (GstBuffer) converted = rig_process (converter, &info, input);
    g_autoptr (Picture) expected = picture_read (&out, converted, CHROMA_REPEAT);
    g_autoptr (Tensor) tensor = process (rig, &info, gst_buffer_ref (input));
    fail_unless (worst_error (tensor->floats, expected) <= 1, "%s", cases[i][0]);
  }
}
GST_END_TEST

GST_START_TEST (a_letterbox_is_centred_and_its_meta_maps_corners_back)
{
  static const gint sizes[][3] = { { 1920, 1080, 140 }, { 1024, 768, 80 }, { 1279, 719, 140 } };
  g_autoptr (Rig) rig = start ("width=640 height=640");

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    GstVideoInfo info =
        video_info ("NV12", sizes[i][0], sizes[i][1], "colorimetry=bt709,chroma-site=mpeg2");
    g_autoptr (Tensor) tensor = process (rig, &info, flat_frame (&info, (Color){ 1, 1, 1, 1 }));
    gint pad = sizes[i][2];

    for (gint k = 0; k < 3 * 640 * 640; k++) {
      gint row = k / 640 % 640;

      if (fabs (tensor->floats[k] - (row < pad || row >= 640 - pad ? 114. / 255 : 1)) > 1e-3)
        fail ("row %d of %dx%d is %f", row, info.width, info.height, tensor->floats[k]);
    }
    fail_unless (
        item_number (tensor, 0, "offset-x") == 0 && item_number (tensor, 0, "offset-y") == pad);
    fail_unless (fabs (info.width * item_number (tensor, 0, "scale-x") - 640) < 0.01);
    fail_unless (fabs (info.height * item_number (tensor, 0, "scale-y") - (640 - 2 * pad)) < 0.01);
  }
}
GST_END_TEST

GST_START_TEST (fit_crop_keeps_the_middle)
{
  GstVideoInfo info = video_info ("RGBx", 30, 10, NULL);
  g_autoptr (Rig) rig = start ("width=10 height=10 fit=crop type=uint8");
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Tensor) tensor = process (rig, &info, gst_buffer_ref (input));

  for (gint i = 0; i < 300; i++)
    fail_unless_equals_int (
        tensor->map.data[i], code_at (&info, input, i / 100, 10 + i % 10, i / 10 % 10));
  fail_unless (item_number (tensor, 0, "offset-x") == -10);
}
GST_END_TEST

static gdouble
number_at (const Tensor *tensor, gsize bytes, gsize index)
{
  if (bytes != 2)
    return bytes == 1 ? tensor->map.data[index] : (gdouble) tensor->floats[index];

  guint half = ((const guint16 *) tensor->map.data)[index];
  return ldexp (1024 + half % 1024, (gint) (half >> 10 & 31) - 25) * (half >> 15 ? -1 : 1);
}

GST_START_TEST (every_layout_color_and_type_is_normalised_and_tightly_packed)
{
#define IMAGENET "mean=\"<0.485,0.456,0.406>\" std=\"<0.229,0.224,0.225>\""
  static const struct {
    const gchar *properties, *caps;
    gsize bytes, depth;
    gdouble values[3];
  } cases[] = {
    { IMAGENET, "dimensions=225:3:3:1,types=float32", 4, 3, { 2.249, 0.205, -1.804 } },
    { IMAGENET " layout=nhwc type=float16", "dimensions=3:225:3:1,types=float16", 2, 3,
        { 2.249, 0.205, -1.804 } },
    { "type=float16 mean=\"<2>\"", "dimensions=225:3:3:1,types=float16", 2, 3, { -1, -1.498, -2 } },
    { "color=bgr type=uint8", "dimensions=225:3:3:1,types=uint8", 1, 3, { 0, 128, 255 } },
    { "color=bgr type=uint8 layout=nhwc", "dimensions=3:225:3:1,types=uint8", 1, 3,
        { 0, 128, 255 } },
    { "color=gray", "dimensions=225:3:1:1,types=float32", 4, 1, { 0.5937 } },
  };
  GstVideoInfo info = video_info ("RGB", 75, 1, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    if (!is_in_sweep (i, 2))
      continue;

    g_autofree gchar *properties = g_strconcat ("width=225 height=3 ", cases[i].properties, NULL);
    g_autofree gchar *text = g_strconcat (
        "other/tensors,format=static,num_tensors=1,framerate=30/1,", cases[i].caps, NULL);
    g_autoptr (GstCaps) caps = gst_caps_from_string (text);
    g_autoptr (Rig) rig = start (properties);
    g_autoptr (Tensor) tensor =
        process (rig, &info, flat_frame (&info, (Color){ 1, 128. / 255, 0, 1 }));

    fail_unless (gst_caps_is_equal (gst_sample_get_caps (tensor->sample), caps), "%s", text);
    fail_unless_equals_int (tensor->map.size, 675 * cases[i].depth * cases[i].bytes);
    for (gsize k = 0; k < 675 * cases[i].depth; k++) {
      gdouble expected = cases[i].values[strstr (properties, "nhwc") ? k % 3 : k / 675];

      fail_unless (
          fabs (number_at (tensor, cases[i].bytes, k) - expected) < 0.002, "%s", properties);
    }
  }
}
GST_END_TEST

GST_START_TEST (regions_come_in_batches_of_one_launch_each)
{
  /* The last four are partly outside, a single pixel, wholly outside and empty. */
  static const gint boxes[][4] = { { 0, 0, 4, 4 }, { 9, 3, 4, 4 }, { 20, 11, 4, 4 },
    { 28, 12, 9, 9 }, { 5, 6, 1, 1 }, { 40, 0, 4, 4 }, { 3, 3, 0, 0 } };
  GstVideoInfo info = video_info ("RGBx", 32, 16, NULL);
  g_autoptr (Rig) rig = start ("width=4 height=4 type=uint8 from-regions=true batch-size=3 "
                               "pad-value=7 labels=\"cat, Face\"");
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);

  /* With no region this gives a gap. */
  rig_push (rig, &info, input);
  add_region (input, "car", 1, 1, 8, 8);
  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++)
    add_region (input, "face", boxes[i][0], boxes[i][1], boxes[i][2], boxes[i][3]);
  rig_push (rig, &info, input);

  for (gint batch = 0; batch < 2; batch++) {
    g_autoptr (Tensor) tensor = pull (rig);

    fail_unless_equals_uint64 (
        GST_BUFFER_PTS (gst_sample_get_buffer (tensor->sample)), GST_SECOND / 30);
    fail_unless_equals_int (g_variant_n_children (items_of (tensor)), 3 - batch);
    fail_unless_equals_int (tensor->map.size, 3 * 48);
    fail_unless (
        item_number (tensor, 0, "x") == 28 * batch && item_number (tensor, 0, "width") == 4);
    for (gint k = 0; k < 3 * 48; k++) {
      gint item = 3 * batch + k / 48, step = item != 4;

      fail_unless_equals_int (tensor->map.data[k],
          item == 5 ? 7
                    : code_at (&info, input, k / 16 % 3, boxes[item][0] + k % 4 * step,
                          boxes[item][1] + k / 4 % 4 * step));
    }
  }
  rig_finish (rig);
  fail_unless (gst_app_sink_pull_sample (rig->out) == NULL);
  fail_unless_equals_int (rig_count (rig, "launches"), 2);
}
GST_END_TEST

GST_START_TEST (a_tensor_stays_on_the_device_if_the_caps_ask)
{
  GstVideoInfo info = video_info ("RGBx", 8, 8, NULL);
  g_autoptr (Rig) rig = start ("width=2 height=2 ! other/tensors(memory:CLMemory)");
  g_autoptr (GstBuffer) input = flat_frame (&info, (Color){ 1, 0, 0, 1 });
  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);

  fail_unless_equals_int (rig_count (rig, "downloads"), 0);
  fail_unless (gst_buffer_memcmp (output, 12, (const gfloat[]){ 1, 0 }, 8) == 0);
}
GST_END_TEST

GST_START_TEST (a_wrong_mean_or_std_is_refused)
{
  static const gchar *const cases[][2] = { { "mean=\"<1,2>\"", "2 numbers" },
    { "std=\"<1,0,1>\"", "above 0" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig =
        rig_parse ("videotestsrc ! clupload ! cltensor name=it %s ! fakesink", cases[i][0]);

    gst_element_set_state (rig->pipeline, GST_STATE_PLAYING);
    rig_expect_message (rig, GST_MESSAGE_ERROR, "it", cases[i][1], NULL);
  }
}
GST_END_TEST

static Suite *
tensor_suite (void)
{
  Suite *suite = suite_create ("tensor");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_frame_and_a_crop_are_within_one_code_of_opencv);
  tcase_add_test (tcase, every_method_and_yuv_give_what_clconvert_does);
  tcase_add_test (tcase, a_letterbox_is_centred_and_its_meta_maps_corners_back);
  tcase_add_test (tcase, fit_crop_keeps_the_middle);
  tcase_add_test (tcase, every_layout_color_and_type_is_normalised_and_tightly_packed);
  tcase_add_test (tcase, regions_come_in_batches_of_one_launch_each);
  tcase_add_test (tcase, a_tensor_stays_on_the_device_if_the_caps_ask);
  tcase_add_test (tcase, a_wrong_mean_or_std_is_refused);
  return suite;
}

GST_CHECK_MAIN (tensor)
