#include "encoding.h"
#include <string.h>

enum { BYTE_ORDER_MARK = 0xfeff, REPLACEMENT = 0xfffd, DOS_END = 0x1a };

typedef struct {
  size_t width;
  bool bigEndian;
} Encoding;

static uint32_t unit_at(const char *at, Encoding encoding) {
  uint32_t unit = 0;
  for (size_t i = 0; i < encoding.width; i++)
    unit = unit << 8 | (unsigned char)at[encoding.bigEndian ? i : encoding.width - 1 - i];
  return unit;
}

// A wide encoding starts with its mark, or else with an ASCII character.
static Encoding detect(const char *text, size_t length) {
  static const Encoding WIDE[] = {{4, false}, {4, true}, {2, false}, {2, true}};
  for (const Encoding *each = WIDE; each < WIDE + sizeof WIDE / sizeof *WIDE; each++) {
    uint32_t first = length >= each->width ? unit_at(text, *each) : 0;
    if (first == BYTE_ORDER_MARK || (first > 0 && first < 0x80)) return *each;
  }
  return (Encoding){1, false};
}

// Characters past U+FFFF can only be in titles, where it does not matter which they are.
static size_t to_utf8(const char *text, size_t length, Encoding encoding, char *start) {
  char *to = start;
  for (size_t i = 0; i < length; i += encoding.width) {
    uint32_t unit = unit_at(text + i, encoding);
    if (unit > 0xffff || (unit >= 0xd800 && unit < 0xe000)) unit = REPLACEMENT;
    if (unit >= 0x800) *to++ = (char)(0xe0 | unit >> 12);
    if (unit >= 0x80) *to++ = (char)(unit >= 0x800 ? 0x80 | (unit >> 6 & 63) : 0xc0 | unit >> 6);
    *to++ = (char)(unit >= 0x80 ? 0x80 | (unit & 63) : unit);
  }
  return (size_t)(to - start);
}

static void *refuse_binary(const ScoutFile *file, const char *text) {
  if (!strncmp(text, "PK\3\4", 4) || !strncmp(text, "\xd0\xcf\x11\xe0", 4))
    scout_refuse(file, "it is a workbook or an archive, not text; save it as .csv");
  else
    scout_refuse(file, "it is not a text table; a binary file needs its extension: .npy, .png, .pgm or .ppm");
  return NULL;
}

const char *scout_read_text(ScoutInput *input, size_t *length, char **copy) {
  char *text = scout_input_rest(input, length);
  if (!text) return NULL;
  Encoding encoding = detect(text, *length);
  if (*length % encoding.width) {
    scout_refuse(&input->file, "the file is truncated, in the middle of a UTF-%zu character",
                 8 * encoding.width);
    return NULL;
  }
  if (encoding.width > 1) {
    *copy = scout_file_allocate(&input->file, *length / encoding.width + 1, 3);
    if (!*copy) return NULL;
    *length = to_utf8(text, *length, encoding, *copy);
    text = *copy;
  }
  if (strlen(text) < *length) return refuse_binary(&input->file, text);
  if (text[*length - 1] == DOS_END) text[--*length] = '\0';
  for (char *at = text; (at = strchr(at, '\r')); at++) *at = at[1] == '\n' ? ' ' : '\n';
  size_t mark = strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
  *length -= mark;
  return text + mark;
}
