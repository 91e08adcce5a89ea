// Tells titles and headers from rows. A line that could be a row with a bad cell is never passed over.
#include "table.h"
#include <string.h>

// What a line holds, cut at anything that could be a separator.
typedef struct {
  int64_t numbers, words;
  int64_t doubtful; // such as 1.5x, $3 and N/A
  ScoutCell firstOther;
  bool labelled; // as in `steps: 100`
} Tokens;

static bool means_missing(ScoutCell token) {
  static const char *const MARKS[] = {"NA",   "N/A",     "n/a", "na", "null", "NULL",
                                      "None", "missing", "-",   "--", "?",    "."};
  size_t length = (size_t)(token.end - token.start);
  for (size_t i = 0; i < sizeof MARKS / sizeof *MARKS; i++)
    if (strlen(MARKS[i]) == length && !memcmp(MARKS[i], token.start, length)) return true;
  return scout_is_spreadsheet_error(token.start);
}

static bool has_digit_before_letters(ScoutCell token) {
  for (const char *at = token.start; at < token.end; at++) {
    if (scout_is_digit(*at)) return true;
    if ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z') return false;
    if (token.end - at >= 3 && !memcmp(at, "\xef\xbc", 2) && (at[2] & 0xf0) == 0x90)
      return true; // full-width digits
  }
  return false;
}

static bool is_number(ScoutCell cell) {
  ScoutDecimal decimal;
  return scout_scan_number(cell.start, cell.end, '.', &decimal) ||
         scout_scan_number(cell.start, cell.end, ',', &decimal);
}

static void count_token(Tokens *tokens, ScoutCell token) {
  if (is_number(token)) {
    tokens->numbers++;
    return;
  }
  if (!tokens->firstOther.start) tokens->firstOther = token;
  if (means_missing(token) || has_digit_before_letters(token)) {
    tokens->doubtful++;
  } else {
    tokens->words++;
    tokens->labelled |= !tokens->numbers && (token.end[-1] == ':' || token.end[-1] == '=');
  }
}

static bool cuts(char c) {
  return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '|' || c == '"' || c == '\'';
}

static Tokens count_tokens(const char *line) {
  Tokens tokens = {0};
  const char *end = scout_content_end(line);
  for (const char *at = line; (at = scout_skip_blanks(at, ' ')) < end; at++) {
    ScoutCell token = {at, at};
    while (at < end && !cuts(*at)) token.end = ++at;
    if (token.end > token.start) count_token(&tokens, token);
    if (at == end) break;
  }
  return tokens;
}

static bool refuse_line(const ScoutTable *table, const Tokens *tokens) {
  ScoutCell token = tokens->firstOther;
  return scout_refuse(table->file,
                      "line %" PRId64
                      ": '%s' is not a number; if the line is a title or a header, start it with #",
                      scout_line_number(table, token.start), scout_excerpt(token.start, token.end).text);
}

bool scout_find_first_row(ScoutTable *table) {
  Tokens likeliest = {0};
  for (const char *line = table->text; *line; line = scout_next_line(line)) {
    if (scout_line_kind(line) != SCOUT_FILLED_LINE) continue;
    Tokens tokens = count_tokens(line);
    table->firstRow = line;
    if (tokens.numbers && !tokens.words) return true;
    if (tokens.numbers + tokens.doubtful > likeliest.numbers + likeliest.doubtful) likeliest = tokens;
  }
  return likeliest.firstOther.start ? refuse_line(table, &likeliest)
                                    : scout_refuse(table->file, "it has no rows of numbers");
}

typedef struct {
  int64_t filled;
  bool anyNumber, firstEmpty;
} Headings;

static Headings count_headings(const ScoutTable *table, const char *line) {
  Headings headings = {0};
  ScoutCells cells = {line, table->separator};
  ScoutCell cell;
  for (int64_t column = 0; scout_next_cell(&cells, &cell); column++) {
    bool empty = cell.start == cell.end;
    headings.filled += !empty;
    headings.anyNumber |= !empty && is_number(cell);
    if (column == table->indent) headings.firstEmpty = empty;
  }
  return headings;
}

static bool is_title_or_header(const ScoutTable *table, const Tokens *tokens, const Headings *headings) {
  int64_t numeric = tokens->numbers + tokens->doubtful;
  bool tooFew = numeric < table->columns;
  if (!numeric || (tokens->labelled && (numeric == 1 || tooFew))) return true;
  if (table->separator == ' ' ? tokens->words > numeric : tokens->words && !headings->anyNumber) return true;
  bool narrow = tooFew && headings->filled < table->columns;
  return narrow && (tokens->words || !tokens->numbers) && (numeric <= 2 || tokens->words >= numeric);
}

// A header may name a column that the rows leave empty, or leave a column of row numbers without a name.
static bool check_width(const ScoutTable *table, const char *line, const Headings *headings) {
  int64_t width = 0, empty = 0;
  ScoutCells cells = {table->firstRow, table->separator};
  for (ScoutCell cell; scout_next_cell(&cells, &cell);) {
    width++;
    if (!empty && cell.start == cell.end) empty = width;
  }
  if (empty && headings->filled > table->columns && headings->filled <= width)
    return scout_refuse(table->file, "line %" PRId64 ", column %" PRId64 ": the cell is empty",
                        scout_line_number(table, table->firstRow), empty);
  if (!table->headerCount && headings->firstEmpty && headings->filled == table->columns - 1)
    return scout_refuse(table->file,
                        "line %" PRId64 ": the first column has no name, so it may only number the rows; "
                        "remove it (in pandas, index=False), or name it",
                        scout_line_number(table, line));
  return true;
}

bool scout_check_preamble(ScoutTable *table) {
  const char *last = NULL;
  Headings headings = {0};
  for (const char *line = table->text; line < table->firstRow; line = scout_next_line(line)) {
    if (scout_line_kind(line) != SCOUT_FILLED_LINE) continue;
    Tokens tokens = count_tokens(line);
    headings = count_headings(table, last = line);
    if (table->columns == 1 && !headings.filled)
      return scout_refuse(table->file, "line %" PRId64 ": the cell is empty", scout_line_number(table, line));
    if (!is_title_or_header(table, &tokens, &headings)) return refuse_line(table, &tokens);
    if (headings.filled == table->columns && table->headerCount < SCOUT_MOST_HEADERS)
      table->headers[table->headerCount++] = line;
  }
  return !last || check_width(table, last, &headings);
}
