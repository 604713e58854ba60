"""Reading `/openapi.json`: where reset and step are, and what they take."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_DEEPEST = 12


def as_dict(value: Any) -> dict[str, Any]:
    """A server may put anything where an object belongs."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def inlined(schema: Any, root: Mapping[str, Any], within: tuple[str, ...] = ()) -> Any:
    """`schema` with each local `$ref` replaced. One that leads back to itself becomes `{}`."""
    if isinstance(schema, list):
        return [inlined(item, root, within) for item in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {
        key: inlined(value, root, within)
        for key, value in schema.items()
        if key not in ("$ref", "$defs", "definitions")
    }
    reference = schema.get("$ref")
    if not isinstance(reference, str) or reference in within or len(within) > _DEEPEST:
        return rest
    found: Any = root
    for part in reference.split("/")[1:]:
        found = as_dict(found).get(part)
    return {**inlined(as_dict(found), root, (*within, reference)), **rest}


def alternatives(schema: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The members of a union, without null. Any other schema is its own only member."""
    members = as_list(schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"))
    shared = {key: value for key, value in schema.items() if not key.endswith("Of")}
    found = [
        {**shared, **inner}
        for member in members
        for inner in alternatives(as_dict(member))
        if inner.get("type") != "null"
    ]
    return found or [shared]


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    places: Mapping[str, str] = field(default_factory=dict)
    """For each parameter, whether it goes in the `query`, the `path` or a `header`."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    body: Mapping[str, Any] | None = None
    description: str = ""

    @property
    def body_fields(self) -> dict[str, Any]:
        members = alternatives(self.body or {})
        return as_dict(members[0].get("properties")) if len(members) == 1 else {}

    @property
    def fields(self) -> dict[str, Any]:
        """The schema of all that the route takes, by name."""
        return {**self.body_fields, **self.parameters}


def find_route(document: Mapping[str, Any], name: str, *methods: str) -> Route | None:
    """The shortest route whose last fixed part is `name`."""
    paths = as_dict(document.get("paths"))
    wanted = re.compile(rf"(/[\w{{}}-]+)*/{name}(/\{{\w+\}})*/?")
    for path in sorted(filter(wanted.fullmatch, paths), key=len):
        for method in methods:
            if method in as_dict(paths[path]):
                return _route(method, path, as_dict(inlined(paths[path][method], document)))
    return None


def _route(method: str, path: str, operation: dict[str, Any]) -> Route:
    listed = [item for item in as_list(operation.get("parameters")) if "name" in as_dict(item)]
    content = as_dict(as_dict(operation.get("requestBody")).get("content"))
    body = as_dict(as_dict(content.get("application/json")).get("schema")) if content else None
    return Route(
        method.upper(),
        path,
        {item["name"]: item.get("in", "query") for item in listed},
        {item["name"]: as_dict(item.get("schema")) for item in listed},
        body,
        str(operation.get("description", "")),
    )
