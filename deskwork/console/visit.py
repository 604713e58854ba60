"""One visitor's episode, apart from how it is drawn."""

from dataclasses import dataclass, field

from deskwork.core import Episode, RawAction
from deskwork.core.errors import OutOfOrderError, UnknownSessionError
from deskwork.server import Desk
from deskwork.server.sessions import Session


@dataclass
class Visit:
    """Gradio keeps one for each browser tab. The episode lives in an ordinary session."""

    session: Session | None = None
    briefing: str = ""
    exchanges: list[str] = field(default_factory=list)

    @property
    def episode(self) -> Episode | None:
        return self.session.episode if self.session else None

    def start(self, desk: Desk, task_id: str, seed: str) -> None:
        keys = {"task_id": task_id, "seed": seed.strip() or None}
        self.session = desk.reset(keys, "console", self.session)
        self.briefing, self.exchanges = self.session.episode.observation.text, []

    def step(self, desk: Desk, action: RawAction, shown_as: str) -> None:
        if self.session is None:
            raise OutOfOrderError("Press Initialize Scenario first.")
        if self.session.episode.done:
            raise OutOfOrderError("This episode is over. Press Initialize Scenario for another.")
        try:
            desk.step(desk.sessions.named(self.session.id), action)
        except UnknownSessionError:
            raise OutOfOrderError("This episode expired. Press Initialize Scenario.") from None
        seen = self.session.episode.observation
        self.exchanges.append(f"Step {seen.step_count}: {shown_as}\n{seen.text}")
