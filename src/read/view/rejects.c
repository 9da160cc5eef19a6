/* What a source gave that could not be stored. */
#include "read/view/view.h"

static void add_rejects(bf_sheet *sheet, const json_t *rejects, const char *if_none) {
  static const bf_heading headings[] = {
      {"First seen"}, {"Source", BF_MINOR}, {"Item"}, {"State"}, {"Reason", BF_PROSE}};
  bf_sheet_title(sheet, "Rejects", json_array_size(rejects) ? NULL : if_none);
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (reject, rejects) {
    bool open = !bf_json_get(reject, "resolved_at");
    BF_ROW(sheet, {bf_format_second(&sheet->arena, reject, "first_seen_at")},
           {bf_json_text(reject, "source")}, {bf_json_text(reject, "item")},
           {open ? "open" : "resolved", NULL, open ? BF_TONE_WARNING : BF_TONE_FAINT},
           {bf_json_text(reject, "reason")});
  }
}

void bf_lay_out_all_rejects(bf_sheet *sheet, const json_t *rejects) {
  add_rejects(sheet, rejects, "No rejects.");
}

void bf_lay_out_open_rejects(bf_sheet *sheet, const json_t *rejects) {
  add_rejects(sheet, rejects, "No open rejects.");
}

void bf_lay_out_rejects(bf_sheet *sheet, const json_t *rejects) {
  add_rejects(sheet, rejects, sheet->query->with_resolved ? "No rejects." : "No open rejects.");
}
