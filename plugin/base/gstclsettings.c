/* An object's own properties, kept by name. */
#include "gstclsettings.h"

#include "device/gstclclient.h"

/* The tables map a property's interned name to its GValue, and hold only what has been set. */
struct _GstCLSettings {
  GObject *owner;

  /* Guards `latest` and `recent`, and changes to `snapshot`. */
  GMutex lock;
  /* All that has been set, and what of that the streaming thread has not seen. */
  GHashTable *latest, *recent;
  gint has_recent;
  /* Whether any of `recent` is not from a control source. */
  gboolean has_manual;
  _Atomic guint n_changes;

  GHashTable *snapshot;
  /* What is set but not in the snapshot, because it was refused or waits for a build. */
  GHashTable *held;
  /* What is being tried. */
  GHashTable *changed;
  gboolean is_waiting, changes_together;
};

static G_DEFINE_QUARK (GstCLSettings, settings);
static G_DEFINE_QUARK (GstCLReading, reading);

static void
value_unref (GValue *value)
{
  g_atomic_rc_box_release_full (value, (GDestroyNotify) g_value_unset);
}

static GHashTable *
table_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) value_unref);
}

static void
insert (gpointer name, gpointer value, gpointer table)
{
  g_hash_table_insert (table, name, g_atomic_rc_box_acquire (value));
}

/* A new table with both, in which `over` has the last word. */
static GHashTable *
merge (GHashTable *under, GHashTable *over)
{
  GHashTable *both = table_new ();

  g_hash_table_foreach (under, insert, both);
  g_hash_table_foreach (over, insert, both);
  return both;
}

/* Takes over `snapshot`. */
static GstCLSettings *
settings_new (GObject *owner, GHashTable *snapshot)
{
  GstCLSettings *settings = g_new0 (GstCLSettings, 1);

  settings->owner = owner;
  g_mutex_init (&settings->lock);
  settings->latest = table_new ();
  settings->recent = table_new ();
  settings->held = table_new ();
  settings->snapshot = snapshot;
  return settings;
}

void
gst_cl_settings_free (GstCLSettings *settings)
{
  g_hash_table_unref (settings->latest);
  g_hash_table_unref (settings->recent);
  g_hash_table_unref (settings->held);
  g_hash_table_unref (settings->snapshot);
  g_mutex_clear (&settings->lock);
  g_free (settings);
}

/* The object owns them. */
GstCLSettings *
gst_cl_settings_of (gpointer object)
{
  GstCLSettings *settings = g_object_get_qdata (object, settings_quark ());

  if (settings)
    return settings;
  settings = settings_new (object, table_new ());
  if (!g_object_replace_qdata (
          object, settings_quark (), NULL, settings, (GDestroyNotify) gst_cl_settings_free, NULL))
    gst_cl_settings_free (settings);
  return g_object_get_qdata (object, settings_quark ());
}

/* A snapshot of its own, for a thread other than the streaming one. */
GstCLSettings *
gst_cl_settings_copy_latest (GstCLSettings *settings)
{
  GST_CL_HOLD (&settings->lock);

  return settings_new (settings->owner, merge (settings->snapshot, settings->recent));
}

/* A number that rises whenever gst_cl_settings_copy_latest() may come to give other values. */
guint
gst_cl_settings_count_changes (const GstCLSettings *settings)
{
  return settings->n_changes;
}

static GValue *
value_copy (const GValue *value)
{
  GValue *copy = g_value_init (g_atomic_rc_box_new0 (GValue), G_VALUE_TYPE (value));

  g_value_copy (value, copy);
  return copy;
}

/* Takes over the value. The lock must be held. */
static void
store (GstCLSettings *settings, const GParamSpec *pspec, GValue *value, gboolean is_controlled)
{
  insert ((gpointer) pspec->name, value, settings->latest);
  g_hash_table_insert (settings->recent, (gpointer) pspec->name, value);
  g_atomic_int_set (&settings->has_recent, TRUE);
  settings->has_manual |= !is_controlled;
  settings->n_changes++;
}

void
gst_cl_settings_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCLSettings *settings = gst_cl_settings_of (object);
  GValue *copy = value_copy (value);
  GST_CL_HOLD (&settings->lock);

  store (settings, pspec, copy, FALSE);
}

/* Changes a part of a property's value, and loses no change that another thread makes meanwhile. */
void
gst_cl_settings_edit (GstCLSettings *settings, const gchar *name, GstCLEditFunc edit, gpointer data,
    gboolean is_controlled)
{
  GParamSpec *pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (settings->owner), name);
  GST_CL_HOLD (&settings->lock);
  const GValue *latest = g_hash_table_lookup (settings->latest, name);
  GValue *copy = value_copy (latest ? latest : g_param_spec_get_default_value (pspec));

  if (edit (copy, data))
    store (settings, pspec, copy, is_controlled);
  else
    value_unref (copy);
}

void
gst_cl_settings_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCLReadingFunc read = (GstCLReadingFunc) g_param_spec_get_qdata (pspec, reading_quark ());
  GstCLSettings *settings = gst_cl_settings_of (object);

  if (read) {
    read (object, value);
    return;
  }

  GST_CL_HOLD (&settings->lock);
  const GValue *latest = g_hash_table_lookup (settings->latest, pspec->name);

  g_value_copy (latest ? latest : g_param_spec_get_default_value (pspec), value);
}

/* For an element that starts: the snapshot gets all that has been set, untried. */
void
gst_cl_settings_reset (GstCLSettings *settings)
{
  GST_CL_HOLD (&settings->lock);

  g_hash_table_foreach (settings->latest, insert, settings->snapshot);
  g_hash_table_remove_all (settings->recent);
  g_hash_table_remove_all (settings->held);
  g_atomic_int_set (&settings->has_recent, FALSE);
  settings->is_waiting = FALSE;
}

/* For properties that only make sense together. If one is refused, so are all that changed with it.
 */
void
gst_cl_settings_change_together (GstCLSettings *settings)
{
  settings->changes_together = TRUE;
}

/* Takes over the new snapshot, and returns the old one. */
static GHashTable *
swap_snapshot (GstCLSettings *settings, GHashTable *snapshot)
{
  GST_CL_HOLD (&settings->lock);
  GHashTable *old = settings->snapshot;

  settings->snapshot = snapshot;
  settings->n_changes++;
  return old;
}

static gboolean
is_in (gpointer name, gpointer value, gpointer table)
{
  return g_hash_table_contains (table, name);
}

/* If the element can run with the changes, they move from `held` to the snapshot. */
static gboolean
attempt (
    GstCLSettings *settings, GHashTable *changes, const GstCLSettingsTrial *trial, GError **error)
{
  GHashTable *before = swap_snapshot (settings, merge (settings->snapshot, changes));

  settings->changed = changes;
  gboolean ok = trial->try (trial->data, error);
  if (ok)
    g_hash_table_foreach_remove (settings->held, is_in, changes);
  g_hash_table_unref (ok ? before : swap_snapshot (settings, before));
  if (!ok && trial->undo)
    trial->undo (trial->data);
  settings->changed = NULL;
  return ok;
}

/* So that one bad value holds up no other. Sets *error for the first that is refused. */
static void
attempt_each (
    GstCLSettings *settings, GHashTable *changes, const GstCLSettingsTrial *trial, GError **error)
{
  GHashTableIter iter;
  gpointer name, value;

  for (g_hash_table_iter_init (&iter, changes); g_hash_table_iter_next (&iter, &name, &value);) {
    g_autoptr (GHashTable) one = table_new ();

    insert (name, value, one);
    attempt (settings, one, trial, *error ? NULL : error);
  }
}

/* Tries what has been set since the last call, together with what was refused before. `retry` tries
 * that even if nothing has been set, for when the caps change. A new refusal is a warning from
 * `element`. Returns whether the snapshot has changed. */
gboolean
gst_cl_settings_update (
    GstCLSettings *settings, GstElement *element, gboolean retry, const GstCLSettingsTrial *trial)
{
  if (!g_atomic_int_get (&settings->has_recent) && !settings->is_waiting &&
      !(retry && g_hash_table_size (settings->held) > 0))
    return FALSE;

  g_mutex_lock (&settings->lock);
  g_autoptr (GHashTable) recent = settings->recent;
  /* A control source would otherwise have refused code compiled again for every frame. */
  gboolean takes_held = settings->has_manual || settings->is_waiting || retry;
  settings->recent = table_new ();
  settings->has_manual = FALSE;
  g_atomic_int_set (&settings->has_recent, FALSE);
  settings->n_changes++;
  g_mutex_unlock (&settings->lock);

  g_autoptr (GHashTable) all = merge (takes_held ? settings->held : recent, recent);
  g_autoptr (GError) error = NULL;
  guint n_recent = g_hash_table_size (recent), n_all = g_hash_table_size (all);
  gboolean is_news = (n_recent > 0 && (takes_held || g_hash_table_size (settings->held) == 0)) ||
      settings->is_waiting;

  g_hash_table_foreach (recent, insert, settings->held);

  guint n_held = g_hash_table_size (settings->held);
  if (!attempt (settings, all, trial, &error) && !settings->changes_together && n_all > 1) {
    g_clear_error (&error);
    if (n_recent == 1 ||
        (n_recent > 1 && (n_recent == n_all || !attempt (settings, recent, trial, NULL))))
      attempt_each (settings, recent, trial, &error);
  }
  settings->is_waiting = g_error_matches (error, GST_CL_ERROR_NOT_YET);
  if (error && is_news && !settings->is_waiting)
    gst_cl_post (element, GST_MESSAGE_WARNING, error);
  return g_hash_table_size (settings->held) < n_held;
}

/* Whether the property is among those being tried, if only with the value that it had. */
gboolean
gst_cl_settings_changed (const GstCLSettings *settings, const gchar *name)
{
  return settings->changed && g_hash_table_contains (settings->changed, name);
}

/* The value in the snapshot, or NULL if there is no such property. */
const GValue *
gst_cl_settings_get (const GstCLSettings *settings, const gchar *name)
{
  const GValue *value = g_hash_table_lookup (settings->snapshot, name);

  if (value)
    return value;

  GParamSpec *pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (settings->owner), name);
  return pspec ? g_param_spec_get_default_value (pspec) : NULL;
}

/* An empty string counts as unset, because gst-launch cannot write NULL. */
const gchar *
gst_cl_settings_get_string (const GstCLSettings *settings, const gchar *name)
{
  const gchar *text = g_value_get_string (gst_cl_settings_get (settings, name));

  return text && *text ? text : NULL;
}

gdouble
gst_cl_settings_get_double (const GstCLSettings *settings, const gchar *name)
{
  return g_value_get_double (gst_cl_settings_get (settings, name));
}

guint64
gst_cl_settings_get_uint64 (const GstCLSettings *settings, const gchar *name)
{
  return g_value_get_uint64 (gst_cl_settings_get (settings, name));
}

/* For an enum, a boolean or an unsigned integer too. */
gint
gst_cl_settings_get_int (const GstCLSettings *settings, const gchar *name)
{
  GValue number = G_VALUE_INIT;

  g_value_transform (gst_cl_settings_get (settings, name), g_value_init (&number, G_TYPE_INT));
  return g_value_get_int (&number);
}

/* Returns the array's length, which may be more than the `most` that it copies. */
guint
gst_cl_settings_get_numbers (
    const GstCLSettings *settings, const gchar *name, gdouble *numbers, guint most)
{
  const GValue *array = gst_cl_settings_get (settings, name);
  guint count = gst_value_array_get_size (array);

  for (guint i = 0; i < MIN (count, most); i++) {
    GValue number = G_VALUE_INIT;

    g_value_transform (gst_value_array_get_value (array, i), g_value_init (&number, G_TYPE_DOUBLE));
    numbers[i] = g_value_get_double (&number);
  }
  return count;
}

/* The value is kept for the object, which reads it from its settings by name. */
void
gst_cl_class_add_property (gpointer klass, GParamSpec *pspec)
{
  GObjectClass *object_class = klass;

  object_class->set_property = gst_cl_settings_set_property;
  object_class->get_property = gst_cl_settings_get_property;
  g_object_class_install_property (object_class, 1, pspec);
}

/* A read-only property. */
void
gst_cl_class_add_reading (gpointer klass, GParamSpec *pspec, GstCLReadingFunc read)
{
  g_param_spec_set_qdata (pspec, reading_quark (), (gpointer) read);
  gst_cl_class_add_property (klass, pspec);
}

void
gst_cl_class_add_number (gpointer klass, const gchar *name, const gchar *blurb, gdouble least,
    gdouble most, gdouble initial)
{
  gst_cl_class_add_property (klass,
      g_param_spec_double (name, NULL, blurb, least, most, initial, GST_CL_PARAM_CONTROLLABLE));
}

void
gst_cl_class_add_int (
    gpointer klass, const gchar *name, const gchar *blurb, gint least, gint most, gint initial)
{
  gst_cl_class_add_property (
      klass, g_param_spec_int (name, NULL, blurb, least, most, initial, GST_CL_PARAM_CONTROLLABLE));
}

void
gst_cl_class_add_boolean (gpointer klass, const gchar *name, const gchar *blurb, gboolean initial)
{
  gst_cl_class_add_property (
      klass, g_param_spec_boolean (name, NULL, blurb, initial, GST_CL_PARAM_LIVE));
}

void
gst_cl_class_add_string (gpointer klass, const gchar *name, const gchar *blurb)
{
  gst_cl_class_add_property (
      klass, g_param_spec_string (name, NULL, blurb, NULL, GST_CL_PARAM_LIVE));
}

/* Registers the type, unless another class has. `values` must be static. */
void
gst_cl_class_add_enum (gpointer klass, const gchar *name, const gchar *blurb,
    const gchar *type_name, const GEnumValue *values, gint initial)
{
  GType type = g_type_from_name (type_name);

  if (!type) {
    type = g_enum_register_static (type_name, values);
    gst_type_mark_as_plugin_api (type, 0);
  }
  gst_cl_class_add_property (
      klass, g_param_spec_enum (name, NULL, blurb, type, initial, GST_CL_PARAM_CONTROLLABLE));
}

/* An array, which is empty by default. */
void
gst_cl_class_add_numbers (gpointer klass, const gchar *name, const gchar *blurb)
{
  gst_cl_class_add_property (klass,
      gst_param_spec_array (name, NULL, blurb,
          g_param_spec_double ("number", NULL, NULL, -1e30, 1e30, 0, G_PARAM_READWRITE),
          GST_CL_PARAM_LIVE));
}

/* A duration in nanoseconds. */
void
gst_cl_class_add_time (gpointer klass, const gchar *name, const gchar *blurb, GstClockTime initial)
{
  gst_cl_class_add_property (
      klass, g_param_spec_uint64 (name, NULL, blurb, 0, G_MAXINT64, initial, GST_CL_PARAM_LIVE));
}
