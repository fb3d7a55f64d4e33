/* Buffers that an application makes, fills and reads. */
#include "gstclbuffer.h"

#include "memory/gstclbatch.h"
#include "memory/gstcltransfer.h"

typedef struct {
  cl_mem mem;
  gpointer user_data;
  GDestroyNotify notify;
} Loan;

GstCLMemory *
gst_cl_api_get_memory (GstBuffer *buffer, gboolean writes, GError **error)
{
  GstCLMemory *memory = gst_cl_memory_of (buffer);

  if (!memory)
    g_set_error (error, GST_CL_ERROR_BAD_BUFFER,
        "The buffer holds no OpenCL frame. Its caps must have the "
        "feature " GST_CAPS_FEATURE_MEMORY_CL);
  if (!memory || !writes)
    return memory;
  if (!gst_buffer_is_writable (buffer)) {
    g_set_error (error, GST_CL_ERROR_BAD_BUFFER,
        "The buffer is not writable: something else has a reference to it");
    return NULL;
  }
  /* A shallow copy of the buffer shares its memory. */
  if (!gst_memory_is_writable (&memory->parent))
    gst_buffer_replace_all_memory (buffer, gst_memory_copy (&memory->parent, 0, -1));
  return gst_cl_memory_of (buffer);
}

/* Returns a client for the one frame, which recycles nothing. */
static GstCLClient *
start (GstCLContext *context, const GstCaps *caps, GstCLFrameInfo *info, GError **error)
{
  if (!gst_caps_is_fixed (caps) || !gst_cl_frame_info_from_caps (info, caps) ||
      MAX (info->width, info->height) > GST_CL_MAX_SIZE) {
    g_autofree gchar *text = gst_caps_to_string (caps);

    g_set_error (error, GST_CL_ERROR_UNSUPPORTED,
        "These are not the fixed caps of a frame that clupload takes: %s", text);
    return NULL;
  }

  GstCLClient *client = gst_cl_client_new (context, NULL);
  gst_cl_storage_free_idle (client, TRUE);
  return client;
}

/* Takes over the client, and the storage, which may be NULL. */
static GstBuffer *
finish (GstCLClient *client, const GstCLFrameInfo *info, GstCLStorage *device)
{
  GstBuffer *buffer = device ? gst_buffer_new () : NULL;

  if (buffer)
    gst_buffer_append_memory (buffer, &gst_cl_memory_new_stored (client, info, device)->parent);
  gst_cl_client_unref (client);
  return buffer;
}

/**
 * gst_cl_buffer_new:
 * @context: the context for the frame
 * @caps: its fixed caps
 * @error: return location for an error
 *
 * Makes a lasting frame on the device. Its pixels are undefined.
 *
 * Returns: (transfer full): a buffer, which appsrc takes under caps with the feature
 *   `memory:CLMemory`
 */
GstBuffer *
gst_cl_buffer_new (GstCLContext *context, const GstCaps *caps, GError **error)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context) && GST_IS_CAPS (caps), NULL);

  GstCLFrameInfo info;
  GstCLClient *client = start (context, caps, &info, error);
  return client
      ? finish (client, &info, gst_cl_storage_new (client, GST_CL_STORAGE_BUFFER, &info, error))
      : NULL;
}

static gboolean
check_mem (GstCLContext *context, cl_mem mem, gsize *size, GError **error)
{
  cl_context owner;
  cl_mem_object_type type;

  if (!GST_CL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_CONTEXT, sizeof owner, &owner, NULL) ||
      !GST_CL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_TYPE, sizeof type, &type, NULL) ||
      !GST_CL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_SIZE, sizeof *size, size, NULL))
    return FALSE;
  return (owner == context->handle && type == CL_MEM_OBJECT_BUFFER) ||
      GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "The cl_mem must be a buffer object of the same OpenCL context");
}

/* Kernels take offsets as 32-bit numbers, and load whole words. */
static gboolean
read_layout (GstCLLayout *layout, const GstCLFrameInfo *info, const gsize *offsets,
    const gsize *strides, guint n_planes, GError **error)
{
  if (n_planes != 0 && n_planes != gst_cl_format_n_planes (info->format))
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "%u planes were given, and %s has %u",
        n_planes, info->format->name, gst_cl_format_n_planes (info->format));

  for (guint p = 0; info->format->planes[p]; p++) {
    GstCLPlane plane = gst_cl_frame_info_plane (info, p);
    gsize offset = layout->offset[p] = n_planes ? offsets[p] : info->layout.offset[p];
    gsize stride = layout->stride[p] = n_planes ? strides[p] : info->layout.stride[p];

    if ((offset | stride) % plane.word_bytes != 0 || (offset | stride) > G_MAXUINT32 ||
        stride < plane.row_bytes ||
        offset + (plane.rows - 1) * stride + plane.row_bytes > layout->size)
      return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS,
          "Plane %u has %u rows of %zu bytes, aligned to %u. They do not fit at offset %zu and "
          "stride %zu in a cl_mem of %zu bytes",
          p, plane.rows, plane.row_bytes, plane.word_bytes, offset, stride, layout->size);
  }
  return TRUE;
}

static void
end_loan (Loan *loan)
{
  clReleaseMemObject (loan->mem);
  if (loan->notify)
    loan->notify (loan->user_data);
  g_free (loan);
}

/**
 * gst_cl_buffer_new_wrapped:
 * @context: the context that @mem belongs to
 * @caps: the frame's fixed caps
 * @mem: (type gsize): a `cl_mem` buffer object, which is retained and only ever read
 * @offsets: (array length=n_planes) (nullable): where each plane starts, in bytes
 * @strides: (array length=n_planes) (nullable): each plane's stride, in bytes
 * @n_planes: the format's number of planes, or 0 for the default layout of #GstVideoInfo
 * @ready: (type gsize): a `cl_event` after which the pixels are there, whose queue has been
 *   flushed; or 0 if they are there now
 * @user_data: (nullable): for @notify
 * @notify: (nullable) (scope async) (closure user_data): called, from any thread, once nothing
 * reads
 *   @mem any more. It must not wait for a frame.
 * @error: return location for an error
 *
 * Makes a frame of the application's own memory, with no copy. After a failure, @notify is not
 * called.
 *
 * Returns: (transfer full): a buffer
 */
GstBuffer *
gst_cl_buffer_new_wrapped (GstCLContext *context, const GstCaps *caps, cl_mem mem,
    const gsize *offsets, const gsize *strides, guint n_planes, cl_event ready, gpointer user_data,
    GDestroyNotify notify, GError **error)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context) && GST_IS_CAPS (caps) && mem, NULL);
  g_return_val_if_fail (n_planes == 0 || (offsets && strides), NULL);

  GstCLFrameInfo info;
  GstCLLayout layout = { 0 };
  GstCLClient *client = start (context, caps, &info, error);
  if (!client)
    return NULL;

  cl_mem parent;
  gsize origin;
  if (!check_mem (context, mem, &layout.size, error) ||
      !GST_CL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent,
          &parent, NULL) ||
      !GST_CL_CALL (error, clGetMemObjectInfo, mem, CL_MEM_OFFSET, sizeof origin, &origin, NULL) ||
      !read_layout (&layout, &info, offsets, strides, n_planes, error) ||
      !GST_CL_CALL (error, clRetainMemObject, mem))
    return finish (client, &info, NULL);

  GstCLStorage *device = gst_cl_storage_new_wrapped (client, mem, &layout,
      g_memdup2 (&(Loan){ mem, user_data, notify }, sizeof (Loan)), (GDestroyNotify) end_loan);
  device->parent = parent;
  device->origin = origin;
  if (ready)
    gst_cl_batch_add_application_event (device, TRUE, ready);
  return finish (client, &info, device);
}

static gboolean
transfer (GstBuffer *buffer, guint8 *data, gsize size, gboolean upload, GError **error)
{
  GstCLMemory *memory = gst_cl_api_get_memory (buffer, upload, error);

  if (!memory)
    return FALSE;
  if (size < memory->info.layout.size)
    return GST_CL_FAIL (error, GST_CL_ERROR_SETTINGS, "The data has %zu bytes, and the frame %zu",
        size, memory->info.layout.size);

  g_autoptr (GstCLStorage) device = upload ? gst_cl_memory_take_for_writing (memory, FALSE, error)
                                           : gst_cl_memory_get_device (memory, error);
  return device &&
      gst_cl_transfer_directly (memory->client, device, &memory->info, data, upload, error);
}

/**
 * gst_cl_buffer_upload:
 * @buffer: a writable buffer with a frame on a device
 * @data: (array length=size): the pixels, in the default layout of #GstVideoInfo
 * @size: at least the buffer's size
 * @error: return location for an error
 *
 * Copies straight from @data into the frame, and waits. The frame keeps its `cl_mem`, unless a
 * pipeline or a #GstCLFrame still has the old pixels.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_cl_buffer_upload (GstBuffer *buffer, const guint8 *data, gsize size, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && data, FALSE);
  return transfer (buffer, (guint8 *) data, size, TRUE, error);
}

/**
 * gst_cl_buffer_download: (skip)
 * @buffer: a buffer with a frame on a device
 * @data: room for the pixels, in the default layout of #GstVideoInfo
 * @size: at least the buffer's size
 * @error: return location for an error
 *
 * Copies straight from the frame into @data, and waits. The frame stays on the device. Bindings use
 * gst_buffer_extract_dup(), which does the same through pinned memory.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_cl_buffer_download (GstBuffer *buffer, guint8 *data, gsize size, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && data, FALSE);
  return transfer (buffer, data, size, FALSE, error);
}
