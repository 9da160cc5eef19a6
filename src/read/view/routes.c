/* The page that lists the routes under /api, from their OpenAPI document. */
#include "private.h"

static void add_route(bf_sheet *sheet, const char *method, const char *path, const json_t *operation) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_section(sheet, BF_JOIN(arena, " ", method, path));
  BF_SAY(sheet, BF_TONE_PLAIN, operation, "{summary}.[ {requestBody.description}]");
  BF_FACT(sheet, "Example", operation, "%s {x-example}", method);
  bf_sheet_table(sheet);
  BF_JSON_EACH (parameter, bf_json_get(operation, "parameters")) {
    const char *choices = bf_format_list(arena, bf_json_at(parameter, "schema.enum"), ", ");
    bf_sheet_row(sheet);
    BF_CELL(sheet, "Parameter", BF_WORDS, parameter, "{name}");
    BF_CELL(sheet, "Meaning", BF_PROSE, parameter,
            "{description}.[ One of %s.][ From {schema.minimum} to {schema.maximum}.][ Default: "
            "{schema.default}.]",
            choices);
  }
}

void bf_lay_out_routes(bf_sheet *sheet, const json_t *openapi) {
  const char *path;
  json_t *item;
  bf_sheet_title(sheet, "API", "The same answers as JSON, for programs and agents");
  BF_SAY(sheet, BF_TONE_PLAIN, openapi, "{info.description}");
  bf_sheet_link(sheet,
                (bf_cell){"The OpenAPI document, with the members of each answer", "/api/openapi.json"});
  json_object_foreach (bf_json_get(openapi, "paths"), path, item) {
    if (bf_json_get(item, "post"))
      add_route(sheet, "POST", path, bf_json_get(item, "post"));
    else
      add_route(sheet, "GET", path, bf_json_get(item, "get"));
  }
}
