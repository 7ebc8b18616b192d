"""PDF -> characters -> lines -> columns and tables -> paragraphs -> blocks."""
