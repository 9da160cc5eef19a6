/* A participant: their places, how those have moved, and what they did last. */
#include "private.h"

static void add_rank_chart(bf_sheet *sheet, const json_t *histories) {
  bf_chart chart = {"Official ranks over time", .of_ranks = true};
  BF_JSON_EACH (board, histories) {
    const char *name =
        bf_arena_format(&sheet->arena, "%s (%s)", bf_json_text(board, "board"),
                        bf_format_or(bf_json_text(board, "stack"), bf_json_text(board, "gpu")));
    chart.unit = bf_score_unit(board);
    bf_chart_add_line(sheet, &chart, (bf_chart_line){name, .unread = bf_json_get(board, "unread")},
                      bf_json_get(board, "ranks"), bf_json_time(board, "last_read_at"));
  }
  if (!chart.lines.count)
    return;

  bf_sheet_chart(sheet, &chart);
  bf_sheet_text(sheet, BF_TONE_FAINT,
                "These are the boards with the most movement. Each board below has its own history.");
}

static void add_runs(bf_sheet *sheet, const json_t *document) {
  static const bf_heading headings[] = {{"Run", BF_MINOR},
                                        {"Benchmark"},
                                        {"Platform", BF_MINOR},
                                        {"Latency", BF_FIGURES},
                                        {"Score", BF_FIGURES | BF_MINOR},
                                        {"Observed", BF_FIGURES}};
  bf_arena *arena = &sheet->arena;
  bf_query own = BF_QUERY;
  own.user = bf_format_user_id(sheet, document);
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (run, bf_json_get(document, "runs")) {
    const char *name = bf_json_text(run, "benchmark");
    bf_cell id = bf_cell_of_run(sheet, run), state = bf_cell_of_state(run);
    BF_ROW(sheet, id,
           {name, bf_link_benchmark(arena, "/benchmarks", bf_json_text(document, "source"), name,
                                    bf_json_text(run, "benchmark_key"), &own)},
           {bf_format_platform(sheet, run)},
           {bf_format_or(bf_format_latency(arena, run, "latency_ns"), "no timing"), id.link},
           {bf_format_score_beside(arena, run, "score", "latency_ns", bf_score_unit(run))},
           {bf_format_day(arena, run, "observed_at")});
    state.text = BF_JOIN(arena, ": ", state.text, bf_json_text(run, "reason"));
    bf_sheet_remark(sheet, state);
  }
  if (!json_array_size(bf_json_get(document, "runs")))
    bf_sheet_text(sheet, BF_TONE_PLAIN, "No stored runs match.");
}

static void link_all_runs(bf_sheet *sheet, const json_t *document) {
  bf_query all = *sheet->query;
  all.source = bf_json_text(document, "source");
  all.user = bf_format_user_id(sheet, document);
  all.sort = NULL;
  all.page = 1;
  bf_sheet_link(sheet, (bf_cell){"All runs →", bf_link_query(&sheet->arena, "/runs", &all)});
}

void bf_word_participant(json_t *document) {
  bf_add_sentences(json_object_get(document, "events"));
}

void bf_lay_out_participant(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_title(
      sheet, bf_json_text(document, "participant"),
      BF_JOIN(arena, " · ", bf_json_text(document, "source"), bf_format_user_id(sheet, document),
              bf_format_around(arena, "formerly ",
                               bf_format_list(arena, bf_json_get(document, "former_names"), ", "), "")));
  bf_lay_out_stale_sources(sheet, document);
  bf_link_events(sheet, document);
  bf_sheet_section(sheet, NULL);
  bf_lay_out_filter(sheet, document, "Current stack");
  add_rank_chart(sheet, bf_json_get(document, "rank_history"));
  bf_sheet_section(sheet, "Places");
  bf_lay_out_board_list(sheet, document);
  bf_sheet_section(sheet, "Latest runs");
  add_runs(sheet, document);
  link_all_runs(sheet, document);
  bf_sheet_section(sheet, "Latest events");
  bf_lay_out_event_list(sheet, bf_json_get(document, "events"));
}

void bf_lay_out_participant_runs(bf_sheet *sheet, const json_t *document) {
  bf_cell who = bf_cell_of_participant(sheet, bf_json_text(document, "source"), document);
  bf_sheet_title(sheet, BF_JOIN(&sheet->arena, " of ", "Runs", who.text),
                 who.text ? "The newest first" : NULL);
  bf_lay_out_stale_sources(sheet, document);
  bf_lay_out_filter(sheet, document, "All stacks");
  bf_form_field(sheet, "user", "Participant", "a name, or id:5");
  if (!who.text) {
    bf_sheet_text(sheet, BF_TONE_PLAIN, "Name a participant to see their runs.");
    return;
  }
  add_runs(sheet, document);
  bf_sheet_pager(sheet, document);
  bf_sheet_link(sheet, (bf_cell){bf_format_around(&sheet->arena, "The places of ", who.text, ""), who.link});
}

const bf_view bf_participant_runs_view = {bf_answer_participant_runs, NULL, bf_lay_out_participant_runs};
const bf_view bf_participant_view = {bf_answer_participant, bf_word_participant, bf_lay_out_participant};
