/* The public calls, with the application's events held back so that a missing wait shows. */
#include "support/rig.h"

#include <gst/cl/cl.h>

#define CAPS "video/x-raw(memory:CLMemory),format=GRAY8,width=6,height=2,framerate=30/1"
#define SIZE 16

static GstCLContext *context;
static GstCaps *caps;
static cl_command_queue queue;

static void
open_context (void)
{
  context =
      gst_cl_context_open (g_getenv ("GST_CL_DEVICE") ? g_getenv ("GST_CL_DEVICE") : "auto", NULL);
  caps = gst_caps_from_string (CAPS);
  queue = clCreateCommandQueue (
      gst_cl_context_get_handle (context), gst_cl_context_get_device (context), 0, NULL);
}

static void
close_context (void)
{
  clReleaseCommandQueue (queue);
  gst_caps_unref (caps);
  gst_object_unref (context);
}

static cl_event
new_gate (void)
{
  return clCreateUserEvent (gst_cl_context_get_handle (context), NULL);
}

static void
open_gate (cl_event gate)
{
  g_usleep (50000);
  clSetUserEventStatus (gate, CL_COMPLETE);
  clReleaseEvent (gate);
}

/* The two rows of six, as text. */
static void
assert_rows (GstBuffer *buffer, const gchar *first, const gchar *second)
{
  guint8 bytes[SIZE];

  fail_unless (gst_cl_buffer_download (buffer, bytes, SIZE, NULL));
  fail_unless (memcmp (bytes, first, 6) == 0 && memcmp (bytes + 8, second, 6) == 0, "%.6s %.6s",
      bytes, bytes + 8);
}

static cl_mem
mem_of (GstBuffer *buffer)
{
  g_autoptr (GstCLFrame) frame = gst_cl_frame_map (buffer, GST_MAP_READ, NULL);

  return gst_cl_frame_get_plane (frame, 0, NULL, NULL);
}

static Rig *
start_mirror (void)
{
  Rig *rig = rig_parse (
      "appsrc name=in caps=\"" CAPS "\" ! clflip name=up video-direction=horiz ! appsink name=out");

  rig_play (rig);
  return rig;
}

GST_START_TEST (a_wrapped_buffer_waits_for_its_event_and_is_given_back)
{
  cl_mem mem =
      clCreateBuffer (gst_cl_context_get_handle (context), CL_MEM_READ_WRITE, 32, NULL, NULL);
  cl_event gate = new_gate (), written;
  Rig *rig = start_mirror ();
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, TRUE);

  clEnqueueWriteBuffer (queue, mem, CL_FALSE, 0, 19, "...abcdef....ghijkl", 1, &gate, &written);
  clFlush (queue);
  gst_app_src_push_buffer (rig->in,
      gst_cl_buffer_new_wrapped (context, caps, mem, &(gsize){ 3 }, &(gsize){ 10 }, 1, written,
          loop, (GDestroyNotify) g_main_loop_quit, NULL));
  clReleaseEvent (written);
  clReleaseMemObject (mem);

  GstBuffer *output = rig_pull (rig);
  fail_unless (mem_of (output) != mem);
  open_gate (gate);
  assert_rows (output, "fedcba", "lkjihg");
  fail_unless (g_main_loop_is_running (loop));
  fail_unless_equals_int (rig_count (rig, "uploads"), 0);
  gst_buffer_unref (output);
  rig_free (rig);
  while (g_main_loop_is_running (loop))
    g_usleep (1000);
}
GST_END_TEST

GST_START_TEST (a_frame_is_not_reused_until_the_applications_event_ends)
{
  GstVideoInfo info = video_info ("RGBA", 8, 8, NULL);
  g_autoptr (Rig) rig =
      rig_parse ("appsrc name=in ! clupload name=up ! " INVERT " ! appsink name=out");
  g_autoptr (GstBuffer) white = flat_frame (&info, (Color){ 1, 1, 1, 1 }),
                        black = flat_frame (&info, (Color){ .a = 1 });
  guint8 seen[4] = { 0 };

  rig_play (rig);
  gst_buffer_unref (rig_process (rig, &info, white));

  GstBuffer *output = rig_process (rig, &info, black);
  g_autoptr (GstCLFrame) frame = gst_cl_frame_map (output, GST_MAP_READ, NULL);
  cl_event waits[] = { new_gate (), gst_cl_frame_get_ready_event (frame) }, done;
  gsize offset, stride;
  cl_mem mem = gst_cl_frame_get_plane (frame, 0, &offset, &stride);
  fail_unless (gst_cl_frame_get_context (frame) == context &&
      gst_cl_frame_get_n_planes (frame) == 1 && stride == 32);
  clEnqueueReadBuffer (queue, mem, CL_FALSE, offset, 4, seen, 2, waits, &done);
  clFlush (queue);
  gst_cl_frame_unmap (frame, done);
  gst_buffer_unref (output);

  for (guint i = 0; i < 8; i++) {
    g_autoptr (GstBuffer) later = rig_process (rig, &info, white);

    fail_unless (mem_of (later) != mem);
    assert_same_bytes (later, black);
  }
  open_gate (waits[0]);
  clWaitForEvents (1, &done);
  clReleaseEvent (done);
  fail_unless (memcmp (seen, "\xff\xff\xff\xff", 4) == 0);
}
GST_END_TEST

GST_START_TEST (a_lasting_frame_keeps_its_memory_and_never_changes_under_a_reader)
{
  g_autoptr (GstBuffer) buffer = gst_cl_buffer_new (context, caps, NULL);
  g_autoptr (Rig) rig = start_mirror ();
  cl_mem mem = mem_of (buffer);
  guint allocations = rig_count (rig, "allocations");

  for (guint i = 0; i < 3; i++) {
    fail_unless (gst_cl_buffer_upload (buffer, (const guint8 *) "abcdef..ghijkl..", SIZE, NULL));
    assert_rows (buffer, "abcdef", "ghijkl");
    fail_unless (mem_of (buffer) == mem);
  }
  fail_unless_equals_int (rig_count (rig, "allocations"), allocations);
  fail_unless_equals_int (rig_count (rig, "uploads"), 3);

  gst_app_src_push_buffer (rig->in, gst_buffer_copy (buffer));
  g_autoptr (GstBuffer) pending = rig_pull (rig);
  g_autoptr (GstCLFrame) frame = gst_cl_frame_map (buffer, GST_MAP_READWRITE, NULL);
  cl_event waits[] = { new_gate (), gst_cl_frame_get_ready_event (frame) }, done;
  clEnqueueWriteBuffer (
      queue, gst_cl_frame_get_plane (frame, 0, NULL, NULL), CL_FALSE, 0, 2, "XY", 2, waits, &done);
  clFlush (queue);
  gst_cl_frame_unmap (frame, done);
  clReleaseEvent (done);

  assert_rows (pending, "fedcba", "lkjihg");
  gst_app_src_push_buffer (rig->in, gst_buffer_copy (buffer));
  g_autoptr (GstBuffer) changed = rig_pull (rig);
  fail_unless (mem_of (changed) != NULL);
  open_gate (waits[0]);
  assert_rows (changed, "fedcYX", "lkjihg");
  fail_unless (gst_buffer_memcmp (buffer, 0, "XYcdef", 6) == 0);
}
GST_END_TEST

GST_START_TEST (a_pipeline_works_in_the_applications_context)
{
  GstVideoInfo info = video_info ("RGBA", 8, 8, NULL);
  cl_device_id device = gst_cl_context_get_device (context);
  cl_context handle = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  g_autoptr (GstCLContext) own = gst_cl_context_new_wrapped (handle, device, NULL);
  g_autoptr (GstContext) shared = gst_cl_context_to_gst_context (own);
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clupload ! " INVERT " ! appsink name=out");
  g_autoptr (GstBuffer) input = noise_frame (&info, 1),
                        expected = frame_filter (&info, input, inverted);

  clReleaseContext (handle);
  gst_element_set_context (rig->pipeline, shared);
  for (guint i = 0; i < 2; i++) {
    cl_context owner;

    rig_play (rig);
    g_autoptr (GstBuffer) output = rig_process (rig, &info, input);
    clGetMemObjectInfo (mem_of (output), CL_MEM_CONTEXT, sizeof owner, &owner, NULL);
    fail_unless (owner == handle);
    assert_same_bytes (output, expected);
    gst_element_set_state (rig->pipeline, GST_STATE_NULL);
  }
}
GST_END_TEST

#define EXPECT_ERROR(call, words) \
  G_STMT_START \
  { \
    g_autoptr (GError) error = NULL; \
    fail_if (call); \
    fail_unless (strstr (error->message, words) != NULL, "%s", error->message); \
  } \
  G_STMT_END

GST_START_TEST (misuse_is_an_error_that_names_it)
{
  g_autoptr (GstBuffer) plain = gst_buffer_new_allocate (NULL, SIZE, NULL),
                        buffer = gst_cl_buffer_new (context, caps, NULL);
  g_autoptr (GstCaps) loose = gst_caps_from_string ("video/x-raw,format=NV12");
  cl_mem small =
      clCreateBuffer (gst_cl_context_get_handle (context), CL_MEM_READ_WRITE, 13, NULL, NULL);
  guint8 bytes[SIZE] = { 0 };

  EXPECT_ERROR (gst_cl_frame_map (plain, GST_MAP_READ, &error), "memory:CLMemory");
  EXPECT_ERROR (gst_cl_buffer_new (context, loose, &error), "NV12");
  EXPECT_ERROR (gst_cl_buffer_download (buffer, bytes, 15, &error), "15 bytes");
  EXPECT_ERROR (
      gst_cl_buffer_new_wrapped (context, caps, small, NULL, NULL, 0, NULL, NULL, NULL, &error),
      "13 bytes");
  EXPECT_ERROR (gst_cl_context_open ("abacus", &error), "abacus");
  gst_buffer_ref (buffer);
  EXPECT_ERROR (gst_cl_buffer_upload (buffer, bytes, SIZE, &error), "not writable");
  gst_buffer_unref (buffer);
  clReleaseMemObject (small);
}
GST_END_TEST

GST_START_TEST (the_applications_events_may_end_in_any_order)
{
  g_autoptr (GstBuffer) first = gst_cl_buffer_new (context, caps, NULL),
                        second = gst_cl_buffer_new (context, caps, NULL);
  cl_event gates[] = { new_gate (), new_gate () };

  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstCLFrame) frame = gst_cl_frame_map (i ? second : first, GST_MAP_WRITE, NULL);

    gst_cl_frame_unmap (frame, gates[i]);
  }
  open_gate (gates[1]);
  /* A wait for the first would never end. */
  gst_cl_frame_unref (gst_cl_frame_map (second, GST_MAP_WRITE, NULL));
  open_gate (gates[0]);
}
GST_END_TEST

GST_START_TEST (a_wrapped_sub_buffer_reaches_a_kernel_with_pointers)
{
  GstVideoInfo info = video_info ("NV12", 128, 32, NULL);
  g_autoptr (GstCaps) nv12 = gst_video_info_to_caps (&info);
  g_autoptr (GstBuffer) input = noise_frame (&info, 1);
  g_autofree guint8 *bytes = g_malloc0 (4096 + info.size);
  g_autoptr (Rig) rig = rig_parse ("appsrc name=in ! clfilter location=%s ! clfilter location=%s ! "
                                   "cldownload ! appsink name=out",
      example ("negative.cl"), example ("negative.cl"));

  gst_buffer_extract (input, 0, bytes + 4096, info.size);
  gst_caps_set_features_simple (nv12, gst_caps_features_from_string ("memory:CLMemory"));

  cl_mem whole = clCreateBuffer (
      gst_cl_context_get_handle (context), CL_MEM_COPY_HOST_PTR, 4096 + info.size, bytes, NULL);
  cl_mem part = clCreateSubBuffer (
      whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){ 4096, info.size }, NULL);
  gst_app_src_set_caps (rig->in, nv12);
  rig_play (rig);
  gst_app_src_push_buffer (rig->in,
      gst_cl_buffer_new_wrapped (context, nv12, part, NULL, NULL, 0, NULL, NULL, NULL, NULL));

  g_autoptr (GstBuffer) output = rig_pull (rig);
  assert_same_bytes (output, input);
  clReleaseMemObject (part);
  clReleaseMemObject (whole);
}
GST_END_TEST

static Suite *
api_suite (void)
{
  Suite *suite = suite_create ("api");
  TCase *tcase = suite_add_case (suite);

  tcase_add_checked_fixture (tcase, open_context, close_context);
  tcase_add_test (tcase, a_wrapped_buffer_waits_for_its_event_and_is_given_back);
  tcase_add_test (tcase, a_frame_is_not_reused_until_the_applications_event_ends);
  tcase_add_test (tcase, a_lasting_frame_keeps_its_memory_and_never_changes_under_a_reader);
  tcase_add_test (tcase, a_pipeline_works_in_the_applications_context);
  tcase_add_test (tcase, misuse_is_an_error_that_names_it);
  tcase_add_test (tcase, the_applications_events_may_end_in_any_order);
  tcase_add_test (tcase, a_wrapped_sub_buffer_reaches_a_kernel_with_pointers);
  return suite;
}

GST_CHECK_MAIN (api)
