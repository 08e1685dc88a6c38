# shellcheck shell=bash
# Programs from other Debian releases and architectures. They are unpacked into the cache, and the system stays as it is.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# unpack NAME ARCHITECTURES SUITES PACKAGES [BARE_PACKAGES]: fills $cache/NAME, once. Each argument is a list of words.
# The first architecture and the last suite are preferred. BARE_PACKAGES come without what they depend on.
unpack() {
  local root=$cache/$1 architectures suites packages bare
  read -ra architectures <<<"$2"
  read -ra suites <<<"$3"
  read -ra packages <<<"$4"
  read -ra bare <<<"${5:-}"
  is_ready "$root" "${*:2}" && return
  echo "Unpacking from Debian ${suites[-1]} into $root: ${packages[*]} ${bare[*]}" >&2

  local state=$root/apt mirror suite file
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p) ||
    fail "this needs Debian, whose apt sources name a mirror"
  rm -rf "$root"
  mkdir -p "$state"/{lists,archives}/partial
  for suite in "${suites[@]}"; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror $suite main"
  done >"$state/sources.list"
  cat >"$state/config" <<END
#clear APT::Architectures;
APT {
  Architecture "${architectures[0]}";
  Architectures { $(printf '"%s"; ' "${architectures[@]}")};
  Default-Release "${suites[-1]}";
  Install-Recommends "false";
  Sandbox::User "$(id -un)";
};
Dir::Cache "$state" { Archives "$state/archives"; pkgcache "packages.bin"; };
Dir::State { Lists "$state/lists"; status "/dev/null"; };
Dir::Etc { SourceList "$state/sources.list"; SourceParts "-"; };
END

  local apt=(apt-get -qq -c "$state/config")
  "${apt[@]}" update >&2
  [ ${#packages[@]} = 0 ] || "${apt[@]}" install -y --download-only "${packages[@]}" >&2
  [ ${#bare[@]} = 0 ] || (cd "$state/archives" && "${apt[@]}" download "${bare[@]}" >&2)
  for file in "$state"/archives/*.deb; do dpkg-deb --extract "$file" "$root"; done
  rm -r "$state"
  [ -e "$root/lib" ] || ln -s usr/lib "$root/lib"
  mark_ready "$root" "${*:2}"
}

has_rust_target() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }

# cargo_for TARGET ARGUMENT...: sets `cargo_arguments` to a cargo command for the target, and the variables that it needs.
# Where our Rust lacks the target, Debian's newest compiler stands in. It may be a release or two behind.
cargo_for() {
  local target=$1 usr=$cache/rust/usr
  cargo_arguments=("${@:2}" --locked)
  has_rust_target "${target%%.*}" && cargo_arguments+=(--target "$target") && return

  unpack rust "amd64 arm64 armhf" "sid experimental" libstd-rust-dev \
    "rustc rust-src libstd-rust-dev:arm64 libstd-rust-dev:armhf"
  # It needs a newer glibc than the system's, so it starts through the dynamic linker that came with it.
  export RUSTC=$cache/rust/rustc
  if [ ! -x "$RUSTC" ]; then
    printf '#!/bin/sh\nexec %s"$@"\n' "$(printf '%q ' "$usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" \
      --library-path "$usr/lib/x86_64-linux-gnu" "$usr/bin/rustc" --sysroot "$usr")" >"$RUSTC"
    chmod +x "$RUSTC"
  fi
  echo "This Rust lacks ${target%%.*} (rustup target add), so Debian's is used: $("$RUSTC" --version)" >&2
  # All targets share one folder, and so their build scripts and macros. For that they need the same variables too.
  export CARGO_TARGET_DIR=$build/cross RUSTC_BOOTSTRAP=1
  cargo_arguments+=(--target "$target" --ignore-rust-version)
  [ -d "$usr/lib/rustlib/${target%%.*}" ] || cargo_arguments+=(-Zbuild-std)
}
