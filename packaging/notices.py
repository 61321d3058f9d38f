"""The licences of everything in a bundle, found from what was collected into it."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from contents import ROOT

_LICENCE = re.compile(r"(?i)licen[cs]e|copying|notice|copyright")


def gather(sources: Iterable[str], folder: Path) -> None:
    """Fill the folder, given the path of every module, library and file that was collected."""
    collected = {Path(source) for source in sources}
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "packaging" / "licences", folder)
    shutil.copy(ROOT / "LICENSE", folder / "Choicescope.txt")
    lines = [_python(folder)]
    for found in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        paths = [Path(str(file.locate())) for file in found.files or ()]
        if found.name != "choicescope" and collected.intersection(paths):
            lines.append(_distribution(found, paths, folder))
    if sys.platform == "linux":
        lines += _debian_libraries(collected, folder)
    with (folder / "README.txt").open("a", encoding="utf-8") as file:
        file.write("".join(f"{line}\n" for line in lines))


def _python(folder: Path) -> str:
    base = Path(sys.base_prefix)
    texts = [*base.glob("LICENSE*"), *Path(sysconfig.get_path("stdlib")).glob("LICENSE*")]
    shutil.copy(texts[0], folder / "Python.txt")
    if (base / "third-party").is_dir():  # where wine.sh leaves those of Python's own libraries
        shutil.copytree(base / "third-party", folder / "Python")
    return f"Python {sys.version.split()[0]}: PSF-2.0"


def _distribution(found: metadata.Distribution, paths: list[Path], folder: Path) -> str:
    about = found.metadata
    texts = [
        path.read_text("utf-8", errors="replace")
        for path in paths
        if _LICENCE.search(path.name) and path.suffix.lower() not in (".py", ".pyc", ".pyi")
    ]
    texts += [_compiled_in(path) for path in paths if path.name.endswith(".cyclonedx.json")]
    stated = [
        *about.get_all("License-Expression", []),
        *(x.split(" :: ")[-1] for x in about.get_all("Classifier", []) if x.startswith("License")),
        *about.get_all("License", []),
    ]
    if not texts and not stated:
        sys.exit(f"{found.name} states no licence, so it cannot be shipped.")
    (folder / f"{found.name}.txt").write_text(f"\n\n{'=' * 79}\n\n".join(texts or stated), "utf-8")
    return (
        f"{found.name} {found.version}: {stated[0].splitlines()[0] if stated else 'see its file'}"
    )


def _compiled_in(bill: Path) -> str:
    """The libraries inside a wheel's compiled code, from its bill of materials."""
    lines = [
        f"{part['name']} {part.get('version', '')}: "
        + ", ".join(each.get("expression", "see its source") for each in part.get("licenses", []))
        for part in json.loads(bill.read_bytes()).get("components", [])
    ]
    return "\n".join(["It holds these, under these licences:", *lines])


def _debian_libraries(collected: set[Path], folder: Path) -> list[str]:
    patterns = [
        f"*/{path.parent.name}/{path.name}"
        for path in collected
        if path.parent.name.endswith("-linux-gnu")
    ]
    owners = subprocess.run(["dpkg", "-S", *patterns], capture_output=True, text=True, check=True)
    packages = sorted({line.split(":")[0] for line in owners.stdout.splitlines()})
    for package in packages:
        shutil.copy(Path("/usr/share/doc", package, "copyright"), folder / f"{package}.txt")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")  # which they cite
    return [f"{package}: see its file" for package in packages]
