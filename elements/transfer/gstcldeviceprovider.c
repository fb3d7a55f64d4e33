/* Lists the OpenCL devices for GstDeviceMonitor. */
#include "gstclelements.h"

#include "base/gstclcaps.h"

#define CLASSES "Filter/Video/OpenCL"

G_DECLARE_FINAL_TYPE (GArrayedDevice, gst_cl_listed_device, GST, CL_LISTED_DEVICE, GstDevice)
G_DECLARE_FINAL_TYPE (
    GstCLDeviceProvider, gst_cl_device_provider, GST, CL_DEVICE_PROVIDER, GstDeviceProvider)

struct _GArrayedDevice {
  GstDevice parent;
};

struct _GstCLDeviceProvider {
  GstDeviceProvider parent;
};

G_DEFINE_FINAL_TYPE (GArrayedDevice, gst_cl_listed_device, GST_TYPE_DEVICE)
G_DEFINE_FINAL_TYPE (GstCLDeviceProvider, gst_cl_device_provider, GST_TYPE_DEVICE_PROVIDER)

static GstElement *
gst_cl_listed_device_create_element (GstDevice *device, const gchar *name)
{
  g_autoptr (GstStructure) properties = gst_device_get_properties (device);

  return gst_element_factory_make_full (
      "clupload", "name", name, "device", gst_structure_get_string (properties, "device"), NULL);
}

static void
gst_cl_listed_device_class_init (GArrayedDeviceClass *klass)
{
  GST_DEVICE_CLASS (klass)->create_element = gst_cl_listed_device_create_element;
}

static void
gst_cl_listed_device_init (GArrayedDevice *self)
{
}

static GList *
gst_cl_device_provider_probe (GstDeviceProvider *provider)
{
  g_autoptr (GPtrArray) devices = gst_cl_device_list ();
  g_autoptr (GstCaps) caps = gst_caps_from_string ("video/x-raw(" GST_CL_CAPS_DEVICE ")");
  GList *listed = NULL;

  for (guint i = 0; i < devices->len; i++) {
    const GstCLDevice *device = devices->pdata[i];
    g_autofree gchar *index = g_strdup_printf ("%u", i);
    g_autoptr (GstStructure) properties =
        gst_structure_new ("opencl", "device", G_TYPE_STRING, index, "kind", G_TYPE_STRING,
            gst_cl_device_kinds[device->kind], "driver", G_TYPE_STRING, device->driver, NULL);

    listed = g_list_append (listed,
        g_object_new (gst_cl_listed_device_get_type (), "display-name", device->name,
            "device-class", CLASSES, "caps", caps, "properties", properties, NULL));
  }
  return listed;
}

static void
gst_cl_device_provider_class_init (GstCLDeviceProviderClass *klass)
{
  gst_device_provider_class_set_static_metadata (GST_DEVICE_PROVIDER_CLASS (klass),
      "OpenCL device provider", CLASSES, "Lists OpenCL devices, with the value to give \"device\"",
      GST_CL_AUTHOR);
  GST_DEVICE_PROVIDER_CLASS (klass)->probe = gst_cl_device_provider_probe;
}

static void
gst_cl_device_provider_init (GstCLDeviceProvider *self)
{
}
