// Sorts the atoms into bins every step, as the sample does, with CUB's radix sort.
#include <cub/device/device_radix_sort.cuh>

#include "bench.cuh"

constexpr float CUTOFF = 2.5f, DT = 0.005f;
constexpr double DENSITY = 0.8;
constexpr float S6_AT_CUTOFF = 1 / (CUTOFF * CUTOFF * CUTOFF * CUTOFF * CUTOFF * CUTOFF);
constexpr float AT_CUTOFF = 4 * S6_AT_CUTOFF * (S6_AT_CUTOFF - 1);

// `force.w` is the potential. `ranges` holds the first atom of each bin, and the one after its last.
struct System {
  int atoms, n;
  float side;
  float4 *r, *v, *sorted_r, *sorted_v, *force;
  int *bin, *sorted_bin, *place, *order;
  int2* ranges;
};

__global__ void fill(System s, int n) {
  int a = blockIdx.x * blockDim.x + threadIdx.x;
  if (a >= s.atoms) return;
  float h = s.side / n;
  s.r[a] = {(a % n + 0.5f) * h, (a / n % n + 0.5f) * h, (a / (n * n) + 0.5f) * h, 0};
  s.v[a] = {4 * (noise(a, 1, 0) - 0.5f), 4 * (noise(a, 2, 0) - 0.5f), 4 * (noise(a, 3, 0) - 0.5f), 0};
  s.force[a] = {0, 0, 0, 0};
}

__device__ float4 moved(float4 p, float dt, float4 by) {
  return {p.x + dt * by.x, p.y + dt * by.y, p.z + dt * by.z, 0};
}

__global__ void kick_drift_and_bin(System s, float dt) {
  int a = blockIdx.x * blockDim.x + threadIdx.x;
  if (a >= s.atoms) return;
  float4 v = moved(s.v[a], dt / 2, s.force[a]), r = moved(s.r[a], dt, v);
  auto wrap = [&](float x) { return x < 0 ? x + s.side : x >= s.side ? x - s.side : x; };
  auto bin = [&](float x) { return min(int(x * (s.n / s.side)), s.n - 1); };
  r = {wrap(r.x), wrap(r.y), wrap(r.z), 0};
  s.v[a] = v;
  s.r[a] = r;
  s.bin[a] = bin(r.x) + s.n * (bin(r.y) + s.n * bin(r.z));
  s.place[a] = a;
}

__global__ void reorder(System s) {
  int a = blockIdx.x * blockDim.x + threadIdx.x;
  if (a >= s.atoms) return;
  int from = s.order[a], bin = s.sorted_bin[a];
  s.sorted_r[a] = s.r[from];
  s.sorted_v[a] = s.v[from];
  if (a == 0 || s.sorted_bin[a - 1] != bin) s.ranges[bin].x = a;
  if (a == s.atoms - 1 || s.sorted_bin[a + 1] != bin) s.ranges[bin].y = a + 1;
}

__global__ void find_forces_and_kick(System s, float dt) {
  int a = blockIdx.x * blockDim.x + threadIdx.x, n = s.n;
  if (a >= s.atoms) return;
  const float4* __restrict__ r = s.r;
  int bin = s.sorted_bin[a];
  int3 home = {bin % n, bin / n % n, bin / (n * n)};
  float4 own = r[a], force = {0, 0, 0, 0};
  float h = s.side / n;
  auto wrap = [&](int i) { return i < 0 ? i + n : i >= n ? i - n : i; };
  for (int around = 0; around < 27; around++) {
    int3 near = {home.x + around % 3 - 1, home.y + around / 3 % 3 - 1, home.z + around / 9 - 1};
    int3 b = {wrap(near.x), wrap(near.y), wrap(near.z)};
    float3 here = {own.x + (b.x - near.x) * h, own.y + (b.y - near.y) * h, own.z + (b.z - near.z) * h};
    int2 range = s.ranges[b.x + n * (b.y + n * b.z)];
    for (int other = range.x; other < range.y; other++) {
      float4 there = r[other];
      float x = here.x - there.x, y = here.y - there.y, z = here.z - there.z, r2 = x * x + y * y + z * z;
      if (r2 >= CUTOFF * CUTOFF || other == a) continue;
      float s2 = 1 / r2, s6 = s2 * s2 * s2, push = 24 * s2 * s6 * (2 * s6 - 1);
      force = {force.x + push * x, force.y + push * y, force.z + push * z,
               force.w + (2 * s6 * (s6 - 1) - AT_CUTOFF / 2)};
    }
  }
  s.force[a] = force;
  s.v[a] = moved(s.v[a], dt / 2, force);
}

int main(int argc, char** argv) {
  expect_arguments(argc, 2, "n steps");
  int n = atoi(argv[1]), steps = atoi(argv[2]), atoms = n * n * n;
  float side = n / cbrt(DENSITY);
  System s = {atoms, int(side / CUTOFF), side};
  int bins = s.n * s.n * s.n, bits = int(ceil(log2(bins)));
  for (float4** array : {&s.r, &s.v, &s.sorted_r, &s.sorted_v, &s.force}) *array = allocate<float4>(atoms);
  for (int** array : {&s.bin, &s.sorted_bin, &s.place, &s.order}) *array = allocate<int>(atoms);
  s.ranges = allocate<int2>(bins);

  size_t bytes = 0;
  auto sort = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, s.bin, s.sorted_bin, s.place, s.order, atoms, 0, bits));
  };
  sort(nullptr);  // only finds `bytes`
  char* scratch = allocate<char>(bytes);

  auto step = [&](float dt) {
    kick_drift_and_bin<<<blocks(atoms), BLOCK>>>(s, dt);
    sort(scratch);
    check(cudaMemsetAsync(s.ranges, 0, bins * sizeof(int2)));
    reorder<<<blocks(atoms), BLOCK>>>(s);
    std::swap(s.r, s.sorted_r);
    std::swap(s.v, s.sorted_v);
    find_forces_and_kick<<<blocks(atoms), BLOCK>>>(s, dt);
  };
  auto prepare = [&] {
    fill<<<blocks(atoms), BLOCK>>>(s, n);
    step(0);  // finds the first forces
  };
  double seconds = best_seconds(prepare, [&] {
    for (int t = 0; t < steps; t++) step(DT);
  });
  auto v = download(s.v, atoms), force = download(s.force, atoms);
  double potential = mean(atoms, [&](int a) { return force[a].w; });
  double kinetic = mean(atoms, [&](int a) { return (v[a].x * v[a].x + v[a].y * v[a].y + v[a].z * v[a].z) / 2; });
  report(seconds, potential, potential + kinetic);
}
