"""The settings page."""

import streamlit as st

from doctally.ui import evaluation, frame, model_form, settings

with frame.page("Settings"):
    st.title("Settings", anchor=False)
    model, retrieval, files, measuring = st.tabs(["Language model", "Retrieval", "Files", "Evaluation"])
    with model:
        st.caption(
            "A language model writes fluent answers and judges conditions such as “finished”. Code still counts."
        )
        with st.container():  # its fields come and go, which would rebuild the form below and drop what is typed there
            model_form.show_language_model()
        st.subheader("Web search", anchor=False)
        settings.show_web_search()
    with retrieval:
        st.caption("These shape ordinary questions. A count always reads everything.")
        settings.show_tab("Retrieval")
    with files:
        st.caption("A file beyond these limits is refused.")
        settings.show_tab("Files")
    with measuring:
        evaluation.show_evaluation()
