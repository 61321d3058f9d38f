# The bundle for every system: one folder with two programs. build.py runs this.
import os
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)
import contents
import notices

HERE = Path(SPECPATH)
ICONS = contents.PACKAGES[2] / "icons"
MAC, WINDOWS = sys.platform == "darwin", sys.platform == "win32"

found = Analysis(
    [str(HERE / "start.py")],
    pathex=[str(package.parent) for package in contents.PACKAGES],
    hiddenimports=contents.own_modules(),
    datas=contents.own_files(),
    excludes=contents.EXCLUDED_MODULES,
    hookspath=[str(HERE / "hooks")],
    # A kernel's file is named by a digest of its source, and the catalogue reads each analysis's
    # entry from its source, so the source ships too.
    module_collection_mode={"choicescope": "pyz+py"},
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
)
# This hook makes a temporary folder at every start, and stops the program where it cannot.
scripts = [entry for entry in found.scripts if entry[0] != "pyi_rth_mplconfig"]
files = [
    (name, source, kind)
    for name, source, kind in found.binaries + found.datas
    if contents.is_used(name) and (kind != "SYMLINK" or contents.is_used(source))
]

licences = contents.BUILD / "licences"
notices.gather([source for _, source, _ in [*found.pure, *scripts, *files] if source], licences)
files += Tree(str(licences), prefix="licences")


def version_resource(name):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*(int(part) for part in contents.VERSION.split(".")[:3]), 0)
    texts = {
        "ProductName": "Choicescope",
        "FileDescription": "Choicescope",  # the name in "Open with" and the Task Manager
        "ProductVersion": contents.VERSION,
        "FileVersion": contents.VERSION,
        "OriginalFilename": f"{name}.exe",
    }
    table = info.StringTable("040904B0", [info.StringStruct(*each) for each in texts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])])
    fixed = info.FixedFileInfo(numbers, numbers)
    return info.VSVersionInfo(fixed, [info.StringFileInfo([table]), language])


modules = PYZ(found.pure)
programs = [
    EXE(
        modules,
        scripts,
        # On Linux, Qt takes file names to be UTF-8 in every locale.
        [] if MAC or WINDOWS else [("X utf8", None, "OPTION")],
        exclude_binaries=True,
        name=name,
        console=console,
        upx=False,
        icon=str(ICONS / "choicescope.ico") if WINDOWS else None,
        version=version_resource(name) if WINDOWS else None,
        codesign_identity=os.environ.get("MACOS_SIGNING_IDENTITY") or None,
        entitlements_file=str(HERE / "macos" / "entitlements.plist") if MAC else None,
    )
    for name, console in (("choicescope-app", False), ("choicescope", True))
]
folder = COLLECT(*programs, files, name="Choicescope", upx=False)

if MAC:
    import plistlib

    BUNDLE(
        folder,
        name="Choicescope.app",
        icon=str(ICONS / "choicescope.icns"),
        bundle_identifier="org.choicescope.app",
        version=contents.VERSION,
        info_plist=plistlib.loads((HERE / "macos" / "Info.plist").read_bytes())
        | {"CFBundleVersion": contents.VERSION},
    )
