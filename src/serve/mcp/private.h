/* What protocol.c needs of tools.c. The caller owns the results. */
#pragma once

#include "serve/mcp/mcp.h"

json_t *bf_list_tools(void);
/* NULL if there is no tool of that name. */
const bf_question *bf_tool_named(const char *name);
/* The result of tools/call. Whatever goes wrong is a result with `isError`, which a model can act on. */
json_t *bf_call_tool(bf_reader *, const bf_query *base, const bf_question *, json_t *arguments);
