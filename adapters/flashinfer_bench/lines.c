/* JSON Lines, also after a pretty-printer has spread each object over lines of its own. */
#include "flashinfer_bench/fib.h"

#include <ctype.h>
#include <string.h>

/* Without the white space at its end. */
static bf_bytes take_line(fib_lines *lines) {
  bf_bytes line = lines->rest;
  const char *newline = memchr(line.data, '\n', line.size);
  line.size = newline ? (size_t)(newline - line.data) + 1 : line.size;
  lines->rest = (bf_bytes){line.data + line.size, lines->rest.size - line.size};
  lines->lines_read++;
  while (line.size && isspace((unsigned char)line.data[line.size - 1]))
    line.size--;
  return line;
}

/* It ends before the next object at the latest, so that a stray brace costs no good line. */
static void take_rest_of_object(fib_lines *lines) {
  for (bool closed = false; !closed && lines->rest.size && *lines->rest.data != '{';) {
    closed = *lines->rest.data == '}';
    bf_bytes line = take_line(lines);
    lines->text.size = (size_t)(line.data + line.size - lines->text.data);
  }
}

bool fib_next_line(fib_lines *lines) {
  lines->text.size = 0;
  while (!lines->text.size && lines->rest.size)
    lines->text = take_line(lines);
  lines->number = lines->lines_read;
  if (lines->text.size == 1 && *lines->text.data == '{')
    take_rest_of_object(lines);
  return lines->text.size;
}
