#include "stack.h"
#include <sys/mman.h>
#include <ucontext.h>

char *scout_map_stack(size_t bytes) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
  char *stack = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  return stack == MAP_FAILED ? NULL : stack;
}

void scout_unmap_stack(char *stack, size_t bytes) {
  if (stack) munmap(stack, bytes);
}

void scout_guard_stack(char *stack) { mprotect(stack, SCOUT_GUARD_BYTES, PROT_NONE); }

struct ScoutStackSwitch {
  ucontext_t caller, callee;
  void (*errand)(void *data); // what the callee has come back for; null once it has ended
  void *data;
};

// makecontext promises only ints, but glibc passes whole pointers on x86-64 and AArch64.
void scout_call_on_stack(void (*function)(void *data), void *data, char *stack, size_t bytes,
                         ScoutStackSwitch **current) {
  ScoutStackSwitch both;
  getcontext(&both.callee);
  both.callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
  both.callee.uc_link = &both.caller;
  makecontext(&both.callee, (void (*)(void))function, 1, data);
  *current = &both;
  for (;;) {
    both.errand = NULL;
    swapcontext(&both.caller, &both.callee);
    if (!both.errand) break;
    both.errand(both.data);
  }
  *current = NULL;
}

void scout_call_on_first_stack(ScoutStackSwitch *current, void (*function)(void *data), void *data) {
  if (!current) return function(data);
  current->errand = function;
  current->data = data;
  swapcontext(&current->callee, &current->caller);
}
