/* The way on from an address that has a mistake in it: which parameter is wrong, and for an ambiguous or
 * misspelt name a link to each thing that it could mean. */
#include "private.h"

#include <ctype.h>
#include <microhttpd.h>

enum { MOST_CANDIDATES = 50 };

/* The same address, with the candidate in the place of the name. */
static const char *link_candidate(bf_arena *arena, const bf_route *route, const char *parameter,
                                  const json_t *candidate) {
  const char *name = bf_json_text(candidate, "exact_name");
  json_t *parameters = json_copy(route->query.parameters);
  json_object_set(parameters, "source", json_object_get(candidate, "source"));
  const char *path = bf_url_escape(arena, route->path, ":/,");
  if (parameter)
    json_object_set_new(parameters, parameter, json_string(name));
  else
    path = BF_JOIN(arena, "", route->stem, bf_link_encode(arena, name));
  const char *link = bf_link_parameters(arena, path, parameters);
  json_decref(parameters);
  return link;
}

static void add_fault(json_t *mistake, const bf_route *route) {
  bf_arena arena = {0};
  const json_t *fault = route->query.fault, *all = bf_json_get(fault, "candidates");
  const char *parameter = bf_route_given(route, bf_json_text(fault, "parameter"));
  json_t *candidates = json_array();
  BF_JSON_EACH (each, all)
    if (each_index < MOST_CANDIDATES)
      json_array_append_new(candidates, json_pack("{sO ss}", "label", json_object_get(each, "label"), "link",
                                                  link_candidate(&arena, route, parameter, each)));
  json_object_update_new(mistake, json_pack("{ss* sO* so sb}", "parameter", parameter, "typed",
                                            bf_json_get(fault, "typed"), "candidates", candidates, "more",
                                            json_array_size(all) > MOST_CANDIDATES));
  bf_arena_free(&arena);
}

/* What the database said is for the log: it can name hosts and roles. */
json_t *bf_mistake_of(const bf_route *route, const bf_error *error) {
  if (error->kind == BF_ERROR_DB_VALUE) {
    BF_LOG(BF_WARN, "http.refused", BF_TEXT("error", error->message));
    return json_pack("{si ss}", "status", MHD_HTTP_BAD_REQUEST, "error",
                     "the database cannot work with these values");
  }
  if (error->kind != BF_ERROR_NOT_FOUND && error->kind != BF_ERROR_USAGE)
    return json_pack("{si ss}", "status", MHD_HTTP_SERVICE_UNAVAILABLE, "error",
                     "the database cannot be used just now; try again shortly");
  int status = error->kind == BF_ERROR_USAGE ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_NOT_FOUND;
  json_t *mistake =
      json_pack("{si ss ss*}", "status", status, "error", error->message, "parameter", route->unreadable);
  if (route->question && !route->unreadable)
    add_fault(mistake, route);
  return mistake;
}

static void explain(bf_sheet *sheet, const json_t *mistake, const char *sequel) {
  bf_arena *arena = &sheet->arena;
  const json_t *candidates = bf_json_get(mistake, "candidates");
  const char *error = bf_json_text(mistake, "error");
  /* The links take the place of the error's list. */
  if (json_array_size(candidates) && bf_json_integer(mistake, "status") == MHD_HTTP_NOT_FOUND)
    error = bf_phrase(arena, mistake, "Nothing is called '{typed}'. These names are close");
  else if (json_array_size(candidates))
    error = bf_phrase(arena, mistake,
                      "'{typed}' is ambiguous. Choose one of these[{more?}, or type more of the name]");
  char *sentence = bf_arena_format(arena, "%s", bf_format_sentence(arena, error));
  *sentence = (char)toupper((unsigned char)*sentence);
  bf_sheet_text(sheet, BF_TONE_WARNING, BF_JOIN(arena, " ", sentence, sequel));
  BF_JSON_EACH (candidate, candidates)
    bf_sheet_link(sheet, (bf_cell){bf_json_text(candidate, "label"), bf_json_text(candidate, "link")});
}

void bf_lay_out_mistake(bf_sheet *sheet, const json_t *mistake) {
  bf_query search = BF_QUERY;
  search.search = bf_json_text(mistake, "typed");
  const char *title = MHD_get_reason_phrase_for((unsigned)bf_json_integer(mistake, "status"));
  if (json_array_size(bf_json_get(mistake, "candidates")))
    title = "Which one?";
  bf_sheet_title(sheet, title, NULL);
  explain(sheet, mistake, NULL);
  bf_sheet_section(sheet, NULL);
  if (search.search && *search.search)
    bf_sheet_link(sheet, (bf_cell){bf_arena_format(&sheet->arena, "Search for '%s'", search.search),
                                   bf_link_query(&sheet->arena, "/", &search)});
  bf_sheet_link(sheet, (bf_cell){"Back to the overview", "/"});
}

static void lay_out_mistakes(bf_sheet *sheet, const json_t *mistakes) {
  /* A stack and a GPU that name no board together have one cause. */
  BF_JSON_EACH (mistake, mistakes)
    if (!json_equal(bf_json_get(mistake, "error"),
                    bf_json_get(json_array_get(mistakes, mistake_index - 1), "error")))
      explain(sheet, mistake, "The page below is shown without it.");
}

void bf_add_mistakes(json_t *sheet, const json_t *mistakes) {
  json_t *notice = bf_sheet_of(lay_out_mistakes, &BF_QUERY, mistakes);
  if (json_array_size(mistakes))
    json_array_insert(json_object_get(sheet, "sections"), 0,
                      json_array_get(json_object_get(notice, "sections"), 0));
  json_decref(notice);
}
