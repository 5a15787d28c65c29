# Public data, read from $VIGW_DATA or downloaded there.
objective: VI[tol=1e-6,budget=20]
dataset:
  - libsvm[name=[a9a,phishing,ijcnn1,reuters],l1=[1e-4,0.0]]
  - libsvm[name=[german.numer,svmguide1]]
  - traffic[name=[SiouxFalls,Anaheim,Barcelona,Chicago-Sketch]]
solver:
  - ADUCA[variant=[tuned,paper]]
  - Prox-SDCA-ADUCA-Newton
  - ADUCA-Newton
  - GRAAL-Newton
  - CODER
  - CODER-LineSearch
  - PCCM
  - GRAAL[variant=[tuned,paper]]
  - Extragradient[variant=[tuned,paper]]
  - PDHG
  - Prox-SDCA
  - GradientProjection
  - LIBLINEAR
  - Clarabel
  - AequilibraE
n-repetitions: 3
max-runs: 1000
no-timeout: true
plot: false
