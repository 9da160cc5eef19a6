/* Answers requests: with a file from assets/, or with the answer to a question as a page or as a feed.
 * What is under /api goes to api.c. */
#include "http/http.h"
#include "private.h"

#include <string.h>

struct bf_site {
  bf_query base;
  bf_pool pool;
  bf_listener *listener;
};

static bool send_asset(const char *path, bf_http_response *response) {
  if (strcmp(path, "/style.css") == 0)
    response->content_type = "text/css; charset=utf-8";
  else if (strcmp(path, "/icon.svg") == 0)
    response->content_type = "image/svg+xml";
  else
    return false;
  bf_buffer_text(&response->body, bf_asset(path + 1));
  return true;
}

/* Takes the sheet over. */
static void send_page(json_t *sheet, bf_http_response *response) {
  response->content_type = "text/html; charset=utf-8";
  bf_template_fill(&response->body, "page.html", sheet);
  json_decref(sheet);
}

static json_t *feed_entry(bf_arena *arena, const char *origin, json_t *event) {
  json_t *entry = json_copy(event);
  /* With the time, an id stays unique when a database is filled anew. */
  const char *name =
      BF_JOIN(arena, ":", bf_phrase(arena, event, "{id}"), bf_link_encode(arena, bf_json_text(event, "at")));
  json_object_update_new(entry,
                         json_pack("{ss ss*}", "id", name, "link",
                                   bf_phrase(arena, NULL, "%s%s", origin, bf_link_event(arena, event))));
  return entry;
}

/* A feed's links are absolute. */
static void send_feed(const bf_query *query, const json_t *document, bf_http_response *response) {
  bf_arena arena = {0};
  const char *origin = bf_text_or(query->public_url, "");
  json_t *entries = json_array();
  bf_time updated = json_array_size(bf_json_get(document, "events")) ? BF_NONE : bf_time_now();
  BF_JSON_EACH (event, bf_json_get(document, "events")) {
    json_array_append_new(entries, feed_entry(&arena, origin, event));
    updated = BF_MAX(updated, bf_json_time(event, "at"));
  }
  const char *self = bf_link_filter(&arena, "/feed.atom", query);
  json_t *feed = json_pack("{ss* ss ss ss ss so}", "about", bf_json_text(document, "about"), "id",
                           bf_digest_format(bf_digest_of_bytes(bf_bytes_of(self))).text, "self",
                           BF_JOIN(&arena, "", origin, self), "page",
                           BF_JOIN(&arena, "", origin, bf_link_filter(&arena, "/events", query)), "updated",
                           bf_time_format(updated, 6).text, "entries", entries);
  response->content_type = "application/atom+xml; charset=utf-8";
  bf_template_fill(&response->body, "feed.atom", feed);
  json_decref(feed);
  bf_arena_free(&arena);
}

static void send_mistake(const bf_route *route, const json_t *mistake, bf_http_response *response) {
  response->status = (unsigned)bf_json_integer(mistake, "status");
  send_page(bf_sheet_of(bf_lay_out_mistake, &route->query, mistake), response);
}

/* The sources that a page's data comes from, for its foot: the document's own, or else all that were asked.
 */
static json_t *credits_of(bf_site *site, const bf_route *route, const json_t *document) {
  static const bf_question credits = {.answer = bf_answer_credits};
  bf_arena arena = {0};
  bf_error ignored = {0};
  bf_query query = route->query;
  if (bf_json_text(document, "source"))
    query.sources = bf_one_source(&arena, bf_json_text(document, "source"));
  json_t *found = bf_pool_ask(&site->pool, &credits, &query, &ignored);
  bf_arena_free(&arena);
  return found;
}

static void send_answer(bf_site *site, const bf_route *route, const json_t *document, const json_t *mistakes,
                        bf_http_response *response) {
  if (route->rendering == BF_AS_FEED) {
    send_feed(&route->query, document, response);
  } else {
    json_t *sheet = bf_sheet_of(route->question->lay_out, &route->query, document);
    json_object_set_new(sheet, "search", json_string(route->query.search));
    json_object_set_new(sheet, "api", json_string(route->api_link));
    json_object_set_new(sheet, "credits", credits_of(site, route, document));
    bf_add_mistakes(sheet, mistakes);
    if (json_array_size(mistakes))
      response->status = (unsigned)bf_json_integer(json_array_get(mistakes, 0), "status");
    send_page(sheet, response);
  }
}

/* A page with a wrong parameter is still shown, so that its form can be put right. In that case this moves
 * the parameter to the query's `mistyped`, notes the mistake, and returns false to be called again. */
static bool answer(bf_site *site, const bf_http_request *request, const bf_query *query, json_t *mistakes,
                   bf_http_response *response) {
  bf_arena arena = {0};
  bf_error error = {0};
  bf_route route = {bf_http_path(request), *query};
  route.query.fault = json_object();
  json_t *document = NULL;
  const char *wrong = NULL;
  if (bf_route_find(&route, &arena, &error)) {
    /* Without public-url, a citation and a feed take the host that was asked. */
    if (!query->public_url)
      route.query.public_url = bf_phrase(&arena, NULL, "http://%s", bf_http_host(request));
    document = bf_pool_ask(&site->pool, route.question, &route.query, &error);
  }
  if (document) {
    send_answer(site, &route, document, mistakes, response);
  } else {
    json_t *mistake = bf_mistake_of(&route, &error);
    json_array_append_new(mistakes, mistake);
    if (route.rendering == BF_AS_PAGE)
      wrong = bf_json_text(mistake, "parameter");
    if (wrong) {
      json_object_set(query->mistyped, wrong, json_object_get(query->parameters, wrong));
      json_object_del(query->parameters, wrong);
    } else {
      send_mistake(&route, mistake, response);
    }
  }
  json_decref(document);
  json_decref(route.query.fault);
  bf_arena_free(&arena);
  return !wrong;
}

static void handle(void *context, bf_http_request *request, bf_http_response *response) {
  bf_site *site = context;
  if (send_asset(bf_http_path(request), response))
    return;
  if (bf_is_api_path(bf_http_path(request))) {
    bf_api_answer(&site->pool, &site->base, request, response);
    return;
  }
  if (strcmp(bf_http_path(request), "/routes") == 0) {
    json_t *openapi = bf_openapi();
    send_page(bf_sheet_of(bf_lay_out_routes, &BF_QUERY, openapi), response);
    json_decref(openapi);
    return;
  }
  bf_query query = site->base;
  query.parameters = bf_http_parameters(request);
  query.mistyped = json_object();
  json_t *mistakes = json_array();
  while (!answer(site, request, &query, mistakes, response))
    continue;
  json_decref(query.parameters);
  json_decref(query.mistyped);
  json_decref(mistakes);
}

bf_site *bf_site_start(const char *address, bf_db_options database, const bf_query *base, bf_error *error) {
  bf_site *site = bf_alloc(sizeof *site);
  site->base = *base;
  site->base.as_command = false;
  site->base.is_public = true;
  bf_pool_init(&site->pool, database);
  site->listener = bf_listener_start(
      address, (bf_http_service){handle, site, BF_POOL_SIZE, bf_api_lane_of, bf_api_refuse}, error);
  if (site->listener)
    return site;
  free(site);
  return NULL;
}

void bf_site_stop(bf_site *site) {
  bf_listener_stop(site->listener);
  bf_pool_free(&site->pool);
  free(site);
}
