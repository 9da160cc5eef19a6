#include "http/http.h"
#include "manifest/manifest.h"
#include "private.h"

#include <stdlib.h>
#include <string.h>

struct bf_site {
  bf_site_options options;
  bf_pool pool;
  bf_listener *listener;
};

static bool send_asset(const char *path, bf_http_response *response) {
  static const struct {
    const char *path, *type;
  } assets[] = {{"/style.css", "text/css; charset=utf-8"}, {"/icon.svg", "image/svg+xml"}};
  for (size_t i = 0; i < BF_COUNT(assets); i++) {
    if (strcmp(path, assets[i].path) == 0) {
      response->content_type = assets[i].type;
      bf_buffer_text(&response->body, bf_asset(path + 1));
      return true;
    }
  }
  return false;
}

static void send_json(const json_t *document, bf_http_response *response) {
  response->content_type = "application/json";
  bf_json_write(&response->body, document, false);
  bf_buffer_char(&response->body, '\n');
}

/* Takes the sheet over. */
static void send_page(json_t *sheet, bf_http_response *response) {
  response->content_type = "text/html; charset=utf-8";
  bf_template_fill(&response->body, "page.html", sheet);
  json_decref(sheet);
}

static void send_mistake(const bf_route *route, const json_t *mistake, bf_http_response *response) {
  response->status = (unsigned)bf_json_integer(mistake, "status");
  if (route->rendering == BF_AS_JSON)
    send_json(mistake, response);
  else
    send_page(bf_sheet_of(bf_lay_out_mistake, &route->query, mistake), response);
}

static void send_document(const bf_route *route, const char *origin, const json_t *document,
                          const json_t *mistakes, bf_http_response *response) {
  if (route->rendering == BF_AS_JSON) {
    send_json(document, response);
  } else if (route->rendering == BF_AS_FEED) {
    response->content_type = "application/atom+xml; charset=utf-8";
    bf_feed_write(&response->body, origin, &route->query, document);
  } else {
    json_t *sheet = bf_sheet_of(route->view->lay_out, &route->query, document);
    json_object_set_new(sheet, "search", json_string(route->query.search));
    json_object_set_new(sheet, "api", json_string(route->api_link));
    bf_add_mistakes(sheet, mistakes);
    if (json_array_size(mistakes))
      response->status = (unsigned)bf_json_integer(json_array_get(mistakes, 0), "status");
    send_page(sheet, response);
  }
}

typedef struct {
  const char *host, *path;
  json_t *parameters, *mistyped, *mistakes;
} visit;

/* A page is asked for again without a parameter that is wrong, so that its form can be put right. That is
 * when this returns false. */
static bool answer(bf_site *site, visit *self, bf_http_response *response) {
  bf_arena arena = {0};
  bf_error error = {0};
  bf_route route;
  bool found = bf_route_find(self->path, self->parameters, site->options.sources, &arena, &route, &error);
  route.query.report_url = site->options.report_url;
  route.query.public_url = site->options.public_url;
  route.query.mistyped = self->mistyped;
  json_t *document = found ? bf_pool_ask(&site->pool, route.view, &route.query, &error) : NULL;
  json_t *mistake = document ? NULL : bf_mistake_of(&site->pool, &route, &error);
  const char *wrong = route.rendering == BF_AS_PAGE ? bf_json_text(mistake, "parameter") : NULL;
  if (wrong) {
    json_array_append(self->mistakes, mistake);
    json_object_set(self->mistyped, wrong, json_object_get(self->parameters, wrong));
    json_object_del(self->parameters, wrong);
  } else if (document) {
    const char *asked = bf_format_or(bf_format_around(&arena, "http://", self->host, ""), "");
    send_document(&route, bf_format_or(site->options.public_url, asked), document, self->mistakes, response);
  } else {
    send_mistake(&route, mistake, response);
  }
  json_decref(mistake);
  json_decref(document);
  bf_arena_free(&arena);
  return !wrong;
}

static void handle(void *site, const bf_http_request *request, bf_http_response *response) {
  if (send_asset(bf_http_path(request), response))
    return;
  visit self = {bf_http_host(request), bf_http_path(request), bf_http_parameters(request), json_object(),
                json_array()};
  while (!answer(site, &self, response))
    continue;
  json_decref(self.parameters);
  json_decref(self.mistyped);
  json_decref(self.mistakes);
}

bf_site *bf_site_start(const bf_site_options *options, bf_error *error) {
  bf_site *site = bf_alloc(sizeof *site);
  site->options = *options;
  bf_pool_init(&site->pool, options->database);
  site->listener = bf_listener_start(options->address, BF_POOL_SIZE, handle, site, error);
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
