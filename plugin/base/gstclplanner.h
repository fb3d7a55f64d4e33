/* A planner keeps an element's plan in step with its properties and its frames, and applies it. The
 * base classes of filters each have one, and so does clsrc. */
#pragma once

#include "gstclplan.h"

/* What a filter does. Each function is optional, and is called on the streaming thread. */
typedef struct {
  /* For work that needs no caps, such as reading a file. It is called with `first` when the filter
   * starts or moves to another context, and again after properties change. If it fails it must
   * leave what was loaded before. */
  gboolean (*load) (GstElement *element, const GstCLSettings *settings, GstCLClient *client,
      gboolean first, GError **error);
  /* Frees what load() made. */
  void (*unload) (GstElement *element);
  /* Fills in an empty plan. If this or load() fails after a change of properties, that is a
   * warning, and the old plan goes on. At any other time it is an error. */
  gboolean (*plan) (GstElement *element, GstCLPlan *plan, GError **error);
  /* For a live stream, once for each caps: says which other steps a later frame or another setting
   * might need, with gst_cl_plan_foresee(), so that they are built ahead. */
  void (*foresee) (GstElement *element, GstCLPlan *plan);
  /* For a filter that does more than apply its plan: returns a reference to the output's frame.
   * `input` is the first input's buffer, if any. `output` has its timestamps, and takes any new
   * metas. NULL without an error makes the frame a gap. */
  GstCLNode *(*process) (GstElement *element, const GstCLPlan *plan, GstCLNode *const *frames,
      GstBuffer *input, GstBuffer *output, GError **error);
  /* Forgets earlier frames, after a flush and before load() with `first`. */
  void (*forget) (GstElement *element);
} GstCLFilterFuncs;

/* Says what the output would be with the settings that are being tried. */
typedef gboolean (*GstCLFindOutputFunc) (GstElement *element, GstCLFrameInfo *out, GError **error);

typedef struct {
  GstCLCommon *common;
  const GstCLFilterFuncs *funcs;
  /* NULL when it must be made again. */
  GstCLPlan *plan;
} GstCLPlanner;

/* An element's inputs and its output. `out` has no format while those are not known. */
typedef struct {
  const GstCLFrameInfo *in;
  guint n_inputs;
  GstCLFrameInfo out;
} GstCLShapes;

gboolean gst_cl_planner_open (GstCLPlanner *planner, GError **error);
gboolean gst_cl_planner_start (GstCLPlanner *planner);
void gst_cl_planner_stop (GstCLPlanner *planner);
void gst_cl_planner_forget (GstCLPlanner *planner);
void gst_cl_planner_replan (GstCLPlanner *planner);

gboolean gst_cl_planner_follow_settings (GstCLPlanner *planner, const GstCLShapes *shapes,
    GstCLFindOutputFunc find_output, gboolean retry);
GstCLNode *gst_cl_planner_run (GstCLPlanner *planner, const GstCLShapes *shapes,
    GstCLNode *const *frames, GstBuffer *input, GstBuffer *output, GError **error);
