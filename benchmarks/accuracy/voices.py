"""Sound tracks with known truth: synthetic voices and a metronome, in a noisy room that echoes.

The voices are Piper's. Its program, under the GPL, is a development tool: kinescore never imports it.
"""

import hashlib
import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from benchmarks.accuracy.poses import keep

RATE_HZ = 22_050
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "john": "en/en_US/john/medium/en_US-john-medium",
    "cori": "en/en_GB/cori/high/en_GB-cori-high",
}
CLICKS = ("click", "beep", "wood block")
SPEECH_RMS = 0.05

_CACHE = Path(__file__).parents[2] / "build" / "utterances"


class Speech(NamedTuple):
    samples: np.ndarray
    word_s: float
    """When the starred word begins, by the synthesiser's own timing of its phonemes; 0 without a star."""

    @property
    def duration_s(self) -> float:
        return len(self.samples) / RATE_HZ

    def as_child(self) -> "Speech":
        """Higher, quicker and farther from the microphone."""
        steps = np.arange(0, len(self.samples) - 1, 1.3)
        return Speech(0.6 * np.interp(steps, np.arange(len(self.samples)), self.samples), self.word_s / 1.3)


def said(text: str, voice: str, take: int = 0) -> Speech:
    """Takes differ in pace and intonation."""
    file = _CACHE / f"{voice}-{take}-{hashlib.sha256(text.encode()).hexdigest()[:16]}.npz"
    if not file.exists():
        keep(file, lambda opened: np.savez(opened, **_synthesised(text, voice, take)._asdict()))
    with np.load(file) as stored:
        return Speech(stored["samples"], float(stored["word_s"]))


def _synthesised(text: str, voice: str, take: int) -> Speech:
    from piper import SynthesisConfig

    piper, pace = _piper(voice, take), SynthesisConfig(length_scale=(1.1, 1.0, 1.25)[take % 3])
    sentences = list(piper.synthesize(text.replace("*", ""), pace, include_alignments=True))
    pause = np.zeros(RATE_HZ // 4)
    samples = np.concatenate([part for at in sentences for part in (at.audio_float_array, pause)])
    loud = np.flatnonzero(abs(samples) > 0.02)
    word = loud[0]
    if before := re.findall(r"\S+", text.rpartition("*")[0]):
        phonemes = sentences[0].phoneme_alignments
        spaces = [index for index, at in enumerate(phonemes) if at.phoneme == " "]
        # The space between two words has a length of its own, in which the one turns into the other.
        *earlier, space = (at.num_samples for at in phonemes[: spaces[len(before) - 1] + 1])
        word = sum(earlier) + space / 2
    samples = samples[loud[0] : loud[-1] + RATE_HZ // 20]
    return Speech((samples * SPEECH_RMS / samples.std()).astype(np.float32), (word - loud[0]) / RATE_HZ)


def _piper(voice: str, seed: int):  # noqa: ANN202
    """Loaded anew for each utterance: its randomness would otherwise hang on what it had said before."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    onnxruntime.disable_telemetry_events()
    onnxruntime.set_seed(seed + 1)
    files = [hf_hub_download("rhasspy/piper-voices", VOICES[voice] + end) for end in (".onnx", ".onnx.json")]
    return PiperVoice.load(*files, include_alignments=True)


def click(kind: str, *, accent: bool = False) -> np.ndarray:
    """About as loud at its peak as a voice. An accent is higher and louder."""
    time_s, pitch = np.arange(RATE_HZ // 10) / RATE_HZ, 1.5 if accent else 1
    match kind:
        case "click":
            wave = np.random.default_rng(0).normal(0, 0.7, len(time_s)) * np.exp(-time_s / 0.004)
        case "beep":
            wave = 0.5 * np.sin(2 * np.pi * 880 * pitch * time_s) * np.interp(time_s, [0.07, 0.08], [1, 0])
        case _:
            modes = ((1100, 0.7, 0.015), (1750, 0.4, 0.008), (2900, 0.3, 0.005))
            wave = sum(
                a * np.sin(2 * np.pi * hz * pitch * time_s) * np.exp(-time_s / s) for hz, a, s in modes
            )
    return 4 * SPEECH_RMS * pitch * wave


def mixed(sounds: Iterable[tuple[float, np.ndarray]], duration_s: float) -> np.ndarray:
    """Each sound from its own time."""
    track = np.zeros(round(duration_s * RATE_HZ))
    for time_s, samples in sounds:
        place = track[round(time_s * RATE_HZ) :][: len(samples)]
        place += samples[: len(place)]
    return track


def in_room(track: np.ndarray, seed: int, snr_db: float = 12, echo_s: float = 0.45) -> np.ndarray:
    """With a school room's echo, 3 dB under the direct sound, and a fan's noise, mains hum and a few knocks.

    `snr_db` is of the speech while it lasts. `echo_s` is the time that the echo takes to fall by 60 dB.
    """
    random = np.random.default_rng(seed)
    delay_s = np.arange(round(echo_s * RATE_HZ)) / RATE_HZ
    response = random.normal(size=len(delay_s)) * 1000 ** (-delay_s / echo_s) * (delay_s > 0.005)
    response *= np.sqrt(0.5 / (response @ response))
    response[0] = 1
    for time_s in random.uniform(0, len(track) / RATE_HZ, len(track) // (6 * RATE_HZ)):
        knock = np.convolve(random.normal(size=2000), np.hanning(random.integers(4, 40)), "same")
        knock *= SPEECH_RMS * random.uniform(0.3, 2) / knock.std() * np.exp(-np.arange(2000) / 300)
        track = track + mixed([(time_s, knock)], len(track) / RATE_HZ)
    size = 1 << (len(track) + len(response)).bit_length()
    echoing = np.fft.irfft(np.fft.rfft(track, size) * np.fft.rfft(response / np.sqrt(1.5), size))
    pink = np.maximum(np.fft.rfftfreq(size, 1 / RATE_HZ), 100) ** -0.5
    noise = np.fft.irfft(np.fft.rfft(random.normal(size=size)) * pink)
    noise += 0.3 * noise.std() * np.sin(2 * np.pi * 100 * np.arange(size) / RATE_HZ)
    return (echoing + noise * SPEECH_RMS / noise.std() * 10 ** (-snr_db / 20))[: len(track)]


def filmed(path: Path, track: np.ndarray, pictures: Path | None = None) -> Path:
    """An MP4 with this sound as AAC, and the pictures of another video or blank ones."""
    with av.open(path, "w") as output:
        sound = output.add_stream("aac", RATE_HZ, {"aac_coder": "fast"}, layout="mono")
        if pictures:
            with av.open(pictures) as source:
                copy = output.add_stream_from_template(source.streams.video[0])
                for packet in source.demux(video=0):
                    if packet.size:
                        packet.stream = copy
                        output.mux(packet)
        else:
            blank = output.add_stream("mpeg4", 2, width=32, height=32)
            for index in range(round(2 * len(track) / RATE_HZ)):
                picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
                picture.pts = index
                output.mux(blank.encode(picture))
            output.mux(blank.encode())
        frame = av.AudioFrame.from_ndarray(track[None].astype(np.float32), "fltp", "mono")
        frame.sample_rate, frame.time_base, frame.pts = RATE_HZ, Fraction(1, RATE_HZ), 0
        output.mux(sound.encode(frame))
        output.mux(sound.encode())
    return path
