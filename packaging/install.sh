#!/bin/sh
# Installs a11y-cli from the unpacked tarball. DESTDIR is put before every path.
set -eu
umask 022
from=$(dirname "$0")

usage() {
  cat <<END
usage: install.sh [--prefix DIR]   the program, man pages and completions, under /usr/local or DIR
       install.sh --memoh          /opt/memoh/toolkit/display/bin/a11y-cli, answering in JSON
END
}

# Puts standard input at a path in one step, so that a running copy is not disturbed.
place() {
  mkdir -p "$(dirname "$1")"
  cat >"$1.new"
  chmod 755 "$1.new"
  mv -f "$1.new" "$1"
}

install_under() {
  place "$1/bin/a11y-cli" <"$from/bin/a11y-cli"
  cp -R "$from/share" "$1"
  echo "installed $1/bin/a11y-cli"
}

install_for_memoh() {
  place "$1/libexec/a11y-cli" <"$from/bin/a11y-cli"
  # The path is relative, so that the toolkit works wherever it is mounted.
  place "$1/bin/a11y-cli" <<'END'
#!/bin/sh
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac
A11Y_CLI_JSON=${A11Y_CLI_JSON:-1} exec "${self%/*}/../libexec/a11y-cli" "$@"
END
  echo "installed $1/bin/a11y-cli"
}

case $#:${1:-} in
  0:) install_under "${DESTDIR:-}/usr/local" ;;
  2:--prefix) install_under "${DESTDIR:-}${2:?the directory is empty}" ;;
  1:--prefix=?*) install_under "${DESTDIR:-}${1#*=}" ;;
  1:--memoh) install_for_memoh "${DESTDIR:-}/opt/memoh/toolkit/display" ;;
  1:-h | 1:--help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
