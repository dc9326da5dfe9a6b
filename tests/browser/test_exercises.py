"""Each exercise is unsolved at its start, and is solved here with the student's own controls."""

import re

from playwright.sync_api import expect

from benchmarks.live_app import settle
from ledlab.pictures.lessons.lesson_scenes import LessonsScene
from ledlab.pictures.lessons.ready_exercises import EXERCISES
from pages.state.scene import encode

# Presses whichever arrow key, on whichever handle, brings the bounded goals nearest.
NUDGE = """(handles, goals) => {
  const values = handles[0].getRootNode().host.getRootNode().querySelectorAll(".now");
  const miss = () => goals.reduce((sum, [sign, bound], i) =>
    sum + Math.max(0, sign * (values[i].dataset.value / bound - 1) + 0.02) ** 2, 0);
  const press = (node, key) => ["keydown", "keyup"].map((type) =>
    node.dispatchEvent(new KeyboardEvent(type, { key: `Arrow${key}` })));
  const keys = [["Up", "Down"], ["Down", "Up"], ["Left", "Right"], ["Right", "Left"]];
  for (let round = 0; round < 150 && miss() !== 0; round++) {
    for (const node of handles) for (const [key, back] of keys) {
      const before = miss();
      press(node, key);
      if (miss() >= before) press(node, back);
    }
  }
}"""


def solutions(page):
    def click(*names):
        for name in names:
            page.get_by_role("button", name=name, exact=True).click()

    def press(name, key, times=1):
        for _ in range(times):
            page.get_by_role("slider", name=name).press(key)

    def chance(step, percent):
        page.get_by_role("spinbutton", name=f"from {step}").fill(str(percent))
        page.keyboard.press("Enter")

    def nudge(name, task):
        goals = [[1 if g.relation == "under" else -1, g.bound] for g in task.goals if g.is_bounded]
        page.get_by_role("button", name=re.compile(name)).evaluate_all(NUDGE, goals)

    links = "red orange orange lime green mint mint cyan blue violet violet pink"
    return {
        "Half the move": lambda _: (
            press("Bin A of x", "Shift+ArrowDown", 2),
            press("Bin A of x", "ArrowDown", 5),
        ),
        "Only the arrows": lambda _: (chance("A to C", 5), chance("B to C", 5)),
        "A rare step": lambda _: press("from C to D", "ArrowUp"),
        "The best detour": lambda _: press("Bin B of z", "Shift+ArrowDown"),
        "A new neighbour": lambda _: chance("B to A", 5),
        "Watch it learn": lambda _: click("Play"),
        "Learning nonsense": lambda _: (click("Shuffle labels"), press("Step", "End")),
        "Be the solver": lambda _: click(*links.split(), "black", "grey", "grey", "white"),
        "The same job": lambda task: nudge("Handle . of B", task),
        "Near, yet far": lambda task: (tilt(page), nudge("Handle . of B|Move B", task)),
        "Far, yet near": lambda task: nudge("Slope and intercept of C", task),
        "Where is zero?": lambda task: nudge("The origin", task),
        "Tell them apart": lambda task: (click("Choose a point"), nudge("The chosen point", task)),
    }


def tilt(page):
    """A vertical line has no dual-Euclidean distance to go by."""
    handles = page.get_by_role("button", name=re.compile("Handle . of B")).all()
    min(handles, key=lambda handle: handle.bounding_box()["y"]).press("ArrowLeft")


def test_every_exercise_starts_unsolved_and_can_be_solved(visit):
    page = visit("lessons", viewport={"width": 1280, "height": 800})
    card, solve = page.locator(".task"), solutions(page)
    for done, task in enumerate(exercise.task for exercise in EXERCISES):
        expect(page.get_by_role("main", name=task.title)).to_be_visible()
        if prediction := task.prediction:
            expect(page.locator(".under-task")).to_have_attribute("inert", "")
            card.get_by_role("button").nth(prediction.right).click()
        assert card.locator(".goal:not(.met)").count(), task.title
        expect(page.get_by_text(f"{done} of {len(EXERCISES)} solved")).to_be_visible()
        solve[task.title](task)
        expect(card).to_contain_text("Solved, as you predicted." if prediction else "Solved.")
        if task is not EXERCISES[-1].task:
            card.get_by_role("button", name="Next").click()

    settle(page)
    page.reload()
    expect(page.get_by_role("main", name=task.title)).to_be_visible()
    expect(page.get_by_text(f"{len(EXERCISES)} of {len(EXERCISES)} solved")).to_be_visible()


def test_moving_what_must_stay_does_not_count(visit):
    page = visit("lessons")
    page.get_by_label("Scene", exact=True).select_option(label="9. The same job")
    handles = page.get_by_role("button", name=re.compile("Handle . of A"))
    handles.evaluate_all(NUDGE, [[1, 0.2]])
    expect(page.locator(".goal > b")).to_have_text(["✓", "○", "✓"])


def test_on_a_phone_a_lessons_numbers_stick_beneath_the_apps_bar(visit):
    scene = LessonsScene(number=len(EXERCISES) - 1)
    page = visit(f"lessons?scene={encode(scene)}", viewport={"width": 390, "height": 800})
    bar = page.get_by_test_id("stHeader").bounding_box()
    expect(page.locator(".readout")).to_have_css("top", f"{bar['height']:g}px")
