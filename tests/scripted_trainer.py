"""The parts of a tokenizer and of `GRPOTrainer` that the adapters touch, without torch."""

from types import SimpleNamespace

END = "\x03"


class Letters:
    """One token a character. `END` closes a turn."""

    eos_token = END
    name_or_path = "letters"

    def encode(self, text, add_special_tokens=True):
        return [ord(letter) for letter in text]

    def decode(self, tokens, skip_special_tokens=False):
        text = "".join(map(chr, tokens))
        return text.replace(END, "") if skip_special_tokens else text

    def apply_chat_template(self, messages, tokenize, add_generation_prompt):
        turns = "".join(f"[{turn['role']}]{turn['content']}{END}\n" for turn in messages)
        return f"{turns}[assistant]"


class ScriptedTrainer:
    """Its model gives `reply(conversation)`, where the conversation is the text so far."""

    processing_class = Letters()
    use_vllm = False
    max_completion_length = 200
    accelerator = SimpleNamespace(num_processes=1)
    model = SimpleNamespace(config=SimpleNamespace(get_text_config=SimpleNamespace))

    def __init__(self, reply):
        self.reply = reply
        self.chat_template_kwargs = {}

    def _generate_single_turn(self, contexts, images, fields, num_generations):
        letters = self.processing_class
        return [letters.encode(self.reply(letters.decode(ids))) for ids in contexts], None, None


def in_turn(replies):
    return lambda conversation: replies[conversation.count("[assistant]") - 1] + END
