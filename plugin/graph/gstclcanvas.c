/* Paints layers into windows of one frame. */
#include "gstclcanvas.h"

#include "gstclnode.h"

/* The right and the bottom are outside. */
typedef struct {
  gint left, top, right, bottom;
} Box;

/* Where a layer's pass finds what lies under its picture. */
typedef enum {
  /* Nothing shows through. */
  UNDER_NOTHING,
  UNDER_CANVAS,
  /* These compute it, which saves writing it and reading it back. */
  UNDER_SQUARES,
  UNDER_LAYER_BELOW,
} Under;

typedef struct {
  GstCLMemory *picture;
  gint x, y;
  gdouble opacity;
  GstCLOperator mode;
  /* The chroma cells that the picture touches, and those in which nothing shows through it. */
  Box window, hides;
  Under under;
  /* What is painted into the window. NULL if the layer is hidden. */
  GstCLRecipe *recipe;
} Layer;

struct _GstCLCanvas {
  GstCLFrameInfo info;
  GArray *layers;
  /* Set if the background is squares of these colours. */
  gboolean has_squares;
  gdouble even[4], odd[4];
};

static void
layer_clear (Layer *layer)
{
  gst_cl_memory_unref (layer->picture);
  g_clear_pointer (&layer->recipe, gst_cl_recipe_unref);
}

/* The result will have the background's format and size. */
GstCLCanvas *
gst_cl_canvas_new (GstCLMemory *background)
{
  GstCLCanvas *canvas = g_atomic_rc_box_alloc0 (sizeof *canvas);

  canvas->info = background->info;
  canvas->layers = g_array_new (FALSE, FALSE, sizeof (Layer));
  gst_cl_canvas_add (canvas, background, 0, 0, 1, GST_CL_OPERATOR_SOURCE);
  return canvas;
}

/* The background is squares in two colours. */
GstCLCanvas *
gst_cl_canvas_new_checker (
    const GstCLFrameInfo *info, const gdouble even[4], const gdouble odd[4], GstCLArena *arena)
{
  g_autoptr (GstCLMemory) background = gst_cl_recipe_new_checker (info, even, odd, arena);
  GstCLCanvas *canvas = gst_cl_canvas_new (background);

  canvas->has_squares = TRUE;
  memcpy (canvas->even, even, sizeof canvas->even);
  memcpy (canvas->odd, odd, sizeof canvas->odd);
  if (!gst_cl_format_has_alpha (info->format))
    canvas->even[3] = canvas->odd[3] = 1;
  return canvas;
}

void
gst_cl_canvas_free (GstCLCanvas *canvas)
{
  for (guint i = 0; i < canvas->layers->len; i++)
    layer_clear (&g_array_index (canvas->layers, Layer, i));
  g_array_unref (canvas->layers);
  g_atomic_rc_box_release (canvas);
}

/* The nearest line of the grid, on which the canvas's far edge always counts as lying. */
static gint
snap (gint64 position, gint grid, gint size, gboolean upwards)
{
  gint inside = (gint) CLAMP (position, 0, size);

  return inside == size ? size : MIN (GST_ROUND_DOWN_N (inside + upwards * (grid - 1), grid), size);
}

static Box
cells_of (const GstCLFrameInfo *canvas, const Layer *layer, gboolean whole_only)
{
  gint across = gst_cl_frame_info_grid_x (canvas), down = gst_cl_frame_info_grid_y (canvas);

  return (Box){ snap (layer->x, across, canvas->width, whole_only),
    snap (layer->y, down, canvas->height, whole_only),
    snap (layer->x + layer->picture->info.width, across, canvas->width, !whole_only),
    snap (layer->y + layer->picture->info.height, down, canvas->height, !whole_only) };
}

static gboolean
is_same_box (Box a, Box b)
{
  return memcmp (&a, &b, sizeof a) == 0;
}

/* Then a layer's window never reaches beyond its picture. */
static gboolean
has_no_grid (const GstCLFrameInfo *canvas)
{
  return gst_cl_frame_info_grid_x (canvas) * gst_cl_frame_info_grid_y (canvas) == 1;
}

/* Whether the picture can be a side of the pass below. */
static gboolean
can_join (const Layer *layer, const Layer *below)
{
  const GstCLFrameInfo *in = &layer->picture->info;

  return (below->under == UNDER_NOTHING || below->under == UNDER_SQUARES) &&
      is_same_box (below->window,
          (Box){ layer->x, layer->y, layer->x + in->width, layer->y + in->height }) &&
      !gst_cl_memory_is_pending (layer->picture);
}

/* Only the lowest picture computes the squares, so that one which moves onto another builds
 * nothing. */
static Under
find_under (const GstCLCanvas *canvas, const Layer *layer)
{
  guint n_below = canvas->layers->len;

  if (layer->opacity == 1 && is_same_box (layer->window, layer->hides))
    return UNDER_NOTHING;
  if (!has_no_grid (&canvas->info))
    return UNDER_CANVAS;
  if (canvas->has_squares && n_below == 1)
    return UNDER_SQUARES;
  return can_join (layer, &g_array_index (canvas->layers, Layer, n_below - 1)) ? UNDER_LAYER_BELOW
                                                                               : UNDER_CANVAS;
}

/* Puts the picture, unscaled, above all that is there. It may lie anywhere and have any format. */
void
gst_cl_canvas_add (GstCLCanvas *canvas, GstCLMemory *picture, gint64 x, gint64 y, gdouble opacity,
    GstCLOperator mode)
{
  if (x >= canvas->info.width || y >= canvas->info.height || x + picture->info.width <= 0 ||
      y + picture->info.height <= 0 || opacity <= 0)
    return;

  Layer layer = { gst_cl_memory_ref (picture), (gint) x, (gint) y, opacity, mode };
  layer.window = cells_of (&canvas->info, &layer, FALSE);
  if (mode == GST_CL_OPERATOR_SOURCE ||
      (opacity == 1 && !gst_cl_format_has_alpha (picture->info.format)))
    layer.hides = cells_of (&canvas->info, &layer, TRUE);
  layer.under = find_under (canvas, &layer);
  if (layer.under == UNDER_SQUARES || layer.under == UNDER_LAYER_BELOW)
    layer.hides = layer.window;
  g_array_append_vals (canvas->layers, &layer, 1);
}

/* Whether the layers from `first` on hide all of the box between them. */
static gboolean
is_hidden (const GArray *layers, guint first, Box box)
{
  if (box.left >= box.right || box.top >= box.bottom)
    return TRUE;

  for (guint i = first; i < layers->len; i++) {
    const Box *hides = &g_array_index (layers, Layer, i).hides;
    Box both = { MAX (box.left, hides->left), MAX (box.top, hides->top),
      MIN (box.right, hides->right), MIN (box.bottom, hides->bottom) };

    if (both.left < both.right && both.top < both.bottom)
      return is_hidden (layers, i + 1, (Box){ box.left, box.top, box.right, both.top }) &&
          is_hidden (layers, i + 1, (Box){ box.left, both.top, both.left, both.bottom }) &&
          is_hidden (layers, i + 1, (Box){ both.right, both.top, box.right, both.bottom }) &&
          is_hidden (layers, i + 1, (Box){ box.left, both.bottom, box.right, box.bottom });
  }
  return FALSE;
}

/* Takes over the frame, which may be NULL, and the step. */
static GstCLMemory *
extend (GstCLMemory *frame, GstCLStep *step, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLMemory) before = frame;
  g_autoptr (GstCLStep) owned = step;

  return before ? gst_cl_recipe_apply (before, owned, NULL, (GstCLFrameTime){ 0 }, arena, error)
                : NULL;
}

static GstCLStep *
new_blend (const GstCLCanvas *canvas, const Layer *layer, const GstCLFrameInfo *in,
    const GstCLFrameInfo *window)
{
  static GstCLBuiltin blends[] = {
    [UNDER_CANVAS] = { "border.cl", "gst_cl_blend", GST_CL_OP_POINT, .n_sides = 1 },
    [UNDER_SQUARES] = { "border.cl", "gst_cl_mix_with_squares", GST_CL_OP_POINT },
    [UNDER_LAYER_BELOW] = { "border.cl", "gst_cl_put_side_on", GST_CL_OP_POINT, .n_sides = 1 },
  };
  GstCLStep *step = gst_cl_step_new (gst_cl_builtin_get_op (&blends[layer->under]), in, window);

  if (layer->under == UNDER_SQUARES) {
    GST_CL_STEP_SET (step, "corner", layer->window.left, layer->window.top);
    gst_cl_step_set (step, "even", canvas->even, 4);
    gst_cl_step_set (step, "odd", canvas->odd, 4);
  } else if (layer->under == UNDER_CANVAS) {
    GST_CL_STEP_SET (step, "picture", layer->x - layer->window.left, layer->y - layer->window.top,
        layer->picture->info.width, layer->picture->info.height);
  }
  GST_CL_STEP_SET (step, "opacity", layer->opacity);
  GST_CL_STEP_SET (step, "mode", layer->mode);
  return step;
}

/* The pending frame that fills the layer's window. */
static GstCLMemory *
fit_to_window (const GstCLCanvas *canvas, const Layer *layer, GstCLArena *arena, GError **error)
{
  const GstCLFrameInfo *in = &layer->picture->info;
  gint x = layer->x - layer->window.left, y = layer->y - layer->window.top;
  GstCLFrameInfo window = gst_cl_frame_info_resized (&canvas->info,
      layer->window.right - layer->window.left, layer->window.bottom - layer->window.top);
  GstCLMemory *frame = gst_cl_memory_ref (layer->picture);
  gboolean copies = layer->under == UNDER_NOTHING;

  if (copies && (in->width != window.width || in->height != window.height))
    return extend (frame, gst_cl_step_new_crop (in, &window, -x, -y), arena, error);
  if (copies)
    return gst_cl_frame_info_equal (in, &window)
        ? frame
        : extend (frame, gst_cl_step_new (NULL, in, &window), arena, error);

  /* One program wherever the picture is, so that moving it builds nothing. A crop needs no clamp,
   * and so a CPU loads many of its pixels at once. */
  GstCLFrameInfo placed = gst_cl_frame_info_in_floats (in, window.width, window.height);
  GstCLStep *step = has_no_grid (&canvas->info) ? gst_cl_step_new_crop (in, &placed, -x, -y)
                                                : gst_cl_step_new_place (in, &placed, x, y);
  step->keeps_chroma = FALSE;
  frame = extend (frame, step, arena, error);
  return extend (frame, new_blend (canvas, layer, &placed, &window), arena, error);
}

/* The same for a layer that joins the one below. */
static GstCLMemory *
join_below (const GstCLCanvas *canvas, const Layer *layer, GstCLArena *arena, GError **error)
{
  g_autoptr (GstCLMemory) below = fit_to_window (canvas, layer - 1, arena, error);

  if (!below)
    return NULL;

  g_autoptr (GstCLStep) step = new_blend (canvas, layer, &below->info, &below->info);
  return gst_cl_recipe_apply (below, step, &layer->picture, (GstCLFrameTime){ 0 }, arena, error);
}

static void
paint_layer (const Layer *layer, GstCLStorage *target, GstCLBatch *batch)
{
  GstCLPass pass;

  gst_cl_recipe_get_pass (layer->recipe, &pass);
  pass.target = (GstCLEnd){ pass.target.info, target, layer->window.left, layer->window.top };
  pass.in_place = layer->under == UNDER_CANVAS;
  if (pass.in_place)
    pass.sides[0] = pass.target;
  gst_cl_pass_enqueue (&pass, batch);
}

GstCLMemory *
gst_cl_canvas_paint (GstCLCanvas *canvas, GstCLArena *arena, GError **error)
{
  Layer *layers = (Layer *) canvas->layers->data;
  GstCLBatch batch;

  if (canvas->layers->len == 1)
    return gst_cl_memory_ref (layers[0].picture);
  for (guint i = 0; i < canvas->layers->len; i++) {
    if (is_hidden (canvas->layers, i + 1, layers[i].window))
      continue;

    g_autoptr (GstCLMemory) frame =
        (layers[i].under == UNDER_LAYER_BELOW ? join_below : fit_to_window) (
            canvas, &layers[i], arena, error);
    layers[i].recipe = frame ? gst_cl_recipe_of (frame, arena, error) : NULL;
    if (!layers[i].recipe)
      return NULL;
  }

  /* A buffer, because an image cannot be read and written by one kernel. */
  gst_cl_batch_begin (&batch, arena, GST_CL_QUEUE_COMPUTE);
  g_autoptr (GstCLStorage) target =
      gst_cl_storage_new (arena, GST_CL_STORAGE_BUFFER, &canvas->info, &batch.error);
  for (guint i = 0; i < canvas->layers->len; i++) {
    /* Nothing hides the top layer. */
    batch.goes_on = i + 1 < canvas->layers->len;
    if (layers[i].recipe)
      paint_layer (&layers[i], target, &batch);
  }
  if (!gst_cl_batch_submit (&batch, error))
    return NULL;
  return gst_cl_memory_new_on_device (arena, &canvas->info, g_steal_pointer (&target));
}
