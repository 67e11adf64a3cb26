"""The system's Chromium, driven by Playwright."""

import contextlib
import shutil

from tests.support.programs import find

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Chromium:
    def __init__(self):
        others = shutil.which("chromium-browser") or shutil.which("google-chrome")
        self.program = others or find("chromium", "chromium")

    def __enter__(self):
        from playwright.sync_api import expect, sync_playwright

        expect.set_options(timeout=30_000)
        self.playwright = sync_playwright().start()
        self.browser = self.playwright.chromium.launch(executable_path=str(self.program), args=QUIET)
        return self.browser

    def __exit__(self, *error):
        self.browser.close()
        self.playwright.stop()


@contextlib.contextmanager
def open_page(browser, url, cookies=None, **options):
    context = browser.new_context(base_url=url, **{"viewport": {"width": 1400, "height": 900}, **options})
    context.add_cookies(
        [{"name": name, "value": value, "url": url} for name, value in (cookies or {}).items()]
    )
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(f"{error.message}\n{error.stack}"))
    try:
        yield page
    finally:
        context.close()
    assert not errors, errors
