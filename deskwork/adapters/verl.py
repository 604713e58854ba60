"""Deskwork for verl: an agent loop, and the data set that it reads."""

from pathlib import Path
from typing import Any
from uuid import uuid4

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput
from verl.utils.profiler import simple_timer

from deskwork.adapters.rows import (
    Tasks,
    instance_of,
    label_of,
    openings,
    require_positive,
    write_parquet,
)
from deskwork.adapters.transcript import ChatFormat, Transcript, reply_text
from deskwork.adapters.turns import first_prompt, is_over, metrics_of
from deskwork.core.errors import DeskworkError, InvalidRequestError
from deskwork.rollouts.environments import host_at
from deskwork.rollouts.loop import STOP, Stop, Trajectory, play

__all__ = ["DeskworkAgentLoop", "write_dataset"]


def write_dataset(path: str | Path, tasks: Tasks, size: int, **options: Any) -> None:
    """A Parquet file for `data.train_files`. The options are those of `rows.openings`."""
    rows = (
        {
            "agent_name": "deskwork",
            "prompt": prompt,
            # verl reports validation by source, and its logs look for a ground truth.
            "data_source": label_of(keys),
            "reward_model": {"style": "rule", "ground_truth": ""},
            "extra_info": {"index": index, **keys},
        }
        for index, (keys, prompt) in enumerate(openings(tasks, size, **options))
    )
    write_parquet(path, rows)


# Not under verl's `register`, which on import would replace the entry that holds these arguments.
class DeskworkAgentLoop(AgentLoopBase):  # type: ignore[misc]
    """One episode. It is scored where it stands after `max_turns`, or when its tokens run out."""

    def __init__(
        self,
        *parts: Any,
        env_url: str | None = None,
        max_turns: int | None = None,
        max_reply_tokens: int | None = None,
        **more_parts: Any,
    ) -> None:
        require_positive(max_turns=max_turns, max_reply_tokens=max_reply_tokens)
        super().__init__(*parts, **more_parts)
        self._host = host_at(env_url)
        self._max_turns = max_turns
        self._max_reply_tokens = max_reply_tokens or self.rollout_config.response_length
        self._chat = ChatFormat(self.tokenizer, self.apply_chat_template_kwargs)

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> Any:
        keys = instance_of(row.get("extra_info") or {}, f"{__name__}.write_dataset")
        # verl sends the requests of one id to one replica, which has their prefix cached.
        request_id = uuid4().hex
        outputs: list[Any] = []
        timings: dict[str, float] = {}

        async def policy(trajectory: Trajectory) -> str | Stop:
            if outputs and not self._show(trajectory, transcript):
                return STOP
            context = transcript.tokens
            limit = min(self._max_reply_tokens, self._room(transcript))
            with simple_timer("generate_sequences", timings):
                output = await self.server_manager.generate(
                    request_id=request_id,
                    prompt_ids=context,
                    sampling_params={**sampling_params, "max_tokens": limit},
                )
            if output.stop_reason == "aborted":
                raise DeskworkError("verl aborted a reply, so the episode has no score.")
            outputs.append(output)
            transcript.add(output.token_ids, True, output.log_probs or ())
            return reply_text(self.tokenizer, output.token_ids, context)

        env = self._host.env()
        try:
            trajectory = Trajectory([await env.reset(**keys)])
            transcript = self._begin(row["raw_prompt"], trajectory)
            await play(policy, env.step, trajectory)
        finally:
            await env.close()
        return AgentLoopOutput(
            prompt_ids=transcript.prompt,
            response_ids=transcript.completion,
            response_mask=transcript.mask,
            response_logprobs=transcript.logprobs if outputs[0].log_probs else None,
            routed_experts=outputs[-1].routed_experts,
            reward_score=trajectory.score,
            num_turns=2 * len(outputs),
            metrics=timings,
            extra_fields={**_weights_used(outputs), "reward_extra_info": metrics_of(trajectory)},
        )

    def _begin(self, stored: Any, trajectory: Trajectory) -> Transcript:
        prompt = self._chat.opening(first_prompt(stored, trajectory.result))
        # verl's own loops cut the start off, and the model is then marked on what it never saw.
        if len(prompt) > (most := self.rollout_config.prompt_length):
            raise InvalidRequestError(
                f"A first observation takes {len(prompt)} tokens, and {most} are allowed. "
                "Raise data.max_prompt_length, or set data.filter_overlong_prompts."
            )
        return Transcript(prompt)

    def _show(self, trajectory: Trajectory, transcript: Transcript) -> bool:
        """Add the latest observation, if the model is to reply again."""
        if is_over(trajectory.result, self._max_turns):
            return False
        between = self._chat.after_reply(transcript.completion, trajectory.result.observation.text)
        if len(between) >= self._room(transcript):
            return False
        transcript.add(between, sampled=False)
        return True

    def _room(self, transcript: Transcript) -> int:
        return int(self.rollout_config.response_length) - len(transcript.completion)


def _weights_used(outputs: list[Any]) -> dict[str, Any]:
    """The last reply's fields, and the first's weights, by which verl finds stale rollouts."""
    oldest = outputs[0].extra_fields.get("min_global_steps")
    return {**outputs[-1].extra_fields, "min_global_steps": oldest}
