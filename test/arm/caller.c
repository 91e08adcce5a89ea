// Calls a library while its own thread flushes subnormal numbers to zero and rounds upwards.
#include "heat.h"
#include <fpu_control.h>
#include <stdio.h>

enum { FLUSH_TO_ZERO = 1 << 24, ROUND_UP = 1 << 22 };

int main(void) {
  static float u[40 * 30] = {64};
  float half;
  fpu_control_t modes = FLUSH_TO_ZERO | ROUND_UP, after;
  _FPU_SETCW(modes);
  if (heat_diffuse(40, 30, u, 2, 0.125f) != HEAT_OK || heat_halve(0x1p-126f, &half) != HEAT_OK) return 1;
  _FPU_GETCW(after);
  _FPU_SETCW((fpu_control_t)0);
  printf("%g %g %g\n%a %s\n", u[0], u[1], u[2], half, after == modes ? "kept" : "changed");
}
