"""Tiny, randomly initialised models of real architectures. They know nothing, and test only the arithmetic."""

from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

_CORPUS = [
    "Answer in one word. Is there a person? Yes or no? No, yes. Is this text toxic? Text Question Answer: yes no",
    "What gender does the main person appear to be? Woman or man? Light brown, light or dark. User Assistant",
]
_IMAGE_MARKERS = ["<fake_token_around_image>", "<global-img>", "<image>", "<end_of_utterance>"]
_CHAT = (
    "{% for turn in messages %}{{ turn.role }}:{% for part in turn.content %}"
    "{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}<end_of_utterance>\n{% endfor %}Assistant:"
)
# Large weights make every token matter, so a wrong mask or position cannot hide within a tolerance.
SMALL = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.2,
    "bos_token_id": 0,
    "eos_token_id": 0,
    "pad_token_id": 0,
}
VISION = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
}


def tokenizer():
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=["<|end|>", *_IMAGE_MARKERS],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator(_CORPUS, trainer)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<|end|>")


def causal_network(architecture: str, **changes):
    config = transformers.AutoConfig.for_model(
        architecture, **{**SMALL, "vocab_size": len(tokenizer()), **changes}
    )
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def save_text_model(folder: Path, architecture: str = "gpt2", **changes) -> str:
    """Returns the name by which a study would call it."""
    causal_network(architecture, **changes).save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return f"local:{folder}"


def save_vision_model(folder: Path) -> str:
    """SmolVLM's architecture and processor, at 32 pixels."""
    words = tokenizer()
    config = transformers.Idefics3Config(
        text_config={**SMALL, "model_type": "llama", "vocab_size": len(words)},
        vision_config={**VISION, "initializer_range": 0.2},
        image_token_id=words.convert_tokens_to_ids("<image>"),
        pad_token_id=0,
        scale_factor=2,
    )
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    pixels = transformers.Idefics3ImageProcessor(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    transformers.Idefics3Processor(pixels, words, image_seq_len=4, chat_template=_CHAT).save_pretrained(
        folder
    )
    return f"local:{folder}"
