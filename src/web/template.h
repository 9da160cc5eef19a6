/* Fills the templates in assets/ from JSON, in a subset of Mustache: {{a.b}} is a value, always escaped;
 * {{#a}}...{{/a}} repeats for an array's items, enters an object, or tests any other value; {{^a}}...{{/a}}
 * is for what is absent; {{>file}} includes a template. Names are not looked up in enclosing objects. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

/* The text of a file in assets/, or NULL. */
const char *bf_asset(const char *name);
void bf_template_fill(bf_buffer *, const char *name, const json_t *values);
