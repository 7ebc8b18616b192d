"""The planner for tables: it lists the plans that a table's own headers and values allow, and ranks them."""
