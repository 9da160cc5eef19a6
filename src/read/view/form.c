#include "private.h"

static json_t *last_of(const json_t *array) {
  return json_array_get(array, json_array_size(array) - 1);
}

static json_t *open_form(const bf_sheet *sheet) {
  return json_object_get(last_of(sheet->blocks), "form");
}

void bf_sheet_form_to(bf_sheet *sheet, const char *path, const char *button) {
  bf_sheet_block(sheet, "form",
                 json_pack("{ss* ss s[] s[]}", "action", path, "button", button, "fields", "kept"));
}

void bf_sheet_form(bf_sheet *sheet, const char *button) {
  static const char *const places[] = {"page", "before", "after"};
  const char *name;
  json_t *value;
  bf_sheet_form_to(sheet, NULL, button);
  json_object_foreach (sheet->query->parameters, name, value) {
    if (bf_text_choice(name, places, BF_COUNT(places)) < 0)
      bf_form_keep(sheet, name, json_string_value(value));
  }
}

void bf_form_keep(bf_sheet *sheet, const char *name, const char *value) {
  json_t *kept = json_object_get(open_form(sheet), "kept");
  for (size_t i = json_array_size(kept); i--;)
    if (bf_text_equal(bf_json_text(json_array_get(kept, i), "name"), name))
      json_array_remove(kept, i);
  if (value)
    json_array_append_new(kept, json_pack("{ss ss}", "name", name, "value", value));
}

void bf_form_field(bf_sheet *sheet, const char *name, const char *label, const char *hint) {
  const char *mistyped = bf_json_text(sheet->query->mistyped, name);
  bf_form_keep(sheet, name, NULL);
  json_array_append_new(json_object_get(open_form(sheet), "fields"),
                        json_pack("{ss ss ss* ss* sb s[]}", "name", name, "label", label, "hint", hint,
                                  "value",
                                  bf_format_or(mistyped, bf_json_text(sheet->query->parameters, name)),
                                  "is_wrong", mistyped != NULL, "choices"));
}

void bf_form_choice(bf_sheet *sheet, const char *value, const char *text) {
  json_t *field = last_of(json_object_get(open_form(sheet), "fields"));
  bool chosen = bf_text_equal(value, bf_format_or(bf_json_text(field, "value"), ""));
  json_object_set_new(field, "is_list", json_true());
  if (chosen || bf_json_holds(field, "is_wrong"))
    json_object_set_new(field, "is_listed", json_true());
  json_array_append_new(json_object_get(field, "choices"),
                        json_pack("{ss ss sb}", "value", value, "text", text, "chosen", chosen));
}

void bf_form_help(bf_sheet *sheet, const char *text) {
  json_object_set_new(open_form(sheet), "help", json_string(text));
}
