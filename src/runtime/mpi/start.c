// Starts and ends an MPI rank: shares out the machine's cores, GPUs and memory, and silences all but the
// first.
#include "core/error.h"
#include "io/interruption.h"
#include "launcher.h"
#include "messages.h"
#include "os/address_space.h"
#include "os/machine.h"
#include "pages.h"
#include "parcels.h"
#include "routes.h"
#include "shuttles.h"
#include "windows.h"
#include "work.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The launcher may have bound ranks to cores of their own, or left them to share.
static void take_cores(MPI_Comm node, int nodeSize) {
  ScoutCores own = scout_own_cores(), all[nodeSize];
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, node);
  int sharers = 0;
  for (int n = 0; n < nodeSize; n++) {
    uint64_t common = 0;
    for (int word = 0; word < SCOUT_MOST_CORES / 64; word++) common |= all[n].words[word] & own.words[word];
    sharers += common != 0;
  }
  char threads[24];
  snprintf(threads, sizeof threads, "%d", (int)scout_most(scout_usable_cores() / scout_most(sharers, 1), 1));
  const char *setting = getenv("SCOUT_THREADS");
  setenv("SCOUT_THREADS", threads, !setting || !*setting);
}

// At least 1: whatever is wrong with the driver is reported when the GPU is opened.
static int count_gpus(const ScoutProgram *program) {
  if (scout_count_device_work(program) == 0) return 1;
  return (int)scout_most(scout_count_gpus(getenv("SCOUT_DEVICE")), 1);
}

static void share_node(ScoutWorld *world, const ScoutProgram *program) {
  MPI_Comm node;
  int place;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &place);
  MPI_Comm_size(node, &world->nodeSize);
  take_cores(node, world->nodeSize);
  MPI_Comm_free(&node);
  world->hooks.gpuOrdinal = place % count_gpus(program);
}

// Descriptor 2 stays open for what MPI itself has to say.
static void fall_silent(void) {
  FILE *nowhere = fopen("/dev/null", "we");
  if (nowhere) stdout = stderr = nowhere;
  unsetenv("SCOUT_STATS");
  setenv("SCOUT_PROGRESS", "0", true);
}

// Extensions of MPICH's and of Open MPI's, which a version or a relative of either may lack.
extern int MPIX_GPU_query_support(int kind, int *supported) __attribute__((weak));
extern int MPIX_Query_cuda_support(void) __attribute__((weak));

// MPICH has both, but in some versions the second aborts.
static bool is_cuda_aware(void) {
  enum { CUDA = 0 };
  int supported = 0;
  if (MPIX_GPU_query_support) return MPIX_GPU_query_support(CUDA, &supported) == MPI_SUCCESS && supported;
  return MPIX_Query_cuda_support && MPIX_Query_cuda_support();
}

static ScoutStatus choose_gpu_messages(ScoutContext *context) {
  const char *setting = getenv("SCOUT_GPU_MESSAGES");
  bool staged = setting && strcmp(setting, "host") == 0;
  if (setting && *setting && !staged && strcmp(setting, "auto") != 0)
    return scout_bad_usage(context, "SCOUT_GPU_MESSAGES is `%s`, but must be `auto` or `host`", setting);
  scout_world(context)->parcels.fromDevice =
      context->device->backEnd->hasCudaAddresses && !staged && is_cuda_aware();
  return SCOUT_OK;
}

// The first rank's setting holds for all.
static ScoutStatus read_ranks_along_y(ScoutContext *context) {
  ScoutWorld *world = scout_world(context);
  const char *setting = getenv("SCOUT_RANKS_ALONG_Y");
  if (setting && *setting) {
    char *end;
    long count = strtol(setting, &end, 10);
    if (*end || count < 1 || world->size % count != 0)
      return scout_bad_usage(context, "SCOUT_RANKS_ALONG_Y is `%s`, but must divide the number of ranks, %d",
                             setting, world->size);
    world->ranksAlongY = (int)count;
  }
  return scout_agree_on_bytes(context, 0, &world->ranksAlongY, sizeof world->ranksAlongY);
}

// Likewise.
static ScoutStatus read_replica_bytes(ScoutContext *context) {
  double *bytes = &scout_world(context)->replicaBytes;
  const char *setting = getenv("SCOUT_REPLICA_BYTES");
  *bytes = -1;
  if (setting && *setting) {
    char *end;
    *bytes = strtod(setting, &end);
    if (*end || !(*bytes >= 0))
      return scout_bad_usage(context, "SCOUT_REPLICA_BYTES is `%s`, but must be a number of bytes", setting);
  }
  return scout_agree_on_bytes(context, 0, bytes, sizeof *bytes);
}

static ScoutStatus begin(ScoutContext *context) {
  ScoutWorld *world = scout_world(context);
  ScoutPool *pool = &context->pools[SCOUT_HOST];
  bool onGpu = context->kernelSide == SCOUT_DEVICE;
  SCOUT_TRY(choose_gpu_messages(context));
  SCOUT_TRY(read_ranks_along_y(context));
  SCOUT_TRY(read_replica_bytes(context));
  double most[3] = {-(double)pool->limitBytes / world->nodeSize, onGpu, !onGpu};
  SCOUT_TRY(scout_agree_on_most(context, most, 3));
  if (most[1] > 0 && most[2] > 0)
    return scout_fail(context, NULL,
                      "only some ranks have a usable GPU: set SCOUT_DEVICE to `cpu`, or to `gpu` to see why");
  // The pool counts whole planes, of which a rank fills its share.
  world->memoryBytes = (size_t)fmin(-most[0], 0x1p63);
  if (__builtin_mul_overflow(world->memoryBytes, world->size, &pool->limitBytes)) pool->limitBytes = SIZE_MAX;
  return SCOUT_OK;
}

static ScoutStatus end(ScoutContext *context, ScoutStatus status) {
  status = scout_close_messages(context, status);
  scout_close_parcels(context);
  scout_free_windows(context);
  scout_close_routing(scout_world(context)->routing);
  scout_close_workbench(context, scout_world(context)->bench);
  return status;
}

int scout_mpi_main(const ScoutProgram *program, int argc, char **argv, const ScoutSlabPlan *plan) {
  ScoutRouting routing = {0};
  ScoutWorkbench bench = {0};
  ScoutWorld world = {
      .hooks = {.begin = begin,
                .end = end,
                .confirm = scout_confirm,
                .allocate = scout_allocate_for_part,
                .copy_held = scout_copy_held,
                .back = scout_back_part,
                .before_launch = scout_before_launch,
                .launch = scout_launch_on_part,
                .after_launch = scout_after_launch,
                .rate = scout_rate_for_parts,
                .run_memory_pass = scout_run_pass_on_part},
      .plan = plan,
      .routing = &routing,
      .bench = &bench,
  };
  scout_keep_one_heap();
  // MPI takes long to start and to end, and a signal at those times is the program's too.
  if (program->listens) scout_listen();
  if (!scout_start_mpi(argc > 0 ? argv[0] : "program")) return 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  scout_open_messages(&world);
  share_node(&world, program);
  world.hooks.follows = world.rank > 0;
  if (world.rank > 0) fall_silent();
  if (program->listens) scout_stop_listening();
  int code = scout_main_among(&world.hooks, program, argc, argv);
  if (program->listens) scout_listen();
  if (!world.ended) MPI_Abort(MPI_COMM_WORLD, code); // it had no memory even for a context
  MPI_Finalize();
  free(world.roots.memory);
  free(world.results.memory);
  free(world.replica.memory);
  // A launcher kills all ranks when one gives another status than 0, perhaps before the first has said why.
  return world.rank == 0 ? code : 0;
}
