from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from program import omit_keys, run_cli
from scipy.sparse import issparse
from synthetic_music import RATE, synthesize_audio, write_midi, write_wave

import genrekit


@pytest.mark.parametrize("name", ["auto", "gaussian", "mfcc", "mfcc,flux"])
def test_feature_arrays_match_cli_output(audio: Path, tmp_path: Path, name: str) -> None:
    run_cli("features", audio / "March", "--features", name, "-o", tmp_path / "expected.npy")
    actual = genrekit.extract(audio / "March", name)
    expected = np.load(tmp_path / "expected.npy")
    np.testing.assert_array_equal(np.vstack(actual.values), expected, strict=True)
    np.testing.assert_array_equal(actual.to_pandas()[actual.columns], expected)
    assert (len(actual.values), actual.statuses) == (8, ["ok"] * 8)


@pytest.mark.parametrize("name", ["mfcc", "deltas,energy", "mel-spectrogram", "chroma"])
def test_array_and_file_give_equal_frames(tmp_path: Path, name: str) -> None:
    samples = synthesize_audio("Techno", 0)
    (expected,) = genrekit.features(write_wave(tmp_path / "song.wav", samples), name)
    for array in (samples, np.stack([samples, samples])):
        np.testing.assert_array_equal(genrekit.features(array, name, rate=RATE)[0], expected)


def test_arrays_are_resampled_and_repaired() -> None:
    samples = synthesize_audio("Techno", 0) / 32768
    mono, stereo = (
        genrekit.extract(array, "mfcc", rate=48000) for array in (samples, np.stack([samples] * 2))
    )
    np.testing.assert_allclose(mono.values[0], stereo.values[0], atol=1e-3)
    assert mono.hop == stereo.hop == 512 / 22050
    samples[5] = np.inf
    with pytest.warns(genrekit.RepairWarning):
        assert np.isfinite(genrekit.features(samples, "mfcc", rate=RATE)[0]).all()


def test_song_without_features_has_nan_row(audio: Path) -> None:
    with pytest.warns(genrekit.FileWarning, match="sound 0: .*silent"):
        actual = genrekit.extract([np.zeros(5 * RATE), audio / "March/0.wav"], rate=RATE)
    assert actual.statuses == ["silent", "ok"]
    assert np.isnan(actual.values[0]).all() and np.isfinite(actual.values[1]).all()
    assert genrekit.features([]).shape == (0, len(actual.columns))


def test_tokens_are_a_sparse_matrix(midi: Path) -> None:
    actual = genrekit.extract(midi.with_suffix(".csv"), "patterns")
    (pattern,) = genrekit.patterns(actual.paths[5], top=1)[0]["patterns"]
    assert issparse(actual.values) and actual.values.shape == (24, len(actual.columns))
    assert actual.values[5, actual.columns.index(pattern["token"])] > 0
    assert actual.to_pandas().to_numpy().sum() == actual.values.sum()


def test_model_determines_columns(midi: Path) -> None:
    model = genrekit.train(midi, method="patterns")
    one, all_songs = (genrekit.extract(songs, model=model) for songs in (midi / "Ballad/0.mid", midi))
    assert (one.values != all_songs.values[0]).nnz == 0
    strongest = genrekit.genre_patterns(model, top=1)
    assert [pattern["genre"] for pattern in strongest] == model.genres
    assert one.columns[strongest[0]["column"]] == strongest[0]["token"]


def to_cli_format(files):
    for pattern in (pattern for file in files for pattern in file["patterns"]):
        rows = pd.DataFrame(pattern["occurrences"]).to_dict("records")
        pattern["occurrences"] = [row | {"tracks": list(row["tracks"])} for row in rows]
    return files


def test_chords_and_patterns_match_cli(audio: Path, midi: Path) -> None:
    song, midi_file = audio / "Ballad/0.wav", midi / "March/0.mid"
    assert genrekit.chords([song, midi_file]) == run_cli("chords", song, midi_file)
    assert (
        genrekit.chords(synthesize_audio("Ballad", 0), rate=RATE)[0]["chords"]
        == genrekit.chords(song)[0]["chords"]
    )
    listed = genrekit.patterns(midi_file, top=3, settings={"preset": "sia-1"})
    assert to_cli_format(listed) == run_cli("patterns", midi_file, "--top", 3, "--set", "preset=sia-1")
    token = genrekit.patterns(midi_file)[0]["patterns"][0]["token"]
    assert to_cli_format(genrekit.patterns(midi, token=token)) == run_cli("patterns", midi, "--token", token)


def test_finds_transposed_snippet(midi: Path, tmp_path: Path) -> None:
    snippet = write_midi(tmp_path / "snippet.mid", "March", 3, key=2)
    actual = genrekit.patterns(midi, find=snippet, similarity=1, settings={"sounds": "pitched"})
    assert [file["path"] for file in actual if file["patterns"]] == [str(midi / "March/3.mid")]


def test_similar_matches_cli(audio: Path) -> None:
    expected = run_cli("similar", audio / "March/0.wav", "--in", audio, "--top", 3)
    actual = genrekit.similar(audio / "March/0.wav", audio, top=3)
    assert [omit_keys(song, "distance") for song in actual] == [
        omit_keys(song, "distance", "path_base64") for song in expected
    ]
    assert [song["distance"] for song in actual] == pytest.approx([song["distance"] for song in expected])
    among = [synthesize_audio("Ballad", 1), synthesize_audio("Techno", 1), synthesize_audio("March", 1)]
    assert genrekit.similar(synthesize_audio("Techno", 0), among, rate=RATE)[0]["path"] == "sound 1"
