"""Words, amounts and dates: the one place where text is compared and typed."""
