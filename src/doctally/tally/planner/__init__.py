"""The built-in planner: shortlist the sets, bind the question's words to each, rank, and write the plan."""
