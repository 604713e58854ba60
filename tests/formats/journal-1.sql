-- A journal as format 1 wrote it. Never edit it: later versions must open it as it is.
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
);
INSERT INTO "episodes" VALUES(1,'kept','a-session','http','supply_chain',1,'supply_chain/0','3','train',NULL,NULL,'progress');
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
    done INTEGER NOT NULL,
    PRIMARY KEY (episode, position)
);
INSERT INTO "steps" VALUES(1,0,1.79818865549635267253e+09,NULL,'null','You manage a warehouse in a crisis. It is day 0, and your steps take no days.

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

Steps left: 25. Budget left: $1,000.00.',NULL,0.01,'[{"name":"valid_call","value":0.0,"max":0.05,"reason":"No valid call yet."},{"name":"diagnosis","value":0.0,"max":0.2,"reason":"Made 0 of the 2 checks that bear on this task. The rest comes as needs are covered."},{"name":"outcome","value":0.0,"max":0.6,"reason":"None of the shortage is covered."},{"name":"cost","value":0.0,"max":0.1,"reason":"Counts once the task is solved within 15% of the least cost."},{"name":"speed","value":0.0,"max":0.04,"reason":"Counts once the task is solved."},{"name":"repeats","value":0.0,"max":0.0,"reason":"Calls repeated past the second time: 0."}]',0.01,0);
INSERT INTO "steps" VALUES(1,1,1.79818865549838566774e+09,'r1','{"tool": "place_order", "args": {"supplier_name": "SupplierA", "product": "bottled_water", "quantity": 200}}','SUCCESS: ordered 200 bottled_water from SupplierA for $300.00. They arrive on day 2, in time.

The needs are met, for $300.00. The episode is over.',NULL,0.99,'[{"name":"valid_call","value":0.05,"max":0.05,"reason":"A valid call was made."},{"name":"diagnosis","value":0.2,"max":0.2,"reason":"Made 0 of the 2 checks that bear on this task. Covering the needs earns the rest."},{"name":"outcome","value":0.6,"max":0.6,"reason":"Every need is met and every shipment handled."},{"name":"cost","value":0.1,"max":0.1,"reason":"Spent $300.00; least cost is $300.00."},{"name":"speed","value":0.04,"max":0.04,"reason":"Solved in step 1."},{"name":"repeats","value":0.0,"max":0.0,"reason":"Calls repeated past the second time: 0."}]',0.99,1);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('episodes',1);
COMMIT;
PRAGMA application_id = 1145393995;
PRAGMA user_version = 1;
