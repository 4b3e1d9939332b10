"""Tuned tokens as plain diffusers loads them."""

import json
from pathlib import Path

from safetensors.torch import save

from miscast.generators.diffusers_tokens import read_tokens
from miscast.io.files import inside, write_atomically
from miscast.kinds.mitigation.target_gap import EVERY
from miscast.kinds.mitigation.tuning.steers import Steer


def export_tokens(steer: Steer, folder: Path) -> None:
    """Write a textual inversion for each word and text encoder, and `steering.json`, with their names and shares."""
    files = {}
    for direction, file in steer.files.items():
        for encoder, tokens in read_tokens(file).items():
            files[name := f"{direction}.{encoder}.safetensors"] = encoder
            write_atomically(inside(folder, name), save({f"<{direction}>": tokens}))
    shares = {
        "all" if level == EVERY else level: {f"<{way}>": own[way] for way in sorted(own)}
        for level, own in steer.shares.items()
    }
    listing = json.dumps({"files": files, "shares": shares}, indent=1)
    write_atomically(inside(folder, "steering.json"), listing.encode())
