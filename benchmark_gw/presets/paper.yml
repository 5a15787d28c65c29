# The iPG paper's table and epsilon sweep, with the tuned variant beside them.
# One run recovers the permutation or fails, so accuracy needs many instances.
objective: GW[budget=100]
dataset:
  - simulated[n=[100,200,300,400,500]]
solver:
  - iPG[variant=[tuned,paper,paper-accelerated]]
  - iPG-literal-step
  - POT-CG
  - POT-EPGD[epsilon=[0.001,0.01,0.1,1.0]]
  - POT-PPA[epsilon=[0.001,0.01,0.1,1.0]]
  - POT-BAPG[epsilon=[0.001,0.01,0.1,1.0]]
n-repetitions: 20
max-runs: 1000
no-timeout: true
plot: false
