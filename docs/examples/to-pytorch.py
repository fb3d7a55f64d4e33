#!/usr/bin/env python3
"""Decodes a video on an NVIDIA GPU, and hands each frame to PyTorch as a tensor, with no copy.

Usage: to-pytorch.py VIDEO

It calls GStreamer through ctypes, so it needs nothing in PyTorch's environment but PyTorch.
"""

import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_uint64, c_void_p
from types import SimpleNamespace
from typing import Any

import torch

SIZE = 640
NULL, PLAYING = 1, 4
ERROR_MESSAGE = 2
TENTH_OF_A_SECOND = 100_000_000


class GError(ctypes.Structure):
    _fields_ = [("domain", c_int), ("code", c_int), ("message", c_char_p)]


def bind(library: str, name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, ctypes.CDLL(f"lib{library}-1.0.so.0")))


init = bind("gstreamer", "gst_init", None, c_void_p, c_void_p)
parse = bind("gstreamer", "gst_parse_launch", c_void_p, c_char_p, c_void_p)
find = bind("gstreamer", "gst_bin_get_by_name", c_void_p, c_void_p, c_char_p)
set_text = bind("gstreamer", "gst_util_set_object_arg", None, c_void_p, c_char_p, c_char_p)
set_state = bind("gstreamer", "gst_element_set_state", c_int, c_void_p, c_int)
get_bus = bind("gstreamer", "gst_element_get_bus", c_void_p, c_void_p)
pop = bind("gstreamer", "gst_bus_pop_filtered", c_void_p, c_void_p, c_int)
parse_error = bind("gstreamer", "gst_message_parse_error", None, c_void_p, c_void_p, c_void_p)
get_buffer = bind("gstreamer", "gst_sample_get_buffer", c_void_p, c_void_p)
unref = bind("gstreamer", "gst_mini_object_unref", None, c_void_p)
pull = bind("gstapp", "gst_app_sink_try_pull_sample", c_void_p, c_void_p, c_uint64)
has_ended = bind("gstapp", "gst_app_sink_is_eos", c_int, c_void_p)
map_cuda = bind("gstcl", "gst_cl_frame_map_cuda", c_void_p, c_void_p, c_void_p)
get_pointer = bind("gstcl", "gst_cl_frame_get_cuda_pointer", c_uint64, c_void_p)
unref_frame = bind("gstcl", "gst_cl_frame_unref", None, c_void_p)

error = POINTER(GError)()


def check() -> None:
    if error:
        sys.exit(error.contents.message.decode())


def as_tensor(pointer: int) -> torch.Tensor:
    layout = {"shape": (1, 3, SIZE, SIZE), "typestr": "<f4", "data": (pointer, False), "version": 3}
    return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=layout), device="cuda")


if len(sys.argv) != 2:
    sys.exit(__doc__)
init(None, None)
pipeline = parse(
    f"filesrc name=file ! decodebin ! clupload ! cltensor width={SIZE} height={SIZE} "
    "! other/tensors(memory:CLMemory) ! appsink name=out sync=false max-buffers=4".encode(),
    byref(error),
)
check()
sink, bus = find(pipeline, b"out"), get_bus(pipeline)
set_text(find(pipeline, b"file"), b"location", sys.argv[1].encode())
set_state(pipeline, PLAYING)

while True:
    sample = pull(sink, TENTH_OF_A_SECOND)
    if message := pop(bus, ERROR_MESSAGE):
        parse_error(message, byref(error), None)
        check()
    if not sample:
        if has_ended(sink):
            break
        continue

    frame = map_cuda(get_buffer(sample), byref(error))
    unref(sample)
    check()
    batch = as_tensor(get_pointer(frame))
    # A model would run here. Its input is the pipeline's own memory.
    means = batch.mean(dim=(0, 2, 3))
    # The memory is reused once the frame is let go, so CUDA must have finished with it.
    torch.cuda.current_stream().synchronize()
    unref_frame(frame)
    print("mean of R, G and B: " + " ".join(f"{mean:.4f}" for mean in means.tolist()))

set_state(pipeline, NULL)
