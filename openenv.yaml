spec_version: 1
name: deskwork
version: 0.1.0
description: Desk jobs for language models, where the reward comes from what the answer does.
type: space
runtime: fastapi
app: server.app:app
port: 8000
reward_range: [0.01, 0.99]

tasks:
  - { id: supply_chain/0, difficulty: easy }
  - { id: supply_chain/1, difficulty: easy }
  - { id: supply_chain/2, difficulty: easy }
  - { id: supply_chain/5, difficulty: medium }
  - { id: supply_chain/6, difficulty: medium }
  - { id: supply_chain/7, difficulty: medium }
  - { id: supply_chain/10, difficulty: hard }
  - { id: supply_chain/11, difficulty: hard }
  - { id: supply_chain/12, difficulty: hard }
  - { id: supply_chain/13, difficulty: hard }
  - { id: policy/task_easy, difficulty: easy }
  - { id: policy/task_medium, difficulty: medium }
  - { id: policy/task_hard, difficulty: hard }
  - { id: cards/easy_01, difficulty: easy }
  - { id: cards/easy_02, difficulty: easy }
  - { id: cards/easy_03, difficulty: easy }
  - { id: cards/easy_04, difficulty: easy }
  - { id: cards/easy_05, difficulty: easy }
  - { id: cards/medium_01, difficulty: medium }
  - { id: cards/medium_02, difficulty: medium }
  - { id: cards/medium_03, difficulty: medium }
  - { id: cards/medium_04, difficulty: medium }
  - { id: cards/medium_05, difficulty: medium }
  - { id: cards/hard_01, difficulty: hard }
  - { id: cards/hard_02, difficulty: hard }
  - { id: cards/hard_03, difficulty: hard }
  - { id: cards/hard_04, difficulty: hard }
  - { id: cards/hard_05, difficulty: hard }
  - { id: cards/easy, difficulty: easy }
  - { id: cards/medium, difficulty: medium }
  - { id: cards/hard, difficulty: hard }
  - { id: case_law/holding, difficulty: easy }
  - { id: case_law/bluebook, difficulty: medium }
  - { id: case_law/summarise, difficulty: hard }
  - { id: case_law/retrieval, difficulty: hard }
  - { id: case_law/entail, difficulty: medium }

validation:
  reward:
    range: [0.01, 0.99]
    oracle_tolerance: 0.04
    floor_margin: 0.69
  resources:
    cpu: 2.0
    memory_mb: 2048
    disk_mb: 2048
    episode_timeout_s: 1080.0
  capabilities:
    verifier:
      kind: reward_channel
  types:
    tags: [tool-use, business]
