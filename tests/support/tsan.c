/* GLib's locks and counts are futexes and atomics in code that TSan has not instrumented. The test
 * program exports these, which tell TSan what each call orders. */
#include "real.h"

#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name) REAL_IN (RTLD_NEXT, name)

#define LOCK(name, type) \
  void (name) (type * lock) \
  { \
    REAL (name) (lock); \
    __tsan_acquire (lock); \
  }
/* Either end of a reference may be the last, and so sees what the other did. */
#define RELEASE(name, type) \
  void (name) (type * object) \
  { \
    __tsan_release (object); \
    __tsan_acquire (object); \
    REAL (name) (object); \
  }

LOCK (g_mutex_lock, GMutex)
RELEASE (g_mutex_unlock, GMutex)
RELEASE (g_object_unref, void)
RELEASE (gst_object_unref, void)
RELEASE (gst_mini_object_unref, GstMiniObject)

gboolean
g_mutex_trylock (GMutex *lock)
{
  gboolean is_held = REAL (g_mutex_trylock) (lock);

  if (is_held)
    __tsan_acquire (lock);
  return is_held;
}

void
g_cond_wait (GCond *cond, GMutex *lock)
{
  __tsan_release (lock);
  REAL (g_cond_wait) (cond, lock);
  __tsan_acquire (lock);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *lock, gint64 deadline)
{
  __tsan_release (lock);

  gboolean signalled = REAL (g_cond_wait_until) (cond, lock, deadline);
  __tsan_acquire (lock);
  return signalled;
}

static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  clear_box (box);
}

void
g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  clear_box = clear;
  REAL (g_atomic_rc_box_release_full) (box, acquire_and_clear);
}

typedef struct {
  GFunc function;
  gpointer data;
} Worker;

static void
acquire_and_work (gpointer task, gpointer data)
{
  __tsan_acquire (task);

  const Worker *worker = data;
  worker->function (task, worker->data);
}

GThreadPool *
g_thread_pool_new (GFunc function, gpointer data, gint most, gboolean exclusive, GError **error)
{
  return REAL (g_thread_pool_new) (acquire_and_work,
      g_memdup2 (&(Worker){ function, data }, sizeof (Worker)), most, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer task, GError **error)
{
  __tsan_release (task);
  return REAL (g_thread_pool_push) (pool, task, error);
}

void (g_once_init_leave) (volatile void *location, gsize value)
{
  __tsan_release ((gpointer) location);
  REAL (g_once_init_leave) (location, value);
}

gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean is_first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((gpointer) location);
  return is_first;
}

/* An object's data are under a lock of their own. */
gboolean
g_object_replace_qdata (GObject *object, GQuark quark, gpointer old, gpointer data,
    GDestroyNotify destroy, GDestroyNotify *old_destroy)
{
  __tsan_release (data);
  return REAL (g_object_replace_qdata) (object, quark, old, data, destroy, old_destroy);
}

gpointer
g_object_get_qdata (GObject *object, GQuark quark)
{
  gpointer data = REAL (g_object_get_qdata) (object, quark);

  if (data)
    __tsan_acquire (data);
  return data;
}
