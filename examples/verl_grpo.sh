#!/usr/bin/env bash
# GRPO on the warehouse with verl 0.9, on one GPU. Further arguments go to verl.
set -euo pipefail

python - <<'PYTHON'
from deskwork.adapters.verl import write_dataset

write_dataset("datasets/verl/train.parquet", range(200, 300), 2000)
write_dataset("datasets/verl/validation.parquet", range(200, 300), 100, split="validation")
PYTHON

python -m verl.trainer.main_ppo \
  algorithm.adv_estimator=grpo \
  data.train_files=datasets/verl/train.parquet \
  data.val_files=datasets/verl/validation.parquet \
  data.train_batch_size=32 \
  data.max_prompt_length=2048 \
  data.max_response_length=6144 \
  actor_rollout_ref.model.path=Qwen/Qwen2.5-1.5B-Instruct \
  actor_rollout_ref.actor.ppo_mini_batch_size=32 \
  actor_rollout_ref.actor.ppo_micro_batch_size_per_gpu=2 \
  actor_rollout_ref.rollout.name=vllm \
  actor_rollout_ref.rollout.n=8 \
  actor_rollout_ref.rollout.tensor_model_parallel_size=1 \
  actor_rollout_ref.rollout.log_prob_micro_batch_size_per_gpu=2 \
  actor_rollout_ref.rollout.agent.agent_loop_config_path="$(realpath "$(dirname "$0")")/verl_agent.yaml" \
  trainer.n_gpus_per_node=1 \
  trainer.logger=console \
  "$@"
