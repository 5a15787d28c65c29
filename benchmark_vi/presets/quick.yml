# Generated and bundled data only: a first leaderboard, offline.
objective: VI[tol=1e-6,budget=0.3]
dataset:
  - simulated
  - breast_cancer[l1=0.0]
  - traffic
  - game
  - affine
solver:
  - ADUCA[variant=[tuned,paper]]
  - Prox-SDCA-ADUCA-Newton
  - CODER
  - Extragradient[variant=tuned]
  - GRAAL[variant=[tuned,paper]]
  - PDHG
  - Prox-SDCA
  - GradientProjection
  - LIBLINEAR
n-repetitions: 3
max-runs: 1000
no-cache: true
plot: false
