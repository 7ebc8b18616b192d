"""Change the last plan as a follow-up asks, and put the new plan into words."""
