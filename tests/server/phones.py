"""People who use a consultation in Chromium."""

import os
from copy import copy
from urllib.parse import urljoin

from tests.browsers import serious_faults


class Phone:
    """One browser, with its own cookies. Set FAIRSLATE_PICTURES to a folder to see the pages it checks."""

    def __init__(self, browser, url, width=390, scripts=True):
        size = {"width": width, "height": 700}
        self.context = browser.new_context(
            viewport=size, java_script_enabled=scripts, has_touch=True, ignore_https_errors=True
        )
        self.context.set_default_timeout(120_000)
        self.page, self.width, self.scripts = self.context.new_page(), width, scripts
        self.page.goto(url)

    @property
    def text(self):
        return " ".join(self.page.inner_text("body").split())

    def go(self, path):
        self.page.goto(urljoin(self.page.url, path))
        return self.text

    def open_tab(self, path):
        """Another tab of the same browser."""
        tab = copy(self)
        tab.page = self.context.new_page()
        tab.page.goto(urljoin(self.page.url, path))
        return tab

    def find(self, name, role="button"):
        return self.page.get_by_role(role, name=name, exact=isinstance(name, str)).first

    def press(self, name, role="button"):
        with self.page.expect_navigation():
            self.find(name, role).click()
        return self.text

    def field(self, label):
        return self.page.get_by_label(label).first

    def write(self, text):
        self.go("/write")
        self.field("Your statement").fill(text)
        return self.press("Send")

    def vote_on_all(self, opinion):
        """With the keyboard, which is as quick as the pages load."""
        self.go("/")
        while self.page.locator(".ballot").count():
            with self.page.expect_navigation():
                self.find(opinion(self.page.inner_text("#statement")).title()).press("Enter")

    def wait_for(self, path, text):
        for _ in range(300):
            if text in self.go(path):
                return self.text
            self.page.wait_for_timeout(200)
        raise AssertionError(f"{path} never said {text!r}: {self.text}")

    def check(self, name, text):
        """The page says this, fits the screen, and has no serious fault of accessibility."""
        assert text in self.text, name
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.width, name
        if self.scripts:
            self.page.wait_for_function("() => !document.getAnimations().length")
            assert serious_faults(self.page) == [], name
        if folder := os.environ.get("FAIRSLATE_PICTURES"):
            self.page.screenshot(path=f"{folder}/{self.width}-{name}.png", full_page=True)
