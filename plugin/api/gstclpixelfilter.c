/* A base filter whose pixel code is its class's, and whose uniforms are its properties. Its public
 * structures only reserve the room that the private ones take. */
#include "base/gstclbasefilter.h"
#include "user/gstclcode.h"

#include <gst/cl/gstclpixelfilter.h>

typedef struct {
  GstCLBaseFilterClass parent_class;
  const gchar *statements, *helpers;
} FilterClass;

G_STATIC_ASSERT (sizeof (GstCLBaseFilter) <= sizeof (GstCLPixelFilter));
G_STATIC_ASSERT (sizeof (FilterClass) <= sizeof (GstCLPixelFilterClass));

G_DEFINE_ABSTRACT_TYPE (GstCLPixelFilter, gst_cl_pixel_filter, GST_TYPE_CL_BASE_FILTER)
static G_DEFINE_QUARK (GstCLUniform, uniform);

static GstStructure *
read_uniforms (GObjectClass *klass, const GstCLSettings *settings)
{
  GstStructure *uniforms = gst_structure_new_empty ("uniforms");
  guint count;
  g_autofree GParamSpec **properties = g_object_class_list_properties (klass, &count);

  for (guint i = 0; i < count; i++) {
    const gchar *property = properties[i]->name;

    if (!g_param_spec_get_qdata (properties[i], uniform_quark ()))
      continue;

    g_autofree gchar *name = g_strdelimit (g_strdup (property), "-", '_');
    const GValue *value = gst_cl_settings_get (settings, property);
    if (G_VALUE_HOLDS_ENUM (value) || G_VALUE_HOLDS_BOOLEAN (value))
      gst_structure_set (
          uniforms, name, G_TYPE_INT, gst_cl_settings_get_int (settings, property), NULL);
    else
      gst_structure_set_value (uniforms, name, value);
  }
  return uniforms;
}

static gboolean
gst_cl_pixel_filter_load (GstElement *element, const GstCLSettings *settings, GstCLClient *client,
    gboolean first, GError **error)
{
  const FilterClass *klass = (const FilterClass *) G_OBJECT_GET_CLASS (element);
  g_autoptr (GstStructure) uniforms = read_uniforms (G_OBJECT_GET_CLASS (element), settings);

  return gst_cl_code_load_fixed (
      element, klass->statements, klass->helpers, uniforms, first, error);
}

static void
gst_cl_pixel_filter_class_init (GstCLPixelFilterClass *klass)
{
  GstCLBaseFilterClass *filter = GST_CL_BASE_FILTER_CLASS (klass);

  gst_cl_pixel_filter_class_set_code (klass, "", NULL);
  filter->funcs = gst_cl_code_funcs;
  filter->funcs.load = gst_cl_pixel_filter_load;
}

static void
gst_cl_pixel_filter_init (GstCLPixelFilter *self)
{
}

/**
 * gst_cl_pixel_filter_class_set_code:
 * @klass: the subclass, while it is initialised
 * @statements: OpenCL C, as for clfilter's `pixel`
 * @helpers: (nullable): functions that they call, as for its `source`
 *
 * Sets what the filter does. The code is compiled when an element starts.
 */
void
gst_cl_pixel_filter_class_set_code (
    GstCLPixelFilterClass *klass, const gchar *statements, const gchar *helpers)
{
  g_return_if_fail (klass && statements);

  ((FilterClass *) klass)->statements = g_intern_string (statements);
  ((FilterClass *) klass)->helpers = g_intern_string (helpers ? helpers : "");
}

/**
 * gst_cl_pixel_filter_class_add_uniform:
 * @klass: the subclass, while it is initialised
 * @pspec: (transfer floating): a number, a boolean, an enumeration or a #GstValueArray
 *
 * Installs a property that the code sees as a uniform, with each `-` of its name as `_`. The value
 * is kept for the subclass, which must set no #GObjectClass.set_property() of its own.
 */
void
gst_cl_pixel_filter_class_add_uniform (GstCLPixelFilterClass *klass, GParamSpec *pspec)
{
  g_return_if_fail (klass && G_IS_PARAM_SPEC (pspec));

  g_param_spec_set_qdata (pspec, uniform_quark (), pspec);
  gst_cl_class_add_property (klass, pspec);
}
