/* The one way to give the device work. Between its begin and its end a work takes any number of
 * commands. It is told which storage they read and write, and sees to the waits, the flush, the
 * references and the bound on work in flight.
 *
 * A work remembers its first failure and ignores what follows, so only its end needs a check. */
#pragma once

#include "gstclstorage.h"

#define GST_CL_MAX_WAITS 16
#define GST_CL_MAX_WRITTEN 4

typedef struct {
  GstCLArena *arena;
  GError *error;
  /* Set while further commands will follow. These then get no event, which takes NVIDIA's driver
   * 5 microseconds. */
  gboolean goes_on;

  /*< private >*/
  GstCLLane lane;
  cl_command_queue queue;
  GstCLList *held;
  GstCLStorage *written[GST_CL_MAX_WRITTEN];
  guint n_written;
  /* For the next command. The jobs keep the events alive. */
  GstCLJob *awaited[GST_CL_MAX_WAITS];
  cl_event waits[GST_CL_MAX_WAITS];
  cl_uint n_waits;
  cl_event next, last;
  /* Whether a command came after `last`. */
  gboolean is_open;
  /* When tracing: the first command that no trace covers yet, and the traces, latest first. */
  cl_event untraced;
  GSList *traces;
} GstCLWork;

void gst_cl_work_begin (GstCLWork *work, GstCLArena *arena, GstCLLane lane);
void gst_cl_work_read (GstCLWork *work, GstCLStorage *storage);
/* The caller keeps a reference to written storage until the end. */
void gst_cl_work_write (GstCLWork *work, GstCLStorage *storage);
void gst_cl_work_adopt (GstCLWork *work, cl_mem object);
void gst_cl_work_zero (GstCLWork *work, GstCLStorage *storage);
void gst_cl_work_count_launch (GstCLWork *work, gchar *elements);
void gst_cl_work_trace_transfer (
    GstCLWork *work, const gchar *direction, const gchar *way, gsize bytes);
gboolean gst_cl_work_end (GstCLWork *work, GError **error);

void gst_cl_work_add_foreign (
    GstCLArena *arena, GstCLStorage *storage, gboolean writes, cl_event event);

/* Calls an OpenCL function that returns a status. */
#define GST_CL_WORK_CALL(work, function, ...) \
  ((void) ((work)->error || GST_CL_CALL (&(work)->error, function, __VA_ARGS__)))

/* Calls a clEnqueue function, given the arguments between its queue and its wait list. */
#define GST_CL_ENQUEUE(work, function, ...) \
  (GST_CL_WORK_CALL (work, function, (work)->queue, __VA_ARGS__, (work)->n_waits, \
       (work)->n_waits ? (work)->waits : NULL, gst_cl_work_next_event (work)), \
      gst_cl_work_note_command (work))

cl_event *gst_cl_work_next_event (GstCLWork *work);
void gst_cl_work_note_command (GstCLWork *work);
