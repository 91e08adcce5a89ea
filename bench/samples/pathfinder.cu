#include "bench.cuh"

__global__ void fill(int columns, int* wall) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y;
  if (i < columns) wall[size_t(j) * columns + i] = int(10 * noise(i, j, 0));
}

__global__ void step(int columns, const int* __restrict__ row, const int* __restrict__ cost,
                     int* __restrict__ next) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < columns) next[i] = row[i] + min(cost[i], min(cost[max(i - 1, 0)], cost[min(i + 1, columns - 1)]));
}

int main(int argc, char** argv) {
  expect_arguments(argc, 2, "columns rows");
  int columns = atoi(argv[1]), rows = atoi(argv[2]);
  int* wall = allocate<int>(size_t(columns) * rows);
  int *cost = allocate<int>(columns), *next = allocate<int>(columns);
  auto prepare = [&] { fill<<<dim3(blocks(columns), rows), BLOCK>>>(columns, wall); };
  double seconds = best_seconds(prepare, [&] {
    check(cudaMemsetAsync(cost, 0, columns * sizeof(int)));
    for (size_t row = 0; row < rows; row++) {
      step<<<blocks(columns), BLOCK>>>(columns, wall + row * columns, cost, next);
      std::swap(cost, next);
    }
  });
  auto result = download(cost, columns);
  int least = *std::min_element(result.begin(), result.end());
  report(seconds, least, mean(columns, [&](int i) { return result[i]; }));
}
