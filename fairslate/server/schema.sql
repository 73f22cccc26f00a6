-- Format 2. Times are milliseconds since 1970. AUTOINCREMENT keeps an erased row's id from being used again.

CREATE TABLE settings (json TEXT NOT NULL);

-- `key` is the SHA-256 of the browser's cookie. Those whom the organiser set aside together share an `aside` above 0.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key BLOB NOT NULL UNIQUE,
    invited INTEGER NOT NULL DEFAULT 0,
    aside INTEGER NOT NULL DEFAULT 0
);

-- The final round has rows of its own, so its votes are fresh. Those of its ballot have a `ballot_id`.
-- The three counts leave out the people who are set aside.
CREATE TABLE statements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    final INTEGER NOT NULL,
    text TEXT NOT NULL,
    key TEXT NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('organiser', 'participant', 'generated')),
    status TEXT NOT NULL CHECK (status IN ('waiting', 'shown', 'rejected')),
    author INTEGER REFERENCES people ON DELETE SET NULL,
    ballot_id TEXT,
    at INTEGER NOT NULL,
    withdrawal TEXT CHECK (withdrawal IN ('asked', 'done')),
    agrees INTEGER NOT NULL DEFAULT 0,
    disagrees INTEGER NOT NULL DEFAULT 0,
    passes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (final, key)
);

-- `by_lot` marks the votes that were drawn at random, whatever was known of the voter.
CREATE TABLE votes (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    statement INTEGER NOT NULL REFERENCES statements ON DELETE CASCADE,
    value INTEGER NOT NULL CHECK (value IN (-1, 0, 1)),
    by_lot INTEGER NOT NULL DEFAULT 0,
    at INTEGER NOT NULL,
    PRIMARY KEY (person, statement)
) WITHOUT ROWID;

CREATE TRIGGER counted AFTER INSERT ON votes WHEN (SELECT NOT aside FROM people WHERE id = new.person) BEGIN
    UPDATE statements SET agrees = agrees + (new.value = 1), disagrees = disagrees + (new.value = -1),
        passes = passes + (new.value = 0) WHERE id = new.statement;
END;

CREATE TRIGGER uncounted AFTER DELETE ON votes WHEN (SELECT NOT aside FROM people WHERE id = old.person) BEGIN
    UPDATE statements SET agrees = agrees - (old.value = 1), disagrees = disagrees - (old.value = -1),
        passes = passes - (old.value = 0) WHERE id = old.statement;
END;

-- The votes go first, while `uncounted` can still see whether they were counted.
CREATE TRIGGER erased BEFORE DELETE ON people BEGIN
    DELETE FROM votes WHERE person = old.id;
END;

CREATE TRIGGER moved AFTER UPDATE OF aside ON people WHEN (new.aside = 0) != (old.aside = 0) BEGIN
    UPDATE statements SET (agrees, disagrees, passes) = (
        SELECT agrees + step * (value = 1), disagrees + step * (value = -1), passes + step * (value = 0)
        FROM votes, (SELECT (new.aside = 0) - (old.aside = 0) AS step)
        WHERE person = new.id AND statement = statements.id
    ) WHERE id IN (SELECT statement FROM votes WHERE person = new.id);
END;

-- The questions and their choices are in the settings, and go by their ids.
CREATE TABLE answers (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    question INTEGER NOT NULL,
    choice INTEGER NOT NULL,
    PRIMARY KEY (person, question)
) WITHOUT ROWID;

-- Whether someone says that the slate's statement stands for them.
CREATE TABLE endorsements (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    statement INTEGER NOT NULL REFERENCES statements ON DELETE CASCADE,
    yes INTEGER NOT NULL,
    PRIMARY KEY (person, statement)
) WITHOUT ROWID;

-- Who used an invitation is not kept.
CREATE TABLE invitations (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL,
    key BLOB NOT NULL UNIQUE,
    used INTEGER NOT NULL DEFAULT 0
);

-- What the organiser changed, for the report. `count` is the votes or answers that had been given by then.
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    count INTEGER NOT NULL
);

-- While voting is closed, one row holds its result and the pages that were made from it.
CREATE TABLE closing (outcome TEXT NOT NULL, report BLOB, verdict BLOB);

-- The statement that stands for each person in that result, or NULL if none does.
CREATE TABLE placements (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    statement INTEGER
);

-- A backup carries the folder's phrases here, until it is served.
CREATE TABLE phrases (file BLOB NOT NULL);
