# The regression gate's VI runs. The budget is never reached: runs end at tol or by
# max-runs, which counts rows, so the scores do not depend on the machine's speed.
objective: VI[tol=1e-6,budget=60]
dataset:
  - simulated[l1=0.0]
  - game
  - traffic
solver:
  - ADUCA[variant=[tuned,paper]]
  - Prox-SDCA-ADUCA-Newton
  - PDHG
  - Prox-SDCA
  - GradientProjection
  - LIBLINEAR
  - HiGHS[method=ipm]
n-repetitions: 3
max-runs: 55
no-cache: true
plot: false
