"""A whole consultation in Chromium: on phones and a desktop, with JavaScript on and off, and behind TLS."""

import re
from contextlib import nullcontext

import pytest

from tests.browsers import chromium
from tests.server.phones import Phone
from tests.server.proxy import caddy
from tests.server.town import Server, seeds_file, townspeople

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    ("width", "scripts", "tls"), [(320, True, False), (390, False, True), (1200, True, False)]
)
def test_a_whole_consultation(tmp_path, width, scripts, tls):
    options = ("--question", "What should the town spend on next?", "--statements", seeds_file(tmp_path))
    with (
        caddy(tmp_path) if tls else nullcontext(()) as proxied,
        Server(tmp_path / "town", *options, "-k", 4, *proxied) as server,
        chromium() as browser,
    ):
        faults = []

        def visitor(url):
            phone = Phone(browser, url, width, scripts)
            phone.page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
            phone.page.on(
                "console", lambda said: "Content Security" in said.text and faults.append(said.text)
            )
            phone.page.reload()
            assert [cookie["secure"] for cookie in phone.context.cookies()] in ([tls], [])
            return phone

        organiser, person = visitor(server.links["organiser_url"]), visitor(server.url)
        organiser.wait_for("/organiser", "There is none yet")
        organiser.check("overview-empty", "0 people voted")
        organiser.press("Settings", "link")
        organiser.field("Add optional questions").fill("Age | Under 30 | 30 or over")
        organiser.press("Save the settings")
        organiser.press("Make invitations")
        organiser.check("settings", "0 of 50 are used")
        with organiser.page.expect_download() as links:
            organiser.find("Download the links", "link").click()
        guest = visitor(links.value.path().read_text().split()[1].removesuffix(",no"))
        guest.check("invitation", "You are invited")
        guest.press("Take part")
        organiser.press("Poster", "link")
        organiser.check("poster", server.url)
        assert "Phones cannot open this address" in organiser.text

        person.check("vote-first", "Statement 1")
        person.press("Disagree")
        person.press("Undo my last vote")
        person.press("Pass")
        for _ in range(7):
            person.page.wait_for_selector(".ballot:focus")
            for _ in range(1 + ("parks" not in person.page.inner_text("#statement"))):
                person.page.keyboard.press("Tab")
            with person.page.expect_navigation():
                person.page.keyboard.press("Enter")
        person.check("vote", "voted on 8 of 12")
        person.write("Long words " * 50)
        person.check("write", "It has 549 characters, and the limit is 400")
        person.write("<i>Parks</i> need benches, 公园需要长椅 🌳")
        person.press("About you", "link")
        person.field("Under 30").check()
        person.check("you", "stays, with no author")
        person.press("Save")
        organiser.press(re.compile("Statements"), "link")
        organiser.check("statements", "<i>Parks</i> need benches")
        organiser.press("Reject")
        organiser.check("rejected", "Rejected: <i>Parks</i>")
        organiser.press("Rejected (1)", "link")
        organiser.press("Approve")
        organiser.field("Statements, one a line").fill("More trams would be quick.")
        organiser.press("Add them")
        organiser.check("showing", "Added 1 new statement")

        people = townspeople(server, 39, votes=11)
        organiser.wait_for("/organiser", "for 10 people")
        organiser.check("overview", "Would more votes change it?")
        person.press("Results", "link")
        person.press("No")
        person.check("results", "You said that it does not")
        organiser.press("Pause voting")
        person.press("Vote", "link")
        person.check("paused", "Voting is paused")
        organiser.field("End the main round").check()
        organiser.press("Start the final round")
        person.page.reload()
        person.check("final", "Final round")
        person.vote_on_all(lambda text: "agree")
        for each in people:
            each.vote_on(20, each.opinion)
        organiser.press("Close voting")
        organiser.wait_for("/organiser", "This result was stored")
        organiser.check("verdict", "40 people voted on the whole slate")
        with organiser.page.expect_download() as report:
            organiser.find("The report", "link").click()
        assert "40 people voted on the whole slate" in report.value.path().read_text("utf-8")
        person.press("Results", "link")
        person.check("final-results", "Of the 40 people")
        person.press("About you", "link")
        person.field("Erase my votes").check()
        person.press("Erase my data")
        person.check("erased", "has been erased")
        visitor(f"{server.url}organiser").check("refused", "This page is for the organiser")
        visitor(f"{server.url}nowhere").check("missing", "no such page")
        assert faults == []
