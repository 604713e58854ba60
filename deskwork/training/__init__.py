"""SFT, GRPO and the curriculum. Only `lora` imports torch."""
