"""Makes sure that the tests find a Chromium: in PLAIT_TEST_BROWSER, or as `chromium` on make's PATH."""

import os
import platform
import shutil
import sys
from pathlib import Path
from xml.sax.saxutils import escape

from playwright.sync_api import sync_playwright

from ops.setup.tools import TOOLS, run, write_launcher

LAUNCHER = TOOLS / "bin/chromium"
ADVICE = "No browser could be installed. Install Chromium or Chrome, and name it in PLAIT_TEST_BROWSER."
APT_INSTALL = ("install", "--yes", "--no-install-recommends", "chromium", "fonts-liberation")


def install_from_debian() -> None:
    env = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    run("apt-get", "-qq", "update", env=env, advice=ADVICE)
    run("apt-get", "-qq", *APT_INSTALL, env=env, advice=ADVICE)


def unpack_from_debian() -> None:
    """Without root, apt can still download Chromium and the libraries that this machine lacks."""
    state, root = TOOLS / "apt", TOOLS / "chromium"
    for name in ("lists", "archives"):
        (state / name / "partial").mkdir(parents=True, exist_ok=True)
    settings = [f"Dir::State::Lists={state / 'lists'}", f"Dir::Cache={state}", "Debug::NoLocking=1"]
    apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
    run(*apt, "update", advice=ADVICE)
    run(*apt, *APT_INSTALL, "--download-only", advice=ADVICE)
    for package in (state / "archives").glob("*.deb"):
        run("dpkg-deb", "--extract", package, root, advice=ADVICE)
    shutil.rmtree(state)

    fonts = root / "fonts.conf"
    fonts.write_text(
        f"<fontconfig><dir>/usr/share/fonts</dir><dir>{escape(str(root))}/usr/share/fonts</dir>"
        f"<cachedir>{escape(str(root))}/font-cache</cachedir></fontconfig>"
    )
    libraries = sorted({str(library.parent) for library in root.glob("**/lib*.so*")})
    env = [f"LD_LIBRARY_PATH={os.pathsep.join(libraries)}", f"FONTCONFIG_FILE={fonts}"]
    write_launcher(LAUNCHER, "env", *env, root / "usr/lib/chromium/chromium")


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
    if os.environ.get("PLAIT_TEST_BROWSER") or shutil.which("chromium"):
        return
    if chrome := shutil.which("google-chrome"):
        write_launcher(LAUNCHER, chrome)
        return
    print("Installing a browser for the tests", flush=True)
    as_root = os.geteuid() == 0
    if not is_debian():
        install_from_playwright(as_root)
    elif as_root:
        install_from_debian()
    else:
        unpack_from_debian()


if __name__ == "__main__":
    main()
