"""The web app behind its guards. `doctally serve` runs this."""

import streamlit as st

from doctally.settings import Settings
from doctally.ui.access import guards

app = st.App("app.py", middleware=guards(Settings()))
