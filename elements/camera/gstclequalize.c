/* clequalize: brings out detail in dark and bright parts alike, with a histogram for each tile. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "base/gstclmeasure.h"
#include "graph/gstclcost.h"
#include "graph/gstclscheduler.h"

#include <math.h>

#define GST_TYPE_CL_EQUALIZE (gst_cl_equalize_get_type ())
G_DECLARE_FINAL_TYPE (GstCLEqualize, gst_cl_equalize, GST, CL_EQUALIZE, GstCLBaseFilter)

/* The last frame's tables, or NULL. */
typedef struct {
  GstCLNode *range, *curves;
} Past;

struct _GstCLEqualize {
  GstCLBaseFilter parent;
  gint tiles[2];
  Past past;
  GstCLPace pace;
};

G_DEFINE_FINAL_TYPE (GstCLEqualize, gst_cl_equalize, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clequalize, "clequalize", GST_RANK_NONE, GST_TYPE_CL_EQUALIZE)

/* kernels/equalize.cl has the same. */
#define N_LEVELS 256
#define MOST_TILES 64
/* A tile is counted in strips of about so many pixels, so that a GPU has enough groups. */
#define STRIP_PIXELS 4096
#define MOST_STRIPS 256
/* A picture with fewer codes than this is mostly noise, and is not stretched further. */
#define LEAST_CODES 64.

#define MEASURES (GST_CL_OP_IN_GROUPS | GST_CL_OP_CONVERTS)

enum {
  RANGE_AUTO,
  RANGE_FORMAT,
  RANGE_PICTURE,
};

static void
past_clear (Past *past)
{
  gst_cl_node_take (&past->range, NULL);
  gst_cl_node_take (&past->curves, NULL);
}

static void
gst_cl_equalize_forget (GstElement *element)
{
  past_clear (&GST_CL_EQUALIZE (element)->past);
  GST_CL_EQUALIZE (element)->pace = GST_CL_PACE_INIT;
}

static gboolean
gst_cl_equalize_load (GstElement *element, const GstCLSettings *settings, GstCLClient *client,
    gboolean first, GError **error)
{
  GstCLEqualize *self = GST_CL_EQUALIZE (element);
  gdouble tiles[2] = { 8, 8 };
  guint count = gst_cl_settings_get_numbers (settings, "tiles", tiles, 2);

  for (guint i = 0; i < 2; i++) {
    if ((count != 0 && count != 2) || tiles[i] != CLAMP (round (tiles[i]), 1, MOST_TILES))
      return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "tiles must be <across,down>: two whole numbers from 1 to %d", MOST_TILES);
  }
  if (tiles[0] != self->tiles[0] || tiles[1] != self->tiles[1] ||
      gst_cl_settings_changed (settings, "range"))
    past_clear (&self->past);
  self->tiles[0] = (gint) tiles[0];
  self->tiles[1] = (gint) tiles[1];
  return TRUE;
}

static gboolean
gst_cl_equalize_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  gst_cl_measure_warn_of_hdr (plan);
  return TRUE;
}

static GstCLNode *
find_range (const GstCLPlan *plan, GstCLNode *frame, GstCLNode *past, gdouble kept)
{
  static GstCLBuiltin range = { "equalize.cl", "gst_cl_equalize_range",
    { GST_CL_OP_GATHER, MEASURES, .taps = 8192 } };
  g_autoptr (GstCLStep) step = gst_cl_measure_new_step (&range, plan->in, gst_cl_table_info (2, 1));
  guint depth = plan->in->format->depth;

  gst_cl_measure_set_luma (step);
  GST_CL_STEP_SET (step, "least_span", ldexp (LEAST_CODES, depth ? -(gint) depth : -16));
  gst_cl_measure_set_past (step, past, kept);
  return gst_cl_measure_run (plan, step, frame);
}

/* For the steps that sort pixels into levels. `range` is NULL for that of the format. */
static void
set_levels (GstCLStep *step, const gint tiles[2], GstCLNode *range)
{
  gst_cl_measure_set_luma (step);
  GST_CL_STEP_SET (step, "tiles", tiles[0], tiles[1]);
  GST_CL_STEP_SET (step, "stretches", range != NULL);
  if (range)
    gst_cl_step_set_table (step, "range", range);
}

/* Updates `past` to this frame's tables. `kept` is the share of the old ones in them. */
static GstCLNode *
equalize (GstCLEqualize *self, const GstCLPlan *plan, GstCLNode *frame, gboolean stretches,
    Past *past, gdouble kept)
{
  static GstCLBuiltin count = { "equalize.cl", "gst_cl_equalize_count",
    { GST_CL_OP_GATHER, MEASURES, .taps = STRIP_PIXELS / N_LEVELS } };
  static GstCLBuiltin curve = { "equalize.cl", "gst_cl_equalize_curve",
    { GST_CL_OP_GATHER, MEASURES } };
  static GstCLBuiltin apply = { "equalize.cl", "gst_cl_equalize",
    { GST_CL_OP_POINT, GST_CL_OP_ANY_SPACE | GST_CL_OP_KEEPS_GRIDS, 40 } };
  const GstCLFrameInfo *in = plan->in;
  const gint *tiles = self->tiles, n_tiles = tiles[0] * tiles[1];
  /* If the tiles do not fit along one axis, OpenCV makes them larger along both. */
  gint more = in->width % tiles[0] || in->height % tiles[1];
  gint width = in->width / tiles[0] + more, height = in->height / tiles[1] + more;
  gint area = width * height, n_strips = CLAMP (area / STRIP_PIXELS, 1, MOST_STRIPS);
  gdouble clip = gst_cl_settings_get_double (plan->settings, "clip-limit");

  gst_cl_node_take (&past->range, stretches ? find_range (plan, frame, past->range, kept) : NULL);

  g_autoptr (GstCLStep) counting =
      gst_cl_measure_new_step (&count, in, gst_cl_table_info (N_LEVELS, n_tiles * n_strips));
  set_levels (counting, tiles, past->range);
  GST_CL_STEP_SET (counting, "tile", width, height);
  GST_CL_STEP_SET (counting, "strips", n_strips);

  g_autoptr (GstCLNode) histograms = gst_cl_measure_run (plan, counting, frame);
  g_autoptr (GstCLStep) summing =
      gst_cl_measure_new_step (&curve, NULL, gst_cl_table_info (N_LEVELS, n_tiles));
  gst_cl_step_set_table (summing, "histograms", histograms);
  GST_CL_STEP_SET (summing, "strips", n_strips);
  GST_CL_STEP_SET (summing, "area", area);
  GST_CL_STEP_SET (
      summing, "limit", clip > 0 ? CLAMP (floor (clip * area / N_LEVELS), 1, area) : area);
  gst_cl_measure_set_past (summing, past->curves, kept);
  gst_cl_node_take (&past->curves, gst_cl_measure_run (plan, summing, NULL));

  g_autoptr (GstCLStep) step = gst_cl_step_new (gst_cl_builtin_get_op (&apply), in, plan->out);
  set_levels (step, tiles, past->range);
  gst_cl_step_set_table (step, "curves", past->curves);
  GST_CL_STEP_SET (step, "tiles_a_pixel", 1. / width, 1. / height);
  return gst_cl_node_apply (frame, step, plan->common->client);
}

static GstCLNode *
gst_cl_equalize_process (GstElement *element, const GstCLPlan *plan, GstCLNode *const *frames,
    GstBuffer *input, GstBuffer *output, GError **error)
{
  GstCLEqualize *self = GST_CL_EQUALIZE (element);
  const GstCLFormat *format = plan->in->format;
  gint range = gst_cl_settings_get_int (plan->settings, "range");
  gboolean stretches = range == RANGE_PICTURE ||
      (range == RANGE_AUTO && format->model == GST_CL_MODEL_GRAY && format->depth != 8);
  g_autoptr (GstCLNode) frame = gst_cl_cost_share (frames[0], 2, plan->common->client->context);

  /* New caps may have changed what the curves' levels mean. */
  if (stretches != (self->past.range != NULL))
    past_clear (&self->past);
  return equalize (self, plan, frame, stretches, &self->past,
      gst_cl_share_of_past (gst_cl_pace_advance (&self->pace, input),
          gst_cl_settings_get_double (plan->settings, "smoothing")));
}

static void
gst_cl_equalize_foresee (GstElement *element, GstCLPlan *plan)
{
  g_autoptr (GstCLNode) frame = gst_cl_node_new_given (plan->in, NULL);

  for (gint stretches = 0; stretches < 2; stretches++) {
    Past past = { 0 };
    g_autoptr (GstCLNode) result =
        equalize (GST_CL_EQUALIZE (element), plan, frame, stretches, &past, 0);

    gst_cl_scheduler_foresee (result, plan->common->client);
    past_clear (&past);
  }
}

static void
gst_cl_equalize_class_init (GstCLEqualizeClass *klass)
{
  static const GEnumValue ranges[] = {
    { RANGE_AUTO, "The picture's for grey of more than 8 bits, and otherwise the format's",
        "auto" },
    { RANGE_FORMAT, "From black to white", "format" },
    { RANGE_PICTURE, "From the picture's darkest to its brightest", "picture" }, { 0 }
  };
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL histogram equalizer",
      "Filter/Effect/Video/Hardware", "Raises local contrast, by CLAHE on luma", GST_CL_AUTHOR);
  gst_cl_class_add_numbers (
      klass, "tiles", "How many tiles there are: <across,down>, by default <8,8>");
  gst_cl_class_add_number (klass, "clip-limit",
      "About how many times contrast may grow, or 0 for no limit", 0, 65536, 2);
  gst_cl_class_add_enum (klass, "range", "The range of luma that the histograms cover",
      "GstCLEqualizeRange", ranges, RANGE_AUTO);
  gst_cl_class_add_number (klass, "smoothing",
      "Stops flicker: the seconds over which the curves follow a change", 0, 3600, 0);
  filter->funcs.load = gst_cl_equalize_load;
  filter->funcs.forget = gst_cl_equalize_forget;
  filter->funcs.plan = gst_cl_equalize_plan;
  filter->funcs.foresee = gst_cl_equalize_foresee;
  filter->funcs.process = gst_cl_equalize_process;
}

static void
gst_cl_equalize_init (GstCLEqualize *self)
{
}
