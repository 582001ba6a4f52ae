"""wav2vec 2.0 with a head that spells (Baevski and others, 2020), built from its weights on OpenVINO."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.networks.on_openvino import OpenVinoRuntime, ops, ov
from kinescore_ml.speech.blocks import RATE_HZ
from kinescore_ml.speech.hearing import ALPHABET, BLANK, FRAME_S, SPACE
from kinescore_ml.speech.model import CONFIG, LETTERS, WEIGHTS
from kinescore_ml.types import Floats

_TORCH_EPSILON = 1e-5


class Speller:
    def __init__(self, files: Mapping[str, Path], *, exact: bool = False) -> None:
        try:
            config, tokens = (json.loads(files[name].read_bytes()) for name in (CONFIG, LETTERS))
            tokens = {token.lower(): index for token, index in tokens.items()}
            tokens |= {ALPHABET[BLANK]: config["pad_token_id"], ALPHABET[SPACE]: tokens["|"]}
            self._columns = [tokens[letter] for letter in ALPHABET]
            with safe_open(files[WEIGHTS], "np") as weights:
                model = _Graph(config, weights).model()
        except (AttributeError, KeyError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
            raise BadInputError(
                f"The speech model in {files[CONFIG].parent} is damaged, or is not a wav2vec 2.0 model that "
                f"spells English (Wav2Vec2ForCTC): {error}"
            ) from error
        self._network = OpenVinoRuntime(exact=exact).compiled(model)

    def spell(self, samples: Floats) -> Floats:
        """[frames, ALPHABET]: by how much each letter's log-probability falls short of the frame's best."""
        samples = (samples - samples.mean()) / (samples.std() + 1e-7)
        request = self._network.create_infer_request()
        logits = request.infer(samples[None, None].astype(np.float32))[0][0][:, self._columns]
        return np.asarray(logits.max(axis=1, keepdims=True) - logits)


class _Graph:
    """Names and order follow the weights of transformers' Wav2Vec2ForCTC. Tensors are [1, time, channels]."""

    def __init__(self, config: Mapping[str, Any], weights: Any) -> None:
        activations = {config["hidden_act"], config["feat_extract_activation"]}
        if config["model_type"] != "wav2vec2" or activations != {"gelu"} or config.get("add_adapter"):
            raise ValueError("its layers are of another kind")
        if np.prod(config["conv_stride"]) != round(FRAME_S * RATE_HZ):
            raise ValueError("its frames are not 20 ms apart")
        self._config, self._weights, self._names = config, weights, set(weights.keys())

    def model(self) -> Any:
        samples = ops.parameter([1, 1, -1], np.float32)
        x = self._normed(self._features(samples), "wav2vec2.feature_projection.layer_norm")
        x = self._linear(x, "wav2vec2.feature_projection.projection")
        x = self._encoded(ops.add(x, self._positions(x)))
        return ov.Model([self._linear(x, "lm_head")], [samples])

    def _features(self, x: Any) -> Any:
        for index, stride in enumerate(self._config["conv_stride"]):
            name = f"wav2vec2.feature_extractor.conv_layers.{index}"
            x = ops.convolution(x, self._array(f"{name}.conv.weight"), [stride], [0], [0], [1])
            if self._config["conv_bias"]:
                x = ops.add(x, self._array(f"{name}.conv.bias")[None, :, None])
            if self._config["feat_extract_norm"] == "layer":
                x = _turned(self._normed(_turned(x), f"{name}.layer_norm"))
            elif index == 0:
                gain, bias = (self._array(f"{name}.layer_norm.{part}") for part in ("weight", "bias"))
                x = ops.mvn(x, np.array([2]), True, _TORCH_EPSILON, "inside_sqrt")
                x = ops.add(ops.multiply(x, gain[None, :, None]), bias[None, :, None])
            x = ops.gelu(x, "erf")
        return _turned(x)

    def _positions(self, x: Any) -> Any:
        name = "wav2vec2.encoder.pos_conv_embed.conv"
        parts = ("weight_g", "weight_v")
        if f"{name}.weight_g" not in self._names:
            parts = ("parametrizations.weight.original0", "parametrizations.weight.original1")
        length, direction = (self._array(f"{name}.{part}") for part in parts)
        kernel = length * direction / np.sqrt((direction**2).sum(axis=(0, 1), keepdims=True))
        kernel = kernel.reshape(self._config["num_conv_pos_embedding_groups"], -1, *kernel.shape[1:])
        width = kernel.shape[-1]
        x = ops.group_convolution(_turned(x), kernel, [1], [width // 2], [(width - 1) // 2], [1])
        return ops.gelu(ops.add(_turned(x), self._array(f"{name}.bias")), "erf")

    def _encoded(self, x: Any) -> Any:
        """The large models normalise before each part of a layer, and the base model after it."""
        before = self._config["do_stable_layer_norm"]
        if not before:
            x = self._normed(x, "wav2vec2.encoder.layer_norm")
        for index in range(self._config["num_hidden_layers"]):
            layer = f"wav2vec2.encoder.layers.{index}"
            for part, norm in ((self._attention, "layer_norm"), (self._feed_forward, "final_layer_norm")):
                if before:
                    x = ops.add(x, part(self._normed(x, f"{layer}.{norm}"), layer))
                else:
                    x = self._normed(ops.add(x, part(x, layer)), f"{layer}.{norm}")
        return self._normed(x, "wav2vec2.encoder.layer_norm") if before else x

    def _attention(self, x: Any, layer: str) -> Any:
        size, heads = self._config["hidden_size"], self._config["num_attention_heads"]
        swap, split = np.array([0, 2, 1, 3]), np.array([0, 0, heads, size // heads])
        query, key, value = (
            ops.transpose(ops.reshape(self._linear(x, f"{layer}.attention.{part}_proj"), split, True), swap)
            for part in "qkv"
        )
        mixed = ops.transpose(ops.scaled_dot_product_attention(query, key, value), swap)
        return self._linear(ops.reshape(mixed, np.array([0, 0, size]), True), f"{layer}.attention.out_proj")

    def _feed_forward(self, x: Any, layer: str) -> Any:
        x = ops.gelu(self._linear(x, f"{layer}.feed_forward.intermediate_dense"), "erf")
        return self._linear(x, f"{layer}.feed_forward.output_dense")

    def _linear(self, x: Any, name: str) -> Any:
        product = ops.matmul(x, ops.constant(self._array(f"{name}.weight"), shared_memory=True), False, True)
        return ops.add(product, self._array(f"{name}.bias"))

    def _normed(self, x: Any, name: str) -> Any:
        x = ops.mvn(x, np.array([2]), True, self._config["layer_norm_eps"], "inside_sqrt")
        return ops.add(ops.multiply(x, self._array(f"{name}.weight")), self._array(f"{name}.bias"))

    def _array(self, name: str) -> Floats:
        return np.asarray(self._weights.get_tensor(name), np.float32)


def _turned(x: Any) -> Any:
    """Between [1, time, channels] and [1, channels, time]."""
    return ops.transpose(x, np.array([0, 2, 1]))
