/* What ties an element to a context: its `device` and `stats`, the search among its neighbours, its
 * client and arena, and where it is in the stream. It asks nothing of the element's base class. */
#pragma once

#include "gstclsettings.h"
#include "graph/gstclstep.h"

typedef struct {
  GstElement *element;

  /* For the streaming thread, from start to stop. */
  GstCLSettings *settings;
  GstCLClient *client;
  GstCLArena *arena;
  GstCLFrameTime moment;

  /*< private >*/
  /* The element has no device of its own, and moves to that of the frames which arrive. */
  gboolean follows;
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

gboolean gst_cl_common_start (GstCLCommon *common, GError **error);
gboolean gst_cl_common_renew (GstCLCommon *common, GError **error);
gboolean gst_cl_common_follow (GstCLCommon *common, GstBuffer *input);
void gst_cl_common_stop (GstCLCommon *common);

void gst_cl_common_set_time (GstCLCommon *common, const GstSegment *segment, GstClockTime pts);
GstFlowReturn gst_cl_common_report (GstCLCommon *common, const GError *error);
void gst_cl_common_check_round_trip (GstCLCommon *common, GstPad *pad);
gboolean gst_cl_common_answer (GstCLCommon *common, GstQuery *query);
