#!/usr/bin/env bash
# Runs the dmabuf suite on real dma-bufs, which an ordinary test machine does not hand out. It boots
# Debian's kernel under software emulation, with udmabuf, the virtual camera vivid, no network, and
# this machine's files read-only.
#
# Usage: emulated.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
work=$build/emulated
mkdir -p "$work"
cd "$work"

if [[ $(uname -m) != x86_64 ]]; then
  echo "Not run: the emulated machine runs this one's programs, and is x86-64."
  exit 0
fi

# Debian 12's usual kernel has no udmabuf.
if [[ ! -d kernel ]]; then
  package=$(apt-cache search --names-only '^linux-image-6\.[1-9][2-9]\.[0-9]+\+deb[0-9]+-amd64-unsigned$' |
    cut -d ' ' -f 1 | sort -V | tail -n 1)
  apt-get download -qq "${package:?apt offers no kernel from 6.12 on}"
  dpkg-deb -x "$package"_*.deb unpacked
  [[ -e unpacked/lib ]] || ln -s usr/lib unpacked/lib
  /sbin/depmod -b unpacked "$(ls unpacked/lib/modules)"
  rm "$package"_*.deb
  mv unpacked kernel
fi

rm -rf root
mkdir -p root/{bin,host,modules}
cp /bin/busybox root/bin
/sbin/modprobe -d kernel -S "$(ls kernel/lib/modules)" --show-depends -a virtio_pci 9pnet_virtio 9p vivid |
  awk '$1 == "insmod" && !seen[$2]++ { printf "%02d %s\n", ++count, $2 }' |
  while read -r number module; do
    xz -dcf "$module" >"root/modules/$number.ko"
  done

cat >root/init <<END
#!/bin/busybox sh
/bin/busybox --install -s /bin
for module in /modules/*; do insmod \$module; done
mount -t 9p -o ro,cache=loose,msize=512000 host /host
mount -t devtmpfs none /host/dev
mount -t proc none /host/proc
mount -t sysfs none /host/sys
mount -t tmpfs none /host/run
chroot /host /usr/bin/env -i PATH=/usr/bin HOME=/run TMPDIR=/run TEMP=/run TEST_EMULATED=1 CK_FORK=no \\
  GST_PLUGIN_SYSTEM_PATH='$work/plugins' GST_PLUGIN_PATH='$build/plugin' GST_CL_CACHE_DIR=/dev/null \\
  OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd '$build/tests/test-dmabuf' && echo "The suite passed"
poweroff -f
END
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >initramfs

# Reading every plugin would take the emulator minutes.
mkdir -p plugins
ln -sf "$(pkg-config --variable=pluginsdir gstreamer-1.0)"/libgst{app,coreelements,video4linux2}.so plugins

timeout 1800 qemu-system-x86_64 -cpu Nehalem -m 2048 -smp 2 -nographic -no-reboot -nic none \
  -kernel kernel/boot/vmlinuz-* -initrd initramfs -append 'console=ttyS0 quiet panic=-1' \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap </dev/null |
  tee log
grep -q "The suite passed" log
