/* Stands in for NVIDIA's libcuda.so.1 where there is no such GPU, with enough for GStreamer's
 * cudaupload and cudadownload. It has two devices, whose memory is the host's. Exportable memory is
 * a memfd, which the shim imports. A copy on the device happens only when its stream is waited for.
 */
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOT_SUPPORTED 801
#define GRANULARITY 65536
#define ALIGNMENT 512
#define ON_HOST 1

#define DEFINE(name, ...) \
  int name (__VA_ARGS__); \
  int name (__VA_ARGS__)
/* For a call whose arguments do not matter. */
#define RETURNS(name, result) \
  DEFINE (name, void) \
  { \
    return result; \
  }
/* For one that only has to answer. */
#define ANSWERS(name, answer, ...) \
  DEFINE (name, __VA_ARGS__) \
  { \
    answer; \
    return 0; \
  }

typedef struct {
  gsize x, y;
  gint where;
  guint8 *host, *device;
  gpointer array;
  gsize pitch;
} Side;

typedef struct {
  Side from, to;
  gsize width, height;
} Copy2D;

typedef struct {
  gpointer to, from;
  gsize size;
  gpointer stream;
} Copy;

static GMutex lock;
static GQueue pending;

/* Of one stream, or of all. */
static void
finish (const gpointer *stream)
{
  g_mutex_lock (&lock);
  for (guint count = pending.length; count > 0; count--) {
    Copy *copy = g_queue_pop_head (&pending);

    if (stream && copy->stream != *stream) {
      g_queue_push_tail (&pending, copy);
      continue;
    }
    memcpy (copy->to, copy->from, copy->size);
    g_free (copy);
  }
  g_mutex_unlock (&lock);
}

static void
postpone (Copy copy)
{
  g_mutex_lock (&lock);
  g_queue_push_tail (&pending, g_memdup2 (&copy, sizeof copy));
  g_mutex_unlock (&lock);
}

static guint8 *
row_of (const Side *side, gsize row)
{
  return (side->where == ON_HOST ? side->host : side->device) + (side->y + row) * side->pitch +
      side->x;
}

static void
copy_rows (const Copy2D *copy, gpointer stream)
{
  finish (&stream);
  for (gsize row = 0; row < copy->height; row++)
    memcpy (row_of (&copy->to, row), row_of (&copy->from, row), copy->width);
}

static gint
attribute (gint which)
{
  enum {
    TEXTURE_ALIGNMENT = 14,
    VIRTUAL_MEMORY = 102,
    FILE_DESCRIPTORS = 103
  };

  return which == TEXTURE_ALIGNMENT ? ALIGNMENT
                                    : which == VIRTUAL_MEMORY || which == FILE_DESCRIPTORS;
}

static void
release_addresses (gpointer start, gsize size)
{
  finish (NULL);
  munmap (start, size);
}

DEFINE (cuMemCreate, guint64 *handle, gsize size)
{
  *handle = memfd_create ("cuda", MFD_CLOEXEC);
  return ftruncate ((gint) *handle, (off_t) size);
}

DEFINE (cuMemMap, gpointer start, gsize size, gsize offset, guint64 handle)
{
  return mmap (start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, (gint) handle, 0) !=
      start;
}

DEFINE (cuMemAllocPitch_v2, gpointer *start, gsize *pitch, gsize width, gsize height)
{
  *pitch = (width + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  *start = g_malloc0 (*pitch * height);
  return 0;
}

/* clang-format off */
ANSWERS (cuGetErrorName, *name = "CUDA_ERROR", gint result, const gchar **name)
ANSWERS (cuGetErrorString, *text = "an error", gint result, const gchar **text)
ANSWERS (cuDriverGetVersion, *version = 12000, gint *version)
ANSWERS (cuDeviceGetCount, *count = 2, gint *count)
ANSWERS (cuDeviceGet, *device = ordinal, gint *device, gint ordinal)
ANSWERS (cuDeviceGetName, g_strlcpy (name, "Stand-in", size), gchar *name, gint size)
ANSWERS (cuDeviceGetAttribute, *value = attribute (which), gint *value, gint which)
ANSWERS (cuDeviceGetUuid_v2, memset (uuid, 1 + ordinal, 16), gpointer uuid, gint ordinal)
ANSWERS (cuDeviceCanAccessPeer, *can = FALSE, gint *can)
ANSWERS (cuDevicePrimaryCtxRetain, *context = &lock, gpointer *context)
ANSWERS (cuCtxCreate_v2, *context = &lock, gpointer *context)
ANSWERS (cuCtxSynchronize, finish (NULL), void)
ANSWERS (cuStreamCreate, *stream = g_malloc (1), gpointer *stream)
ANSWERS (cuStreamDestroy, (finish (&stream), g_free (stream)), gpointer stream)
ANSWERS (cuStreamDestroy_v2, (finish (&stream), g_free (stream)), gpointer stream)
ANSWERS (cuStreamQuery, finish (&stream), gpointer stream)
ANSWERS (cuStreamSynchronize, finish (&stream), gpointer stream)
ANSWERS (cuMemAllocHost_v2, *start = g_malloc0 (size), gpointer *start, gsize size)
ANSWERS (cuMemFreeHost, g_free (start), gpointer start)
ANSWERS (cuMemFree_v2, (finish (NULL), g_free (start)), gpointer start)
ANSWERS (cuMemGetAllocationGranularity, *step = GRANULARITY, gsize *step)
ANSWERS (cuMemRelease, close ((gint) handle), guint64 handle)
ANSWERS (cuMemExportToShareableHandle, *fd = dup ((gint) handle), gint *fd, guint64 handle)
ANSWERS (cuMemAddressReserve, *start = mmap (NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
    gpointer *start, gsize size)
ANSWERS (cuMemAddressFree, release_addresses (start, size), gpointer start, gsize size)
ANSWERS (cuMemcpy2D_v2, copy_rows (copy, NULL), const Copy2D *copy)
ANSWERS (cuMemcpy2DAsync_v2, copy_rows (copy, stream), const Copy2D *copy, gpointer stream)
ANSWERS (cuMemcpyDtoH_v2, memcpy (to, from, size), gpointer to, gpointer from, gsize size)
ANSWERS (cuMemcpyDtoDAsync_v2, postpone ((Copy){ to, from, size, stream }),
    gpointer to, gpointer from, gsize size, gpointer stream)

#define WORKS(name) RETURNS (name, 0)
WORKS (cuInit) WORKS (cuCtxDestroy_v2) WORKS (cuCtxPushCurrent_v2) WORKS (cuCtxPopCurrent_v2)
WORKS (cuDevicePrimaryCtxRelease_v2) WORKS (cuMemSetAccess) WORKS (cuMemUnmap)

/* GStreamer uses no driver that lacks any of these. */
#define FAILS(name) RETURNS (name, NOT_SUPPORTED)
FAILS (cuCtxDisablePeerAccess) FAILS (cuCtxEnablePeerAccess) FAILS (cuCtxGetLimit)
FAILS (cuCtxSetLimit) FAILS (cuDeviceGetUuid) FAILS (cuEventCreate) FAILS (cuEventDestroy_v2)
FAILS (cuEventRecord) FAILS (cuEventSynchronize) FAILS (cuGLGetDevices_v2)
FAILS (cuGraphicsGLRegisterBuffer) FAILS (cuGraphicsGLRegisterImage) FAILS (cuGraphicsMapResources)
FAILS (cuGraphicsResourceGetMappedPointer_v2) FAILS (cuGraphicsResourceSetMapFlags_v2)
FAILS (cuGraphicsSubResourceGetMappedArray) FAILS (cuGraphicsUnmapResources)
FAILS (cuGraphicsUnregisterResource) FAILS (cuIpcCloseMemHandle) FAILS (cuIpcGetEventHandle)
FAILS (cuIpcGetMemHandle) FAILS (cuIpcOpenEventHandle) FAILS (cuIpcOpenMemHandle)
FAILS (cuLaunchKernel) FAILS (cuMemAlloc_v2) FAILS (cuMemGetAccess)
FAILS (cuMemGetAllocationPropertiesFromHandle) FAILS (cuMemImportFromShareableHandle)
FAILS (cuMemRetainAllocationHandle) FAILS (cuMemcpyDtoD_v2) FAILS (cuMemcpyDtoHAsync_v2)
FAILS (cuMemcpyHtoDAsync_v2) FAILS (cuMemcpyHtoD_v2) FAILS (cuMemsetD2D16Async)
FAILS (cuMemsetD2D16_v2) FAILS (cuMemsetD2D32Async) FAILS (cuMemsetD2D32_v2)
FAILS (cuMemsetD2D8Async) FAILS (cuMemsetD2D8_v2) FAILS (cuModuleGetFunction)
FAILS (cuModuleLoadData) FAILS (cuModuleUnload) FAILS (cuTexObjectCreate) FAILS (cuTexObjectDestroy)
/* NVRTC, where it is installed, calls this without looking. */
FAILS (cuGetExportTable)

/* Nor does its plugin load without libnvcuvid.so.1, which is this file again and decodes nothing. */
FAILS (cuvidCreateDecoder) FAILS (cuvidCreateVideoParser) FAILS (cuvidCtxLock)
FAILS (cuvidCtxLockCreate) FAILS (cuvidCtxLockDestroy) FAILS (cuvidCtxUnlock)
FAILS (cuvidDecodePicture) FAILS (cuvidDestroyDecoder) FAILS (cuvidDestroyVideoParser)
FAILS (cuvidGetDecoderCaps) FAILS (cuvidMapVideoFrame64) FAILS (cuvidParseVideoData)
FAILS (cuvidUnmapVideoFrame64) FAILS (cuvidMapVideoFrame) FAILS (cuvidUnmapVideoFrame)
    /* clang-format on */
