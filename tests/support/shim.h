/* Stands between the plugin and OpenCL in the programs that link it, to watch calls and to fail
 * them. */
#pragma once

#include <glib.h>

/* OpenCL objects made or retained, less those released. */
extern _Atomic gint shim_references;
/* Mappings that are open. */
extern _Atomic gint shim_mappings;
/* Buffers made on the caller's own memory. */
extern _Atomic gint shim_host_pointer_buffers;
/* Kernel arguments that were buffers with an open mapping. */
extern _Atomic gint shim_mapped_arguments;

/* When set, finished work reports CL_OUT_OF_RESOURCES. */
extern _Atomic gboolean shim_fail_work;
/* When set, no buffer or image can be made. */
extern _Atomic gboolean shim_fail_allocations;

/* While set, no build gets any further. */
extern _Atomic gboolean shim_holds_builds;

/* What the device seems not to have, if set before it is opened. */
extern gboolean shim_hides_images, shim_hides_narrow_images, shim_hides_shared_memory;

/* If above 0, no command starts before its queue is flushed or waited for. Those of the context's
 * queue number `shim_held_queue` then start only after so many microseconds. */
extern _Atomic gint shim_hold_us, shim_held_queue;
/* While set, those commands do not start even then. */
extern _Atomic gboolean shim_holds_work;
/* In how many microseconds an event's state was asked for, and how often a queue was flushed. */
extern _Atomic gint shim_polls, shim_flushes;

/* Counts down with each call that can fail, and the one that takes it to 0 does. */
extern _Atomic gint shim_calls_to_failure;
/* The name of that call. */
extern const gchar *_Atomic shim_failed_call;

/* If set before a device is opened, it imports this type of handle, by mapping it. */
enum {
  SHIM_OPAQUE_FD = 0x2060,
  SHIM_DMA_BUF = 0x2067
};
extern guint shim_imports;
/* When set, such an import succeeds and has only zeros. */
extern gboolean shim_imports_wrongly;
/* How many imports there were. */
extern _Atomic gint shim_imported;

/* Whose driver it seems to be, if set before a device is opened. */
typedef enum {
  GUISE_NONE,
  /* Only the first device. */
  GUISE_ACCELERATOR,
  GUISE_INTEL,
  GUISE_ARC,
  GUISE_MALI,
  GUISE_AMD_APU,
  GUISE_UNKNOWN_CARD,
  GUISE_APPLE_CPU,
} Guise;
extern Guise shim_guise;
/* Copies that that driver would have made unasked, and buffers that were made. */
extern _Atomic gint shim_hidden_copies, shim_buffers;

void shim_reset (void);
void shim_assert_all_released (const gchar *after);
