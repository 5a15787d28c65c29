# One SLURM job for each run. Add slurm_partition and slurm_account if your site needs them,
# and "slurm_gres: gpu:1" for the gpu presets.
# Where there is no SLURM, submitit starts all the jobs on this machine without saying so.
backend: submitit
# A solver without a callback may take five times the budget.
slurm_time: "01:30:00"
slurm_cpus_per_task: 1
slurm_mem: 16G
slurm_array_parallelism: 32
