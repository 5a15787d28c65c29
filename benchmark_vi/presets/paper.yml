# The ADUCA paper's three experiments. Draw the curves against objective_work, in passes.
# gisette and SUSY are generated here, in their shapes; for the originals add
#   -d "libsvm[name=[a9a,gisette,SUSY]]"
objective: VI[tol=1e-6,budget=120]
dataset:
  - libsvm[name=a9a]
  - simulated[shape=[gisette,susy]]
solver:
  # The five methods, with and without the diagonal scaling.
  # ADUCA's rows also hold its step and its two local Lipschitz estimates.
  - ADUCA[variant=paper,scale=[True,False]]
  - CODER[scale=[True,False]]
  - CODER-LineSearch[scale=[True,False]]
  - PCCM[scale=[True,False]]
  - GRAAL[variant=paper,scale=[True,False]]
  # GRAAL as the paper's own program runs it.
  - GRAAL[variant=paper,phi=1.4285714,norm=euclidean]
  # The sweep over mu, and the two other parameter triples.
  - ADUCA[variant=paper,mu=[1e-5,1e-4,1e-3,1e-2]]
  - ADUCA[variant=paper,beta=0.7,rho=1.3,gamma=0.05]
  - ADUCA[variant=paper,beta=0.9,rho=1.1,gamma=0.3]
max-runs: 1000
no-timeout: true
plot: false
