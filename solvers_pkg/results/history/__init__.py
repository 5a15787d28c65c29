"""Following solvers over many versions of their code: `vigw history`."""
