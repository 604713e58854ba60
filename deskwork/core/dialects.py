"""The table of dialects: how each model marks its thinking, its turns and its tool calls.

Every entry is a regular expression that meets a model's text, so none may backtrack over more than
a few hundred characters. One that is searched for starts with a literal character, and has no `|`
outside brackets. It is passed over fastest if its second character is a literal or a set too.
"""

# DeepSeek's tokens really hold full-width bars.
# ruff: noqa: RUF001

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Thinking:
    """The marks around a thought. One that is never closed runs to the end of the reply."""

    models: str
    opens: str
    closes: str
    alone: str = ""
    """A closing mark that counts with no opening one, which was then in the prompt."""
    leading: bool = False
    """Whether it opens only at the very start of a reply, as ordinary words must."""


@dataclass(frozen=True, slots=True)
class Tags:
    """Arguments as text between tags. Only the tool's schema says what type each has."""

    key: str
    """All that stands before a value, with the argument's name as its one group."""
    value_end: str
    call_end: str


@dataclass(frozen=True, slots=True)
class CallForm:
    """A call whose tool is named outside its arguments."""

    models: str
    opens: str
    """All that stands before the arguments, with the tool's name as its one group."""
    arguments: Literal["json", "json or line", "gemma"] | Tags = "json"


def _between(models: str, opens: str, closes: str) -> Thinking:
    return Thinking(models, opens, closes, alone=closes)


def _tagged(models: str, name: str) -> Thinking:
    # After MiniMax's `]<]minimax[>[`, a tag is the name of an argument.
    opens = rf"<[{name[0]}{name[0].upper()}](?<!\[>\[<.)(?i:{name[1:]})>"
    return _between(models, opens, rf"</(?<!\[>\[</)(?i:{name})>")


_REACT_LABEL = r"\n[*#\x20]{0,4}(?:Action|Final Answer|Answer)\**+:"

THINKING = (
    _tagged("Qwen, DeepSeek, GLM, Kimi K2, Phi, Granite 3.3, Nemotron, OLMo", "think(?:ing)?"),
    _tagged("EXAONE Deep", "thought"),
    _tagged("prompted", "reasoning"),
    _tagged("prompted", "scratch_?pad"),
    _between("Seed", "<seed:think>", "</seed:think>"),
    _between("Seed", "<seed:cot_budget_reflect>", "</seed:cot_budget_reflect>"),
    _between("MiniMax M3", "<mm:think>", "</mm:think>"),
    _between("LongCat", "<longcat_think>", "</longcat_think>"),
    _between("Magistral, Mistral", r"\[THINK\]", r"\[/THINK\]"),
    _between("Gemma 4", r"<\|channel>(?:thought)?", r"<channel\|>"),
    _between("Command", r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    _between("Kimi VL", "◁think▷", "◁/think▷"),
    _between("Kimi K3", r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),
    _between("Apertus", r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    _between("OpenThinker", r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    Thinking("Inkling", r"<\|content_thinking\|>", r"<\|end_message\|>"),
    Thinking("Muse", r"to=self<\|message\|>", r"<\|eom\|>|(?=<\|start\|>)"),
    Thinking(
        "gpt-oss",
        r"<\|channel\|>analysis(?! to=functions\.)",
        r"<\|end\|>|(?=<\|start\|>|<\|channel\|>)",
    ),
    Thinking(
        "gpt-oss, stripped",
        r"analysis(?=[A-Z0-9{\"]|(?s:.*)assistant(?:commentary| to=functions\.))",
        r"assistant(?:final|commentary|(?:analysis)?(?= to=functions\.))",
        alone="assistantfinal",
        leading=True,
    ),
    Thinking(
        "Muse, stripped",
        "to=self|(?=to=user)",
        "(?:assistant )?to=user|assistant to=(?!self)",
        leading=True,
    ),
    Thinking("Gemma 4, stripped", r"thought\n", r"(?=call:\w{1,200}+\{)", leading=True),
    Thinking(
        "Granite 3.2",
        # Other models also write "Here's", and go on to answer with no second mark.
        "Here is my thought process:|Here's my thought process:(?=(?s:.*) my response:)",
        "Here(?: is|'s) my response:",
        leading=True,
    ),
    Thinking(
        "Apriel",
        "Here are my reasoning steps:",
        r"\[BEGIN FINAL RESPONSE\]",
        alone=r"\[BEGIN FINAL RESPONSE\]",
        leading=True,
    ),
    Thinking("ReAct", f"Thought:(?=(?s:.*){_REACT_LABEL})", f"(?={_REACT_LABEL})", leading=True),
    Thinking("ReAct, with no label after it", "Thought:", r"\n(?=[\n{`<\[])", leading=True),
)

TOKENS = (
    # Headers, which hold words.
    r"<\|(?:start|im_start|im_assistant)\|>assistant",
    r"<\|start_header_id\|>assistant<\|end_header_id\|>",
    r"<\|header_start\|>assistant<\|header_end\|>",
    r"<\|start_of_role\|>assistant<\|end_of_role\|>",
    r"<\|channel\|>(?:final|commentary|analysis)",
    r"<\|constrain\|>\w{0,20}+",
    r"<\|(?:open|close)\|>(?:response|message)<\|sep\|>",
    r"<\|turn>model",
    "<start_of_turn>model",
    r"to=user<\|message\|>",
    # Any token of the two common shapes, but for those that a call is made of.
    r"<\|(?!tool_call|tools_prefix|python_tag|START_ACTION|(?:open|sep|close)\|)\w{1,40}+\|>",
    r"<｜(?!tool|DSML)[\w▁]{1,40}+｜>",
    *("<end_of_turn>", "<end_of_utterance>", "<eos>", "<pad>", "<seed:eos>", "<SPECIAL_12>"),
    *(r"<turn\|>", r"<\|tool_response>"),
    r"</s>(?=\s*+(?:\Z|</s>|<pad>))",
    r"\[(?:e~\[|EOS\]|\|endofturn\|\]|END FINAL RESPONSE\])",
    r"\]<\]minimax\[>\[",
)
"""Special tokens that frame a reply and say nothing."""

WRAPPERS = (("<answer>", "</answer>"), ("<response>", "</response>"), ("Final Answer:", ""))
"""Ordinary text that Hunyuan, Granite, ERNIE and ReAct put around a whole plain answer."""

_NAME = r"([\w.-]{1,200}+)"
_SPACE = r"\s{0,40}+"
_FENCE = rf"{_SPACE}(?:```(?:json)?)?"
_PREFIX = r"(?:｜DSML｜|\w{1,20}+:)? ?"

CALLS = (
    CallForm(
        "Qwen3-Coder, Qwen3.5, Nemotron 3, Seed; with JSON inside, Llama 3 and Functionary",
        f"<function={_NAME}>",
        Tags(f"<parameter={_NAME}>", "</parameter>", "</function>"),
    ),
    CallForm(
        "GLM",
        rf"<tool_call>{_SPACE}{_NAME}(?={_SPACE}(?:<arg_key>|</tool_call>))",
        Tags(f"<arg_key>{_NAME}</arg_key>{_SPACE}<arg_value>", "</arg_value>", "</tool_call>"),
    ),
    CallForm(
        "MiniMax M2 and M3, DeepSeek V3.2 and V4, Muse",
        f'<{_PREFIX}invoke name="{_NAME}">',
        Tags(
            f'<{_PREFIX}parameter name="{_NAME}"[^<>]{{0,40}}+>',
            f"</{_PREFIX}parameter>",
            f"</{_PREFIX}invoke>",
        ),
    ),
    CallForm(
        "Kimi K3",
        rf'<\|open\|>call tool="{_NAME}"[^<>]{{0,40}}+<\|sep\|>',
        Tags(
            rf'<\|open\|>argument key="{_NAME}"[^<>]{{0,40}}+<\|sep\|>',
            r"<\|close\|>argument<\|sep\|>",
            r"<\|close\|>call",
        ),
    ),
    CallForm(
        "Mistral",
        rf"\[TOOL_CALLS\]{_SPACE}{_NAME}(?:\[CALL_ID\]\w{{0,40}}+)?(?:\[ARGS\]|(?=\{{))",
    ),
    CallForm("DeepSeek V3 and R1", f"<｜tool▁call▁begin｜>function<｜tool▁sep｜>{_NAME}{_FENCE}"),
    CallForm("DeepSeek V3.1", f"<｜tool▁call▁begin｜>{_NAME}<｜tool▁sep｜>"),
    CallForm(
        "Kimi K2",
        rf"<\|tool_call_begin\|>{_SPACE}{_NAME}(?::\d{{1,9}}+)?{_SPACE}<\|tool_call_argument_begin\|>",
    ),
    CallForm(
        "gpt-oss",
        r"to=functions\.([\w.-]{1,200}?)(?:commentary)?(?![\w.-])" + f"{_SPACE}(?:json|code)?",
    ),
    CallForm("Gemma 4, FunctionGemma", rf"call:{_NAME}(?=\{{)", "gemma"),
    CallForm("Cline's MCP calls", f"<tool_name>{_NAME}</tool_name>{_SPACE}<arguments>"),
    CallForm(
        "ReAct",
        rf"Action\*?\*?:[*`\s]{{0,9}}+{_NAME}[*`\s]{{1,40}}+Action Input\*?\*?:\*?\*?{_FENCE}",
        "json or line",
    ),
)

CALL_MARKS = (
    *("<tool_calls?>", "<seed:tool_call>", "<minimax:tool_call>", "<TOOLCALL>", "<tool_name>"),
    *("<function_calls?>", "<atem:function_calls>", "<start_function_call>", "<function="),
    r"<\|(?:tool_call|tools_prefix|python_tag|START_ACTION|open\|>(?:tools|call))",
    "<｜(?:tool|DSML)",
    r"\[TOOL_CALLS\]",
)
"""Signs that a call was begun. A reply that has one and no call is no plain answer either."""

AFTER_STRIPPED_NAME = rf"(?::\d{{1,9}}+|[A-Za-z0-9]{{9}})?{_SPACE}(?:(?:```)?json)?{_SPACE}"
"""What is left between a tool's name and its JSON, once special tokens are stripped."""

ALL_CALL = re.compile(
    r"(?>[<\[{]|```(?:json|tool_code|(?=\s*+\{))|Action:|call:|(?:commentary )?to=|functools\["
    r"|[\w.:]++(?:\n```json)?\n?\{)(?s:.*)(?:[>\]}]|```)"
)
"""The shape of a reply that is a call and nothing else."""

# Calls that are all JSON: Hermes, Qwen, Llama, Granite, Phi, Command, and the providers' APIs.
SURE_NAME_KEYS = ("action_type", "tool", "tool_name", "recipient_name")
LOOSE_NAME_KEYS = ("name", "action", "function")
ARGUMENT_KEYS = ("args", "arguments", "parameters", "action_input", "tool_input")
LOOSE_ARGUMENT_KEYS = ("input", "params")
"""Common words, which hold arguments only beside the name of a known tool."""
WRAPPER_KEYS = (
    "action",
    "actions",
    "function",
    "function_call",
    "tool_call",
    "tool_calls",
    "functionCall",
    "toolUse",
    "tool_uses",
)


class AnyOf:
    """Many patterns searched for in one pass."""

    def __init__(self, patterns: Sequence[str]) -> None:
        # Grouped by first character, a run of `<` costs one test a place, not one a pattern.
        branches: dict[str, list[str]] = {}
        for number, pattern in enumerate(patterns):
            first = 2 if pattern.startswith("\\") else 1
            branches.setdefault(pattern[:first], []).append(f"{pattern[first:]}(?P<_{number}>)")
        joined = (f"{first}(?:{'|'.join(rests)})" for first, rests in branches.items())
        self.pattern = re.compile("|".join(joined))

    @staticmethod
    def which(found: re.Match[str]) -> int:
        """The position in `patterns` of the one that matched."""
        return int(str(found.lastgroup)[1:])

    @staticmethod
    def group(found: re.Match[str]) -> str:
        """The last group of the pattern that matched."""
        return found[(found.lastindex or 1) - 1]
