import re

from ledcore.base.locations import APP_ROOT


def test_one_file_knows_streamlits_inner_modules_and_routes():
    inner = re.compile(r"^\s*(from streamlit\b|import streamlit\.)|_stcore", re.MULTILINE)
    files = [APP_ROOT / "app.py", *(APP_ROOT / "pages").rglob("*.py")]
    assert [file.name for file in files if inner.search(file.read_text("utf-8"))] == [
        "internals.py"
    ]
