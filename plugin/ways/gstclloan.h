/* Borrows upstream's buffer, for the device to read in place. */
#pragma once

#include "gstclway.h"

GstMemory *gst_cl_loan_locate (const GstCLImport *import, GstCLLayout *layout, GError **error);
gboolean gst_cl_loan_begin (GstBuffer *buffer, GError **error);
void gst_cl_loan_end (GstBuffer *buffer);
