/* What cltensor and clinfer share: the properties and the steps that make a model's input. */
#include "gstcltensormaker.h"

#include "base/gstclrelight.h"
#include "memory/gstcltransfer.h"

#include <float.h>

struct _GstCLTensorMaker {
  GStrv labels;
  /* NULL unless the frames are HDR or have a wide gamut. */
  GstCLStep *to_sdr;
  /* The plan's last step, which has no table of items yet. */
  GstCLStep *without_items;
  /* The last batch's. A whole frame's items do not change, and so are uploaded once. */
  GstCLStep *step;
  GArray *items;
};

void
gst_cl_tensor_maker_class_init (gpointer klass)
{
  static const GEnumValue colors[] = { { GST_CL_TENSOR_RGB, "Red, green, blue", "rgb" },
    { GST_CL_TENSOR_BGR, "Blue, green, red", "bgr" }, { GST_CL_TENSOR_GRAY, "Luma", "gray" },
    { 0 } };
  static const GEnumValue fits[] = { { GST_CL_FIT_LETTERBOX, "Keep the shape, centred and padded",
                                         "letterbox" },
    { GST_CL_FIT_STRETCH, "Fill the tensor", "stretch" },
    { GST_CL_FIT_CROP, "Keep the shape, and cut off what does not fit", "crop" }, { 0 } };

  gst_cl_class_add_enum (
      klass, "color", "The channels", "GstCLTensorColor", colors, GST_CL_TENSOR_RGB);
  gst_cl_class_add_numbers (klass, "mean", "Subtracted from each channel, on a scale of 0 to 1");
  gst_cl_class_add_numbers (klass, "std", "Then divides each channel");
  gst_cl_class_add_enum (klass, "fit", "How the picture fits the tensor", "GstCLTensorFit", fits,
      GST_CL_FIT_LETTERBOX);
  gst_cl_class_add_int (
      klass, "pad-value", "The grey of the padding, before mean and std", 0, 255, 114);
  gst_cl_class_add_scale_method (klass);
  gst_cl_class_add_boolean (
      klass, "from-regions", "Take a picture from each region, not the whole frame", FALSE);
  gst_cl_class_add_labels (klass);
}

/* One number stands for all channels. */
static gboolean
read_channels (const GstCLSettings *settings, const gchar *name, gdouble numbers[3], GError **error)
{
  guint count = gst_cl_settings_get_numbers (settings, name, numbers, 3);
  guint depth = gst_cl_settings_get_int (settings, "color") == GST_CL_TENSOR_GRAY ? 1 : 3;

  if (count == 1)
    numbers[1] = numbers[2] = numbers[0];
  return count <= 1 || count == depth ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "\"%s\" has %u numbers, for a tensor of %u channel%s", name, count, depth,
          depth > 1 ? "s" : "");
}

static gboolean
read_normalisation (const GstCLSettings *settings, gdouble gain[3], gdouble bias[3], GError **error)
{
  gdouble mean[3] = { 0 }, std[3] = { 1, 1, 1 };

  if (!read_channels (settings, "mean", mean, error) ||
      !read_channels (settings, "std", std, error))
    return FALSE;
  if (!(std[0] > 0 && std[1] > 0 && std[2] > 0))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "The numbers of \"std\" must be above 0");
  for (guint i = 0; i < 3; i++) {
    gain[i] = 1 / std[i];
    bias[i] = -mean[i] / std[i];
  }
  return TRUE;
}

gboolean
gst_cl_tensor_maker_check_settings (const GstCLSettings *settings, GError **error)
{
  gdouble gain[3], bias[3];

  return read_normalisation (settings, gain, bias, error);
}

static void
maker_free (GstCLTensorMaker *maker)
{
  g_strfreev (maker->labels);
  g_clear_pointer (&maker->step, gst_cl_step_unref);
  g_clear_pointer (&maker->items, g_array_unref);
  g_free (maker);
}

/* Models are trained on SDR. Returns FALSE after an error. */
static gboolean
add_sdr (GstCLPlan *plan, GstCLStep **step, GError **error)
{
  GstCLFrameInfo sdr = gst_cl_frame_info_in_floats (plan->in, plan->in->width, plan->in->height);

  sdr.light = (GstCLLight){ 0 };
  sdr.format = gst_cl_format_find ("RGBx64");
  sdr = gst_cl_frame_info_resized (&sdr, sdr.width, sdr.height);
  return !gst_cl_light_differs (plan->in->light, sdr.light) ||
      (*step = gst_cl_plan_add_relight (plan, (GstCLLightOptions){ 0 }, &sdr, error));
}

/* NULL if its table of weights cannot be made. */
static GstCLStep *
add_step (GstCLPlan *plan, GstCLScaleMethod method, const GstCLFrameInfo *tensor, GError **error)
{
  static GstCLBuiltin narrow = { "tensor.cl", "gst_cl_tensor",
    { GST_CL_OP_GATHER, GST_CL_OP_CONVERTS | GST_CL_OP_SAMPLES, 20, 4 } };
  static GstCLBuiltin wide = { "tensor.cl", "gst_cl_tensor",
    { GST_CL_OP_GATHER, GST_CL_OP_CONVERTS | GST_CL_OP_WIDE, 200, 50 } };
  GstCLStep *step =
      gst_cl_plan_add (plan, method > GST_CL_SCALE_BILINEAR ? &wide : &narrow, tensor);
  gdouble radius;
  g_autoptr (GBytes) weights = gst_cl_taps_sample_filter (method, &radius);

  GST_CL_STEP_SET (step, "steps", GST_CL_FILTER_STEPS);
  GST_CL_STEP_SET (step, "radius", method > GST_CL_SCALE_BILINEAR ? radius : -(gint) method);
  return gst_cl_plan_set_table (plan, step, "filter", weights, error) ? step : NULL;
}

/* A tensor of one channel is grey, whatever `color` says. */
static void
set_colors (GstCLStep *step, const GstCLSettings *settings)
{
  const gchar *const *planes = step->out.format->planes;
  GstCLEncoding in = gst_cl_frame_info_encoding (&step->in);
  gint color =
      planes[1] || planes[0][1] ? gst_cl_settings_get_int (settings, "color") : GST_CL_TENSOR_GRAY;
  GstCLMatrix matrix = color == GST_CL_TENSOR_GRAY ? gst_cl_color_matrix_to_gray (in)
                                                   : gst_cl_color_matrix (in, GST_CL_PLAIN_RGB);
  gboolean unbounded = gst_cl_format_is_float (in.format);
  gdouble gain[4] = { 0 }, bias[4] = { 0 };

  read_normalisation (settings, gain, bias, NULL);
  gst_cl_step_set (step, "first", matrix.m[color == GST_CL_TENSOR_BGR ? 2 : 0], 4);
  gst_cl_step_set (step, "second", matrix.m[1], 4);
  gst_cl_step_set (step, "third", matrix.m[color == GST_CL_TENSOR_BGR ? 0 : 2], 4);
  gst_cl_step_set (step, "gain", gain, 4);
  gst_cl_step_set (step, "bias", bias, 4);
  GST_CL_STEP_SET (step, "range", unbounded ? -FLT_MAX : 0, unbounded ? FLT_MAX : 1);
  GST_CL_STEP_SET (step, "pad", gst_cl_settings_get_int (settings, "pad-value") / 255.);
}

gboolean
gst_cl_tensor_maker_plan (GstCLPlan *plan, const GstCLFrameInfo *tensor, GError **error)
{
  GstCLTensorMaker *maker = plan->data = g_new0 (GstCLTensorMaker, 1);

  plan->free_data = (GDestroyNotify) maker_free;
  maker->labels = gst_cl_settings_get_labels (plan->settings);
  if (!add_sdr (plan, &maker->to_sdr, error))
    return FALSE;
  maker->without_items =
      add_step (plan, gst_cl_settings_get_int (plan->settings, "method"), tensor, error);
  if (!maker->without_items)
    return FALSE;
  set_colors (maker->without_items, plan->settings);
  /* Regions stay in the pixels of the frame. */
  gst_cl_plan_place (plan, gst_cl_placement_shift (0, 0));
  return gst_cl_plan_require_progressive (plan, "made a tensor", error);
}

const GstCLFrameInfo *
gst_cl_tensor_maker_get_info (const GstCLPlan *plan)
{
  return &((const GstCLTensorMaker *) plan->data)->without_items->out;
}

/* The regions that become the tensor's items, clipped to the frame. */
GArray *
gst_cl_tensor_maker_list_regions (const GstCLPlan *plan, GstBuffer *input)
{
  const GstCLTensorMaker *maker = plan->data;
  GArray *inside = g_array_new (FALSE, FALSE, sizeof (GstCLRegion));

  if (!gst_cl_settings_get_int (plan->settings, "from-regions")) {
    g_array_append_vals (inside, &(GstCLRegion){ 0, 0, plan->in->width, plan->in->height }, 1);
    return inside;
  }

  g_autoptr (GArray) all = gst_cl_regions_select (input, plan->in, maker->labels);
  for (guint i = 0; i < all->len; i++) {
    if (gst_cl_region_clip (&g_array_index (all, GstCLRegion, i), plan->in))
      g_array_append_vals (inside, &g_array_index (all, GstCLRegion, i), 1);
  }
  return inside;
}

/* Takes over the list. */
static gboolean
use_items (GstCLTensorMaker *maker, GArray *list, GstCLClient *client, GError **error)
{
  g_autoptr (GArray) items = list;
  gsize size = items->len * sizeof (GstCLTensorItem);

  if (maker->items && memcmp (items->data, maker->items->data, size) == 0)
    return TRUE;

  g_autoptr (GstCLNode) table =
      gst_cl_node_new_table (gst_cl_transfer_write_bytes (client, items->data, size, error));
  if (!table)
    return FALSE;

  const GstCLStep *model = maker->without_items;
  g_clear_pointer (&maker->step, gst_cl_step_unref);
  g_clear_pointer (&maker->items, g_array_unref);
  maker->step = gst_cl_step_copy (model, &model->in, &model->out);
  gst_cl_step_set_table (maker->step, "items", table);
  maker->items = g_steal_pointer (&items);
  return TRUE;
}

/* The tensor of those regions, which are no more than its items. *items says where each went, and
 * is valid until the next call. */
GstCLNode *
gst_cl_tensor_maker_run (const GstCLPlan *plan, GstCLNode *frame, const GstCLRegion *regions,
    guint count, const GstCLTensorItem **items, GError **error)
{
  GstCLTensorMaker *maker = plan->data;
  GstCLClient *client = plan->common->client;
  const GstCLFrameInfo *tensor = gst_cl_tensor_maker_get_info (plan);
  GstCLFit fit = gst_cl_settings_get_int (plan->settings, "fit");
  GArray *list = g_array_new (FALSE, FALSE, sizeof (GstCLTensorItem));

  for (guint i = 0; i < tensor->n_items; i++) {
    GstCLTensorItem item = i < count ? gst_cl_tensor_item_fit (&regions[i], fit, plan->in, tensor)
                                     : GST_CL_TENSOR_ITEM_EMPTY;

    g_array_append_vals (list, &item, 1);
  }
  if (!use_items (maker, list, client, error))
    return NULL;
  *items = (const GstCLTensorItem *) maker->items->data;

  g_autoptr (GstCLNode) sdr =
      maker->to_sdr ? gst_cl_node_apply (frame, maker->to_sdr, client) : gst_cl_node_ref (frame);
  return gst_cl_node_apply (sdr, maker->step, client);
}

void
gst_cl_tensor_maker_foresee (GstCLPlan *plan, const GstCLFrameInfo *tensor)
{
  static const GstCLScaleMethod methods[] = { GST_CL_SCALE_NEAREST, GST_CL_SCALE_BILINEAR,
    GST_CL_SCALE_BILINEAR2, GST_CL_SCALE_CATROM, GST_CL_SCALE_LANCZOS };

  gst_cl_plan_foresee_relight (plan);
  for (guint i = 0; i < G_N_ELEMENTS (methods); i++) {
    add_sdr (plan, &(GstCLStep *){ NULL }, NULL);
    add_step (plan, methods[i], tensor, NULL);
    gst_cl_plan_foresee (plan);
  }
}
