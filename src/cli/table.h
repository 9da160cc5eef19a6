/* Aligned columns, measured in terminal cells so that wide characters line up. */
#pragma once

#include "cli/output.h"

typedef struct {
  const char *title; /* NULL in every column: no heading */
  bool right;
} bf_column;

typedef struct {
  const char *text;
  bf_style style;
} bf_cell;

/* Set the columns, add cells row by row, then print. */
typedef struct {
  const bf_column *columns;
  size_t column_count;
  int indent;
  bf_arena arena;
  BF_LIST(bf_cell) cells;
} bf_table;

#define BF_TABLE(columns) ((bf_table){columns, BF_COUNT(columns)})

/* The text is copied; NULL is an empty cell. */
void bf_table_add(bf_table *, bf_style, const char *text);
/* Also frees the table. */
void bf_table_print(bf_table *);
