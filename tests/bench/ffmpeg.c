/* Times FFmpeg: its OpenCL filters on a GPU, and its own code on a CPU. */
#include "bench.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const gchar gain_kernel[] =
    "kernel void gain (write_only image2d_t dst, unsigned int index, read_only image2d_t src) {\n"
    "  const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;\n"
    "  int2 p = (int2) (get_global_id (0), get_global_id (1));\n"
    "  float4 c = read_imagef (src, sampler, p);\n"
    "  c.xyz *= 1.01f;\n"
    "  write_imagef (dst, p, c);\n"
    "}\n";

/* One 1080p frame of noise. */
#define STILL(format) "color=gray:size=1920x1080,trim=end_frame=1,noise=alls=100,format=" format
#define CROSS "0 -1 0 -1 5 -1 0 -1 0"
#define ERODE "erosion_opencl"
#define MAP(axis, size) STILL ("grayf32") ",geq=lum=0.05+0.9*" axis "/" size ",hwupload[" axis "];"
#define SCALE(method) "scale=1280:720:threads=0:flags=" method
#define VIEW "output=flat:w=1920:h=1080:interp=line"

/* In `opencl`, GAIN stands for the file of the gain kernel. There is no Gaussian for OpenCL, so a
 * box of the same reach stands for it. `native` gets the format that its filters work in. */
static const struct {
  const gchar *operation, *opencl, *format, *native;
} jobs[] = {
  { "pixel code", "program_opencl=GAIN:gain", "rgba", "lutrgb=val*1.01:val*1.01:val*1.01" },
  { "pixel code, five taps", NULL, "gbrap", "convolution=" CROSS ":" CROSS ":" CROSS ":" CROSS },
  { "NV12 to RGBA", NULL, "nv12", "scale=threads=0:flags=bilinear,format=rgba" },
  { "tone mapping", NULL, "yuv420p10le",
      "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc,zscale=t=linear,"
      "format=gbrpf32le,zscale=p=bt709,"
      "tonemap=hable,zscale=t=bt709:m=bt709:r=tv,format=yuv420p" },
  { "deinterlace", NULL, "yuv420p", "bwdif=send_frame" },
  { "to 720p, bilinear2", NULL, "rgba", SCALE ("bilinear") },
  { "to 720p, catrom", NULL, "rgba", SCALE ("bicubic") },
  { "to 720p, lanczos", NULL, "rgba", SCALE ("lanczos") },
  { "flip", NULL, "rgba", "hflip" },
  { "quarter turn", "transpose_opencl=clock", "rgba", "transpose=clock" },
  { "balance", NULL, "yuv420p", "eq=saturation=1.2:gamma=1.1" },
  { "chroma key", NULL, "rgba", "colorkey=green:0.3:0.1,despill" },
  { "3D LUT of 33", NULL, "rgba", "lut3d=lut.cube" },
  { "blur, sigma 2", "avgblur_opencl=6", "gbrap", "gblur=2" },
  { "blur, sigma 10", "avgblur_opencl=30", "gbrap", "gblur=10" },
  { "sharpen", "unsharp_opencl=7:7" },
  { "erode, radius 1", ERODE, "gbrap", "erosion" },
  { "erode, radius 5", ERODE "," ERODE "," ERODE "," ERODE "," ERODE },
  { "denoise", NULL, "yuv420p", "hqdn3d" },
  { "automatic color", NULL, "gbrpf32le", "grayworld" },
  { "stabilize", NULL, "yuv420p", "deshake" },
  { "undistort", "null[in];" MAP ("X", "W") MAP ("Y", "H") "[in][X][Y]remap_opencl" },
  { "fisheye view", NULL, "yuv420p", "v360=fisheye:ih_fov=190:iv_fov=190:pitch=-40:" VIEW },
  { "360 degree view", NULL, "yuv420p", "v360=equirect:yaw=170:pitch=10:" VIEW },
  { "blend two", "split,overlay_opencl" },
  { CAMERA_CHAIN, NULL, "yuyv422",
      "eq=saturation=1.2,hflip,gblur=2," SCALE ("bilinear") ",format=nv12" },
};

typedef struct {
  gdouble wall, cpu;
  /* A frame's shortest time between the graph's two bench filters. */
  gdouble least;
} Times;

static gdouble
number_after (const gchar *log, const gchar *label)
{
  const gchar *found = g_strrstr (log, label);

  return found ? g_ascii_strtod (found + strlen (label), NULL) : 0;
}

/* All are 0 if FFmpeg is missing or refuses. */
static Times
run (const Device *device, const gchar *graph, guint n_frames)
{
  g_autofree gchar *options = device->is_gpu
      ? g_strdup_printf (
            "-init_hw_device opencl=cl:%u.%u -filter_hw_device cl", device->platform, device->index)
      : g_strdup ("");
  g_autofree gchar *command = g_strdup_printf (
      "ffmpeg -nostdin -nostats -hide_banner -benchmark %s -filter_complex '%s' -frames:v %u "
      "-f null -",
      options, graph, n_frames);
  g_autofree gchar *log = NULL;
  gint status;

  if (!g_spawn_command_line_sync (command, NULL, &log, &status, NULL) || status != 0 ||
      strstr (log, "nothing was encoded"))
    return (Times){ 0 };
  return (Times){ number_after (log, "rtime="),
    number_after (log, "utime=") + number_after (log, "stime="), number_after (log, "min:") };
}

/* Returns its path. */
static gchar *
write_gain_kernel (void)
{
  gchar *path = NULL;

  g_close (g_file_open_tmp ("gst-cl-bench-XXXXXX", &path, NULL), NULL);
  g_file_set_contents (path, gain_kernel, -1, NULL);
  return path;
}

/* Each OpenCL filter waits for its kernels. */
static gdouble
time_filters (const gchar *start, const gchar *filters, const Device *device)
{
  g_autofree gchar *path = write_gain_kernel ();
  g_autoptr (GString) graph = g_string_new (NULL);
  gchar *folder = enter_data_folder ();

  g_string_printf (graph, "%s,loop=-1:1,bench=start,%s,bench=stop", start, filters);
  g_string_replace (graph, "GAIN", path, 0);

  Times times = run (device, graph->str, device->is_gpu ? LEAST_FRAMES : 10);
  leave_data_folder (folder);
  g_unlink (path);
  return times.least > 0 ? times.least * 1e3 : NAN;
}

/* Milliseconds for a 1080p frame that stays on the device, or NAN if there is no such job. */
gdouble
time_ffmpeg_filter (const gchar *operation, const Device *device)
{
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    if (!g_str_equal (jobs[i].operation, operation))
      continue;
    if (device->is_gpu && jobs[i].opencl)
      return time_filters (STILL ("rgba") ",hwupload", jobs[i].opencl, device);
    if (!device->is_gpu && jobs[i].native) {
      g_autofree gchar *start = g_strconcat (STILL (""), jobs[i].format, NULL);

      return time_filters (start, jobs[i].native, device);
    }
  }
  return NAN;
}

static gchar *
name_format (Shape shape)
{
  return g_ascii_strdown (g_str_equal (shape.format, "P010_10LE") ? "p010le" : shape.format, -1);
}

/* The difference between a short run and a long one. */
Result
time_ffmpeg (const Workload *workload, const Device *device)
{
  g_autofree gchar *format = name_format (workload->in);
  g_autofree gchar *out_format = name_format (workload->out);
  g_autofree gchar *path = write_gain_kernel ();
  g_autoptr (GString) graph = g_string_new (NULL);
  Result result = { 0 };

  /* The color source draws once, and then repeats that frame. */
  g_string_printf (graph, "color=gray:size=%dx%d,format=%s,hwupload,", workload->in.width,
      workload->in.height, format);
  for (gint i = 0; i < workload->ffmpeg_kernels; i++)
    g_string_append_printf (graph, "program_opencl=%s:gain,", path);
  if (workload->ffmpeg_filters)
    g_string_append_printf (graph, "%s,", workload->ffmpeg_filters);
  g_string_replace (graph, "GAIN", path, 0);
  g_string_append_printf (graph, "hwdownload,format=%s", out_format);

  /* The first run fills the driver's cache. */
  if (run (device, graph->str, 1).wall > 0) {
    Times warm_up = run (device, graph->str, WARM_UP_FRAMES);
    Times whole = run (device, graph->str, WARM_UP_FRAMES + LEAST_FRAMES);

    if (whole.wall > warm_up.wall)
      result = (Result){ LEAST_FRAMES / (whole.wall - warm_up.wall),
        (whole.cpu - warm_up.cpu) * 1e3 / LEAST_FRAMES };
  }
  g_unlink (path);
  return result;
}
