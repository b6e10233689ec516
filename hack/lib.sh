# shellcheck shell=bash
# What the scripts in this directory share. Source it; it runs nothing.

HACK=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
CACHE=${SHARDWARDEN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/shardwarden}
[[ $CACHE == /* ]] || CACHE=$PWD/$CACHE
# shellcheck disable=SC2034 # used by the scripts that source this
KUBERNETES_VERSION=1.34.3

say() { echo "${0##*/}: $*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }

need_go() { have go || die "Go is missing; install Go 1.26 or later from https://go.dev/dl"; }

# hold_lock NAME waits for other scripts that hold NAME, then holds it until this
# shell exits. A daemon must close descriptor 9, or it would hold the lock for good.
hold_lock() {
  mkdir -p "$CACHE/locks"
  exec 9>"$CACHE/locks/$1"
  if have flock; then flock 9; fi
}

# fingerprint PATH... prints a short hash of the files at or below the paths, which
# are relative to this directory. Tests do not count.
fingerprint() (
  local hash=(sha256sum)
  have sha256sum || hash=(shasum -a 256)
  cd "$HACK" || exit
  find "$@" -type f ! -name '*_test.go' -exec "${hash[@]}" {} + | LC_ALL=C sort | "${hash[@]}" | cut -c1-12
)
