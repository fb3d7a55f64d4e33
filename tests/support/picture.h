/* The reference: pictures in double precision, made from a frame's codes and back by the equations
 * of the standards. It shares no code with the plugin. */
#pragma once

#include "codes.h"

typedef struct {
  gdouble r, g, b, a;
} Color;

typedef struct {
  gint width, height;
  Color pixels[];
} Picture;

typedef enum {
  /* Chroma is repeated when read and averaged when written. */
  CHROMA_REPEAT,
  /* It is interpolated and filtered according to its siting. */
  CHROMA_SITED,
  /* The first along a row, and the second down a column. */
  CHROMA_REPEAT_ACROSS,
} Chroma;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, g_free)

GstBuffer *flat_frame (const GstVideoInfo *info, Color color);

Picture *picture_new (gint width, gint height);
Picture *picture_read (const GstVideoInfo *info, GstBuffer *buffer, Chroma chroma);
GstBuffer *picture_write (const Picture *picture, const GstVideoInfo *info, Chroma chroma);
void picture_settle (Picture *picture, const GstVideoInfo *info);

Picture *picture_load (const gchar *name);
Picture *picture_blur (const Picture *picture, gdouble sigma);
gdouble picture_psnr (const Picture *a, const Picture *b, gint margin);

Color frame_sample (const GstVideoFrame *frame, gdouble x, gdouble y);
Color picture_at (const Picture *picture, gint x, gint y);
Color picture_sample (const Picture *picture, gdouble x, gdouble y);
Color color_mix (Color a, Color b, gdouble share);

/* Returns the pixel (x, y) of a filter's output. */
typedef Color (*PixelFunc) (const Picture *input, gint x, gint y);
Picture *picture_filter (const Picture *input, PixelFunc function);
GstBuffer *frame_filter (const GstVideoInfo *info, GstBuffer *input, PixelFunc function);

#define FOR_EACH_PIXEL(picture, x, y) \
  for (gint y = 0; y < (picture)->height; y++) \
    for (gint x = 0; x < (picture)->width; x++)
#define PIXEL(picture, x, y) ((picture)->pixels[(gsize) (y) * (picture)->width + (x)])
