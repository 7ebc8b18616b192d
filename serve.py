"""The web app behind its password, if it has one. `doctally serve` runs this."""

import streamlit as st
from starlette.middleware import Middleware

from doctally.settings import Settings
from doctally.ui.gate import Gate

password = Settings().password
app = st.App("app.py", middleware=[Middleware(Gate, password.get_secret_value())] if password else [])
