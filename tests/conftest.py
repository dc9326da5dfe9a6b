import contextlib
import io
import json

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from ledcore.base.locations import APP_ROOT
from ledcore.dataset import Dataset

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def pytest_make_parametrize_id(val, argname):
    """Gzip and ZIP bytes hold the time, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """No test, and no process that a test starts, touches the real data folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEDLAB_DATA_DIR", str(tmp_path_factory.mktemp("work")))
        patch.setenv("LEDLAB_JOB_NICENESS", "0")  # or the other tests would starve a worker
        yield


@pytest.fixture
def run_page():
    """`run_page("lines", scene=token)` runs one page without a browser and returns its AppTest."""
    from streamlit.testing.v1 import AppTest

    def run(script, visitor=None, **query):
        page = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=180)
        if visitor is not None:
            page.session_state["visitor"] = visitor
        page.run()  # only a first run registers the pages
        if script != "home":
            page.switch_page(f"pages/{script}/page.py")
        page.query_params.update(query)
        page.run()
        assert not page.exception
        return page

    return run


@pytest.fixture
def run_shown_code(tmp_path, monkeypatch):
    """Run a page's "Show the code" script, from an empty folder, and return what it prints."""

    def run(page):
        (expander,) = [block for block in page.expander if block.label == "Show the code"]
        monkeypatch.chdir(tmp_path)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(expander.code[0].value, {})
        return printed.getvalue()

    return run


@pytest.fixture
def workspace_of():
    """`workspace_of(page)` is the workspace of an AppTest that has run. It is kept in memory."""
    return lambda page: page.session_state["visitor"].memo.get("workspace", None, pytest.fail)


@pytest.fixture
def study_of(workspace_of):
    """`study_of(page)` is the model, with its data, that the page's picker names."""
    return lambda page: workspace_of(page).shown(page.selectbox[0].value).study


@pytest.fixture
def show_study(workspace_of):
    """`show_study(page, model, dataset)` makes these the user's own. Run the page afterwards."""
    from ledcore.files.sources import Upload
    from pages.state.store import new_id
    from pages.state.study import Study

    def show(page, model, dataset=None):
        work, id = workspace_of(page), new_id()
        source = work.add("dataset", Upload(model.name, id.encode()))
        work.keep_model(Study(id, "", model, dataset, dataset, source.id), source)
        page.session_state["choices"] = {"model": id}
        return page

    return show


@pytest.fixture
def canvases():
    """`canvases(page, "lines")` lists the data of each canvas of that name on an AppTest."""

    def read(page, name):
        title = "ledlab_" + name.replace("/", "_")
        mounted = [c.proto for c in page.get("bidi_component") if c.proto.component_name == title]
        return [json.loads(proto.json)["data"] for proto in mounted]

    return read


@pytest.fixture
def on_dask_cluster():
    """`with on_dask_cluster() as stream:` sends joblib's work to two workers and records it."""
    from distributed import Client, LocalCluster, get_task_stream
    from joblib import parallel_config

    @contextlib.contextmanager
    def run():
        loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
        with (
            LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **loopback) as cluster,
            Client(cluster),
            parallel_config(backend="dask"),
            get_task_stream() as stream,
        ):
            yield stream

    return run


@pytest.fixture(scope="session")
def toy_datasets():
    """Three classes that overlap a little, as histograms, as texts and as photos."""
    random, codes = np.random.default_rng(0), np.arange(60) // 20
    counts = random.poisson(0.6 + 1.5 * np.eye(3)[codes].repeat(4, axis=1)).astype(float)
    counts[:, 0] += 1
    words = [f"word{letter}" for letter in "abcdefghijkl"]
    texts = [" ".join(np.repeat(words, row.astype(int))) for row in counts]
    photos = []
    for code in codes:
        pixels = random.integers(0, 128, (8, 8, 3)) + 100 * np.eye(3)[code]
        Image.fromarray(pixels.astype(np.uint8)).save(file := io.BytesIO(), "JPEG")
        photos.append(file.getvalue())
    items = [f"item{row}" for row in range(60)], np.array(["NA", "007", "猫"], object)[codes]
    return {
        "histograms": Dataset("toy", "histograms", *items, counts, words),
        "texts": Dataset("toy", "texts", *items, texts=texts),
        "photos": Dataset("toy", "photos", *items, photos=photos),
    }
