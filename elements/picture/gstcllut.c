/* cllut: applies the colour tables of a .cube file. */
#include "gstclelements.h"

#include "base/gstclbasefilter.h"
#include "gstclcube.h"

#define GST_TYPE_CL_LUT (gst_cl_lut_get_type ())
G_DECLARE_FINAL_TYPE (GstCLLut, gst_cl_lut, GST, CL_LUT, GstCLBaseFilter)

struct _GstCLLut {
  GstCLBaseFilter parent;
  GstCLCube cube;
  /* NULL without a file. */
  GstCLNode *table;
};

G_DEFINE_FINAL_TYPE (GstCLLut, gst_cl_lut, GST_TYPE_CL_BASE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cllut, "cllut", GST_RANK_NONE, GST_TYPE_CL_LUT)

static GstCLBuiltin curves = { "lut.cl", "gst_cl_lut_1d", { GST_CL_OP_POINT, .cost = 40 } };
static GstCLBuiltin lattice = { "lut.cl", "gst_cl_lut_3d", { GST_CL_OP_POINT, .cost = 80 } };
static GstCLBuiltin both = { "lut.cl", "gst_cl_lut_both", { GST_CL_OP_POINT, .cost = 120 } };

static void
gst_cl_lut_unload (GstElement *element)
{
  g_clear_pointer (&GST_CL_LUT (element)->table, gst_cl_node_unref);
}

static gboolean
gst_cl_lut_load (GstElement *element, const GstCLSettings *settings, GstCLClient *client,
    gboolean first, GError **error)
{
  GstCLLut *self = GST_CL_LUT (element);
  const gchar *location = gst_cl_settings_get_string (settings, "location");
  GstCLNode *table = NULL;
  GstCLCube cube = { 0 };

  if (!first && !gst_cl_settings_changed (settings, "location"))
    return TRUE;
  if (location) {
    g_autoptr (GBytes) rows = gst_cl_cube_read (location, &cube, error);

    table = rows ? gst_cl_node_new_table (gst_cl_storage_new_table (client, rows, error)) : NULL;
    if (!table)
      return FALSE;
  }
  gst_cl_lut_unload (element);
  self->table = table;
  self->cube = cube;
  return TRUE;
}

static void
set_grid (GstCLStep *step, const GstCLCubeGrid *grid, const gchar *n, const gchar *scale_name,
    const gchar *offset_name)
{
  gdouble scale[3], offset[3];

  if (grid->size == 0)
    return;
  for (guint i = 0; i < 3; i++) {
    scale[i] = (grid->size - 1) / (grid->high[i] - grid->low[i]);
    offset[i] = -grid->low[i] * scale[i];
  }
  GST_CL_STEP_SET (step, n, grid->size);
  gst_cl_step_set (step, scale_name, scale, 3);
  gst_cl_step_set (step, offset_name, offset, 3);
}

static gboolean
gst_cl_lut_plan (GstElement *element, GstCLPlan *plan, GError **error)
{
  GstCLLut *self = GST_CL_LUT (element);
  const GstCLCube *cube = &self->cube;

  if (!self->table || gst_cl_settings_get_double (plan->settings, "strength") == 0)
    return TRUE;

  GstCLStep *step = gst_cl_plan_add (plan,
      !cube->lattice.size      ? &curves
          : !cube->curves.size ? &lattice
                               : &both,
      plan->out);
  gst_cl_step_set_table (step, "table", self->table);
  set_grid (step, &cube->curves, "n_1d", "scale_1d", "offset_1d");
  set_grid (step, &cube->lattice, "n_3d", "scale_3d", "offset_3d");
  return TRUE;
}

static void
gst_cl_lut_foresee (GstElement *element, GstCLPlan *plan)
{
  gst_cl_plan_foresee_op (plan, &curves);
  gst_cl_plan_foresee_op (plan, &lattice);
  gst_cl_plan_foresee_op (plan, &both);
}

static void
gst_cl_lut_class_init (GstCLLutClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL color lookup table",
      "Filter/Effect/Video/Hardware", "Applies the tables of a .cube file", GST_CL_AUTHOR);
  gst_cl_class_add_string (klass, "location", "The .cube file");
  gst_cl_class_add_number (klass, "strength", "How much of the table's effect to apply", 0, 1, 1);
  filter->funcs.load = gst_cl_lut_load;
  filter->funcs.unload = gst_cl_lut_unload;
  filter->funcs.plan = gst_cl_lut_plan;
  filter->funcs.foresee = gst_cl_lut_foresee;
}

static void
gst_cl_lut_init (GstCLLut *self)
{
}
