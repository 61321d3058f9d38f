# shellcheck shell=bash
# Shared by wine.sh and linux.sh, which take a work folder and a commit, and run as root on Debian.
set -euo pipefail

if [ $# -lt 1 ] || [ "$(id -u)" != 0 ]; then
    echo "Usage, as root: $0 WORK_FOLDER [COMMIT]" >&2
    exit 2
fi
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
commit=$(git -C "$repository" rev-parse "${2:-HEAD}")
mkdir -p "$1"
cd "$1"
export DEBIAN_FRONTEND=noninteractive

step() {
    printf '\n== %s (%d s in)\n' "$1" "$SECONDS"
}

fail() {
    echo "Failed: $1" >&2
    exit 1
}

need() {
    if ! dpkg -s "$@" >/dev/null 2>&1; then
        apt-get -q update
        apt-get -q install -y --no-install-recommends "$@"
    fi
}

# A Debian 13 of its own in ./debian, with no Python, and with these packages.
make_debian() {
    if [ ! -e debian/ready ]; then
        debootstrap --variant=minbase trixie debian
        chroot debian apt-get -q install -y --no-install-recommends "$@"
        touch debian/ready
    fi
}

# The commit in ./source, so that nothing uncommitted reaches a build. ./source/build is kept.
check_out() {
    [ -d source ] || git init -q source
    git -C source fetch -q "$repository" "$commit"
    git -C source checkout -qf --detach "$commit"
    git -C source clean -qfdx --exclude /build
    if [ ! -x tools/bin/uv ]; then
        python3 -m venv tools
        tools/bin/pip install -q uv
    fi
}
