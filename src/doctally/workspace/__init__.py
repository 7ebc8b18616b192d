"""What the web app does with a library, apart from showing it. None of it is public."""
