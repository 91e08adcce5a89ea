#include "cells.h"
#include "io/formats/encoding.h"
#include <string.h>

bool scout_is_spreadsheet_error(const char *at) {
  if (*at != '#') return false;
  // Each language has its own capitals, in any alphabet.
  size_t length = 0;
  for (at++; at[length] & 0x80 || (at[length] && strchr("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0_", at[length]));)
    length++;
  if (length >= 3 && (at[length] == '!' || at[length] == '?')) return true;
  if ((length == 3 && at[1] == '/') || scout_starts_with(at, "Н/Д") ||
      (length == 2 && scout_starts_with(at, "NV")))
    return true;
  // A column that is too narrow shows ####, whereas a ruler in a comment has no numbers after it.
  size_t hashes = strspn(at, "#");
  return hashes >= 2 && at[hashes] && strchr(",;\t", at[hashes]);
}

static bool starts_comment(const char *at) {
  return (*at == '#' && !scout_is_spreadsheet_error(at)) || *at == '%' || (at[0] == '/' && at[1] == '/');
}

// The bytes of the blank at `at`, which may be a no-break space, or 0.
static size_t blank_length(const char *at, char separator) {
  if (*at == ' ' || *at == '\f' || (*at == '\t' && separator != '\t')) return 1;
  return at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0;
}

const char *scout_skip_blanks(const char *at, char separator) {
  for (size_t length; (length = blank_length(at, separator));) at += length;
  return at;
}

ScoutLineKind scout_unusual_line_kind(const char *line) {
  const char *at = scout_skip_blanks(line, ' ');
  if (starts_comment(at) || scout_starts_with(at, "```")) return SCOUT_COMMENT_LINE;
  // pandas writes an empty cell so in a table of one column.
  if (scout_starts_with(at, "\"\"") && strchr("\n", *scout_skip_blanks(at + 2, '\t')))
    return SCOUT_FILLED_LINE;
  while (*at && strchr(",;\"", *at)) at = scout_skip_blanks(at + 1, ' ');
  return *at && *at != '\n' ? SCOUT_FILLED_LINE : SCOUT_BLANK_LINE;
}

const char *scout_next_row(const char *at) {
  do at = scout_next_line(at);
  while (*at && scout_line_kind(at) != SCOUT_FILLED_LINE);
  return at;
}

int64_t scout_line_number(const char *text, const char *at) {
  int64_t number = 1;
  for (; text < at; text++) number += *text == '\n';
  return number;
}

// After a row's numbers, a comment starts with # or //. A % there would be a percentage.
static bool ends_content(const char *at) {
  return !*at || *at == '\n' || ((*at == '#' || *at == '/') && starts_comment(at));
}

// A run of # is passed at once, so that it is measured only once. Microsoft's 1.#INF has no comment.
static const char *advance(const char *at) {
  return at + (*at == '#' ? strspn(at, "#") : at[0] == '.' && at[1] == '#' ? 2 : 1);
}

const char *scout_content_end(const char *line) {
  while (!ends_content(line)) line = advance(line);
  return line;
}

static ScoutCell trimmed(const char *start, const char *end) {
  while (end > start &&
         (blank_length(end - 1, ' ') == 1 || (end - start >= 2 && blank_length(end - 2, ' ') == 2)))
    end -= end[-1] == '\xa0' ? 2 : 1;
  return (ScoutCell){start < end ? scout_skip_blanks(start, ' ') : end, end};
}

static bool separates(char c, char separator) { return c == separator || (separator == ' ' && c == '\t'); }

char scout_heading_separator(char separator, const char *line) {
  return separator == ' ' && line[strcspn(line, "\t\n")] == '\t' ? '\t' : separator;
}

bool scout_is_number(ScoutCell cell) {
  ScoutDecimal decimal;
  return cell.start < cell.end && (scout_scan_number(cell.start, cell.end, '.', &decimal) ||
                                   scout_scan_number(cell.start, cell.end, ',', &decimal));
}

static const char *closing_quote(const char *open) {
  const char quote[] = {*open, '\n', '\0'}, *at = open + 1;
  for (at += strcspn(at, quote); at[0] == *open && at[1] == *open; at += strcspn(at, quote)) at += 2;
  return *at == *open ? at : NULL;
}

bool scout_next_cell(ScoutCells *cells, ScoutCell *cell) {
  if (!cells->at) return false;
  const char *start = scout_skip_blanks(cells->at, cells->separator);
  const char *quote = *start == '"' || *start == '\'' ? closing_quote(start) : NULL,
             *end = quote ? quote + 1 : start;
  while (!ends_content(end) && !separates(*end, cells->separator)) end = advance(end);
  *cell = trimmed(start, end);
  if (quote && cell->end == quote + 1) *cell = trimmed(start + 1, quote);
  const char *after = scout_skip_blanks(end, cells->separator);
  cells->at = ends_content(after) ? NULL : after + (*after == cells->separator);
  return true;
}
