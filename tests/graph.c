/* What the layers below the elements offer to a new filter. This suite has the library's objects in
 * it, and does not load the plugin. */
#include "support/rig.h"

#undef GST_CAT_DEFAULT
#include "base/gstclbasemultifilter.h"
#include "gst/cl/cl.h"

#include <gio/gio.h>

#define TEST_TYPE_MIX (test_mix_get_type ())
G_DECLARE_FINAL_TYPE (TestMix, test_mix, TEST, MIX, GstCLBaseMultiFilter)

struct _TestMix {
  GstCLBaseMultiFilter parent;
};

G_DEFINE_FINAL_TYPE (TestMix, test_mix, GST_TYPE_CL_BASE_MULTI_FILTER)

/* The second input is stretched over the first. Their shares are the first input's top left pixel,
 * which goes through a table. */
static const gchar code[] =
    "GST_CL_INLINE float4 test_corner (GST_CL_INPUT) { return GST_CL_FETCH (0, 0); }\n"
    "GST_CL_INLINE float4 test_mix (GST_CL_INPUT, float4 c, int2 pos, int2 size, "
    "global const float *shares) {\n"
    "  int2 other = GST_CL_SIZE_OF (1);\n"
    "  return gst_cl_lerp (c, GST_CL_SAMPLE_OF (1, (pos.x + 0.5f) * other.x / size.x,\n"
    "      (pos.y + 0.5f) * other.y / size.y), shares[1]);\n"
    "}\n";

static GstCLNode *
test_mix_process (GstElement *element, const GstCLPlan *plan, GstCLNode *const *frames,
    GstBuffer *input, GstBuffer *output, GError **error)
{
  GstCLClient *client = plan->common->client;
  GstCLFrameInfo one = gst_cl_frame_info_in_floats (plan->in, 1, 1);
  g_autoptr (GstCLOp) corner =
      gst_cl_op_new ((GstCLOpTraits){ GST_CL_OP_GATHER }, "test_corner", code, NULL);
  g_autoptr (GstCLOp) mix =
      gst_cl_op_new ((GstCLOpTraits){ GST_CL_OP_POINT, .n_inputs = 2 }, "test_mix", code, NULL);
  g_autoptr (GstCLStep) first = gst_cl_step_new (corner, plan->in, &one);
  g_autoptr (GstCLStep) second = gst_cl_step_new (mix, plan->in, plan->out);
  g_autoptr (GstCLNode) table = gst_cl_node_apply (frames[0], first, client);

  gst_cl_step_set_table (second, "shares", table);
  return gst_cl_node_new_step (second, frames, plan->common->time, client);
}

static void
test_mix_class_init (TestMixClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Mix", "Filter", "For a test", "The gst-cl contributors");
  GST_CL_BASE_MULTI_FILTER_CLASS (klass)->funcs.process = test_mix_process;
}

static void
test_mix_init (TestMix *self)
{
}

GST_START_TEST (an_input_keeps_its_size_and_a_table_is_computed_on_the_device)
{
  GstVideoInfo large = video_info ("RGBA", 37, 21, NULL), small = video_info ("Y444", 9, 7, NULL);
  g_autoptr (GstBuffer) under = noise_frame (&large, 1), over = noise_frame (&small, 2);
  g_autoptr (Picture) mixed = picture_read (&large, under, CHROMA_SITED),
                      stretched = picture_read (&small, over, CHROMA_SITED);
  gdouble share = PIXEL (mixed, 0, 0).g;

  FOR_EACH_PIXEL (mixed, x, y)
    PIXEL (mixed, x, y) = color_mix (PIXEL (mixed, x, y),
        picture_sample (stretched, (x + 0.5) * small.width / large.width,
            (y + 0.5) * small.height / large.height),
        share);
  fail_unless (gst_cl_register (NULL) && gst_element_register (NULL, "testmix", 0, TEST_TYPE_MIX));

  g_autoptr (GstBuffer) expected = picture_write (mixed, &large, CHROMA_SITED);
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clupload name=up ! mix.sink_0 "
                                   "appsrc name=other format=time ! clupload ! mix.sink_1 "
                                   "testmix name=mix ! cldownload ! appsink name=out");
  rig_play (rig);
  rig_push_to (rig, "other", &small, over, 0, GST_SECOND);

  g_autoptr (GstBuffer) output = rig_process (rig, &large, under);
  assert_frames_close (&large, output, expected, 1);
  fail_unless_equals_int (rig_count (rig, "launches"), 2);
  fail_unless_equals_int (rig_count (rig, "downloads"), 1);
}
GST_END_TEST

static void
clear_nothing (gpointer object)
{
}

static gpointer
add (GstCLCache *cache, gchar key)
{
  return gst_cl_cache_add (cache, &key, 1, gst_cl_cached_new (sizeof (GstCLCached), clear_nothing));
}

static gboolean
has (GstCLCache *cache, gchar key)
{
  gpointer object = gst_cl_cache_find (cache, &key, 1);

  if (object)
    gst_cl_cached_unref (object);
  return object != NULL;
}

GST_START_TEST (a_full_cache_drops_the_oldest_that_nobody_holds)
{
  GstCLCache *cache = gst_cl_cache_new (3);
  gpointer held = add (cache, 'a');

  gst_cl_cached_unref (add (cache, 'b'));
  gst_cl_cached_unref (add (cache, 'c'));
  fail_unless (has (cache, 'b'));
  gst_cl_cached_unref (add (cache, 'd'));
  fail_unless (has (cache, 'a') && has (cache, 'b') && !has (cache, 'c') && has (cache, 'd'));
  gst_cl_cached_unref (held);
  gst_cl_cache_free (cache);
}
GST_END_TEST

/* Any two operations may come to be in one program. */
GST_START_TEST (no_two_files_of_kernels_define_the_same_name)
{
  g_auto (GStrv) files = g_resources_enumerate_children ("/gst-cl", 0, NULL);
  g_autoptr (GHashTable) homes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GRegex) definition = g_regex_new ("^gst_cl_\\w+(?= \\()", G_REGEX_MULTILINE, 0, NULL);

  for (gchar **file = files; *file; file++) {
    g_autoptr (GMatchInfo) match = NULL;

    /* A program has one of the loops. */
    if (g_str_has_prefix (*file, "loop-") && !g_str_equal (*file, "loop-cpu.cl"))
      continue;
    g_regex_match (definition, gst_cl_builtin_read_file (*file), 0, &match);
    for (; g_match_info_matches (match); g_match_info_next (match, NULL)) {
      gchar *name = g_match_info_fetch (match, 0);
      const gchar *home = g_hash_table_lookup (homes, name);

      fail_unless (!home || home == *file, "%s is in %s and in %s", name, home, *file);
      g_hash_table_insert (homes, name, *file);
    }
  }
  fail_unless (g_hash_table_size (homes) > 50);
}
GST_END_TEST

/* Each field of NTSC has 122 rows of chroma. GStreamer's P016 has 243 in all. */
GST_START_TEST (a_deep_frame_between_passes_has_room_for_both_fields)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (
      "video/x-raw,format=NV12,width=720,height=486,interlace-mode=interleaved");
  GstCLFrameInfo info;

  fail_unless (gst_cl_frame_info_from_caps (&info, caps));
  fail_unless (gst_cl_frame_info_deepened (&info).layout.size >= (gsize) 2 * 720 * (486 + 2 * 122));
}
GST_END_TEST

static Suite *
graph_suite (void)
{
  Suite *suite = suite_create ("graph");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, an_input_keeps_its_size_and_a_table_is_computed_on_the_device);
  tcase_add_test (tcase, a_full_cache_drops_the_oldest_that_nobody_holds);
  tcase_add_test (tcase, a_deep_frame_between_passes_has_room_for_both_fields);
  tcase_add_test (tcase, no_two_files_of_kernels_define_the_same_name);
  return suite;
}

GST_CHECK_MAIN (graph)
