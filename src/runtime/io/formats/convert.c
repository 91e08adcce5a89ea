#include "convert.h"
#include "number_text.h"
#include <math.h>
#include <string.h>

// Each pair of types gets a loop of its own, by inlining with constant arguments.
#define SPECIALISED static inline __attribute__((always_inline))

#define LOAD(type, from) (*(type *)memcpy(&(type){0}, from, sizeof(type)))

bool scout_is_real(ScoutNumberType type) {
  bool word = type.size == 2 || type.size == 4 || type.size == 8;
  if (type.kind == 'i' || type.kind == 'u') return word || type.size == 1;
  if (type.kind == 'f') return word || type.size == sizeof(long double);
  return type.kind == 'b' && type.size == 1;
}

ScoutNumberType scout_number_type(ScoutType type) {
  static const char KINDS[] = {
      [SCOUT_BOOL] = 'b', [SCOUT_BYTE] = 'u',  [SCOUT_INT] = 'i',   [SCOUT_UNSIGNED] = 'u',
      [SCOUT_LONG] = 'i', [SCOUT_FLOAT] = 'f', [SCOUT_DOUBLE] = 'f'};
  return (ScoutNumberType){KINDS[type], scout_scalar_size(type), false};
}

bool scout_same_bytes(ScoutNumberType from, ScoutType to) {
  ScoutNumberType own = scout_number_type(to);
  return to != SCOUT_BOOL && from.kind == own.kind && from.size == own.size && !from.bigEndian;
}

static double from_half(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                : exponent == 0 ? fraction * 0x1p-24
                                : (1024 + fraction) * 0x1p-25 * (1 << exponent);
  return bits >> 15 ? -size : size;
}

SPECIALISED int64_t load_integer(char kind, size_t size, const char *from) {
  if (kind == 'b') return *from != 0;
  if (size == 1) return kind == 'i' ? LOAD(int8_t, from) : LOAD(uint8_t, from);
  if (size == 2) return kind == 'i' ? LOAD(int16_t, from) : LOAD(uint16_t, from);
  if (size == 4) return kind == 'i' ? (int64_t)LOAD(int32_t, from) : (int64_t)LOAD(uint32_t, from);
  return LOAD(int64_t, from);
}

SPECIALISED double load_floating(size_t size, const char *from) {
  return size == 8 ? LOAD(double, from) : size == 4 ? LOAD(float, from) : from_half(LOAD(uint16_t, from));
}

// A long double holds every value of every type.
static long double load_wide(char kind, size_t size, const char *from) {
  if (kind == 'f') return size > 8 ? LOAD(long double, from) : load_floating(size, from);
  return kind == 'u' && size == 8 ? (long double)LOAD(uint64_t, from) : load_integer(kind, size, from);
}

#define DEFINE_STORE(name, Number)                                                                           \
  SPECIALISED bool name(ScoutType type, void *to, Number value) {                                            \
    if (type == SCOUT_FLOAT) return !isinf(*(float *)to = (float)value) || isinf(value);                     \
    if (type == SCOUT_DOUBLE) return !isinf(*(double *)to = (double)value) || isinf(value);                  \
    if (type == SCOUT_BOOL) return !isnan(value) && scout_store_integer(type, to, value != 0);               \
    bool whole = value >= -0x1p63 && value < 0x1p63 && (Number)(int64_t)value == value;                      \
    return whole && scout_store_integer(type, to, (int64_t)value);                                           \
  }

DEFINE_STORE(store_floating, double)
DEFINE_STORE(store_wide, long double)

SPECIALISED bool convert_one(char kind, size_t size, const char *from, ScoutType type, void *to) {
  if (size > 8 || (kind == 'u' && size == 8 && LOAD(int64_t, from) < 0))
    return store_wide(type, to, load_wide(kind, size, from));
  if (kind == 'f') return store_floating(type, to, load_floating(size, from));
  return scout_store_integer(type, to, load_integer(kind, size, from));
}

typedef struct {
  const char *from;
  size_t step;
  char *to;
  size_t count;
} Run;

SPECIALISED int64_t convert_run(char kind, size_t size, ScoutType type, Run run) {
  size_t i = 0, each = scout_scalar_size(type);
  while (i < run.count && convert_one(kind, size, run.from + i * run.step, type, run.to + i * each)) i++;
  return (int64_t)i;
}

SPECIALISED int64_t convert_from(char kind, size_t size, ScoutType type, Run run) {
  switch (type) {
  case SCOUT_FLOAT:
    return convert_run(kind, size, SCOUT_FLOAT, run);
  case SCOUT_DOUBLE:
    return convert_run(kind, size, SCOUT_DOUBLE, run);
  case SCOUT_INT:
    return convert_run(kind, size, SCOUT_INT, run);
  case SCOUT_BOOL:
    return convert_run(kind, size, SCOUT_BOOL, run);
  default:
    return convert_run(kind, size, type, run);
  }
}

SPECIALISED int64_t convert_kind(char kind, size_t size, ScoutType type, Run run) {
  switch (size) {
  case 1:
    return kind == 'f' ? 0 : convert_from(kind, 1, type, run);
  case 2:
    return convert_from(kind, 2, type, run);
  case 4:
    return convert_from(kind, 4, type, run);
  case 8:
    return convert_from(kind, 8, type, run);
  default:
    return convert_run(kind, size, type, run);
  }
}

static void reverse_bytes(char *bytes, size_t size) {
  if (size == 4) memcpy(bytes, &(uint32_t){__builtin_bswap32(LOAD(uint32_t, bytes))}, 4);
  else if (size == 8) memcpy(bytes, &(uint64_t){__builtin_bswap64(LOAD(uint64_t, bytes))}, 8);
  else
    for (char *low = bytes, *high = bytes + size - 1; low < high; low++, high--) {
      char kept = *low;
      *low = *high;
      *high = kept;
    }
}

// Does so to numbers of 2, 4 or 8 bytes in a row, in whole vectors, and gives how many those hold.
static size_t reverse_vectors(char *numbers, size_t size, size_t count) {
  typedef uint16_t Pairs __attribute__((vector_size(16), aligned(1), may_alias));
  size_t bytes = count * size / sizeof(Pairs) * sizeof(Pairs);
  for (Pairs *at = (Pairs *)numbers; (char *)at < numbers + bytes; at++) {
    Pairs p = *at;
    if (size == 4) p = (Pairs){p[1], p[0], p[3], p[2], p[5], p[4], p[7], p[6]};
    if (size == 8) p = (Pairs){p[3], p[2], p[1], p[0], p[7], p[6], p[5], p[4]};
    *at = p << 8 | p >> 8;
  }
  return bytes / size;
}

static void make_little_endian(char *numbers, size_t step, size_t size, size_t count) {
  bool inRow = step == size && (size == 2 || size == 4 || size == 8);
  for (size_t i = inRow ? reverse_vectors(numbers, size, count) : 0; i < count; i++)
    reverse_bytes(numbers + i * step, size);
}

int64_t scout_convert(ScoutNumberType source, char *from, size_t step, ScoutType type, char *to,
                      int64_t count) {
  if (source.bigEndian) make_little_endian(from, step, source.size, (size_t)count);
  source.bigEndian = false;
  if (scout_same_bytes(source, type)) {
    scout_copy_strided(to, source.size, from, step, source.size, count);
    return count;
  }
  Run run = {from, step, to, (size_t)count};
  if (source.kind == 'b') return convert_from('b', 1, type, run);
  if (source.kind == 'f') return convert_kind('f', source.size, type, run);
  return source.kind == 'i' ? convert_kind('i', source.size, type, run)
                            : convert_kind('u', source.size, type, run);
}

ScoutPhrase scout_describe_number(ScoutNumberType type, const char *from) {
  ScoutPhrase phrase = {""};
  long double value = load_wide(type.kind, type.size, from);
  if (type.kind != 'f') scout_phrase_add(&phrase, "%.0Lf", value);
  else if (type.size <= 4) scout_print_scalar(phrase.text, SCOUT_FLOAT, &(float){(float)value});
  else if (isfinite(value) && isinf((double)value)) scout_phrase_add(&phrase, "%Lg", value);
  else scout_print_scalar(phrase.text, SCOUT_DOUBLE, &(double){(double)value});
  return phrase;
}
