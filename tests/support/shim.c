/* The test program exports these, so the plugin binds to them and not to the ICD loader's. */
#include "imports.h"

#define LOCKED G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock)

_Atomic gint shim_references, shim_mappings, shim_host_pointer_buffers, shim_mapped_arguments;
_Atomic gboolean shim_fail_work, shim_fail_allocations, shim_holds_builds, shim_holds_work;
gboolean shim_hides_images, shim_hides_narrow_images, shim_hides_shared_memory;
_Atomic gint shim_hold_us, shim_held_queue, shim_polls, shim_flushes, shim_calls_to_failure;
const gchar *_Atomic shim_failed_call;

typedef struct {
  cl_command_queue handle;
  cl_context context;
  gint number;
  /* What the commands since the last flush wait for, or NULL. */
  cl_event gate;
} Queue;

static GMutex lock;
static GSList *mapped, *queues;

/* Between tests that share a process. What is still held stays counted. */
void
shim_reset (void)
{
  shim_host_pointer_buffers = shim_mapped_arguments = shim_polls = shim_flushes = 0;
  shim_hold_us = shim_held_queue = shim_calls_to_failure = 0;
  shim_fail_work = shim_fail_allocations = shim_holds_builds = shim_holds_work = FALSE;
  shim_guise = GUISE_NONE;
  shim_hides_images = shim_hides_narrow_images = shim_hides_shared_memory = FALSE;
  shim_failed_call = NULL;
  shim_imports = 0;
  shim_imported = 0;
  shim_imports_wrongly = FALSE;
}

/* The waiter may be the one to free the context, and nobody waits for that. */
void
shim_assert_all_released (const gchar *after)
{
  for (guint i = 0; i < 5000 && (shim_references != 0 || shim_mappings != 0); i++)
    g_usleep (1000);
  if (shim_references != 0 || shim_mappings != 0)
    g_error (
        "%d references and %d mappings are left after %s", shim_references, shim_mappings, after);
}

gboolean
shim_fails (const gchar *call)
{
  if (shim_calls_to_failure <= 0 || --shim_calls_to_failure != 0)
    return FALSE;
  shim_failed_call = call;
  return TRUE;
}

static gpointer
made (gpointer object)
{
  shim_references += object != NULL;
  return object;
}

static gpointer
refuse (cl_int *status)
{
  if (status)
    *status = FAILURE;
  return NULL;
}

#define CALL(name, ...) (shim_fails (#name) ? FAILURE : REAL (name) (__VA_ARGS__))
#define MAKE(name, ...) \
  (shim_fails (#name) ? refuse (status) : made (REAL (name) (__VA_ARGS__, status)))
#define COUNT(name, type, change) \
  cl_int name (type object) \
  { \
    shim_references += (change); \
    return REAL (name) (object); \
  }

COUNT (clRetainContext, cl_context, 1)
COUNT (clRetainMemObject, cl_mem, 1)
COUNT (clRetainEvent, cl_event, 1)
COUNT (clReleaseContext, cl_context, -1)
COUNT (clReleaseProgram, cl_program, -1)
COUNT (clReleaseKernel, cl_kernel, -1)
COUNT (clReleaseEvent, cl_event, -1)

/* Devices. */

#define QUERY size_t size, void *value, size_t *size_out

cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info what, QUERY)
{
  if (imports_describe_device (device, what, value) ||
      guise_describe_device (device, what, size, value, size_out))
    return CL_SUCCESS;

  cl_int status = CALL (clGetDeviceInfo, device, what, size, value, size_out);

  if ((what == CL_DEVICE_IMAGE_SUPPORT && shim_hides_images) ||
      (what == CL_DEVICE_HOST_UNIFIED_MEMORY && shim_hides_shared_memory))
    *(cl_bool *) value = CL_FALSE;
  if (what == CL_DEVICE_TYPE && shim_hides_shared_memory)
    *(cl_device_type *) value = CL_DEVICE_TYPE_GPU;
  return status;
}

cl_int
clGetSupportedImageFormats (cl_context context, cl_mem_flags flags, cl_mem_object_type type,
    cl_uint n, cl_image_format *formats, cl_uint *n_found)
{
  cl_int status = CALL (clGetSupportedImageFormats, context, flags, type, n, formats, n_found);

  for (cl_uint i = 0; shim_hides_narrow_images && i < n; i++) {
    if (formats[i].image_channel_order == CL_R || formats[i].image_channel_order == CL_RG)
      formats[i].image_channel_order = CL_RGBA;
  }
  return status;
}

cl_context
clCreateContext (const cl_context_properties *properties, cl_uint n, const cl_device_id *devices,
    void (CL_CALLBACK *notify) (const char *, const void *, size_t, void *), void *data,
    cl_int *status)
{
  return MAKE (clCreateContext, properties, n, devices, notify, data);
}

/* Queues. */

cl_command_queue
clCreateCommandQueue (
    cl_context context, cl_device_id device, cl_command_queue_properties properties, cl_int *status)
{
  Queue queue = { MAKE (clCreateCommandQueue, context, device, properties), context };
  LOCKED;

  for (GSList *other = queues; other; other = other->next)
    queue.number += ((Queue *) other->data)->context == context;
  if (queue.handle)
    queues = g_slist_prepend (queues, g_memdup2 (&queue, sizeof queue));
  return queue.handle;
}

static Queue *
find_queue (cl_command_queue handle)
{
  GSList *item = queues;

  while (((Queue *) item->data)->handle != handle)
    item = item->next;
  return item->data;
}

cl_int
clReleaseCommandQueue (cl_command_queue handle)
{
  LOCKED;
  g_autofree Queue *queue = find_queue (handle);

  queues = g_slist_remove (queues, queue);
  shim_references--;
  return REAL (clReleaseCommandQueue) (handle);
}

static void
close_gate (cl_command_queue handle)
{
  LOCKED;
  Queue *queue = find_queue (handle);

  if (shim_hold_us > 0 && !queue->gate) {
    queue->gate = REAL (clCreateUserEvent) (queue->context, NULL);
    REAL (clEnqueueBarrierWithWaitList) (handle, 1, &queue->gate, NULL);
  }
}

static gpointer
open_gate (gpointer gate)
{
  REAL (clSetUserEventStatus) (gate, CL_COMPLETE);
  REAL (clReleaseEvent) (gate);
  return NULL;
}

static gpointer
open_gate_later (gpointer gate)
{
  g_usleep (shim_hold_us);
  while (shim_holds_work)
    g_usleep (1000);
  return open_gate (gate);
}

static void
submit (cl_command_queue handle)
{
  LOCKED;
  Queue *queue = find_queue (handle);
  cl_event gate = g_steal_pointer (&queue->gate);

  if (gate && queue->number == shim_held_queue)
    g_thread_unref (g_thread_new ("gate", open_gate_later, gate));
  else if (gate)
    open_gate (gate);
}

cl_int
clFlush (cl_command_queue queue)
{
  if (shim_fails ("clFlush"))
    return FAILURE;
  shim_flushes++;
  submit (queue);
  return REAL (clFlush) (queue);
}

cl_int
clGetEventInfo (cl_event event, cl_event_info what, QUERY)
{
  /* Polls within one microsecond count once. Otherwise a brief spin would count for more on a
   * faster processor. */
  static _Atomic gint64 last;
  gint64 now = g_get_monotonic_time ();

  shim_polls += last != now;
  last = now;
  return REAL (clGetEventInfo) (event, what, size, value, size_out);
}

cl_int
clWaitForEvents (cl_uint n, const cl_event *events)
{
  cl_command_queue queue = NULL;

  REAL (clGetEventInfo) (events[0], CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
  if (queue)
    submit (queue);

  cl_int status = REAL (clWaitForEvents) (n, events);
  return shim_fail_work ? CL_OUT_OF_RESOURCES : shim_fails ("clWaitForEvents") ? FAILURE : status;
}

/* Memory. */

cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
  if (shim_fail_allocations)
    return refuse (status);
  shim_host_pointer_buffers += (flags & CL_MEM_USE_HOST_PTR) != 0;
  flags = guise_create_buffer (flags, size, host);
  return MAKE (clCreateBuffer, context, flags, size, host);
}

cl_mem
clCreateSubBuffer (
    cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *info, cl_int *status)
{
  return MAKE (clCreateSubBuffer, buffer, flags, type, info);
}

cl_mem
clCreateImage (cl_context context, cl_mem_flags flags, const cl_image_format *format,
    const cl_image_desc *description, void *host, cl_int *status)
{
  gboolean is_narrow = format->image_channel_order == CL_R || format->image_channel_order == CL_RG;

  if (shim_fail_allocations || shim_hides_images || (shim_hides_narrow_images && is_narrow))
    return refuse (status);
  return MAKE (clCreateImage, context, flags, format, description, host);
}

/* A buffer whose unmapping failed is unmapped by its release. */
cl_int
clReleaseMemObject (cl_mem buffer)
{
  LOCKED;

  if (shim_failed_call && g_slist_find (mapped, buffer)) {
    mapped = g_slist_remove (mapped, buffer);
    shim_mappings--;
  }
  shim_references--;
  return REAL (clReleaseMemObject) (buffer);
}

/* Programs. */

cl_program
clCreateProgramWithSource (
    cl_context context, cl_uint n, const char **texts, const size_t *lengths, cl_int *status)
{
  return MAKE (clCreateProgramWithSource, context, n, texts, lengths);
}

cl_program
clCreateProgramWithBinary (cl_context context, cl_uint n, const cl_device_id *devices,
    const size_t *lengths, const unsigned char **binaries, cl_int *statuses, cl_int *status)
{
  return MAKE (clCreateProgramWithBinary, context, n, devices, lengths, binaries, statuses);
}

cl_int
clBuildProgram (cl_program program, cl_uint n, const cl_device_id *devices, const char *options,
    void (CL_CALLBACK *notify) (cl_program, void *), void *data)
{
  while (shim_holds_builds)
    g_usleep (1000);
  return CALL (clBuildProgram, program, n, devices, options, notify, data);
}

cl_int
clGetProgramInfo (cl_program program, cl_program_info what, QUERY)
{
  return CALL (clGetProgramInfo, program, what, size, value, size_out);
}

cl_kernel
clCreateKernel (cl_program program, const char *name, cl_int *status)
{
  return MAKE (clCreateKernel, program, name);
}

cl_int
clCreateKernelsInProgram (cl_program program, cl_uint n, cl_kernel *kernels, cl_uint *n_made)
{
  cl_int status = CALL (clCreateKernelsInProgram, program, n, kernels, n_made);

  shim_references += status == CL_SUCCESS ? (gint) n : 0;
  return status;
}

cl_int
clGetKernelInfo (cl_kernel kernel, cl_kernel_info what, QUERY)
{
  return CALL (clGetKernelInfo, kernel, what, size, value, size_out);
}

cl_int
clGetKernelArgInfo (cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, QUERY)
{
  return CALL (clGetKernelArgInfo, kernel, index, what, size, value, size_out);
}

cl_int
clGetKernelWorkGroupInfo (
    cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, QUERY)
{
  return CALL (clGetKernelWorkGroupInfo, kernel, device, what, size, value, size_out);
}

cl_int
clSetKernelArg (cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  LOCKED;

  if (size == sizeof (cl_mem) && value && g_slist_find (mapped, *(const cl_mem *) value))
    shim_mapped_arguments++;
  if (size == sizeof (cl_mem) && value)
    imports_check_use (*(const cl_mem *) value);
  return CALL (clSetKernelArg, kernel, index, size, value);
}

/* Commands. */

static cl_int
enqueued (cl_int status, const cl_event *event)
{
  shim_references += status == CL_SUCCESS && event;
  return status;
}

#define ORDER cl_uint n_waits, const cl_event *waits, cl_event *event
#define FORWARD(name, ...) \
  (shim_fails (#name) \
          ? FAILURE \
          : (close_gate (queue), \
                enqueued (REAL (name) (queue, __VA_ARGS__, n_waits, waits, event), event)))

void *
clEnqueueMapBuffer (cl_command_queue queue, cl_mem buffer, cl_bool block, cl_map_flags flags,
    size_t offset, size_t size, ORDER, cl_int *status)
{
  if (shim_fails ("clEnqueueMapBuffer"))
    return refuse (status);
  close_gate (queue);

  void *data = REAL (clEnqueueMapBuffer) (
      queue, buffer, block, flags, offset, size, n_waits, waits, event, status);
  LOCKED;
  if (data) {
    guise_map (buffer, flags, data, size);
    enqueued (CL_SUCCESS, event);
    mapped = g_slist_prepend (mapped, buffer);
    shim_mappings++;
  }
  return data;
}

cl_int
clEnqueueUnmapMemObject (cl_command_queue queue, cl_mem buffer, void *data, ORDER)
{
  cl_int status = FORWARD (clEnqueueUnmapMemObject, buffer, data);
  LOCKED;

  if (status == CL_SUCCESS) {
    mapped = g_slist_remove (mapped, buffer);
    shim_mappings--;
  }
  return status;
}

cl_int
clEnqueueNDRangeKernel (cl_command_queue queue, cl_kernel kernel, cl_uint n, const size_t *offset,
    const size_t *global, const size_t *local, ORDER)
{
  if (!guise_allows_group (n, local))
    return CL_INVALID_WORK_ITEM_SIZE;
  return FORWARD (clEnqueueNDRangeKernel, kernel, n, offset, global, local);
}

cl_int
clEnqueueWriteBuffer (cl_command_queue queue, cl_mem buffer, cl_bool block, size_t offset,
    size_t size, const void *data, ORDER)
{
  guise_transfer (buffer, offset, data);
  return FORWARD (clEnqueueWriteBuffer, buffer, block, offset, size, data);
}

cl_int
clEnqueueReadBuffer (cl_command_queue queue, cl_mem buffer, cl_bool block, size_t offset,
    size_t size, void *data, ORDER)
{
  imports_check_use (buffer);
  guise_transfer (buffer, offset, data);
  return FORWARD (clEnqueueReadBuffer, buffer, block, offset, size, data);
}

cl_int
clEnqueueReadBufferRect (cl_command_queue queue, cl_mem buffer, cl_bool block, const size_t *from,
    const size_t *to, const size_t *region, size_t row, size_t slice, size_t host_row,
    size_t host_slice, void *data, ORDER)
{
  imports_check_use (buffer);
  return FORWARD (clEnqueueReadBufferRect, buffer, block, from, to, region, row, slice, host_row,
      host_slice, data);
}

cl_int
clEnqueueWriteImage (cl_command_queue queue, cl_mem image, cl_bool block, const size_t *origin,
    const size_t *region, size_t row, size_t slice, const void *data, ORDER)
{
  return FORWARD (clEnqueueWriteImage, image, block, origin, region, row, slice, data);
}

cl_int
clEnqueueReadImage (cl_command_queue queue, cl_mem image, cl_bool block, const size_t *origin,
    const size_t *region, size_t row, size_t slice, void *data, ORDER)
{
  return FORWARD (clEnqueueReadImage, image, block, origin, region, row, slice, data);
}

cl_int
clEnqueueCopyImage (cl_command_queue queue, cl_mem source, cl_mem target, const size_t *from,
    const size_t *to, const size_t *region, ORDER)
{
  return FORWARD (clEnqueueCopyImage, source, target, from, to, region);
}

cl_int
clEnqueueCopyBuffer (cl_command_queue queue, cl_mem source, cl_mem target, size_t from, size_t to,
    size_t size, ORDER)
{
  return FORWARD (clEnqueueCopyBuffer, source, target, from, to, size);
}

cl_int
clEnqueueCopyBufferRect (cl_command_queue queue, cl_mem source, cl_mem target, const size_t *from,
    const size_t *to, const size_t *region, size_t from_row, size_t from_slice, size_t to_row,
    size_t to_slice, ORDER)
{
  imports_check_use (source);
  imports_check_use (target);
  return FORWARD (clEnqueueCopyBufferRect, source, target, from, to, region, from_row, from_slice,
      to_row, to_slice);
}

cl_int
clEnqueueFillBuffer (cl_command_queue queue, cl_mem buffer, const void *pattern,
    size_t pattern_size, size_t offset, size_t size, ORDER)
{
  return FORWARD (clEnqueueFillBuffer, buffer, pattern, pattern_size, offset, size);
}

cl_int
clEnqueueFillImage (cl_command_queue queue, cl_mem image, const void *color, const size_t *origin,
    const size_t *region, ORDER)
{
  return FORWARD (clEnqueueFillImage, image, color, origin, region);
}

cl_int
clEnqueueMarkerWithWaitList (cl_command_queue queue, ORDER)
{
  return enqueued (CALL (clEnqueueMarkerWithWaitList, queue, n_waits, waits, event), event);
}
