/* The least, the greatest and the median of a small square of pixels, for each component. */

GST_CL_INLINE gst_cl_value
gst_cl_least (gst_cl_value a, gst_cl_value b)
{
  return GST_CL_EITHER (MIN, a, b);
}

GST_CL_INLINE gst_cl_value
gst_cl_greatest (gst_cl_value a, gst_cl_value b)
{
  return GST_CL_EITHER (MAX, a, b);
}

#define GST_CL_EXTREME(a, b) (dilate ? gst_cl_greatest (a, b) : gst_cl_least (a, b))

/* Of five pixels along one axis: this one, and those at two distances on each side. */
GST_CL_INLINE gst_cl_value
gst_cl_extreme (GST_CL_INPUT, int2 pos, const int2 axis, const int dilate, int2 distances)
{
  gst_cl_value c = GST_CL_FETCH_VALUE (pos.x, 0, pos.y);

  GST_CL_UNROLL
  for (int k = 0; k < 4; k++) {
    int offset = (k & 1 ? distances.x : distances.y) * (k & 2 ? 1 : -1);

    c = GST_CL_EXTREME (c, GST_CL_FETCH_VALUE (pos.x, offset * axis.x, pos.y + offset * axis.y));
  }
  return c;
}

/* Row by row, so that pixels above each other share that work. */
GST_CL_INLINE gst_cl_value
gst_cl_extreme_3x3 (GST_CL_INPUT, int2 pos, const int rows, const int dilate)
{
  gst_cl_value c[3];

  GST_CL_UNROLL
  for (int i = 0; i < 3; i++) {
    int y = pos.y + (i - 1) * rows;

    c[i] = GST_CL_EXTREME (GST_CL_FETCH_VALUE (pos.x, -1, y), GST_CL_FETCH_VALUE (pos.x, 0, y));
    c[i] = GST_CL_EXTREME (c[i], GST_CL_FETCH_VALUE (pos.x, 1, y));
  }
  return GST_CL_EXTREME (GST_CL_EXTREME (c[0], c[1]), c[2]);
}

GST_CL_INLINE gst_cl_value
gst_cl_middle (gst_cl_value a, gst_cl_value b, gst_cl_value c)
{
  return gst_cl_greatest (gst_cl_least (a, b), gst_cl_least (gst_cl_greatest (a, b), c));
}

/* With each row sorted, the median of nine is the middle of these three. */
GST_CL_INLINE gst_cl_value
gst_cl_median_3x3 (GST_CL_INPUT, int2 pos, const int rows)
{
  gst_cl_value lows[3], middles[3], highs[3];

  GST_CL_UNROLL
  for (int i = 0; i < 3; i++) {
    int y = pos.y + (i - 1) * rows;
    gst_cl_value a = GST_CL_FETCH_VALUE (pos.x, -1, y), b = GST_CL_FETCH_VALUE (pos.x, 0, y),
                 c = GST_CL_FETCH_VALUE (pos.x, 1, y);

    lows[i] = gst_cl_least (gst_cl_least (a, b), c);
    highs[i] = gst_cl_greatest (gst_cl_greatest (a, b), c);
    middles[i] = gst_cl_middle (a, b, c);
  }
  return gst_cl_middle (gst_cl_greatest (gst_cl_greatest (lows[0], lows[1]), lows[2]),
      gst_cl_middle (middles[0], middles[1], middles[2]),
      gst_cl_least (gst_cl_least (highs[0], highs[1]), highs[2]));
}

/* Sorts five values that lie `step` apart. The compiler drops what is not used. */
GST_CL_INLINE void
gst_cl_sort_five (gst_cl_value *p, int step)
{
#define GST_CL_ORDER(i, j) \
  low = gst_cl_least (p[i * step], p[j * step]), \
  p[j * step] = gst_cl_greatest (p[i * step], p[j * step]), p[i * step] = low
  gst_cl_value low;

  GST_CL_ORDER (0, 3), GST_CL_ORDER (1, 4), GST_CL_ORDER (0, 2), GST_CL_ORDER (1, 3),
      GST_CL_ORDER (0, 1);
  GST_CL_ORDER (2, 4), GST_CL_ORDER (1, 2), GST_CL_ORDER (3, 4), GST_CL_ORDER (2, 3);
#undef GST_CL_ORDER
}

/* With the rows sorted and then the columns, the median of 25 is the middle of three: the median of
 * the rising diagonal, and the nearest value of the diagonal on each side of it. */
GST_CL_INLINE gst_cl_value
gst_cl_median_5x5 (GST_CL_INPUT, int2 pos, const int rows)
{
  gst_cl_value p[25];

#define GST_CL_SORT_ROW(i) \
  GST_CL_UNROLL \
  for (int j = 0; j < 5; j++) \
    p[5 * j + i] = GST_CL_FETCH_VALUE (pos.x, j - 2, pos.y + (i - 2) * rows); \
  gst_cl_sort_five (p + i, 5)
#if GST_CL_FEW_REGISTERS
  /* Intel's compiler does not unroll the loop below, and so keeps `p` in memory. */
  GST_CL_SORT_ROW (0);
  GST_CL_SORT_ROW (1);
  GST_CL_SORT_ROW (2);
  GST_CL_SORT_ROW (3);
  GST_CL_SORT_ROW (4);
#else
  GST_CL_UNROLL
  for (int i = 0; i < 5; i++) {
    GST_CL_SORT_ROW (i);
  }
#endif
#undef GST_CL_SORT_ROW
  GST_CL_UNROLL
  for (int j = 0; j < 5; j++)
    gst_cl_sort_five (p + 5 * j, 1);
  gst_cl_sort_five (p + 4, 4);
  return gst_cl_middle (
      gst_cl_greatest (gst_cl_greatest (p[3], p[7]), gst_cl_greatest (p[11], p[15])), p[12],
      gst_cl_least (gst_cl_least (p[9], p[13]), gst_cl_least (p[17], p[21])));
}
