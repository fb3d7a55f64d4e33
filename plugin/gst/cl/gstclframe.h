/* Buffers whose frame is on an OpenCL device, and access to it from an application's kernels. */
#pragma once

#include <gst/cl/gstclcontext.h>

G_BEGIN_DECLS

typedef struct _GstCLFrame GstCLFrame;

#define GST_TYPE_CL_FRAME (gst_cl_frame_get_type ())
GST_CL_API GType gst_cl_frame_get_type (void);

GST_CL_API GstBuffer *gst_cl_buffer_new (
    GstCLContext *context, const GstCaps *caps, GError **error);
GST_CL_API GstBuffer *gst_cl_buffer_new_wrapped (GstCLContext *context, const GstCaps *caps,
    cl_mem mem, const gsize *offsets, const gsize *strides, guint n_planes, cl_event ready,
    gpointer user_data, GDestroyNotify notify, GError **error);
GST_CL_API gboolean gst_cl_buffer_upload (
    GstBuffer *buffer, const guint8 *data, gsize size, GError **error);
GST_CL_API gboolean gst_cl_buffer_download (
    GstBuffer *buffer, guint8 *data, gsize size, GError **error);

GST_CL_API GstCLFrame *gst_cl_frame_map (GstBuffer *buffer, GstMapFlags flags, GError **error);
GST_CL_API GstCLFrame *gst_cl_frame_map_cuda (GstBuffer *buffer, GError **error);
GST_CL_API GstCLFrame *gst_cl_frame_ref (GstCLFrame *frame);
GST_CL_API void gst_cl_frame_unref (GstCLFrame *frame);
GST_CL_API GstCLContext *gst_cl_frame_get_context (GstCLFrame *frame);
GST_CL_API guint gst_cl_frame_get_n_planes (GstCLFrame *frame);
GST_CL_API cl_mem gst_cl_frame_get_plane (
    GstCLFrame *frame, guint plane, gsize *offset, gsize *stride);
GST_CL_API guint64 gst_cl_frame_get_cuda_pointer (GstCLFrame *frame);
GST_CL_API cl_event gst_cl_frame_get_ready_event (GstCLFrame *frame);
GST_CL_API void gst_cl_frame_unmap (GstCLFrame *frame, cl_event done);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLFrame, gst_cl_frame_unref)

G_END_DECLS
