#include "chip.cuh"

__global__ void step(int n, const float* __restrict__ T, const float* __restrict__ power,
                     float* __restrict__ next, float rate, float along, float down) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y, at = j * n + i;
  if (i >= n || j >= n) return;
  float own = T[at];
  float N = T[j + 1 < n ? at + n : at], S = T[j > 0 ? at - n : at];
  float E = T[i + 1 < n ? at + 1 : at], W = T[i > 0 ? at - 1 : at];
  next[at] = own + rate * (power[at] + (N + S - 2 * own) * along + (E + W - 2 * own) * along +
                           (AMBIENT - own) * down);
}

int main(int argc, char** argv) {
  expect_arguments(argc, 2, "n steps");
  int n = atoi(argv[1]), steps = atoi(argv[2]), cells = n * n;
  float *T = allocate<float>(cells), *next = allocate<float>(cells), *power = allocate<float>(cells);
  double h = SIDE / 1024;
  float rate = DT / (HEAT_PER_VOLUME * THICKNESS * h * h);
  float along = 2 * CONDUCTIVITY * THICKNESS, down = CONDUCTIVITY * h * h / THICKNESS;
  auto prepare = [&] { fill<<<tiles(n), TILE>>>(n, T, power); };
  double seconds = best_seconds(prepare, [&] {
    for (int t = 0; t < steps; t++) {
      step<<<tiles(n), TILE>>>(n, T, power, next, rate, along, down);
      std::swap(T, next);
    }
  });
  report_temperatures(seconds, T, cells);
}
