"""Traffic equilibrium, with its path generation and gradient projection."""
