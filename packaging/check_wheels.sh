#!/bin/sh
# Check that every pinned library, and all that they need, has a wheel for each system. Needs uv.
set -eu
cd "$(dirname "$0")/.."
for system in x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-apple-darwin x86_64-manylinux_2_36; do
    MACOSX_DEPLOYMENT_TARGET=12.0 uv pip compile -q pyproject.toml --extra build \
        --python-platform $system --python-version 3.11 --only-binary :all: >/dev/null
    echo "ok $system"
done
