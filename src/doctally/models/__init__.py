"""The built-in models: fetching them once, and running them."""
