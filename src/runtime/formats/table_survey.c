// Finds a table's separator, decimal mark and size.
#include "table.h"
#include <string.h>
#include <strings.h>

int64_t scout_line_number(const ScoutTable *table, const char *at) {
  int64_t number = 1;
  for (const char *each = table->text; each < at; each++) number += *each == '\n';
  return number;
}

// Excel's first line `sep=;`.
static char declared_separator(const char *text) {
  text += *text == '"';
  return !strncasecmp(text, "sep=", 4) && text[4] && strchr(",;|\t", text[4]) ? text[4] : '\0';
}

static char separator_in(const char *line) {
  bool seen[UCHAR_MAX + 1] = {false}, quoted = false, looseComma = false;
  const char *start = scout_skip_blanks(line, ' '), *end = scout_content_end(start);
  while (end[-1] == ' ' || end[-1] == '\t') end--;
  for (const char *at = start; at < end; at++) {
    quoted ^= *at == '"';
    if (quoted) continue;
    seen[(unsigned char)*at] = true;
    looseComma |= *at == ',' && !(at > start && scout_is_digit(at[-1]) && scout_is_digit(at[1]));
  }
  if (seen[';'] || seen['|']) return seen[';'] ? ';' : '|';
  if (looseComma) return ',';
  if (seen['\t']) return '\t';
  // Between digits, a comma is a decimal mark if something else separates.
  return seen[','] && !seen[' '] ? ',' : ' ';
}

static void count_columns(ScoutTable *table) {
  ScoutCells cells = {table->firstRow, table->separator};
  ScoutCell cell;
  for (int64_t column = 0; scout_next_cell(&cells, &cell); column++) {
    if (cell.start == cell.end) continue;
    if (!table->columns) table->indent = column;
    table->columns = column + 1 - table->indent;
  }
}

static void count_rows(ScoutTable *table) {
  int64_t inBlock = 0, blockRows = 0;
  bool equal = true;
  for (const char *line = table->firstRow;; line = scout_next_line(line)) {
    ScoutLineKind kind = scout_line_kind(line);
    inBlock += kind == SCOUT_FILLED_LINE;
    if (kind == SCOUT_BLANK_LINE && inBlock) {
      equal = equal && (!blockRows || inBlock == blockRows);
      table->rows += blockRows = inBlock;
      inBlock = 0;
    }
    if (!*line) break;
  }
  table->blocks = equal ? table->rows / blockRows : 0;
}

// The first number that reads only one way decides. Without one, 1.234 is what it seems, but 1,234 is
// refused.
bool scout_find_decimal_mark(ScoutTable *table) {
  table->mark = '.';
  if (!strchr(table->firstRow, table->separator == ',' ? '"' : ',')) return true;
  ScoutCell ambiguous = {0}, cell;
  for (const char *line = table->firstRow; *line; line = scout_next_line(line)) {
    if (scout_line_kind(line) != SCOUT_FILLED_LINE) continue;
    for (ScoutCells cells = {line, table->separator}; scout_next_cell(&cells, &cell);) {
      size_t length = (size_t)(cell.end - cell.start);
      bool hasComma = memchr(cell.start, ',', length);
      if (!hasComma && !memchr(cell.start, '.', length)) continue;
      ScoutDecimal decimal;
      bool withPoint = scout_scan_number(cell.start, cell.end, '.', &decimal);
      if (withPoint != scout_scan_number(cell.start, cell.end, ',', &decimal)) {
        table->mark = withPoint ? '.' : ',';
        table->markEvidence = cell.start;
        return true;
      }
      if (withPoint && hasComma && !ambiguous.start) ambiguous = cell;
    }
  }
  return !ambiguous.start ||
         scout_refuse(table->file,
                      "line %" PRId64 ": '%s' is ambiguous, as its comma may mark decimals or thousands; "
                      "save the table with decimal points and no thousands marks",
                      scout_line_number(table, ambiguous.start),
                      scout_excerpt(ambiguous.start, ambiguous.end).text);
}

bool scout_survey_table(ScoutTable *table) {
  if (!scout_find_first_row(table)) return false;
  table->separator = declared_separator(table->text);
  if (!table->separator) table->separator = separator_in(table->firstRow);
  count_columns(table);
  if (!table->columns) return scout_refuse(table->file, "it has no rows of numbers");
  count_rows(table);
  return scout_check_preamble(table) && scout_find_decimal_mark(table);
}
