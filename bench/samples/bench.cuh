// What the timed programs share. bench.scout is its twin.
#pragma once
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int ROUNDS = 3, BLOCK = 256;
const dim3 TILE(32, 8);

inline int blocks(int threads) { return (threads + BLOCK - 1) / BLOCK; }
inline dim3 tiles(int n, int layers = 1) { return dim3((n + 31) / 32, (n + 7) / 8, layers); }

// A number in [0, 1).
__device__ inline float noise(unsigned i, unsigned j, unsigned k) {
  unsigned bits = i * 73856093u ^ j * 19349663u ^ k * 83492791u;
  bits = (bits ^ bits >> 15) * 2246822519u;
  return float(bits >> 8) / 16777216;
}

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

inline void expect_arguments(int argc, int wanted, const char* usage) {
  if (argc == wanted + 1) return;
  fprintf(stderr, "arguments: %s\n", usage);
  exit(2);
}

template <class T> T* allocate(size_t count) {
  T* memory;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return memory;
}

template <class T> std::vector<T> download(const T* memory, size_t count) {
  std::vector<T> copy(count);
  check(cudaMemcpy(copy.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

template <class Term> double mean(size_t count, Term term) {
  double total = 0;
  for (size_t i = 0; i < count; i++) total += term(i);
  return total / count;
}

inline double seconds_when_idle() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <class Prepare, class Run> double best_seconds(Prepare prepare, Run run) {
  double best = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    prepare();
    double start = seconds_when_idle();
    run();
    best = std::min(best, seconds_when_idle() - start);
  }
  return best;
}

inline void report(double seconds, double first, double second) {
  printf("%.6f %.9g %.9g\n", seconds, first, second);
}
