#!/bin/bash
# One experiment in one allocation. From the project's folder, on the login node:
#
#   make CUDA_ARCH=sm_80 all harness     with your cluster's architecture
#   sbatch cluster/sweep.sbatch          add --partition or --account if your site needs them
#
#SBATCH --job-name=mytoy
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=2
#SBATCH --mem=6G
#SBATCH --time=10
set -eu

# If nvcc comes from a module, load it here too: module load cuda
./mylab sweep uniform:nonzeros=16M MU5=whole MU3=64,256,1024 --out "runs/job-$SLURM_JOB_ID"
