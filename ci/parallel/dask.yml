# Worker processes on this machine, one run at a time in each.
backend: dask
dask_host: 127.0.0.1
dask_n_workers: 2
dask_threads_per_worker: 1
dask_dashboard_address: null
