/* What pixel code asks for, as far as its tokens tell. */
#pragma once

#include "generator/gstclop.h"
#include "gstcloutline.h"

/* That leaves one of an operation's inputs for the previous output. */
#define GST_CL_MAX_PIXEL_INPUTS (GST_CL_MAX_OP_INPUTS - 1)

typedef enum {
  GST_CL_CALL_AT,
  GST_CL_CALL_SAMPLE,
  GST_CL_CALL_PREVIOUS,
  GST_CL_CALL_STATE,
  GST_CL_CALL_INPUT,
  GST_CL_CALL_LOOKUP,
  /* These read an input at its own size. */
  GST_CL_CALL_INPUT_SIZE,
  GST_CL_CALL_INPUT_AT,
  GST_CL_CALL_INPUT_SAMPLE,
  GST_CL_N_CALLS,
} GstCLCall;

extern const gchar *const gst_cl_call_names[GST_CL_N_CALLS];

typedef struct {
  GPtrArray *statements, *helpers;
  GArray *outline;
  /* The names that the helpers declare, that the code needs from outside, and that it indexes. */
  GHashTable *declared, *reached, *indexed;
  gboolean calls[GST_CL_N_CALLS];
  gboolean has_state, has_size, sets_alpha;
  /* How many of the element's inputs it reads by number, and how many at their own size. */
  guint n_inputs, n_unscaled;
  /* The operation's inputs between its first and those: the previous output if that is read, and
   * then the other pads at the output's size. */
  guint n_others;
} GstCLNeeds;

gboolean gst_cl_needs_read (
    GstCLNeeds *needs, const gchar *statements, const gchar *helpers, GError **error);
void gst_cl_needs_clear (GstCLNeeds *needs);
GstCLOpTraits gst_cl_needs_get_traits (const GstCLNeeds *needs);
GstCLNeighbours gst_cl_needs_guess_neighbours (const GstCLNeeds *needs);

static inline gboolean
gst_cl_needs_reach (const GstCLNeeds *needs, const gchar *name)
{
  return g_hash_table_contains (needs->reached, name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLNeeds, gst_cl_needs_clear)
