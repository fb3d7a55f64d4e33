/* The workloads, each with its reference and its peers, which do the same job or less. */
#include "bench.h"

#include "support/light.h"

#define GAIN "clfilter pixel=\"c.xyz *= 1.01f\""
#define TIMES_8(element) \
  element " ! " element " ! " element " ! " element " ! " element " ! " element " ! " element \
          " ! " element

static Color
gain (const Picture *input, gint x, gint y)
{
  Color c = PIXEL (input, x, y);

  return (Color){ c.r * 1.01, c.g * 1.01, c.b * 1.01, c.a };
}

static GstBuffer *
one_gain (const GstVideoInfo *in, const GstVideoInfo *out, GstBuffer *input, gboolean fused)
{
  return frame_filter (in, input, gain);
}

/* RGBA's components are independent, so a table does it. A tie rounds either way in floats, and the
 * unfused chain can meet only one: 50, 150 and 250 are more than eight steps apart. */
static GstBuffer *
eight_gains (const GstVideoInfo *in, const GstVideoInfo *out, GstBuffer *input, gboolean fused)
{
  guint8 table[256], *bytes;
  gsize size;

  for (guint code = 0; code < 256; code++) {
    gdouble value = code;

    for (guint stage = 0; stage < 8; stage++)
      value = MIN (fused ? value * 1.01 : (gint) (value * 1.01 + 0.5), 255);
    table[code] = (guint8) (value + 0.5);
  }
  gst_buffer_extract_dup (input, 0, in->size, (gpointer *) &bytes, &size);
  for (gsize i = 0; i < size; i++)
    bytes[i] = i % 4 == 3 ? bytes[i] : table[bytes[i]];
  return gst_buffer_new_wrapped (bytes, size);
}

/* Planes are sampled one by one, each at its own siting, and the result is converted. */
static GstBuffer *
letterboxed (const GstVideoInfo *in, const GstVideoInfo *out, GstBuffer *input, gboolean fused)
{
  gint height = out->width * in->height / in->width, top = (out->height - height) / 2;
  gdouble ratio = (gdouble) in->width / out->width;
  g_autoptr (Picture) picture = picture_new (out->width, out->height);
  GstVideoFrame frame;

  g_assert_true (gst_video_frame_map (&frame, in, input, GST_MAP_READ));
  FOR_EACH_PIXEL (picture, x, y)
    PIXEL (picture, x, y) = y < top || y >= top + height
        ? (Color){ .a = 1 }
        : frame_sample (&frame, (x + 0.5) * ratio, (y - top + 0.5) * ratio);
  gst_video_frame_unmap (&frame);
  return picture_write (picture, out, CHROMA_SITED);
}

/* Frames are rounded where the plugin's passes end: before the blur and after it. */
static GstBuffer *
camera_chain (const GstVideoInfo *in, const GstVideoInfo *out, GstBuffer *input, gboolean fused)
{
  guint8 *bytes;
  gsize size;

  gst_buffer_extract_dup (input, 0, in->size, (gpointer *) &bytes, &size);
  for (gsize i = 1; i < size; i += 2)
    bytes[i] = (guint8) (CLAMP (128 + (bytes[i] - 128) * 1.2, 0, 255) + 0.5);

  g_autoptr (GstBuffer) saturated = gst_buffer_new_wrapped (bytes, size);
  g_autoptr (Picture) picture = picture_read (in, saturated, CHROMA_REPEAT);
  g_autoptr (Picture) flipped = picture_new (in->width, in->height);
  FOR_EACH_PIXEL (flipped, x, y)
    PIXEL (flipped, x, y) = PIXEL (picture, in->width - 1 - x, y);

  g_autoptr (Picture) blurred = picture_blur (flipped, 2);
  g_autoptr (GstBuffer) soft = picture_write (blurred, in, CHROMA_REPEAT);
  return letterboxed (in, out, soft, fused);
}

static GstBuffer *
four_by_four (const GstVideoInfo *in, const GstVideoInfo *out, GstBuffer *input, gboolean fused)
{
  GstVideoInfo small =
      video_info ("NV12", out->width / 4, out->height / 4, "colorimetry=bt709,chroma-site=mpeg2");
  g_autoptr (GstBuffer) tile = letterboxed (in, &small, input, fused);
  g_autoptr (Picture) picture = picture_read (&small, tile, CHROMA_REPEAT);
  g_autoptr (Picture) wall = picture_new (out->width, out->height);
  GstVideoInfo like_input = *out;

  FOR_EACH_PIXEL (wall, x, y)
    PIXEL (wall, x, y) = PIXEL (picture, x % small.width, y % small.height);
  like_input.colorimetry = in->colorimetry;
  return picture_write (wall, &like_input, CHROMA_REPEAT);
}

static GstBuffer *
tone_mapped (const GstVideoInfo *in, const GstVideoInfo *out, GstBuffer *input, gboolean fused)
{
  gdouble ratio = (gdouble) in->width / out->width;
  g_autoptr (Picture) picture = picture_new (out->width, out->height);
  GstVideoFrame frame;

  g_assert_true (gst_video_frame_map (&frame, in, input, GST_MAP_READ));
  FOR_EACH_PIXEL (picture, x, y)
    PIXEL (picture, x, y) = tone_map (
        color_apply (frame_sample (&frame, (x + 0.5) * ratio, (y + 0.5) * ratio), pq_to_nits),
        1000);
  gst_video_frame_unmap (&frame);
  return picture_write (picture, out, CHROMA_SITED);
}

/* GL scales only RGBA, and has no borders. */
#define CONVERTERS \
  { \
    { "CUDA", "cudaupload", "cudaconvertscale", "cudadownload" }, \
        { "GL", "glupload", "glcolorconvert ! glcolorscale ! glcolorconvert", "gldownload" }, \
    { \
      "CPU", "identity", "videoconvertscale n-threads=0", "identity" \
    } \
  }

const Workload workloads[] = {
  { "roundtrip", { "NV12", 3840, 2160 }, { "NV12", 3840, 2160 }, GAIN, one_gain,
      { { "CUDA", "cudaupload", "video/x-raw(memory:CUDAMemory)", "cudadownload" },
          { "GL", "glupload",
              "glcolorconvert ! video/x-raw(memory:GLMemory),format=RGBA ! glcolorconvert",
              "gldownload" } },
      0 },
  { "chain8", { "RGBA", 3840, 2160 }, { "RGBA", 3840, 2160 }, TIMES_8 (GAIN), eight_gains,
      { { "GL", "glupload", TIMES_8 ("glcolorbalance contrast=1.01"), "gldownload" } }, 8 },
  { "convert", { "NV12", 3840, 2160 }, { "RGBA", 1920, 1080 }, "clconvert", letterboxed, CONVERTERS,
      -1, "CPU", 1.3, 2 },
  { "detect", { "NV12", 1920, 1080 }, { "RGB", 640, 640 }, "clconvert", letterboxed, CONVERTERS, -1,
      "CPU", 0.9, 1.5 },
  { "camera", { "YUY2", 1920, 1080 }, { "NV12", 1280, 720 }, CAMERA_FILTERS, camera_chain,
      { { "GL", "glupload",
          "glcolorconvert ! glcolorbalance saturation=1.2 ! gleffects_blur ! glcolorscale ! "
          "glcolorconvert",
          "gldownload" } },
      -1 },
  { "mosaic", { "NV12", 1920, 1080 }, { "NV12", 3840, 2160 }, "clcompositor", four_by_four,
      { { "CUDA", "cudaupload", "cudacompositor", "cudadownload" },
          { "GL", "glupload ! glcolorconvert", "glvideomixerelement",
              "glcolorconvert ! gldownload" },
          { "CPU", "identity", "compositor", "identity" } },
      -1, "CPU", 1, 2, 4 },
  /* FFmpeg has no scaler for OpenCL, so its gain kernel cuts out a part, before the costlier step.
   */
  { "hdr", { "P010_10LE", 3840, 2160, HDR10 }, { "NV12", 1920, 1080, "colorimetry=bt709" },
      "clconvert", tone_mapped,
      .ffmpeg_filters = "program_opencl=GAIN:gain:size=1920x1080,"
                        "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc,"
                        "tonemap_opencl=tonemap=hable:t=bt709:p=bt709:m=bt709:format=nv12" },
  { "small", { "NV12", 64, 64 }, { "RGBA", 64, 64 }, "clconvert", letterboxed,
      { { "CUDA", "cudaupload", "cudaconvert", "cudadownload" } }, -1, .is_small = TRUE },
  { NULL },
};

GstVideoInfo
shape_info (Shape shape)
{
  return video_info (shape.format, shape.width, shape.height, shape.more_caps);
}
