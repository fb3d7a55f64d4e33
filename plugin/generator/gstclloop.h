/* The loop that a pass's kernel runs. */
#pragma once

#include "gstclkey.h"

void gst_cl_loop_define_shape (GString *text, const GstCLKey *key);
void gst_cl_loop_define_tiles (GString *text, const GstCLKey *key);
void gst_cl_loop_write (GString *text, const GstCLKey *key);
gboolean gst_cl_key_moves_in_order (const GstCLKey *key);
gboolean gst_cl_key_keeps_grids (const GstCLKey *key);
