"""A TFLite file as a torch module, for the few kinds of operation that our networks use.

Tensors keep TFLite's order, [N, H, W, C], which to torch is [N, C, H, W] with the channels last in memory.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tflite
import torch
from torch import Tensor
from torch.nn import functional

_TYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.INT32: "<i4"}
_INDEX_VECTORS = {
    tflite.SparseIndexVector.Int32Vector: tflite.Int32Vector,
    tflite.SparseIndexVector.Uint16Vector: tflite.Uint16Vector,
    tflite.SparseIndexVector.Uint8Vector: tflite.Uint8Vector,
}
_ACTIVATIONS: dict[int, Callable[[Tensor], Tensor]] = {
    tflite.ActivationFunctionType.NONE: lambda values: values,
    tflite.ActivationFunctionType.RELU: functional.relu,
    tflite.ActivationFunctionType.RELU6: functional.relu6,
}


class _Step(NamedTuple):
    function: Callable[..., Tensor]
    options: Any
    inputs: list[int]
    output: int


class TfliteGraph(torch.nn.Module):
    def __init__(self, path: Path, outputs: Sequence[str]) -> None:
        """Only what the named outputs need is kept."""
        super().__init__()
        model = tflite.Model.GetRootAs(path.read_bytes())
        graph = model.Subgraphs(0)
        by_name = {graph.Tensors(index).Name().decode(): index for index in graph.OutputsAsNumpy().tolist()}
        self._input: int = graph.Inputs(0)
        self._outputs = [by_name[name] for name in outputs]
        self._steps: list[_Step] = []
        self._integers: dict[int, list[Any]] = {}

        needed = set(self._outputs)
        stored_as: dict[int, int] = {}
        for operator in map(graph.Operators, reversed(range(graph.OperatorsLength()))):
            output, inputs = operator.Outputs(0), operator.InputsAsNumpy().tolist()
            kind = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
            if kind in ("DEQUANTIZE", "DENSIFY"):  # These only unpack weights.
                stored_as[output] = inputs[0]
            elif output in needed:
                function, options = _OPERATIONS[kind]
                self._steps.insert(
                    0, _Step(function, options and _table(options, operator.BuiltinOptions()), inputs, output)
                )
                needed.update(inputs)

        for index in needed - {self._input, *(step.output for step in self._steps)}:
            source = index
            while source in stored_as:
                source = stored_as[source]
            values = _constant(model, graph.Tensors(source))
            if values.dtype.kind == "i":
                self._integers[index] = values.tolist()
            else:
                self.register_buffer(str(index), torch.from_numpy(values.astype(np.float32)))

    def forward(self, images: Tensor) -> list[Tensor]:
        known: dict[int, Any] = {int(name): weights for name, weights in self.named_buffers()}
        known |= {**self._integers, self._input: images}
        for step in self._steps:
            known[step.output] = step.function(step.options, *(known[index] for index in step.inputs))
        return [known[index] for index in self._outputs]


def _table(kind: Any, position: Any) -> Any:
    table = kind()
    table.Init(position.Bytes, position.Pos)
    return table


def _constant(model: Any, tensor: Any) -> np.ndarray[Any, Any]:
    values = model.Buffers(tensor.Buffer()).DataAsNumpy().view(_TYPES[tensor.Type()])
    shape = [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]
    if sparsity := tensor.Sparsity():  # Compressed rows, along the last axis.
        axis = sparsity.DimMetadata(len(shape) - 1)
        starts = _table(_INDEX_VECTORS[axis.ArraySegmentsType()], axis.ArraySegments()).ValuesAsNumpy()
        columns = _table(_INDEX_VECTORS[axis.ArrayIndicesType()], axis.ArrayIndices()).ValuesAsNumpy()
        dense = np.zeros((len(starts) - 1, shape[-1]), values.dtype)
        dense[np.arange(len(dense)).repeat(np.diff(starts)), columns] = values
        values = dense
    return np.asarray(values.reshape(shape))


def _activated(options: Any, values: Tensor) -> Tensor:
    return _ACTIVATIONS[options.FusedActivationFunction()](values)


def _padded(options: Any, images: Tensor, kernel: Sequence[int], fill: float) -> tuple[Tensor, list[int]]:
    """For a window that slides: the images in torch's order, and the even padding that is left to add."""
    strides = (options.StrideH(), options.StrideW())
    rows, columns = (
        max((math.ceil(size / stride) - 1) * stride + side - size, 0)
        * (options.Padding() == tflite.Padding.SAME)
        for size, stride, side in zip(images.shape[1:3], strides, kernel, strict=True)
    )
    if rows % 2 or columns % 2:  # TFLite puts the odd one at the end.
        images = functional.pad(images, (0, 0, 0, columns % 2, 0, rows % 2), value=fill)
    return images.permute(0, 3, 1, 2), [rows // 2, columns // 2]


def _convolve(options: Any, images: Tensor, weights: Tensor, bias: Tensor, groups: int = 1) -> Tensor:
    images, padding = _padded(options, images, weights.shape[1:3], 0)
    strides = (options.StrideH(), options.StrideW())
    result = functional.conv2d(images, weights.permute(0, 3, 1, 2), bias, strides, padding, groups=groups)
    return _activated(options, result.permute(0, 2, 3, 1))


def _convolve_each_channel(options: Any, images: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
    return _convolve(options, images, weights.transpose(0, 3).contiguous(), bias, groups=images.shape[3])


def _max_pool(options: Any, images: Tensor) -> Tensor:
    kernel = (options.FilterHeight(), options.FilterWidth())
    images, padding = _padded(options, images, kernel, -math.inf)
    pooled = functional.max_pool2d(images, kernel, (options.StrideH(), options.StrideW()), padding)
    return _activated(options, pooled.permute(0, 2, 3, 1))


def _resize(options: Any, images: Tensor, size: list[int]) -> Tensor:
    resized = functional.interpolate(
        images.permute(0, 3, 1, 2), size, mode="bilinear", align_corners=options.AlignCorners()
    )
    return resized.permute(0, 2, 3, 1)


def _depth_to_space(options: Any, images: Tensor) -> Tensor:
    block, (count, height, width, _) = options.BlockSize(), images.shape
    blocks = images.reshape(count, height, width, block, block, -1).transpose(2, 3)
    return blocks.reshape(count, height * block, width * block, -1)


_OPERATIONS: dict[str, tuple[Callable[..., Tensor], Any]] = {
    "ADD": (lambda options, first, second: _activated(options, first + second), tflite.AddOptions),
    "CONCATENATION": (lambda options, *parts: torch.cat(parts, options.Axis()), tflite.ConcatenationOptions),
    "CONV_2D": (_convolve, tflite.Conv2DOptions),
    "DEPTH_TO_SPACE": (_depth_to_space, tflite.DepthToSpaceOptions),
    "DEPTHWISE_CONV_2D": (_convolve_each_channel, tflite.DepthwiseConv2DOptions),
    "FULLY_CONNECTED": (
        lambda options, *parts: _activated(options, functional.linear(*parts)),
        tflite.FullyConnectedOptions,
    ),
    "LOGISTIC": (lambda _, values: values.sigmoid(), None),
    "MAX_POOL_2D": (_max_pool, tflite.Pool2DOptions),
    "MEAN": (lambda options, values, axes: values.mean(axes, options.KeepDims()), tflite.ReducerOptions),
    "PAD": (lambda _, values, pads: functional.pad(values, [n for axis in pads[::-1] for n in axis]), None),
    "PRELU": (lambda _, values, slopes: torch.where(values > 0, values, slopes * values), None),
    "RESHAPE": (lambda _, values, shape: values.reshape(len(values), *shape[1:]), None),
    "RESIZE_BILINEAR": (_resize, tflite.ResizeBilinearOptions),
}
