// Calls an `extern` function, or its twin on a GPU, with a dense copy of each field.
#include "context.h"
#include "error.h"
#include "flush.h"
#include "io/file_field.h"
#include "os/machine.h"
#include "packing.h"

typedef struct {
  const ScoutExternal *function;
  ScoutSide side;
  ScoutWord *words;           // one per parameter, as C takes them
  ScoutArray *arrays;         // likewise; only a field's is filled in
  ScoutPlane *const **planes; // likewise
} Call;

static ScoutStatus copy_out(ScoutContext *context, const Call *call, ScoutArray *array,
                            ScoutPlane *const *planes) {
  const ScoutFieldType *type = &array->field->type;
  scout_size_array(array, &call->words[array->field->firstSize]); // its planes are no smaller
  if (array->bytes == 0) return SCOUT_OK;
  for (int64_t n = 0, count = scout_planes_in(type->element); n < count; n++) {
    SCOUT_TRY(scout_flush_plane(context, planes[n]));
    SCOUT_TRY(scout_bring(context, planes[n], array->side));
  }
  array->address = scout_pool_take(context, array->side, (size_t)array->bytes, &(bool){false});
  if (array->address) return scout_unpack_array(context, array, planes);
  return scout_fail(context, call->function->where,
                    "out of %smemory: `%s` needs %.3g GB for a dense copy of `%s`",
                    array->side == SCOUT_DEVICE ? "GPU " : "", call->function->name,
                    (double)array->bytes / 1e9, type->name);
}

static ScoutStatus prepare(ScoutContext *context, const Call *call, const ScoutWord *given) {
  for (int64_t n = 0; n < call->function->parameterCount; n++) {
    const ScoutFieldParameter *field = call->arrays[n].field;
    if (!field) {
      call->words[n] = *given++;
      continue;
    }
    call->planes[n] = (ScoutPlane *const *)given;
    given += scout_planes_in(field->type.element);
    SCOUT_TRY(copy_out(context, call, &call->arrays[n], call->planes[n]));
    call->words[n] = call->arrays[n].address;
  }
  return SCOUT_OK;
}

// A twin may use any stream, so the whole device is awaited on either side of it.
static ScoutStatus run(ScoutContext *context, const Call *call, ScoutWord *result) {
  const ScoutExternal *function = call->function;
  bool onGpu = call->side == SCOUT_DEVICE;
  if (onGpu) SCOUT_TRY(SCOUT_ON_DEVICE(context, wait));
  const char *failure = (onGpu ? function->code->gpu : function->code->host)(call->words, result);
  scout_reset_floating_point();
  if (!failure && onGpu && !SCOUT_CALL(context->device, wait)) failure = context->device->error;
  if (!failure) return SCOUT_OK;
  return scout_fail(context, function->where, "`%s_gpu` failed: %s", function->name, failure);
}

static ScoutStatus run_on_copies(ScoutContext *context, const Call *call, const ScoutWord *given,
                                 ScoutWord *result) {
  SCOUT_TRY(prepare(context, call, given));
  SCOUT_TRY(run(context, call, result));
  for (int64_t n = 0; n < call->function->parameterCount; n++)
    if (call->arrays[n].address && call->arrays[n].field->written)
      SCOUT_TRY(scout_repack_array(context, &call->arrays[n], call->planes[n]));
  return SCOUT_OK;
}

ScoutStatus scout_call_external(ScoutContext *context, const ScoutExternal *function,
                                const ScoutWord *arguments, ScoutWord *result) {
  // It may print, or read a file that the program has saved.
  SCOUT_TRY(scout_flush_checks(context));
  SCOUT_TRY(scout_output_queue_drain(context));
  int64_t count = function->parameterCount;
  ScoutWord words[count + 1];
  ScoutArray arrays[count + 1];
  ScoutPlane *const *planes[count + 1];
  bool runsTwin = function->code->gpu && context->device->backEnd->hasCudaAddresses;
  Call call = {function, runsTwin ? SCOUT_DEVICE : SCOUT_HOST, words, arrays, planes};
  for (int64_t n = 0; n < count; n++)
    arrays[n] = (ScoutArray){.field = function->parameters[n].field, .side = call.side};
  ScoutStatus status = run_on_copies(context, &call, arguments, result);
  for (const ScoutArray *array = arrays; array < arrays + count; array++)
    if (array->address)
      scout_pool_return(context, call.side, (ScoutBlock){array->address, (size_t)array->bytes});
  return status;
}
