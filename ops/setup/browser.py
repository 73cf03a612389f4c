"""Puts the programs that the tests need on make's PATH: a Chromium and, on Debian, Apple's engines and a voice."""

import os
import platform
import shutil
import sys
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from playwright.sync_api import sync_playwright

from ops.setup.tools import TOOLS, run, write_launcher

LAUNCHER = TOOLS / "bin/chromium"
UNPACKED = TOOLS / "debian"
ADVICE = "No browser could be installed. Install Chromium or Chrome, and name it in PLAIT_TEST_BROWSER."
APT_ADVICE = "Debian's packages for the tests were not installed. Check the network and apt, then try again."
APT_INSTALL = ("install", "--yes", "--no-install-recommends")


class Program(NamedTuple):
    path: str
    packages: tuple[str, ...]


PROGRAMS = {
    "chromium": Program("usr/lib/chromium/chromium", ("chromium", "fonts-liberation")),
    # An apt pattern, since the package has another name in each release.
    "jsc": Program("usr/bin/jsc", ("?name(^libjavascriptcoregtk.*-bin$)?not(?virtual)",)),
    "WebKitWebDriver": Program("usr/bin/WebKitWebDriver", ("webkit2gtk-driver", "fonts-liberation")),
    "Xvfb": Program("usr/bin/Xvfb", ("xvfb",)),
    "espeak-ng": Program("usr/bin/espeak-ng", ("espeak-ng",)),
}
SCHEMA_COMPILER = "usr/lib/*/glib-2.0/glib-compile-schemas"
RELOCATED = ("WebKitWebDriver", "Xvfb")


def packages_of(programs: list[str]) -> list[str]:
    return sorted({package for name in programs for package in PROGRAMS[name].packages})


def install_from_debian(programs: list[str]) -> None:
    env = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    run("apt-get", "-qq", "update", env=env, advice=APT_ADVICE)
    run("apt-get", "-qq", *APT_INSTALL, *packages_of(programs), env=env, advice=APT_ADVICE)


def relocate(root: Path) -> None:
    """Points the paths compiled into WebKit and Xvfb at the working folder, which their launchers set to `usr`.

    Neither has a setting for where its helper programs are. A path keeps its length, so nothing else in the file moves.
    """
    webkit = [f"/{folder.relative_to(root)}" for folder in root.glob("usr/lib/*/webkit2gtk-*")]
    compiler = ["/usr/bin\0"] if (root / "usr/bin/xkbcomp").exists() else []
    layouts = ["/usr/share/X11/xkb\0"] if (root / "usr/share/X11/xkb").exists() else []
    moved = {
        "usr/bin/WebKitWebDriver": webkit,
        "usr/lib/*/libwebkit2gtk-*.so.*": webkit,
        "usr/bin/Xvfb": compiler + layouts,
    }
    for pattern, paths in moved.items():
        for program in {found.resolve() for found in root.glob(pattern)}:
            code = program.read_bytes()
            for path in paths:
                code = code.replace(path.encode(), path.replace("/usr", ".///", 1).encode())
            program.write_bytes(code)


def build_caches(root: Path, env: list[str]) -> None:
    """What the packages' install scripts would make, and GTK does not start without."""
    compilers = [*root.glob(SCHEMA_COMPILER), *Path("/").glob(SCHEMA_COMPILER)]
    if compilers and (schemas := root / "usr/share/glib-2.0/schemas").exists():
        run("env", *env, compilers[0], schemas, advice=APT_ADVICE)
    if (updater := root / "usr/bin/update-mime-database").exists():
        run("env", *env, updater, root / "usr/share/mime", advice=APT_ADVICE)


def unpack_from_debian(programs: list[str]) -> None:
    """Without root, apt can still download the programs and the libraries that this machine lacks."""
    state, root = TOOLS / "apt", UNPACKED
    for name in ("lists", "archives"):
        (state / name / "partial").mkdir(parents=True, exist_ok=True)
    settings = [f"Dir::State::Lists={state / 'lists'}", f"Dir::Cache={state}", "Debug::NoLocking=1"]
    apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
    run(*apt, "update", advice=APT_ADVICE)
    run(*apt, *APT_INSTALL, *packages_of(programs), "--download-only", advice=APT_ADVICE)
    for package in (state / "archives").glob("*.deb"):
        run("dpkg-deb", "--extract", package, root, advice=APT_ADVICE)
    shutil.rmtree(state)
    relocate(root)

    fonts = root / "fonts.conf"
    # Without the generic families, WebKit finds no font for a field and takes no typing.
    aliases = "".join(
        f"<alias><family>{generic}</family><prefer><family>Liberation {name}</family></prefer></alias>"
        for generic, name in (("sans-serif", "Sans"), ("serif", "Serif"), ("monospace", "Mono"))
    )
    fonts.write_text(
        f"<fontconfig><dir>/usr/share/fonts</dir><dir>{escape(str(root))}/usr/share/fonts</dir>"
        f"<cachedir>{escape(str(root))}/font-cache</cachedir>{aliases}</fontconfig>"
    )
    libraries = sorted({str(library.parent) for library in root.glob("**/lib*.so*")})
    env = [f"LD_LIBRARY_PATH={os.pathsep.join(libraries)}", f"FONTCONFIG_FILE={fonts}"]
    env += [f"ESPEAK_DATA_PATH={data.parent}" for data in root.glob("usr/lib/*/espeak-ng-data")]
    env += [f"XDG_DATA_DIRS={root}/usr/share:/usr/share"]
    build_caches(root, env)
    for name in programs:
        folder = [f"--chdir={root / 'usr'}"] if name in RELOCATED else []
        write_launcher(TOOLS / "bin" / name, "env", *folder, *env, root / PROGRAMS[name].path)


def install_from_playwright(as_root: bool) -> None:
    os.environ["PLAYWRIGHT_BROWSERS_PATH"] = str(TOOLS / "playwright")
    options = ["--no-shell", "--with-deps"] if as_root else ["--no-shell"]
    run(sys.executable, "-m", "playwright", "install", *options, "chromium", advice=ADVICE)
    with sync_playwright() as playwright:
        write_launcher(LAUNCHER, playwright.chromium.executable_path)


def is_debian() -> bool:
    # Not its derivatives: Ubuntu's package only points to a snap.
    return Path("/etc/debian_version").exists() and platform.freedesktop_os_release()["ID"] == "debian"


def main() -> None:
    if not shutil.which("chromium") and (chrome := shutil.which("google-chrome")):
        write_launcher(LAUNCHER, chrome)
    found = {"chromium"} if os.environ.get("PLAIT_TEST_BROWSER") or LAUNCHER.exists() else set()
    missing = [name for name in PROGRAMS if name not in found and not shutil.which(name)]
    as_root = os.geteuid() == 0
    if missing and is_debian():
        print("Installing for the tests:", ", ".join(missing), flush=True)
        (install_from_debian if as_root else unpack_from_debian)(missing)
    elif "chromium" in missing:
        print("Installing a browser for the tests", flush=True)
        install_from_playwright(as_root)


if __name__ == "__main__":
    main()
