/* Times OpenCV: its OpenCL kernels on a GPU, and its own code on a CPU. */
#include "opencv.h"

#include <cmath>
#include <functional>
#include <map>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include <type_traits>

namespace
{

/* Many calls, with one wait after them. */
gdouble
time_calls (const std::function<void ()> &call)
{
  for (int count = 1;; count *= 4) {
    gint64 start = g_get_monotonic_time ();

    for (int i = 0; i < count; i++)
      call ();
    cv::ocl::finish ();

    gint64 elapsed = g_get_monotonic_time () - start;
    if (count > 1 && elapsed > G_USEC_PER_SEC / 10)
      return (gdouble) elapsed * 1e-3 / count;
  }
}

template <typename Frame>
gdouble
time_job (const gchar *operation)
{
  constexpr bool on_host = std::is_same<Frame, cv::Mat>::value;
  const cv::Size size (1920, 1080), smaller (1280, 720);
  const cv::Matx33d homography (1.1, 0.1, -90, 0.05, 1.1, -90, 0.00002, 0.00003, 1);
  Frame in (size, CV_8UC4), nv12 (1620, 1920, CV_8UC1), yuy2 (size, CV_8UC2), deep (size, CV_16UC1);
  Frame map, fractions, out, between, wide;
  const Frame background (size, CV_8UC4, cv::Scalar::all (128));
  const Frame luma = nv12.rowRange (0, size.height), flat (size, CV_8UC1, cv::Scalar::all (200));
  const auto clahe = cv::createCLAHE (2);
  cv::Mat_<cv::Vec2f> positions (size);

  for (Frame *frame : { &in, &nv12, &yuy2, &deep })
    cv::randu (*frame, 0, frame == &deep ? 4096 : 256);
  positions.forEach ([] (cv::Vec2f &p, const int *at) {
    p = cv::Vec2f (90 + 0.9F * (float) at[1], 50 + 0.9F * (float) at[0]);
  });
  /* These are the maps that initUndistortRectifyMap() recommends, and the faster on a CPU. */
  if (on_host)
    cv::convertMaps (positions, cv::noArray (), map, fractions, CV_16SC2);
  else
    positions.copyTo (map);

  /* GaussianBlur() and a large erode() have no OpenCL kernels. */
  auto blur = [&] (const Frame &source, int sigma, Frame &target) {
    cv::Mat taps = cv::getGaussianKernel (6 * sigma + 1, sigma, CV_32F);

    if (on_host)
      cv::GaussianBlur (source, target, { taps.rows, taps.rows }, sigma, 0, cv::BORDER_REPLICATE);
    else
      cv::sepFilter2D (source, target, -1, taps, taps, { -1, -1 }, 0, cv::BORDER_REPLICATE);
  };
  auto erode_11x11 = [&] {
    if (on_host)
      cv::erode (in, out, cv::Mat::ones (11, 11, CV_8U));
    for (int i = 0; !on_host && i < 5; i++)
      cv::erode (i == 0 ? in : i % 2 ? out : between, i % 2 ? between : out, cv::Mat ());
  };
  auto remap = [&] { cv::remap (in, out, map, fractions, cv::INTER_LINEAR); };
  auto blend = [&] { cv::addWeighted (in, 0.5, background, 0.5, 0, out); };
  auto resize = [&] (int method) { cv::resize (in, out, smaller, 0, 0, method); };

  std::map<std::string, std::function<void ()>> jobs = {
    { "pixel code", [&] { in.convertTo (out, -1, 1.01); } },
    { "pixel code, five taps",
        [&] { cv::filter2D (in, out, -1, cv::Matx33f (0, -1, 0, -1, 5, -1, 0, -1, 0)); } },
    { "NV12 to RGBA", [&] { cv::cvtColor (nv12, out, cv::COLOR_YUV2RGBA_NV12); } },
    { "to 720p, nearest", [&] { resize (cv::INTER_NEAREST); } },
    { "to 720p, bilinear", [&] { resize (cv::INTER_LINEAR); } },
    { "to 720p, bilinear2", [&] { resize (cv::INTER_AREA); } },
    { "crop", [&] { in (cv::Rect (100, 100, 1820, 980)).copyTo (out); } },
    { "flip", [&] { cv::flip (in, out, 1); } },
    { "quarter turn", [&] { cv::rotate (in, out, cv::ROTATE_90_CLOCKWISE); } },
    { "12 bits to 16", [&] { deep.convertTo (out, -1, 65535. / 4095); } },
    { "flat field on Bayer", [&] { cv::divide (luma, flat, out, 200); } },
    { "blur, sigma 2", [&] { blur (in, 2, out); } },
    { "blur, sigma 10", [&] { blur (in, 10, out); } },
    { "sharpen",
        [&] {
          blur (in, 1, between);
          cv::addWeighted (in, 2, between, -1, 0, out);
        } },
    { "erode, radius 1", [&] { cv::erode (in, out, cv::Mat ()); } },
    { "erode, radius 5", erode_11x11 },
    { "median, radius 1", [&] { cv::medianBlur (in, out, 3); } },
    { "median, radius 2", [&] { cv::medianBlur (in, out, 5); } },
    { "equalize", [&] { clahe->apply (luma, out); } },
    { "warp", [&] { cv::warpPerspective (in, out, homography, size); } },
    { "undistort", remap },
    { "rectify", remap },
    { "blend on the background", blend },
    { "blend two", blend },
    { "tensor, 640x640",
        [&] {
          cv::cvtColor (nv12, wide, cv::COLOR_YUV2RGB_NV12);
          cv::resize (wide, between, { 640, 360 });
          between.convertTo (out, CV_32F, 1. / 255);
        } },
  };
  if (on_host) {
    const cv::Matx33f balance (1.16, -0.14, -0.02, -0.04, 1.06, -0.02, -0.04, -0.14, 1.18);

    jobs["to 720p, catrom"] = [&] { resize (cv::INTER_CUBIC); };
    jobs["to 720p, lanczos"] = [&] { resize (cv::INTER_LANCZOS4); };
    jobs["debayer, bilinear"] = [&] { cv::demosaicing (luma, out, cv::COLOR_BayerRG2RGBA); };
    jobs["equalize 16 bits"] = [&] { clahe->apply (deep, out); };
    jobs["warp, catrom"] = [&] {
      cv::warpPerspective (in, out, homography, size, cv::INTER_CUBIC);
    };
    jobs[CAMERA_CHAIN] = [&, balance] {
      cv::cvtColor (yuy2, wide, cv::COLOR_YUV2RGB_YUY2);
      cv::transform (wide, between, balance);
      cv::flip (between, wide, 1);
      blur (wide, 2, between);
      cv::resize (between, out, smaller);
      cv::cvtColor (out, map, cv::COLOR_RGB2YUV_I420);
    };
  }
  return jobs.count (operation) ? time_calls (jobs[operation]) : NAN;
}

} // namespace

gdouble
time_opencv (const gchar *operation, const gchar *gpu_name)
{
  g_autofree gchar *choice = gpu_name ? g_strconcat (":GPU:", gpu_name, nullptr) : nullptr;

  g_setenv ("OPENCV_OPENCL_DEVICE", choice ? choice : "disabled", TRUE);
  if (!gpu_name)
    return time_job<cv::Mat> (operation);
  return cv::ocl::useOpenCL () ? time_job<cv::UMat> (operation) : NAN;
}
