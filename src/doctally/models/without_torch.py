"""spaCy imports torch wherever that is installed, which costs seconds, though its small model never uses it."""

import sys
import traceback


class _Refusal:
    """A finder of modules. It looks at who is asking, since another thread may need torch at the same time."""

    @staticmethod
    def find_spec(name: str, *where: object) -> None:
        askers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(sys._getframe()))
        if name == "torch" and "thinc.compat" in askers:
            raise ModuleNotFoundError("spaCy does without torch here", name=name)


def hide_torch_from_spacy() -> None:
    """Only for Doctally's own processes, because a program that uses the library may want spaCy with torch."""
    sys.meta_path.insert(0, _Refusal())
