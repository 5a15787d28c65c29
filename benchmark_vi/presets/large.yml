# Generated instances at full size. SUSY's shape is a matrix of 720 MB.
objective: VI[tol=1e-6,budget=120]
dataset:
  - simulated[shape=[gisette,susy]]
  - game[m=1000,n=1000]
  - huber[m=500,n=2000]
  - affine[n=2000]
  - affine[n=100000,density=1e-4]
solver:
  - ADUCA[variant=[tuned,paper]]
  - Prox-SDCA-ADUCA-Newton
  - ADUCA-Newton
  - GRAAL-Newton
  - CODER-LineSearch
  - GRAAL[variant=[tuned,paper]]
  - Extragradient[variant=[tuned,paper]]
  - PDHG
  - Prox-SDCA
  - HiGHS
n-repetitions: 3
max-runs: 1000
no-timeout: true
plot: false
