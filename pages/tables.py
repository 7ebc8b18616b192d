"""The tables page."""

import streamlit as st

from doctally.ui import frame, grids

with frame.page("Tables") as workspace:
    st.title("Tables", anchor=False)
    grids.show_page(workspace.documents())
