from solvers_pkg.results.render.benchopt_plots import LeaderboardPlot


class Plot(LeaderboardPlot):
    """The tables of `vigw report`."""
