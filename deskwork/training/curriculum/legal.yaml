# The plan that `deskwork train curriculum` follows unless it is given another.
format: 1
name: legal
gate_episodes: 100
test_episodes: 100
stage_hours: 6
heartbeat_minutes: 10
retry: {times: 2, learning_rate_factor: 0.5, samples_factor: 1.5}

stages:
  - name: Each task in turn
    tasks: &tasks [case_law/bluebook, case_law/holding, case_law/summarise, case_law/entail]
    in_turn: true
    gate: {each_task: 0.80}
    sft: {max_samples: 500}
    grpo: {max_samples: 500}

  - name: All together
    tasks: *tasks
    gate: {mean: 0.75}
    # Imitation first, to bring back what the later tasks of stage 0 displaced.
    sft: {max_samples: 400, learning_rate: 1.0e-4}
    grpo: {max_samples: 1000}

  - name: Even out
    tasks: *tasks
    gate: {mean: 0.85, spread: 0.15}
    grpo: {max_samples: 1000, learning_rate: 1.0e-5}

  - name: Refine
    tasks: *tasks
    gate: {mean: 0.90, spread: 0.10}
    # Larger groups, since a strong model's replies seldom differ in score.
    grpo: {max_samples: 1000, learning_rate: 5.0e-6, group_size: 8, accumulation: 8}
