#!/usr/bin/env bash
# Build the Windows installer and the portable zip from a commit, under Wine. Then install,
# upgrade, test and uninstall in a fresh prefix. It needs micromamba, for a Windows Python.
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

# A command in the Debian root, where this folder is /w, until all that it started has ended.
# Wine's Python cannot write to a file, hence the pipe.
inside() {
    # shellcheck disable=SC2016
    xvfb-run -a -f xauth -s "-screen 0 1366x768x24" unshare -m sh -ec '
        mount --bind . debian/w
        for folder in proc dev sys; do mount --rbind /$folder debian/$folder; done
        exec chroot debian env -C /w "$@"' - \
        WINEPREFIX="/w/$prefix" XAUTHORITY=/w/xauth LANG=C.UTF-8 WINEDEBUG=-all \
        WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b" \
        sh -c '"$@"; status=$?; wineserver -w; exit $status' - "$@" 2>&1 </dev/null | cat
}

new_prefix() {
    rm -rf "$prefix"
    inside wineboot -i
    cp python/ucrtbase.dll "$prefix/drive_c/windows/system32/"  # numpy needs more than Wine's has
}

step "Setting up"
command -v micromamba >/dev/null || fail "install micromamba first: see docs/building.md"
need debootstrap nsis xvfb xauth unzip python3-venv
make_debian wine wine64 fonts-liberation
mkdir -p debian/w
check_out
if [ ! -d python/third-party ]; then
    rm -rf python
    micromamba create -qy -r "$PWD/mamba" -p "$PWD/python" --platform win-64 \
        --override-channels -c conda-forge python=3.11
    rm -rf python/lib  # a stray twin of Lib
    find mamba -path '*/info/licenses' | while read -r found; do
        mkdir -p python/third-party
        cp -r "$found" "python/third-party/$(basename "${found%/info/licenses}")"
    done
fi
tools/bin/uv pip install -q --python-platform windows --python-version 3.11 --only-binary :all: \
    --target python/Lib/site-packages -r source/pyproject.toml --extra build
prefix=builder
[ -d $prefix ] || new_prefix

step "Building the bundle"
inside env WINEPATH='Z:\w\python\Library\bin' wine python/python.exe source/packaging/build.py bundle
if grep -rlE 'Wine (builtin|placeholder) DLL' source/dist/Choicescope; then
    fail "those files are Wine's own"
fi

step "Packing"
python3 -B source/packaging/build.py pack win32

step "Installing in a fresh prefix"
prefix=user
new_prefix
setup=$(echo source/dist/*-setup.exe)
home=$prefix/drive_c/users/root
app=$home/AppData/Local/Programs/Choicescope
shortcut="$home/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Choicescope.lnk"
inside wine "$setup" /S
[ -f "$shortcut" ] || fail "there is no Start menu entry"
grep -qF 'Classes\\.choicescope' $prefix/user.reg || fail "projects are not associated"
! grep -qi choicescope $prefix/system.reg || fail "the machine's registry was changed"

step "The self-test"
inside wine $app/choicescope.exe self-test --out 'C:\users\root\Documents\self-test'
[ ! -e $home/AppData/Local/Choicescope/Cache/kernels ] || fail "a kernel had to be compiled"

step "Upgrading in place"
project=$(echo $home/Documents/self-test/*.choicescope)
cp "$project" $app/mine.choicescope
cp "$project" $app/_internal/mine.choicescope
echo damaged >$app/_internal/base_library.zip
inside wine "$setup" /S
diff -r -x mine.choicescope -x 'uninstall-*' source/dist/Choicescope $app

step "Uninstalling"
inside wine $app/uninstall-choicescope.exe /S
cmp "$project" $app/mine.choicescope
cmp "$project" $app/_internal/mine.choicescope
[ "$(find $app -mindepth 1 | wc -l)" = 3 ] || fail "more than the user's projects is left in $app"
[ ! -e "$shortcut" ] || fail "the Start menu entry is left"
! grep -iE '^\[.*choicescope' $prefix/user.reg || fail "those registry keys are left"

step "The portable zip"
unzip -q source/dist/*-portable.zip -d "$prefix/drive_c/Clé USB"
inside wine 'C:\Clé USB\Choicescope\choicescope.exe' self-test | tail -n 1

step "Passed"
echo "The installers are in $PWD/source/dist, and pictures are in $PWD/$home/Documents/self-test."
