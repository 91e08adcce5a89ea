// The kernel that people write by hand for heat flow: a thread per cell, data resident, buffers swapped.
// It prints what test/cases/speed/heat2d.scout prints with --time, and computes the same bits.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

__global__ void step(int n, const float *__restrict__ now, float *__restrict__ next) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= n || j >= n) return;
  size_t at = (size_t)j * n + i;
  float north = j + 1 < n ? now[at + n] : 0, south = j > 0 ? now[at - n] : 0;
  float east = i + 1 < n ? now[at + 1] : 0, west = i > 0 ? now[at - 1] : 0;
  next[at] = fmaf(0.25f, fmaf(-4, now[at], north + south + east + west), now[at]);
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

int main(int, char **argv) {
  int n = atoi(argv[1]), steps = atoi(argv[2]);
  std::vector<float> cells((size_t)n * n);
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) cells[(size_t)j * n + i] = 1 + (7 * i + 13 * j) % 29 / 32.0f;
  size_t bytes = cells.size() * sizeof(float);
  float *now, *next;
  check(cudaMalloc(&now, bytes));
  check(cudaMalloc(&next, bytes));
  check(cudaMemcpy(now, cells.data(), bytes, cudaMemcpyHostToDevice));

  dim3 block(32, 8), grid((n + 31) / 32, (n + 7) / 8);
  step<<<grid, block>>>(n, now, next); // loads the kernel
  check(cudaDeviceSynchronize());
  auto start = std::chrono::steady_clock::now();
  for (int t = 0; t < steps; t++) {
    step<<<grid, block>>>(n, now, next);
    std::swap(now, next);
  }
  check(cudaDeviceSynchronize());
  std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  printf("%.2f GCell/s\n", 1e-9 * n * n * steps / seconds.count());

  check(cudaMemcpy(cells.data(), now, bytes, cudaMemcpyDeviceToHost));
  unsigned long hash = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      unsigned bits;
      memcpy(&bits, &cells[(size_t)j * n + i], sizeof bits);
      hash += bits * (2 * (unsigned long)(i + 40503 * j) + 1);
    }
  printf("bits %lx\n", hash);
}
