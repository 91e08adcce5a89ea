// What the rest of this folder asks of the processor. x86_64.c and aarch64.c each define it for theirs, and
// also the functions of machine.h that need particular instructions.
#pragma once

#include "machine.h"
#include <ucontext.h>

// The best of the SCOUT_CPU_LEVELS that it runs, and what a message calls them all.
int scout_processor_level(void);
extern const char scoutLevelNames[];

// The whole size of each cache, or 0 where that is not known.
ScoutCaches scout_processor_caches(void);

// Of the instruction that a signal has interrupted.
uintptr_t scout_interrupted_address(const ucontext_t *state);
