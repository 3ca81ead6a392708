# shellcheck shell=bash
# What the scripts beside this file share. Sourcing it moves to the top of the checkout.

set -euo pipefail

script=$(realpath "$0")
# shellcheck disable=SC2034 # for scripts that take a path from their caller
caller_directory=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

say() {
  printf '\n== %s\n' "$*" >&2
}

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    has sudo || die "This needs root, and there is no sudo: $*"
    sudo "$@"
  fi
}

install_packages() {
  local package missing=()
  has dpkg-query || die "These scripts install with apt. Elsewhere, install the equivalents of: $*"
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >&2
}

# Takes names of lists in scripts/packages/.
install_package_lists() {
  local list packages=()
  for list; do
    mapfile -t -O "${#packages[@]}" packages < <(grep -Ev '^(#|$)' "scripts/packages/$list.txt")
  done
  install_packages "${packages[@]}"
}

install_novnc() {
  local share
  for share in /usr/local/share/a11y-cli /usr/share; do
    [[ ! -f $share/novnc/core/rfb.js ]] || return 0
  done
  say "Installing noVNC"
  as_root apt-get update -qq >&2
  as_root sh a11y-cli/src/runtime/unpack-novnc.sh >&2
}

# Under sudo, starts the script again as the user who owns the checkout, so that the build and the
# desktop are theirs. If only root has Rust, it stays root and hands the files back at the end.
# Call it once the packages are installed, with the script's arguments.
leave_sudo() {
  [[ $EUID == 0 && ${SUDO_USER:-root} != root ]] || return 0
  local home
  home=$(getent passwd "$SUDO_USER" | cut -d: -f6)
  if [[ $(stat -c %U .) != "$SUDO_USER" ]]; then
    if ! has cargo && [[ ! -x $HOME/.cargo/bin/cargo ]]; then
      export PATH=$PATH:$home/.cargo/bin RUSTUP_HOME=$home/.rustup
    fi
  elif runuser -u "$SUDO_USER" -- env PATH="$home/.cargo/bin:$PATH" cargo -V &>/dev/null; then
    cd "$caller_directory" || exit
    exec runuser -u "$SUDO_USER" -- "$script" "$@"
  else
    trap 'chown -hR --from=root "$SUDO_USER:" .' EXIT
  fi
}

unused_display() {
  local number=90
  # A container on the host's network sees the host's servers in /proc only.
  while [[ -e /tmp/.X$number-lock ]] || grep -qs "/tmp/.X11-unix/X$number$" /proc/net/unix; do
    number=$((number + 1))
  done
  echo ":$number"
}

require_rust() {
  local needed found
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  found=$(cargo -V 2>/dev/null | cut -d' ' -f2) || true
  if [[ -z $found ]] || ! printf '%s\n' "$needed" "$found" | sort -CV; then
    die "Rust $needed or newer is needed; found ${found:-none}." \
      "Install it from https://rustup.rs, or run 'rustup update stable', then try again."
  fi
}

# Builds the binary that is shipped, and sets $binary. Arguments go to cargo.
build_release() {
  require_rust
  say "Building a static a11y-cli $*"
  # Only the last step of the build changes, so the dependencies are shared with `cargo build --release`.
  cargo rustc --release --package a11y-cli --bin a11y-cli "$@" -- -C target-feature=+crt-static
  binary=$target/release/a11y-cli
  ! readelf --dynamic "$binary" | grep NEEDED || die "$binary needs shared libraries."
}

# Puts the pins of scripts/packages/python-NAME.txt in a virtual environment, first on PATH.
use_python_tools() {
  local pins=scripts/packages/python-$1.txt venv=$target/venv-$1
  if ! cmp -s "$pins" "$venv/pins.txt"; then
    say "Installing $(xargs <"$pins")"
    /usr/bin/python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$pins" >&2
    cp "$pins" "$venv/pins.txt"
  fi
  PATH=$venv/bin:$PATH
}

install_npm() {
  # Node.js from other sources brings its own npm, and conflicts with Debian's.
  has npm || install_packages nodejs npm
}

# Installs what the package-lock.json in a directory pins.
install_node_modules() {
  if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock.json"; then
    npm ci --prefix "$1" --no-audit --no-fund --ignore-scripts >&2
    cp "$1/package-lock.json" "$1/node_modules/.installed-lock.json"
  fi
}
