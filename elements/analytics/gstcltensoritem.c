/* Fits regions into a tensor, and tells the application how. */
#include "gstcltensoritem.h"

#include "base/gstclmeta.h"

#include <math.h>

/* The region must be clipped. It keeps its shape as displayed, unless it is stretched. */
GstCLTensorItem
gst_cl_tensor_item_fit (const GstCLRegion *region, GstCLFit fit, const GstCLFrameInfo *frame,
    const GstCLFrameInfo *tensor)
{
  gdouble shown = (gdouble) region->width * frame->par_n / frame->par_d;
  gdouble scale = (fit == GST_CL_FIT_CROP ? fmax : fmin) (
      tensor->width / shown, (gdouble) tensor->height / region->height);
  gboolean fills = fit == GST_CL_FIT_STRETCH;
  gfloat width = (gfloat) (fills ? tensor->width : fmax (round (shown * scale), 1));
  gfloat height = (gfloat) (fills ? tensor->height : fmax (round (region->height * scale), 1));

  return (GstCLTensorItem){ { { (gfloat) region->x, (gfloat) region->width,
                                  truncf (((gfloat) tensor->width - width) / 2), width },
      { (gfloat) region->y, (gfloat) region->height,
          truncf (((gfloat) tensor->height - height) / 2), height } } };
}

static GVariant *
describe (const GstCLTensorItem *item, const GstCLRegion *region)
{
  static const gchar *const names[2][2] = { { "scale-x", "offset-x" }, { "scale-y", "offset-y" } };
  GVariantDict fields = G_VARIANT_DICT_INIT (NULL);

  g_variant_dict_insert (&fields, "x", "i", region->x);
  g_variant_dict_insert (&fields, "y", "i", region->y);
  g_variant_dict_insert (&fields, "width", "i", region->width);
  g_variant_dict_insert (&fields, "height", "i", region->height);
  g_variant_dict_insert (&fields, "id", "i", region->id);
  g_variant_dict_insert_value (&fields, "label",
      g_variant_new_take_string (
          g_utf8_make_valid (region->label ? g_quark_to_string (region->label) : "", -1)));
  for (guint i = 0; i < 2; i++) {
    gdouble scale = (gdouble) item->axes[i].room / item->axes[i].length;

    g_variant_dict_insert (&fields, names[i][0], "d", scale);
    g_variant_dict_insert (
        &fields, names[i][1], "d", item->axes[i].place - item->axes[i].start * scale);
  }
  return g_variant_dict_end (&fields);
}

/* Adds the tensor meta. Unlike a GstValueArray, a GVariant needs no overrides to be read in Python.
 */
void
gst_cl_tensor_items_describe (
    GstBuffer *output, const GstCLTensorItem *items, const GstCLRegion *regions, guint count)
{
  GVariantBuilder array = G_VARIANT_BUILDER_INIT ((const GVariantType *) "aa{sv}");

  for (guint i = 0; i < count; i++)
    g_variant_builder_add_value (&array, describe (&items[i], &regions[i]));

  g_autoptr (GVariant) all = g_variant_ref_sink (g_variant_builder_end (&array));
  gst_structure_set (
      gst_cl_meta_add (output, GST_CL_TENSOR_META), "items", G_TYPE_VARIANT, all, NULL);
}
