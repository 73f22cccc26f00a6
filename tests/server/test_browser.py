"""Every page in Chromium, on a phone and a desktop, with JavaScript on and off."""

import os
import re

import pytest

from tests.browsers import chromium, serious_faults
from tests.server.test_consultation import townspeople
from tests.server.town import Server, seeds_file

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(("width", "scripts"), [(320, True), (390, False), (1200, True), (1200, False)])
def test_a_whole_consultation(tmp_path, width, scripts):
    options = (
        "--question",
        "What should the town spend on next?",
        "--statements",
        seeds_file(tmp_path),
        "-k",
        4,
    )
    with Server(tmp_path / "town", *options) as server, chromium() as browser:
        faults = []

        def visitor(url):
            size = {"width": width, "height": 700}
            page = browser.new_context(viewport=size, java_script_enabled=scripts).new_page()
            page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
            page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
            page.goto(url)
            return page

        def check(page, name, text):
            page.get_by_text(text).first.wait_for()
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name
            assert not scripts or serious_faults(page) == [], name
            if folder := os.environ.get("FAIRSLATE_PICTURES"):
                page.screenshot(path=f"{folder}/{width}-{name}.png", full_page=True)

        def press(page, name, role="button"):
            with page.expect_navigation():
                page.get_by_role(role, name=name, exact=isinstance(name, str)).first.click()

        organiser, person = visitor(server.links["organiser_url"]), visitor(server.url)
        check(organiser, "overview-empty", "There is none yet")
        press(organiser, "Settings", "link")
        organiser.get_by_label("Optional questions").fill("Age | Under 30 | 30 or over")
        press(organiser, "Save the settings")
        press(organiser, "Make invitations")
        check(organiser, "settings", "0 of 50 are used")
        with organiser.expect_download() as links:
            organiser.get_by_role("link", name="Download the links").click()
        guest = visitor(links.value.path().read_text().split()[1].removesuffix(",no"))
        check(guest, "invitation", "You are invited")
        press(guest, "Take part")
        press(organiser, "Poster", "link")
        check(organiser, "poster", server.url)

        check(person, "vote-first", "Statement 1")
        press(person, "Disagree")
        press(person, "Undo my last vote")
        press(person, "Pass")
        for number in range(2, 9):
            person.get_by_text(f"Statement {number}").wait_for()
            person.wait_for_selector(".ballot:focus")
            for _ in range(1 + ("parks" not in person.inner_text("#statement"))):
                person.keyboard.press("Tab")
            with person.expect_navigation():
                person.keyboard.press("Enter")
        check(person, "vote", "voted on 8 of 12")
        press(person, "Write", "link")
        person.get_by_label("Your statement").fill("Long words " * 50)
        press(person, "Send")
        check(person, "write", "That is too long")
        person.get_by_label("Your statement").fill("<i>Parks</i> need benches, 公园需要长椅 🌳")
        press(person, "Send")
        press(person, "About you", "link")
        person.get_by_label("Under 30").check()
        check(person, "you", "Your data")
        press(person, "Save")
        press(organiser, re.compile("Statements"), "link")
        check(organiser, "statements", "<i>Parks</i> need benches")
        press(organiser, "Reject")
        press(organiser, "Rejected (1)", "link")
        press(organiser, "Approve")
        organiser.get_by_label("Statements, one a line").fill("More trams would be quick.")
        press(organiser, "Add them")
        check(organiser, "showing", "Added 1 new statement")

        people = townspeople(server, 39, votes=11)
        server.organiser().wait_for("/organiser", "for 10 people")
        press(organiser, "Overview", "link")
        check(organiser, "overview", "Would more votes change it?")
        press(person, "Results", "link")
        press(person, "No")
        check(person, "results", "You said that it does not")
        press(organiser, "Pause voting")
        press(person, "Vote", "link")
        check(person, "paused", "Voting is paused")
        organiser.get_by_label("End the main round").check()
        press(organiser, "Start the final round")
        person.reload()
        check(person, "final", "Final round")
        while person.locator(".ballot").count():
            press(person, "Agree")
        for each in people:
            each.vote_on(20, each.opinion)
        server.organiser().wait_for("/organiser", "40 people voted")
        press(organiser, "Close voting")
        check(organiser, "verdict", "40 people voted")
        press(person, "Results", "link")
        check(person, "final-results", "Of the 40 people")
        press(person, "About you", "link")
        person.get_by_label("Erase my votes").check()
        press(person, "Erase my data")
        check(person, "erased", "has been erased")
        check(visitor(f"{server.url}organiser"), "refused", "This page is for the organiser")
        check(visitor(f"{server.url}nowhere"), "missing", "no such page")
        assert faults == []
