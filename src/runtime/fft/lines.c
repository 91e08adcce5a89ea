// Runs a plan's passes over lines, a batch at a time, and turns other lengths into convolutions.
#include "cache.h"
#include "core/error.h"
#include "plan.h"

// Fewer neighbouring lines than this are too few for a tile. A batch takes them in multiples of the second.
enum { NARROW = 8, WIDE = 32 };

static const ScoutFftDevice *operations_on(ScoutSide side) {
  return side == SCOUT_HOST ? &scoutCpuFft : &scoutGpuFft;
}

#define OPERATE(context, lines, operation, ...)                                                              \
  (operations_on((lines)->side)->operation(scout_device_on(context, (lines)->side), __VA_ARGS__)             \
       ? SCOUT_OK                                                                                            \
       : scout_device_failed(context, (lines)->where))

static ScoutFftLoop loop_over_lines(const ScoutFftLines *lines, int n) {
  return (ScoutFftLoop){
      .count = lines->counts[n], .from = lines->from.strides[n], .to = lines->to.strides[n]};
}

static bool goes_inside(ScoutFftLoop a, ScoutFftLoop b) {
  return a.count < NARROW || b.count < NARROW ? a.count > b.count : a.from < b.from;
}

// Memory is read as nearly in order as can be.
static void order_loops(ScoutFftLoop *loops, int count) {
  for (int n = 1; n < count; n++)
    for (ScoutFftLoop *at = loops + n; at > loops && goes_inside(at[0], at[-1]); at--) {
      ScoutFftLoop outer = at[-1];
      at[-1] = at[0];
      at[0] = outer;
    }
}

// Before a pass, point k of the r-th short transform is at k + span * r.
static ScoutStatus run_pass(ScoutContext *context, const ScoutFftLines *lines, ScoutFftPass pass) {
  int64_t from = lines->from.step, to = lines->to.step, left = lines->length / (pass.span * pass.length);
  for (int n = 0; n < 2; n++) {
    pass.from[n] = lines->from.parts[n];
    pass.to[n] = lines->to.parts[n];
    pass.loops[n] = loop_over_lines(lines, n);
  }
  pass.loops[2] = (ScoutFftLoop){.count = pass.span, .from = from, .to = to, .table = 1};
  pass.loops[3] = (ScoutFftLoop){.count = left, .from = pass.span * from, .to = pass.span * pass.length * to};
  order_loops(pass.loops, 4);
  pass.fromStep = pass.span * left * from;
  pass.toStep = pass.span * to;
  pass.scale = lines->scale;
  return OPERATE(context, lines, pass, lines->scalarBytes, &pass);
}

ScoutStatus scout_fft_multiply(ScoutContext *context, const ScoutFftLines *lines, const ScoutWord factors[2],
                               int64_t given) {
  ScoutFftProduct product = {.given = given};
  for (int n = 0; n < 2; n++) {
    product.from[n] = lines->from.parts[n];
    product.to[n] = lines->to.parts[n];
    product.factors[n] = factors[n];
    product.loops[n] = loop_over_lines(lines, n);
  }
  product.loops[2] =
      (ScoutFftLoop){.count = lines->length, .from = lines->from.step, .to = lines->to.step, .table = 1};
  order_loops(product.loops, 3);
  return OPERATE(context, lines, multiply, lines->scalarBytes, &product);
}

// As many lines as go through the working memory together.
typedef struct {
  int64_t counts[2];
  ScoutFftView work;
} Batching;

// The working memory has room for lines of `length`, which lie as the given ones do.
static ScoutStatus start_batches(ScoutContext *context, const ScoutFftLines *lines, ScoutFftUse use,
                                 int64_t length, int64_t bytes, Batching *batching) {
  bool isAcross = lines->from.strides[0] < lines->from.step && lines->counts[0] >= NARROW;
  int64_t room = scout_most(bytes / (2 * lines->scalarBytes * length), 1);
  int64_t width = scout_least(lines->counts[0], isAcross ? scout_round_up(room, WIDE) : room);
  int64_t height = scout_least(lines->counts[1], scout_most(room / width, 1));
  *batching = (Batching){.counts = {width, height}};
  ScoutFftView *work = &batching->work;
  SCOUT_TRY(scout_fft_work(context, lines, use, width * height * length, work));
  work->step = isAcross ? width : 1;
  work->strides[0] = isAcross ? 1 : length;
  work->strides[1] = width * length;
  return SCOUT_OK;
}

// False beyond the last.
static bool find_batch(const ScoutFftLines *lines, const Batching *batching, int64_t index,
                       ScoutFftLines *batch) {
  int64_t inRow = scout_divide_up(lines->counts[0], batching->counts[0]);
  *batch = *lines;
  for (int n = 0; n < 2; n++) {
    int64_t first = (n == 0 ? index % inRow : index / inRow) * batching->counts[n];
    batch->counts[n] = scout_least(batching->counts[n], lines->counts[n] - first);
    batch->from = scout_fft_moved(batch->from, first * lines->from.strides[n] * lines->scalarBytes);
    batch->to = scout_fft_moved(batch->to, first * lines->to.strides[n] * lines->scalarBytes);
  }
  return batch->counts[1] > 0;
}

ScoutStatus scout_fft_stages(ScoutContext *context, const ScoutFftLines *lines, ScoutFftShare share) {
  if (lines->length == 0 || lines->counts[0] == 0 || lines->counts[1] == 0) return SCOUT_OK;
  ScoutFftLimits limits;
  ScoutFftPlan plan;
  SCOUT_TRY(OPERATE(context, lines, limits, lines, &limits));
  SCOUT_TRY(scout_fft_plan(context, lines, share, &limits, &plan));
  if (plan.count == 1) return run_pass(context, lines, plan.passes[0]);
  Batching batching;
  SCOUT_TRY(
      start_batches(context, lines, SCOUT_FFT_BETWEEN_PASSES, lines->length, limits.workBytes, &batching));
  ScoutFftLines batch;
  for (int64_t index = 0; find_batch(lines, &batching, index, &batch); index++) {
    ScoutFftView result = batch.to;
    // Only the last pass can work in place.
    for (int n = 0; n < plan.count; n++, batch.from = batch.to) {
      bool isLast = n + 1 == plan.count;
      batch.to = isLast || n % 2 ? result : batching.work;
      batch.scale = isLast ? lines->scale : 1;
      SCOUT_TRY(run_pass(context, &batch, plan.passes[n]));
    }
  }
  return SCOUT_OK;
}

static ScoutStatus find_table(ScoutContext *context, const ScoutFftLines *lines, ScoutFftUse use,
                              int64_t count, ScoutFftView *table) {
  ScoutFftKept *kept;
  ScoutFftKey key = {.use = use, .numbers = {lines->scalarBytes, lines->length}};
  SCOUT_TRY(scout_fft_keep(context, lines, key, 2 * count * lines->scalarBytes, &kept));
  *table = scout_fft_line_in(kept, count * lines->scalarBytes);
  if (kept->isFilled) return SCOUT_OK;
  void *memory;
  SCOUT_TRY(scout_fft_start_filling(context, kept, &memory));
  (use == SCOUT_FFT_CHIRP ? scout_fft_fill_chirp : scout_fft_fill_filter)(
      context->host, memory, lines->scalarBytes, lines->length, 0, count);
  SCOUT_TRY(scout_fft_end_filling(context, kept, memory));
  ScoutFftLines filter = {lines->where, lines->side, lines->scalarBytes, count, {1, 1},
                          *table,       *table,      1 / (double)count};
  if (use == SCOUT_FFT_SPECTRUM) SCOUT_TRY(scout_fft_stages(context, &filter, SCOUT_FFT_ALL_STAGES));
  kept->isFilled = true;
  return SCOUT_OK;
}

// Bluestein's way: times the chirp, convolved with the filter, and times the chirp again.
static ScoutStatus convolve(ScoutContext *context, const ScoutFftLines *lines) {
  int64_t length = lines->length, padded = scout_fft_padded_length(length);
  ScoutFftView chirp, spectrum;
  ScoutFftLimits limits;
  Batching batching;
  SCOUT_TRY(find_table(context, lines, SCOUT_FFT_CHIRP, length, &chirp));
  SCOUT_TRY(find_table(context, lines, SCOUT_FFT_SPECTRUM, padded, &spectrum));
  SCOUT_TRY(OPERATE(context, lines, limits, lines, &limits));
  SCOUT_TRY(start_batches(context, lines, SCOUT_FFT_PADDED_LINES, padded, limits.workBytes, &batching));
  ScoutFftLines batch;
  for (int64_t index = 0; find_batch(lines, &batching, index, &batch); index++) {
    ScoutFftLines in = batch, forward = batch, back = batch, out = batch;
    in.length = forward.length = back.length = padded;
    in.to = forward.from = forward.to = out.from = batching.work;
    back.from = back.to = scout_fft_exchanged(batching.work);
    forward.scale = 1;
    SCOUT_TRY(scout_fft_multiply(context, &in, chirp.parts, length));
    SCOUT_TRY(scout_fft_stages(context, &forward, SCOUT_FFT_ALL_STAGES));
    SCOUT_TRY(scout_fft_multiply(context, &forward, spectrum.parts, padded));
    SCOUT_TRY(scout_fft_stages(context, &back, SCOUT_FFT_ALL_STAGES));
    SCOUT_TRY(scout_fft_multiply(context, &out, chirp.parts, length));
  }
  return SCOUT_OK;
}

ScoutStatus scout_fft_lines(ScoutContext *context, const ScoutFftLines *lines) {
  if (lines->counts[0] == 0 || lines->counts[1] == 0) return SCOUT_OK;
  if (scout_fft_factorize(lines->length).rest > 1) return convolve(context, lines);
  return scout_fft_stages(context, lines, SCOUT_FFT_ALL_STAGES);
}
