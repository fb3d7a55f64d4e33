/* Runs pixel code. Unless it iterates or remembers, that only extends a pending frame. */
#include "gstcllaunch.h"

#include "graph/gstclnode.h"

/* The step from `in`, with the state as it is now. */
static GstCLStep *
take_turn (const GstCLStep *step, const GstCLFrameInfo *in, GstCLHistory *history)
{
  GstCLStep *copy = gst_cl_step_copy (step, in, &step->out);

  if (step->op->user->has_state) {
    gst_cl_step_set_table (copy, "gst_cl_state", history->states[0][0]);
    gst_cl_step_set_table (copy, "gst_cl_next_state", history->states[0][1]);
    gst_cl_history_advance_state (history, 0);
  }
  return copy;
}

/* Computes the pending frame, whose last step is the first iteration, and then does the others. */
static GstCLStorage *
iterate (GstCLMemory *pending, const GstCLStep *step, guint iterations, GstCLScene *scene,
    GError **error)
{
  g_autoptr (GstCLRecipe) recipe = gst_cl_recipe_of (pending, scene->arena, error);
  GstCLStorageKind kind = gst_cl_arena_device_kind (scene->arena, scene->out);
  GstCLStorage *frames[2] = { NULL };
  GstCLPass pass;
  GstCLBatch batch;

  if (!recipe)
    return NULL;
  gst_cl_recipe_get_pass (recipe, &pass);
  gst_cl_batch_begin (&batch, scene->arena, GST_CL_QUEUE_COMPUTE);
  for (guint i = 0; i < MIN (iterations, 2) && !batch.error; i++)
    frames[i] = gst_cl_storage_new (scene->arena, kind, scene->out, &batch.error);
  pass.target.storage = frames[0];
  gst_cl_pass_enqueue (&pass, &batch);

  pass.owners[0] = scene->arena->client;
  pass.n_steps = 1;
  pass.n_sides = gst_cl_step_n_sides (step);
  pass.moments[0] = scene->moment;
  for (guint i = 1; i < iterations && !batch.error; i++) {
    g_autoptr (GstCLStep) again = take_turn (step, scene->out, scene->history);

    pass.source = pass.target;
    pass.target.storage = frames[i % 2];
    pass.steps[0] = again;
    pass.moments[0].iteration = i;
    gst_cl_pass_enqueue (&pass, &batch);
  }

  GstCLStorage *last =
      gst_cl_batch_submit (&batch, error) ? g_steal_pointer (&frames[(iterations - 1) % 2]) : NULL;
  for (guint i = 0; i < 2; i++)
    g_clear_pointer (&frames[i], gst_cl_storage_unref);
  return last;
}

/* `step` leads from the first input to `scene->out`. The other inputs have that size too. */
GstCLMemory *
gst_cl_launch_pixel (const GstCLStep *step, guint iterations, GstCLScene *scene, GError **error)
{
  const GstCLUserCode *user = step->op->user;
  GstCLHistory *history = scene->history;
  GstCLArena *arena = scene->arena;

  if (iterations == 1 && !user->has_previous && !user->has_state)
    return gst_cl_recipe_apply (
        scene->inputs[0], step, &scene->inputs[1], scene->moment, arena, error);

  if (user->has_state &&
      !gst_cl_history_ensure_state (history, scene->out, 0, GST_CL_STORAGE_BUFFER, arena, error))
    return NULL;
  if (user->has_previous && !history->previous)
    history->previous = gst_cl_recipe_new_flat (scene->out, (const gdouble[4]){ 0 }, arena);

  /* As gstclpixel.c numbers the sides. */
  GstCLMemory *sides[GST_CL_MAX_SIDES + 1] = { history->previous };
  for (guint i = 1; i < G_N_ELEMENTS (sides); i++)
    sides[i] = scene->inputs[i];

  g_autoptr (GstCLStep) first = take_turn (step, &step->in, history);
  g_autoptr (GstCLMemory) pending = gst_cl_recipe_apply (
      scene->inputs[0], first, sides + !user->has_previous, scene->moment, arena, error);
  GstCLStorage *storage = pending ? iterate (pending, step, iterations, scene, error) : NULL;
  if (!storage)
    return NULL;

  GstCLMemory *output = gst_cl_memory_new_on_device (arena, scene->out, storage);
  gst_cl_history_set_previous (history, user->has_previous ? output : NULL);
  return output;
}
