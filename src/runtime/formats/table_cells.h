// The lines and cells of a table's text.
#ifndef SCOUT_FORMATS_TABLE_CELLS_H
#define SCOUT_FORMATS_TABLE_CELLS_H

#include "number_scan.h"

typedef enum { SCOUT_BLANK_LINE, SCOUT_COMMENT_LINE, SCOUT_FILLED_LINE } ScoutLineKind;

// Without its quotes and the blanks around it.
typedef struct {
  const char *start, *end;
} ScoutCell;

typedef struct {
  const char *at; // null after the last cell
  char separator; // a space stands for any run of blanks
} ScoutCells;

// A line of bare separators is blank, as spreadsheets save an empty row so.
ScoutLineKind scout_line_kind(const char *line);

// At the end of the text, this is its NUL.
const char *scout_next_line(const char *at);

// The end of a line's cells, before any comment.
const char *scout_content_end(const char *line);

const char *scout_skip_blanks(const char *at, char separator);

bool scout_next_cell(ScoutCells *cells, ScoutCell *cell);

// Such as #N/A and #DIV/0!, which are no comments.
bool scout_is_spreadsheet_error(const char *at);

#endif
