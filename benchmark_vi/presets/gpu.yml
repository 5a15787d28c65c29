# The first-order methods on one GPU, and ADUCA on that machine's CPU.
# Without a GPU the cupy rows are skipped, with the reason.
objective: VI[tol=1e-6,budget=10]
dataset:
  - simulated[shape=[gisette,susy]]
  - game[m=4000,n=4000]
solver:
  - ADUCA[variant=[tuned,paper],backend=[numba,cupy]]
  - ADUCA-Newton[backend=[numba,cupy]]
  - GRAAL[variant=paper,backend=cupy]
  - PDHG[backend=cupy]
max-runs: 1000
no-timeout: true
no-cache: true
plot: false
