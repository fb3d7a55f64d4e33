/* The few calls of NVIDIA's CUDA driver that sharing memory takes. They are loaded at run time, so
 * the build needs no CUDA. */
#pragma once

#include "gstclcontext.h"

typedef struct {
  gint type, ordinal;
} GstCLCudaLocation;

/* CUmemAllocationProp. */
typedef struct {
  gint type, handle_types;
  GstCLCudaLocation location;
  gpointer unused;
  guint64 flags;
} GstCLCudaAllocation;

/* CUmemAccessDesc. */
typedef struct {
  GstCLCudaLocation location;
  gint flags;
} GstCLCudaAccess;

/* All return 0 for success. */
#define GST_CL_CUDA_CALLS(CALL) \
  CALL (cuInit, guint) \
  CALL (cuGetErrorName, gint, const gchar **) \
  CALL (cuDeviceGetCount, gint *) \
  CALL (cuDeviceGetUuid_v2, GstCLUuid *, gint) \
  CALL (cuMemGetAllocationGranularity, gsize *, const GstCLCudaAllocation *, gint) \
  CALL (cuMemCreate, guint64 *, gsize, const GstCLCudaAllocation *, guint64) \
  CALL (cuMemRelease, guint64) \
  CALL (cuMemExportToShareableHandle, gint *, guint64, gint, guint64) \
  CALL (cuMemAddressReserve, guint64 *, gsize, gsize, guint64, guint64) \
  CALL (cuMemAddressFree, guint64, gsize) \
  CALL (cuMemMap, guint64, gsize, gsize, guint64, guint64) \
  CALL (cuMemUnmap, guint64, gsize) \
  CALL (cuMemSetAccess, guint64, gsize, const GstCLCudaAccess *, gsize) \
  CALL (cuMemcpyDtoDAsync_v2, guint64, guint64, gsize, gpointer) \
  CALL (cuStreamQuery, gpointer) \
  CALL (cuCtxSynchronize, void)

typedef struct {
#define GST_CL_CUDA_MEMBER(name, ...) gint (*name) (__VA_ARGS__);
  GST_CL_CUDA_CALLS (GST_CL_CUDA_MEMBER)
} GstCLCuda;

/* Valid once gst_cl_cuda_load() has succeeded. */
extern GstCLCuda gst_cl_cuda;

#define GST_CL_CUDA_CALL(error, name, ...) \
  gst_cl_cuda_check (gst_cl_cuda.name (__VA_ARGS__), #name, error)

gboolean gst_cl_cuda_load (GError **error);
gboolean gst_cl_cuda_check (gint result, const gchar *call, GError **error);
gboolean gst_cl_cuda_wait (gpointer stream, GError **error);
gboolean gst_cl_cuda_get_uuid (gint ordinal, GstCLUuid *uuid, GError **error);
gint gst_cl_cuda_find_ordinal (const GstCLContext *context, GError **error);
