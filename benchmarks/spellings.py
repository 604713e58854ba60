"""How each model writes a call, a thought and a plain answer, as its chat template does.

These are written apart from the reader's table, so that the tests and the benchmark check it.
"""

# ruff: noqa: RUF001

import json
from collections.abc import Callable, Mapping
from typing import Any

Arguments = Mapping[str, Any]
Writer = Callable[[str, Arguments], str]

_MINIMAX = "]<]minimax[>["


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _bare(value: Any) -> str:
    return value if isinstance(value, str) else _json(value)


def _fill(form: str, **parts: str) -> str:
    """Like `str.format`, but for `$name`, since these forms are full of braces."""
    first, *rest = form.split("$")
    names = [next(name for name in parts if piece.startswith(name)) for piece in rest]
    return first + "".join(
        parts[name] + piece.removeprefix(name) for name, piece in zip(names, rest, strict=True)
    )


def _with_json(form: str) -> Writer:
    return lambda tool, arguments: _fill(form, tool=tool, args=_json(arguments))


def _with_tags(form: str, argument: str, text: Callable[[Any], str] = _bare) -> Writer:
    def write(tool: str, arguments: Arguments) -> str:
        tags = (_fill(argument, key=key, value=text(value)) for key, value in arguments.items())
        return _fill(form, tool=tool, args="".join(tags))

    return write


def _pythonic(form: str, text: Callable[[Any], str]) -> Writer:
    return lambda tool, arguments: _fill(
        form, tool=tool, args=", ".join(f"{k}={text(v)}" for k, v in arguments.items())
    )


def _gemma(form: str, quote: str) -> Writer:
    def text(value: Any) -> str:
        if isinstance(value, Mapping):
            return "{" + ",".join(f"{key}:{text(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ",".join(map(text, value)) + "]"
        return quote + value + quote if isinstance(value, str) else _json(value)

    return lambda tool, arguments: _fill(form, tool=tool, args=text(arguments))


def _elements(form: str, token: str) -> Writer:
    def text(value: Any) -> str:
        if isinstance(value, Mapping):
            pairs = [(key, item) for key, item in value.items() if item is not None]
        elif isinstance(value, list):
            pairs = [("item", item) for item in value]
        else:
            return _bare(value)
        return "".join(f"{token}<{key}>{text(item)}{token}</{key}>" for key, item in pairs)

    return lambda tool, arguments: _fill(form, tool=tool, args=text(arguments))


def _invoke(outer: str, prefix: str, attribute: str = "") -> Writer:
    return _with_tags(
        f'<{outer}>\n<{prefix}invoke name="$tool">\n$args</{prefix}invoke>\n</{outer}>',
        f'<{prefix}parameter name="$key"{attribute}>$value</{prefix}parameter>\n',
    )


_NAMED = '{"name": "$tool", "arguments": $args}'
_QWEN = "<tool_call>\n<function=$tool>\n$args</function>\n</tool_call><|im_end|>"
_QWEN_ARGUMENT = "<parameter=$key>\n$value\n</parameter>\n"

CALLS: dict[str, Writer] = {
    "Deskwork": _with_json('{"tool": "$tool", "args": $args}'),
    "Hermes": _with_json(f"<tool_call>\n{_NAMED}\n</tool_call><|im_end|>"),
    "Qwen3.5": _with_tags(_QWEN, _QWEN_ARGUMENT),
    "Qwen3-Coder": _with_tags(_QWEN, _QWEN_ARGUMENT, str),
    "Qwen3-Coder, values unclosed": _with_tags(_QWEN, "<parameter=$key>\n$value\n"),
    "Seed": _with_tags(
        "<seed:tool_call>\n<function=$tool>\n$args</function>\n</seed:tool_call><seed:eos>",
        "<parameter=$key>$value</parameter>\n",
    ),
    "GLM 4.5": _with_tags(
        "<tool_call>$tool\n$args</tool_call><|observation|>",
        "<arg_key>$key</arg_key>\n<arg_value>$value</arg_value>\n",
    ),
    "GLM 4.7": _with_tags(
        "<tool_call>$tool$args</tool_call>", "<arg_key>$key</arg_key><arg_value>$value</arg_value>"
    ),
    "Llama 3": _with_json('<|python_tag|>{"name": "$tool", "parameters": $args}<|eom_id|>'),
    "Llama 3, function tag": _with_json("<function=$tool>$args</function><|eot_id|>"),
    "Llama 4": _pythonic("<|python_start|>[$tool($args)]<|python_end|><|eot|>", _json),
    "LFM2": _pythonic("<|tool_call_start|>[$tool($args)]<|tool_call_end|><|im_end|>", repr),
    "OLMo 3": _pythonic("<function_calls>$tool($args)</function_calls><|endoftext|>", _json),
    "Gemma 3": _pythonic("```tool_code\nprint($tool($args))\n```<end_of_turn>", repr),
    "Gemma 4": _gemma("<|tool_call>call:$tool$args<tool_call|><|tool_response>", '<|"|>'),
    "Gemma 4, stripped": _gemma("call:$tool$args", ""),
    "FunctionGemma": _gemma("<start_function_call>call:$tool$args<end_function_call>", "<escape>"),
    "Mistral Nemo": _with_json(
        '[TOOL_CALLS][{"name": "$tool", "arguments": $args, "id": "a1b2c3d4e"}]</s>'
    ),
    "Mistral": _with_json("[TOOL_CALLS]$tool[ARGS]$args</s>"),
    "Mistral, with an id": _with_json("[TOOL_CALLS]$tool[CALL_ID]a1b2c3d4e[ARGS]$args</s>"),
    "Mistral, stripped": _with_json("$tool$args"),
    "Mistral, with an id, stripped": _with_json("$toola1b2c3d4e$args"),
    "DeepSeek V3": _with_json(
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>$tool\n```json\n$args\n```"
        "<｜tool▁call▁end｜><｜tool▁calls▁end｜><｜end▁of▁sentence｜>"
    ),
    "DeepSeek V3, stripped": _with_json("function$tool\n```json\n$args\n```"),
    "DeepSeek V3.1": _with_json(
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>$tool<｜tool▁sep｜>$args"
        "<｜tool▁call▁end｜><｜tool▁calls▁end｜>"
    ),
    "DeepSeek V3.2": _invoke("｜DSML｜function_calls", "｜DSML｜", ' string="true"'),
    "DeepSeek V3.2, stripped": _invoke("function_calls", "", ' string="false"'),
    "DeepSeek V4.1": _invoke("｜DSML｜ calls", "｜DSML｜ ", ' string="true"'),
    "Kimi K2": _with_json(
        "<|tool_calls_section_begin|><|tool_call_begin|>functions.$tool:0"
        "<|tool_call_argument_begin|>$args<|tool_call_end|><|tool_calls_section_end|><|im_end|>"
    ),
    "Kimi K2, stripped": _with_json("functions.$tool:0$args"),
    "Kimi K3": _with_tags(
        "<|open|>response<|sep|><|close|>response<|sep|><|open|>tools<|sep|>"
        '<|open|>call tool="$tool" index="1"<|sep|>$args<|close|>call<|sep|>'
        "<|close|>tools<|sep|><|close|>message<|sep|><|end_of_msg|>",
        '<|open|>argument key="$key" type="string"<|sep|>$value<|close|>argument<|sep|>',
    ),
    "gpt-oss": _with_json(
        "<|channel|>commentary to=functions.$tool <|constrain|>json<|message|>$args<|call|>"
    ),
    "gpt-oss, recipient first": _with_json(
        " to=functions.$tool<|channel|>commentary json<|message|>$args<|call|>"
    ),
    "gpt-oss, on the analysis channel": _with_json(
        "<|channel|>analysis to=functions.$tool code<|message|>$args<|call|>"
    ),
    "gpt-oss, stripped": _with_json("commentary to=functions.$tool json$args"),
    "gpt-oss, recipient first, stripped": _with_json(" to=functions.$toolcommentary json$args"),
    "Granite 3": _with_json(f"<|tool_call|>[{_NAMED}]<|end_of_text|>"),
    "Phi-4-mini": _with_json(f"functools[{_NAMED}]<|end|>"),
    "Command": _with_json(
        '<|START_ACTION|>[\n    {"tool_call_id": "0", "tool_name": "$tool", "parameters": $args}\n]'
        "<|END_ACTION|><|END_OF_TURN_TOKEN|>"
    ),
    "Command R": _with_json('Action: ```json\n[{"tool_name": "$tool", "parameters": $args}]\n```'),
    "MiniMax M2": _invoke("minimax:tool_call", ""),
    "MiniMax M3": _elements(
        f'{_MINIMAX}<tool_call>\n{_MINIMAX}<invoke name="$tool">$args{_MINIMAX}</invoke>\n'
        f"{_MINIMAX}</tool_call>[e~[",
        _MINIMAX,
    ),
    "Muse": _invoke("atem:function_calls", "atem:"),
    "Inkling": _with_json(
        '<|message_model|>$tool<|content_invoke_tool_json|>{"name":"$tool","args":$args}'
        "<|end_message|><|content_model_end_sampling|>"
    ),
    "Apertus": _with_json('<|tools_prefix|>[{"$tool": $args}]<|tools_suffix|>'),
    "Nemotron": _with_json(f"<TOOLCALL>[{_NAMED}]</TOOLCALL>"),
    "ReAct": _with_json("Action: $tool\nAction Input: $args"),
    "LangChain": _with_json('Action:\n```json\n{"action": "$tool", "action_input": $args}\n```'),
    "Cline, MCP": _with_json(
        "<use_mcp_tool>\n<server_name>desk</server_name>\n<tool_name>$tool</tool_name>\n"
        "<arguments>\n$args\n</arguments>\n</use_mcp_tool>"
    ),
    "Cline": _with_tags("<$tool>\n$args</$tool>", "<$key>$value</$key>\n"),
    "Anthropic": _with_json('{"type": "tool_use", "id": "t1", "name": "$tool", "input": $args}'),
    "Gemini": _with_json('{"functionCall": {"name": "$tool", "args": $args}}'),
}

THOUGHTS: dict[str, tuple[str, str]] = {
    "think": ("<think>\n", "\n</think>\n\n"),
    "thinking": ("<Thinking>", "</Thinking>"),
    "thought": ("<thought>\n", "\n</thought>\n"),
    "reasoning": ("<reasoning>", "</reasoning>"),
    "scratchpad": ("<scratch_pad>", "</scratch_pad>"),
    "Seed": ("<seed:think><seed:cot_budget_reflect>9</seed:cot_budget_reflect>", "</seed:think>"),
    "MiniMax M3": ("<mm:think>", "</mm:think>"),
    "Magistral": ("[THINK]", "[/THINK]"),
    "Gemma 4": ("<|channel>thought\n", "\n<channel|>"),
    "Command": ("<|START_THINKING|>", "<|END_THINKING|>"),
    "Kimi VL": ("◁think▷", "◁/think▷"),
    "Kimi K3": ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    "Apertus": ("<|inner_prefix|>", "<|inner_suffix|>"),
    "OpenThinker": ("<|begin_of_thought|>", "<|end_of_thought|>"),
    "Inkling": ("<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>"),
    "Muse": (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"),
    "Muse, stripped": (" to=self", "assistant to=user"),
    "gpt-oss": (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
    ),
    "gpt-oss, stripped": ("analysis", "assistantfinal"),
    "Granite 3.2": ("Here is my thought process:\n", "\nHere is my response:\n"),
    "Apriel": ("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]\n"),
    "ReAct": ("Thought: ", "\nFinal Answer: "),
}
"""What stands before a thought, and between it and the answer."""

FRAMES: dict[str, tuple[str, str]] = {
    "ChatML": ("<|im_start|>assistant\n", "<|im_end|>\n<|endoftext|><|endoftext|>"),
    "Llama 3": ("<|start_header_id|>assistant<|end_header_id|>\n\n", "<|eot_id|>"),
    "Mistral": ("", "</s>"),
    "DeepSeek": ("<｜Assistant｜>", "<｜end▁of▁sentence｜>"),
    "Gemma 3": ("<start_of_turn>model\n", "<end_of_turn>\n<eos><pad>"),
    "Gemma 4": ("<|turn>model\n", "<turn|>"),
    "GLM": ("", "<|user|>"),
    "gpt-oss": ("<|channel|>final<|message|>", "<|return|>"),
    "Command": ("<|START_RESPONSE|>", "<|END_RESPONSE|><|END_OF_TURN_TOKEN|>"),
    "Kimi K3": ("<|open|>response<|sep|>", "<|close|>response<|sep|><|close|>message<|sep|>"),
    "MiniMax": ("", "[e~["),
    "Seed": ("", "<seed:eos>"),
    "Apriel": ("", "\n[END FINAL RESPONSE]\n<|end|>"),
}
"""The special tokens around a plain answer."""
