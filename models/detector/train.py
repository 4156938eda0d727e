"""Trains the pointer detector on synthetic crops and writes it as ONNX. Needs one core."""

import argparse
import time
from collections import deque
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch

from bank import Bank, load_bank
from network import Detector, loss, worst_false_alarm
from samples import background, sample
from sprite import Array, Rng

BATCH = 12
# Of each batch, this many backgrounds are ones that fooled the network lately.
REPEATED = 3


def export(model: Detector, file: Path) -> None:
    torch.onnx.export(
        model.eval(),
        (torch.zeros(1, 4, 512, 288),),
        file,
        input_names=["image"],
        output_names=["grid"],
        dynamic_axes={"image": {2: "height", 3: "width"}, "grid": {2: "rows", 3: "columns"}},
        opset_version=17,
        dynamo=False,
    )
    graph = onnx.load(file)
    onnx.helper.strip_doc_string(graph)
    onnx.save(graph, file)
    model.train()


@torch.no_grad()
def load_exported(model: Detector, file: Path, pictures: torch.Tensor) -> None:
    """Export folds each batch norm into its convolution. This unfolds them, on `pictures`."""
    graph = onnx.load(file).graph
    stored = {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in graph.initializer}
    layers = [[stored[name] for name in n.input[1:]] for n in graph.node if n.op_type == "Conv"]
    blocks = [m for m in model.modules() if isinstance(m, torch.nn.Sequential) and is_block(m)]

    def unfold(block: torch.nn.Sequential, inputs: tuple[torch.Tensor]) -> None:
        convolution, norm, _ = block
        assert isinstance(convolution, torch.nn.Conv2d) and isinstance(norm, torch.nn.BatchNorm2d)
        weight, bias = layers[blocks.index(block)]
        # A model that saw no motion starts by ignoring it.
        convolution.weight.zero_()[:, : weight.shape[1]].copy_(weight)
        spread, mean = torch.std_mean(convolution(inputs[0]), (0, 2, 3))
        norm.weight.copy_(spread)
        norm.bias.copy_(mean + bias)
        # The norm hides the filters' scale, but the learning rate is relative to it.
        convolution.weight.mul_(0.1 / weight.square().mean((1, 2, 3), True).sqrt().clamp(min=1e-6))

    hooks = [block.register_forward_pre_hook(unfold) for block in blocks]
    model.head.load_state_dict(dict(zip(("weight", "bias"), layers[-1], strict=True)))
    model(pictures)
    for hook in hooks:
        hook.remove()


def is_block(layers: torch.nn.Sequential) -> bool:
    return isinstance(layers[0], torch.nn.Conv2d)


def batch(rng: Rng, bank: Bank, backgrounds: list[Array]) -> list[torch.Tensor]:
    columns = zip(*(sample(rng, bank, picture) for picture in backgrounds), strict=True)
    pictures, *targets = (torch.from_numpy(np.stack(column)) for column in columns)
    return [pictures.permute(0, 3, 1, 2).float() / 255, *targets]


def train(options: argparse.Namespace) -> None:
    torch.manual_seed(options.seed)
    rng = np.random.default_rng(options.seed)
    bank = load_bank(options.work, options.icons, options.share)
    model = Detector().to(memory_format=torch.channels_last)
    if options.start_from:
        pictures = batch(rng, bank, [background(rng, bank) for _ in range(8 * BATCH)])[0]
        load_exported(model, options.start_from, pictures)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, options.rate, total_steps=options.steps, pct_start=0.05, anneal_strategy="linear"
    )
    hard: deque[Array] = deque()
    started, recent = time.monotonic(), []
    for step in range(1, options.steps + 1):
        backgrounds = [hard.popleft() for _ in range(REPEATED)] if len(hard) > 200 else []
        backgrounds += [background(rng, bank) for _ in range(BATCH - len(backgrounds))]
        pictures, *targets = batch(rng, bank, backgrounds)
        output = model(pictures)
        worst = worst_false_alarm(output.detach(), targets[0]).argsort(descending=True)
        hard.extend(backgrounds[index] for index in worst[:REPEATED])
        focal, geometry = loss(output, *targets)
        optimiser.zero_grad()
        (focal + 0.5 * geometry).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()
        schedule.step()
        recent.append((focal.item(), geometry.item()))
        if step % 250 == 0 or step == options.steps:
            print(
                step, np.mean(recent, 0).round(3), f"{time.monotonic() - started:.0f} s", flush=True
            )
            recent.clear()
            export(model, options.work / "detector.onnx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--icons", type=Path, required=True, help="folder of icon set archives")
    parser.add_argument("--share", type=Path, required=True, help="holds fonts and openclipart")
    parser.add_argument("--start-from", type=Path, help="a detector.onnx to train further")
    parser.add_argument("--work", type=Path, required=True, help="folder for what is made")
    parser.add_argument("--steps", type=int, default=21000)
    parser.add_argument("--rate", type=float, default=4e-3, help="peak learning rate")
    parser.add_argument("--seed", type=int, default=0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    train(parser.parse_args())
