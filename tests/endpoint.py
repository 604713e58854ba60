"""A scripted OpenAI-compatible endpoint on loopback."""

import inspect
import json
from contextlib import contextmanager
from dataclasses import dataclass, field

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from deskwork.settings import Settings

from quiz import right_answer
from support import serving


@dataclass
class Endpoint:
    """`answer(request)` gives a text, a whole body, a status, or a status with its error."""

    answer: object
    url: str = ""
    requests: list = field(default_factory=list)

    @property
    def flags(self):
        return ("--model", "scripted", "--base-url", self.url)


@contextmanager
def scripted(answer):
    endpoint, app = Endpoint(answer), FastAPI()

    @app.post("/v1/chat/completions")
    async def complete(request: Request):
        asked = {**await request.json(), "key": request.headers["authorization"]}
        endpoint.requests.append(asked)
        given = endpoint.answer(asked)
        if inspect.isawaitable(given):
            given = await given
        if isinstance(given, int):
            given = (given, f"Refused {asked['key']}")
        if isinstance(given, tuple):
            status, error = given
            body = {"error": {"message": error}} if isinstance(error, str) else error
            return JSONResponse(body, status, {"retry-after-ms": "1"})
        return given if isinstance(given, dict) else completion(given)

    with serving(app, Settings.load(port=0)) as url:
        endpoint.url = f"{url}/v1"
        yield endpoint


def completion(content, *calls, finish_reason="stop", tokens=(10, 2)):
    functions = [{"name": name, "arguments": arguments} for name, arguments in calls]
    tool_calls = [
        {"id": f"id{n}", "type": "function", "function": f} for n, f in enumerate(functions)
    ]
    message = {"content": content, "tool_calls": tool_calls or None}
    return {
        "choices": [{"message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]},
    }


def question(request):
    return request["messages"][-1]["content"]


def solving(request):
    """Answers the quiz."""
    return right_answer(question(request))


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
