"""What a language model would add, for those who have none on."""

from doctally.answer import Answer

AT_FIRST = "With a language model, more counts are right, and you can ask in any language."
AFTER_A_DOUBT = "A language model would read the text itself, and get more counts like this right."
_DOUBTS = {"uncertain_choice", "condition_not_applied", "not_counted"}


def model_would_help(answer: Answer) -> bool:
    """Whether an answer is a doubtful count that was made without a language model."""
    return "llm" not in answer.trace and any(warning.code in _DOUBTS for warning in answer.warnings)
