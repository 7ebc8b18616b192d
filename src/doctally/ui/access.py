"""What stands in front of the pages, and their own part in it."""

import streamlit as st
from starlette.middleware import Middleware

from doctally.settings import Settings
from doctally.ui.gate import COOKIE, Gate
from doctally.ui.origins import OwnPagesOnly
from doctally.ui.shared import shared
from doctally.ui.tokens import TokenGate

# The gate closes the socket of a sign-in that has ended. The tab then finds that out, and loads the form.
_RETURN_TO_FORM = """<script>
if (!window.signInWatch) {
  window.signInWatch = new MutationObserver(async () => {
    const reply = await fetch(location.pathname, {method: "HEAD", cache: "no-store"}).catch(() => null);
    if (reply?.status === 401) {
      window.signInWatch.disconnect();
      location.reload();
    }
  });
  window.signInWatch.observe(document.body, {subtree: true, attributeFilter: ["data-test-connection-state"]});
}
</script>"""


def guards(settings: Settings) -> list[Middleware]:
    """The outermost first."""
    gate = [Middleware(Gate, settings.password.get_secret_value())] if settings.password else []
    return [Middleware(OwnPagesOnly, has_password=bool(settings.password)), _api_behind_its_token(settings), *gate]


def _api_behind_its_token(settings: Settings) -> Middleware:
    if not settings.api_token:
        return Middleware(TokenGate)
    from doctally.api.app import api_app

    api = api_app(lambda: shared().workspace, on_added=lambda: shared().filler.start())
    return Middleware(TokenGate, api, settings.api_token.get_secret_value())


def show_sign_out() -> None:
    if gate := Gate.running:
        token = st.context.cookies.get(COOKIE, "")
        st.button(
            "Sign out", "sign-out", on_click=gate.sign_out, args=(token,), type="tertiary", icon=":material/logout:"
        )
        st.html(_RETURN_TO_FORM, unsafe_allow_javascript=True)
