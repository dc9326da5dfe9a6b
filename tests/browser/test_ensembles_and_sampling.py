import contextlib
import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.live_app import settle
from ledlab.pictures.ensembles.ensemble_scene import EnsembleScene
from ledlab.pictures.points.point_scene import PointChoice
from pages.sampling.sampling_scene import SamplingScene
from pages.state.scene import encode


def figure(page, name):
    return page.locator(f"[data-figure={name}]")


def numbers(text):
    return [float(number) for number in re.findall(r"\d[\d.]*(?:e-?\d+)?", text.replace(",", ""))]


def printed_by_shown_code(page):
    """Each line's numbers, by the words before its colon."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(page.get_by_test_id("stCode").locator("code").last.text_content(), {})
    found = {}
    for line in printed.getvalue().splitlines():
        name, values = line.split(":")
        found.setdefault(name, []).extend(numbers(values))
    return found


@contextlib.contextmanager
def heard_by_python(page):
    before = page.url
    yield
    page.wait_for_url(lambda url: url != before)
    settle(page)


def drag(page, name, dx, dy, watched):
    """Drag a handle in four moves, and return what a figure reads after each."""
    box = page.get_by_role("button", name=name).bounding_box()
    x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
    page.mouse.move(x, y)
    page.mouse.down()
    readings = []
    for step in (0.25, 0.5, 0.75, 1):
        page.mouse.move(x + step * dx, y + step * dy)
        readings.append(figure(page, watched).inner_text())
    with heard_by_python(page):
        page.mouse.up()
    return readings


def assert_equal_to_python(page):
    python = printed_by_shown_code(page)
    shown = [figure(page, name).inner_text() for name in ("share", "error", "interval")]
    percents = [100 * value for value in python["share, error, interval"]]
    assert numbers(" ".join(shown)) == pytest.approx(percents, abs=0.051)
    assert numbers(figure(page, "density").inner_text()) == pytest.approx(
        python["density"], abs=6e-4
    )
    nearest = numbers(figure(page, "nearest-d_q").inner_text())
    assert nearest[:5] == python["near"][::2]
    assert nearest[5:] == pytest.approx(python["near"][1::2], rel=0.05)


@pytest.mark.drags
def test_dragging_is_live_equals_python_and_survives_in_the_link(visit):
    page = visit("ensembles")
    start = figure(page, "equation").inner_text()
    page.get_by_text("Show the code").click()
    page.get_by_role("heading", name="Ensembles").scroll_into_view_if_needed()
    assert len(set(drag(page, "Left end of your line", 0, -80, "density"))) == 4
    assert len(set(drag(page, "Radius of the ball", -40, 0, "share"))) == 4
    assert_equal_to_python(page)

    dragged = [figure(page, name).inner_text() for name in ("equation", "share")]
    page.reload()
    expect(figure(page, "equation")).to_have_text(dragged[0])
    expect(figure(page, "share")).to_have_text(dragged[1])
    page.get_by_role("button", name="Reset").click()
    expect(figure(page, "equation")).to_have_text(start)


@pytest.mark.drags
def test_a_plane_follows_the_pointer_and_the_keys_on_its_maps(visit):
    scene = EnsembleScene(PointChoice("trees"), resampling="bootstrap", count=150, standardise=True)
    page = visit(f"ensembles?scene={encode(scene)}")
    handle = page.get_by_role("button", name="Your model on the d_Q map")
    before = handle.bounding_box()
    assert len(set(drag(page, "Your model on the d_Q map", 40, -30, "density"))) > 2
    after = handle.bounding_box()
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((40, -30), abs=1)
    with heard_by_python(page):
        page.get_by_role("button", name="Your model on the dual-Euclidean map").press(
            "Shift+ArrowUp"
        )
    page.get_by_text("Show the code").click()
    assert_equal_to_python(page)


def test_only_the_main_button_moves_your_line_to_a_dot(visit):
    page = visit("ensembles")
    start = figure(page, "equation").inner_text()
    box = page.locator(".peak").nth(1).bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(*middle, button="right")
    assert figure(page, "equation").inner_text() == start
    page.mouse.click(*middle)
    expect(figure(page, "equation")).not_to_have_text(start)


def test_a_plot_is_painted_again_in_a_new_theme(visit):
    page = visit("ensembles", color_scheme="light")
    dots = page.locator(".area canvas").nth(1).element_handle()
    light = dots.evaluate("canvas => canvas.toDataURL()")
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("([canvas, light]) => canvas.toDataURL() !== light", arg=[dots, light])


def test_the_online_sampler_plays_and_a_sample_downloads(visit):
    page = visit(f"sampling?scene={encode(SamplingScene(view='online', seen=700))}")
    with heard_by_python(page):
        page.get_by_role("button", name="Next point").click()
    expect(figure(page, "seen")).to_have_text("701")
    page.get_by_role("button", name="Play").click()
    expect(figure(page, "seen")).not_to_have_text("701")
    with heard_by_python(page):
        page.get_by_role("button", name="Pause").click()
    page.get_by_text("Show the code").click()
    shown = [numbers(figure(page, name).inner_text())[0] for name in ("kept", "median", "exact")]
    assert shown == pytest.approx([v for (v,) in printed_by_shown_code(page).values()], abs=0.5)

    page.get_by_text("A sample", exact=True).click()
    with page.expect_download() as download:
        page.locator(".st-key-sampling-sample-file button").first.click()
    sample = pd.read_csv(download.value.path())
    expect(page.get_by_text(f"{len(sample)} of 2,930")).to_be_visible()
    assert sample["sample weight"].sum() == pytest.approx(1, abs=0.25)
