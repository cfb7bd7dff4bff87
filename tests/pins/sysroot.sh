#!/bin/sh
# sysroot.sh FOLDER: unpacks Debian's arm64 builds of the libraries that bootstrap lists.
# apt keeps its state in the folder, so this needs no root and leaves the system as it is.
set -eu
packages=$(awk '$1 == "build" && ($3 == "library" || $3 == "header") { print $2 }' \
    "$(dirname "$0")/../../bootstrap")
mkdir -p "$1/apt/lists/partial" "$1/apt/archives/partial"
cd "$1"
: >apt/status

arm64_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=true \
        -o APT::Sandbox::User="$(id -un)" -o Dir::State="$PWD/apt" -o Dir::Cache="$PWD/apt" \
        -o Dir::State::status="$PWD/apt/status" "$@"
}

arm64_apt update
# shellcheck disable=SC2086
arm64_apt install --download-only --no-install-recommends $packages
for package in apt/archives/*.deb; do
    dpkg-deb -x "$package" .
done
rm -rf apt

# An absolute link would lead to the host's own files.
find . -lname '/*' | while read -r link; do
    ln -sfn "$PWD$(readlink "$link")" "$link"
done
