#include "private.h"

static void copy_definition(bf_arena *arena, bf_ledger_benchmark *to, const bf_ledger_benchmark *from) {
  to->name = bf_arena_text(arena, from->name);
  to->operation = from->operation;
  to->suite = from->suite;
  to->definition_at = from->definition_at;
  to->suites.count = 0;
  BF_EACH (suite, from->suites)
    BF_PUSH(arena, to->suites, *suite);
}

void bf_dry_run_keep(bf_dry_run *dry_run, const bf_ledger *ledger) {
  BF_EACH (entry, ledger->results)
    for (const bf_ledger_run *run = ((const bf_ledger_result *)entry->value)->runs; run; run = run->next)
      if (run->fresh)
        bf_map_put(&dry_run->run_digests, &dry_run->arena,
                   bf_arena_text(&dry_run->arena, bf_digest_format(run->digest).text), dry_run);
  BF_EACH (entry, ledger->benchmarks) {
    const bf_ledger_benchmark *benchmark = entry->value;
    if (!benchmark->dirty)
      continue;
    bf_ledger_benchmark *kept = BF_NEW(&dry_run->arena, bf_ledger_benchmark);
    *kept = (bf_ledger_benchmark){.key = bf_arena_text(&dry_run->arena, benchmark->key)};
    copy_definition(&dry_run->arena, kept, benchmark);
    bf_map_put(&dry_run->benchmarks, &dry_run->arena, kept->key, kept);
  }
}

void bf_dry_run_restore(const bf_dry_run *dry_run, const bf_batch *batch, bf_ledger *ledger) {
  for (size_t i = 0; dry_run->run_digests.count && i < batch->replies.count; i++)
    BF_EACH (row, batch->replies.items[i]->mapped.rows)
      if (row->run && bf_map_get(&dry_run->run_digests, bf_digest_format(row->run->manifest->digest).text))
        bf_ledger_note_run_digest(ledger, row->run->manifest->digest);
  BF_EACH (entry, ledger->benchmarks) {
    const bf_ledger_benchmark *kept = bf_map_get(&dry_run->benchmarks, entry->key);
    if (kept)
      copy_definition(&ledger->arena, entry->value, kept);
  }
}

void bf_dry_run_free(bf_dry_run *dry_run) {
  bf_arena_free(&dry_run->arena);
}
