// Runs a launch's threads, one block after another, on the calling thread.
#ifndef SIMULATOR_THREADS_H
#define SIMULATOR_THREADS_H

#include "launches.h"

void run_threads(const Launch *launch);

#endif
