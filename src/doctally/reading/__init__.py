"""File -> blocks that keep their page, position, style and place in the section tree."""
