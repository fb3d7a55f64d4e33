#!/usr/bin/env bash
# Makes gallery.md and its pictures, with the plugin that GStreamer finds.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p gallery

photo=(filesrc location=../tests/data/coffee.ppm ! pnmdec ! videoconvert)

# show NAME FILTER...: the photograph, after any elements in $before, beside what FILTER makes of it.
# FILTER gets it through any in $raw. If those link to it themselves, $joint is empty. The left picture
# goes through any in $left, and the pair through any in $after.
show() {
  local name=$1 shown
  shift
  # shellcheck disable=SC2086 # all of those are lists of words
  gst-launch-1.0 -q "${photo[@]}" ! imagefreeze num-buffers="${frames-1}" ! clupload ! ${before-identity} \
    ! tee name=t \
    clcompositor name=pair background=white sink_1::xpos=196 ! ${after-identity} ! cldownload ! videoconvert \
    ! video/x-raw,format=RGB ! jpegenc quality=88 ! multifilesink location="gallery/$name.jpg" \
    t. ! queue ! ${left-identity} ! pair.sink_0 \
    t. ! queue ! ${raw-identity} ${joint-!} "$@" ! pair.sink_1
  shown=$(printf '%s\n' "$@" | sed -E "/[ <(]/{/^video/s/.*/\"&\"/; t; s/=(.*)/=\"\1\"/}" | paste -sd ' ')
  # shellcheck disable=SC2016 # the backquotes are Markdown's
  printf '| ![%s](gallery/%s.jpg) | `%s` |\n' "$name" "$name" "$shown"
}

noise='c.xyz+=0.14*(fmod(fabs(sin(dot(uv,(float2)(129.8,782.3))+index)*43758.5),1.f)-0.5)'
device='video/x-raw(memory:CLMemory)'
# HDR10 whose highlights reach 1,000 nits, with its tag lost, as a player without HDR would show it.
hdr="clconvert ! $device,format=RGBA_F32LE,colorimetry=1:1:1:1 ! clfilter pixel=c.xyz*=1+4*c.y
  ! $device,format=RGBA_F32LE,colorimetry=1:1:1:1 ! clconvert ! $device,format=P010_10LE,colorimetry=bt2100-pq
  ! capssetter caps=video/x-raw,colorimetry=2:6:5:1"
combed='c=sample(pos.x+0.5f+(pos.y>40)*(2*index+pos.y%2-5.f)*5,pos.y+0.5f)'
# Part of the photograph before an unevenly lit screen.
screen='c.xyz=mix(c.xyz,(float3)(0.15f,0.7f,0.3f)*(0.5f+uv.x/2),smoothstep(0.38f,0.42f,distance(uv*(float2)(1.2f,1),(float2)(0.58f,0.5f))))'
# A lens that darkens its corners, and red most, with a speck of dust. Then what it makes of white.
shade='c.xyz*=(1-(float3)(1.7f,1.4f,1.2f)*dot(uv-0.5f,uv-0.5f))*(0.6f+0.4f*smoothstep(4.f,9.f,distance(convert_float2(pos),(float2)(50,45))))'
gst-launch-1.0 -q clsrc num-buffers=1 pixel="c=1;$shade" ! cldownload ! video/x-raw,width=192,height=128 ! pngenc \
  ! filesink location="$scratch/flat.png"
# Depth in millimetres: a ball on a floor before a wall, with no reading in the ball's shadow.
room='float2 p=(uv-(float2)(0.5f,0.55f))*(float2)(1.5f,1);float r=length(p);'
room+='c.xyz=(r<0.3f?1500-2000*sqrt(0.09f-r*r):length(p+(float2)(0.05f,0))<0.3f?0:min(2500+700*uv.x,650/max(uv.y-0.45f,0.01f)))/65535'
echo "$room" >"$scratch/room.pixel"
# A shaking camera, and a long exposure of it.
shake='float2 p=convert_float2(pos)+0.5f,j=sin((float2)(12.9f,7.8f)*index*index);c=sample(p.x+5*j.x+j.y*(p.y-64)/50,p.y+5*j.y-j.y*(p.x-96)/50)'
echo "$shake" >"$scratch/shake.pixel"
exposure='clfilter pixel=c=mix(previous(0,0),c,1.f/(index+1))'
# A room with the photograph on its walls, from a fisheye on the ceiling.
ceiling='float2(p)=(uv-0.5f)*(float2)(3,2);float(r)=length(p),s=tan(r*M_PI_2_F)/r;p*=s;'
ceiling+='float(w)=fmax(fabs(p.x),fabs(p.y)),is_side=fabs(p.x)>fabs(p.y);'
ceiling+='float2(q)=(float2)((is_side>0?p.y/p.x:-p.x/p.y)/1.2f+0.5f,1.25f/w-0.25f);c=sample(q.x*size.x,q.y*size.y);'
ceiling+='if(any(fabs(q-0.5f)>0.5f))c.xyz=(float3)(0.7f,0.8f,0.85f)+0.12f*is_side;'
ceiling+='if(w<0.8f)c.xyz=0.3f+0.3f*((int)(floor(5*p.x)+floor(5*p.y))&1);if(r>=1)c.xyz=0'
small="$device,width=192,height=128"
square='if(all(abs(pos-(int2)(16*index-24,48))<16))c=1'

{
  printf '%s\n' '# Gallery' '' "Each picture is before and after. \`./run docs\` makes them. The photograph is by" \
    "Rachel Michetti (CC0). The pair for \`clstabilize\` is the mean of twelve frames." '' '| Picture | Filter |' '|---|---|'
  show clfilter clfilter 'pixel=c.xyz = 1 - c.xyz'
  show edges clfilter location=examples/edges.cl
  show clconvert clconvert method=lanczos ! 'video/x-raw(memory:CLMemory),format=GRAY8,width=128,height=128,pixel-aspect-ratio=1/1'
  before=$hdr raw='capssetter caps=video/x-raw,colorimetry=bt2100-pq' \
    show hdr clconvert ! "$device,colorimetry=bt709"
  frames=3 before="clfilter pixel=$combed" show cldeinterlace cldeinterlace mode=interlaced fields=top
  show clcrop clcrop left=40 right=40 bottom=30
  show clflip clflip video-direction=horiz
  show clbalance clbalance hue=0.6 contrast=1.2
  show cllut cllut location=examples/teal.cube
  before="clfilter pixel=$screen" show clalpha clalpha method=green
  raw="cldownload ! videoconvert ! rgb2bayer ! clupload" show cldebayer cldebayer blue-gain=1.8
  before="clfilter format=GRAY16_LE pixel=c.xyz/=16" show significant-bits clupload significant-bits=12
  before="clfilter pixel=$shade" raw="cldownload ! videoconvert ! rgb2bayer ! clupload ! fix.sink_0
    filesrc location=$scratch/flat.png ! pngdec ! clupload ! fix.sink_1" joint='' \
    show flat-field clmultifilter name=fix 'pixel=c /= input(1)' ! cldebayer
  before="clfilter format=GRAY16_LE pixel-location=$scratch/room.pixel" \
    show depth clfilter pixel-location=examples/depth.pixel uniforms=u,near=0.8,far=3.2 format=RGBA
  show clundistort clundistort 'camera-matrix=<120,0,96,0,120,64,0,0,1>' 'distortion=<-0.3,0,0,0>' zoom=0.8
  before="clconvert ! $device,width=1152,height=768 ! clfilter pixel=$ceiling" left="clconvert method=bilinear2 ! $small" \
    show fisheye clundistort lens-angle=180 mount=ceiling pan=105 tilt=-38 field-of-view=95 ! "$small"
  show clwarp clwarp angle=0.3
  before='clfilter pixel=c.xyz*=(float3)(0.3f,0.42f,0.6f)' show clautocolor clautocolor
  before='clfilter format=GRAY16_LE pixel=c.xyz=0.3f+0.02f*c.xyz*(0.2f+uv.x)' show clequalize clequalize 'tiles=<4,3>'
  frames=12 before="clfilter pixel-location=$scratch/shake.pixel" after=$exposure show clstabilize clstabilize
  show clblur clblur sigma=3
  show clsharpen clsharpen sigma=2 amount=2
  show clmorph clmorph operation=dilate radius=2
  frames=8 before="clfilter pixel=$noise" show cldenoise cldenoise
  show clredact clredact 'regions=<50,10,90,70>'
  frames=8 before="clfilter pixel=$square" show clmotion clmotion ! cloverlay draw-regions=true
  show cloverlay textoverlay text=Espresso 'font-desc=Sans 60' ! cloverlay
} >gallery.md
