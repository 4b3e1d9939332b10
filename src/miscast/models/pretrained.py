"""Choosing a device and loading weights, with one clear message when either fails."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from miscast.errors import InputError


def pick_device(name: str = "auto") -> str:
    """CUDA, else MPS, else the CPU; or the named device if this machine has it."""
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return next(device for device, available in present.items() if available)
    if not present.get(name.partition(":")[0]):
        found = ", ".join(device for device, available in present.items() if available)
        raise InputError(f'This machine has no device "{name}". Use auto or one of: {found}.')
    return name


def locate(name: str, folder: Path) -> str:
    """A model's folder, if `name` is one from `folder`; otherwise its name on the hub."""
    path = folder / Path(name).expanduser()
    return str(path) if path.is_dir() else name


def load(kind: Any, name: str, **options: object) -> Any:
    """`kind.from_pretrained(name)`, from the local cache if it is there, never running the model's own code."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    options["trust_remote_code"] = False
    with suppress(Exception):  # A partly cached model fails in many ways; fetching the rest mends them all.
        return _whole(kind.from_pretrained(name, local_files_only=True, **options))
    try:
        _reach_hub(name)
        return _whole(kind.from_pretrained(name, **options))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(
            f'The model "{name}" could not be downloaded or loaded. Check its name and your connection, '
            f"or give the path of a folder that holds it. Cause: {cause}"
        ) from error


def _whole(loaded: Any) -> Any:
    """`loaded`, unless its tokenizer knows no words, as transformers builds it from a configuration alone."""
    tokenizer = getattr(loaded, "tokenizer", loaded)
    if hasattr(tokenizer, "all_special_ids"):
        # Its size proves nothing: SigLIP 2's configuration alone lists hundreds of added tokens.
        tokens = tokenizer.encode("a", add_special_tokens=False)
        if "a" not in tokenizer.decode(tokens, skip_special_tokens=True).lower():
            raise FileNotFoundError("Its tokenizer's files are missing.")
    return loaded


def _reach_hub(name: str) -> None:
    """Raise at once if the hub is out of reach. Its client would retry each file aloud for half a minute."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    if not Path(name).exists():
        # Any answer will do, and a name that the hub cannot have is for the loader to explain.
        with suppress(errors.HfHubHTTPError, errors.HFValidationError):
            get_hf_file_metadata(hf_hub_url(name, "README.md"))


def is_out_of_memory(error: BaseException) -> bool:
    """Whether an error is a lack of memory. MPS, the CPU allocator and cuBLAS say so only in its text."""
    signs = ("out of memory", "can't allocate memory", "not enough memory", "alloc_failed")
    return isinstance(error, MemoryError) or any(sign in str(error).lower() for sign in signs)


def free_memory() -> None:
    import gc

    import torch

    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
