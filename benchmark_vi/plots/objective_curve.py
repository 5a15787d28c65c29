from solvers_pkg.results.render.benchopt_plots import CurvePlot


class Plot(CurvePlot):
    """Each score against time and work: the median over the repetitions."""
