/* A user's kernel, and what its arguments are. */
#pragma once

#include "generator/gstcltype.h"
#include "memory/gstclstorage.h"

typedef enum {
  GST_CL_ARGUMENT_VALUE,
  GST_CL_ARGUMENT_GLOBAL,
  GST_CL_ARGUMENT_CONSTANT,
  GST_CL_ARGUMENT_LOCAL,
  GST_CL_ARGUMENT_READ_IMAGE,
  GST_CL_ARGUMENT_WRITE_IMAGE,
  GST_CL_ARGUMENT_SAMPLER,
} GstCLArgumentKind;

typedef struct {
  gchar *name;
  /* As the user wrote it, for messages. */
  gchar *type_name;
  GstCLArgumentKind kind;
  /* For an image. */
  guint n_dimensions;
  /* For a value, or for what a pointer points to. A struct has a size, and no scalar. */
  GstCLType type;
  gsize size;
} GstCLArgument;

/* It belongs to one element, so setting its arguments needs no lock. */
typedef struct {
  /* For images of 16 bits whose codes leave so many of them spare. The first is always there. */
  cl_kernel handles[8];
  gchar *name, *source, *flags, *warnings;
  /* Whether it takes images as integers. */
  gboolean reads_codes, writes_codes;
  /* Guesses: whether it never asks which row it is in, takes that for its column, or names a third
   * channel. */
  gboolean ignores_rows, swaps_axes, names_blue;
  guint n_arguments;
  GstCLArgument *arguments;
  /* The most work-items in a group, and the shape that the source demands or else 0. */
  size_t max_group, required_group[3];
} GstCLKernel;

GstCLKernel *gst_cl_kernel_new (GstCLClient *client, const gchar *source, const gchar *flags,
    const gchar *name, GError **error);
cl_kernel gst_cl_kernel_get_handle (
    GstCLKernel *kernel, guint spare_bits, GstCLClient *client, GError **error);
GstCLKernel *gst_cl_kernel_ref (GstCLKernel *kernel);
void gst_cl_kernel_unref (GstCLKernel *kernel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLKernel, gst_cl_kernel_unref)
