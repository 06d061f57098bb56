import os
import pickle
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from program import omit_keys, run_cli
from synthetic_music import RATE, synthesize_audio, write_wave

import genrekit


def get_ranked_genres(records: genrekit.Records) -> Any:
    (record,) = records
    assert record["genres"], record
    return record["genres"]


def test_records_match_cli(audio: Path, midi: Path) -> None:
    paths = [audio / "March/0.wav", midi / "Ballad"]
    records = genrekit.predict(paths)
    assert [omit_keys(record, "genre", "probability") for record in records] == run_cli("predict", *paths)
    frame = pd.DataFrame(records)
    assert list(frame["genre"]) == [record["genres"][0]["label"] for record in records]
    assert frame["probability"].between(0, 1).all()


def test_accepts_every_path_type(midi: Path) -> None:
    path = midi / "March/0.mid"
    expected = genrekit.predict(str(path))
    frame = pd.DataFrame({"Path": [str(path)], "year": [1999]}, index=[7])
    forms: list[Any] = [
        path,
        bytes(path),
        [path],
        (path,),
        iter([path]),
        np.array([str(path)]),
        frame,
        frame["Path"],
        expected,
    ]
    for form in forms:
        assert genrekit.predict(form) == expected
    assert genrekit.predict([]) == []


def test_non_utf8_path_round_trips(midi: Path, tmp_path: Path) -> None:
    name = os.fsencode(tmp_path) + b"/caf\xe9 <b>.mid"
    shutil.copy(midi / "March/0.mid", os.fsdecode(name))
    for records in (genrekit.predict(name), genrekit.chords(tmp_path), genrekit.patterns(os.fsdecode(name))):
        assert records[0]["path"] == name
        assert b"<b>" not in records._repr_html_().encode()
        assert len(pd.DataFrame(records)) == 1
    assert list(genrekit.extract(tmp_path).to_pandas().index) == [name]
    with pytest.raises(genrekit.Error, match="caf\udce9"):
        genrekit.load(name)


def test_array_and_file_give_equal_predictions(tmp_path: Path) -> None:
    mono = synthesize_audio("March", 0)
    expected = get_ranked_genres(genrekit.predict(write_wave(tmp_path / "mono.wav", mono)))
    floats = mono / 32768
    strided = np.repeat(floats, 2)[::2]
    for array in (
        mono,
        floats,
        floats.astype(np.float32),
        strided,
        mono.astype(">i2"),
        mono.astype(np.int32) << 16,
        floats[None],
    ):
        assert get_ranked_genres(genrekit.predict(array, rate=RATE)) == expected
    for song in (genrekit.Sound(mono, RATE), (mono, RATE), (RATE, mono), [(mono, RATE)]):
        assert get_ranked_genres(genrekit.predict(song)) == expected
    stereo = np.stack([mono, synthesize_audio("Techno", 0)], axis=1)
    expected = get_ranked_genres(genrekit.predict(write_wave(tmp_path / "stereo.wav", stereo)))
    for array in (stereo, stereo.T, np.ascontiguousarray(stereo.T)):
        assert get_ranked_genres(genrekit.predict(array, rate=RATE)) == expected


def test_nan_reads_as_zero_and_array_is_not_modified() -> None:
    clean = (synthesize_audio("Ballad", 1) / 32768).astype(np.float32)
    clean[100:110] = 0
    with_nan = clean.copy()
    with_nan[100:110] = np.nan
    with_nan.flags.writeable = False
    with pytest.warns(genrekit.RepairWarning, match="sound 0"):
        assert get_ranked_genres(genrekit.predict(with_nan, rate=RATE)) == get_ranked_genres(
            genrekit.predict(clean, rate=RATE)
        )
    assert np.isnan(with_nan[100:110]).all()


@pytest.mark.parametrize(
    ("array", "rate", "message"),
    [
        (np.zeros(RATE), None, "sample rate"),
        (np.zeros(RATE), 22.05, "sample rate"),
        (np.zeros(RATE), np.nan, "sample rate"),
        (np.zeros(RATE, np.int64), RATE, "int64"),
        (np.zeros(RATE, complex), RATE, "complex"),
        (np.zeros((20, RATE)), RATE, "as a list"),
        (np.zeros((2, 2, RATE)), RATE, "as a list"),
    ],
)
def test_rejects_invalid_arrays(array: Any, rate: float | None, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        genrekit.predict(array, rate=rate)


def test_invalid_songs_get_status_and_one_warning(midi: Path, tmp_path: Path) -> None:
    songs = [
        tmp_path / "gone.mp3",
        np.zeros(5 * RATE),
        synthesize_audio("March", 0)[:99],
        tmp_path / "lost.mid",
        midi / "March/0.mid",
    ]
    with pytest.warns(genrekit.FileWarning, match="2 files could not be read") as caught:
        records = genrekit.predict(songs, rate=RATE)
    assert [warning.filename for warning in caught] == [__file__]
    assert [record["status"] for record in records[:4]] == ["error", "silent", "too-short", "error"]
    assert [record["genre"] is None for record in records] == [True] * 4 + [False]
    assert records[1]["path"] == "sound 1"


def test_invalid_arguments_raise(midi: Path) -> None:
    invalid_options: list[dict[str, Any]] = [
        {"top": 0},
        {"threads": -1},
        {"precision": 90},
        {"method": "vgg"},
        {"seed": 0.5},
    ]
    for options in invalid_options:
        with pytest.raises(genrekit.UsageError, match=next(iter(options))):
            genrekit.predict(midi, **options)
    with pytest.raises(TypeError, match="treads"):
        genrekit.predict(midi, treads=2)  # type: ignore[call-arg]
    with pytest.raises(TypeError, match="item 1 is nan"):
        genrekit.predict(pd.Series([str(midi), None]))


def test_timeline_and_top_match_cli(tmp_path: Path) -> None:
    mix = write_wave(
        tmp_path / "mix.wav",
        np.concatenate([synthesize_audio("Ballad", 0, 30), synthesize_audio("Techno", 0, 30)]),
    )
    (record,) = genrekit.predict(mix, timeline=True, top=2, cache=False)
    expected = run_cli("predict", mix, "--timeline", "--top", 2)
    assert [omit_keys(record, "genre", "probability")] == expected
    assert record["sections"][-1]["end"] > 59


def test_probability_columns_match_model_genres(midi: Path) -> None:
    model = pickle.loads(pickle.dumps(genrekit.bundled_model("midi")))
    with pytest.warns(genrekit.FileWarning):
        actual = model.probabilities([midi / "March/0.mid", midi / "gone.mid"])
    ranked = get_ranked_genres(genrekit.predict(midi / "March/0.mid"))
    assert actual.shape == (2, len(model.genres))
    assert actual[0, model.genres.index(ranked[0]["label"])] == np.float32(ranked[0]["probability"])
    assert np.isnan(actual[1]).all()


def test_progress_completes_and_cache_directory_is_used(midi: Path, tmp_path: Path) -> None:
    progress_calls = []
    genrekit.predict(midi, cache=tmp_path, progress=lambda *stage: progress_calls.append(stage))
    assert progress_calls[-1] == ("Analysing", 24, 24)
    assert (tmp_path / "features.sqlite").exists()
