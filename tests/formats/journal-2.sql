-- A journal as format 2 wrote it. Never edit it: later versions must open it as it is.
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
, visitor TEXT, assisted INTEGER NOT NULL DEFAULT 0, parent INTEGER, forked_at INTEGER);
INSERT INTO "episodes" VALUES(1,'kept','D5B_Uql_cV2zdTS5teOXNq7DaeEr75n_','console','supply_chain',1,'supply_chain/0','3','train',NULL,NULL,'progress','v',1,NULL,NULL);
INSERT INTO "episodes" VALUES(2,'kept','x_S-aLYx82q-vEqFG93GWyUfuUb_7Ney','http','supply_chain',1,'supply_chain/0','3','train',NULL,NULL,'progress','v',1,1,1);
INSERT INTO "episodes" VALUES(3,'b23e26c56b02476690930a81979c91e1','SLa8Gfy80JTf3Vxx0OYu1MG23GuaOaJY','http','quiz',1,'quiz/sum','0','train',NULL,NULL,'progress',NULL,0,NULL,NULL);
CREATE TABLE reviews (
    episode INTEGER PRIMARY KEY REFERENCES episodes,
    at REAL NOT NULL,
    marks TEXT NOT NULL,
    total REAL NOT NULL,
    note TEXT NOT NULL
);
INSERT INTO "reviews" VALUES(1,1798196400.0,'{"tone": 0.5}',0.5,'A note.');
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    episode INTEGER NOT NULL REFERENCES episodes,
    position INTEGER NOT NULL,
    expires REAL NOT NULL,
    address TEXT
) WITHOUT ROWID;
INSERT INTO "sessions" VALUES('SLa8Gfy80JTf3Vxx0OYu1MG23GuaOaJY',3,1,1.17981968717564487459e+10,'00000000000000000000000000000000');
INSERT INTO "sessions" VALUES('x_S-aLYx82q-vEqFG93GWyUfuUb_7Ney',2,1,1.17981968717459754939e+10,NULL);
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
INSERT INTO "steps" VALUES(1,0,1.79819687173397541046e+09,NULL,'null','You manage a warehouse in a crisis. It is day 0, and your steps take no days.

Goal: Stock is running out. On top of the stock, bring in 200 units of bottled_water by day 2. Spend as little as you can, within a budget of $1,000.00.
In stock: 50 bottled_water.
Suppliers: SupplierA, SupplierB.
Booked shipments: none.

Rules:
- An order counts if the supplier''s lead time today fits the deadline. Orders are final, and late or surplus goods are still paid for.
- A booked shipment that is sound counts towards the need: leave it alone. Reroute or cancel one that is stranded or defective.
- The episode ends when every need is met and every bad shipment is handled. Full marks go to the least cost in under 15 steps. Making the same call a third time costs marks.

Tools:
- get_inventory(): Stock on hand, and what you have ordered.
- check_supplier_status(supplier_name): Whether a supplier is working, with today''s lead times and capacity.
- get_demand_forecast(product): A product''s daily demand, and how many units are needed.
- get_pending_shipments(): Which booked shipments are moving and which are stranded.
- get_market_prices(): Every supplier''s prices and usual lead times.
- get_quality_report(): Every supplier''s defect rate.
- get_competing_bids(): What rival buyers are about to take.
- place_order(supplier_name, product, quantity): Buy units of a product.
- reroute_shipment(shipment_id, new_supplier): Replace a booked shipment with the same goods from another supplier, at its price.
- cancel_shipment(shipment_id): Drop a booked shipment, free of charge.

Reply with exactly one tool call as JSON, such as {"tool": "get_market_prices", "args": {}}

Steps left: 25. Budget left: $1,000.00.',NULL,0.01,'[{"name":"valid_call","value":0.0,"max":0.05,"reason":"No valid call yet."},{"name":"diagnosis","value":0.0,"max":0.2,"reason":"Made 0 of the 2 checks that bear on this task. The rest comes as needs are covered."},{"name":"outcome","value":0.0,"max":0.6,"reason":"None of the shortage is covered."},{"name":"cost","value":0.0,"max":0.1,"reason":"Counts once the task is solved within 15% of the least cost."},{"name":"speed","value":0.0,"max":0.04,"reason":"Counts once the task is solved."},{"name":"repeats","value":0.0,"max":0.0,"reason":"Calls repeated past the second time: 0."}]',0.01,0,NULL);
INSERT INTO "steps" VALUES(1,1,1.79819687173874735827e+09,'r1','{"tool": "get_inventory", "args": {}}','In stock:
- bottled_water: 50 units
Ordered: none.

Steps left: 24. Budget left: $1,000.00.',NULL,0.05,'[{"name":"valid_call","value":0.05,"max":0.05,"reason":"A valid call was made."},{"name":"diagnosis","value":0.0,"max":0.2,"reason":"Made 0 of the 2 checks that bear on this task. The rest comes as needs are covered."},{"name":"outcome","value":0.0,"max":0.6,"reason":"None of the shortage is covered."},{"name":"cost","value":0.0,"max":0.1,"reason":"Counts once the task is solved within 15% of the least cost."},{"name":"speed","value":0.0,"max":0.04,"reason":"Counts once the task is solved."},{"name":"repeats","value":0.0,"max":0.0,"reason":"Calls repeated past the second time: 0."}]',0.05,0,NULL);
INSERT INTO "steps" VALUES(2,0,1.79819687174585866925e+09,NULL,'null','You manage a warehouse in a crisis. It is day 0, and your steps take no days.

Goal: Stock is running out. On top of the stock, bring in 200 units of bottled_water by day 2. Spend as little as you can, within a budget of $1,000.00.
In stock: 50 bottled_water.
Suppliers: SupplierA, SupplierB.
Booked shipments: none.

Rules:
- An order counts if the supplier''s lead time today fits the deadline. Orders are final, and late or surplus goods are still paid for.
- A booked shipment that is sound counts towards the need: leave it alone. Reroute or cancel one that is stranded or defective.
- The episode ends when every need is met and every bad shipment is handled. Full marks go to the least cost in under 15 steps. Making the same call a third time costs marks.

Tools:
- get_inventory(): Stock on hand, and what you have ordered.
- check_supplier_status(supplier_name): Whether a supplier is working, with today''s lead times and capacity.
- get_demand_forecast(product): A product''s daily demand, and how many units are needed.
- get_pending_shipments(): Which booked shipments are moving and which are stranded.
- get_market_prices(): Every supplier''s prices and usual lead times.
- get_quality_report(): Every supplier''s defect rate.
- get_competing_bids(): What rival buyers are about to take.
- place_order(supplier_name, product, quantity): Buy units of a product.
- reroute_shipment(shipment_id, new_supplier): Replace a booked shipment with the same goods from another supplier, at its price.
- cancel_shipment(shipment_id): Drop a booked shipment, free of charge.

Reply with exactly one tool call as JSON, such as {"tool": "get_market_prices", "args": {}}

Steps left: 25. Budget left: $1,000.00.',NULL,0.01,'[{"name":"valid_call","value":0.0,"max":0.05,"reason":"No valid call yet."},{"name":"diagnosis","value":0.0,"max":0.2,"reason":"Made 0 of the 2 checks that bear on this task. The rest comes as needs are covered."},{"name":"outcome","value":0.0,"max":0.6,"reason":"None of the shortage is covered."},{"name":"cost","value":0.0,"max":0.1,"reason":"Counts once the task is solved within 15% of the least cost."},{"name":"speed","value":0.0,"max":0.04,"reason":"Counts once the task is solved."},{"name":"repeats","value":0.0,"max":0.0,"reason":"Calls repeated past the second time: 0."}]',0.01,0,NULL);
INSERT INTO "steps" VALUES(2,1,1.7981968717458953858e+09,NULL,'{"tool": "get_inventory", "args": {}}','In stock:
- bottled_water: 50 units
Ordered: none.

Steps left: 24. Budget left: $1,000.00.',NULL,0.05,'[{"name":"valid_call","value":0.05,"max":0.05,"reason":"A valid call was made."},{"name":"diagnosis","value":0.0,"max":0.2,"reason":"Made 0 of the 2 checks that bear on this task. The rest comes as needs are covered."},{"name":"outcome","value":0.0,"max":0.6,"reason":"None of the shortage is covered."},{"name":"cost","value":0.0,"max":0.1,"reason":"Counts once the task is solved within 15% of the least cost."},{"name":"speed","value":0.0,"max":0.04,"reason":"Counts once the task is solved."},{"name":"repeats","value":0.0,"max":0.0,"reason":"Calls repeated past the second time: 0."}]',0.05,0,NULL);
INSERT INTO "steps" VALUES(3,0,1.79819687175044035914e+09,NULL,'null','What is 722612 + 866011?',NULL,0.01,'[{"name":"right","value":0.0,"max":1.0,"reason":"Judged."}]',0.01,0,NULL);
INSERT INTO "steps" VALUES(3,1,1.79819687175645613673e+09,NULL,'{"text": "7"}','Noted.

What is 722612 + 866011?',NULL,0.5,'[{"name":"right","value":0.5,"max":1.0,"reason":"Judged."}]',0.5,1,'0.5');
CREATE INDEX episodes_by_visitor ON episodes (visitor) WHERE visitor IS NOT NULL;
CREATE INDEX sessions_by_address ON sessions (address, episode) WHERE address IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('episodes',3);
COMMIT;
PRAGMA application_id = 1145393995;
PRAGMA user_version = 2;
