/* How a question and its query stand in an address. The site reads addresses by this, OpenAPI describes them
 * by it, and --server writes them. */
#include "read/questions/questions.h"

#include <inttypes.h>
#include <string.h>

/* clang-format off */
static const bf_parameter length = {"limit", BF_TYPE_LENGTH, BF_IN_QUERY(limit), BF_ADDRESS_OPTION, "N",
  "At most N items of the list"};
static const bf_parameter unpaged = {BF_UNPAGED, BF_TYPE_COUNT, BF_IN_QUERY(limit), BF_ADDRESS_OPTION, "N",
  "In place of limit and page: the whole answer as the command gives it, with a limit of N or 0 for none"};
/* clang-format on */

const bf_parameter *bf_path_parameter(const bf_question *question) {
  if (question->route[strlen(question->route) - 1] != '/')
    return NULL;
  BF_EACH_PARAMETER (parameter, &question->usage)
    if (bf_is_argument(parameter))
      return parameter;
  return NULL;
}

bf_parameter_list bf_address_parameters(const bf_question *question, bool under_api, bf_arena *arena) {
  bf_parameter_list list = {0};
  BF_EACH_PARAMETER (parameter, &question->usage) {
    bool is_body = question->takes_traces && bf_is_argument(parameter);
    if (parameter->place != BF_COMMAND_OPTION && parameter != bf_path_parameter(question) && !is_body)
      BF_PUSH(arena, list, parameter);
  }
  BF_PUSH(arena, list, &bf_source_parameter);
  bool has_limit = bf_parameter_named(&question->usage, "limit");
  if (under_api && (has_limit || bf_parameter_named(&question->usage, "page")))
    BF_PUSH(arena, list, &length);
  if (under_api && has_limit)
    BF_PUSH(arena, list, &unpaged);
  return list;
}

static bf_texts values_of(const bf_parameter *parameter, const bf_query *query, bf_arena *arena) {
  bool is_unpaged = query->as_command && !query->page;
  bf_texts values = {0};
  if (parameter == &unpaged) {
    if (is_unpaged)
      BF_PUSH(arena, values, bf_arena_format(arena, "%" PRId64, query->limit));
    return values;
  }
  bool is_implied = parameter == &length && (is_unpaged || query->limit == BF_PAGE_LENGTH);
  if (is_implied || (parameter->member == BF_IN_QUERY(page) && query->page == 1))
    return values;
  return bf_parameter_write(parameter, query, arena);
}

const char *bf_api_address(const bf_question *question, const bf_query *query, bf_arena *arena) {
  const bf_parameter *in_path = bf_path_parameter(question);
  bf_buffer address = {0};
  bf_buffer_format(&address, BF_API_PREFIX "%s", question->route);
  bf_texts name = in_path ? bf_parameter_write(in_path, query, arena) : (bf_texts){0};
  if (name.count)
    bf_buffer_text(&address, bf_link_encode(arena, name.items[0]));
  char joint = '?';
  bf_parameter_list parameters = bf_address_parameters(question, true, arena);
  BF_EACH (parameter, parameters) {
    bf_texts values = values_of(*parameter, query, arena);
    BF_EACH (value, values) {
      bf_buffer_format(&address, "%c%s=%s", joint, (*parameter)->name, bf_link_encode(arena, *value));
      joint = '&';
    }
  }
  return bf_buffer_finish(&address, arena);
}
