/* What ties an element to a context: its `device` and `stats`, the search among its neighbours, its
 * client and arena, and where it is in the stream. It asks nothing of the element's base class. */
#pragma once

#include "gstclsettings.h"
#include "memory/gstclshell.h"
#include "pass/gstclstep.h"

typedef struct {
  GstElement *element;

  /* For the streaming thread, from start to stop. */
  GstCLSettings *settings;
  GstCLClient *client;
  GstCLArena *arena;
  GstCLMoment moment;

  /*< private >*/
  /* The element has no device of its own, and moves to that of the frames which arrive. */
  gboolean follows;
  /* The element's object lock guards the rest. The context is kept until the NULL state, because
   * opening a GPU takes a good part of a second. */
  GstCLContext *context;
  gboolean started;
  GstStructure *last_stats;
} GstCLBinding;

GParamSpec *gst_cl_binding_new_device_pspec (void);
GParamSpec *gst_cl_binding_new_stats_pspec (void);
void gst_cl_binding_class_init (gpointer element_class);
GstCLBinding *gst_cl_binding_new (gpointer element);
GstCLBinding *gst_cl_binding_of (gpointer element);

gboolean gst_cl_binding_start (GstCLBinding *binding, GError **error);
gboolean gst_cl_binding_renew (GstCLBinding *binding, GError **error);
gboolean gst_cl_binding_follow (GstCLBinding *binding, GstBuffer *input);
void gst_cl_binding_stop (GstCLBinding *binding);

void gst_cl_binding_set_time (GstCLBinding *binding, const GstSegment *segment, GstClockTime pts);
GstFlowReturn gst_cl_binding_report (GstCLBinding *binding, const GError *error);
void gst_cl_binding_check_round_trip (GstCLBinding *binding, GstPad *pad);
gboolean gst_cl_binding_answer (GstCLBinding *binding, GstQuery *query);
