# shellcheck shell=bash
# What the scripts share. Each of them runs in the top folder of the project.

set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2034
build=$(realpath -m "${CARGO_TARGET_DIR:-target}")
# Downloads are kept outside the checkout, so that every clone can use them. The folder may be deleted at any time.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/clbandwidth

fail() {
  echo "error: $*" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the Debian packages that are missing.
need_packages() {
  local package missing=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Needed: $*" >&2
    return
  fi
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  # One unreachable source is no reason to stop: the install says if a package cannot be had.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq -o DPkg::Lock::Timeout=600 \
    --no-install-recommends "${missing[@]}" >&2
}

# is_ready FOLDER CONTENTS: whether a folder of the cache was filled to the end, and with what is wanted now.
is_ready() { [ "$(cat "$1/ready" 2>/dev/null)" = "$2" ]; }
mark_ready() { echo "$2" >"$1/ready"; }

# need_conda FOLDER PACKAGE...: puts programs from conda-forge first on PATH.
need_conda() {
  local prefix=$cache/$1
  shift
  if ! is_ready "$prefix" "$*"; then
    command -v micromamba >/dev/null || fail "install micromamba, which fetches: $*"
    echo "Installing from conda-forge into $prefix: $*" >&2
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "$@" >&2
    mark_ready "$prefix" "$*"
  fi
  PATH=$prefix/bin:$PATH
}

# Runs a cargo command that builds the binary, and prints the binary's path.
built_by() {
  cargo "$@" --message-format json-render-diagnostics | sed -n 's|.*"executable":"\([^"]*/clbandwidth\)".*|\1|p' | tail -n 1
}

# The binary that `make test` builds. `cargo build` would build another, as the tests turn on more features.
tested_binary() { built_by test --workspace --locked --test cli --no-run; }

# Sets `scratch` to a folder that goes when the script ends, as do the script's background jobs.
need_scratch() {
  scratch=$(mktemp -d)
  trap 'jobs -p | xargs -r kill; rm -rf "$scratch"' EXIT
}

# expect_sweep FOLDER METHOD...: the run in FOLDER has good rows of each of these methods.
expect_sweep() {
  local method rows=("$1"/results/*/rounds.csv)
  shift
  for method; do
    grep -Eq "^[0-9]+,[^,]+,$method,[^,]+,[^,]+,[0-9]+,ok," "${rows[@]}" || fail "no good row for the method $method"
  done
  echo "$(grep -c ',ok,' "${rows[@]}") good rows"
}

# shellcheck disable=SC2034
standard_methods=(read-write map copy create staged map-parallel kernel memcpy)
# shellcheck disable=SC2034
full_methods=("${standard_methods[@]}" fill rect image-{read-write,map,copy})

# use_driver NAME WORKER_BINARY: later commands measure on this driver of scripts/with-driver, into $scratch/NAME.
use_driver() {
  echo "--- $1"
  scripts/with-driver "$1"
  CLBANDWIDTH_WORKER=$(printf '%q ' "$PWD/scripts/with-driver" "$1" "$2")
  export CLBANDWIDTH_WORKER CLBANDWIDTH_OUT=$scratch/$1
  # The drivers' caches start empty, as on a user's first run.
  export POCL_CACHE_DIR=$scratch/pocl-cache MESA_SHADER_CACHE_DIR=$scratch/mesa-cache
}
