/* JSON for people and programs to read. Unlike jansson's, it writes 0.1 as 0.1; unlike the canonical form, it
 * keeps the order of keys and escapes what could steer a terminal. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>
#include <stdbool.h>

void bf_json_write(bf_buffer *, const json_t *, bool indented);
