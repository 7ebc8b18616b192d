"""From a file to its rows in the library. Any process may prepare a file, and only the library's own stores it."""
