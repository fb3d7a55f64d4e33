<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/gst-cl">
    <file>balance.cl</file>
    <file>blur.cl</file>
    <file>border.cl</file>
    <file>chroma.cl</file>
    <file>crop.cl</file>
    <file>debayer.cl</file>
    <file>denoise.cl</file>
    <file>flip.cl</file>
    <file>gather.cl</file>
    <file>generic-images.cl</file>
    <file>generic.cl</file>
    <file>load.cl</file>
    <file>loop-cpu.cl</file>
    <file>loop-gpu.cl</file>
    <file>lut.cl</file>
    <file>morph.cl</file>
    <file>motion.cl</file>
    <file>pixel.cl</file>
    <file>prelude.cl</file>
    <file>redact.cl</file>
    <file>scale.cl</file>
    <file>tensor.cl</file>
    <file>warp.cl</file>
  </gresource>
</gresources>
