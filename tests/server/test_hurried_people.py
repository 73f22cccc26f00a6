"""Double taps and old tabs, in Chromium."""

import pytest

from tests.server.town import SEEDS, rows_of, townspeople

pytestmark = pytest.mark.browser


def tap_twice(phone, name, gap):
    """Tap a button, and then the same spot on the next page, as if that had been showing for `gap` ms."""
    page, button = phone.page, phone.find(name)
    button.click(trial=True)
    box = button.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    with page.expect_navigation():
        page.touchscreen.tap(*spot)
    # A busy machine would make the second tap late, so the page's clock is held.
    page.evaluate("gap => document.getAnimations().forEach(a => { a.pause(); a.currentTime = gap; })", gap)
    page.touchscreen.tap(*spot)
    page.wait_for_timeout(300)
    page.evaluate("document.getAnimations().forEach(a => a.finish())")


def test_a_double_tap_is_one_act(town, phone, organiser):
    person = phone()
    for number, gap in enumerate((200, 250, 300, 400) * 2, 1):
        read = person.page.inner_text("#statement")
        tap_twice(person, "Agree", gap)
        assert town.stored("SELECT count(*) FROM votes") == [(number,)]
        assert f"You agreed with: {read}" in person.text
    tap_twice(person, "Undo my last vote", 300)
    assert town.stored("SELECT count(*) FROM votes") == [(7,)] and "taken back" in person.text

    for text in ("Plant a forest.", "Pave the forest.", "Sell the forest."):
        person.write(text)
    organiser.go("/organiser/statements")
    for approved in (1, 2):  # The second time, the notice is there already, so the buttons keep their places.
        tap_twice(organiser, "Approve", 300)
        assert town.stored("SELECT count(*) FROM statements WHERE status = 'waiting'") == [(3 - approved,)]
    assert "Approved: Pave the forest." in organiser.text and "Waiting (2)" in organiser.press("Undo")

    organiser.go("/organiser")
    organiser.press("Pause voting")
    tap_twice(organiser, "Close voting", 300)
    organiser.check("closed", "Voting is now closed")
    assert "Voting is now paused" in organiser.press("Undo")


def test_an_old_settings_tab_keeps_the_newer_ones_changes(town, organiser):
    new, old = organiser.open_tab("/organiser/settings"), organiser.open_tab("/organiser/settings")
    older = organiser.open_tab("/organiser/settings")
    new.field("Introduction").fill("First line\nSecond line")
    new.field("Only people with an invitation").check()
    new.press("Save the settings")
    old.field("Seats").fill("6")
    old.press("Save the settings")
    assert old.field("Introduction").input_value() == "First line\nSecond line"
    assert old.field("Only people with an invitation").is_checked()
    older.field("Seats").fill("7")
    older.press("Save the settings")
    older.check("settings-clash", "Nothing was saved: another tab has changed")
    assert older.field("Seats").input_value() == "7" and "are saved" in older.press("Save the settings")
    assert older.field("Only people with an invitation").is_checked()


def test_answers_follow_their_question_through_moves_and_mended_typos(town, phone, organiser, tmp_path):
    town.organiser().configure(questions="Rnets | yse | no\nDisabled | yes | no")
    townspeople(town, 8, votes=12)[0].post("/you", **{"question-1": 2})
    person = phone()
    person.press("Agree")
    person.go("/you")
    person.field("yse").check()
    late = person.open_tab("/you")
    late.field("yes").check()

    organiser.go("/organiser/settings")
    organiser.field("Wording").fill("Disabled")
    assert "would be counted for the other" in organiser.press("Save the settings")
    organiser.field("Wording").fill("Rents")
    organiser.field("Choice 1").fill("yes")
    organiser.field("Place in the list").fill("2")
    organiser.press("Save the settings")
    assert "Your answers are saved" in person.press("Save")
    assert "Disabled yes: 0; no: 0 Rents yes: 2; no: 0" in organiser.go("/organiser")

    organiser.go("/organiser/settings")
    organiser.field("Remove this question").check()
    organiser.press("Save the settings")
    assert "The questions changed while you were answering" in late.press("Save")

    organiser.go("/organiser/reword?id=1")
    organiser.field("The statement").fill("More trams would be <cheaper>.")
    organiser.check("reword", "It keeps its")
    before = town.stored("SELECT * FROM votes")
    assert "now reads: More trams would be <cheaper>." in organiser.press("Save the wording")
    assert town.stored("SELECT * FROM votes") == before
    report = town.organiser().get("/organiser/report.html").text
    assert f"“{SEEDS[0]}” as “More trams would be &lt;cheaper&gt;.”" in report
    assert "“Rnets” as “Rents”. It kept its 1 answer." in report
    export = town.organiser().download("export.zip", tmp_path)
    assert [row["Rents"] for row in rows_of(export, "participants.csv")].count("yes") == 2


def test_pages_from_before_the_final_round_are_refused_with_what_was_typed(town, phone, organiser):
    townspeople(town, 8, votes=12)[0].post("/write", text="Open the pool earlier.")
    voter, writer, old = phone(), phone(f"{town.url}write"), organiser.open_tab("/organiser")
    writer.field("Your statement").fill("A long thought.")
    organiser.field("End the main round").check()
    organiser.press("Start the final round")
    voter.press("Agree")
    voter.check("too-late", "Your vote was not counted")
    assert "The final round began while you were writing" in writer.press("Send")
    assert writer.field("Your statement").input_value() == "A long thought."
    assert "nothing was changed" in old.press("Close voting") and "The final round is open" in old.text
    assert "Open the pool earlier." in organiser.go("/organiser/statements?list=waiting")

    writer.context.clear_cookies()
    assert "out of date" in writer.press("Send") and "Thank you" in writer.press("Send")
    voter.press("Agree")
    old.press("Close voting")
    assert "only to people who voted on the whole final ballot" in voter.go("/results")


def test_a_rejected_statement_counts_for_nothing_and_stays_private(town, phone, organiser, tmp_path):
    person = phone()
    person.write("Something rude.")
    organiser.go("/organiser/statements")
    organiser.press("Reject")
    assert "already turned that statement down" in person.write("something rude")
    assert "0 people voted" in organiser.go("/organiser")
    assert "too few votes for a slate" in organiser.press("The report", "link")
    for name, text in (("export.zip", "[rejected]"), ("export.zip?rejected=1", "Something rude.")):
        export = town.organiser().download(name, tmp_path)
        comments = rows_of(export, "comments.csv")
        assert comments[-1]["comment-body"] == text and all(row["author-id"].isdigit() for row in comments)
        assert not rows_of(export, "votes.csv") and len(rows_of(export, "uncounted.csv")) == 1


def test_an_invited_person_can_erase_and_come_back(town, phone):
    organiser = town.organiser()
    organiser.configure(invited_only=1)
    organiser.post("/organiser/invite", made=0, more=1)
    link = organiser.get("/organiser/invitations.csv").text.split()[1].removesuffix(",no")
    guest = phone(link)
    guest.press("Take part")
    guest.press("Agree")
    assert (
        "has been used already" in (stranger := phone(link)).text and "You are invited" not in stranger.text
    )
    guest.go("/you")
    guest.field("Erase my votes").check()
    guest.press("Erase my data")
    assert "Statement 1" in guest.go(link) and "voted on 1 of 12" in guest.press("Disagree")
