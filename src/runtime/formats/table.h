// Text tables. A survey finds how one is laid out, and then its rows are read in that one way.
#ifndef SCOUT_FORMATS_TABLE_H
#define SCOUT_FORMATS_TABLE_H

#include "format.h"
#include "table_cells.h"

enum { SCOUT_MOST_HEADERS = 8 };

typedef struct {
  const ScoutFile *file;
  const char *text;
  char *copy;
  const char *headers[SCOUT_MOST_HEADERS]; // lines that may name the columns
  int headerCount;
  const char *firstRow; // which all the others must be like
  char separator, mark;
  const char *markEvidence; // a number that shows the decimal mark, or null
  int64_t indent;           // empty columns on the left
  int64_t columns, rows;
  int64_t blocks; // of equally many rows, between blank lines; 0 if they are unequal
} ScoutTable;

extern const ScoutReading scout_table_reading;

// Sets all but the text from the text.
bool scout_survey_table(ScoutTable *table);
bool scout_find_decimal_mark(ScoutTable *table);

// Sets `firstRow`.
bool scout_find_first_row(ScoutTable *table);

// Checks that no line before the first row may be a damaged row, and sets `headers`.
bool scout_check_preamble(ScoutTable *table);

// Stores every value in order, x fastest, or only checks them if there is no field. `order` is null, or gives
// the component for each column.
bool scout_read_rows(const ScoutTable *table, const ScoutFileField *field, const int64_t *order);

// Counts from the start, so it is for messages only.
int64_t scout_line_number(const ScoutTable *table, const char *at);

#endif
