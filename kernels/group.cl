/* What work-items that share memory may use. This follows prelude.cl in every program. */

/* For an operation that works in groups. `result` is its row of the table, and `shared` is the
 * group's own 4096 floats. GST_CL_FOR_EACH shares out a loop among the group, whose work-items see
 * each other's writes to `shared` after a GST_CL_BARRIER. GST_CL_COUNT adds 1 to a uint there. */
#define GST_CL_GROUP global float *restrict result, local float *shared
#if GST_CL_FOR_CPU
#define GST_CL_FOR_EACH(i, count) for (int i = 0; i < (count); i++)
#define GST_CL_BARRIER
#define GST_CL_COUNT(counter) (counter)++
#else
#define GST_CL_FOR_EACH(i, count) \
  for (int i = get_local_id (0); i < (count); i += get_local_size (0))
#define GST_CL_BARRIER barrier (CLK_LOCAL_MEM_FENCE)
#define GST_CL_COUNT(counter) atomic_inc (&(counter))
#endif

/* The whole group must call these two, which use so many words at the start of `shared`. A group
 * has 256 work-items at most. Each call is a barrier too. */
#define GST_CL_GROUP_WORDS (4 * (256 + 16))

/* The sum of all work-items' parts, which is added in the same order every time. */
GST_CL_INLINE float4
gst_cl_group_sum (local float *shared, float4 part)
{
#if !GST_CL_FOR_CPU
  local float4 *parts = (local float4 *) shared;

  parts[16 + get_local_id (0)] = part;
  GST_CL_BARRIER;
  GST_CL_FOR_EACH (i, 16) {
    float4 sum = 0.f;

    for (int k = i; k < get_local_size (0); k += 16)
      sum += parts[16 + k];
    parts[i] = sum;
  }
  GST_CL_BARRIER;
  part = 0.f;
#if GST_CL_FEW_REGISTERS
  /* Unrolled, AMD's compiler holds the parts of several sums before it adds any. */
#pragma nounroll
#endif
  for (int i = 0; i < 16; i++)
    part += parts[i];
#endif
  return part;
}

/* The index of the least of at least 16 values. */
GST_CL_INLINE int
gst_cl_group_find_least (local float *shared, local const float *values, int count)
{
  local int *bests = (local int *) shared;

  GST_CL_BARRIER;
  GST_CL_FOR_EACH (i, 16) {
    int best = i;

    for (int k = i + 16; k < count; k += 16)
      best = values[k] < values[best] ? k : best;
    bests[i] = best;
  }
  GST_CL_BARRIER;

  int best = bests[0];
  for (int i = 1; i < 16; i++)
    best = values[bests[i]] < values[best] ? bests[i] : best;
  GST_CL_BARRIER;
  return best;
}
