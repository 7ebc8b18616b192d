"""What stands in front of the pages, and their own part in it."""

import streamlit as st
from starlette.middleware import Middleware

from doctally.errors import DoctallyError
from doctally.settings import Settings
from doctally.ui.gate import COOKIE, Gate
from doctally.ui.origins import LOCALHOST, OwnPagesOnly, refusal
from doctally.ui.shared import shared
from doctally.ui.text import show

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
    own_pages_only = Middleware(OwnPagesOnly, has_password=bool(settings.password))
    if not settings.password:
        return [own_pages_only]
    return [own_pages_only, Middleware(Gate, settings.password.get_secret_value())]


def stop_unless_allowed() -> None:
    """A page that is started with `streamlit run` has no guards in front of it."""
    try:
        if Gate.running:
            return
        if shared().given.password or st.get_option("server.address") not in (None, *LOCALHOST):
            raise DoctallyError("Start Doctally with `doctally serve`. Any host but localhost needs DOCTALLY_PASSWORD.")
        client = st.context.ip_address or "localhost"  # Streamlit gives none for this machine
        if st.context.headers and (reason := refusal(st.context.headers, client, has_password=False)):
            raise DoctallyError(reason)
    except DoctallyError as error:
        show(("error", str(error)))
        st.stop()


def show_sign_out() -> None:
    if gate := Gate.running:
        token = st.context.cookies.get(COOKIE, "")
        st.button(
            "Sign out", "sign-out", on_click=gate.sign_out, args=(token,), type="tertiary", icon=":material/logout:"
        )
        st.html(_RETURN_TO_FORM, unsafe_allow_javascript=True)
