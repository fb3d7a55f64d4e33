/* Pending frames, and the rule for where one pass ends and the next begins. */
#include "gstclnode.h"

#include "memory/gstclimage.h"

/* Of one work. */
#define MAX_PASSES GST_CL_MAX_WRITTEN

/* A list from the last step back to the frame that its pass reads. */
struct _GstCLRecipe {
  GstCLPending pending;

  /* Either these... */
  GstCLRecipe *before;
  GstCLStep *step;
  GstCLFrameTime moment;
  GstCLClient *owner;
  /* Recipes with no step. */
  GstCLRecipe *sides[GST_CL_MAX_SIDES];
  /* ...or, at the end of the list, these. The frame is in `source`, or the result of `maker`, or
   * blank. */
  GstCLStorage *source;
  GstCLRecipe *maker;
  GstCLFrameInfo source_info;

  guint n_steps, n_words, n_tables, n_sides, n_makers;

  /* Held, before its maker's, while the result is made. That never changes afterwards. */
  GMutex lock;
  GstCLStorage *result;
};

static void
recipe_clear (GstCLRecipe *recipe)
{
  g_clear_pointer (&recipe->before, gst_cl_recipe_unref);
  g_clear_pointer (&recipe->step, gst_cl_step_unref);
  g_clear_pointer (&recipe->owner, gst_cl_client_unref);
  g_clear_pointer (&recipe->source, gst_cl_storage_unref);
  g_clear_pointer (&recipe->maker, gst_cl_recipe_unref);
  g_clear_pointer (&recipe->result, gst_cl_storage_unref);
  for (guint i = 0; i < GST_CL_MAX_SIDES; i++)
    g_clear_pointer (&recipe->sides[i], gst_cl_recipe_unref);
  g_mutex_clear (&recipe->lock);
}

void
gst_cl_recipe_unref (GstCLRecipe *recipe)
{
  g_atomic_rc_box_release_full (recipe, (GDestroyNotify) recipe_clear);
}

static GstCLEnd
end_of (const GstCLRecipe *real)
{
  return (GstCLEnd){ &real->source_info, real->maker ? real->maker->result : real->source };
}

static GstCLRecipe *
maker_of (const GstCLRecipe *recipe)
{
  while (recipe->step)
    recipe = recipe->before;
  return recipe->maker;
}

/* Fills in all but the target's storage. The pass is valid for as long as the recipe. */
void
gst_cl_recipe_get_pass (const GstCLRecipe *recipe, GstCLPass *pass)
{
  *pass = (GstCLPass){ .target = { recipe->step ? &recipe->step->out : &recipe->source_info },
    .n_sides = recipe->n_sides,
    .n_steps = recipe->n_steps };

  for (; recipe->step; recipe = recipe->before) {
    pass->steps[recipe->n_steps - 1] = recipe->step;
    pass->moments[recipe->n_steps - 1] = recipe->moment;
    pass->owners[recipe->n_steps - 1] = recipe->owner;
    for (guint i = 0; i < gst_cl_step_n_sides (recipe->step); i++)
      pass->sides[i] = end_of (recipe->sides[i]);
  }
  pass->source = end_of (recipe);
}

/* Returns the target, even if the work has failed since it was made. */
static GstCLStorage *
enqueue (const GstCLRecipe *recipe, gboolean in_buffer, GstCLBatch *batch)
{
  GstCLPass pass;

  if (batch->error)
    return NULL;
  gst_cl_recipe_get_pass (recipe, &pass);
  pass.target.storage = gst_cl_storage_new (batch->arena,
      in_buffer ? GST_CL_STORAGE_BUFFER : gst_cl_arena_device_kind (batch->arena, pass.target.info),
      pass.target.info, &batch->error);
  gst_cl_pass_enqueue (&pass, batch);
  return pass.target.storage;
}

/* Starts the passes that the recipe's result still needs, as one work. */
static gboolean
make (GstCLRecipe *recipe, GstCLArena *arena, GError **error)
{
  GstCLRecipe *unmade[MAX_PASSES];
  guint count = 0;
  GstCLBatch batch;

  for (; recipe; recipe = maker_of (recipe)) {
    g_mutex_lock (&recipe->lock);
    if (recipe->result) {
      g_mutex_unlock (&recipe->lock);
      break;
    }
    unmade[count++] = recipe;
  }
  if (count == 0)
    return TRUE;

  /* Beginning first waits for room, and so for storage to come back. */
  gst_cl_batch_begin (&batch, arena, GST_CL_QUEUE_COMPUTE);
  for (guint i = count; i-- > 0;) {
    batch.goes_on = i > 0;
    unmade[i]->result = enqueue (unmade[i], FALSE, &batch);
  }

  gboolean ok = gst_cl_batch_submit (&batch, error);
  while (count-- > 0) {
    if (!ok)
      g_clear_pointer (&unmade[count]->result, gst_cl_storage_unref);
    g_mutex_unlock (&unmade[count]->lock);
  }
  return ok;
}

static GstCLStorage *
compute (GstCLPending *pending, GstCLArena *arena, GError **error)
{
  GstCLRecipe *recipe = (GstCLRecipe *) pending;

  return make (recipe, arena, error) ? gst_cl_storage_ref (recipe->result) : NULL;
}

/* Starts a copy of the frame into a new buffer with the default layout. */
GstCLStorage *
gst_cl_recipe_copy_to_buffer (GstCLMemory *frame, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLRecipe) recipe = gst_cl_recipe_of (frame, arena, error);
  GstCLBatch batch;

  if (!recipe)
    return NULL;
  gst_cl_batch_begin (&batch, arena, GST_CL_QUEUE_COMPUTE);

  g_autoptr (GstCLStorage) copy = enqueue (recipe, TRUE, &batch);
  return gst_cl_batch_submit (&batch, error) ? g_steal_pointer (&copy) : NULL;
}

static GstCLRecipe *
recipe_new (void)
{
  GstCLRecipe *recipe = g_atomic_rc_box_alloc0 (sizeof *recipe);

  recipe->pending = (GstCLPending){ compute, (GDestroyNotify) gst_cl_recipe_unref };
  g_mutex_init (&recipe->lock);
  return recipe;
}

/* Takes over `source`. */
static GstCLRecipe *
recipe_new_real (GstCLStorage *source, const GstCLFrameInfo *info)
{
  GstCLRecipe *recipe = recipe_new ();

  recipe->source = source;
  recipe->source_info = *info;
  return recipe;
}

static GstCLRecipe *
recipe_new_blank (gint width, gint height)
{
  GstCLFrameInfo info =
      gst_cl_frame_info_in_floats (&(GstCLFrameInfo){ .par_n = 1, .par_d = 1 }, width, height);

  return recipe_new_real (NULL, &info);
}

static GstCLRecipe *
get_real (GstCLMemory *frame, GstCLArena *arena, GError **error)
{
  GstCLStorage *source = gst_cl_memory_get_device (frame, arena, error);

  return source ? recipe_new_real (source, &frame->info) : NULL;
}

/* Starts all but the frame's last pass. A real frame's recipe has no steps. */
GstCLRecipe *
gst_cl_recipe_of (GstCLMemory *frame, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLRecipe) recipe = (GstCLRecipe *) gst_cl_memory_get_pending (frame);

  if (!recipe)
    return get_real (frame, arena, error);
  return make (maker_of (recipe), arena, error) ? g_steal_pointer (&recipe) : NULL;
}

static gboolean
can_follow (const GstCLStep *earlier, const GstCLStep *step)
{
  if (!earlier->op || !step->op)
    return TRUE;
  if (earlier->op->n_sides > 0 && step->op->n_sides > 0)
    return FALSE;
  if (step->op->kind == GST_CL_OP_GATHER) {
    if (earlier->op->kind == GST_CL_OP_GATHER)
      return FALSE;
    if (earlier->op->kind == GST_CL_OP_POINT && (step->op->flags & GST_CL_OP_WIDE))
      return FALSE;
  }
  return gst_cl_op_can_share_program (earlier->op, step->op);
}

/* Depends only on the steps and the device, never on what has been computed by now. */
static gboolean
can_join (const GstCLRecipe *recipe, const GstCLStep *step, GstCLArena *arena)
{
  if (!arena->fuse || recipe->n_steps == GST_CL_MAX_STEPS ||
      !gst_cl_pass_has_room (arena->context, recipe->n_words + gst_cl_step_n_words (step),
          recipe->n_tables + gst_cl_step_n_tables (step),
          recipe->n_sides + gst_cl_step_n_sides (step)))
    return FALSE;
  for (; recipe->step; recipe = recipe->before) {
    if (!can_follow (recipe->step, step))
      return FALSE;
  }
  return TRUE;
}

/* The recipe that `step` extends. A pass that the step cannot join waits for the next, because a
 * job costs a GPU's host more than most passes cost the GPU. Where memory is shared it starts now,
 * which gives upstream its buffer back sooner. */
static GstCLRecipe *
get_before (GstCLMemory *frame, const GstCLStep *step, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLRecipe) own = (GstCLRecipe *) gst_cl_memory_get_pending (frame);

  if (own && (!own->step || can_join (own, step, arena)))
    return g_steal_pointer (&own);
  if (!own || own->n_makers + 1 == MAX_PASSES || gst_cl_context_shares_memory (arena->context))
    return get_real (frame, arena, error);

  GstCLRecipe *made = recipe_new_real (NULL, &frame->info);
  made->n_makers = own->n_makers + 1;
  made->maker = g_steal_pointer (&own);
  return made;
}

/* Returns the pending frame that `step` makes of `frame`. This launches nothing, unless the step
 * cannot join the frame's own or a side is pending. A side that is NULL is blank. */
GstCLMemory *
gst_cl_recipe_apply (GstCLMemory *frame, const GstCLStep *step, GstCLMemory *const *sides,
    GstCLFrameTime moment, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLRecipe) recipe = recipe_new ();
  GstCLRecipe *before = get_before (frame, step, arena, error);

  if (!before)
    return NULL;

  recipe->before = before;
  recipe->step = gst_cl_step_ref (step);
  recipe->moment = moment;
  recipe->owner = arena->context->is_traced ? gst_cl_client_ref (arena->client) : NULL;
  recipe->n_makers = before->n_makers;
  recipe->n_steps = before->n_steps + 1;
  recipe->n_words = before->n_words + gst_cl_step_n_words (step);
  recipe->n_tables = before->n_tables + gst_cl_step_n_tables (step);
  recipe->n_sides = before->n_sides + gst_cl_step_n_sides (step);
  for (guint i = 0; i < gst_cl_step_n_sides (step); i++) {
    recipe->sides[i] = sides && sides[i] ? get_real (sides[i], arena, error)
                                         : recipe_new_blank (step->out.width, step->out.height);
    if (!recipe->sides[i])
      return NULL;
  }
  return gst_cl_memory_new_pending (arena, &step->out, &g_steal_pointer (&recipe)->pending);
}

/* The same, but launched now. Nothing fuses with the result, and it holds none of its inputs. */
GstCLMemory *
gst_cl_recipe_compute (GstCLMemory *frame, const GstCLStep *step, GstCLMemory *const *sides,
    GstCLFrameTime moment, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLMemory) pending = gst_cl_recipe_apply (frame, step, sides, moment, arena, error);
  GstCLStorage *computed = pending ? gst_cl_memory_get_device (pending, arena, error) : NULL;

  return computed ? gst_cl_memory_new_on_device (arena, &step->out, computed) : NULL;
}

/* The frame that is in `storage`, which it takes over. Images that cannot be transferred as they
 * are stay pending until they have been through a pass. */
GstCLMemory *
gst_cl_recipe_wrap (GstCLStorage *storage, const GstCLFrameInfo *info, GstCLArena *arena)
{
  if (storage->kind != GST_CL_STORAGE_IMAGE || gst_cl_image_is_direct (arena->context, info))
    return gst_cl_memory_new_on_device (arena, info, storage);
  return gst_cl_memory_new_pending (arena, info, &recipe_new_real (storage, info)->pending);
}

/* Opaque black, in floats. It takes no memory and no time. */
GstCLMemory *
gst_cl_recipe_new_blank (gint width, gint height, GstCLArena *arena)
{
  GstCLRecipe *recipe = recipe_new_blank (width, height);

  return gst_cl_memory_new_pending (arena, &recipe->source_info, &recipe->pending);
}

/* A pending frame of squares in two colours. */
GstCLMemory *
gst_cl_recipe_new_checker (
    const GstCLFrameInfo *info, const gdouble even[4], const gdouble odd[4], GstCLArena *arena)
{
  static GstCLBuiltin checker = { "border.cl", "gst_cl_checker", GST_CL_OP_POINT };
  g_autoptr (GstCLMemory) blank = gst_cl_recipe_new_blank (info->width, info->height, arena);
  g_autoptr (GstCLStep) step =
      gst_cl_step_new (gst_cl_builtin_get_op (&checker), &blank->info, info);

  gst_cl_step_set (step, "even", even, 4);
  gst_cl_step_set (step, "odd", odd, 4);
  return gst_cl_recipe_apply (blank, step, NULL, (GstCLFrameTime){ 0 }, arena, NULL);
}

GstCLMemory *
gst_cl_recipe_new_flat (const GstCLFrameInfo *info, const gdouble rgba[4], GstCLArena *arena)
{
  return gst_cl_recipe_new_checker (info, rgba, rgba, arena);
}
