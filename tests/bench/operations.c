/* Each built-in operation's time on the device, beside its floor and beside its peers'. */
#include "bench.h"

#include <glib/gstdio.h>
#include <math.h>

#define SECONDS 0.3
#define AREA (1920. * 1080)
#define TO(caps) " ! video/x-raw(memory:CLMemory)," caps
#define SMALLER TO ("width=1280,height=720")
#define AS_BAYER \
  "capssetter replace=true join=false " \
  "caps=\"video/x-bayer(memory:CLMemory),format=bggr,width=1920,height=1080,framerate=30/1\""
#define GAIN "clfilter pixel=\"c.xyz *= 1.01f\""

/* The peers find their own jobs by its name. Those do the same or less. */
typedef struct {
  const gchar *name, *format, *work;
  /* Read and written, for each pixel of 1080p. */
  gdouble bytes;
} Operation;

static const Operation operations[] = {
  { "pixel code", "RGBA", GAIN, 8 },
  { "pixel code, five taps", "RGBA", FIVE_TAPS, 8 },
  { "NV12 to RGBA", "NV12", "clconvert" TO ("format=RGBA"), 5.5 },
  { "v210 to NV12", "v210", "clconvert" TO ("format=NV12"), 4.17 },
  { "NV12 to v210", "NV12", "clconvert" TO ("format=v210"), 4.17 },
  { "tone mapping", "P010_10LE",
      "capssetter caps=video/x-raw,colorimetry=bt2100-pq ! clconvert" TO (
          "format=NV12,colorimetry=bt709"),
      4.5 },
  { "deinterlace", "NV12", "cldeinterlace mode=interlaced fields=top", 6 },
  { "deinterlace, linear", "NV12", "cldeinterlace mode=interlaced fields=top method=linear", 2.25 },
  { "to 720p, nearest", "RGBA", "clconvert method=nearest-neighbour" SMALLER, 32. / 9 },
  { "to 720p, bilinear", "RGBA", "clconvert" SMALLER, 52. / 9 },
  { "to 720p, bilinear2", "RGBA", "clconvert method=bilinear2" SMALLER, 52. / 9 },
  { "to 720p, catrom", "RGBA", "clconvert method=catrom" SMALLER, 52. / 9 },
  { "to 720p, lanczos", "RGBA", "clconvert method=lanczos" SMALLER, 52. / 9 },
  { "crop", "RGBA", "clcrop left=100 top=100", 6.88 },
  { "flip", "RGBA", "clflip video-direction=horiz", 8 },
  { "quarter turn", "RGBA", "clflip video-direction=90r", 8 },
  { "balance", "NV12", "clbalance saturation=1.2 gamma=1.1", 3 },
  { "chroma key", "RGBA", "clalpha method=green", 8 },
  { "3D LUT of 33", "RGBA", "cllut location=lut.cube", 8 },
  { "12 bits to 16", "GRAY16_LE", "clupload significant-bits=12", 4 },
  { "debayer", "GRAY8", AS_BAYER " ! cldebayer", 5 },
  { "debayer, bilinear", "GRAY8", AS_BAYER " ! cldebayer method=bilinear", 5 },
  { "flat field on Bayer", "GRAY8",
      "tee name=t t. ! " AS_BAYER " ! m.sink_0 t. ! m.sink_1 "
      "clmultifilter name=m pixel=\"c /= input (1) + 0.5f\"",
      3 },
  { "blur, sigma 2", "RGBA", "clblur sigma=2", 8 },
  { "blur, sigma 10", "RGBA", "clblur sigma=10", 8 },
  { "sharpen", "RGBA", "clsharpen", 8 },
  { "erode, radius 1", "RGBA", "clmorph", 8 },
  { "erode, radius 5", "RGBA", "clmorph radius=5", 8 },
  { "median, radius 1", "RGBA", "clmorph operation=median", 8 },
  { "median, radius 2", "RGBA", "clmorph operation=median radius=2", 8 },
  { "denoise", "NV12", "cldenoise", 9 },
  { "equalize", "GRAY8", "clequalize", 3 },
  { "equalize 16 bits", "GRAY16_LE", "clequalize", 6 },
  { "automatic color", "NV12", "clautocolor", 3 },
  { "stabilize", "NV12", "clstabilize", 4 },
  { "warp", "RGBA", "clwarp homography=\"<1.1,0.1,-90,0.05,1.1,-90,0.00002,0.00003,1>\"", 8 },
  { "undistort", "RGBA",
      "clundistort camera-matrix=\"<1500,0,960,0,1500,540,0,0,1>\" distortion=\"<-0.3,0.1,0,0>\"",
      8 },
  { "warp, catrom", "RGBA",
      "clwarp method=catrom homography=\"<1.1,0.1,-90,0.05,1.1,-90,0.00002,0.00003,1>\"", 8 },
  { "rectify", "RGBA", "clundistort location=right.yaml", 8 },
  { "fisheye view", "NV12", "clundistort lens-angle=190 mount=ceiling pan=30 tilt=-40", 3 },
  { "360 degree view", "NV12", "clundistort model=equirectangular pan=170 tilt=10", 3 },
  { "blend on the background", "RGBA", "clcompositor sink_0::alpha=0.5", 8 },
  { "blend two", "RGBA",
      "tee name=t t. ! c.sink_0 t. ! c.sink_1 clcompositor name=c sink_1::alpha=0.5", 12 },
  { "tensor, 640x640", "NV12", "cltensor width=640 height=640 ! other/tensors(memory:CLMemory)",
      3.87 },
  { "motion", "NV12", "clmotion", 1.5 },
  { "redact 400x400", "NV12", "clredact regions=\"<99,99,400,400>\"", 3 },
  { "text overlay", "NV12", "textoverlay text=Camera ! cloverlay", 3 },
  { CAMERA_CHAIN, "YUY2", CAMERA_FILTERS SMALLER ",format=NV12", 2.67 },
};

/* A new folder with lut.cube and right.yaml in it. */
gchar *
enter_data_folder (void)
{
  g_autoptr (GString) lut = g_string_new ("LUT_3D_SIZE 33\n");
  gchar *folder = g_dir_make_tmp ("gst-cl-bench-XXXXXX", NULL);

  for (guint i = 0; i < 33 * 33 * 33; i++)
    g_string_append_printf (
        lut, "0.%02u 0.%02u 0.%02u\n", i % 33 * 3, i / 33 % 33 * 3, i / 1089 * 3);
  g_chdir (folder);
  g_file_set_contents ("lut.cube", lut->str, -1, NULL);
  g_file_set_contents ("right.yaml",
      "K: [1500, 0, 960, 0, 1500, 540, 0, 0, 1]\nD: [-0.3, 0.1, 0, 0, 0]\n"
      "R: [0.9988, -0.028, 0.0402, 0.028, 0.9996, 0.0006, -0.0402, 0.0006, 0.9992]\n"
      "P: [1500, 0, 900, -180, 0, 1500, 540, 0, 0, 0, 1, 0]\n",
      -1, NULL);
  return folder;
}

void
leave_data_folder (gchar *folder)
{
  g_unlink ("lut.cube");
  g_unlink ("right.yaml");
  g_rmdir (folder);
  g_free (folder);
}

/* Milliseconds on the device for a frame. The work may read the files of the data folder. */
static gdouble
time_operation (Shape shape, const gchar *work, gdouble seconds)
{
  gchar *folder = enter_data_folder ();
  Load load = run_streams ((Streams){ shape, work, 1, seconds, .traced = TRUE });

  leave_data_folder (folder);
  return load.device_ms;
}

/* A CPU's time is shared with the rest of the machine, and a GPU's depends on where its memory
 * happens to lie. So the contenders of a close race take turns, and each keeps its best. One that
 * we lose gets more turns. */
static guint
n_rounds_on (const Device *device, gboolean is_behind)
{
  if (device->is_gpu)
    return is_behind ? 3 : 1;
  return is_behind ? 15 : 5;
}

static gdouble
time_opencv_on (const gchar *operation, const Device *device)
{
#ifdef HAVE_OPENCV
  return time_opencv (operation, device->is_gpu ? device->name : NULL);
#else
  return NAN;
#endif
}

/* Each gives NAN if it is missing, or has no such job. */
static gdouble (*const peers[]) (const gchar *operation, const Device *device) = { time_npp,
  time_opencv_on, time_ffmpeg_filter };

static void
print_verdict (const Operation *op, const Device *device, gdouble peer_ms, gdouble ms)
{
  /* A run that failed has a time of 0. */
  gdouble lead = ms > 0 ? peer_ms / ms : 0;
  gboolean is_chain = g_str_equal (op->name, CAMERA_CHAIN);
  gdouble must = device->is_gpu ? (is_chain ? 1.5 : 0.9) : (is_chain ? 1 : 0.67);
  gdouble aim = device->is_gpu ? (is_chain ? 2.5 : 1.1) : (is_chain ? 2 : 1);

  if (!isnan (peer_ms))
    printf (" %.2f (%s)", lead, verdict (lead >= must, lead >= aim));
  fputs (" |", stdout);
}

static void
print_operation (const Operation *op, const Device *device, gboolean with_peers, gdouble floor_ms)
{
  Shape shape = { op->format, 1920, 1080 };
  gdouble ms = NAN, peer_ms[] = { NAN, NAN, NAN }, best = NAN;

  for (guint round = 0, n_rounds = n_rounds_on (device, FALSE); round < n_rounds; round++) {
    ms = fmin (ms, IN_CHILD (gdouble, time_operation (shape, op->work, SECONDS)));
    for (guint i = 0; with_peers && i < G_N_ELEMENTS (peers); i++) {
      /* One that is far behind needs no second turn. */
      if (round == 0 || peer_ms[i] < 3 * ms)
        peer_ms[i] = fmin (peer_ms[i], IN_CHILD (gdouble, peers[i](op->name, device)));
      if (round + 1 == n_rounds && peer_ms[i] < ms)
        n_rounds = n_rounds_on (device, TRUE);
    }
  }
  printf ("| %s | %s | %.4f | %.4f |", op->name, op->format, ms, floor_ms);
  for (guint i = 0; i < G_N_ELEMENTS (peers); i++) {
    gboolean counts = peers[i] != time_npp || !npp_does_another_job (op->name);

    printf (isnan (peer_ms[i]) ? " |" : counts ? " %.4f |" : " (%.4f) |", peer_ms[i]);
    best = counts ? fmin (best, peer_ms[i]) : best;
  }
  print_verdict (op, device, best, ms);
  if (device->is_gpu)
    print_verdict (op, device,
        isnan (peer_ms[0]) || npp_does_another_job (op->name)
            ? NAN
            : IN_CHILD (gdouble, time_npp_as_traced (op->name, device)),
        ms);
  putchar ('\n');
}

void
print_operations (const Device *device, gboolean with_peers)
{
  gdouble bytes_per_ms = IN_CHILD (gdouble, measure_copy_rate (device)) * 1e-3;
  gdouble point_ms =
      IN_CHILD (gdouble, time_operation ((Shape){ "RGBA", 3840, 2160 }, GAIN, SECONDS));
  gdouble share = 4 * AREA * 8 / point_ms / bytes_per_ms;

  printf ("\nA point pass on 4K RGBA has %.0f%% of the %.0f GB/s of clEnqueueCopyBuffer",
      share * 100, bytes_per_ms * 1e-6);
  if (device->is_gpu)
    printf (" (%s)", verdict (point_ms > 0 && share >= 0.7, share >= 0.9));
  printf ("\n\n| Operation, 1080p | Input | Device ms | Floor | NPP | OpenCV | FFmpeg "
          "| The best over ours |%s\n|---|---|--:|--:|--:|--:|--:|---|%s\n",
      device->is_gpu ? " NPP, timed as we are |" : "", device->is_gpu ? "---|" : "");
  for (const Operation *op = operations; op < operations + G_N_ELEMENTS (operations); op++) {
    if (is_chosen (op->name))
      print_operation (op, device, with_peers, op->bytes * AREA / bytes_per_ms);
  }
}
