/* A steady stream takes nothing from the heap. This program's malloc() finds out who calls it. */
#include "support/rig.h"
#include "support/source.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#define WARM_UP_FRAMES 100
#define FRAMES 400
#define MAX_DEPTH 12
#define OURS "/libgstcl-"
/* A stream is not steady while a long queue fills. */
#define QUEUE " ! queue max-size-buffers=2 ! "

/* glibc's own. */
void *real_malloc (size_t size) __asm__("__libc_malloc");
void *real_calloc (size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc (void *memory, size_t size) __asm__("__libc_realloc");

static gint is_counting, n_ours;
static gconstpointer _Atomic culprit;

static gboolean
is_in (gconstpointer address, const gchar *library)
{
  struct dl_find_object found;

  /* dladdr() also searches the symbols, which is slow. */
  return _dl_find_object ((gpointer) address, &found) == 0 &&
      strstr (found.dlfo_link_map->l_name, library);
}

/* A library that allocates on its caller's behalf, unlike a driver or a base class. */
static gboolean
is_in_a_servant (gconstpointer address)
{
  static const gchar *const servants[] = { "/libc.so", "/libglib-", "/libgobject-",
    "/libgstreamer-", "/libgstvideo-" };

  for (guint i = 0; i < G_N_ELEMENTS (servants); i++) {
    if (is_in (address, servants[i]))
      return TRUE;
  }
  return FALSE;
}

static void
note (gconstpointer caller)
{
  static _Thread_local gboolean is_noting;
  gpointer stack[MAX_DEPTH];
  gint i = 0;

  if (!g_atomic_int_get (&is_counting) || is_noting ||
      !(is_in_a_servant (caller) || is_in (caller, OURS)))
    return;
  is_noting = TRUE;
  gint depth = backtrace (stack, MAX_DEPTH);
  while (i < depth && stack[i] != caller)
    i++;
  while (i < depth && is_in_a_servant (stack[i]))
    i++;
  if (i < depth && is_in (stack[i], OURS)) {
    culprit = stack[i];
    g_atomic_int_inc (&n_ours);
  }
  is_noting = FALSE;
}

__attribute__ ((visibility ("default"))) void *
malloc (size_t size)
{
  note (__builtin_return_address (0));
  return real_malloc (size);
}

__attribute__ ((visibility ("default"))) void *
calloc (size_t count, size_t size)
{
  note (__builtin_return_address (0));
  return real_calloc (count, size);
}

__attribute__ ((visibility ("default"))) void *
realloc (void *memory, size_t size)
{
  note (__builtin_return_address (0));
  return real_realloc (memory, size);
}

/* Returns whether the last had a meta. */
static gboolean
read_frames (Rig *rig, guint count)
{
  gboolean has_meta = FALSE;

  for (guint i = 0; i < count; i++) {
    g_autoptr (GstBuffer) frame = rig_pull (rig);

    fail_unless_equals_int (gst_buffer_extract (frame, 0, &(guint8){ 0 }, 1), 1);
    has_meta = gst_buffer_iterate_meta (frame, &(gpointer){ NULL }) != NULL;
  }
  return has_meta;
}

/* Metas are GStreamer's to allocate, so this returns FALSE for a stream that makes them. */
static gboolean
check_stream (Rig *rig, const gchar *name)
{
  rig_play (rig);

  gboolean makes_metas = read_frames (rig, WARM_UP_FRAMES);
  g_atomic_int_set (&n_ours, 0);
  g_atomic_int_set (&is_counting, TRUE);
  read_frames (rig, FRAMES);
  g_atomic_int_set (&is_counting, FALSE);

  gpointer address = (gpointer) culprit;
  g_autofree gchar **place = backtrace_symbols (&address, 1);
  /* The most frames in flight may come late, and takes a few boxes more. */
  if (makes_metas)
    fail_unless (n_ours >= FRAMES, "%s: allocations go unseen", name);
  else
    fail_unless (n_ours < FRAMES / 4, "%s: %d allocations in %d frames, the last at %s", name,
        n_ours, FRAMES, place[0]);
  return !makes_metas;
}

GST_START_TEST (no_element_allocates_for_a_frame_but_for_its_metas)
{
  g_autoptr (GPtrArray) pipelines = list_element_pipelines ();
  guint n_plain = 0;

  for (guint i = 0; i < pipelines->len; i++) {
    g_autoptr (Rig) rig = rig_parse ("%s", (gchar *) pipelines->pdata[i]);

    n_plain += check_stream (rig, pipelines->pdata[i]);
  }
  /* cltensor and clregions make metas. */
  fail_unless_equals_int (n_plain, pipelines->len - 2);
}
GST_END_TEST

GST_START_TEST (no_chain_allocates_whichever_pool_its_source_has)
{
  static const gchar *const chains[] = {
    "clbalance saturation=1.2 ! clflip video-direction=horiz ! clblur sigma=2 ! clconvert ! "
    "video/x-raw(memory:CLMemory),format=RGB,width=40",
    COPY_KERNEL QUEUE INVERT,
    "tee name=t t." QUEUE "c. t." QUEUE "clcompositor name=c sink_1::xpos=5 sink_1::alpha=0.5",
  };

  source_register ();
  for (guint i = 0; i < 2 * G_N_ELEMENTS (chains); i++) {
    g_autoptr (Rig) rig = rig_parse (
        "recyclingsrc name=source ! clupload ! %s ! cldownload ! appsink name=out max-buffers=1",
        chains[i / 2]);
    Source *source = TEST_SOURCE (rig_element (rig, "source"));

    source->info = video_info ("NV12", 64, 48, NULL);
    source->mode = i % 2 ? SOURCE_OWN : SOURCE_OFFERED;
    source->pool_bound = 4;
    fail_unless (check_stream (rig, chains[i / 2]));
  }
}
GST_END_TEST

static Suite *
heap_suite (void)
{
  Suite *suite = suite_create ("heap");
  TCase *tcase = suite_add_case (suite);

  tcase_add_test (tcase, no_element_allocates_for_a_frame_but_for_its_metas);
  tcase_add_test (tcase, no_chain_allocates_whichever_pool_its_source_has);
  return suite;
}

GST_CHECK_MAIN (heap)
