/* Lowers a pass's steps to phases: the calls of their operations, and what the formats between them
 * do to a colour. */
#pragma once

#include "graph/gstclpass.h"

typedef enum {
  GST_CL_INSTRUCTION_CALL,
  GST_CL_INSTRUCTION_CONVERT,
  GST_CL_INSTRUCTION_CLAMP,
  GST_CL_INSTRUCTION_DROP_ALPHA,
  GST_CL_INSTRUCTION_DROP_BLUE,
} GstCLInstructionKind;

typedef struct {
  GstCLInstructionKind kind;
  /* For a call. */
  const GstCLOp *op;
  const guint32 *words;
  guint first_word, first_table;
  /* For a conversion; a call works in `from`. NULL is full-range RGB. */
  const GstCLFrameInfo *from, *to;
} GstCLInstruction;

GArray *gst_cl_instructions_new (const GstCLPass *pass);
void gst_cl_instruction_write_call (
    GString *text, const GstCLInstruction *phase, const gchar *color, guint place);
void gst_cl_instruction_write (
    GString *text, const GstCLInstruction *phase, guint place, gboolean whole_vectors);

static inline gboolean
gst_cl_instruction_calls (const GstCLInstruction *phase, GstCLOpKind kind)
{
  return phase->kind == GST_CL_INSTRUCTION_CALL && phase->op->kind == kind;
}
