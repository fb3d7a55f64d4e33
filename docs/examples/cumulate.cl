/* Turns a histogram into the curve that equalises it: for each value, the share of the pixels that
 * are no brighter. Only the first row's work-items have anything to do. */

kernel void
cumulate (global const uint *counts, int counts_length, global float *result, int width, int height)
{
  if (get_global_id (1) > 0)
    return;
  for (int value = get_global_id (0); value < counts_length; value += width) {
    uint sum = 0;

    for (int i = 0; i <= value; i++)
      sum += counts[i];
    result[value] = (float) sum / (width * height);
  }
}
