import html
import os
import pickle
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd
import pytest
from program import omit_keys, run_cli
from synthetic_music import RATE, STYLES, synthesize_audio

import genrekit


def read_label_frame(directory: Path) -> Any:
    frame = pd.read_csv(directory.with_suffix(".csv"))
    return frame.assign(path=[directory.parent / path for path in frame["path"]])


def test_every_data_format_trains_same_model_as_cli(midi: Path, tmp_path: Path) -> None:
    run_cli("train", midi.with_suffix(".csv"), "-o", tmp_path / "expected.model", "--seed", 3)
    frame = read_label_frame(midi)
    renamed = frame.rename(columns={"path": "File name", "genre": "label", "artist": "Artists"})
    models = [
        genrekit.train(midi.with_suffix(".csv"), seed=3),
        genrekit.train(frame, seed=3, threads=1),
        genrekit.train(frame.to_dict("records"), seed=3, cache=False),
        genrekit.train(renamed, seed=3),
        genrekit.train(renamed.to_dict("records"), seed=3),
        genrekit.train(frame["path"], frame["genre"], artists=frame["artist"], seed=3),
        pickle.loads(pickle.dumps(genrekit.load(tmp_path / "expected.model"))),
    ]
    for model in models:
        model.save(tmp_path / "own.model")
        assert (tmp_path / "own.model").read_bytes() == (tmp_path / "expected.model").read_bytes()
    assert [record["genre"] for record in models[0].predict(midi)] == list(frame["genre"])
    assert "March" in models[0]._repr_html_()


def test_precision_sets_unsure_threshold(midi: Path, tmp_path: Path) -> None:
    frame = read_label_frame(midi)
    frame["genre"] = ["Ballad", "March", "March"] * 8  # Hard to learn.
    model = genrekit.train(frame, precision=0.1)
    model.save(tmp_path / "own.model")
    strict = genrekit.predict(midi, model, precision=0.99)
    expected = run_cli("predict", midi, "--model", tmp_path / "own.model", "--precision", 0.99)
    assert [omit_keys(record, "genre", "probability") for record in strict] == expected
    assert strict == model.at_precision(0.99).predict(midi) != model.predict(midi)
    assert model.precision == 0.1


def test_trains_on_arrays() -> None:
    styles = [style for style in STYLES for _ in range(3)]
    sounds = [synthesize_audio(style, seed) for seed, style in enumerate(styles)]
    model = genrekit.train(sounds, styles, rate=RATE, names=False)
    with ExitStack() as others:
        while others.enter_context(open(os.devnull)).fileno() < 95:  # So that the sounds' numbers pass 99.
            continue
        assert pickle.dumps(genrekit.train(sounds, styles, rate=RATE, names=False)) == pickle.dumps(model)
    assert (model.kind, model.genres) == ("audio", list(STYLES))
    assert genrekit.predict(synthesize_audio("Techno", 50), model, rate=RATE)[0]["genre"] == "Techno"


def test_accepts_python_settings_and_missing_or_multiple_labels(midi: Path) -> None:
    frame = read_label_frame(midi).astype(object)
    frame.loc[0, "genre"], frame.loc[1, "genre"] = None, pd.NA
    frame.at[2, "genre"] = ["Ballad", "March"]
    with pytest.warns(genrekit.GenrekitWarning, match="2 rows with no genre"):
        model = genrekit.train(frame, method="patterns", settings={"least_songs": 2, "cost": 0.5})
    assert (model.settings["least-songs"], model.settings["cost"]) == ("2", "0.5")
    assert (model.info()["songs"], model.info()["genres_a_song"]) == (22, "several")


@pytest.mark.filterwarnings("ignore:the labels are")
def test_reads_labels_from_tags_and_playlists_with_aliases(audio: Path, midi: Path, tmp_path: Path) -> None:
    (tmp_path / "aliases.txt").write_text("Ballad = March\n")
    assert genrekit.train(audio, labels="tags", aliases=tmp_path / "aliases.txt").genres == [
        "March",
        "Techno",
    ]
    lists = {
        "Slow": sorted(midi.glob("Ballad/*")),
        "Fast": sorted(midi.glob("Techno/*")),
        "Few": sorted(midi.glob("March/*"))[:3],
    }
    for name, songs in lists.items():
        (tmp_path / f"{name}.m3u").write_text("\n".join(map(str, songs)))
    with pytest.warns(genrekit.GenrekitWarning, match="Few"):
        assert genrekit.train(list(tmp_path.glob("*.m3u")), min_songs=4).genres == ["Fast", "Slow"]


def test_errors_raise_and_overwrite_no_file(midi: Path, tmp_path: Path) -> None:
    with pytest.raises(genrekit.UsageError, match="no method 'best'"):
        genrekit.train(midi, method="best")
    with pytest.raises(genrekit.UsageError, match="2 songs and 1 values"):
        genrekit.train(["a.mid", "b.mid"], ["jazz"])
    with pytest.raises(genrekit.Error, match="^the given songs: .*'later'"):
        genrekit.train(read_label_frame(midi).assign(split="later"))
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(genrekit.UsageError, match="genrekit did not write it"):
        genrekit.bundled_model("midi").save(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["out.model", "out.html", "out.m3u8"])
def test_replaces_foreign_output_only_with_force(midi: Path, tmp_path: Path, name: str) -> None:
    path = tmp_path / name

    def write_output(force: bool) -> None:
        if path.suffix == ".model":
            genrekit.bundled_model("midi").save(path, force=force)
        elif path.suffix == ".html":
            genrekit.evaluate(midi, method="rhythm-network", folds=2, report=path, force=force)
        else:
            genrekit.similar(midi / "March/0.mid", midi, playlist=path, force=force)

    path.write_text("mine")
    with pytest.raises(genrekit.UsageError, match="force=True"):
        write_output(force=False)
    assert path.read_text() == "mine"
    write_output(force=True)
    assert path.read_bytes() != b"mine"
    write_output(force=False)


def test_evaluation_matches_cli(midi: Path) -> None:
    table = midi.with_suffix(".csv")
    (expected,) = run_cli(
        "evaluate", table, "--method", "auto,patterns", "--sweep", "cost=1,2", "--folds", 2, "--naive"
    )
    result = genrekit.evaluate(
        table, method=["auto", "patterns"], sweep={"cost": [1, 2]}, folds=2, naive=True
    )
    for evaluation in (result, pickle.loads(pickle.dumps(result))):
        assert omit_keys(evaluation.details, "seconds") == omit_keys(expected, "seconds")
        assert pd.DataFrame(evaluation.scores)["accuracy"][0] == expected["methods"][0]["accuracy"]
        assert (
            evaluation.confusion("patterns cost=2").sum() == len(pd.DataFrame(evaluation.predictions())) == 24
        )
        assert "24 songs tested" in str(evaluation)


def test_model_is_scored_only_on_unseen_songs(midi: Path, tmp_path: Path) -> None:
    frame = read_label_frame(midi)
    frame["split"] = ["test" if artist.endswith("0") else "train" for artist in frame["artist"]]
    model = genrekit.train(frame)
    model.save(tmp_path / "own.model")
    for given in (model, tmp_path / "own.model"):
        assert len(genrekit.evaluate(frame, model=given).predictions()) == 6
    with pytest.raises(genrekit.Error, match="was trained on 18"):
        genrekit.evaluate(midi, model=model)


def test_inline_report_escapes_labels(midi: Path, tmp_path: Path) -> None:
    frame = read_label_frame(midi).replace("March", '"<img src=x>')
    result = genrekit.evaluate(frame, method="rhythm-network", folds=2, report=tmp_path / "report.html")
    inline = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<]*)"[^<>]*></iframe>', result._repr_html_())
    assert inline
    page = html.unescape(inline[1])
    assert page == (tmp_path / "report.html").read_text()
    assert "<svg" in page and "<img src=x" not in page and "/proc/" not in page
