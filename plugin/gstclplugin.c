/* The plugin. Its elements are in the library, so that the library need not export what they use.
 */
#include <gst/cl/cl.h>

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, opencl, "Video filters on OpenCL devices",
    gst_cl_register, VERSION, "LGPL", PACKAGE, ORIGIN)
