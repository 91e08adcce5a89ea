// Compiles the program's OpenCL C (src/opencl), and starts its kernels.
#include "opencl.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARK "\n// kernel "

bool scout_cl_cut_text(ScoutClGpu *cl, const char *text) {
  int count = 0;
  for (const char *at = text; (at = strstr(at, MARK)); at++) count++;
  if (!(cl->kernels = calloc((size_t)count + 1, sizeof *cl->kernels)))
    return scout_gpu_refuse(&cl->gpu, "out of memory");
  cl->gpu.device.code = text;
  size_t *length = &cl->commonLength;
  for (const char *at; (at = strstr(text + (*text != '\0'), MARK)); text = at) {
    *length = (size_t)(at - text);
    ScoutClKernel *kernel = &cl->kernels[cl->kernelCount++];
    *kernel =
        (ScoutClKernel){.text = at, .name = at + strlen(MARK), .nameLength = strcspn(at + strlen(MARK), ":")};
    char *rest;
    kernel->threads = (int)strtol(kernel->name + kernel->nameLength + 1, &rest, 10);
    kernel->blocks = (int)strtol(strchr(rest, ',') + 1, NULL, 10);
    length = &kernel->length;
  }
  *length = strlen(text);
  return true;
}

static bool is_named(const ScoutClKernel *kernel, const char *name) {
  return strlen(name) == kernel->nameLength && memcmp(name, kernel->name, kernel->nameLength) == 0;
}

ScoutClKernel *scout_cl_kernel_named(const ScoutClGpu *cl, const char *name) {
  for (ScoutClKernel *kernel = cl->kernels; kernel < cl->kernels + cl->kernelCount; kernel++)
    if (is_named(kernel, name)) return kernel;
  return NULL;
}

void scout_cl_free_kernels(ScoutClGpu *cl) {
  for (ScoutClKernel *kernel = cl->kernels; kernel < cl->kernels + cl->kernelCount; kernel++) {
    if (kernel->kernel) scoutCl.releaseKernel(kernel->kernel);
    if (kernel->ownsProgram) scoutCl.releaseProgram(kernel->program);
  }
  free(cl->kernels);
}

// With which its blocks fit on one of NVIDIA's multiprocessors. 0 leaves them to the compiler.
static int most_registers(const ScoutClGpu *cl, const ScoutClKernel *kernel) {
  enum { SCHEDULERS = 4, REGISTERS_OF_A_LANE = 512, GRANULE = 8, MOST = 255 };
  if (!cl->isNvidias || kernel->blocks == 0) return 0;
  int64_t warps = scout_divide_up(kernel->threads / cl->gpu.warp * kernel->blocks, SCHEDULERS);
  return (int)scout_least(REGISTERS_OF_A_LANE / warps / GRANULE * GRANULE, MOST);
}

// Each program costs a start of the compiler, but a bound on registers holds for a whole program.
static bool go_together(const ScoutClGpu *cl, const ScoutClKernel *a, const ScoutClKernel *b) {
  return is_named(a, SCOUT_SELF_TEST) == is_named(b, SCOUT_SELF_TEST) &&
         most_registers(cl, a) == most_registers(cl, b);
}

static void explain_failed_build(ScoutClGpu *cl, void *program) {
  size_t bytes = 0;
  scoutCl.buildInfo(program, cl->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
  char *log = calloc(bytes + 1, 1);
  if (log && scoutCl.buildInfo(program, cl->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL) == CL_SUCCESS && *log)
    scout_gpu_add_to_reason(&cl->gpu, "\n%s", log);
  free(log);
}

static bool build(ScoutClGpu *cl, ScoutClKernel *wanted) {
  const char *texts[cl->kernelCount + 1];
  size_t lengths[cl->kernelCount + 1];
  unsigned count = 1;
  texts[0] = cl->gpu.device.code, lengths[0] = cl->commonLength;
  for (ScoutClKernel *kernel = cl->kernels; kernel < cl->kernels + cl->kernelCount; kernel++)
    if (go_together(cl, wanted, kernel)) texts[count] = kernel->text, lengths[count++] = kernel->length;
  char options[sizeof cl->options + 32];
  int answer, registers = most_registers(cl, wanted);
  snprintf(options, sizeof options, registers ? "%s -cl-nv-maxrregcount=%d" : "%s", cl->options, registers);
  void *program = scoutCl.createProgram(cl->context, count, texts, lengths, &answer);
  if (!scout_cl_ok(cl, answer, "read the kernels")) return false;
  ScoutClHandlers handlers;
  scout_cl_note_handlers(&handlers);
  answer = scoutCl.build(program, 1, &cl->id, options, NULL, NULL);
  scout_cl_restore_handlers(&handlers);
  if (!scout_cl_ok(cl, answer, "compile the kernels")) {
    explain_failed_build(cl, program);
    scoutCl.releaseProgram(program);
    return false;
  }
  wanted->ownsProgram = true;
  for (ScoutClKernel *kernel = cl->kernels; kernel < cl->kernels + cl->kernelCount; kernel++)
    if (go_together(cl, wanted, kernel)) kernel->program = program;
  return true;
}

static bool find(ScoutGpu *gpu, const char *name, void **function) {
  ScoutClGpu *cl = (ScoutClGpu *)gpu;
  ScoutClKernel *kernel = scout_cl_kernel_named(cl, name);
  if (!kernel) return scout_gpu_refuse(gpu, "the program has no OpenCL code for its kernel `%s`", name);
  if (!kernel->program && !build(cl, kernel)) return false;
  int answer = CL_SUCCESS;
  if (!kernel->kernel) kernel->kernel = scoutCl.createKernel(kernel->program, name, &answer);
  *function = kernel->kernel ? kernel : NULL;
  return scout_cl_ok(cl, answer, "load a kernel");
}

static bool allow_all_shared(ScoutGpu *gpu, void *function) {
  (void)gpu, (void)function;
  return true;
}

static int kernel_number(const ScoutClGpu *cl, const ScoutClKernel *kernel, unsigned question) {
  uint64_t answer = 0;
  scoutCl.kernelInfo(kernel->kernel, cl->id, question, sizeof answer, &answer, NULL);
  return (int)scout_least((int64_t)answer, INT32_MAX);
}

// OpenCL does not tell how many blocks fit, so this takes the number that the kernel was planned for.
static ScoutGpuFit fit(ScoutGpu *gpu, void *function, int threads, int sharedBytes) {
  const ScoutClGpu *cl = (ScoutClGpu *)gpu;
  const ScoutClKernel *kernel = function;
  bool isNvidias = cl->isNvidias; // whose kernels all claim to take only 256 threads
  int bytes =
      sharedBytes + (cl->shuffles == SHUFFLES_IN_MEMORY ? 2 * kernel->threads * (int)sizeof(uint32_t) : 0);
  if (bytes > gpu->mostSharedBytes ||
      (!isNvidias && threads > kernel_number(cl, kernel, CL_KERNEL_WORK_GROUP_SIZE)))
    return (ScoutGpuFit){0, 0};
  int64_t blocks = scout_most(kernel->blocks, 1) * kernel->threads / threads;
  if (!isNvidias && bytes > 0) blocks = scout_least(blocks, cl->localBytes / bytes);
  return (ScoutGpuFit){(int)blocks, cl->isCpu ? 0 : kernel_number(cl, kernel, CL_KERNEL_PRIVATE_MEM_SIZE)};
}

// Addresses reach a kernel as numbers, so the driver must be told which memory they may lie in.
static int tell_of_allocations(const ScoutClGpu *cl, ScoutClKernel *kernel) {
  if (cl->isNvidias || kernel->knownChanges == cl->allocations.changes || cl->allocations.count == 0)
    return CL_SUCCESS;
  kernel->knownChanges = cl->allocations.changes;
  ScoutWord addresses[cl->allocations.count];
  for (size_t n = 0; n < cl->allocations.count; n++) addresses[n] = cl->allocations.blocks[n].address;
  return scoutCl.setKernelInfo(kernel->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof addresses, addresses);
}

static bool start(ScoutGpu *gpu, void *function, ScoutGpuShape shape, void *words, int64_t wordCount) {
  ScoutClGpu *cl = (ScoutClGpu *)gpu;
  ScoutClKernel *kernel = function;
  // A block of several rows is a power of two wide.
  uint32_t widthBits = shape.block[1] > 1 ? (uint32_t)__builtin_ctzll((uint64_t)shape.block[0]) : 31;
  size_t block[3] = {(size_t)(shape.block[0] * shape.block[1]), 1, 1};
  size_t all[3] = {block[0] * (size_t)shape.grid[0], (size_t)shape.grid[1], (size_t)shape.grid[2]};
  if (shape.sharedBytes > gpu->mostSharedBytes)
    return scout_gpu_refuse(gpu, "this needs %d bytes of local memory, and %s has only %d",
                            (int)shape.sharedBytes, gpu->device.description, gpu->mostSharedBytes);
  int answer;
  (void)((answer = scoutCl.setArgument(kernel->kernel, 0, (size_t)wordCount * sizeof(ScoutWord), words)) ||
         (answer = scoutCl.setArgument(kernel->kernel, 1, sizeof widthBits, &widthBits)) ||
         (answer = scoutCl.setArgument(kernel->kernel, 2, (size_t)scout_most(shape.sharedBytes, 16), NULL)) ||
         (answer = tell_of_allocations(cl, kernel)) ||
         (answer = scoutCl.launch(cl->queue, kernel->kernel, 3, NULL, all, block, 0, NULL, NULL)) ||
         (answer = scoutCl.flush(cl->queue)));
  return scout_cl_ok(cl, answer, "launch a kernel");
}

const ScoutGpuDriver scoutClDriver = {scout_cl_allocate, find, allow_all_shared, fit, start};
