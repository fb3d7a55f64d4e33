"""The pipelines whose programs check.py compiles."""

from typing import NamedTuple


class Chain(NamedTuple):
    name: str
    # The source's caps, after "video/x-raw,format=".
    source: str
    # What follows clupload.
    work: str
    is_live: bool = False
    storage: str = "buffer"
    # The programs that a CPU gets are not compiled. They only show which functions are used.
    kind: str = "discrete"


# What the chains read from their working folder.
FILES = {
    "1d.cube": "LUT_1D_SIZE 2\n0 0 0\n1 1 0.5\n",
    "3d.cube": "LUT_3D_SIZE 2\n" + "0 0.5 1\n" * 8,
    "both.cube": "LUT_1D_SIZE 2\nLUT_3D_SIZE 2\n" + "0 0.5 1\n" * 10,
    "right.yaml": "K: [1500, 0, 960, 0, 1500, 540, 0, 0, 1]\nD: [-0.3, 0.1, 0, 0, 0]\n"
    "R: [0.9988, -0.028, 0.0402, 0.028, 0.9996, 0.0006, -0.0402, 0.0006, 0.9992]\n"
    "P: [1500, 0, 900, -180, 0, 1500, 540, 0, 0, 0, 1, 0]\n",
    "count.cl": "kernel void count (read_only image2d_t in, write_only image2d_t out,\n"
    "    global int *result) {\n"
    "  int2 at = (int2) (get_global_id (0), get_global_id (1));\n"
    "  uint4 codes = read_imageui (in, at);\n"
    "  atomic_inc (result + codes.x);\n"
    "  write_imageui (out, at, codes);\n}\n",
}

HD = ",width=1920,height=1080"
UHD = ",width=3840,height=2160"
SMALL = ",width=320,height=240"
TO = " ! video/x-raw(memory:CLMemory),"
SMALLER = TO + "width=1280,height=720"
PQ = ",colorimetry=bt2100-pq"
GAIN = 'clfilter pixel="c.xyz *= 1.01f"'
BAYER = (
    "capssetter replace=true join=false "
    'caps="video/x-bayer(memory:CLMemory),format=bggr,width=1920,height=1080,framerate=30/1"'
)
HOMOGRAPHY = 'homography="<1.1,0.1,-90,0.05,1.1,-90,0.00002,0.00003,1>"'
TWO = "tee name=t t. ! queue ! m.sink_0 t. ! queue ! m.sink_1 "
MOSAIC = (
    "tee name=t "
    + "".join(f"t. ! queue ! m.sink_{i} " for i in range(16))
    + "clcompositor name=m "
    + "".join(
        f"sink_{i}::xpos={i % 4 * 960} sink_{i}::ypos={i // 4 * 540} "
        f"sink_{i}::width=960 sink_{i}::height=540 "
        for i in range(16)
    )
)


def each(name: str, work: str, *more_formats: str, size: str = HD) -> list[Chain]:
    """The chain on NV12, on RGBA, and on any format that the benchmark takes for it."""
    return [
        Chain(f"{name} on {format}", format + size, work.replace("SAME", format))
        for format in ("NV12", "RGBA", *more_formats)
    ]


# The workloads and operations of docs/performance.md, which have limits on their registers.
COMMON = [
    *each("roundtrip", GAIN, size=UHD),
    *each("chain8", " ! ".join([GAIN] * 8), size=UHD),
    *each("convert", f"clconvert{TO}format=RGBA{HD}", size=UHD),
    *each("detect", f"clconvert{TO}format=RGB,width=640,height=640,pixel-aspect-ratio=1/1"),
    *each(
        "camera",
        "clbalance saturation=1.2 ! clflip video-direction=horiz ! clblur sigma=2 ! "
        f"clconvert{SMALLER},format=NV12",
        "YUY2",
    ),
    *each("mosaic", f"{MOSAIC}{TO}format=SAME"),
    Chain("hdr", "P010_10LE" + UHD + PQ, f"clconvert{TO}format=NV12,colorimetry=bt709{HD}"),
    Chain("NV12 to RGBA", "NV12" + HD, f"clconvert{TO}format=RGBA"),
    Chain("RGBA to NV12", "RGBA" + HD, f"clconvert{TO}format=NV12"),
    Chain("v210 to NV12", "v210" + HD, f"clconvert{TO}format=NV12"),
    *each("to v210", f"clconvert{TO}format=v210"),
    Chain("tone mapping", "P010_10LE" + HD + PQ, f"clconvert{TO}format=NV12,colorimetry=bt709"),
    *each("deinterlace", "cldeinterlace mode=interlaced fields=top"),
    *each("deinterlace, linear", "cldeinterlace mode=interlaced fields=top method=linear"),
    *(
        chain
        for method in ("nearest-neighbour", "bilinear", "bilinear2", "catrom", "lanczos")
        for chain in each(f"to 720p, {method}", f"clconvert method={method}{SMALLER}")
    ),
    *each("crop", "clcrop left=100 top=100"),
    *each("flip", "clflip video-direction=horiz"),
    *each("quarter turn", "clflip video-direction=90r"),
    *each("balance", "clbalance saturation=1.2 gamma=1.1"),
    *each("chroma key", "clalpha method=green"),
    *each("3D LUT", "cllut location=3d.cube"),
    Chain("12 bits to 16", "GRAY16_LE" + HD, "clupload significant-bits=12"),
    Chain("debayer", "GRAY8" + HD, f"{BAYER} ! cldebayer"),
    Chain(
        "flat field on Bayer",
        "GRAY8" + HD,
        f"tee name=t t. ! queue ! {BAYER} ! m.sink_0 t. ! queue ! m.sink_1 "
        'clmultifilter name=m pixel="c /= input (1) + 0.5f"',
    ),
    *each("blur", "clblur"),
    *each("blur, sigma 2", "clblur sigma=2"),
    # The most taps that are unrolled.
    *each("blur, sigma 3", "clblur sigma=3"),
    *each("blur, sigma 10", "clblur sigma=10"),
    *each("sharpen", "clsharpen"),
    *each("erode, radius 1", "clmorph"),
    *each("erode, radius 5", "clmorph radius=5"),
    *each("median, radius 1", "clmorph operation=median"),
    *each("median, radius 2", "clmorph operation=median radius=2"),
    *each("denoise", "cldenoise"),
    *each("equalize", "clequalize", "GRAY8", "GRAY16_LE"),
    *each("automatic color", "clautocolor"),
    *each("stabilize", "clstabilize"),
    *each("warp", f"clwarp {HOMOGRAPHY}"),
    *each("warp, catrom", f"clwarp method=catrom {HOMOGRAPHY}"),
    *each(
        "undistort",
        'clundistort camera-matrix="<1500,0,960,0,1500,540,0,0,1>" distortion="<-0.3,0.1,0,0>"',
    ),
    *each("rectify", "clundistort location=right.yaml"),
    *each("fisheye view", "clundistort lens-angle=190 mount=ceiling pan=30 tilt=-40"),
    *each("360 degree view", "clundistort model=equirectangular pan=170 tilt=10"),
    *each("blend on the background", f"clcompositor sink_0::alpha=0.5{TO}format=SAME"),
    *each("blend two", f"{TWO}clcompositor name=m sink_1::alpha=0.5{TO}format=SAME"),
    *each("tensor", "cltensor width=640 height=640"),
    *each("motion", "clmotion"),
    *each("redact", 'clredact regions="<99,99,400,400>"'),
    *each("text overlay", "textoverlay text=Camera ! cloverlay"),
]

# A live element builds a generic stand-in for each step that it could ever add.
LIVE = [
    "clalpha",
    "clautocolor",
    "clbalance",
    "clblur",
    "clcompositor",
    "clconvert",
    "clcrop",
    "cldeinterlace",
    "cldenoise",
    "clequalize",
    "clflip",
    "cllut",
    "clmorph",
    "clmotion",
    "cloverlay draw-regions=true",
    "clredact shape=mask",
    "clsharpen",
    "clstabilize",
    "cltensor",
    "clundistort lens-angle=190",
    "clwarp",
    GAIN,
]

# These reach the rest of kernels/, and need only compile.
OTHERS = [
    *(Chain("live " + work.split()[0], "NV12" + SMALL, work, is_live=True) for work in LIVE),
    Chain("live cldebayer", "GRAY8" + HD, f"{BAYER} ! cldebayer", is_live=True),
    Chain("live images", "NV12" + SMALL, GAIN, is_live=True, storage="image"),
    Chain("a CPU's map", "NV12" + SMALL, "clundistort model=equirectangular", kind="cpu"),
    Chain("a CPU's grids", "NV12" + SMALL, "cldeinterlace mode=interlaced", kind="cpu"),
    Chain("a CPU's mirror", "NV12" + SMALL, "clflip video-direction=horiz", kind="cpu"),
    Chain("a CPU's turn", "RGBA" + SMALL, "clflip video-direction=90r", kind="cpu"),
    Chain("a CPU's pixels", "RGBA" + SMALL, GAIN, kind="cpu"),
    Chain("a CPU's components", "NV12" + SMALL, GAIN, kind="cpu"),
    Chain("a CPU's ring", "NV12" + SMALL, 'clfilter pixel="c = at (1, 0) - at (0, 1)"', kind="cpu"),
    Chain("a CPU's pairs", "NV12" + SMALL, "clblur", kind="cpu"),
    Chain("a CPU's tiles", "RGBA" + SMALL, f"clblur ! clmorph ! {GAIN} ! clconvert{SMALLER}", kind="cpu"),
    Chain("images", "NV12" + SMALL, "clblur", storage="image"),
    Chain(
        "images of halves", "NV12" + SMALL, "clfilter format=RGBA_F16LE pixel=c*=2", False, "image"
    ),
    Chain("from 4:1:1", "Y41B" + SMALL, f"clconvert{TO}format=RGBA"),
    Chain("to 4:1:1", "RGBA" + SMALL, f"clconvert{TO}format=Y41B"),
    Chain("to RGB16", "RGBA" + SMALL, f"clconvert dither=bayer{TO}format=RGB16"),
    Chain("1D LUT", "RGBA" + SMALL, "cllut location=1d.cube"),
    Chain("both LUTs", "RGBA" + SMALL, "cllut location=both.cube"),
    Chain(
        "pixel code's calls",
        "RGBA" + SMALL,
        f'{TWO}clmultifilter name=m pixel="c = at (1, 0) + sample (1, 1) + previous (0, 0) + '
        'state (0, 0) + input_at (1, 0, 0) + input_sample (1, 2, 2)"',
    ),
    Chain(
        "a kernel's result",
        "RGBA" + SMALL,
        "clfilter name=counts location=count.cl result-size=1024 result-on-device=true ! "
        'clfilter uniforms="u,curve=result:counts" '
        'pixel="c = lookup (curve, c); c.xyz = lookup (curve, c.xyz)"',
    ),
]
