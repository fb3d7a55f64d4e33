/* Lays a sketch over the picture. gstclsketch.c describes the table. */

#define GST_CL_TILE_BITS 3

/* `columns` is the tiles in a row. The three rows of a matrix turn RGB into what the frame stores.
 */
GST_CL_INLINE float4
gst_cl_sketch (float4 c, int2 pos, global const float *table, int columns, float4 first,
    float4 second, float4 third)
{
  global const int *words = (global const int *) table;
  int inside = (1 << GST_CL_TILE_BITS) - 1;
  int tile = words[(pos.y >> GST_CL_TILE_BITS) * columns + (pos.x >> GST_CL_TILE_BITS)];
  int argb = words[tile + ((pos.y & inside) << GST_CL_TILE_BITS) + (pos.x & inside)];
  float4 rgb = (float4) ((argb >> 16 & 255) * (1.f / 255), (argb >> 8 & 255) * (1.f / 255),
      (argb & 255) * (1.f / 255), 1.f);

  return gst_cl_pick (argb != 0,
      (float4) (gst_cl_affine (rgb, first), gst_cl_affine (rgb, second), gst_cl_affine (rgb, third),
          1.f),
      c);
}
