"""Which routes are alike, seen from these landmarks?"""

import streamlit as st

from ledcore.base.memo import Memo
from ledlab.pictures.trajectories.track_map import Moved, Picked, map_picture
from ledlab.pictures.trajectories.track_scene import TrackScene
from ledlab.pictures.trajectories.track_view import TrackView, script
from pages.state.remembering import remembered
from pages.trajectories import track_tabs
from pages.trajectories.map_controls import map_controls
from pages.trajectories.own_tracks import TrackLink, about_tracks, pick_tracks
from pages.widgets import layout
from pages.widgets.canvas_host import show_canvas
from pages.widgets.notices import input_errors
from pages.widgets.scene_controls import open_toolbar

FORMULA = r"""
Each landmark $q$ in $Q$ finds its nearest point $p_q(\gamma)$ on a track $\gamma$: the dashed
lines on the map.

**How far** compares the lengths of those lines, $v_q(\gamma) = \|q - p_q(\gamma)\|$:
$$
d_Q(\gamma, \gamma') = \sqrt{\frac{1}{|Q|} \sum_{q \in Q} (v_q(\gamma) - v_q(\gamma'))^2}
$$
With a reach $r$, each length $v$ counts as $r\,(1 - e^{-v/r})$.

**Nearest point** puts $\|p_q(\gamma) - p_q(\gamma')\|$ in place of that difference.

**Direction** replaces each track by straight segments of equal length, and takes the root mean
square of $d_Q$ between corresponding segments' directed lines, and between the lines across the
two ends. Only the landmarks' centre and spread matter to it.

In every form a track becomes one short vector, however many points it has. Longitude and
latitude are first projected to metres, about the tracks' own centre.
"""

layout.heading(
    "Trajectories",
    "$d_Q$ compares tracks as they are seen from a few landmarks (the rings). Drag one, and the "
    "nearest tracks follow.",
)
link = TrackLink.of_tab(TrackScene)
source = pick_tracks(link)
with open_toolbar(link):
    map_controls(link, source)

view, place = TrackView(source, link.scene, remembered("tracks/memo", None, Memo)), st.container()
if entry := link.entry:
    about_tracks(entry, source)
with place, input_errors(stop=True):
    view.check_size()
    show_canvas(
        "trajectories",
        map_picture(view),
        key="tracks/map",
        revision=(source.token, link.revision),
        on={
            Moved: lambda moved: link.update(landmarks=moved.landmarks),
            Picked: lambda picked: link.update(query=picked.id),
        },
    )

nearest, clusters, accuracy = layout.tabs(
    "tracks", ["Nearest tracks", "Clusters", "Accuracy"]
).values()
if nearest.open:
    with nearest:
        track_tabs.nearest_tab(view)
if clusters.open:
    with clusters:
        track_tabs.clusters_tab(view, link)
if accuracy.open:
    with accuracy, input_errors():
        track_tabs.accuracy_tab(view, link)

with st.expander("The formula"):
    st.markdown(FORMULA)
layout.show_code(script(view, clusters=bool(clusters.open)))
