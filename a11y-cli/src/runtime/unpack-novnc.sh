#!/bin/sh
# Takes noVNC from its Debian package without the Python stack that the package depends on.
set -eu
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chown _apt "$work"
cd "$work"
apt-get download novnc
dpkg-deb --extract novnc_*.deb .
to=/usr/local/share/a11y-cli/novnc
mkdir -p $to
cp -RL usr/share/doc/novnc/copyright usr/share/novnc/vendor usr/share/novnc/core $to
