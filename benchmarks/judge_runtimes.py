"""The default judge's encoder in ONNX Runtime and OpenVINO, beside PyTorch, all in float32 on the same threads.

Neither is a dependency of miscast: pip install onnx onnxruntime openvino
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from harness import Scorecard
from miscast.judges.siglip.heads import MODEL
from miscast.models import pretrained
from miscast.models.kernels import use_onednn

BATCH, ROUNDS = 4, 4


class Pooled(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.vision = pretrained.load(AutoModel, MODEL, dtype=torch.float32).vision_model

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.vision(pixel_values=pixels).pooler_output


def main() -> None:
    try:
        import onnxruntime
        import openvino
    except ImportError:
        print("Skipped: needs pip install onnx onnxruntime openvino.")
        sys.exit(0)
    card, threads, pixels = Scorecard(), torch.get_num_threads(), torch.randn(BATCH, 3, 224, 224)
    stock, ours = Pooled().eval(), Pooled().eval()
    use_onednn(ours)
    with tempfile.TemporaryDirectory() as scratch:
        torch.onnx.export(
            stock, (pixels,), file := Path(scratch, "m.onnx"), input_names=["pixels"], dynamo=False
        )
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(file, options)
        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
        compiled = openvino.Core().compile_model(file, "CPU", settings)
    contenders = {
        "miscast": lambda: ours(pixels).numpy(),
        "PyTorch": lambda: stock(pixels).numpy(),
        "ONNX Runtime": lambda: session.run(None, {"pixels": pixels.numpy()})[0],
        "OpenVINO": lambda: compiled(pixels.numpy())[0],
    }
    spent = Counter()
    with torch.inference_mode():
        vectors = {name: encode() for name, encode in contenders.items()}
        for name, encode in [*contenders.items()] * ROUNDS:
            start = time.perf_counter()
            encode()
            spent[name] += time.perf_counter() - start
    for name, seconds in spent.items():
        error = np.abs(vectors[name] - vectors["PyTorch"]).max()
        card.figure(
            name, f"{seconds / BATCH / ROUNDS:.3f} s an image on {threads} threads; within {error:.0e}"
        )
    card.finish()


if __name__ == "__main__":
    main()
