"""Words and signs that several steps look for."""

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
FILE_WORDS = "document file pdf"
# Pieces of patterns
YEAR = r"(?:19|20)\d\d"
CURRENCY_SIGN = "[$£€¥₹]"
HONORIFICS = "Mr|Mrs|Ms|Mx|Dr|Prof"
OPENERS = "and|so|then|ok|okay|also"  # with which a follow-up may start
REQUESTS = "please|can you|could you|would you"
