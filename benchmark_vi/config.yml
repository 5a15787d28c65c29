# benchopt's bar chart, box plot and table need every score in every row, and time each
# solver to its own best value, so they are left out.
plots:
  - objective_curve
  - leaderboard
  - performance_profile
