/* A participant: their places, how those have moved, and what they did last. Also the list of all their runs.
 */
#include "private.h"

static void add_rank_chart(bf_sheet *sheet, const json_t *boards) {
  bf_chart chart = {"Official ranks over time", .of_ranks = true};
  BF_JSON_EACH (board, boards) {
    const char *platform = bf_text_or(bf_json_text(board, "stack"), bf_json_text(board, "gpu"));
    bf_chart_line line = {bf_phrase(&sheet->arena, board, "{board}[ (%s)]", platform),
                          .unread = bf_json_get(board, "unread")};
    chart.unit = bf_score_unit(board);
    bf_chart_add_line(sheet, &chart, line, bf_json_get(board, "ranks"), bf_json_time(board, "last_read_at"));
  }
  bf_sheet_chart(sheet, &chart);
  if (chart.lines.count)
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  "These are the boards with the most movement. Each board's page has its own history.");
}

static void add_runs(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  bf_query own = BF_QUERY;
  own.user = bf_format_user_id(arena, document);
  bf_sheet_table(sheet);
  BF_JSON_EACH (run, bf_json_get(document, "runs")) {
    const char *name = bf_json_text(run, "benchmark");
    const char *link = bf_link_benchmark(arena, "/benchmarks", bf_json_text(document, "source"), name,
                                         bf_json_text(run, "benchmark_key"), &own);
    bf_cell id = bf_cell_of_run(arena, run), state = bf_cell_of_state(run);
    bf_sheet_row(sheet);
    bf_sheet_cell(sheet, "Run", BF_MINOR, id);
    bf_sheet_cell(sheet, "Benchmark", BF_WORDS, (bf_cell){name, link});
    bf_sheet_cell(sheet, "GPU", BF_MINOR, (bf_cell){bf_format_platform(arena, run)});
    bf_sheet_time(sheet, "Latency", 0, bf_json_number(run, "latency_ns"), (bf_cell){"no timing", id.link});
    bf_sheet_cell(sheet, "Score", BF_FIGURES | BF_MINOR,
                  (bf_cell){bf_format_score_beside(arena, run, bf_score_unit(run))});
    BF_CELL(sheet, "Date", BF_FIGURES, run, "{observed_at:day}");
    bf_sheet_remark(sheet, state.tone, BF_JOIN(arena, ": ", state.text, bf_json_text(run, "reason")));
  }
  if (!json_array_size(bf_json_get(document, "runs")))
    bf_sheet_text(sheet, BF_TONE_PLAIN, "No stored runs match.");
}

static void link_all_runs(bf_sheet *sheet, const json_t *document) {
  bf_query all = *sheet->query;
  all.source = bf_json_text(document, "source");
  all.user = bf_format_user_id(&sheet->arena, document);
  all.sort = NULL;
  all.page = 1;
  bf_sheet_link(sheet, (bf_cell){"All runs →", bf_link_query(&sheet->arena, "/runs", &all)});
}

void bf_word_participant(json_t *document) {
  bf_add_sentences(json_object_get(document, "events"));
}

void bf_lay_out_participant(bf_sheet *sheet, const json_t *document) {
  bf_sheet_title(
      sheet, bf_json_text(document, "participant"),
      bf_phrase(&sheet->arena, document, "{source} · id:{participant_id}[ · formerly {former_names:list}]"));
  bf_lay_out_stale_sources(sheet, document);
  bf_lay_out_event_links(sheet, document);
  bf_sheet_section(sheet, "Places");
  bf_sheet_anchor(sheet, "results");
  bf_lay_out_filter(sheet, document, "Current stack");
  bf_lay_out_board_list(sheet, document);
  add_rank_chart(sheet, bf_json_get(document, "rank_history"));
  bf_sheet_section(sheet, "Latest runs");
  add_runs(sheet, document);
  link_all_runs(sheet, document);
  bf_sheet_section(sheet, "Latest events");
  bf_lay_out_event_list(sheet, bf_json_get(document, "events"));
}

void bf_lay_out_participant_runs(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  bf_cell who = bf_cell_of_participant(arena, document, document);
  bf_sheet_title(sheet, BF_JOIN(arena, " of ", "Runs", who.text), who.text ? "The newest first" : NULL);
  bf_lay_out_stale_sources(sheet, document);
  bf_sheet_anchor(sheet, "results");
  bf_lay_out_filter(sheet, document, "All stacks");
  bf_form_field(sheet, "user", "Participant", "a name, or id:5");
  if (!who.text) {
    bf_sheet_text(sheet, BF_TONE_PLAIN, "Name a participant to see their runs.");
    return;
  }
  add_runs(sheet, document);
  bf_sheet_pager(sheet, document);
  bf_sheet_link(sheet, (bf_cell){bf_phrase(arena, document, "The places of {participant}"), who.link});
}
