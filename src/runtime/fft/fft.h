// Fourier transforms of lines in the memory of one side. docs/contributing/fft.md has the method. Nothing
// else in the runtime refers to this folder, so a program without `fft` links none of it.
#pragma once

#include "core/context.h"

// Where some lines of complex numbers are. Strides count scalars.
typedef struct {
  ScoutWord parts[2]; // real and imaginary
  int64_t step;       // along a line
  int64_t strides[2]; // from line to line
} ScoutFftView;

// `from` and `to` are the same, or do not overlap.
typedef struct {
  const char *where;
  ScoutSide side;
  int64_t scalarBytes;
  int64_t length, counts[2];
  ScoutFftView from, to;
  double scale;
} ScoutFftLines;

// With the two parts exchanged on both sides, a forward transform is a backward one.
static inline ScoutFftView scout_fft_exchanged(ScoutFftView view) {
  return (ScoutFftView){{view.parts[1], view.parts[0]}, view.step, {view.strides[0], view.strides[1]}};
}

static inline ScoutFftView scout_fft_moved(ScoutFftView view, int64_t bytes) {
  for (int part = 0; part < 2; part++) view.parts[part] += (ScoutWord)bytes;
  return view;
}

// Stages of a transform whose earlier ones have made transforms of length `before`. Of each of those, a line
// holds the `count` points from `first` on.
typedef struct {
  int64_t before, first, count;
} ScoutFftShare;

#define SCOUT_FFT_ALL_STAGES ((ScoutFftShare){1, 0, 1})

// ---- lines.c

// Forward, and of any length from 2 up.
ScoutStatus scout_fft_lines(ScoutContext *context, const ScoutFftLines *lines);

// For a length with small prime factors alone.
ScoutStatus scout_fft_stages(ScoutContext *context, const ScoutFftLines *lines, ScoutFftShare share);

// Multiplies the first `given` points of each line by a line of factors, and makes the others zero.
ScoutStatus scout_fft_multiply(ScoutContext *context, const ScoutFftLines *lines, const ScoutWord factors[2],
                               int64_t given);

// ---- field.c

// These stand around a statement. The first runs the planes' queued steps, and leaves only the axes along
// which there is anything to do. The second counts it in the statistics.
ScoutStatus scout_fft_begin(ScoutContext *context, ScoutPlane *const *planes, int64_t *axes, double *start);
ScoutStatus scout_fft_end(ScoutContext *context, const char *where, const ScoutPlane *plane, int64_t axes,
                          double start);

// Along each of the axes, in the rows from `first` to `end` of the last.
ScoutStatus scout_fft_rows(ScoutContext *context, const char *where, ScoutPlane *const *planes, int64_t axes,
                           bool inverse, int64_t first, int64_t end);

// ---- devices/cpu/fft.c and devices/gpu/fft.c

typedef struct {
  int64_t radix;         // the largest of a round
  int64_t along, across; // the longest line of a pass whose points are next to each other, and are not
  int64_t workBytes;     // of lines that go through all their passes together, so that they stay in the cache
} ScoutFftLimits;

// As with the operations of devices/device.h, false leaves its reason in the device.
typedef struct {
  bool (*limits)(ScoutDevice *device, const ScoutFftLines *lines, ScoutFftLimits *limits);
  bool (*pass)(ScoutDevice *device, int64_t scalarBytes, const ScoutFftPass *pass);
  bool (*multiply)(ScoutDevice *device, int64_t scalarBytes, const ScoutFftProduct *product);
} ScoutFftDevice;

extern const ScoutFftDevice scoutCpuFft, scoutGpuFft;
