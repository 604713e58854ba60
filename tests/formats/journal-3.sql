-- A journal as format 3 wrote it. Never edit it: later versions must open it as it is.
BEGIN TRANSACTION;
CREATE TABLE episodes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    episode_id TEXT NOT NULL,
    session_id TEXT,
    source TEXT NOT NULL,
    family TEXT NOT NULL,
    family_version INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    seed TEXT NOT NULL,  -- a seed can pass SQLite's largest integer
    split TEXT NOT NULL,
    data TEXT,
    data_version TEXT,
    reward_mode TEXT NOT NULL
, visitor TEXT, assisted INTEGER NOT NULL DEFAULT 0, parent INTEGER, forked_at INTEGER, level INTEGER NOT NULL DEFAULT 3, hinted BOOLEAN NOT NULL DEFAULT false);
INSERT INTO "episodes" VALUES(1,'ab9f7964bbda43c38b372fe0fdcbc924','7smXYQkvf2B6RBGkECX_gy46ntFwo3F_','http','quiz',1,'quiz/sum','0','train',NULL,NULL,'progress',NULL,0,NULL,NULL,4,1);
CREATE TABLE reviews (
    episode INTEGER PRIMARY KEY REFERENCES episodes,
    at REAL NOT NULL,
    marks TEXT NOT NULL,
    total REAL NOT NULL,
    note TEXT NOT NULL
, earlier TEXT NOT NULL DEFAULT '[]');
INSERT INTO "reviews" VALUES(1,1798227790.0,'{"tone": 1.0}',0.9,'Better.','[{"at": 1798227780.0, "marks": {"tone": 0.5}, "total": 0.5, "note": "Curt."}]');
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    episode INTEGER NOT NULL REFERENCES episodes,
    position INTEGER NOT NULL,
    expires REAL NOT NULL,
    address TEXT
) WITHOUT ROWID;
INSERT INTO "sessions" VALUES('7smXYQkvf2B6RBGkECX_gy46ntFwo3F_',1,1,1.79822956440667390824e+09,NULL);
CREATE TABLE steps (
    episode INTEGER NOT NULL REFERENCES episodes,
    position INTEGER NOT NULL,
    at REAL NOT NULL,
    request_id TEXT,
    input TEXT NOT NULL,
    text TEXT NOT NULL,
    error TEXT,
    score REAL NOT NULL,
    layers TEXT NOT NULL,
    reward REAL NOT NULL,
    done INTEGER NOT NULL, verdict TEXT,
    PRIMARY KEY (episode, position)
);
INSERT INTO "steps" VALUES(1,0,1.7982277644062106609e+09,NULL,'null','What is 754503 + 55117 + 288955 + 278403?',NULL,0.01,'[{"name":"right","value":0.0,"max":1.0,"reason":"The sum."}]',0.01,0,NULL);
INSERT INTO "steps" VALUES(1,1,1.79822776440667867663e+09,NULL,'{"text":"7"}','Noted.

What is 754503 + 55117 + 288955 + 278403?',NULL,0.01,'[{"name":"right","value":0.0,"max":1.0,"reason":"The sum."}]',0.01,1,NULL);
CREATE INDEX episodes_by_visitor ON episodes (visitor) WHERE visitor IS NOT NULL;
CREATE INDEX sessions_by_address ON sessions (address, episode) WHERE address IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('episodes',1);
COMMIT;
PRAGMA application_id = 1145393995;
PRAGMA user_version = 3;
