/* NVIDIA's SOL-ExecBench leaderboard. docs/reference/sources/sol-execbench.md describes the API and the
 * mapping. */
#pragma once

#include "adapter/boards.h"
#include "adapter/files.h"
#include "adapter/lists.h"
#include "adapter/scoring.h"
#include "trace_format/trace_format.h"

#define SOL_SOURCE "sol-execbench"

/* The site lists only this many of a kernel's submissions. */
enum { SOL_WINDOW = 50 };

/* A task's stage, which also says what its reply is. */
typedef enum {
  SOL_KERNELS,
  SOL_LEADERBOARDS,
  SOL_DEFINITION,
  SOL_SUBMISSIONS,
  SOL_BOARD,
} sol_stage;

/* One reply, parsed. */
typedef struct {
  const bf_reply *reply;
  const json_t *data, *context;
  bf_sink *sink;
  bf_arena *arena;
  bf_error *error;
} sol_reply;

/* index.c */
typedef struct {
  const char *collection; /* its name; NULL for a kernel's board */
  int64_t id;
  const char *gpu;
  const char *stack; /* NULL for the current one */
  bool guessed;      /* no row names the stack */
} sol_board_address;

/* BF_NONE unless it is a whole number and not negative. */
int64_t sol_id(const json_t *object, const char *key);
const char *sol_user_id(bf_arena *, const json_t *row);
void sol_follow_definition(bf_sink *, int64_t kernel);
/* Takes the context, which may be NULL, and adds the kernel to it as `id`. `query` is escaped already. */
void sol_follow_submissions(bf_sink *, int64_t kernel, const char *page, const char *query, json_t *context);
void sol_follow_board(bf_sink *, sol_board_address);
void sol_follow_kernel_boards(bf_sink *, int64_t kernel, const json_t *gpu_types);

/* One for each kind of reply. */
bool sol_map_kernels(const sol_reply *);
bool sol_map_leaderboards(const sol_reply *);
bool sol_map_definition(const sol_reply *);
bool sol_map_submissions(const sol_reply *);
bool sol_map_board(const sol_reply *);

/* submission.c: one row of a kernel's list, whose id is known to be good. */
typedef struct {
  const sol_reply *in;
  int64_t kernel_id;
  const char *kernel_key;
  const json_t *definition, *merged;         /* the notes; either may be NULL */
  const char *gpu, *stack;                   /* of the last row, since most rows share them */
  const bf_manifest *protocol, *environment; /* for those */
} sol_page;

void sol_map_submission(sol_page *, const json_t *row, int64_t id);

/* run.c: the manifests of a row that the site accepts, and whose fields have been checked. */
bool sol_emit_run(sol_page *, const json_t *fields, const bf_row *, bf_error *);
/* Those of the named members that are numbers, as a new object. */
json_t *sol_metrics(const json_t *row, const char *const *names, size_t count);
bool sol_read_published(const json_t *environment, bf_arena *, bf_row *, bf_run *, bf_error *);

extern const bf_lists sol_lists;
extern const bf_scoring sol_scoring;
