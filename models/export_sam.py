"""Writes SAM 2's graph as ONNX, reading its weights in place from the publisher's file."""

import argparse
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from transformers import Sam2Config, Sam2Model

MODEL, WEIGHTS = "facebook/sam2.1-hiera-tiny", "model.safetensors"
# The name under which slidescout keeps the weights, beside the graph.
LOCAL_WEIGHTS = "sam2.1-hiera-tiny.safetensors"
SIDE = 256


class BoxPrompted(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        config: Any = Sam2Config.from_pretrained(MODEL)
        config.vision_config.backbone_config.image_size = [SIDE, SIDE]
        config.vision_config.backbone_feature_sizes = [[SIDE // n] * 2 for n in (4, 8, 16)]
        config.prompt_encoder_config.image_size = SIDE
        self.sam = Sam2Model.from_pretrained(MODEL, config=config)

    def forward(self, image: torch.Tensor, box: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        result = self.sam(pixel_values=image, input_boxes=box, multimask_output=False)
        return result.pred_masks, result.iou_scores


def offsets_by_content(file: Path) -> dict[bytes, int]:
    """Keyed by bytes, since the loader renames tensors."""
    data = file.read_bytes()
    start = 8 + struct.unpack("<Q", data[:8])[0]
    spans = [t["data_offsets"] for t in json.loads(data[8:start]).values() if "data_offsets" in t]
    return {data[start + begin : start + end]: start + begin for begin, end in spans}


def point_at_weights(graph: Any, offsets: dict[bytes, int]) -> None:
    for tensor in graph.initializer:
        data = np.ascontiguousarray(onnx.numpy_helper.to_array(tensor)).tobytes()
        if len(data) >= 256 and data in offsets:
            onnx.external_data_helper.set_external_data(
                tensor, LOCAL_WEIGHTS, offsets[data], len(data)
            )
            tensor.ClearField("raw_data")


def strip_notes(model: Any) -> None:
    """The exporter's notes hold paths of the machine that ran it."""
    graph = model.graph
    parts = [*graph.node, *graph.initializer, *graph.input, *graph.output]
    for part in [model, graph, *parts]:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    graph.ClearField("value_info")


def export(out: Path) -> None:
    example = (torch.zeros(1, 3, SIDE, SIDE), torch.tensor([[[40.0, 40.0, 200.0, 200.0]]]))
    program = torch.onnx.export(
        BoxPrompted().eval(),
        example,
        input_names=["image", "box"],
        output_names=["logits", "quality"],
        opset_version=18,
        dynamo=True,
        optimize=False,
    )
    assert program is not None
    model = program.model_proto
    point_at_weights(model.graph, offsets_by_content(Path(hf_hub_download(MODEL, WEIGHTS))))
    strip_notes(model)
    out.write_bytes(model.SerializeToString())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("sam.onnx"))
    export(parser.parse_args().out)
