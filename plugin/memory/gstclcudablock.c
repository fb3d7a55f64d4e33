/* Allocates device memory that has both a CUDA pointer and an OpenCL buffer object. Only CUDA can
 * export memory, so it is the one that allocates. None of these calls needs a CUDA context, and the
 * pointer is valid in every context on the device. */
#include "gstclblock.h"

#include "device/gstclcuda.h"

#include <unistd.h>

/* The values are CUDA's. */
enum {
  PINNED = 1,
  ON_DEVICE = 1,
  FILE_DESCRIPTOR = 1,
  READ_WRITE = 3
};

static void
unmap (GstCLBlock *block)
{
  gst_cl_cuda.cuMemUnmap (block->cuda_pointer, block->size);
  gst_cl_cuda.cuMemAddressFree (block->cuda_pointer, block->size);
}

static gboolean
map (GstCLBlock *block, guint64 handle, GstCLCudaLocation location, GError **error)
{
  if (!GST_CL_CUDA_CALL (error, cuMemAddressReserve, &block->cuda_pointer, block->size, 0, 0, 0))
    return FALSE;
  block->let_go = unmap;
  return GST_CL_CUDA_CALL (error, cuMemMap, block->cuda_pointer, block->size, 0, handle, 0) &&
      GST_CL_CUDA_CALL (error, cuMemSetAccess, block->cuda_pointer, block->size,
          &(GstCLCudaAccess){ location, READ_WRITE }, 1);
}

GstCLBlock *
gst_cl_block_new_for_cuda (GstCLContext *context, gsize size, GError **error)
{
  const GstCLCudaAllocation kind = { PINNED, FILE_DESCRIPTOR,
    { ON_DEVICE, gst_cl_cuda_find_ordinal (context, error) } };
  GstCLBlock *block = NULL;
  guint64 handle;
  gsize step;
  gint fd;

  if (kind.location.ordinal < 0 ||
      !GST_CL_CUDA_CALL (error, cuMemGetAllocationGranularity, &step, &kind, 0))
    return NULL;
  size = GST_ROUND_UP_N (size, step);
  if (!GST_CL_CUDA_CALL (error, cuMemCreate, &handle, size, &kind, 0))
    return NULL;
  if (GST_CL_CUDA_CALL (error, cuMemExportToShareableHandle, &fd, handle, FILE_DESCRIPTOR, 0)) {
    block = gst_cl_block_import (context, GST_CL_HANDLE_OPAQUE_FD, fd, size, error);
    close (fd);
  }
  if (block && !map (block, handle, kind.location, error))
    g_clear_pointer (&block, gst_cl_block_free);
  /* The mapping keeps the memory. */
  gst_cl_cuda.cuMemRelease (handle);
  return block;
}
