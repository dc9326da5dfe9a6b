import contextlib
import json
import os
import subprocess
import sys
import time
import urllib.request

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.live_app import PATIENCE_MS, free_port
from ledcore.base.locations import APP_ROOT
from ledlab.pictures.numbers import format_number

CELLS = [
    "import json, ledcore, ledlab\nlines = ledlab.show([(0, 0), (4, 1), (1, 3), (5, 4)])\n"
    "before = lines.hyperplanes\nlines",
    "planes = [before.tolist(), lines.hyperplanes.tolist()]\n"
    "print('moved', json.dumps([*planes, lines.distances[0, 1]]))",
    "model = ledcore.TrainedModel.load(ledcore.sample_path('trained/counts.ledlab'))\n"
    "items = ledlab.show(model)\nitems",
    "print('lassoed', len(items.selected), 'of', len(model.ids))",
]


@pytest.fixture
def lab(tmp_path, browser):
    """A notebook of `CELLS`, open in a JupyterLab that asks no other host for news or updates."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "try.ipynb")
    url = f"http://127.0.0.1:{(port := free_port())}"
    flags = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        *("--IdentityProvider.token=test", "--LabApp.extension_manager=readonly"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    own = {f"JUPYTER_{part}_DIR": str(tmp_path / part) for part in ("CONFIG", "DATA", "RUNTIME")}
    env = os.environ | own | {"PYTHONPATH": str(APP_ROOT)}
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *flags], cwd=tmp_path, env=env
    ) as server:
        try:
            for _ in range(PATIENCE_MS // 200):
                with contextlib.suppress(OSError), urllib.request.urlopen(f"{url}/api"):
                    break
                time.sleep(0.2)
            with browser.new_context(viewport={"width": 1400, "height": 1500}) as context:
                context.set_default_timeout(PATIENCE_MS / 2)
                asked = []
                context.on("request", lambda request: asked.append(request.url))
                page = context.new_page()
                page.goto(f"{url}/doc/tree/try.ipynb?token=test")
                page.get_by_text("| Idle").wait_for()  # a cell run before that is dropped
                yield page
            assert [to for to in asked if not to.startswith((url, "blob:", "data:"))] == []
        finally:
            server.terminate()


def run(page, number):
    cell = page.locator(".jp-CodeCell").nth(number)
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    return cell.locator(".jp-OutputArea-output")


def printed_by(page, number):
    output = run(page, number)
    expect(output).not_to_be_empty()  # its box comes a frame before its text
    return output.inner_text()


def trace(page, points):
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point, steps=4)
    page.mouse.up()


def test_a_dragged_line_and_a_lasso_are_read_back_in_python(lab):
    picture = run(lab, 0)
    box = picture.locator(".handle").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    trace(lab, [(x, y), (x, y - 60)])
    printed = printed_by(lab, 1)
    before, after, d_q = json.loads(printed.removeprefix("moved"))
    assert not np.allclose(before, after)
    expect(picture).to_contain_text(format_number(d_q))

    plot = run(lab, 2).locator("canvas").first
    plot.evaluate("plot => plot.scrollIntoView({ block: 'center' })")
    plot.hover()  # which waits until it stands still
    x, y, width, height = plot.bounding_box().values()
    corners = [(0.02, 0.02), (0.5, 0.02), (0.5, 0.98), (0.02, 0.98), (0.02, 0.05)]
    trace(lab, [(x + across * width, y + down * height) for across, down in corners])
    _, lassoed, _, everyone = printed_by(lab, 3).split()
    assert 0 < int(lassoed) < int(everyone)
