#include "chip.cuh"

__global__ void step(int n, int layers, const float* __restrict__ T, const float* __restrict__ power,
                     float* __restrict__ next, float cx, float cz, float rate) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y, k = blockIdx.z;
  if (i >= n || j >= n) return;
  int at = (k * n + j) * n + i;
  float N = T[j + 1 < n ? at + n : at], S = T[j > 0 ? at - n : at];
  float E = T[i + 1 < n ? at + 1 : at], W = T[i > 0 ? at - 1 : at];
  float up = T[k + 1 < layers ? at + n * n : at], down = T[k > 0 ? at - n * n : at];
  next[at] = (1 - 2 * cx - 2 * cx - 3 * cz) * T[at] + cx * (E + W) + cx * (N + S) +
             cz * (up + down + AMBIENT) + rate * power[at];
}

int main(int argc, char** argv) {
  expect_arguments(argc, 3, "n layers steps");
  int n = atoi(argv[1]), layers = atoi(argv[2]), steps = atoi(argv[3]), cells = n * n * layers;
  float *T = allocate<float>(cells), *next = allocate<float>(cells), *power = allocate<float>(cells);
  double h = SIDE / n, C = HEAT_PER_VOLUME * THICKNESS * h * h;
  double Rx = 1 / (2 * CONDUCTIVITY * THICKNESS), Rz = THICKNESS / layers / (CONDUCTIVITY * h * h);
  auto prepare = [&] { fill<<<tiles(n, layers), TILE>>>(n, T, power); };
  double seconds = best_seconds(prepare, [&] {
    for (int t = 0; t < steps; t++) {
      step<<<tiles(n, layers), TILE>>>(n, layers, T, power, next, DT / (C * Rx), DT / (C * Rz), DT / C);
      std::swap(T, next);
    }
  });
  report_temperatures(seconds, T, cells);
}
