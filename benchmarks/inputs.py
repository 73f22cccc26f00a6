"""Reading speed, refusals at each limit, and a national election: `python benchmarks/inputs.py`."""

import json
import random
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from measure import DATA, FAIRSLATE, command_cost, print_hardware, print_row

PEOPLE, STATEMENTS, VOTES_EACH = 100_000, 1_000, 50


def write_export(folder: Path) -> Path:
    """A Polis export of 5 million votes, each with a time and a date of its own."""
    rng = random.Random(0)
    folder.mkdir()
    rows = "".join(f"{j},0,1,Proposal number {j}\n" for j in range(STATEMENTS))
    (folder / "comments.csv").write_text("comment-id,author-id,moderated,comment-body\n" + rows)
    with (folder / "votes.csv").open("w") as file:
        file.write("timestamp,datetime,comment-id,voter-id,vote\n")
        for person in range(PEOPLE):
            for second in range(VOTES_EACH):
                day, minute = divmod(person, 1440)
                date = f"Mon Jul {day:02} {minute // 60:02}:{minute % 60:02}:{second:02} WIB 2017"
                time, statement = 1_500_000_000_000 + person * 60_000 + second, int(rng.random() * STATEMENTS)
                file.write(f"{time},{date},{statement},{person},{int(rng.random() * 3) - 1}\n")
    return folder


def past_each_limit(folder: Path) -> Iterator[tuple[str, Path]]:
    """For each default limit, a file just past it."""
    for limit, name, size in (("file_mb", "big.csv", 1_001_000_000), ("ballot_mb", "big.cat", 101_000_000)):
        with (folder / name).open("wb") as file:
            file.truncate(size)
        yield limit, folder / name
    for limit, name, head, body, times in (
        ("lines", "long.csv", "a,b\n", "1,1\n" * 1000, 20_001),
        ("participants", "many.cat", "20000001: 1\n", "", 0),
        ("statements", "wide.csv", "id", ",s" * 50_001 + "\n", 2),
        ("cells", "large.csv", "id" + ",s" * 40_000 + "\n", "1,1\n", 25_001),
        ("text_length", "essay.csv", "id,text\n1,", "word ", 20_002),
    ):
        with (folder / name).open("w") as file:
            file.write(head)
            file.writelines([body] * times)
        yield limit, folder / name
    with (
        zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("votes.csv", "w") as member,
    ):
        member.writelines([b"0" * 1_000_000] * 200)
    yield "zip_ratio", folder / "bomb.zip"
    with zipfile.ZipFile(folder / "crowd.zip", "w") as archive:
        for number in range(10_001):
            archive.writestr(f"{number}.csv", "")
    yield "zip_members", folder / "crowd.zip"


def main() -> None:
    print_hardware()
    with tempfile.TemporaryDirectory() as scratch:
        for limit, file in past_each_limit(Path(scratch)):
            cost = command_cost([*FAIRSLATE, "inspect", file, "--json"], expected=[2])
            named = f"--limit {limit}=" in json.loads(cost.output)["error"]
            print_row(
                f"refuse past {limit}",
                cost,
                "2 s, 500 MB",
                named and cost.seconds <= 2 and cost.megabytes <= 500,
            )
        cost = command_cost([*FAIRSLATE, "inspect", write_export(Path(scratch) / "export"), "--json"])
        print_row(
            "inspect 5 million votes", cost, "20 s, 1,500 MB", cost.seconds <= 20 and cost.megabytes <= 1500
        )
        if not DATA.is_dir():
            print("\nSet FAIRSLATE_DATA to a folder of the public data sets for the rest.")
            return
        print_row(
            "inspect Bowling Green",
            command_cost([*FAIRSLATE, "inspect", DATA / "polis/american-assembly.bowling-green"]),
        )
        austria = DATA / "ballots/preflib/00057-00000002.cat"
        cost = command_cost([*FAIRSLATE, "audit", austria, "--slate", "1,2,3,4,5"], expected=[0, 1])
        print_row("audit PrefLib 00057", cost, "5 s, 1,000 MB", cost.seconds <= 5 and cost.megabytes <= 1000)
        cost = command_cost([*FAIRSLATE, "run", austria, "-k", 5, "--out", Path(scratch) / "run"])
        seats = (Path(scratch) / "run/slate.csv").read_text(encoding="utf-8")
        print_row("run PrefLib 00057, report included", cost)
        print(f"\n{seats}")


if __name__ == "__main__":
    main()
