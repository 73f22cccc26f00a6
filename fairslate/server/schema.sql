-- Format 1. Times are milliseconds since 1970. AUTOINCREMENT keeps an erased row's id from being used again.

CREATE TABLE settings (json TEXT NOT NULL);

-- `key` is the SHA-256 of the browser's cookie.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key BLOB NOT NULL UNIQUE,
    invited INTEGER NOT NULL DEFAULT 0
);

-- The final round has rows of its own, so its votes are fresh. Those of its ballot have a `ballot_id`.
CREATE TABLE statements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    final INTEGER NOT NULL,
    text TEXT NOT NULL,
    key TEXT NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('organiser', 'participant', 'generated')),
    status TEXT NOT NULL CHECK (status IN ('waiting', 'shown', 'rejected')),
    author INTEGER REFERENCES people ON DELETE CASCADE,
    ballot_id TEXT,
    at INTEGER NOT NULL,
    agrees INTEGER NOT NULL DEFAULT 0,
    disagrees INTEGER NOT NULL DEFAULT 0,
    passes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (final, key)
);

-- `by_lot` marks the votes that were drawn at random, whatever the routing made of the voter.
CREATE TABLE votes (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    statement INTEGER NOT NULL REFERENCES statements ON DELETE CASCADE,
    value INTEGER NOT NULL CHECK (value IN (-1, 0, 1)),
    by_lot INTEGER NOT NULL DEFAULT 0,
    at INTEGER NOT NULL,
    PRIMARY KEY (person, statement)
) WITHOUT ROWID;

CREATE TRIGGER counted AFTER INSERT ON votes BEGIN
    UPDATE statements SET agrees = agrees + (new.value = 1), disagrees = disagrees + (new.value = -1),
        passes = passes + (new.value = 0) WHERE id = new.statement;
END;

CREATE TRIGGER uncounted AFTER DELETE ON votes BEGIN
    UPDATE statements SET agrees = agrees - (old.value = 1), disagrees = disagrees - (old.value = -1),
        passes = passes - (old.value = 0) WHERE id = old.statement;
END;

CREATE TABLE answers (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    question TEXT NOT NULL,
    answer TEXT NOT NULL,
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
