"""Demonstrations as rows for supervised fine-tuning."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from deskwork.core.seeds import stable_hash
from deskwork.datasets.demonstrations import Demonstration, LeftOut
from deskwork.datasets.rows import Row, columns_of
from deskwork.datasets.writer import Export, writing

SftFormat = Literal["separate", "unified", "chat"]


def sft_rows(shown: Demonstration, file_format: SftFormat = "unified") -> Iterator[Row]:
    """A row for the whole episode in `chat`, and otherwise one for each of its replies."""
    messages, columns = shown.messages, columns_of(shown.instance)
    if file_format == "chat":
        yield {"messages": messages, **columns}
        return
    for position, message in enumerate(messages):
        if message["role"] == "assistant":
            yield {"prompt": messages[:position], "completion": [message], **columns}


def export_sft(
    demonstrations: Iterable[Demonstration | LeftOut],
    out: Path | None,
    file_format: SftFormat = "unified",
    replace: bool = False,
) -> Export:
    """Write the rows to `out`, or only count them if it is None."""
    metadata = {"kind": "sft", "file_format": file_format}
    seen: set[int] = set()
    with writing(out, metadata, file_format == "separate", replace) as writer:
        for shown in demonstrations:
            if isinstance(shown, LeftOut):
                writer.export.left_out[shown] += 1
            elif (digest := stable_hash(ascii(shown.messages))) in seen:
                writer.export.left_out["repeats an earlier episode"] += 1
            else:
                seen.add(digest)
                for row in sft_rows(shown, file_format):
                    *prompt, reply = row.get("messages") or row["prompt"] + row["completion"]
                    writer.write(row, prompt, reply["content"], shown.score)
    return writer.export
