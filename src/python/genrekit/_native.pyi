"""The compiled module, from src/python/*.cpp. It is private, and its arguments have no keywords."""

import enum
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import NotRequired, TypeAlias, TypedDict, overload, type_check_only

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | PathLike[str]
_Inputs: TypeAlias = Sequence[Input | _Path]
_Settings: TypeAlias = Mapping[str, str]
_ChordResults: TypeAlias = tuple[bytes, list[list[dict[str, object]]]]
_Patterns: TypeAlias = tuple[bytes, dict[str, object]]

version: str

class Kind(enum.Enum):
    audio = 0
    midi = 1

class Device(enum.Enum):
    auto = 0
    cpu = 1
    cuda = 2

class Shape(enum.Enum):
    vector = 0
    frames = 1
    gaussian = 2
    tokens = 3

class LabelsFrom(enum.Enum):
    auto = 0
    folders = 1
    tags = 2
    playlists = 3

class Extent(enum.Enum):
    whole = 0
    sections = 1

class Protocol(enum.Enum):
    auto = 0  # The other names are the command line's, with hyphens.

class OutputFile:
    def __init__(self, path: _Path, force: bool, /) -> None: ...

class Runner:
    def __init__(
        self,
        threads: int,
        seed: int,
        cache: _Path | None,
        progress: Callable[[str, int, int], object] | None,
        /,
    ) -> None: ...
    def messages(self) -> list[tuple[str, str]]: ...

class Input:
    name: str
    @overload
    def __init__(self, path: _Path, /) -> None: ...
    @overload
    def __init__(self, name: str, samples: NDArray[np.float32], channels: int, rate: float, /) -> None: ...

def select_device(device: Device, /) -> None: ...
def get_default_cache_directory() -> str: ...
def write_file(path: _Path, content: bytes, /) -> None: ...
def is_playlist(path: _Path, /) -> bool: ...
def join_idle_threads() -> None: ...
def expand_inputs(runner: Runner, inputs: _Inputs, /) -> list[Input]: ...
def read_table_columns(path: _Path, /) -> dict[str, list[str]] | None: ...
def make_name_key(name: str, /) -> str: ...

label_columns: dict[str, list[str]]
fingerprint_version: str

class Model:
    method: str
    settings: dict[str, str]
    genres: list[str]
    genre_songs: list[int]
    precision: float
    kind: Kind
    coverage: float | None
    def serialize_info(self) -> bytes: ...
    def describe(self) -> list[str]: ...
    def at_precision(self, precision: float, /) -> Model: ...
    def save(self, output: OutputFile, /) -> None: ...
    def encode(self) -> bytes: ...
    def probabilities(self, runner: Runner, inputs: _Inputs, /) -> NDArray[np.float32]: ...

class DataSource:
    path: _Path
    subgenres: bool
    labels: LabelsFrom
    aliases: _Path
    more_playlists: Sequence[_Path]
    def set_table(self, inputs: _Inputs, columns: Mapping[str, Sequence[bytes]], /) -> None: ...

class Data:
    source: DataSource
    only: Kind | None
    min_songs: int

class TrainRequest:
    data: Data
    method: str
    settings: _Settings
    precision: float
    no_names: bool

class Learned:
    def probabilities(self, runner: Runner, rows: Ragged, /) -> NDArray[np.float32]: ...

def load_model(path: _Path, /) -> Model: ...
def decode_model(content: bytes, /) -> Model: ...
def bundled_model(kind: Kind, /) -> Model: ...
def bundled_embedding_model() -> Model: ...
def predict(
    runner: Runner,
    inputs: _Inputs,
    model: Model | None,
    method: str,
    precision: float,
    top: int,
    extent: Extent,
    /,
) -> bytes: ...
def train(runner: Runner, request: TrainRequest, store: FeatureStore | None, /) -> Model: ...
def train_from_songs(
    runner: Runner,
    request: TrainRequest,
    inputs: _Inputs,
    genres: Sequence[str],
    artists: Sequence[str],
    /,
) -> Model: ...
def get_input_feature_type(method: str, settings: _Settings, /) -> Shape: ...
def fit_rows(
    runner: Runner, request: TrainRequest, rows: Ragged, classes: Sequence[int], groups: Sequence[int], /
) -> Learned: ...

@type_check_only
class Arrays(TypedDict):
    shape: Shape
    hop: float
    values: NDArray[np.float32]
    tokens: NDArray[np.uint64]
    offsets: NDArray[np.int64]
    statuses: NotRequired[list[str]]
    messages: NotRequired[list[str]]

class Ragged:
    def __init__(
        self,
        shape: Shape,
        columns: int,
        hop: float,
        values: NDArray[np.float32],
        tokens: NDArray[np.uint64],
        offsets: NDArray[np.int64],
        /,
    ) -> None: ...

class FeatureSource:
    kind: Kind
    shape: Shape
    width: int
    version: str
    @overload
    def __init__(self, names: Sequence[str], kind: Kind, settings: _Settings, /) -> None: ...
    @overload
    def __init__(self, model: Model, /) -> None: ...
    def columns(self, shape: Shape, /) -> list[str]: ...
    def extract(self, runner: Runner, inputs: _Inputs, /) -> Arrays: ...

class FeatureStore:
    def __init__(self, version: str, kind: Kind, /) -> None: ...
    def add(
        self,
        paths: Sequence[_Path],
        rows: Ragged,
        statuses: Sequence[str],
        messages: Sequence[str],
        fingerprints: Sequence[bytes],
        /,
    ) -> None: ...

def infer_modality(names: Sequence[str], inputs: _Inputs, /) -> Kind: ...
def compute_fingerprints(runner: Runner, paths: Sequence[_Path], /) -> list[bytes]: ...
def get_method_features(method: str, settings: _Settings, /) -> list[str]: ...
def make_method_source(method: str, kind: Kind, settings: _Settings, /) -> FeatureSource: ...

class ProtocolOptions:
    def __init__(
        self, protocol: Protocol, folds: int, test_share: float, ignore_artists: bool, naive: bool, /
    ) -> None: ...

class EvaluateRequest:
    data: Data
    methods: Sequence[str]
    settings: _Settings
    model: _Path
    protocol: ProtocolOptions
    sweep: str
    fitted: Model
    store: FeatureStore

class Evaluation:
    def json(self) -> bytes: ...
    def scores(self) -> bytes: ...
    def text(self) -> str: ...
    def page(self) -> str: ...

def evaluate(
    runner: Runner,
    request: EvaluateRequest,
    report: OutputFile,
    distribute: Callable[[bytes, list[bytes]], list[bytes]] | None,
    /,
) -> Evaluation: ...
def run_fold(runner: Runner, training_set: bytes, fold: bytes, /) -> bytes: ...

class PatternSource:
    paths: Sequence[_Path]
    settings: _Settings
    model: _Path
    fitted: Model

class SimilarRequest:
    query: Input
    top: int
    features: Sequence[str]
    settings: _Settings
    def set_candidates(self, inputs: _Inputs, /) -> None: ...

def list_patterns(runner: Runner, source: PatternSource, top: int, /) -> _Patterns: ...
def trace_token(runner: Runner, source: PatternSource, token: int, /) -> _Patterns: ...
def find_snippet(
    runner: Runner, source: PatternSource, snippet: _Path, similarity: float, /
) -> _Patterns: ...
def genre_patterns(runner: Runner, source: PatternSource, top: int, /) -> bytes: ...
def chords(runner: Runner, inputs: _Inputs, /) -> _ChordResults: ...
def similar(runner: Runner, request: SimilarRequest, playlist: OutputFile, /) -> bytes: ...
