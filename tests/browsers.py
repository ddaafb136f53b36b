"""The Chromium and the Firefox on PATH, driven by Playwright, for tests of pages."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.sync_api import sync_playwright

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
# Neither browser makes calls of its own, or can look up any name but the loopback's.
OPTIONS = {
    "chromium": {
        "args": [
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--no-proxy-server",
            "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
    },
    "firefox": {
        "channel": "moz-firefox",  # the makers' own build, and not Playwright's
        "firefox_user_prefs": {"network.dns.disabled": True, "network.proxy.type": 0},
    },
}


@contextmanager
def new_page(engine="chromium", width=1280, height=800, **page_options):
    """A page in a fresh headless browser. Without that browser on PATH, the test is skipped."""
    path = next(filter(None, map(shutil.which, PROGRAMS[engine])), None)
    if path is None:
        pytest.skip(f"needs {engine} on PATH")
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        options = {**OPTIONS[engine], "executable_path": path, "downloads_path": folder}
        if engine == "firefox":
            saving = {"browser.download.folderList": 2, "browser.download.dir": folder}
            options["firefox_user_prefs"] = options["firefox_user_prefs"] | saving
        browser = playwright[engine].launch(**options)
        try:
            page = browser.new_page(viewport={"width": width, "height": height}, **page_options)
            page.downloads = Path(folder)
            yield page
        finally:
            browser.close()


def download(page, button):
    """The bytes that a click saves. Playwright's own event does not come from Firefox."""
    button.click()
    for _ in range(600):
        files = list(page.downloads.iterdir())
        if len(files) == 1 and files[0].suffix in ("", ".csv") and (data := files[0].read_bytes()):
            files[0].unlink()
            return data
        page.wait_for_timeout(50)
    pytest.fail("nothing was downloaded")
