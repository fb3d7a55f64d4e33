/* A pass whose operation works in groups: each work-group makes one row of a table. On a CPU a
 * group is a single work-item, which needs no barrier and no atomic operation.
 *
 * `shared` is an argument, because PoCL crashes on a local array that reaches a function which it
 * has not inlined. */

kernel void
gst_cl_pass (GST_CL_KERNEL_PARAMETERS, local float4 *shared)
{
  GST_CL_BEGIN;
  int row = get_global_id (1);

  /* A launch that is only to have code generated has a table of no rows. */
  if (row < gst_cl_n->dst.height)
    gst_cl_group (
        GST_CL_ARGS, (global float *) GST_CL_ROW (dst, 0, row), (local float *) shared, 0, row);
}
