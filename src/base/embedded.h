/* A text file compiled into the program; see cmake/Embed.cmake. */
#pragma once

typedef struct {
  const char *name, *text;
} bf_embedded_file;
