/* A server of the Model Context Protocol, which gives an agent the questions as tools. protocol.c reads and
 * answers the messages, and tools.c turns a tool's call into a question. */
#pragma once

#include "read/reader/reader.h"

#include <stdio.h>

/* Writes a message on one line. False once nobody reads them. */
typedef bool bf_mcp_sender(const json_t *message);

/* Answers the messages in order, until the input ends. Each call's query starts as a copy of `base`. */
BF_MUST_CHECK bool bf_mcp_serve(bf_reader *, const bf_query *base, FILE *input, bf_mcp_sender *, bf_error *);
