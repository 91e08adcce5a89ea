// Launches memory passes (src/ptx/stream). A block streams down one band of rows, whose height is chosen
// here.
#include "gpu.h"
#include <math.h>
#include <string.h>

// More than this, and the kernel spills in its loop, or its frame at least is no small matter.
enum { MOST_LOCAL_BYTES = 320 };

// The model knows nothing of spills. A 3-D tile has most of its registers in its windows, so each so many
// bytes of a frame beyond the harmless ones cost as much as the pass should.
static const double HARMLESS_LOCAL_BYTES = 160, DOUBLING_LOCAL_BYTES = 200;

// Where a launch has only a few waves of tiles, those at an edge may be cut into pieces to end in time.
enum { EDGE_PIECES = 3, FEW_WAVES = 4 };

enum { SCHEDULERS = 4 }; // of warps, in a multiprocessor

int64_t scout_gpu_count_schedules(const ScoutSweep *sweep) { return sweep->gpuScheduleCount; }

bool scout_gpu_load_schedule(ScoutDevice *device, const ScoutSweep *sweep, ScoutLoadedSchedule *common) {
  ScoutGpu *gpu = (ScoutGpu *)device;
  ScoutGpuLoaded *loaded = (ScoutGpuLoaded *)common;
  const ScoutGpuSchedule *schedule = loaded->schedule = &sweep->gpuSchedules[common->index];
  common->schedule = &schedule->schedule;
  common->name = schedule->name;
  if (!gpu->driver->find(gpu, schedule->name, &loaded->function)) return false;
  loaded->places = gpu->multiprocessors * scout_divide_up(SCHEDULERS, schedule->warps);
  ScoutGpuFit fit =
      gpu->driver->fit(gpu, loaded->function, gpu->warp * (int)schedule->warps, (int)schedule->sharedBytes);
  if (fit.frameBytes > MOST_LOCAL_BYTES) return true;
  loaded->residentBlocks = (int64_t)fit.blocks * gpu->multiprocessors;
  if (schedule->warps > 1)
    loaded->spillShare = fmax(fit.frameBytes - HARMLESS_LOCAL_BYTES, 0) / DOUBLING_LOCAL_BYTES;
  return true;
}

// The tiles of one band, and the rows that the bands share out.
typedef struct {
  int64_t strips, across, rows;
} Tiles;

static Tiles tiles_for(const ScoutSweep *sweep, const ScoutGpuSchedule *schedule, const int64_t cells[3]) {
  int64_t rank = sweep->rank, period[3];
  for (int axis = 0; axis < 3; axis++) period[axis] = cells[axis] + (sweep->seams >> axis & 1);
  return (Tiles){
      scout_divide_up(rank == 1 ? scout_least(period[0], SCOUT_FOLD) : period[0], schedule->owned[0]),
      rank == 3 ? scout_divide_up(period[3 - schedule->streamAxis], schedule->owned[1]) : 1,
      rank == 1 ? scout_divide_up(period[0], SCOUT_FOLD) : period[schedule->streamAxis]};
}

// Where all tiles run at once, the time is that of the busiest warp scheduler, so each should get as many.
static int64_t rows_for_one_wave(const ScoutGpuSchedule *schedule, const ScoutGpuLoaded *loaded,
                                 Tiles tiles) {
  // Of a turn, against the time that its instructions take. A memory pass of few steps mostly waits for
  // memory.
  double steps = (double)schedule->schedule.steps, latency = fmax(0.3, 8 / (steps * steps));
  int64_t best = 0;
  double least = INFINITY;
  for (int64_t each = 1; each * loaded->places <= loaded->residentBlocks; each++) {
    // Two strips and two bands are at an edge.
    int64_t more = schedule->splitsEdges ? 2 * (EDGE_PIECES - 1) : 0;
    int64_t bands = (each * loaded->places / tiles.across - more * tiles.strips) / (tiles.strips + more);
    if (bands <= 0) continue;
    int64_t rows = scout_divide_up(tiles.rows, bands);
    double time = (double)(rows + schedule->extraTurns) * ((double)each + latency);
    if (time >= least) continue;
    least = time;
    best = rows;
  }
  return best;
}

// Tall bands waste fewer turns. Short ones leave less of the GPU idle at the end, and keep neighbouring tiles
// close in time, so that they find each other's halos in the cache. This minimises
// (rows + extra) * (tiles / resident + tail), where the tail was fitted to measurements.
int64_t scout_gpu_band_rows(const ScoutSweep *sweep, const ScoutLoadedSchedule *common,
                            const int64_t cells[3]) {
  const ScoutGpuLoaded *loaded = (const ScoutGpuLoaded *)common;
  const ScoutGpuSchedule *schedule = loaded->schedule;
  double tail = schedule->warps > 1 ? 2.5 : 1.2;
  Tiles tiles = tiles_for(sweep, schedule, cells);
  double work =
      (double)tiles.rows * (double)tiles.strips * (double)tiles.across / (double)loaded->residentBlocks;
  int64_t rows = (int64_t)sqrt((double)schedule->extraTurns * work / tail) + 1;
  int64_t oneWave = work < 2 * (double)rows ? rows_for_one_wave(schedule, loaded, tiles) : 0;
  return oneWave ? oneWave : rows;
}

static ScoutMemoryPassHeader header_for(const ScoutMemoryPass *pass) {
  const ScoutSweep *sweep = pass->sweep;
  ScoutMemoryPassHeader header = {.cells = {pass->cells[0], pass->cells[1], pass->cells[2]}, .leafRows = 1};
  if (scout_count_sums(sweep->resultCount, sweep->reductions) == 0) return header;
  ScoutSumOrder order = scout_site_sum_order(sweep->rank, pass->cells, sweep->sumStagger);
  header.leafRows = order.leafRows;
  header.leafCount = order.leafCount;
  header.leafQuads = order.quads;
  header.leafAcross = order.across;
  header.leafSteps = order.steps;
  return header;
}

// Bands are alike in height, and are cut only between the leaves of a sum.
static ScoutGpuShape shape_for(const ScoutGpu *gpu, const ScoutMemoryPass *pass,
                               const ScoutGpuSchedule *schedule, const ScoutLoadedSchedule *loaded,
                               ScoutMemoryPassHeader *header) {
  int64_t cells[3] = {pass->cells[0], pass->cells[1], pass->cells[2]};
  for (int axis = 0; pass->part && axis < 3; axis++)
    cells[axis] = pass->part->high[axis] - pass->part->low[axis] - (pass->sweep->seams >> axis & 1);
  Tiles tiles = tiles_for(pass->sweep, schedule, cells);
  // Every rank folds a line into rows of one width.
  if (pass->sweep->rank == 1) tiles.strips = tiles_for(pass->sweep, schedule, pass->cells).strips;
  int64_t wanted = loaded->bandRows ? loaded->bandRows : scout_gpu_band_rows(pass->sweep, loaded, cells);
  int64_t bands = scout_least(scout_divide_up(tiles.rows, wanted), SCOUT_MAX_GRID_YZ);
  header->bandRows = scout_divide_up(scout_divide_up(tiles.rows, bands), header->leafRows) * header->leafRows;
  bands = scout_divide_up(tiles.rows, header->bandRows);
  bool isShort =
      tiles.strips * tiles.across * bands < FEW_WAVES * ((const ScoutGpuLoaded *)loaded)->residentBlocks;
  bool splits = schedule->splitsEdges && isShort && bands * EDGE_PIECES <= SCOUT_MAX_GRID_YZ;
  header->pieces = splits ? EDGE_PIECES : 1;
  header->pieceRows = scout_round_up(scout_divide_up(header->bandRows, header->pieces), header->leafRows);
  return (ScoutGpuShape){{tiles.strips, tiles.across, bands * header->pieces},
                         {gpu->warp, schedule->warps},
                         schedule->sharedBytes};
}

void scout_gpu_rate_schedule(ScoutDevice *device, const ScoutSweep *sweep, ScoutLoadedSchedule *common,
                             const int64_t cells[3], const int64_t span[3]) {
  (void)span;
  const ScoutGpuLoaded *loaded = (const ScoutGpuLoaded *)common;
  const int64_t mostCells = INT32_MAX - (1 << 20); // so that no unwrapped position overflows
  bool suits = loaded->residentBlocks > 0 &&
               (sweep->rank < 3 || tiles_for(sweep, loaded->schedule, cells).across < SCOUT_MAX_GRID_YZ);
  for (int axis = 0; axis < sweep->rank; axis++)
    suits &= cells[axis] >= common->schedule->fewestCells[axis] && cells[axis] <= mostCells;
  suits &= (double)cells[0] * (double)cells[1] * (double)cells[2] <= (double)loaded->schedule->mostCells;
  common->cost =
      suits ? scout_expected_seconds(device, loaded->schedule->demand, cells, common->schedule->steps)
            : INFINITY;
  common->cost *= 1 + loaded->spillShare;
}

bool scout_gpu_run_memory_pass(ScoutDevice *device, const ScoutMemoryPass *pass,
                               const ScoutLoadedSchedule *common) {
  ScoutGpu *gpu = (ScoutGpu *)device;
  const ScoutGpuLoaded *loaded = (const ScoutGpuLoaded *)common;
  const ScoutSweep *sweep = pass->sweep;
  int64_t steps = common->schedule->steps, outputs = common->schedule->outputCount;
  int64_t kinds[steps * sweep->resultCount + 1];

  ScoutMemoryPassHeader header = header_for(pass);
  ScoutGpuShape shape = shape_for(gpu, pass, loaded->schedule, common, &header);
  ScoutGpuReductions reductions = {.count = scout_list_reductions(sweep, steps, kinds),
                                   .kinds = kinds,
                                   .leafCount = header.leafCount,
                                   .launch = pass->index,
                                   .launches = pass->count,
                                   .producer = sweep->givesFutures && pass->wantsResults ? sweep : NULL};
  if (!scout_gpu_begin_reductions(gpu, &reductions, sweep->sparseSums)) return false;
  header.results = reductions.results;
  header.leaves = reductions.leafOrigin;
  header.leafCount = reductions.leafCount;

  size_t viewBytes = (size_t)sweep->planeCount * sizeof(ScoutView);
  ScoutWord words[(sizeof header + viewBytes + sizeof(ScoutPartArguments)) / sizeof(ScoutWord) +
                  (size_t)(outputs + steps * sweep->argumentCount)];
  ScoutWord *next = mempcpy(mempcpy(words, &header, sizeof header), pass->views, viewBytes);
  next = mempcpy(next, pass->outputs, (size_t)outputs * sizeof(ScoutWord));
  for (int64_t n = 0; n < steps * sweep->argumentCount; n++)
    if (n < sweep->argumentCount || sweep->varies[n % sweep->argumentCount]) *next++ = pass->arguments[n];
  if (pass->part) {
    int64_t fold = sweep->rank == 1 ? SCOUT_FOLD : 1, last = sweep->rank - 1;
    ScoutPartArguments part = {.first = pass->part->low[last] / fold,
                               .end = scout_divide_up(pass->part->high[last], fold),
                               .firstY = pass->part->low[1],
                               .endY = pass->part->high[1]};
    next = mempcpy(next, &part, sizeof part);
  }
  return scout_gpu_start(gpu, loaded->function, shape, words, next - words) &&
         (!pass->wantsResults || scout_gpu_end_reductions(gpu, &reductions, pass->results));
}
