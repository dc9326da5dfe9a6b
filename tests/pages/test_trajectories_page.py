import ast
import json

import pytest

from ledcore import sample_path
from ledcore.files.tracks import track_files
from ledcore.geometry.trajectories import nearest_tracks
from ledlab.pictures.trajectories import track_map
from ledlab.pictures.trajectories.track_scene import TrackScene
from pages.state.scene import decode, encode

HARBOUR = b"""boat;t;a;b;kind
<b>Ada</b>;2;1,5;0;ferry
<b>Ada</b>;1;0;0;ferry
*Bo*;1;0;1;ferry
*Bo*;2;1,5;1;ferry
Cy;1;9;9;tug
Di;1;9;8;tug
Di;2;8;8;tug
"""


def widget(elements, label):
    (found,) = [each for each in elements if each.label == label]
    return found


def open_tab(page, name):
    page.session_state["choices"]["tracks/tab"] = name
    assert not page.run().exception


def upload(page, name, data):
    if not page.file_uploader:
        page.button(key="add-own").click().run()
    page.file_uploader[0].set_value([(name, data, "text/plain")]).run()
    assert not page.exception


def nearest_table(page):
    return next(table.value for table in page.dataframe if "track" in table.value)


def texts(page):
    return " ".join([*(t.value for t in page.text), *(h.proto.body for h in page.get("html"))])


def assert_code_matches(page, printed):
    *lines, scores = printed.splitlines()
    names, distances = zip(*(line.rsplit(" ", 1) for line in lines), strict=True)
    shown = nearest_table(page)
    assert list(names) == shown["track"].tolist()
    assert list(map(float, distances)) == pytest.approx(shown.iloc[:, 1].tolist())
    open_tab(page, "Accuracy")
    bars = json.loads(page.get("plotly_chart")[0].proto.spec)["data"][0]
    assert bars["x"][:4] == pytest.approx(list(ast.literal_eval(scores).values()))


def test_a_link_opens_its_scene_and_the_code_gives_its_numbers(
    run_page, run_shown_code, monkeypatch
):
    monkeypatch.setattr(nearest_tracks, "MOST_SCORED", 150)
    scene = TrackScene("Sandy 2012", ((-70, 40), (-80, 25.5)), legs=2, reach=900.0, neighbours=3)
    page = run_page("trajectories", scene=encode(scene))
    assert widget(page.selectbox, "Find tracks like").value == "Sandy 2012"
    assert "Sandy 2012" not in nearest_table(page)["track"].tolist()
    assert_code_matches(page, run_shown_code(page))


def test_generated_landmarks_reach_the_url_and_reset_clears_it(run_page):
    page = run_page("trajectories")
    before = nearest_table(page)
    widget(page.button, "Where tracks go").click().run()
    scene = decode(page.query_params["scene"], TrackScene)
    assert len(scene.landmarks) == 20
    assert all(-100 < lon < -10 and 8 < lat < 60 for lon, lat in scene.landmarks)
    assert not nearest_table(page).equals(before)
    widget(page.button, "At random").click().run()
    widget(page.selectbox, "Find tracks like").set_value("Sandy 2012").run()
    widget(page.button, "Undo").click().run()
    undone = decode(page.query_params["scene"], TrackScene)
    assert (undone.landmarks, undone.query) == (scene.landmarks, "Sandy 2012")
    widget(page.button, "Reset").click().run()
    assert "scene" not in page.query_params
    assert nearest_table(page).equals(before)


def test_clusters_hold_every_storm_and_the_code_finds_them(run_page, run_shown_code):
    scene = TrackScene(form="directed", colouring="cluster", clusters=3, clustering="k-center")
    page = run_page("trajectories", scene=encode(scene))
    open_tab(page, "Clusters")
    sizes = page.dataframe[0].value["tracks"]
    assert (len(sizes), sizes.sum()) == (3, 654)
    shown = [f"{n} tracks around {id_}" for n, id_ in page.dataframe[0].value.values[:, 1:3]]
    assert run_shown_code(page).splitlines()[-3:] == shown


def test_an_upload_is_corrected_reproduced_and_kept_out_of_the_url(
    run_page, run_shown_code, tmp_path
):
    page = run_page("trajectories")
    page.session_state["choices"]["tracks/fold"] = True
    upload(page, "harbour.csv", HARBOUR)
    assert widget(page.selectbox, "Track id").value == ("boat",)
    assert nearest_table(page)["track"][0] == "*Bo*"
    widget(page.selectbox, "Coordinates").set_value(True).run()
    assert nearest_table(page).columns[1] == "distance (km)"
    widget(page.button, "At random").click().run()
    public = decode(page.query_params["scene"], TrackScene)
    assert (public.query, public.landmarks) == ("", TrackScene().landmarks)
    (tmp_path / "harbour.csv").write_bytes(HARBOUR)
    assert_code_matches(page, run_shown_code(page))


def test_dates_that_read_two_ways_are_asked_about_with_both_previews(run_page, canvases):
    rows = ["a,01/02/2024,0,0", "a,02/01/2024,1,0", "b,03/04/2024,0,1", "b,04/03/2024,2,1"]
    upload(page := run_page("trajectories"), "t.csv", "\n".join(["id,time,x,y", *rows]).encode())
    assert page.subheader[0].value == "One question about your file"
    firsts = [table.value["time"].iloc[0] for table in page.dataframe[:2]]
    assert firsts == ["2024-02-01", "2024-01-02"]
    page.button(key="tracks/reading/answer/1").click().run()
    assert canvases(page, "trajectories") and not page.exception


def test_a_table_is_parsed_again_only_for_another_layout(run_page, monkeypatch):
    parses, read_table = [], track_files.read_table

    def counting(file, **layout):
        if file.name == "harbour.csv":
            parses.append(layout)
        return read_table(file, **layout)

    monkeypatch.setattr(track_files, "read_table", counting)
    page = run_page("trajectories")
    page.session_state["choices"]["tracks/fold"] = True
    upload(page, "harbour.csv", HARBOUR)
    widget(page.selectbox, "Coordinates").set_value(True).run()
    widget(page.selectbox, "Label").set_value("").run()
    widget(page.checkbox, "Keep stray points").check().run()
    assert nearest_table(page).columns[1] == "distance (km)" and parses == [{}]
    widget(page.selectbox, "Decimal mark").set_value(",").run()
    assert parses == [{}, {"decimal": ","}]


def test_more_files_join_the_tracks_and_leave_the_scene(run_page, canvases):
    page = run_page("trajectories")
    upload(page, "storms.gpx", sample_path("formats/tracks.gpx").read_bytes())
    widget(page.selectbox, "Find tracks like").select_index(3).run()
    widget(page.button, "At random").click().run()
    before, (drawn,) = nearest_table(page), canvases(page, "trajectories")
    assert drawn["caption"].startswith("storms.gpx, 8 tracks")
    upload(page, "broken.gpx", b"<gpx><trk>")
    assert "broken.gpx is damaged" in texts(page)
    assert nearest_table(page).equals(before)
    page.switch_page("pages/hitting_times/page.py").run()
    page.switch_page("pages/trajectories/page.py").run()
    upload(page, "storms.gpx", b'<gpx><rte><rtept lat="20" lon="-60"/></rte></gpx>')
    (now,) = canvases(page, "trajectories")
    assert sorted(now["ids"]) == sorted([*drawn["ids"], "storms (again)"])
    assert now["landmarks"] == drawn["landmarks"]
    assert now["ids"][now["query"]] == drawn["ids"][3]
    widget(page.selectbox, "File").set_value("storms (again).gpx").run()
    widget(page.button, "Remove this file").click().run()
    newer = sample_path("formats/tracks.gpx").read_bytes().replace(b"</gpx>", b" </gpx>")
    upload(page, "storms.gpx", newer)
    assert canvases(page, "trajectories")[0]["ids"] == drawn["ids"]


def test_a_link_over_her_tracks_tells_another_reader_so(run_page):
    page = run_page("trajectories")
    upload(page, "harbour.csv", HARBOUR)
    assert "A link to this page leaves them out" in texts(page)
    assert "does not carry" in texts(run_page("trajectories", **page.query_params))
    assert "does not carry" in texts(run_page("trajectories", tracks="left-out"))


def test_one_unlabelled_point_works_in_every_tab(run_page):
    page = run_page("trajectories")
    upload(page, "here.gpx", b'<gpx><rte><rtept lat="90" lon="0"/></rte></gpx>')
    assert nearest_table(page).empty
    open_tab(page, "Clusters")
    open_tab(page, "Accuracy")
    assert "at least two classes" in texts(page)


def test_a_large_set_is_reduced_for_the_map_alone(run_page, canvases, monkeypatch):
    whole = nearest_table(run_page("trajectories"))
    monkeypatch.setattr(track_map, "MOST_TRACKS", 50)
    monkeypatch.setattr(track_map, "MOST_POINTS", 500)
    page = run_page("trajectories")
    assert "with fewer points" in canvases(page, "trajectories")[0]["caption"]
    assert nearest_table(page).equals(whole)
