/* What a user's code can be given and give back: arrays, structs, tables, results and buffers. */
#include "support/rig.h"

static void
set_bytes (Rig *rig, const gchar *others, const gchar *name, gconstpointer data, gsize size)
{
  g_autoptr (GstStructure) uniforms = gst_structure_from_string (others, NULL);
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);

  gst_structure_set (uniforms, name, G_TYPE_BYTES, bytes, NULL);
  g_object_set (rig_element (rig, "it"), "uniforms", uniforms, NULL);
}

static Color
row_filtered (const Picture *input, gint x, gint y)
{
  return color_mix (color_mix (picture_at (input, x - 1, y), picture_at (input, x, y), 0.2 / 0.7),
      picture_at (input, x + 1, y), 0.3);
}

GST_START_TEST (a_pointer_takes_numbers_bytes_or_a_file)
{
  static const gfloat weights[] = { 0, 0.5F, 0.2F, 0.3F, 0 };
  GstVideoInfo info = video_info ("RGBA", 19, 4, NULL);
  const gchar *path = scratch_file ("weights.f32", "");
  g_autofree gchar *from_file = g_strdup_printf ("u,weights=\"%s\"", path);
  g_autoptr (Rig) rig =
      rig_new ("clfilter name=it location=%s uniforms=\"u,weights=1\"", example ("convolve.cl"));

  rig_check_filter (rig, &info, unchanged, 0);
  rig_set (rig, "it", "uniforms", "u,weights=<0.5,0.2f,0.3>");
  rig_check_filter (rig, &info, row_filtered, 1);
  rig_set (rig, "it", "uniforms", "u,weights=(buffer)0000803f");
  rig_check_filter (rig, &info, unchanged, 0);
  fail_unless (g_file_set_contents (path, (const gchar *) weights, sizeof weights, NULL));
  rig_set (rig, "it", "uniforms", from_file);
  rig_check_filter (rig, &info, row_filtered, 1);

  /* A table for each frame would be 20, and frames in flight are a few. */
  guint allocations = rig_count (rig, "allocations");
  for (guint i = 0; i < 20; i++) {
    set_bytes (rig, "u", "weights", weights, sizeof weights);
    rig_check_filter (rig, &info, row_filtered, 1);
  }
  fail_unless (rig_count (rig, "allocations") - allocations < 8);
}
GST_END_TEST

static Color answer;

static Color
answered (const Picture *input, gint x, gint y)
{
  return answer;
}

GST_START_TEST (structs_go_by_value_and_by_pointer)
{
  const struct {
    guint8 level, padding[15];
    gfloat tint[4];
  } spots[2] = { { 10, { 0 }, { 1, 2, 3, 4 } }, { 20, { 0 }, { 5, 6, 7, 8 } } };
  GstVideoInfo info = video_info ("RGBA", 4, 2, NULL);
  g_autoptr (Rig) rig = rig_new ("clfilter name=it");
  g_autoptr (GstStructure) uniforms =
      gst_structure_from_string ("u,points=<<1,2,3>,<4,5,6>>,work=8", NULL);
  g_autoptr (GBytes) both = g_bytes_new_static (spots, sizeof spots);
  g_autoptr (GBytes) one = g_bytes_new_from_bytes (both, 0, sizeof spots[0]);

  gst_structure_set (uniforms, "one", G_TYPE_BYTES, one, "all", G_TYPE_BYTES, both, NULL);
  g_object_set (rig_element (rig, "it"), "uniforms", uniforms, "source",
      "typedef struct spot { uchar level; float4 tint; } spot;"
      "kernel void k (write_only image2d_t dst, spot one, int all_length, constant struct spot "
      "*all,"
      "    global const short3 *points, uint points_length, local int *work, int work_length) "
      "{" HERE
      "  write_imagef (dst, p, (float4) (one.level + one.tint.w, all[all_length - 1].tint.z,"
      "      points[points_length - 1].y, work_length) / 255); }",
      NULL);
  answer = (Color){ 14 / 255., 7 / 255., 5 / 255., 8 / 255. };
  rig_check_filter (rig, &info, answered, 0);

  gst_structure_set (uniforms, "one", G_TYPE_BYTES, both, NULL);
  g_object_set (rig_element (rig, "it"), "uniforms", uniforms, NULL);
  rig_check_filter (rig, &info, answered, 0);
  rig_expect_message (
      rig, GST_MESSAGE_WARNING, "it", "\"one\"", "spot", "64 bytes", "has 32", NULL);
}
GST_END_TEST

static gdouble
tent (gdouble x)
{
  x = CLAMP (x, 0, 1);
  return x < 0.5 ? 0.2 + 1.6 * x : 1 - 1.2 * (x - 0.5);
}

static Color
tented (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ tent (c.r * 2 - 0.5), tent (c.g * 2 - 0.5), tent (c.b * 2 - 0.5), tent (c.a) };
}

GST_START_TEST (lookup_interpolates_small_and_huge_tables)
{
  const gsize length = 1000001;
  GstVideoInfo info = video_info ("RGBA64_LE", 33, 7, NULL);
  g_autofree gfloat *table = g_new (gfloat, length);
  g_autoptr (Rig) rig =
      rig_new ("clfilter name=it uniforms=\"u,curve=<0.2,1,0.4>\" "
               "pixel=\"c = (float4) (lookup(curve, c.xyz * 2 - 0.5), lookup(curve, c.w))\"");

  rig_check_filter (rig, &info, tented, 1);
  guint builds = rig_count (rig, "builds");
  for (gsize i = 0; i < length; i++)
    table[i] = (gfloat) tent ((gdouble) i / (gdouble) (length - 1));
  set_bytes (rig, "u", "curve", table, length * sizeof (gfloat));
  rig_check_filter (rig, &info, tented, 1);
  fail_unless_equals_int (rig_count (rig, "builds"), builds);
}
GST_END_TEST

static Color
false_colored (const Picture *input, gint x, gint y)
{
  return PIXEL (input, x, y).r < 0.5 ? (Color){ 0, 0.2, 1, 1 } : (Color){ 1, 0.6, 0, 1 };
}

GST_START_TEST (images_take_their_data_from_uniforms)
{
  GstVideoInfo info = video_info ("RGBA", 9, 4, NULL);
  g_autoptr (Rig) rig = rig_new (
      "clfilter name=it location=%s uniforms=\"u,palette=<0,0.2,1,1,0.6,0>,palette_shape=2\"",
      example ("palette.cl"));

  rig_check_filter (rig, &info, false_colored, 0);
  rig_set (rig, "it", "uniforms",
      "u,flat=<1,2,3,4,5,6>,flat_shape=<3,2>,deep=<1,2,3,4,5,6,7,8>,deep_shape=<1,2,2>");
  g_object_set (rig_element (rig, "it"), "location", NULL, "source",
      "kernel void k (read_only image2d_t flat, write_only image2d_t dst, read_only image3d_t "
      "deep) {" HERE "  write_imagef (dst, p, (float4) (read_imagef (flat, (int2) (1, 1)).xw,"
      "      read_imagef (deep, (int4) (0, 0, 1, 0)).xy) / 255); }",
      NULL);
  answer = (Color){ 5 / 255., 1 / 255., 5 / 255., 6 / 255. };
  rig_check_filter (rig, &info, answered, 0);
}
GST_END_TEST

static void
assert_histogram (const GstStructure *fields, const GstVideoInfo *info, GstBuffer *frame)
{
  g_autoptr (GBytes) data = NULL;
  guint32 counts[256] = { 0 };

  FOR_EACH_PIXEL (info, x, y)
    counts[code_at (info, frame, 0, x, y)]++;
  fail_unless (gst_structure_get (fields, "data", G_TYPE_BYTES, &data, NULL));
  fail_unless_equals_int (g_bytes_get_size (data), sizeof counts);
  fail_unless (memcmp (g_bytes_get_data (data, NULL), counts, sizeof counts) == 0);
  fail_unless_equals_string (gst_structure_get_string (fields, "element"), "it");
}

GST_START_TEST (a_result_arrives_without_a_download)
{
  GstVideoInfo info = video_info ("NV12", 40, 22, NULL);
  g_autoptr (Rig) rig =
      rig_parse ("appsrc name=in ! clupload name=up ! clfilter name=it location=%s planes=1 "
                 "result-size=1024 post-messages=true ! clcrop top=2 ! appsink name=out",
          example ("histogram.cl"));

  rig_play (rig);
  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) input = noise_frame (&info, i);
    g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
    g_autoptr (GstMessage) message =
        gst_bus_pop_filtered (GST_ELEMENT_BUS (rig->pipeline), GST_MESSAGE_ELEMENT);

    assert_histogram (
        gst_custom_meta_get_structure (gst_buffer_get_custom_meta (output, "GstCLResultMeta")),
        &info, input);
    fail_unless (gst_message_has_name (message, "cl-result"));
    assert_histogram (gst_message_get_structure (message), &info, input);
  }
  fail_unless_equals_int (rig_count (rig, "downloads"), 0);
}
GST_END_TEST

GST_START_TEST (pointers_are_aligned_and_padded_for_vectors)
{
  static const gchar *const formats[] = { "GRAY8", "GBR" };
  g_autoptr (Rig) rig =
      rig_new ("clfilter name=it location=%s pixels-per-item=16", example ("negative.cl"));

  for (guint i = 0; i < 6; i++) {
    GstVideoInfo info = video_info (formats[i % 2], i < 2 ? 37 : 256, 19, NULL);

    rig_set (rig, "it", "local-size", i < 4 ? "<>" : "<3,8>");
    rig_check_filter (rig, &info, inverted, 0);
  }
}
GST_END_TEST

GST_START_TEST (the_launch_describes_itself_by_name)
{
  GstVideoInfo info = video_info ("I420", 22, 10, NULL);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autoptr (Rig) rig =
      rig_new ("clfilter planes=5 local-size=\"<4,2>\" source=\""
               "kernel void k (global uchar *dst, int dst_stride, int width, short height, uint "
               "plane, float time) {" HERE "  int facts[] = { width, height, plane, time * 300 + "
               "0.5f, get_local_size (0), dst_stride %% 128 };"
               "  dst[p.y * dst_stride + p.x] = facts[p.x %% 6]; }\"");

  rig->n_pushed = 3;
  g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
  for (gint x = 0; x < 11; x++) {
    const guint luma[] = { 22, 10, 0, 30, 4, 0 }, chroma[] = { 11, 5, 2, 30, 4, 0 };

    fail_unless_equals_int (code_at (&info, output, 0, x, 9), luma[x % 6]);
    fail_unless_equals_int (code_at (&info, output, 1, x, 4), code_at (&info, input, 1, x, 4));
    fail_unless_equals_int (code_at (&info, output, 2, x, 4), chroma[x % 6]);
  }
}
GST_END_TEST

GST_START_TEST (what_cannot_be_bound_is_explained)
{
#define WITH(arguments) \
  "clfilter name=it source=\"typedef struct { int a, b; } pair; kernel void k (write_only " \
  "image2d_t dst, " arguments ") { }\""
#define POINTERS WITH ("global const float2 *xy, constant pair *pairs, global int *result")
#define IMAGES WITH ("read_only image2d_t src, read_only image2d_t table")
  EXPECT_REFUSAL (POINTERS, "\"xy\"", "float2*", "an array, bytes or a file");
  EXPECT_REFUSAL (POINTERS " uniforms=\"u,xy=<1,2,3>\"", "\"xy\"", "12 bytes", "items of 8");
  EXPECT_REFUSAL (POINTERS " uniforms=\"u,xy=absent.f32\"", "\"xy\"", "absent.f32");
  EXPECT_REFUSAL (POINTERS " uniforms=\"u,xy=<1,2>,pairs=<1,2>\"", "\"pairs\"", "must be bytes");
  EXPECT_REFUSAL (POINTERS " uniforms=\"u,xy=<1,2>,pairs=(buffer)0000000000000000\"", "\"result\"",
      "result-size");
  EXPECT_REFUSAL (IMAGES, "\"table\"", "image2d_t", "1 input");
  EXPECT_REFUSAL (IMAGES " uniforms=\"u,table=<1,2>\"", "\"table\"", "table_shape=<width,height>");
  EXPECT_REFUSAL (IMAGES " uniforms=\"u,table=<1,2,3>,table_shape=<2,1>\"", "3 floats", "2 pixels");
  EXPECT_REFUSAL (WITH ("read_only image2d_array_t many"), "\"many\"", "image2d_array_t");
  EXPECT_REFUSAL (WITH ("global const uchar *src") " iterations=2", "both must be images");
  EXPECT_REFUSAL (
      WITH ("global const uchar *src") " local-size=\"<1000,1000>\"", "local-size", "at most");
  EXPECT_REFUSAL ("clfilter name=it pixel=\"c = input(1)\"", "input(1)", "1 input");
}
GST_END_TEST

static Suite *
arguments_suite (void)
{
  Suite *suite = suite_create ("arguments");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, a_pointer_takes_numbers_bytes_or_a_file);
  tcase_add_test (tcase, structs_go_by_value_and_by_pointer);
  tcase_add_test (tcase, lookup_interpolates_small_and_huge_tables);
  tcase_add_test (tcase, images_take_their_data_from_uniforms);
  tcase_add_test (tcase, a_result_arrives_without_a_download);
  tcase_add_test (tcase, pointers_are_aligned_and_padded_for_vectors);
  tcase_add_test (tcase, the_launch_describes_itself_by_name);
  tcase_add_test (tcase, what_cannot_be_bound_is_explained);
  return suite;
}

GST_CHECK_MAIN (arguments)
