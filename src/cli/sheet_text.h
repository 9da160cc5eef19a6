/* A sheet on the terminal. Links, forms and charts are for pages, and are left out. */
#pragma once

#include <jansson.h>

void bf_print_sheet(const json_t *sheet);
