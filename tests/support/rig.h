/* Runs a pipeline for a test. A rig fails its test on any error or warning that was not asked for.
 */
#pragma once

#include "picture.h"

#include <gst/app/app.h>
#include <gst/check/gstcheck.h>

#define HERE "int2 p = (int2) (get_global_id (0), get_global_id (1));"
#define INVERT "clfilter pixel=\"c.xyz = 1 - c.xyz\""

#define COPY_KERNEL \
  "clfilter source=\"kernel void k (write_only image2d_t dst, read_only image2d_t src) {" \
  "int2 p = (int2) (get_global_id (0), get_global_id (1)); write_imagef (dst, p, read_imagef " \
  "(src, p)); }\""

typedef struct {
  GstElement *pipeline;
  /* The elements called "in" and "out", if there are any. */
  GstAppSrc *in;
  GstAppSink *out;
  guint n_pushed;
  gboolean has_failed;
} Rig;

const gchar *const *all_formats (void);

Rig *rig_parse (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
Rig *rig_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
void rig_play (Rig *rig);
void rig_add_source (Rig *rig, GstElement *source);
gboolean rig_has_complaint (Rig *rig);
void rig_assert_no_complaint (Rig *rig);
void rig_stop_and_forget (Rig *rig);
void rig_free (Rig *rig);

void rig_push (Rig *rig, const GstVideoInfo *info, GstBuffer *buffer);
void rig_push_to (Rig *rig, const gchar *source, const GstVideoInfo *info, GstBuffer *buffer,
    GstClockTime pts, GstClockTime duration);
void rig_flush (Rig *rig);
GstSample *rig_pull_from (Rig *rig, const gchar *sink);
GstBuffer *rig_pull (Rig *rig);
GstBuffer *rig_process (Rig *rig, const GstVideoInfo *info, GstBuffer *buffer);
GstBuffer *run_stock (
    const gchar *elements, const GstVideoInfo *info, GstBuffer *input, GstVideoInfo *out);
GstBuffer *rig_convert (Rig *rig, const GstVideoInfo *info, GstBuffer *input, GstVideoInfo *out);
Picture *rig_filter_picture (Rig *rig, const gchar *format, const Picture *picture);
void rig_check_photograph (Rig *rig, const gchar *reference, gint margin, gdouble least_psnr);
void rig_ask_for (Rig *rig, const GstVideoInfo *info);
void rig_finish (Rig *rig);

void add_region (GstBuffer *buffer, const gchar *label, gint x, gint y, gint width, gint height);
gchar *describe_regions (GstBuffer *buffer);

GstElement *rig_element (Rig *rig, const gchar *name);
void rig_set (Rig *rig, const gchar *element, const gchar *property, const gchar *value);
guint rig_count (Rig *rig, const gchar *name);
void rig_expect_message (
    Rig *rig, GstMessageType type, const gchar *element, ...) G_GNUC_NULL_TERMINATED;

void expect_no_start (const gchar *words, const gchar *more_words);

void rig_check_filter (Rig *rig, const GstVideoInfo *info, PixelFunc reference, guint tolerance);
void assert_frames_close (
    const GstVideoInfo *info, GstBuffer *actual, GstBuffer *expected, guint tolerance);
void assert_same_bytes (GstBuffer *actual, GstBuffer *expected);

typedef struct {
  gint threads, descriptors;
  gssize heap;
} Usage;

Usage usage (void);
void assert_flat_since (Usage before, gssize heap_slack);
GPtrArray *list_element_pipelines (void);

gboolean is_fused (void);
gboolean is_discrete (void);
gboolean is_exhaustive (void);
gboolean is_in_sweep (guint index, guint stride);
const gchar *example (const gchar *name);
const gchar *pocl_device_name (guint index);
const gchar *scratch_folder (void);
const gchar *scratch_file (const gchar *name, const gchar *contents);
TCase *suite_add_case (Suite *suite);
TCase *suite_add_forked_case (Suite *suite);

Color unchanged (const Picture *input, gint x, gint y);
Color inverted (const Picture *input, gint x, gint y);

/* Starts `... ! MIDDLE ! ...` and expects the element "it" to refuse, in these words. */
#define EXPECT_REFUSAL(middle, ...) \
  G_STMT_START \
  { \
    g_autoptr (Rig) refused = \
        rig_parse ("videotestsrc ! clupload ! %s ! cldownload ! fakesink", middle); \
    gst_element_set_state (refused->pipeline, GST_STATE_PLAYING); \
    rig_expect_message (refused, GST_MESSAGE_ERROR, "it", __VA_ARGS__, NULL); \
  } \
  G_STMT_END

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)
