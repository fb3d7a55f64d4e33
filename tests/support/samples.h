/* Frames of grey or Bayer as integers, for formats that GstVideoInfo cannot describe. */
#pragma once

#include "rig.h"

/* Of samples_noise(). */
#define WIDTH 37
#define HEIGHT 13

typedef struct {
  const gchar *format;
  gint width, height;
  guint16 codes[];
} Samples;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Samples, g_free)

#define CODE(frame, x, y) ((frame)->codes[(y) * (frame)->width + (x)])

guint samples_top (const Samples *frame);
Samples *samples_new (const gchar *format, gint width, gint height);
Samples *samples_noise (const gchar *format, guint seed);
void samples_push (Rig *rig, const gchar *source, const Samples *frame);
Samples *samples_process (Rig *rig, const Samples *input);
void assert_code (const Samples *frame, gint x, gint y, gdouble exact);
