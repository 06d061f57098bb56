"""Trains the bundled models, and prints the scores for their cards."""

import hashlib
import re
import tempfile
from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import Path

import harness
from harness import print_header, print_row, run_genrekit
from make_gate import build_gate, report_gate_scores

MODELS = Path(__file__).resolve().parent.parent / "models"
AUDIO_SETS = ("gtzan", "emotify", "allmusic")
EMBEDDING_SETS = ("gtzan",)
GTZAN_GENRES = {"blues", "classical", "country", "disco", "hip-hop", "jazz", "metal", "pop", "reggae", "rock"}
AUDIO_GENRES = GTZAN_GENRES | {"electronic", "latin", "r&b"}
FOLD_COUNT = 5

# The audio sets' class proportions are collection artifacts, so the priors get half weight.
AUDIO_SETTINGS = ("--set", "balance=0.5")


@dataclass(frozen=True)
class Clip:
    path: str
    source: str
    artist: str
    genres: frozenset[str]  # Any of them counts as correct.

    @property
    def fold(self) -> int:
        return hashlib.sha256(self.artist.encode()).digest()[0] % FOLD_COUNT


def normalize_artist(row: dict[str, str]) -> str:
    """Returns a key that identifies an artist across all sets."""
    return re.sub(r"^the |\W", "", row["artist"].casefold()) or Path(row["path"]).name


def read_audio_clips(data: Path) -> list[Clip]:
    clips = []
    for source in AUDIO_SETS:
        for row in harness.read_table(data / source / "labels.csv"):
            genres = set(row["genre"].replace("pop-rock", "pop|rock|metal").split("|"))
            if genres & AUDIO_GENRES and "spoken" not in genres:
                clips.append(
                    Clip(row["path"], source, normalize_artist(row), frozenset(genres & AUDIO_GENRES))
                )
    return clips


@dataclass
class Prediction:
    confident: bool
    ranking: list[str]

    def is_top_genre_in(self, genres: Set[str]) -> bool:
        return not genres.isdisjoint(self.ranking[:1])


def predict_clips(model: Path, clips: Sequence[Clip]) -> list[Prediction]:
    predictions = run_genrekit("predict", "--model", model, *(clip.path for clip in clips))
    return [
        Prediction(record["status"] == "ok", [genre["label"] for genre in record["genres"]])
        for record in predictions
    ]


def train_model(labels: dict[Clip, str], model: Path, *options: str) -> None:
    rows = [{"path": clip.path, "genre": genre, "artist": clip.artist} for clip, genre in labels.items()]
    with tempfile.TemporaryDirectory() as temporary_directory:
        table = harness.write_table(Path(temporary_directory, "labels.csv"), rows)
        run_genrekit("train", table, "-o", model, "--no-names", *AUDIO_SETTINGS, *options)


def assign_single_labels(clips: Sequence[Clip]) -> dict[Clip, str]:
    """Returns one genre per clip. A multi-label clip gets the top choice of a model of single-label clips.

    Without the multi-label clips, AllMusic would have no pop or rock, and its source would be a confound.
    """
    labels = {clip: min(clip.genres) for clip in clips if len(clip.genres) == 1}
    ambiguous = [clip for clip in clips if clip not in labels]
    if ambiguous:
        with tempfile.TemporaryDirectory() as temporary_directory:
            train_model(labels, initial_model := Path(temporary_directory, "model"))
            for clip, prediction in zip(ambiguous, predict_clips(initial_model, ambiguous), strict=True):
                if candidates := [genre for genre in prediction.ranking if genre in clip.genres]:
                    labels[clip] = candidates[0]
    return labels


def predict_held_out(clips: Sequence[Clip], test_clips: Sequence[Clip]) -> dict[Clip, Prediction]:
    """Runs the whole procedure without the artists of `test_clips`, and predicts each of those clips."""
    artists = {clip.artist for clip in test_clips}
    with tempfile.TemporaryDirectory() as temporary_directory:
        train_model(
            assign_single_labels([clip for clip in clips if clip.artist not in artists]),
            model := Path(temporary_directory, "m"),
        )
        return dict(zip(test_clips, predict_clips(model, test_clips), strict=True))


def format_rate(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%}"


def report_audio_scores(data: Path) -> None:
    clips = read_audio_clips(data)
    predictions: dict[Clip, Prediction] = {}
    for fold in range(FOLD_COUNT):
        predictions |= predict_held_out(clips, [clip for clip in clips if clip.fold == fold])

    print_header(
        "set",
        "clips",
        "accuracy",
        "coverage",
        "precision",
        "accuracy, set held out",
        "genre from another set",
    )
    for source in AUDIO_SETS:
        source_clips = [clip for clip in clips if clip.source == source]
        confident = [clip for clip in source_clips if predictions[clip].confident]
        # A genre that is never a sole label is never learned: `pop-rock` provides no metal examples.
        trainable_genres = {
            min(clip.genres) for clip in clips if clip.source != source and len(clip.genres) == 1
        }
        source_genres = {genre for clip in source_clips for genre in clip.genres}
        cross_source = predict_held_out(clips, source_clips)
        print_row(
            source,
            len(source_clips),
            format_rate([predictions[clip].is_top_genre_in(clip.genres) for clip in source_clips]),
            f"{len(confident) / len(source_clips):.0%}",
            format_rate([predictions[clip].is_top_genre_in(clip.genres) for clip in confident]),
            format_rate(
                [
                    cross_source[clip].is_top_genre_in(clip.genres)
                    for clip in source_clips
                    if clip.genres & trainable_genres
                ]
            ),
            format_rate(
                [predictions[clip].is_top_genre_in(AUDIO_GENRES - source_genres) for clip in source_clips]
            ),
        )
    print_header("genre", "clips with only this genre", "recall")
    for genre in sorted(AUDIO_GENRES):
        hits = [predictions[clip].is_top_genre_in({genre}) for clip in clips if clip.genres == {genre}]
        print_row(genre, len(hits), format_rate(hits))


def build_audio(data: Path) -> None:
    train_model(assign_single_labels(read_audio_clips(data)), MODELS / "audio.model")


def build_embedding(data: Path) -> None:
    clips = [clip for clip in read_audio_clips(data) if clip.source in EMBEDDING_SETS]
    train_model(assign_single_labels(clips), MODELS / "embedding.model", "--method", "embedding")


def report_midi_scores(data: Path) -> None:
    (result,) = run_genrekit("evaluate", data / "broad" / "labels.csv")
    (method,) = result["methods"]
    print_header("accuracy", "macro-F1", "calibration error", "majority baseline")
    accuracy, baseline = method["accuracy"], result["baseline"]["accuracy"]
    print_row(
        f"{accuracy:.1%}",
        f"{method['macro_f1']:.3f}",
        f"{method['calibration_error']:.3f}",
        f"{baseline:.1%}",
    )
    print_header("genre", "songs", "precision", "recall")
    for genre in method["per_genre"]:
        print_row(genre["label"], genre["songs"], f"{genre['precision']:.0%}", f"{genre['recall']:.0%}")


def build_midi(data: Path) -> None:
    table = data / "broad" / "labels.csv"
    # These labels are too noisy for most predictions to reach the default precision.
    run_genrekit("train", table, "-o", MODELS / "midi.model", "--no-names", "--precision", "0.75")


if __name__ == "__main__":
    harness.run_parts(
        __doc__,
        [
            build_gate,
            build_audio,
            build_midi,
            build_embedding,
            report_gate_scores,
            report_audio_scores,
            report_midi_scores,
        ],
    )
