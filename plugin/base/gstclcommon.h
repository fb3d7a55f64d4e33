/* The part that all elements have in common, whatever their base class: `device` and `stats`, the
 * search for a context, the client, and where the element is in its stream. */
#pragma once

#include "gstclhistory.h"
#include "gstclsettings.h"

typedef struct {
  GstElement *element;

  /* For the streaming thread, from start to stop. */
  GstCLSettings *settings;
  GstCLClient *client;
  GstPad *output;
  GstCLFrameTime time;
  GstCLHistory history;
  /* Optional. Brings whatever else is controlled to a stream time, as gst_object_sync_values(). */
  void (*sync_values) (GstElement *element, GstClockTime time);

  /*< private >*/
  /* The element has no device of its own, and moves to that of the frames which arrive. */
  gboolean follows;
  /* From the environment. */
  gboolean fuses, builds_ahead;
  /* For gstcloutput.c: how many elements read each frame, and whether one of them is a sink. */
  gboolean knows_readers, may_be_mapped;
  guint n_readers;
  /* The warnings that have been posted since the start. The object lock guards them. */
  GHashTable *warnings;
  /* For gstcllive.c. */
  struct {
    gboolean has_foreseen;
    gint n_queries, n_slow;
    gint64 last_frame_us;
  } live;

  /* The element's object lock guards the rest. The context is kept until the NULL state, because
   * opening a GPU takes a good part of a second. */
  GstCLContext *context;
  gboolean started;
  GstStructure *last_stats;
} GstCLCommon;

GParamSpec *gst_cl_common_new_device_pspec (void);
GParamSpec *gst_cl_common_new_stats_pspec (void);
void gst_cl_common_class_init (gpointer element_class);
GstCLCommon *gst_cl_common_new (gpointer element);
GstCLCommon *gst_cl_common_of (gpointer element);

gboolean gst_cl_common_start (GstCLCommon *common);
void gst_cl_common_renew (GstCLCommon *common);
gboolean gst_cl_common_follow (GstCLCommon *common, GstBuffer *input);
void gst_cl_common_follow_uuid (GstCLCommon *common, const GstCLUuid *uuid);
gboolean gst_cl_common_has_started (GstCLCommon *common);
void gst_cl_common_stop (GstCLCommon *common);

void gst_cl_common_set_time (GstCLCommon *common, const GstSegment *segment, GstClockTime pts);
GstFlowReturn gst_cl_common_report (GstCLCommon *common, const GError *error);
void gst_cl_common_warn_once (GstCLCommon *common, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
void gst_cl_common_check_round_trip (GstCLCommon *common, GstPad *pad);
gboolean gst_cl_common_answer (GstCLCommon *common, GstQuery *query);
