# Public data, read from $VIGW_DATA or downloaded there.
objective: GW[budget=60]
dataset:
  - yeast[noise=[5,25]]
  - voles
  - network[name=[bio-celegans,ca-netscience,voles],removed=[0.0,0.05,0.2]]
  - partition[name=email-Eu-core]
  - snare_seq
  - meshes[name=[human,spot],n=800]
  - tu_graphs[name=[MUTAG,BZR]]
  - collection[name=[MUTAG,COX2,neurons],size=40]
  - qaplib[name=[chr12a,nug12,tai12b,lipa20a,bur26a,kra30a,ste36a,tai50a,lipa90a,sko100a,esc128,tai150b]]
solver:
  - iPG[variant=[tuned,paper]]
  - iPG[variant=tuned,n_starts=8]
  - POT-CG[n_starts=[1,8]]
  - SciPy-FAQ[n_starts=[1,8]]
  - FUGAL[mu=[0.1,0.5,1.0,2.0]]
  - CAJAL
  - POT-batch[epsilon=[0.01,0.1],inner=[10,50]]
  - POT-EPGD[epsilon=[0.0001,0.001,0.01]]
  - POT-PPA[epsilon=[0.001,0.01,0.1]]
  - POT-BAPG[epsilon=[0.001,0.01,0.1]]
  - POT-low-rank[rank=[10,50]]
  - ott-jax[epsilon=[0.001,0.01]]
n-repetitions: 3
max-runs: 1000
no-timeout: true
plot: false
