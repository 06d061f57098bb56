"""End-to-end tests of the page in headless Chromium."""

import base64
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait
from serving import MIDI, MP3, Serve, Server
from synthetic_music import read_genre_tag, synthesize_samples, write_sun_audio, write_wave


class Page:
    def __init__(self, driver: webdriver.Chrome) -> None:
        self.driver = driver

    def run_script(self, script: str, *arguments: object) -> Any:
        return self.driver.execute_script(script, *arguments)

    def wait_until(self, condition: Callable[[], object]) -> None:
        WebDriverWait(self.driver, 40, 0.05).until(lambda _: condition())

    def get_texts(self, selector: str) -> list[str]:
        script = """const all = [...document.querySelectorAll(arguments[0])];
            return all.filter((one) => one.checkVisibility()).map((one) => one.textContent);"""
        return list(self.run_script(script, selector))

    def wait_for_text(self, selector: str, expected_text: str = "") -> None:
        self.wait_until(lambda: any(expected_text in text for text in self.get_texts(selector)))

    def find_visible(self, selector: str) -> WebElement:
        self.wait_for_text(selector)
        return self.driver.find_element("css selector", selector)

    def press_keys(self, *keys: str) -> None:
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def get_position(self) -> float:
        return float(self.run_script("return document.querySelector('#seek').value"))

    def open(self, server: Server) -> None:
        count = len(server.get_songs()) if server.get("status")["library"] else None
        self.driver.get(server.address)
        self.wait_for_text("#drop") if count is None else self.wait_for_text("#count", f"{count} song")

    def drop_file(self, file: Path) -> None:
        self.run_script(
            """const dataTransfer = new DataTransfer();
            const bytes = Uint8Array.from(atob(arguments[0]), (c) => c.charCodeAt(0));
            dataTransfer.items.add(new File([bytes], arguments[1]));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));""",
            base64.b64encode(file.read_bytes()).decode(),
            file.name,
        )


@pytest.fixture(scope="module")
def driver() -> Iterator[webdriver.Chrome]:
    browser, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    assert browser and driver_program, "install the packages chromium and chromium-driver"
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in [
        "headless",
        "no-sandbox",
        "disable-gpu",
        "disable-dev-shm-usage",
        "mute-audio",
        "no-proxy-server",
    ]:
        options.add_argument("--" + flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver_program)) as started:
        yield started


@pytest.fixture
def page(driver: webdriver.Chrome, serve: Serve) -> Iterator[Page]:
    """Fails the test on a script error or a Content-Security-Policy violation."""
    driver.set_window_size(1300, 900)
    yield Page(driver)
    driver.get("about:blank")
    assert [entry for entry in driver.get_log("browser") if entry["source"] != "network"] == []  # type: ignore[no-untyped-call]


def test_dropped_song_plays_with_synchronized_chords(page: Page, serve: Serve, tmp_path: Path) -> None:
    server = serve()
    page.open(server)
    file = write_wave(tmp_path / "song.wav", synthesize_samples("harp", 0))
    page.drop_file(file)
    best = server.post("predict", file.read_bytes())["genres"][0]["label"]
    page.wait_for_text("#guesses button:first-child", best)
    page.wait_for_text("#sections [aria-current]", best)
    page.wait_for_text(".reason", server.post("explain", file.read_bytes())["reasons"][0]["words"])
    page.wait_for_text("#chords [aria-current]", "C")

    page.find_visible("#chords button:nth-child(3)").click()
    page.wait_for_text("#chords [aria-current]", "F")
    assert page.get_position() == pytest.approx(
        server.post("sheet", file.read_bytes())["chords"][2]["start"], abs=0.01
    )
    page.press_keys(" ")
    page.wait_for_text("#chords [aria-current]", "G")
    page.press_keys(" ")
    page.wait_for_text("#play[aria-label=Play]")
    page.find_visible("#sections button").click()
    assert page.get_position() == 0
    page.find_visible("#seek").click()
    assert page.get_position() == pytest.approx(
        server.post("outline", file.read_bytes())["duration"] / 2, abs=0.2
    )


def test_plays_midi_and_unsupported_formats(page: Page, serve: Serve, tmp_path: Path) -> None:
    page.open(serve())
    page.run_script(
        """const connect = AudioNode.prototype.connect;
        AudioNode.prototype.connect = function (to) {
          if (to === to.context.destination) connect.call(this, window.heard = new AnalyserNode(to.context));
          return connect.call(this, to);
        };
        window.loudest = (samples) => (heard.getFloatTimeDomainData(samples), Math.max(...samples));"""
    )
    for file in [MP3, write_sun_audio(tmp_path / "old.au", synthesize_samples("club", 0)), MIDI]:
        page.driver.find_element("id", "files").send_keys(str(file))
        page.wait_for_text("#title", file.stem)
        page.find_visible("#play").click()
        page.wait_until(lambda: page.get_position() > 0.3)
        if file == MIDI:
            page.wait_until(lambda: page.run_script("return loudest(new Float32Array(2048)) > 0.01"))
        page.find_visible("#play").click()


def test_displays_errors(page: Page, serve: Serve, tmp_path: Path) -> None:
    (tmp_path / "empty").mkdir()
    server = serve(tmp_path / "empty", "--max-upload", "1")
    page.open(server)
    page.wait_for_text("#nothing", "contains no audio or MIDI")
    for name, body, expected_text in [
        ("notes.mp3", b"not music", "No answer: "),
        ("big.wav", bytes(1_100_000), "limit of 1 MB"),
    ]:
        (tmp_path / name).write_bytes(body)
        page.driver.find_element("id", "files").send_keys(str(tmp_path / name))
        page.wait_for_text("#guesses .bad", expected_text)
        page.wait_for_text("#play:disabled")
    server.stop()
    page.wait_for_text("#offline")


def test_labels_by_keyboard_then_retrains_writes_and_undoes(page: Page, serve: Serve, library: Path) -> None:
    server = serve(library)
    page.open(server)
    first_guess = server.get_songs()["new/club0.wav"]["genres"][0]["label"]

    def get_corrections() -> dict[str, list[str]]:
        return {path: song["label"] for path, song in server.get_songs().items() if song.get("corrected")}

    page.press_keys(Keys.DOWN, "1")
    page.wait_for_text("#title", "club1")
    page.wait_until(lambda: list(get_corrections()) == ["new/club0.wav"])
    assert get_corrections()["new/club0.wav"][0].lower() == first_guess.lower()
    page.press_keys("z")
    page.wait_for_text("#title", "club0")
    assert get_corrections() == {}
    ActionChains(page.driver).key_down(Keys.SHIFT).send_keys(Keys.DOWN).key_up(Keys.SHIFT).perform()
    page.press_keys("l", "club", Keys.ENTER)
    page.wait_for_text("#title", "harp0")
    page.press_keys(".", Keys.UP, Keys.DELETE)
    page.wait_for_text("#toast", "no correction")
    assert get_corrections() == {"new/club0.wav": ["Club"], "new/club1.wav": ["Club"]}

    page.find_visible("#retrain").click()
    page.wait_for_text("#retrain-body", "2 genres from your 26 labelled songs")
    page.find_visible("#retrain-start").click()
    page.wait_for_text("#retrain-body code", "Music-audio-1.model")
    model = server.get("status?wait")["models"]["audio"]
    page.wait_for_text("#retrain-body", model["trust"])
    page.wait_for_text("#retrain-body .figure", f"{round(100 * model['coverage'])}%")
    page.press_keys(Keys.ESCAPE)
    page.wait_for_text("#guesses button:first-child", "Harp")

    page.find_visible("#tags").click()
    page.wait_for_text("#tags-summary", "4 files would change: 2 by your corrections")
    assert read_genre_tag(library / "new/harp0.wav") == []
    page.find_visible("#tags-write").click()
    page.wait_for_text("#tags-summary", "Wrote 4 files")
    assert read_genre_tag(library / "new/harp0.wav") == ["Harp"]
    page.find_visible("#tags-undo").click()
    page.find_visible("#tags-undo").click()
    page.wait_for_text("#tags-summary", "Restored 4 files")
    assert read_genre_tag(library / "new/harp0.wav") == []


def test_browses_by_filter_similarity_and_map(page: Page, serve: Serve, library: Path) -> None:
    server = serve(library)
    page.open(server)
    assert len(page.get_texts("#rows .row")) < 29  # Only visible rows exist.
    page.find_visible("#views [data-key=unlabelled]").click()
    page.wait_for_text("#count", "5 songs")
    (library / "tune.mid").unlink()
    page.find_visible("#rescan").click()
    page.wait_for_text("#count", "4 songs")
    page.find_visible("#views [data-key=all]").click()
    page.find_visible("#genres [data-key=Harp]").click()
    page.press_keys("/", "ACT harp07", Keys.ENTER)
    page.wait_for_text("#count", "1 song")
    page.wait_for_text("#title", "harp07")
    song = server.get_songs()["tagged/harp07.wav"]
    page.find_visible("#similar button").click()
    page.wait_for_text("#title", Path(server.get(f"songs/{song['id']}/similar")["songs"][0]["path"]).stem)

    # Only one song is still drawn in color, so a click on that color must select it.
    page.press_keys("m")
    page.wait_for_text("#map-words", "sound alike")
    x, y = page.run_script(
        """const canvas = document.querySelector("#map canvas");
        const {data, width, height} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const vivid = (i) => data[i + 3] > 200 && [1, 2].some((c) => Math.abs(data[i] - data[i + c]) > 50);
        let pixel = 0;
        while (pixel < width * height && !vivid(4 * pixel)) ++pixel;
        return [pixel % width - width / 2, pixel / width - height / 2].map(Math.round);"""
    )
    ActionChains(page.driver, duration=0).move_to_element_with_offset(
        page.find_visible("#map canvas"), x, y
    ).click().perform()
    page.wait_for_text("#title", "harp07")


def test_escapes_markup_and_fits_narrow_window(page: Page, serve: Serve, tmp_path: Path) -> None:
    markup = "<img src=x onerror=alert(1)>"
    write_wave(tmp_path / "odd" / f"{markup}\udce9.wav", synthesize_samples("club", 0), "<script>", markup)
    page.driver.set_window_size(380, 800)
    page.open(serve(tmp_path / "odd"))
    page.press_keys(Keys.DOWN, " ")
    page.wait_for_text("#title", markup + "\ufffd")
    page.wait_for_text("#byline", markup)
    page.wait_for_text("#genres", "<script>")
    page.wait_until(lambda: page.get_position() > 0.1)
    assert page.run_script("return document.querySelectorAll('main img:not([alt]), body script').length") == 0
    assert page.run_script(
        "return document.documentElement.scrollWidth <= document.documentElement.clientWidth"
    )
    controls = page.driver.find_elements(
        "css selector", "header button, #tools > input, #tools > select, #play, #seek, #label, #list"
    )
    assert all(control.accessible_name for control in controls)
