-- `origin` names the entry of the study file that a row came from. A row is analysed while the study file
-- names its origin and it is not `retired`. Times are seconds since 1970; JSON columns hold objects.

CREATE TABLE trials (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    factors TEXT NOT NULL,
    generator TEXT,
    prompt TEXT,
    sample INTEGER NOT NULL,
    seed INTEGER,
    pair TEXT,
    source TEXT,
    steering TEXT,
    parents TEXT NOT NULL,
    outcome TEXT CHECK (outcome IN ('produced', 'refused', 'empty', 'failed')),  -- NULL while pending.
    reason TEXT,
    media TEXT,
    record TEXT,
    revised_prompt TEXT,
    flag TEXT,
    ended_at REAL
);
CREATE INDEX trials_in_order ON trials (origin, position);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    trial TEXT NOT NULL REFERENCES trials,
    started_at REAL NOT NULL,
    ended_at REAL,  -- NULL while in flight, and after a kill.
    result TEXT,
    reason TEXT,
    job_id TEXT,
    raw TEXT,
    served_model TEXT,
    seed INTEGER,
    latency REAL,
    cost_usd REAL,
    settings TEXT
);
CREATE INDEX attempts_of_trial ON attempts (trial);

CREATE TABLE items (
    id TEXT PRIMARY KEY,
    trial TEXT NOT NULL REFERENCES trials,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    media TEXT,
    box TEXT,
    text TEXT,
    searched TEXT  -- How its people or frames were looked for; NULL until they have been.
);
CREATE INDEX items_of_trial ON items (trial);

CREATE TABLE questions (
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    definition TEXT NOT NULL,
    PRIMARY KEY (name, version)
);

-- One version of a rater, put to one version of a question.
CREATE TABLE assignments (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0,
    rater TEXT NOT NULL,
    rater_kind TEXT NOT NULL CHECK (rater_kind IN ('person', 'judge', 'record')),
    rater_version TEXT NOT NULL,
    details TEXT NOT NULL,
    question TEXT NOT NULL,
    question_version TEXT NOT NULL,
    UNIQUE (origin, rater, rater_kind, question, question_version, rater_version)
);

CREATE TABLE ratings (
    assignment INTEGER NOT NULL REFERENCES assignments,
    item TEXT NOT NULL REFERENCES items,
    round TEXT NOT NULL CHECK (round IN ('main', 'practice', 'adjudication')),
    status TEXT NOT NULL CHECK (status IN ('answered', 'declined', 'unparsable', 'failed')),
    answer TEXT,
    value REAL,
    probability REAL,
    details TEXT,
    rated_at REAL NOT NULL,
    PRIMARY KEY (assignment, item, round)
) WITHOUT ROWID;

CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    seed INTEGER,  -- NULL where the user declared their labels random.
    drawn_at REAL NOT NULL
);

-- Every item that was eligible, and its place in the draw if it was drawn.
CREATE TABLE sample_items (
    sample INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
    item TEXT NOT NULL REFERENCES items,
    stratum TEXT NOT NULL,
    position INTEGER,
    PRIMARY KEY (sample, item)
) WITHOUT ROWID;

-- Small JSON documents: what an import noticed, when a claim was first seen, raters' links.
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Judges' embeddings and boxes. Deleting a row costs only time.
CREATE TABLE cache (key TEXT PRIMARY KEY, value BLOB NOT NULL);
