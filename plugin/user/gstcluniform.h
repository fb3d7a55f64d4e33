/* Makes each of an element's uniforms a child object, so that it can be set alone, as in
 * `gain::value=2`, and bound to a control source. */
#pragma once

#include "base/gstclcommon.h"

void gst_cl_uniforms_child_proxy_init (GstChildProxyInterface *iface);
void gst_cl_uniforms_init (GstCLCommon *common);
