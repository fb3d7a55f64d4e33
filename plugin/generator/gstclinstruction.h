/* Lowers a pass's steps to instructions: the calls of their operations, and what the formats
 * between them do to a colour. */
#pragma once

#include "gstclkey.h"

typedef enum {
  GST_CL_INSTRUCTION_CALL,
  GST_CL_INSTRUCTION_CONVERT,
  GST_CL_INSTRUCTION_CLAMP,
  GST_CL_INSTRUCTION_DROP_ALPHA,
  GST_CL_INSTRUCTION_DROP_BLUE,
} GstCLInstructionKind;

typedef struct {
  GstCLInstructionKind kind;
  /* For a call. Without `constants`, they are arguments like the other numbers. */
  const GstCLOp *op;
  const gint32 *constants;
  guint first_word, first_table;
  /* For a conversion. A call returns, and reads its other inputs, in `to`. */
  GstCLEncoding from, to;
  /* For a conversion in a generic kernel: the frame whose numbers have the matrix. */
  const gchar *frame;
} GstCLInstruction;

GstCLEncoding gst_cl_op_input_space (const GstCLOp *op, GstCLEncoding in);
GstCLEncoding gst_cl_op_result_space (const GstCLOp *op, GstCLEncoding in, GstCLEncoding out);

GArray *gst_cl_instructions_new (const GstCLKey *key);
void gst_cl_instruction_write_call (
    GString *text, const GstCLInstruction *call, const gchar *color, guint place);
void gst_cl_instruction_write (
    GString *text, const GstCLInstruction *instruction, guint place, gboolean whole_vectors);
