"""Turns the trained detector into the 8-bit graph that the binary holds."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization

from bank import load_bank
from samples import background, sample
from sprite import Array

MODELS = Path(__file__).parents[1]
CROPS = 300
# The largest activations are rare, and steps sized for them would blur the rest.
PERCENTILE = 99.9999
AS_BYTES = {"scale": np.array(1 / 255, "f4"), "zero_point": np.array(0, "u1")}
# With larger weights, sums overflow on x86 processors that lack VNNI.
LARGEST_WEIGHT = 64


class Feed:
    """Crops in the form that the calibrator asks for."""

    def __init__(self, crops: Array) -> None:
        self.inputs = ({"image": crop[None]} for crop in crops)

    def get_next(self) -> dict[str, Array] | None:
        return next(self.inputs, None)


def stored(graph: Any, name: str) -> Any:
    return next(tensor for tensor in graph.initializer if tensor.name == name)


def store(graph: Any, name: str, values: Array) -> None:
    stored(graph, name).CopyFrom(numpy_helper.from_array(values, name))


def rounded_together(steps: Array, crops: Array) -> Array:
    """Neighbouring pixels are alike, so each weight's rounding error is made up by the later ones.

    Rounded one by one, the first layer's edge filters would answer to plain colour.
    """
    windows = np.lib.stride_tricks.sliding_window_view(crops, (3, 3), (2, 3))[:, :, ::8, ::8]
    patches = windows.transpose(0, 2, 3, 1, 4, 5).reshape(-1, steps[0].size).astype("f8")
    moments = patches.T @ patches / len(patches) + 1e-5 * np.eye(patches.shape[1])
    spread = np.linalg.cholesky(np.linalg.inv(moments)).T
    rows = steps.reshape(len(steps), -1).astype("f8")
    for n, shares in enumerate(spread):
        error = rows[:, n] - rows[:, n].round().clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
        rows -= np.outer(error, shares / shares[n])
    return rows.round().reshape(steps.shape).astype("i1")


def take_bytes(graph: Any) -> None:
    """Replaces the step that rounds the input to bytes, since a screenshot is bytes already."""
    rounding = next(node for node in graph.node if node.input[:1] == ["image"])
    rounding.CopyFrom(helper.make_node("Transpose", ["image"], rounding.output, perm=(0, 3, 1, 2)))
    shape = [1, "height", "width", 4]
    graph.input[0].CopyFrom(helper.make_tensor_value_info("image", TensorProto.UINT8, shape))
    graph.ClearField("value_info")


def quantise(trained: Path, crops: Array, out: Path) -> None:
    model = onnx.load(trained)
    first, *_, head = (node for node in model.graph.node if node.op_type == "Conv")
    name = first.input[1]
    filters = numpy_helper.to_array(stored(model.graph, name))
    with tempfile.TemporaryDirectory() as folder:
        quantization.quantize_static(
            model,
            Path(folder, "rounded.onnx"),
            Feed(crops),
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            # Its logits and its geometry have no common scale.
            nodes_to_exclude=[head.name],
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={
                "CalibPercentile": PERCENTILE,
                "CalibTensorRangeSymmetric": False,
                "TensorQuantOverrides": {"image": [AS_BYTES]},
            },
        )
        model = onnx.load(Path(folder, "rounded.onnx"))
    scales = numpy_helper.to_array(stored(model.graph, f"{name}_scale")).reshape(-1, 1, 1, 1)
    store(model.graph, f"{name}_quantized", rounded_together(filters / scales, crops))
    take_bytes(model.graph)
    onnx.save(model, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--icons", type=Path, required=True, help="folder of icon set archives")
    parser.add_argument("--share", type=Path, required=True, help="holds fonts and openclipart")
    parser.add_argument("--work", type=Path, required=True, help="the folder given to train.py")
    parser.add_argument("--model", type=Path, default=MODELS / "detector.onnx")
    parser.add_argument("--out", type=Path, default=MODELS / "detector-int8.onnx")
    options = parser.parse_args()
    rng, bank = np.random.default_rng(0), load_bank(options.work, options.icons, options.share)
    pictures = np.stack([sample(rng, bank, background(rng, bank))[0] for _ in range(CROPS)])
    quantise(options.model, pictures.transpose(0, 3, 1, 2).astype("f4") / 255, options.out)
