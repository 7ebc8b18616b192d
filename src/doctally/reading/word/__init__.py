"""DOCX. Its XML is walked directly, as python-docx's text leaves out much of what Word shows."""

from doctally.reading.word.document import read_docx

__all__ = ["read_docx"]
