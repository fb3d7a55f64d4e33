/* An element's or a pad's own properties, kept by name so that declaring one is all it takes.
 *
 * Any thread sets them. The streaming thread reads a snapshot, which changes only between frames,
 * and only to settings that the element has found it can run. */
#pragma once

#include "device/gstclerror.h"

#define GST_CL_PARAM_LIVE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CL_PARAM_CONTROLLABLE (GST_CL_PARAM_LIVE | GST_PARAM_CONTROLLABLE)

typedef struct _GstCLSettings GstCLSettings;

/* Returns whether it has changed the value. */
typedef gboolean (*GstCLEditFunc) (GValue *value, gpointer data);
typedef void (*GstCLReadingFunc) (GObject *object, GValue *value);

typedef struct {
  /* Gets ready to run with the snapshot, which has the new values. */
  gboolean (*try) (gpointer data, GError **error);
  /* Optional. Follows a failure, when the snapshot has the old values again. */
  void (*undo) (gpointer data);
  gpointer data;
} GstCLSettingsTrial;

/* `klass` is any GObjectClass. */
void gst_cl_class_add_property (gpointer klass, GParamSpec *pspec);
void gst_cl_class_add_reading (gpointer klass, GParamSpec *pspec, GstCLReadingFunc read);
void gst_cl_class_add_number (gpointer klass, const gchar *name, const gchar *blurb, gdouble least,
    gdouble most, gdouble initial);
void gst_cl_class_add_int (
    gpointer klass, const gchar *name, const gchar *blurb, gint least, gint most, gint initial);
void gst_cl_class_add_boolean (
    gpointer klass, const gchar *name, const gchar *blurb, gboolean initial);
void gst_cl_class_add_string (gpointer klass, const gchar *name, const gchar *blurb);
void gst_cl_class_add_enum (gpointer klass, const gchar *name, const gchar *blurb,
    const gchar *type_name, const GEnumValue *values, gint initial);
void gst_cl_class_add_numbers (gpointer klass, const gchar *name, const gchar *blurb);
void gst_cl_class_add_time (
    gpointer klass, const gchar *name, const gchar *blurb, GstClockTime initial);

/* For a class with a set_property() and get_property() of its own. */
void gst_cl_settings_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec);
void gst_cl_settings_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec);

GstCLSettings *gst_cl_settings_of (gpointer object);
GstCLSettings *gst_cl_settings_copy_latest (GstCLSettings *settings);
guint gst_cl_settings_count_changes (const GstCLSettings *settings);
void gst_cl_settings_free (GstCLSettings *settings);

void gst_cl_settings_edit (GstCLSettings *settings, const gchar *name, GstCLEditFunc edit,
    gpointer data, gboolean is_controlled);
void gst_cl_settings_reset (GstCLSettings *settings);
void gst_cl_settings_change_together (GstCLSettings *settings);
gboolean gst_cl_settings_update (
    GstCLSettings *settings, GstElement *element, gboolean retry, const GstCLSettingsTrial *trial);
gboolean gst_cl_settings_changed (const GstCLSettings *settings, const gchar *name);
const GValue *gst_cl_settings_get (const GstCLSettings *settings, const gchar *name);
const gchar *gst_cl_settings_get_string (const GstCLSettings *settings, const gchar *name);
gdouble gst_cl_settings_get_double (const GstCLSettings *settings, const gchar *name);
guint64 gst_cl_settings_get_uint64 (const GstCLSettings *settings, const gchar *name);
gint gst_cl_settings_get_int (const GstCLSettings *settings, const gchar *name);
guint gst_cl_settings_get_numbers (
    const GstCLSettings *settings, const gchar *name, gdouble *numbers, guint most);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLSettings, gst_cl_settings_free)
