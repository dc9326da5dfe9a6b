"""The commands that start the app, with Streamlit replaced by a run of the app in this process."""

import os
import runpy
import subprocess
import sys
from unittest import mock

import pytest
from click.testing import CliRunner
from streamlit.testing.v1 import AppTest

import ledcore
from ledcore.base.locations import APP_ROOT
from ledcore.cli import SUBCOMMANDS, main
from pages.server import hosting
from pages.server.visitors import Visitor

ROWS = "".join(f"{n};{'ab'[n % 2]};{'xy'[n // 10]};word{n % 2} and {n}\n" for n in range(20))


@pytest.fixture
def ledlab(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(runpy, "run_module", lambda *given, **options: None)
    monkeypatch.setattr(hosting, "is_personal", lambda: True)
    with mock.patch.dict(os.environ):
        yield lambda *arguments: CliRunner().invoke(main, arguments)


def opened(title):
    page = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=180).run()
    assert not page.exception and page.title[0].value == title
    return page


def test_a_dataset_opens_on_data_with_its_reading_flags(ledlab, tmp_path, workspace_of):
    (tmp_path / "notes.csv").write_text(f"id;label;mood;text\n{ROWS}")
    result = ledlab("--port", "9000", "open", "notes.csv", "--label-column", "mood")
    assert result.exit_code == 0 and "--server.port=9000" in sys.argv
    page = opened("Data")
    assert [entry.name for entry in workspace_of(page).entries()] == ["notes.csv"]
    work = workspace_of(page)
    assert set(work.shown(work.entries()[0].id).dataset().labels) == {"x", "y"}


def test_only_the_owner_gets_the_file(ledlab, tmp_path, run_page, workspace_of):
    (tmp_path / "line.csv").write_text("x,y\n1,2\n2,3\n3,5")
    assert ledlab("open", "line.csv").exit_code == 0
    assert not workspace_of(run_page("home", Visitor())).entries()
    assert workspace_of(opened("Lines and planes")).entries()[0].kind == "points"


def test_a_model_opens_on_train_whatever_its_name(ledlab, toy_datasets, study_of):
    ledcore.train(toy_datasets["texts"]).save("last week.zip")
    assert ledlab("open", "last week.zip").exit_code == 0
    assert study_of(opened("Train")).name == "last week.zip"


def test_work_goes_to_the_folder_that_is_named(ledlab, tmp_path):
    assert ledlab("--host", "0.0.0.0", "--data-dir", "class/work").exit_code == 0
    assert hosting.data_folder() == tmp_path / "class" / "work"
    assert ledlab("--no-keep").exit_code == 0 and hosting.data_folder() is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["open", "missing.csv"], "does not exist"),
        (["open", "cut.ledlab"], "cut.ledlab"),
        (["--host", "0.0.0.0", "open", "cut.ledlab"], "this computer only"),
        (["--data-dir", "cut.ledlab/work"], "cut.ledlab"),
        (["--data-dir", "work", "--no-keep"], "not both"),
    ],
)
def test_bad_input_starts_no_server(ledlab, tmp_path, arguments, cause):
    (tmp_path / "cut.ledlab").write_bytes(b"PK\x03\x04")
    result = ledlab(*arguments)
    assert result.exit_code == 2 and cause in result.stderr and not sys.argv


def test_help_lists_every_subcommand_and_imports_none():
    modules = (APP_ROOT / "ledcore" / "cli").glob("*.py")
    assert {m.stem for m in modules if "\ndef command(" in m.read_text("utf-8")} == set(SUBCOMMANDS)
    script = (
        "import sys; from ledcore.cli import main; main(['--help'], standalone_mode=False);"
        "assert 'numpy' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=APP_ROOT, text=True)
    assert all(f"\n  {name} " in printed for name in SUBCOMMANDS)
