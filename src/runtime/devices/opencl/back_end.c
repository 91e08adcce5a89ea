// The OpenCL back end's table of operations, and those that open, wait for and close a device.
#include "opencl.h"
#include <stdlib.h>

// Ranks share out the GPUs, and not a driver for the CPU that is installed beside them.
static int count(void) {
  ScoutClDevices devices;
  scout_cl_list_devices(&devices);
  return devices.gpuCount;
}

static void refuse_ordinal(ScoutGpu *gpu, int ordinal, const ScoutClDevices *devices) {
  scout_gpu_refuse(gpu, "there is no OpenCL device number %d, only", ordinal);
  for (int n = 0; n < devices->count; n++) {
    char name[SCOUT_CL_TEXT_BYTES], driver[SCOUT_CL_TEXT_BYTES];
    scout_cl_name_device(devices->ids[n], name);
    scout_cl_describe_driver(devices->ids[n], driver);
    scout_gpu_add_to_reason(gpu, "\n  opencl:%d  %s (%s)", n, name, driver);
  }
}

static bool connect(ScoutClGpu *cl) {
  int answer;
  cl->context = scoutCl.createContext(NULL, 1, &cl->id, NULL, NULL, &answer);
  if (cl->context) cl->queue = scoutCl.createQueue(cl->context, cl->id, CL_QUEUE_PROFILING_ENABLE, &answer);
  return scout_cl_ok(cl, answer, "open the device");
}

static ScoutDeviceState start(ScoutClGpu *cl, int ordinal, const ScoutProgram *program) {
  ScoutClDevices devices;
  const char *absence = scout_cl_list_devices(&devices);
  if (absence) scout_gpu_refuse(&cl->gpu, "%s", absence);
  else if (ordinal >= devices.count) refuse_ordinal(&cl->gpu, ordinal, &devices);
  if (ordinal >= devices.count) return SCOUT_DEVICE_ABSENT;
  bool ready = scout_cl_take_device(cl, devices.ids[ordinal]) && connect(cl) &&
               scout_cl_cut_text(cl, program->opencl) && scout_cl_test_driver(cl) &&
               scout_gpu_load_kernels(&cl->gpu, program);
  return ready ? SCOUT_DEVICE_READY : SCOUT_DEVICE_UNUSABLE;
}

static ScoutDevice *open_device(const ScoutDeviceRequest *request) {
  ScoutClGpu *cl = calloc(1, sizeof *cl);
  if (!cl) return NULL;
  cl->gpu = (ScoutGpu){.driver = &scoutClDriver, .warp = (int)request->program->warp};
  cl->allocations.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  ScoutClHandlers handlers;
  scout_cl_note_handlers(&handlers);
  cl->gpu.device.state = start(cl, request->ordinal, request->program);
  scout_cl_restore_handlers(&handlers);
  return &cl->gpu.device;
}

static void close_device(ScoutDevice *device) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  if (cl->queue) scoutCl.finish(cl->queue);
  scout_gpu_free_resources(&cl->gpu);
  scout_cl_free_kernels(cl);
  if (cl->fetchQueue) scoutCl.releaseQueue(cl->fetchQueue);
  if (cl->queue) scoutCl.releaseQueue(cl->queue);
  if (cl->context) scoutCl.releaseContext(cl->context);
  free(cl->allocations.blocks);
  free(cl);
}

static bool wait_for_device(ScoutDevice *device) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  return scout_cl_ok(cl, scoutCl.finish(cl->queue), "run a kernel");
}

static bool mark(ScoutDevice *device, ScoutMark **mark) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  return scout_cl_ok(cl, scoutCl.mark(cl->queue, 0, NULL, (void **)mark), "run a kernel") &&
         scout_cl_ok(cl, scoutCl.flush(cl->queue), "run a kernel");
}

static bool await_mark(ScoutDevice *device, ScoutMark *mark) {
  return scout_cl_ok((ScoutClGpu *)device, scoutCl.awaitEvents(1, (void **)&mark), "run a kernel");
}

static void forget_mark(ScoutDevice *device, ScoutMark *mark) {
  (void)device;
  scoutCl.releaseEvent(mark);
}

static bool seconds_between(ScoutDevice *device, ScoutMark *first, ScoutMark *second, double *seconds) {
  int state = 0;
  int64_t start = 0, end = 0;
  int answer = scoutCl.eventInfo(second, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  *seconds = -1;
  if (answer == CL_SUCCESS && state > CL_COMPLETE) return true;
  if (answer == CL_SUCCESS) answer = state; // a negative state is an error's code
  if (answer == CL_SUCCESS)
    answer = scoutCl.eventTime(first, CL_PROFILING_COMMAND_END, sizeof start, &start, NULL);
  if (answer == CL_SUCCESS)
    answer = scoutCl.eventTime(second, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
  *seconds = 1e-9 * (double)scout_most(end - start, 1);
  return scout_cl_ok((ScoutClGpu *)device, answer, "run a kernel");
}

// OpenCL binds nothing to a thread.
static bool enter(ScoutDevice *device) { return device != NULL; }
static void leave(ScoutDevice *device) { (void)device; }

// Nor has it addresses without memory, so a rank holds whole fields.
static ScoutWord allocate_sparse(ScoutDevice *device, size_t bytes, size_t chunkBytes) {
  (void)chunkBytes;
  return scout_gpu_allocate(device, bytes);
}

static bool is_backed(ScoutDevice *device, ScoutWord field, size_t offset, size_t bytes) {
  (void)device, (void)field, (void)offset, (void)bytes;
  return true;
}

const ScoutBackEnd scoutOpenClBackEnd = {
    .name = "opencl",
    SCOUT_GPU_OPERATIONS,
    .open = open_device,
    .close = close_device,
    .wait = wait_for_device,
    .free = scout_cl_free,
    .zero = scout_cl_zero,
    .copy = scout_cl_copy,
    .copyBox = scout_cl_copy_box,
    .freeBytes = scout_cl_free_bytes,
    .upload = scout_cl_transfer,
    .download = scout_cl_transfer,
    .count = count,
    .enter = enter,
    .leave = leave,
    .allocateSparse = allocate_sparse,
    .isBacked = is_backed,
    .back = is_backed,
    .prepareFetches = scout_cl_prepare_fetches,
    .fetch = scout_cl_fetch,
    .mark = mark,
    .awaitMark = await_mark,
    .forgetMark = forget_mark,
    .stamp = mark,
    .secondsBetween = seconds_between,
};
