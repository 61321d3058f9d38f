#!/usr/bin/env bash
# Build the Linux archive from a commit, and check it as a user would meet it: unprivileged, with
# no Python and no network, in a read-only folder whose name has spaces and accents.
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

step "Setting up"
need debootstrap xvfb xauth xz-utils binutils python3-venv
make_debian libegl1 libgl1 fontconfig fonts-dejavu-core xkb-data
check_out
(cd source && python3 -B -c "import dev; dev.set_up_qt()")
[ -d venv ] || python3 -m venv venv
tools/bin/uv pip install -q --python venv --only-binary :all: -r source/pyproject.toml --extra build

step "Building"
venv/bin/python source/packaging/build.py

step "Unpacking"
app="/opt/Mes données à moi/Choicescope"
rm -rf "debian${app%/*}" debian/home/user
mkdir -p "debian${app%/*}" debian/home/user
tar -xf source/dist/*.tar.xz -C "debian${app%/*}"
chown 1000:1000 debian/home/user
[ -z "$(find debian/usr/bin -name 'python*')" ] || fail "the test system has a Python"

# Everything is read-only, but for the folders that are named first. The screen's server runs
# outside the root, in the same empty network.
as_user() {
    # shellcheck disable=SC2016
    unshare -n xvfb-run -a -f debian/home/xauth -s "-screen 0 1366x768x24" unshare -m sh -ec '
        chmod a+r "$XAUTHORITY"
        mount --bind debian debian
        for folder in $1; do mount --bind "debian$folder" "debian$folder"; done
        mount -o remount,bind,ro debian
        for folder in proc dev sys; do mount --rbind /$folder debian/$folder; done
        shift
        exec chroot --userspec=1000:1000 debian env -i PATH=/usr/bin HOME=/home/user \
            LANG=C.UTF-8 DISPLAY="$DISPLAY" XAUTHORITY=/home/xauth "$@"' - "$@"
}
kernels=debian/home/user/.cache/Choicescope/kernels

step "The very first start"
as_user "/home/user /tmp" "$app/choicescope" self-test --out /home/user/self-test
grep -q '"xcb"' debian/home/user/self-test/window.json || fail "the window was not on a screen"
[ ! -e $kernels ] || fail "a kernel was compiled, though all should have shipped"

step "With the kernels for a processor that has no AVX2"
as_user "/home/user /tmp" CHOICESCOPE_CPU=x86-64 "$app/choicescope" self-test --no-window | tail -n 1
[ ! -e $kernels ] || fail "a kernel was compiled, though all should have shipped"

step "A kernel that did not ship runs where nothing can be written, and is cached where it can"
simulate=(CHOICESCOPE_CPU=x86-64-v2 "$app/choicescope" simulate --tables-only --out /mnt/out)
chown 1000:1000 debian/mnt
as_user /mnt "${simulate[@]}"
[ ! -e $kernels ] || fail "the home folder was not read-only"
as_user "/mnt /home/user" "${simulate[@]}" >/dev/null
[ -n "$(find $kernels -name '*.nbc')" ] || fail "no kernel was cached in the user's folder"

step "The menu entry"
as_user /home/user "$app/add-to-menu.sh"
grep -F "$app" debian/home/user/.local/share/applications/choicescope.desktop

step "Passed"
echo "The archive is in $PWD/source/dist, and pictures are in $PWD/debian/home/user/self-test."
