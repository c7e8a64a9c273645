// Programs include this for its clock. The CPU back end has one host thread.
#pragma once

#include <time.h>  // NOLINT

inline double omp_get_wtime() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

#define MYTOY_NO_THREADS __attribute__((error("OpenMP needs a GPU: the CPU back end lacks it")))
MYTOY_NO_THREADS int omp_get_thread_num();
MYTOY_NO_THREADS int omp_get_num_threads();
MYTOY_NO_THREADS int omp_get_max_threads();
MYTOY_NO_THREADS int omp_get_num_procs();
MYTOY_NO_THREADS void omp_set_num_threads(int count);
MYTOY_NO_THREADS void omp_set_dynamic(int allowed);
