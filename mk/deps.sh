#!/bin/sh
# Makes sure that the compiler finds every library. On Debian and Ubuntu, those that are missing
# are unpacked from the distribution's packages into .deps/, which needs no root. Debian 12 and
# Ubuntu 22.04 and 24.04 must all have each of them.
#
# usage: deps.sh COMPILER [OPTION...]
set -eu

missing_packages() {
  while read -r header packages; do
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$header" |
      "$@" -x c++ -E - >/dev/null 2>&1 || printf ' %s' "$packages"
  done <<LIST
CLI/CLI.hpp libcli11-dev
fmt/format.h libfmt-dev
nlohmann/json.hpp nlohmann-json3-dev
zlib.h zlib1g-dev
png.h libpng-dev
Eigen/SparseCore libeigen3-dev
archive.h libarchive-dev libbz2-dev liblzma-dev libzstd-dev nettle-dev
yaml-cpp/yaml.h libyaml-cpp-dev
gtest/gtest.h libgtest-dev
LIST
}

give_up() {
  cat >&2 <<TEXT
Missing libraries:$missing. $1
Install them in one of these ways, then run make again:
  Debian, Ubuntu   sudo apt-get install$missing
  conda            conda env create -f environment.yml && conda activate mytoy
  Fedora           sudo dnf install cli11-devel fmt-devel json-devel zlib-devel libpng-devel eigen3-devel \\
                     libarchive-devel yaml-cpp-devel gtest-devel
  no network       copy .deps/ from a checkout that was built on the same system elsewhere
TEXT
  exit 2
}

# apt keeps its lists and cache here. Hooks of the system's own, which need root, are cleared.
private_apt() {
  apt-get -qq -c "$work/apt.conf" -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" \
    -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none "$@"
}

command -v "$1" >/dev/null || { echo "The C++ compiler $1 was not found: install g++." >&2; exit 2; }
mkdir -p .deps
missing=$(missing_packages "$@")
[ -n "$missing" ] || exit 0
command -v apt-get >/dev/null || give_up ""

echo "unpack$missing into .deps/" >&2
work=$(mktemp -d "$PWD/.deps/apt-XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/root/usr/lib" .deps/usr/lib \
  .deps/usr/include
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/apt.conf"
# One unreachable source need not matter: the download decides.
private_apt update || true
# shellcheck disable=SC2086
(cd "$work" && private_apt download $missing) || give_up "They could not be downloaded."
for package in "$work"/*.deb; do dpkg-deb -x "$package" "$work/root"; done
# Each part appears whole, and a library before its headers, which are what the next make looks for.
# A move fails harmlessly where another make was quicker.
find "$work/root/usr/lib" -name '*.a' -exec mv -f {} .deps/usr/lib \;
# Static libraries let the programs run on a cluster's nodes too. The linker reads this script for
# -larchive, and so finds what the static libarchive needs for zip and tar.
[ ! -f .deps/usr/lib/libarchive.a ] ||
  echo 'INPUT(-l:libarchive.a -l:libbz2.a -l:liblzma.a -l:libzstd.a -l:libnettle.a -lz)' >.deps/usr/lib/libarchive.so
for part in "$work/root/usr/include"/*; do mv -f "$part" .deps/usr/include 2>/dev/null || true; done

missing=$(missing_packages "$@")
[ -z "$missing" ] || give_up "The compiler does not find them in .deps/."
