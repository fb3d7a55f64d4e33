/* A uniform's object keeps no value. It edits its element's property `uniforms`. */
#include "gstcluniform.h"

#include "generator/gstcltype.h"

#define GST_TYPE_CL_UNIFORM (gst_cl_uniform_get_type ())
G_DECLARE_FINAL_TYPE (GstCLUniform, gst_cl_uniform, GST, CL_UNIFORM, GstObject)

struct _GstCLUniform {
  GstObject parent;
};

G_DEFINE_FINAL_TYPE (GstCLUniform, gst_cl_uniform, GST_TYPE_OBJECT)
static G_DEFINE_QUARK (GstCLUniforms, children);

/* A property's id is one more than its place here. */
static const gchar *const properties[] = { "value", "x", "y", "z", "w" };

typedef struct {
  const gchar *name;
  /* From 0, or -1 for the whole uniform. */
  gint component;
  gdouble number;
  /* Then a uniform that is there stays as it is. */
  gboolean is_default;
} Edit;

/* 0 where the uniform, which may be NULL, has no such number. */
static gdouble
number_at (const GValue *uniform, guint component)
{
  gdouble number = 0;

  if (uniform && component < gst_cl_value_count (uniform))
    gst_cl_value_convert (gst_cl_value_item (uniform, component), "",
        gst_cl_type_vector ("double", 1), &number, NULL);
  return number;
}

static gboolean
apply_edit (GValue *property, gpointer data)
{
  const Edit *edit = data;
  GstStructure *uniforms = g_value_get_boxed (property);
  const GValue *old = uniforms ? gst_structure_get_value (uniforms, edit->name) : NULL;
  guint count = old ? gst_cl_value_count (old) : 0;
  GValue number = G_VALUE_INIT;
  g_auto (GValue) array = G_VALUE_INIT;

  g_value_set_double (g_value_init (&number, G_TYPE_DOUBLE), edit->number);
  g_value_init (&array, GST_TYPE_ARRAY);
  for (gint i = 0; edit->component >= 0 && i < MAX ((gint) count, edit->component + 1); i++) {
    GValue item = G_VALUE_INIT;

    g_value_set_double (g_value_init (&item, G_TYPE_DOUBLE),
        i == edit->component ? edit->number : number_at (old, i));
    gst_value_array_append_value (&array, &item);
  }

  const GValue *new = edit->component < 0 ? &number : &array;
  if ((edit->is_default && (gint) count > MAX (edit->component, 0)) ||
      (old && gst_value_compare (old, new) == GST_VALUE_EQUAL))
    return FALSE;
  if (!uniforms)
    g_value_take_boxed (property, uniforms = gst_structure_new_empty ("uniforms"));
  gst_structure_set_value (uniforms, edit->name, new);
  return TRUE;
}

static void
gst_cl_uniform_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  g_autoptr (GstObject) element = gst_object_get_parent (GST_OBJECT (object));

  if (element)
    gst_cl_settings_edit (gst_cl_settings_of (element), "uniforms", apply_edit,
        &(Edit){ GST_OBJECT_NAME (object), (gint) id - 2, g_value_get_double (value) }, FALSE);
}

static void
gst_cl_uniform_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_autoptr (GstObject) element = gst_object_get_parent (GST_OBJECT (object));
  g_autoptr (GstStructure) uniforms = NULL;

  if (element)
    g_object_get (element, "uniforms", &uniforms, NULL);
  g_value_set_double (value,
      number_at (uniforms ? gst_structure_get_value (uniforms, GST_OBJECT_NAME (object)) : NULL,
          MAX (id, 2) - 2));
}

static void
gst_cl_uniform_class_init (GstCLUniformClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = gst_cl_uniform_set_property;
  G_OBJECT_CLASS (klass)->get_property = gst_cl_uniform_get_property;
  for (guint i = 0; i < G_N_ELEMENTS (properties); i++)
    g_object_class_install_property (G_OBJECT_CLASS (klass), i + 1,
        g_param_spec_double (properties[i], NULL, i ? "One number of a vector" : "The number",
            -G_MAXDOUBLE, G_MAXDOUBLE, 0, GST_CL_PARAM_CONTROLLABLE));
}

static void
gst_cl_uniform_init (GstCLUniform *self)
{
}

/* The element's object lock guards the array, which only grows. */
static GPtrArray *
children_of (gpointer element)
{
  return g_object_get_qdata (element, children_quark ());
}

static GObject *
get_child_by_index (GstChildProxy *element, guint index)
{
  GST_CL_HOLD (GST_OBJECT_GET_LOCK (element));

  return index < children_of (element)->len ? gst_object_ref (children_of (element)->pdata[index])
                                            : NULL;
}

static guint
count_children (GstChildProxy *element)
{
  GST_CL_HOLD (GST_OBJECT_GET_LOCK (element));

  return children_of (element)->len;
}

/* A child is made when it is first asked for, because the code may come later. */
static GObject *
get_child_by_name (GstChildProxy *element, const gchar *name)
{
  GPtrArray *children = children_of (element);

  if (!g_regex_match_simple ("^[A-Za-z_][A-Za-z0-9_]*$", name, 0, 0))
    return NULL;

  GST_CL_HOLD (GST_OBJECT_GET_LOCK (element));
  for (guint i = 0; i < children->len; i++) {
    if (g_str_equal (GST_OBJECT_NAME (children->pdata[i]), name))
      return gst_object_ref (children->pdata[i]);
  }

  GstObject *child = g_object_new (GST_TYPE_CL_UNIFORM, "name", name, NULL);
  gst_object_set_parent (child, GST_OBJECT (element));
  g_ptr_array_add (children, child);
  return gst_object_ref (G_OBJECT (child));
}

void
gst_cl_uniforms_child_proxy_init (GstChildProxyInterface *iface)
{
  iface->get_child_by_name = get_child_by_name;
  iface->get_child_by_index = get_child_by_index;
  iface->get_children_count = count_children;
}

/* Not through gst_object_sync_values(), which would not set a steady value again after `uniforms`
 * has been replaced. */
static void
sync_child (GstElement *element, GstObject *child, GstClockTime time)
{
  for (guint i = 0; i < G_N_ELEMENTS (properties); i++) {
    g_autoptr (GstControlBinding) binding = gst_object_get_control_binding (child, properties[i]);

    if (!binding || gst_control_binding_is_disabled (binding))
      continue;

    g_autofree GValue *value = gst_control_binding_get_value (binding, time);
    gst_cl_settings_edit (gst_cl_settings_of (element), "uniforms", apply_edit,
        &(Edit){
            GST_OBJECT_NAME (child), (gint) i - 1, value ? g_value_get_double (value) : 0, !value },
        TRUE);
  }
}

static void
sync_values (GstElement *element, GstClockTime time)
{
  GObject *child;

  for (guint i = 0; (child = get_child_by_index (GST_CHILD_PROXY (element), i)); i++) {
    sync_child (element, GST_OBJECT (child), time);
    gst_object_unref (child);
  }
}

/* For an element that is being initialised. */
void
gst_cl_uniforms_init (GstCLCommon *common)
{
  g_object_set_qdata_full (G_OBJECT (common->element), children_quark (),
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_object_unparent),
      (GDestroyNotify) g_ptr_array_unref);
  common->sync_values = sync_values;
}
