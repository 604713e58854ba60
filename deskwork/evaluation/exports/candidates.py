"""One candidate for a GRPO group: a reply at the step that decides an episode, with its score."""

from collections.abc import Iterator
from dataclasses import dataclass

from deskwork.audit.cheats import cheats_for
from deskwork.audit.play import rng_for
from deskwork.core import Episode, Setup
from deskwork.evaluation.players import account
from deskwork.evaluation.results import EpisodeResult, Failure, Step
from deskwork.evaluation.scripted import as_reply, cheat_moves, reference_replies
from deskwork.judging import attempt, start
from deskwork.launcher import Launcher
from deskwork.rollouts.agent import ChatAgent
from deskwork.rollouts.conversation import Conversation, Reply
from deskwork.rollouts.runner import Agent, ask


@dataclass
class CandidatePlayer:
    """A one-reply task is answered at once. In another, the reference makes all steps but the last.

    With no `agent`, one candidate of each `group_size` is the reference's and the rest are cheats'.
    """

    agent: Agent | None
    launcher: Launcher
    group_size: int

    async def play(self, planned: EpisodeResult) -> EpisodeResult:
        conversation = Conversation()
        steps: list[Step] = []

        async def take(reply: Reply) -> None:
            conversation.hear(reply)
            result = episode.commit(await attempt(episode, reply.text))
            conversation.show(result.observation.text)
            steps.append(Step.of(reply.text, result, episode.history.verdict, reply.cut_off))

        try:
            episode = start(planned.setup(self.launcher))
            conversation.show(episode.observation.text)
            for text in _lead_in(episode.setup):
                await take(Reply(text))
            if self.agent is None:
                await take(Reply(self._mock(episode, planned.repeat)))
            else:
                await take(await ask(self.agent, conversation.messages))
        except Exception as error:
            return planned.failed(Failure.of(error), **account(conversation, steps))
        return planned.ended(episode.result, **account(conversation, steps))

    async def close(self) -> None:
        if isinstance(self.agent, ChatAgent):
            await self.agent.close()

    def _mock(self, episode: Episode, position: int) -> str:
        family, rng = episode.setup.family, rng_for(episode.setup, "mock")
        if position == rng.randrange(self.group_size) and family.has_reference:
            return next(reference_replies(episode))
        # A family's own cheats make likelier answers than those that face every family.
        names = list(family.cheats) or list(cheats_for(family))
        rng.shuffle(names)
        return as_reply(family, next(cheat_moves(episode, names[position % len(names)]), ""))


def _lead_in(setup: Setup) -> Iterator[str]:
    if setup.task.one_reply or not setup.family.has_reference:
        return
    episode = start(setup)
    for reply in reference_replies(episode):
        if episode.step(reply).done:
            return
        yield reply
