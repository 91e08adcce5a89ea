#include "bench.cuh"

constexpr int CORNER = 128;
constexpr float LAMBDA = 0.5f;

__global__ void fill(int n, float* J) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < n && j < n) J[j * n + i] = expf(0.7f * noise(i / 128, j / 128, 0) + 0.3f * noise(i, j, 1));
}

// One block of 1024 threads. The result stays on the device, so that no step waits for the host.
__global__ void measure_speckle(int n, const float* __restrict__ J, float* speckle) {
  __shared__ double total[1024], squares[1024];
  int me = threadIdx.x;
  total[me] = squares[me] = 0;
  for (int at = me; at < CORNER * CORNER; at += 1024) {
    float value = J[at / CORNER * n + at % CORNER];
    total[me] += value;
    squares[me] += value * value;
  }
  for (int half = 512; half > 0; half /= 2) {
    __syncthreads();
    if (me < half) total[me] += total[me + half], squares[me] += squares[me + half];
  }
  if (me == 0) *speckle = squares[0] * CORNER * CORNER / (total[0] * total[0]) - 1;
}

__global__ void find_coefficients(int n, const float* __restrict__ J, const float* __restrict__ speckle,
                                  float* __restrict__ c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y, at = j * n + i;
  if (i >= n || j >= n) return;
  float own = J[at], q0 = *speckle;
  float dN = J[j + 1 < n ? at + n : at] - own, dS = J[j > 0 ? at - n : at] - own;
  float dE = J[i + 1 < n ? at + 1 : at] - own, dW = J[i > 0 ? at - 1 : at] - own;
  float G = (dN * dN + dS * dS + dW * dW + dE * dE) / (own * own), L = (dN + dS + dW + dE) / own;
  float q2 = (G / 2 - L * L / 16) / ((1 + L / 4) * (1 + L / 4));
  c[at] = __saturatef(1 / (1 + (q2 - q0) / (q0 * (1 + q0))));
}

__global__ void diffuse(int n, const float* __restrict__ J, const float* __restrict__ c,
                        float* __restrict__ next) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y, at = j * n + i;
  if (i >= n || j >= n) return;
  int N = j + 1 < n ? at + n : at, S = j > 0 ? at - n : at;
  int E = i + 1 < n ? at + 1 : at, W = i > 0 ? at - 1 : at;
  float own = J[at];
  next[at] = own + LAMBDA / 4 * (c[at] * (J[N] - own) + c[S] * (J[S] - own) +
                                 c[at] * (J[W] - own) + c[E] * (J[E] - own));
}

int main(int argc, char** argv) {
  expect_arguments(argc, 2, "n steps");
  int n = atoi(argv[1]), steps = atoi(argv[2]), cells = n * n;
  float *J = allocate<float>(cells), *next = allocate<float>(cells), *c = allocate<float>(cells);
  float* speckle = allocate<float>(1);
  auto prepare = [&] { fill<<<tiles(n), TILE>>>(n, J); };
  double seconds = best_seconds(prepare, [&] {
    for (int t = 0; t < steps; t++) {
      measure_speckle<<<1, 1024>>>(n, J, speckle);
      find_coefficients<<<tiles(n), TILE>>>(n, J, speckle, c);
      diffuse<<<tiles(n), TILE>>>(n, J, c, next);
      std::swap(J, next);
    }
  });
  auto result = download(J, cells);
  auto slope = [&](int at) { return at % n + 1 < n ? std::abs(result[at + 1] - result[at]) : 0; };
  report(seconds, mean(cells, [&](int at) { return result[at]; }), mean(cells, slope));
}
