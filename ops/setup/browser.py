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


def packages_of(programs: list[str]) -> list[str]:
    return sorted({package for name in programs for package in PROGRAMS[name].packages})


def install_from_debian(programs: list[str]) -> None:
    env = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    run("apt-get", "-qq", "update", env=env, advice=APT_ADVICE)
    run("apt-get", "-qq", *APT_INSTALL, *packages_of(programs), env=env, advice=APT_ADVICE)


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

    fonts = root / "fonts.conf"
    fonts.write_text(
        f"<fontconfig><dir>/usr/share/fonts</dir><dir>{escape(str(root))}/usr/share/fonts</dir>"
        f"<cachedir>{escape(str(root))}/font-cache</cachedir></fontconfig>"
    )
    libraries = sorted({str(library.parent) for library in root.glob("**/lib*.so*")})
    env = [f"LD_LIBRARY_PATH={os.pathsep.join(libraries)}", f"FONTCONFIG_FILE={fonts}"]
    env += [f"ESPEAK_DATA_PATH={data.parent}" for data in root.glob("usr/lib/*/espeak-ng-data")]
    for name in programs:
        write_launcher(TOOLS / "bin" / name, "env", *env, root / PROGRAMS[name].path)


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
