"""`rollout_func`: episodes of several turns in plain text, with any chat template."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import Any

from deskwork.adapters.rows import reset_keys
from deskwork.adapters.transcript import ChatFormat, Message, Transcript, reply_text
from deskwork.adapters.trl.patch import is_patched
from deskwork.adapters.turns import is_over, metrics_of
from deskwork.core.errors import InvalidRequestError
from deskwork.rollouts.conversation import Reply
from deskwork.rollouts.environments import SyncEnv, host_at
from deskwork.rollouts.loop import Played, Trajectory
from deskwork.rollouts.reward import concurrently

Messages = Sequence[Message]


class _Play:
    """One completion's episode."""

    def __init__(self, env: SyncEnv, prompt: Messages, chat: ChatFormat) -> None:
        if isinstance(prompt, str) or not prompt[-1].get("instance"):
            raise InvalidRequestError("rollout_func needs a data set from episode_dataset.")
        self.env = env
        self.keys = reset_keys(json.loads(prompt[-1]["instance"]))
        self.trajectory = Trajectory([env.reset(**self.keys)])
        self.prompt = [{"role": turn["role"], "content": turn["content"]} for turn in prompt]
        self.prompt[-1]["content"] += self.trajectory.result.observation.text
        self.transcript = Transcript(chat.opening(self.prompt))
        # By its place in the completion, the tokens from which vLLM drew each sampled one.
        self.candidates: dict[int, list[int]] = {}
        self.reply = Reply("")

    def step(self) -> None:
        self.trajectory.moves.append(self.reply)
        self.trajectory.results.append(self.env.step(self.reply.text))

    def played(self) -> Played:
        return Played(self.keys, self.trajectory, getattr(self.env, "episode", None))

    def sampling_mask(self) -> list[list[int]]:
        """As in TRL's tool loop, an observation's token is its own only candidate."""
        tokens = enumerate(self.transcript.completion)
        return [self.candidates.get(place, [token]) for place, token in tokens]


def rollout_func(
    env_url: str | None = None,
    *,
    max_turns: int | None = None,
    max_tokens: int | None = None,
    on_played: Callable[[Sequence[Played]], None] | None = None,
) -> Callable[[Sequence[Messages], Any], dict[str, Any]]:
    """For `GRPOTrainer(rollout_func=...)`, with `episode_reward` and an `episode_dataset`.

    The trainer's `max_completion_length` limits each reply. An episode is scored where it stands
    after `max_turns` replies, or when another might pass `max_tokens` in all, which defaults to the
    model's context. Only the model's own tokens count in the loss. A lost session raises.
    `on_played` is shown each batch of episodes.
    """
    host = host_at(env_url)

    def rollout(prompts: Sequence[Messages], trainer: Any) -> dict[str, Any]:
        chat = ChatFormat(_tokenizer_of(trainer), trainer.chat_template_kwargs)
        with ExitStack() as stack:
            plays = [
                _Play(stack.enter_context(closing(host.env().sync())), p, chat) for p in prompts
            ]
            _play_out(plays, trainer, chat, max_turns, max_tokens)
            if on_played:
                on_played([play.played() for play in plays])
        metrics = [metrics_of(play.trajectory) for play in plays]
        played: dict[str, Any] = {
            "prompt_ids": [play.transcript.prompt for play in plays],
            "completion_ids": [play.transcript.completion for play in plays],
            "logprobs": [play.transcript.logprobs for play in plays] if trainer.use_vllm else None,
            "env_mask": [play.transcript.mask for play in plays],
            **{f"episode_{name}": [each[name] for each in metrics] for name in metrics[0]},
            "episode_prompt": [play.prompt for play in plays],
        }
        if any(play.candidates for play in plays):
            played["sampling_mask"] = [play.sampling_mask() for play in plays]
        return played

    return rollout


def episode_reward(**columns: Any) -> list[float]:
    """For `reward_funcs`: the final scores of the episodes that `rollout_func` played."""
    if "episode_score" not in columns:
        raise InvalidRequestError("episode_reward needs GRPOTrainer(rollout_func=rollout_func()).")
    if log := columns.get("log_metric"):
        for name in ("episode_steps", "episode_mistakes"):
            log(name, sum(columns[name]) / len(columns[name]))
    return list(columns["episode_score"])


def _play_out(
    plays: list[_Play],
    trainer: Any,
    chat: ChatFormat,
    max_turns: int | None,
    max_tokens: int | None,
) -> None:
    room = _room_before_a_reply(trainer, max_tokens)
    if (longest := max(len(play.transcript.prompt) for play in plays)) > room:
        raise InvalidRequestError(
            f"A first observation takes {longest} tokens, and only {room} leave room for a reply. "
            "Raise max_tokens, lower max_completion_length, or use a model with a longer context."
        )
    going = plays
    while _any_process_has(going, trainer):
        # Processes generate together, so one that has finished samples a reply and drops it.
        contexts = [play.transcript.tokens for play in going] or [plays[0].transcript.prompt]
        # Private, but the one call that serves transformers and vLLM with the trainer's settings.
        replies, logprobs, candidates = trainer._generate_single_turn(contexts, None, {}, 1)
        if candidates and not is_patched(trainer):
            raise InvalidRequestError(
                "With top_p, top_k or min_p the loss needs vLLM's sampling mask, which TRL takes "
                "from no rollout_func. Call deskwork.adapters.trl.patch_trainer(trainer) first."
            )
        for index, play in enumerate(going):
            if candidates:
                play.candidates.update(enumerate(candidates[index], len(play.transcript.mask)))
            play.transcript.add(replies[index], True, logprobs[index] if logprobs else ())
            play.reply = _reply(trainer, replies[index], contexts[index])
        concurrently(_Play.step, going)
        going = [play for play in going if _continue(play, chat, max_turns, room)]


def _reply(trainer: Any, tokens: list[int], context: list[int]) -> Reply:
    tokenizer = _tokenizer_of(trainer)
    cut_off = len(tokens) == trainer.max_completion_length and tokens[-1] != tokenizer.eos_token_id
    return Reply(reply_text(tokenizer, tokens, context), len(context), len(tokens), cut_off)


def _continue(play: _Play, chat: ChatFormat, max_turns: int | None, room: float) -> bool:
    """Show the model its latest observation, if it is to reply again."""
    result, transcript = play.trajectory.result, play.transcript
    if is_over(result, max_turns):
        return False
    between = chat.after_reply(transcript.completion, result.observation.text)
    if len(transcript.tokens) + len(between) > room:
        return False
    transcript.add(between, sampled=False)
    return True


def _tokenizer_of(trainer: Any) -> Any:
    return getattr(trainer.processing_class, "tokenizer", trainer.processing_class)


def _room_before_a_reply(trainer: Any, max_tokens: int | None) -> float:
    config = trainer.model.config.get_text_config()
    limit = max_tokens or getattr(config, "max_position_embeddings", None) or float("inf")
    return limit - int(trainer.max_completion_length or 0)


def _any_process_has(plays: list[_Play], trainer: Any) -> bool:
    if trainer.accelerator.num_processes == 1:
        return bool(plays)
    import torch

    going = torch.tensor([len(plays)], device=trainer.accelerator.device)
    return bool(trainer.accelerator.gather(going).any())
