"""The PyTorch peer of bench/neural.py. Prints JSON. Times exclude imports and one warm-up call."""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import harness
import librosa
import numpy as np
import torch
from torch import nn

FRAMES, SEGMENTS, BATCH = 130, 10, 64
PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def load_whisper(name: str) -> tuple[Any, Any]:
    from transformers import WhisperFeatureExtractor, WhisperModel

    torch.set_grad_enabled(False)
    return WhisperFeatureExtractor(), WhisperModel.from_pretrained(name).encoder


def pool_states(states: Any) -> Any:
    return torch.cat([states.float().mean(1), states.float().std(1, correction=0)], 1).mean(0)


def embed_file(name: str, path: str) -> dict[str, Any]:
    extractor, encoder = load_whisper(name)
    outputs = []
    for layer in encoder.layers:
        layer.register_forward_hook(lambda _layer, _input, output: outputs.append(pool_states(output)))
    samples, rate = librosa.load(path, sr=None)
    encoder(extractor(samples, sampling_rate=rate, return_tensors="pt").input_features)
    return {"layers": len(outputs), "values": torch.cat(outputs).tolist()}


def time_encoding(name: str, *paths: str) -> dict[str, float]:
    extractor, encoder = load_whisper(name)

    def encode_whole(path: str) -> None:
        samples, rate = librosa.load(path, sr=16000)
        encoder(extractor(samples, sampling_rate=rate, return_tensors="pt").input_features)

    def encode_excerpts(path: str) -> None:
        samples, rate = librosa.load(path, sr=16000)
        parts = [samples[start * rate : (start + 5) * rate] for start in (0, 10, 20)]
        features = extractor(parts, sampling_rate=rate, padding="longest", return_tensors="pt").input_features
        states = nn.functional.gelu(encoder.conv1(features.to(encoder.dtype)))
        states = nn.functional.gelu(encoder.conv2(states)).transpose(1, 2)
        states = states + encoder.embed_positions.weight[: states.shape[1]]
        for layer in encoder.layers[:5]:
            states = layer(states, None)
        pool_states(states)

    def measure_seconds(function: Any, timed_paths: tuple[str, ...]) -> float:
        encode_excerpts(paths[0])
        start = time.process_time()
        for path in timed_paths:
            function(path)
        return (time.process_time() - start) / len(timed_paths)

    times = {"whole": measure_seconds(encode_whole, paths[:1])}
    for precision, dtype in PRECISIONS.items():
        encoder.to(dtype)
        times[precision] = measure_seconds(encode_excerpts, paths)
    return times


def build_network(name: str, classes: int) -> Any:
    """Builds a network that maps (segments, frames, 13 coefficients) to logits."""

    def make_conv_block(inputs: int, outputs: int, size: int, stride: int = 1) -> list[Any]:
        return [
            nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(),
        ]

    if name == "lstm-cnn":
        blocks = [
            layer
            for inputs in (13, 128)
            for layer in (
                nn.Conv1d(inputs, 128, 5, padding=2, bias=False),
                nn.BatchNorm1d(128),
                nn.MaxPool1d(3, 3, 1),
                nn.ReLU(),
            )
        ]
        parts = nn.ModuleList(
            [nn.Sequential(*blocks), nn.LSTM(128, 128), nn.Dropout(), nn.Linear(128, classes)]
        )
        parts.forward = lambda x: parts[3](
            parts[2](parts[1](parts[0](x.transpose(1, 2)).permute(2, 0, 1))[0][-1])
        )
        return parts
    if name == "lenet5":
        layers = [nn.Conv2d(1, 6, 5, padding=2), nn.ReLU(), nn.AvgPool2d(2)]
        layers += [nn.Conv2d(6, 16, 5, padding=2), nn.ReLU(), nn.AvgPool2d(2), nn.Flatten()]
        layers += [nn.LazyLinear(120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU()]
    else:
        pool = nn.MaxPool2d(3, 2, 1)
        layers = [*make_conv_block(1, 96, 11, 4), pool, *make_conv_block(96, 256, 5), pool]
        layers += [
            *make_conv_block(256, 384, 3),
            *make_conv_block(384, 384, 3),
            *make_conv_block(384, 256, 3),
            pool,
            nn.Flatten(),
        ]
        layers += [
            nn.LazyLinear(4096),
            nn.ReLU(),
            nn.Dropout(),
            nn.Linear(4096, 4096),
            nn.ReLU(),
            nn.Dropout(),
        ]
    model = nn.Sequential(nn.Unflatten(1, (1, FRAMES)), *layers, nn.LazyLinear(classes))
    model(torch.zeros(2, FRAMES, 13))
    return model


def compute_mfcc(path: str) -> Any:
    samples, rate = librosa.load(path)
    return torch.from_numpy(librosa.feature.mfcc(y=samples, sr=rate, n_mfcc=13).T)


def slice_segment(track: Any, position: float) -> Any:
    first = round(position * (len(track) - FRAMES))
    return track[first : first + FRAMES]


def fit_network(model: Any, tracks: list[Any], labels: Any, epochs: int, rate: float) -> None:
    """Trains as genrekit does: random segment offsets, mixed band means, and a cosine schedule."""
    rng = np.random.default_rng(0)
    steps = len(tracks) * SEGMENTS // BATCH
    optimizer = torch.optim.Adam(model.parameters(), rate)
    for step in range(epochs * steps):
        if step % steps == 0:
            order = rng.permutation(len(tracks) * SEGMENTS) // SEGMENTS
        batch_indices = order[step % steps * BATCH :][:BATCH]
        batch = torch.stack([slice_segment(tracks[index], rng.random()) for index in batch_indices])
        means = batch.mean(1, keepdim=True)
        batch += torch.rand(BATCH, 1, 1) * (means.roll(-1, 0) - means)
        progress = (step + 0.5) / (epochs * steps)
        optimizer.param_groups[0]["lr"] = rate * min(10 * progress, (1 + math.cos(math.pi * progress)) / 2)
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(batch), labels[batch_indices]).backward()
        torch.clear_autocast_cache()
        optimizer.step()


def time_training(table: str, name: str, epochs: str, rate: str) -> dict[str, tuple[float, float]]:
    rows = sorted(harness.read_table(Path(table)), key=lambda row: row["split"] == "test")
    train_count = sum(row["split"] != "test" for row in rows)
    genres = sorted({row["genre"] for row in rows})
    labels = torch.tensor([genres.index(row["genre"]) for row in rows])
    fit_network(build_network("lenet5", len(genres)), [compute_mfcc(rows[0]["path"])] * 7, labels, 1, 1e-3)

    start = time.process_time()
    tracks = [compute_mfcc(row["path"]) for row in rows]
    deviation, mean = torch.std_mean(torch.cat(tracks[:train_count]), 0)
    tracks = [(track - mean) / deviation for track in tracks]
    extraction_seconds = time.process_time() - start

    results = {}
    for precision in PRECISIONS:
        torch.manual_seed(0)
        start = time.process_time()
        model = build_network(name, len(genres))
        with torch.autocast("cpu", enabled=precision == "bfloat16"):
            fit_network(model, tracks[:train_count], labels, int(epochs), float(rate))
            model.eval()
            with torch.no_grad():
                predictions = [
                    model(
                        torch.stack(
                            [slice_segment(track, position) for position in np.linspace(0, 1, SEGMENTS)]
                        )
                    )
                    .mean(0)
                    .argmax()
                    for track in tracks[train_count:]
                ]
        accuracy = (torch.stack(predictions) == labels[train_count:]).float().mean().item()
        results[precision] = (extraction_seconds + time.process_time() - start, accuracy)
    return results


if __name__ == "__main__":
    jobs: dict[str, Any] = {"embed": embed_file, "encode": time_encoding, "train": time_training}
    print(json.dumps(jobs[sys.argv[1]](*sys.argv[2:])))
