/* A recipe is a pending frame: a real frame's storage, and the steps still to be applied to it.
 * Its steps never change, so the branches of a tee can each extend the same one. */
#pragma once

#include "gstclpass.h"
#include "memory/gstclmemory.h"

typedef struct _GstCLRecipe GstCLRecipe;

GstCLMemory *gst_cl_recipe_apply (GstCLMemory *frame, const GstCLStep *step,
    GstCLMemory *const *sides, GstCLFrameTime moment, GstCLArena *arena, GError **error);
GstCLMemory *gst_cl_recipe_compute (GstCLMemory *frame, const GstCLStep *step,
    GstCLMemory *const *sides, GstCLFrameTime moment, GstCLArena *arena, GError **error);
GstCLMemory *gst_cl_recipe_wrap (
    GstCLStorage *storage, const GstCLFrameInfo *info, GstCLArena *arena);
GstCLMemory *gst_cl_recipe_new_blank (gint width, gint height, GstCLArena *arena);
GstCLMemory *gst_cl_recipe_new_checker (
    const GstCLFrameInfo *info, const gdouble even[4], const gdouble odd[4], GstCLArena *arena);
GstCLMemory *gst_cl_recipe_new_flat (
    const GstCLFrameInfo *info, const gdouble rgba[4], GstCLArena *arena);

GstCLStorage *gst_cl_recipe_copy_to_buffer (GstCLMemory *frame, GstCLArena *arena, GError **error);

GstCLRecipe *gst_cl_recipe_of (GstCLMemory *frame, GstCLArena *arena, GError **error);
void gst_cl_recipe_get_pass (const GstCLRecipe *recipe, GstCLPass *pass);
void gst_cl_recipe_unref (GstCLRecipe *recipe);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLRecipe, gst_cl_recipe_unref)
