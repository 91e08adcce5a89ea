// Joins the ranks' reductions into those of one process.
#ifndef SCOUT_MPI_RESULTS_H
#define SCOUT_MPI_RESULTS_H

#include "slabs.h"

// The results of a launch or a pass.
typedef struct {
  int64_t count;
  const int64_t *kinds;  // ScoutReduction
  int64_t axes, stagger; // of the site that sums
  const int64_t *cells;
} ScoutResults;

// Has the targets leave their sums in this rank's share, under the world's cut. With null, they sum as usual.
ScoutStatus scout_expect_results(ScoutContext *context, const ScoutResults *results);

// Takes this rank's words, of which those of sums mean nothing, and gives those of all.
ScoutStatus scout_join_results(ScoutContext *context, const ScoutResults *results, ScoutWord *words);

#endif
