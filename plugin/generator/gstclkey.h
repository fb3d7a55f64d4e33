/* A key says what a pass's kernel is compiled for. It is all that the generator is given, and
 * kernels are looked up by its bytes, so a pass cannot get a kernel that was written for another.
 *
 * In a generic key the frames have no format. The kernel then learns their formats, and its
 * operation's constants, from its arguments. */
#pragma once

#include "gstclop.h"
#include "memory/gstclcolor.h"
#include "memory/gstclimage.h"

/* Bounds a program's size, so that a long chain builds in time linear in its length. */
#define GST_CL_MAX_STEPS 32
/* Of a GPU's work-item that has several, and of its tiles. */
#define GST_CL_ITEM_ROWS 4
#define GST_CL_MAX_TILES 6
/* Of each row of a tile. On a GPU it is a work-group's size too. */
#define GST_CL_TILE_COLUMNS(for_cpu) ((for_cpu) ? 336 : 256)

typedef enum {
  /* It has no storage, and reads as opaque black. */
  GST_CL_ACCESS_BLANK,
  GST_CL_ACCESS_BUFFER,
  GST_CL_ACCESS_IMAGE,
  /* A buffer whose pixels are four bytes, and are moved without being unpacked. */
  GST_CL_ACCESS_WORDS,
} GstCLAccess;

/* How one axis of a frame's chroma is read or written. kernels/prelude.cl has the same numbers. */
typedef enum {
  GST_CL_CHROMA_FULL,
  GST_CL_CHROMA_REPEATED,
  GST_CL_CHROMA_CENTRED,
  GST_CL_CHROMA_COSITED,
  GST_CL_CHROMA_FIELDS,
} GstCLChroma;

typedef struct {
  GstCLEncoding encoding;
  GstCLAccess access;
  GstCLChroma chroma_x, chroma_y;
  gboolean is_tensor;
} GstCLFrameKey;

typedef struct {
  /* NULL for a step that only converts. */
  const GstCLOp *op;
  GstCLEncoding out;
  gint32 constants[GST_CL_MAX_CONSTANTS];
} GstCLStepKey;

typedef struct {
  /* The shape of the loop: see kernels/loop-cpu.cl and kernels/loop-gpu.cl. */
  gboolean for_cpu, loads_pairs, takes_turns;
  /* How many rows of a work-item are under way at once, and whether they have taps in common.
   * With tiles, that is while the first is filled. */
  guint item_rows;
  gboolean shares_rows;
  /* For an operation whose own loops must then have another shape. */
  gboolean has_few_registers;
  /* To turn codes into floats. */
  gboolean uses_fma;
  /* The first of `others` is the target itself, whose pixels are read and then replaced. */
  gboolean in_place;
  /* Its one step compares codes: see kernels/loop-codes.cl. */
  gboolean on_codes;
  /* A CPU takes one pixel at a time, and its components as the vector. */
  gboolean by_pixel;
  /* It keeps the pixels around that one, from so many rows above and below: see
   * kernels/loop-ring-cpu.cl. */
  gboolean has_ring;
  guint ring_reach;
  /* A CPU's pass takes four taps at computed places, from pixels of four bytes. */
  gboolean samples_words;
  /* A CPU's pass turns such pixels without changing them. */
  gboolean turns_words;
  /* A GPU's pass copies them: see kernels/loop-copy-gpu.cl. */
  gboolean copies_words;
  /* It does, and neighbours in a row stay neighbours. */
  gboolean copies_rows;
  /* A CPU's pass has operations with GST_CL_OP_MOVES_PAIRS, and none parts a pair. */
  gboolean moves_pairs;
  /* So many of the last gathers read tiles. That is all of them, or all but the first. */
  guint n_tiles;
  guint n_others, n_steps;
  /* The others are the inputs after the first, of the one step that has such. */
  GstCLFrameKey source, target, others[GST_CL_MAX_OP_INPUTS - 1];
  GstCLStepKey steps[GST_CL_MAX_STEPS];
} GstCLKey;

static inline gsize
gst_cl_key_size (const GstCLKey *key)
{
  return offsetof (GstCLKey, steps) + key->n_steps * sizeof (GstCLStepKey);
}

static inline const GstCLOp *
gst_cl_key_find (const GstCLKey *key, GstCLOpKind kind)
{
  for (guint i = 0; i < key->n_steps; i++) {
    if (gst_cl_op_is (key->steps[i].op, kind))
      return key->steps[i].op;
  }
  return NULL;
}

/* Whether the target's rows are the source's columns. */
static inline gboolean
gst_cl_key_transposes (const GstCLKey *key)
{
  gboolean transposes = FALSE;

  for (guint i = 0; i < key->n_steps; i++)
    transposes ^= gst_cl_op_has (key->steps[i].op, GST_CL_OP_TRANSPOSES);
  return transposes;
}

static inline gboolean
gst_cl_key_works_in_groups (const GstCLKey *key)
{
  return gst_cl_op_has (gst_cl_key_find (key, GST_CL_OP_GATHER), GST_CL_OP_IN_GROUPS);
}

static inline gboolean
gst_cl_frame_key_is_generic (const GstCLFrameKey *frame)
{
  return !frame->encoding.format;
}

static inline gboolean
gst_cl_frame_key_is_irregular (const GstCLFrameKey *frame)
{
  return frame->encoding.format && gst_cl_format_is_irregular (frame->encoding.format);
}

/* The format that is really in the storage. */
static inline const GstCLFormat *
gst_cl_frame_key_format (const GstCLFrameKey *frame)
{
  static const GstCLFormat words = { "words", GST_CL_MODEL_GRAY, GST_CL_SAMPLE_F32,
    .planes = { "Y" } };

  if (frame->access == GST_CL_ACCESS_WORDS)
    return &words;
  return frame->access == GST_CL_ACCESS_IMAGE ? gst_cl_image_view_format (frame->encoding.format)
                                              : frame->encoding.format;
}

/* The space of what is loaded or stored. The images of a format such as YUY2 hold RGB. */
static inline GstCLEncoding
gst_cl_frame_key_space (const GstCLFrameKey *frame)
{
  return frame->access == GST_CL_ACCESS_IMAGE &&
          gst_cl_frame_key_format (frame) != frame->encoding.format
      ? GST_CL_PLAIN_RGB
      : frame->encoding;
}

/* How many of the kernel's arguments the frame takes. */
static inline guint
gst_cl_frame_key_n_objects (const GstCLFrameKey *frame)
{
  if (frame->access != GST_CL_ACCESS_IMAGE)
    return frame->access != GST_CL_ACCESS_BLANK;
  return gst_cl_frame_key_is_generic (frame) ? GST_CL_MAX_PLANES
                                             : gst_cl_format_n_planes (frame->encoding.format);
}
