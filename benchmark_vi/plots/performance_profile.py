from solvers_pkg.results.render.benchopt_plots import ProfilePlot


class Plot(ProfilePlot):
    """The performance profile of `vigw report`."""
