"""A model's files: its tokenizer and limits at once, and its weights when they are needed."""

import json
from pathlib import Path
from typing import Any

import torch
from jinja2 import TemplateError
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig

from deskwork.core.errors import InvalidRequestError
from deskwork.packs.progress import note
from deskwork.rollouts.conversation import Conversation, Reply
from deskwork.training.backend import Adapter
from deskwork.training.config import ModelConfig, Precision
from deskwork.training.lora.cpu import project_in_one_product
from deskwork.training.lora.prefixes import share_prefixes
from deskwork.training.lora.processes import Processes

_PLAIN_TEMPLATE = (
    "{% for message in messages %}{{ message.role | capitalize }}:\n{{ message.content }}"
    "{% if message.role == 'assistant' %}{{ eos_token }}{% endif %}{{ '\\n\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ 'Assistant:\\n' }}{% endif %}"
)


class ModelFiles:
    def __init__(self, config: ModelConfig) -> None:
        self._model_config = config
        self._base, self._given_adapter = _base_and_adapter(config.model)
        try:
            self._config = AutoConfig.from_pretrained(self._base)
            self.tokenizer = AutoTokenizer.from_pretrained(self._base, padding_side="left")
        except (OSError, ValueError) as error:
            raise InvalidRequestError(f"Cannot load the model {self._base}: {error}") from error
        _prepare_for_chat(self.tokenizer, self._base)
        own_limit = getattr(self._config.get_text_config(), "max_position_embeddings", None)
        limits = [limit for limit in (own_limit, config.context_tokens) if limit]
        self.context: int = min(limits, default=self.tokenizer.model_max_length)
        self.on_gpu: bool = torch.accelerator.is_available()
        self.in_bfloat16 = _in_bfloat16(config.precision)
        self.processes = Processes(self.on_gpu)

    def parameter_count(self) -> int:
        with torch.device("meta"):
            return int(AutoModelForCausalLM.from_config(self._config).num_parameters())

    def for_training(self, start: Adapter) -> Any:
        model = self._for_running()
        if adapter := start or self._given_adapter:
            return PeftModel.from_pretrained(model, adapter, is_trainable=True)
        rank = self._model_config.lora_rank
        lora = LoraConfig(
            task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear"
        )
        return get_peft_model(model, lora)

    def for_replies(self, adapter: Adapter) -> Any:
        """Merged where that is possible, so that a score is that of the model that is served."""
        quantised = self._model_config.load_in_4bit
        model = self._for_running()
        if adapter := adapter or self._given_adapter:
            model = PeftModel.from_pretrained(model, adapter)
            return model if quantised else model.merge_and_unload()
        return model

    def write_merged(self, adapter: Path, out: Path) -> None:
        # In main memory: a model that was trained in 4 bits need not fit the GPU whole.
        model = self._weights(quantised=False, on_gpu=False)
        PeftModel.from_pretrained(model, adapter, torch_device="cpu").merge_and_unload(
            safe_merge=True
        ).save_pretrained(out)
        self.tokenizer.save_pretrained(out)

    def _for_running(self) -> Any:
        model = self._weights(self._model_config.load_in_4bit, self.on_gpu)
        if not self.on_gpu:
            share_prefixes(model)
            project_in_one_product(model)
        return model

    def _weights(self, quantised: bool, on_gpu: bool) -> Any:
        dtype = torch.bfloat16 if self.in_bfloat16 else torch.float32
        # One process spreads the layers over its GPUs. Several each hold a whole copy.
        gpus = "auto" if self.processes.count == 1 else self.processes.device
        options: dict[str, Any] = {"dtype": dtype, "device_map": gpus if on_gpu else "cpu"}
        if quantised:
            options["quantization_config"] = BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype
            )
        try:
            return AutoModelForCausalLM.from_pretrained(self._base, **options)
        except (OSError, ValueError) as error:
            problem = f"Cannot load the weights of {self._base}: {error}"
            raise InvalidRequestError(problem) from error


def _base_and_adapter(model: str) -> tuple[str, Adapter]:
    path = Path(model).expanduser()
    if (config := path / "adapter_config.json").is_file():
        return json.loads(config.read_bytes())["base_model_name_or_path"], path
    # Absolute, since an adapter records it and may be used from another folder.
    return str(path.resolve()) if path.is_dir() else model, None


def _prepare_for_chat(tokenizer: Any, name: str) -> None:
    if tokenizer.eos_token is None:
        raise InvalidRequestError(f"The tokenizer of {name} has no token that ends a reply.")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    if not tokenizer.chat_template:
        note(f"{name} has no chat template. It gets a plain one, which the merged model keeps.")
        tokenizer.chat_template = _PLAIN_TEMPLATE
    probe = Conversation()
    probe.show("first")
    probe.hear(Reply("reply"))
    probe.show("second")
    try:
        tokenizer.apply_chat_template(probe.messages, tokenize=False, add_generation_prompt=True)
    except TemplateError as error:
        raise InvalidRequestError(
            f"The chat template of {name} cannot show an episode, which is a system message and "
            f"then user and assistant in turn: {error}. Put a chat_template.jinja that can in a "
            "copy of the model's folder."
        ) from None


def _in_bfloat16(precision: Precision) -> bool:
    """Left to choose, only where the hardware has it: emulating it is slower than float32."""
    if precision != "auto":
        return precision == "bfloat16"
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return not torch.accelerator.is_available() and bool(capabilities.get("avx512_bf16"))
