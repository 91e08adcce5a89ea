// What hotspot and hotspot3D share.
#pragma once
#include "bench.cuh"

constexpr double SIDE = 0.016, THICKNESS = 0.0005, CONDUCTIVITY = 100, HEAT_PER_VOLUME = 0.5 * 1.75e6;
constexpr double DT = 0.001 * HEAT_PER_VOLUME * THICKNESS / 3e6;
constexpr float AMBIENT = 80;

__global__ void fill(int n, float* T, float* power) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y, k = blockIdx.z;
  if (i >= n || j >= n) return;
  T[(k * n + j) * n + i] = 323 + 20 * noise(i / 16, j / 16, k);
  power[(k * n + j) * n + i] = 7e-4f * noise(i / 64, j / 64, k + 1);
}

inline void report_temperatures(double seconds, const float* on_device, size_t cells) {
  auto T = download(on_device, cells);
  double average = mean(cells, [&](size_t at) { return T[at]; });
  report(seconds, average, mean(cells, [&](size_t at) { return (T[at] - average) * (T[at] - average); }));
}
